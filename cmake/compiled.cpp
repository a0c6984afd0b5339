// The one file of the target irrewrite::compiled.
#include <irrewrite/compiled_impl.h>

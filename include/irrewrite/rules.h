// All built-in rules, on top of irrewrite.h. Like it, this needs LLVM alone. Each can also be included by itself.
#pragma once

#include "irrewrite/irrewrite.h"
#include "irrewrite/rules/coerce_web.h"
#include "irrewrite/rules/legalize_access.h"
#include "irrewrite/rules/private_array.h"
#include "irrewrite/rules/slot_table.h"
#include "irrewrite/rules/typed_access.h"

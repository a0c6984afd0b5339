// Loads and runs rule sets, without the cost of compiling the rules in each file that does so. One file of the host
// includes compiled_impl.h, or the host links the CMake target irrewrite::compiled.
//
// The costly code is in the members of three class templates, whose parameter means nothing. The other headers define
// those members, so a header-only host instantiates them where it calls them. This header leaves them to the linker.
// Both kinds of file thus see the same classes and functions, and can be mixed in one program or even one file.
#pragma once

#include "irrewrite/config/loader_interface.h"
#include "irrewrite/host/pass_interface.h"
#include "irrewrite/strategy/run_interface.h"
#include "irrewrite/support/version.h"

extern template struct irrewrite::detail::LoaderCode<>;
extern template struct irrewrite::detail::PassCode<>;
extern template struct irrewrite::detail::RunCode<>;

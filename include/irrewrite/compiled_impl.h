// The code that compiled.h declares. Include it in exactly one file of a program. It needs nlohmann_json.
#pragma once

#include "irrewrite/compiled.h"
#include "irrewrite/config/loader.h"
#include "irrewrite/host/pass.h"
#include "irrewrite/strategy/run.h"

template struct irrewrite::detail::LoaderCode<>;
template struct irrewrite::detail::PassCode<>;
template struct irrewrite::detail::RunCode<>;

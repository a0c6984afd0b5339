// JSON rule sets, on top of irrewrite.h. This needs nlohmann_json.
#pragma once

#include "irrewrite/config/builtin_kinds.h"
#include "irrewrite/config/loader.h"
#include "irrewrite/config/schema.h"
#include "irrewrite/rules.h"

// The engine and the built-in rules. It needs LLVM alone; config.h adds JSON rule sets.
#pragma once

#include "irrewrite/pattern/coercion_chain.h"
#include "irrewrite/pattern/gep_chain.h"
#include "irrewrite/pattern/node.h"
#include "irrewrite/rewrite/like.h"
#include "irrewrite/rewrite/rebuild.h"
#include "irrewrite/rules/coerce_web.h"
#include "irrewrite/rules/legalize_access.h"
#include "irrewrite/rules/private_array.h"
#include "irrewrite/rules/slot_table.h"
#include "irrewrite/rules/typed_access.h"
#include "irrewrite/strategy/diff.h"
#include "irrewrite/strategy/node_rule.h"
#include "irrewrite/strategy/pass.h"
#include "irrewrite/strategy/run.h"
#include "irrewrite/strategy/web_rule.h"
#include "irrewrite/support/version.h"

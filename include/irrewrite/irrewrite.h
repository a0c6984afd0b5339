// The engine, for rules written in C++. It needs LLVM alone. rules.h adds the built-in rules, and config.h JSON.
#pragma once

#include "irrewrite/host/diff.h"
#include "irrewrite/host/legacy_pass.h"
#include "irrewrite/host/pass.h"
#include "irrewrite/host/report_json.h"
#include "irrewrite/memory/access.h"
#include "irrewrite/pattern/coercion_chain.h"
#include "irrewrite/pattern/gep_chain.h"
#include "irrewrite/pattern/node.h"
#include "irrewrite/pattern/web_facts.h"
#include "irrewrite/rewrite/rebuild.h"
#include "irrewrite/strategy/node_rule.h"
#include "irrewrite/strategy/run.h"
#include "irrewrite/strategy/web_rule.h"
#include "irrewrite/support/version.h"

// Unreachable code can form a cycle without a phi, so a walk back through operands must look out for one.
#pragma once

#include "irrewrite/support/llvm.h"

namespace irrewrite::detail {

/// Whether `next` would take a chain round a cycle. Comparing with the link half way back finds each in linear time.
template <class Links> bool closesCycle(const Links &chain, const Value &next) {
  return !chain.empty() && chain[chain.size() / 2] == &next;
}

} // namespace irrewrite::detail

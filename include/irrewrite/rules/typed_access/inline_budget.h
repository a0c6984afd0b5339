// The calls that typed-access will inline, within a limit on the module's growth.
#pragma once

#include "irrewrite/rewrite/inlining.h"

namespace irrewrite::detail::typed_access {

/// Calls that have been checked, and whose callees together keep a module of `size` instructions within `limit`.
class InlineBudget {
public:
  InlineBudget(uint64_t size, uint64_t limit) : size(size), limit(limit) {}

  Objection admit(const CallBase &call, const CallNode &callee) {
    if (admits(call))
      return std::nullopt;
    auto [known, isNew] = callees.try_emplace(&callee);
    auto &[objection, calleeSize] = known->second;
    if (isNew)
      known->second = {checkInlinable(callee), instructionCount(*callee.function)};
    if (Objection first = objection ? objection : checkCallSite(call))
      return first;
    size += calleeSize;
    if (size > limit)
      return "the module would grow past " + std::to_string(limit) + " instructions";
    calls.insert(&call);
    return std::nullopt;
  }

  bool isExhausted() const { return size > limit; }
  bool admits(const Instruction &call) const { return calls.count(&call); }

private:
  DenseMap<const CallNode *, std::pair<Objection, uint64_t>> callees; ///< With each one's size.
  llvm::SmallPtrSet<const Instruction *, 8> calls;
  uint64_t size, limit;
};

} // namespace irrewrite::detail::typed_access

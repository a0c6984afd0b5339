// Convergence tokens, which tie some calls to a place and to each other.
#pragma once

#include "irrewrite/ir/instructions.h"

namespace irrewrite::detail {

inline constexpr const char *convergenceEntry = "llvm.experimental.convergence.entry";
inline constexpr const char *convergenceLoop = "llvm.experimental.convergence.loop";
inline constexpr const char *convergenceAnchor = "llvm.experimental.convergence.anchor";
inline constexpr const char *convergenceBundle = "convergencectrl";

/// The first call of `name` in `block`, or null. It takes no walk if the module does not declare that.
inline CallBase *findCall(StringRef name, BasicBlock &block) {
  if (const Function *callee = block.getModule()->getFunction(name))
    for (Instruction &instruction : block)
      if (auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledOperand() == callee)
        return call;
  return nullptr;
}

/// The token for the threads that entered `function` together, or null.
inline CallBase *entryToken(Function &function) { return findCall(convergenceEntry, function.getEntryBlock()); }

inline bool declaresConvergenceTokens(const Module &module) {
  return module.getFunction(convergenceEntry) || module.getFunction(convergenceAnchor);
}

/// Then each of its convergent calls needs one.
inline bool usesConvergenceTokens(Function &function) {
  return entryToken(function) ||
         llvm::any_of(function, [](BasicBlock &block) { return findCall(convergenceAnchor, block); });
}

/// A function becomes convergent with its first convergent call. A caller that uses tokens has none for it then.
inline bool wouldLackToken(const Function &function) {
  return !function.isConvergent() && !function.use_empty() && declaresConvergenceTokens(*function.getParent());
}

inline bool hasConvergentCall(Function &function) {
  bool found = false;
  forEachInstruction<CallBase>(function, [&](const CallBase &call) { found |= call.isConvergent(); });
  return found;
}

} // namespace irrewrite::detail

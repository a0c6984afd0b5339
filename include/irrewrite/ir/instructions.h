// Walks over a function's instructions.
#pragma once

#include "irrewrite/support/llvm.h"

namespace irrewrite::detail {

/// Instructions mostly lie in memory in program order, and a walk spends its time waiting for them.
inline void prefetchAhead(const Instruction &instruction) {
#ifdef __GNUC__
  constexpr uintptr_t distance = 8192;
  uintptr_t ahead = reinterpret_cast<uintptr_t>(&instruction) + distance;
  for (uintptr_t line : {0, 64, 128, 192})
    __builtin_prefetch(reinterpret_cast<const void *>(ahead + line)); // NOLINT(performance-no-int-to-ptr)
#endif
}

/// Several times faster than Function::getInstructionCount, which filters out debug intrinsics.
inline uint64_t instructionCount(const Function &function) {
  uint64_t size = 0;
  for (const BasicBlock &block : function)
    for (const Instruction &instruction : block) {
      prefetchAhead(instruction);
      ++size;
    }
  return size;
}

inline uint64_t instructionCount(const Module &module) {
  uint64_t size = 0;
  for (const Function &function : module)
    size += instructionCount(function);
  return size;
}

/// `visit` must not erase the instruction that it is given.
template <class Kind = Instruction, class Visit> void forEachInstruction(Function &function, Visit visit) {
  for (BasicBlock &block : function)
    for (Instruction &instruction : block) {
      prefetchAhead(instruction);
      if (auto *wanted = dyn_cast<Kind>(&instruction))
        visit(*wanted);
    }
}

/// The instruction after `instruction` in its function's layout, or null.
inline Instruction *nextInFunction(Instruction &instruction) {
  if (Instruction *next = instruction.getNextNode())
    return next;
  BasicBlock *block = instruction.getParent()->getNextNode();
  return block ? &block->front() : nullptr;
}

/// Whether the Rewriter has erased `instruction`. Its memory lasts until the pending plans are done.
inline bool isErased(const Instruction &instruction) { return instruction.getParent() == nullptr; }

} // namespace irrewrite::detail

// Where code can stand next to a definition or a use.
#pragma once

#include "irrewrite/support/llvm.h"

namespace irrewrite {

/// The block in which a use reads its value: for a phi, the one that the edge comes from.
inline BasicBlock *blockOf(const Use &use) {
  if (const auto *phi = dyn_cast<PHINode>(use.getUser()))
    return phi->getIncomingBlock(use);
  return userOf(use).getParent();
}

/// The first block in which code can read an argument or an instruction's result.
inline const BasicBlock *homeOf(const Value &value) {
  if (const auto *argument = dyn_cast<Argument>(&value))
    return &argument->getParent()->getEntryBlock();
  if (const auto *invoke = dyn_cast<llvm::InvokeInst>(&value))
    return invoke->getNormalDest();
  return cast<Instruction>(value).getParent();
}

inline bool isAwayFromHome(const Use &use) { return userOf(use).getParent() != homeOf(*use); }

inline bool isUsedAwayFromHome(const Value &value) { return llvm::any_of(value.uses(), isAwayFromHome); }

/// A block that ends in a catchswitch holds nothing else but phis.
inline bool hasRoomIn(const BasicBlock &block) { return !block.back().isEHPad(); }

inline bool hasRoomAfter(const Value &value) {
  const auto *phi = dyn_cast<PHINode>(&value);
  return !phi || hasRoomIn(*phi->getParent());
}

inline bool hasRoomBefore(const Use &use) {
  return isa<PHINode>(use.getUser()) ? hasRoomIn(*blockOf(use)) : !userOf(use).isEHPad();
}

/// The parameter that `use` is passed to, if the callee is defined here.
inline Argument *parameterOf(const Use &use) {
  auto *call = dyn_cast<CallBase>(use.getUser());
  Function *callee = call && call->isArgOperand(&use) ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && use.getOperandNo() < callee->arg_size()
             ? callee->getArg(use.getOperandNo())
             : nullptr;
}

/// Whether `use` is an address that its user writes to.
inline bool isWrittenThrough(const Use &use) {
  if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::AnyMemIntrinsic>(use.getUser()))
    return use.getOperandNo() == 0;
  return isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1;
}

/// Whether `use` is an address that its user reads from or writes to.
inline bool isAccessedThrough(const Use &use) {
  return isWrittenThrough(use) || isa<LoadInst>(use.getUser()) ||
         (isa<llvm::AnyMemTransferInst>(use.getUser()) && use.getOperandNo() == 1);
}

/// Whether `first` comes before `second` in their block. Instruction::comesBefore numbers the whole block anew after
/// each insertion; this takes as many steps as lie between them.
inline bool precedes(const Instruction &first, const Instruction &second) {
  for (const Instruction *fromFirst = first.getNextNode(), *fromSecond = &second;;
       fromFirst = fromFirst->getNextNode(), fromSecond = fromSecond->getNextNode()) {
    if (!fromFirst || fromSecond == &first)
      return false;
    if (!fromSecond || fromFirst == &second)
      return true;
  }
}

/// The type that a load, a store or an atomic moves.
inline Type *accessedType(const Instruction &access) {
  return isa<LoadInst>(access) ? access.getType() : access.getOperand(isa<StoreInst>(access) ? 0 : 1)->getType();
}

inline Align accessAlign(Instruction &access) {
  if (const auto *update = dyn_cast<llvm::AtomicRMWInst>(&access))
    return update->getAlign();
  if (const auto *exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&access))
    return exchange->getAlign();
  return llvm::getLoadStoreAlignment(&access);
}

/// Instructions mostly lie in memory in program order, and a walk spends its time waiting for them.
inline void prefetchAhead(const Instruction &instruction) {
#ifdef __GNUC__
  constexpr uintptr_t distance = 2048;
  uintptr_t ahead = reinterpret_cast<uintptr_t>(&instruction) + distance;
  for (uintptr_t line : {0, 64})
    __builtin_prefetch(reinterpret_cast<const void *>(ahead + line)); // NOLINT(performance-no-int-to-ptr)
#endif
}

/// Several times faster than Function::getInstructionCount, which filters out debug intrinsics.
inline uint64_t sizeOf(const Function &function) {
  uint64_t size = 0;
  for (const BasicBlock &block : function)
    size += block.size();
  return size;
}

template <class Kind> std::vector<Value *> instructionsOfKind(Function &function) {
  std::vector<Value *> found;
  for (BasicBlock &block : function)
    for (Instruction &instruction : block)
      if (isa<Kind>(instruction))
        found.push_back(&instruction);
  return found;
}

/// Whether the Rewriter has erased `instruction`. Its memory lasts until the pending plans are done.
inline bool isErased(const Instruction &instruction) { return instruction.getParent() == nullptr; }

} // namespace irrewrite

// Where code can stand next to a definition or a use.
#pragma once

#include "irrewrite/support/llvm.h"

#include <llvm/IR/Dominators.h>

namespace irrewrite::detail {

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
  if (const auto *phi = dyn_cast<PHINode>(&value))
    return hasRoomIn(*phi->getParent());
  if (!isa<llvm::CallInst, llvm::BitCastInst>(value))
    return true;
  // Nothing may stand between some calls and the return.
  const BasicBlock &block = *cast<Instruction>(value).getParent();
  const Instruction *last = block.getTerminatingMustTailCall();
  bool isInTail = last && (last == &value || last->getNextNode() == &value);
  return !isInTail && block.getTerminatingDeoptimizeCall() != &value;
}

inline bool hasRoomBefore(const Use &use) {
  return isa<PHINode>(use.getUser()) ? hasRoomIn(*blockOf(use)) : !userOf(use).isEHPad();
}

/// Whether `block` may lie in a catchpad or a cleanuppad.
inline bool mayBeInFunclet(const BasicBlock &block, const llvm::DominatorTree &dominators) {
  for (const llvm::DomTreeNode *above = dominators.getNode(&block); above; above = above->getIDom())
    if (above->getBlock()->isEHPad() && !above->getBlock()->isLandingPad())
      return true;
  return false;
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

} // namespace irrewrite::detail

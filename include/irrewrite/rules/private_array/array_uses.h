// The loads, stores and block operations of one array, and whether they move *opaque* values: non-integral pointers
// and targets' handles. Those have no bytes that a program may look at, so they must stay whole.
#pragma once

#include "irrewrite/rules/private_array/candidates.h"

namespace irrewrite::detail::private_array {

/// The type of an alloca, a global or an argument such as a `byval`, or null.
inline Type *declaredType(const Value &object) {
  if (const auto *variable = dyn_cast<AllocaInst>(&object))
    return variable->getAllocatedType();
  if (const auto *argument = dyn_cast<Argument>(&object))
    return argument->getPointeeInMemoryValueType();
  const auto *global = dyn_cast<GlobalVariable>(&object);
  return global && global->getValueType()->isSized() ? global->getValueType() : nullptr;
}

/// What the sinks of one array's web do to it, in program order.
class ArrayUses {
public:
  ArrayUses(const Web &web, const DataLayout &layout) : array(arrayOf(web)), layout(layout) {
    for (const WebNode &sink : web.sinks)
      if (MemoryUse use(sink.use(), layout); use.isBlock())
        blocks.push_back(&sink);
      else if (use.isAccess())
        accesses.push_back(use);
  }

  SmallVector<MemoryUse, 8> accesses; ///< The loads and stores.

  /// What the offset of `use` is aligned to.
  Align alignmentOf(const MemoryUse &use) const { return std::min(use.align, array.getAlign()); }

  /// The first use that moves an opaque value, other than the loads and stores that `staysWhole` accepts.
  std::optional<Refusal> checkOpaqueValues(function_ref<bool(const MemoryUse &)> staysWhole = nullptr) const {
    for (const MemoryUse &use : accesses)
      if (!isPlainBits(use.type) && !(staysWhole && staysWhole(use)))
        if (Objection objection = checkHasBits(use.type, layout))
          return Refusal{&use.user(), *objection};
    return checkOpaqueBlocks();
  }

  /// A block operation has no type, and is taken apart into integers. So it is refused if the array's type, a load or
  /// store of the array, or the type of the block's other side shows an opaque value. If the array becomes a vector of
  /// pointers, `lane` is their type, and a block that moves whole lanes is fine.
  std::optional<Refusal> checkOpaqueBlocks(Type *lane = nullptr) const {
    if (blocks.empty())
      return std::nullopt;
    auto checkType = [&](Type *type) {
      return lane && commonScalar(type) == lane ? std::nullopt : checkHasBits(type, layout);
    };
    Objection ofArray = checkType(array.getAllocatedType());
    for (const MemoryUse &use : accesses)
      if (!ofArray)
        ofArray = checkType(use.type);
    for (const WebNode *block : blocks) {
      Objection objection = ofArray;
      if (!objection && lane && !movesWholeLanes(*block, lane))
        objection = checkHasBits(lane, layout);
      if (Type *other = objection ? nullptr : typeOfOtherSide(*block))
        objection = checkType(other);
      if (objection)
        return Refusal{block->instruction, *objection};
    }
    return std::nullopt;
  }

private:
  /// For a copy between the array and another object whose type is known. Otherwise null.
  static Type *typeOfOtherSide(const WebNode &block) {
    if (!isa<llvm::MemTransferInst>(block.instruction) || block.operands.size() != 1)
      return nullptr;
    return declaredType(*llvm::getUnderlyingObject(block.instruction->getOperand(1 - block.operands[0])));
  }

  /// The only pointer that a memset can write whole is null.
  bool movesWholeLanes(const WebNode &block, Type *lane) const {
    uint64_t size = storeSize(lane, layout);
    auto isWhole = [&](Use &address) {
      MemoryUse side(address, layout);
      return side.size % size == 0 && alignmentOf(side) >= size;
    };
    return llvm::all_of(block.uses(), isWhole) &&
           (!isa<llvm::MemSetInst>(block.instruction) || isZero(block.instruction->getOperand(1)));
  }

  const AllocaInst &array;
  const DataLayout &layout;
  SmallVector<const WebNode *, 2> blocks;
};

} // namespace irrewrite::detail::private_array

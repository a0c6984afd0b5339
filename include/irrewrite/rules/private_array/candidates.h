// Which private arrays can leave the stack, in either mode.
#pragma once

#include "irrewrite/memory/storage.h"

namespace irrewrite {

/// The alloca whose addresses `web` has.
inline AllocaInst &arrayOf(const Web &web) { return *cast<AllocaInst>(web.seed); }

/// For an alloca of a constant length and a fixed layout.
inline uint64_t arraySize(const AllocaInst &array, const DataLayout &layout) {
  return llvm::SaturatingMultiply(allocSize(array.getAllocatedType(), layout),
                                  cast<ConstantInt>(array.getArraySize())->getLimitedValue());
}

/// The type of an alloca, a global or an argument such as a `byval`, or null.
inline Type *declaredType(const Value &object) {
  if (const auto *variable = dyn_cast<AllocaInst>(&object))
    return variable->getAllocatedType();
  if (const auto *argument = dyn_cast<Argument>(&object))
    return argument->getPointeeInMemoryValueType();
  const auto *global = dyn_cast<GlobalVariable>(&object);
  return global && global->getValueType()->isSized() ? global->getValueType() : nullptr;
}

class PrivateArrays final : AddressShape {
public:
  PrivateArrays(uint64_t maxBytes, const DataLayout &layout) : maxBytes(maxBytes), layout(layout) {}

  /// One web for each of `allocas`. It has nothing but a blocker if the size is wrong, or an earlier web took it in.
  std::vector<Web> find(Function &function, ArrayRef<Value *> allocas) const {
    SmallVector<Value *, 8> sized;
    llvm::copy_if(allocas, std::back_inserter(sized), [&](Value *array) { return !checkSize(*array); });
    std::vector<Web> found = findWebs(function, sized, *this);
    if (found.size() == allocas.size())
      return found;
    std::vector<Web> webs(allocas.size());
    auto next = found.begin();
    for (auto [array, web] : llvm::zip(allocas, webs)) {
      if (next != found.end() && next->seed == array) {
        web = std::move(*next++);
      } else {
        web.seed = array;
        web.blocker = Refusal{array, checkSize(*array).value_or(mergesReason)};
      }
    }
    return webs;
  }

  /// Why the array of a web without a blocker has to stay.
  std::optional<Refusal> check(const Web &web) const {
    const AllocaInst &array = arrayOf(web);
    for (const WebNode &member : web.members) {
      for (Use &use : member.uses())
        if (use != &array && !web.indexOf(use) && !isa<llvm::UndefValue>(use))
          return Refusal{member.instruction, mergesReason, use.get()};
      if (isa<PHINode>(member.instruction) && !array.getParent()->isEntryBlock())
        return Refusal{member.instruction,
                       std::string(mergesReason) + ": an alloca outside the entry block makes a new one each time"};
    }
    uint64_t size = arraySize(array, layout);
    AddressFacts facts(web, layout);
    for (const WebNode &sink : web.sinks) {
      if (isa<llvm::ICmpInst>(sink.instruction) && sink.operands.size() == 1)
        return Refusal{sink.instruction, "its address escapes to a comparison with another object's"};
      for (Use &use : sink.uses())
        if (Objection objection = isa<llvm::ICmpInst>(sink.instruction) ? facts.of(*use).checkComparable(*use, layout)
                                                                        : checkRelocatable(use, size, layout))
          return Refusal{sink.instruction, *objection, use.get()};
    }
    if (array.isSwiftError())
      return Refusal{&array, "its address escapes to the calling convention"};
    return std::nullopt;
  }

private:
  static constexpr const char *mergesReason = "its address merges with another object's";

  bool owns(const Value &source) const override { return isa<AllocaInst>(source); }

  Objection checkSize(const Value &value) const {
    const auto &array = cast<AllocaInst>(value);
    if (!isa<ConstantInt>(array.getArraySize()))
      return "its size is unknown: its length is a run-time value";
    if (Objection objection = checkLayout(array.getAllocatedType()))
      return "its size is unknown: " + *objection;
    if (uint64_t size = arraySize(array, layout); size > maxBytes)
      return "its size, " + std::to_string(size) + " bytes, is over max_bytes, " + std::to_string(maxBytes);
    return std::nullopt;
  }

  uint64_t maxBytes;
  const DataLayout &layout;
};

/// Whether a block operation moves only whole values of `lane` and, as a memset, only zero.
inline bool movesWholeLanes(const WebNode &block, Type *lane, const Web &web, const DataLayout &layout) {
  const llvm::MemIntrinsic &operation = *asBlockOperation(*block.instruction);
  uint64_t size = storeSize(lane, layout);
  auto isAligned = [&](unsigned side) {
    return std::min(operation.getParamAlign(side).valueOrOne(), arrayOf(web).getAlign()) >= size;
  };
  return *constantLength(operation) % size == 0 && llvm::all_of(block.operands, isAligned) &&
         (!isa<llvm::MemSetInst>(operation) || isZero(operation.getArgOperand(1)));
}

/// A block operation has no type of its own. It is taken apart into integers, so it must not move what the array, its
/// other side or an access shows to be a non-integral pointer or a handle. `lane`, if given, is what it moves instead.
inline std::optional<Refusal> checkOpaqueBlocks(const Web &web, const DataLayout &layout, Type *lane = nullptr) {
  auto isBlock = [](const WebNode &sink) { return asBlockOperation(*sink.instruction) != nullptr; };
  if (llvm::none_of(web.sinks, isBlock))
    return std::nullopt;
  auto checkType = [&](Type *type) {
    return lane && commonScalar(type) == lane ? std::nullopt : checkHasBits(type, layout);
  };
  Objection ofArray = checkType(arrayOf(web).getAllocatedType());
  for (const WebNode &sink : web.sinks)
    if (!ofArray && isa<LoadInst, StoreInst>(sink.instruction))
      ofArray = checkType(accessedType(*sink.instruction));
  for (const WebNode &block : llvm::make_filter_range(web.sinks, isBlock)) {
    Objection objection = ofArray;
    if (!objection && lane && !movesWholeLanes(block, lane, web, layout))
      objection = checkHasBits(lane, layout);
    if (!objection && isa<llvm::MemTransferInst>(block.instruction) && block.operands.size() == 1)
      if (Type *other = declaredType(*llvm::getUnderlyingObject(block.instruction->getOperand(1 - block.operands[0]))))
        objection = checkType(other);
    if (objection)
      return Refusal{block.instruction, *objection};
  }
  return std::nullopt;
}

/// The first use that moves something other than plain bits or integral pointers, except accesses that `staysWhole`.
inline std::optional<Refusal> checkOpaqueValues(const Web &web, const DataLayout &layout,
                                                function_ref<bool(Instruction &)> staysWhole = nullptr) {
  for (const WebNode &sink : web.sinks)
    if (isa<LoadInst, StoreInst>(sink.instruction) && !(staysWhole && staysWhole(*sink.instruction)))
      if (Objection objection = checkHasBits(accessedType(*sink.instruction), layout))
        return Refusal{sink.instruction, *objection};
  return checkOpaqueBlocks(web, layout);
}

} // namespace irrewrite

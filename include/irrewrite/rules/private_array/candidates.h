// Which private arrays can leave the stack, in either mode.
#pragma once

#include "irrewrite/rewrite/relocation.h"

namespace irrewrite {

/// The alloca whose addresses `web` has.
inline AllocaInst &arrayOf(const Web &web) { return *cast<AllocaInst>(web.seed); }

/// For an alloca of a constant length and a fixed layout.
inline uint64_t arraySize(const AllocaInst &array, const DataLayout &layout) {
  return llvm::SaturatingMultiply(allocSize(array.getAllocatedType(), layout),
                                  cast<ConstantInt>(array.getArraySize())->getLimitedValue());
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
    for (const WebNode &sink : web.sinks) {
      if (isa<llvm::ICmpInst>(sink.instruction) && sink.operands.size() == 1)
        return Refusal{sink.instruction, "its address escapes to a comparison with another object's"};
      for (Use &use : sink.uses())
        if (Objection objection = checkRelocatable(use, size, layout))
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

/// The first load or store that holds something other than plain bits or integral pointers, unless `staysWhole`.
inline std::optional<Refusal> checkOpaqueValues(const Web &web, const DataLayout &layout,
                                                function_ref<bool(Instruction &)> staysWhole = nullptr) {
  for (const WebNode &sink : web.sinks)
    if (isa<LoadInst, StoreInst>(sink.instruction) && !(staysWhole && staysWhole(*sink.instruction)))
      if (Objection objection = checkHasBits(accessedType(*sink.instruction), layout))
        return Refusal{sink.instruction, *objection};
  return std::nullopt;
}

} // namespace irrewrite

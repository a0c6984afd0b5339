// Which private arrays can leave the stack, in either mode.
#pragma once

#include "irrewrite/rewrite/relocation.h"
#include "irrewrite/strategy/rule.h"

namespace irrewrite {

struct PrivateArray {
  AllocaInst *variable;
  uint64_t size;
  Web web;
};

class PrivateArrayFinder final : AddressShape {
public:
  PrivateArrayFinder(uint64_t maxBytes, const Context &context)
      : maxBytes(maxBytes), context(context), layout(context.layout()) {}

  /// One array or one refusal for each of `allocas`.
  Matches<PrivateArray> find(Function &function, ArrayRef<Value *> allocas) const {
    Matches<PrivateArray> matches;
    matches.reserve(allocas.size());
    SmallVector<Value *, 8> sized;
    for (Value *variable : allocas) {
      if (Result<uint64_t> size = sizeOf(cast<AllocaInst>(*variable)))
        sized.push_back(variable);
      else
        matches.emplace_back(Refusal{variable, size.error()});
    }
    std::vector<Web> webs = findWebs(function, sized, *this);
    auto web = webs.begin();
    for (Value *variable : sized) {
      if (web != webs.end() && web->seed == variable)
        matches.push_back(judge(std::move(*web++)));
      else
        matches.emplace_back(Refusal{variable, mergesReason});
    }
    return matches;
  }

private:
  static constexpr const char *mergesReason = "its address merges with another object's";

  bool owns(const Value &source) const override { return isa<AllocaInst>(source); }

  Result<uint64_t> sizeOf(const AllocaInst &variable) const {
    const auto *count = dyn_cast<ConstantInt>(variable.getArraySize());
    if (Objection objection = count ? checkLayout(variable.getAllocatedType()) : "its length is a run-time value")
      return Failure{"its size is unknown: " + *objection};
    uint64_t size = llvm::SaturatingMultiply(allocSize(variable.getAllocatedType(), layout), count->getLimitedValue());
    if (size > maxBytes)
      return Failure{"its size, " + std::to_string(size) + " bytes, is over max_bytes, " + std::to_string(maxBytes)};
    return size;
  }

  Match<PrivateArray> judge(Web web) const {
    auto *variable = cast<AllocaInst>(web.seed);
    uint64_t size = *sizeOf(*variable);
    std::optional<Refusal> refusal = check(web, variable, size);
    context.show(web, refusal);
    return refusal ? Match<PrivateArray>(std::move(*refusal)) : PrivateArray{variable, size, std::move(web)};
  }

  std::optional<Refusal> check(const Web &web, const AllocaInst *variable, uint64_t size) const {
    for (const WebNode &member : web.members) {
      for (Use &use : member.uses())
        if (use != variable && !web.indexOf(use) && !isa<llvm::UndefValue>(use))
          return Refusal{member.instruction, mergesReason, use.get()};
      if (isa<PHINode>(member.instruction) && !variable->getParent()->isEntryBlock())
        return Refusal{
            member.instruction,
            "its address merges with another object's: an alloca outside the entry block makes a new one each time"};
    }
    for (const WebNode &sink : web.sinks) {
      if (isa<llvm::ICmpInst>(sink.instruction) && sink.operands.size() == 1)
        return Refusal{sink.instruction, "its address escapes to a comparison with another object's"};
      for (Use &use : sink.uses())
        if (Objection objection = checkRelocatable(use, size, layout))
          return Refusal{sink.instruction, *objection, use.get()};
    }
    if (web.blocker || variable->isSwiftError())
      return web.blocker.value_or(Refusal{variable, "its address escapes to the calling convention"});
    return std::nullopt;
  }

  uint64_t maxBytes;
  const Context &context;
  const DataLayout &layout;
};

/// The first load or store that holds something other than plain bits or integral pointers, unless `staysWhole`.
inline std::optional<Refusal> checkOpaqueValues(const PrivateArray &array, function_ref<bool(Instruction &)> staysWhole,
                                                const DataLayout &layout) {
  for (const WebNode &sink : array.web.sinks)
    if (isa<LoadInst, StoreInst>(sink.instruction) && !staysWhole(*sink.instruction))
      if (Objection objection = checkHasBits(accessedType(*sink.instruction), layout))
        return Refusal{sink.instruction, *objection};
  return std::nullopt;
}

} // namespace irrewrite

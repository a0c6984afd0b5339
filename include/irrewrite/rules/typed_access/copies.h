// What typed-access asks of a memcpy, memmove or memset beyond what it asks of each side.
#pragma once

#include "irrewrite/memory/address_flow.h"
#include "irrewrite/rules/typed_access/objects.h"

namespace irrewrite::detail::typed_access {

/// Padding may hold another union member's data. It can be passed over only where nothing has written it, and only to
/// padding.
class CopyCheck {
public:
  using Misfit = function_ref<void(TypedUse &side, Value &object, const char *reason)>;

  CopyCheck(PlannedObjects &objects, const DataLayout &layout) : objects(objects), layout(layout) {}

  bool maySkipPadding = true;

  /// `sides` have been fitted. `misfit` hears of what another type for one object could mend.
  void check(llvm::MutableArrayRef<TypedUse> sides, Misfit misfit) {
    TypedUse &to = sides[0];
    for (const TypedCase &written : to.cases) {
      if (sides.size() > 1)
        checkCopy(to, written, sides[1], misfit);
      else if (!written.padding.empty())
        misfit(to, *written.object, coversPadding);
      else if (!isZero(to.user().getOperand(1)) && !opaqueParts(written, layout).empty())
        misfit(to, *written.object, rebuildsPointer);
    }
  }

private:
  static constexpr const char *coversPadding = "it covers padding, which can hold another union member's data";
  static constexpr const char *rebuildsPointer = "a pointer would be rebuilt from integers";

  void checkCopy(TypedUse &to, const TypedCase &written, TypedUse &from, Misfit misfit) {
    for (const TypedCase &read : from.cases) {
      bool passesOver = read.padding == written.padding &&
                        (read.padding.empty() || (isResource(*read.object) && isResource(*written.object)) ||
                         (maySkipPadding && hasBlankPadding(*read.object)));
      if (!passesOver && !read.padding.empty())
        misfit(from, *read.object, coversPadding);
      if (!passesOver && !written.padding.empty())
        misfit(to, *written.object, coversPadding);
      if (opaqueParts(read, layout) != opaqueParts(written, layout))
        to.objection = rebuildsPointer;
    }
  }

  /// Whether `object` starts out undefined, and no code but the uses that are fitted here can write to it.
  bool hasBlankPadding(Value &object) {
    const auto *global = dyn_cast<GlobalVariable>(&object);
    return objects.of(object).isOurs &&
           (global ? isa<llvm::UndefValue>(global->getInitializer()) : isa<AllocaInst>(object)) &&
           !escapes.reachesFrom(object);
  }

  static bool isEscape(const Use &use) { return MemoryUse::isEscape(MemoryUse::kindOf(use)); }

  PlannedObjects &objects;
  const DataLayout &layout;
  AddressFlow escapes{isEscape};
};

/// A loop in the destination's own elements if that can be done, else in the widest integers that the offsets allow.
inline Result<BlockPlan> planTypedLoop(ArrayRef<TypedUse> sides, const ObjectTypes &types) {
  const TypedUse &to = sides[0];
  if (Objection objection = checkDirection(to.block()))
    return Failure{*objection};
  const DataLayout &layout = to.user().getModule()->getDataLayout();
  Align align(1024);
  for (const TypedUse &side : sides)
    align = std::min(align, std::max(side.align, side.fact.alignment(align)));
  std::vector<AccessTypes::Entry> entries;
  Type *element = to.fact.objects.empty() ? nullptr : types.of(*to.fact.objects[0]).type;
  while (element && element->isArrayTy())
    element = element->getArrayElementType();
  if (element && !checkLayout(element) && allocSize(element, layout) <= TypedUse::maxUnrolledBytes &&
      allocSize(element, layout) != 0)
    entries.push_back({element, Align(powerOfTwoFactor(allocSize(element, layout)))});
  for (unsigned bytes : {4, 2, 1})
    entries.push_back({IntegerType::get(to.user().getContext(), 8 * bytes), Align(bytes)});
  Result<BlockPlan> plan = planBlockOperation(to.block(), AccessTypes(entries, layout), align, /*unroll=*/1, layout);
  if (plan)
    plan->comparesPointers = true;
  return plan;
}

/// The uses that one `side` of a block operation becomes under `plan`.
inline std::vector<TypedUse> usesInLoop(const TypedUse &side, const BlockPlan &plan, const DataLayout &layout) {
  std::vector<TypedUse> uses;
  auto add = [&](Piece piece, uint64_t stride) {
    MemoryUse part = side.asPiece(piece, layout);
    part.align = llvm::commonAlignment(part.align, stride);
    TypedUse &access = uses.emplace_back(part, side.fact);
    access.fact.add(piece.offset);
    access.fact.addMultipleOf(stride);
    access.fact.mayWrap |= stride != 0;
  };
  for (Type *repeated : {plan.chunk, plan.grain})
    if (repeated)
      add({0, repeated}, storeSize(repeated, layout));
  for (Piece piece : plan.tail)
    add(piece, 0);
  return uses;
}

} // namespace irrewrite::detail::typed_access

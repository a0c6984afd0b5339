// The offsets into its object at which one use of an address can lie.
#pragma once

#include "irrewrite/rules/typed_access/uses.h"

namespace irrewrite::detail::typed_access {

class UseOffsets {
public:
  /// The object starts at a multiple of `start`. Without a type, it is an array whose element is yet to be chosen.
  UseOffsets(const TypedUse &use, Pointee object, Align start, const DataLayout &layout)
      : use(use), object(object), start(start), layout(layout) {}

  OffsetSet byStrides() const { return inObject(offsetsOf(use.fact)); }

  OffsetSet byRanges() const {
    return use.facts && use.fact.stride ? inObject(boundedOffsetsOf(**use.use, *use.facts)) : byStrides();
  }

  /// For `trust_fields`: the offsets if each index stays in the array that the address starts in.
  ///
  ///   %a = getelementptr inbounds i8, ptr %s, i64 4       ; %s is a { i32, [4 x i32], i32 }
  ///   %p = getelementptr inbounds i32, ptr %a, i64 %i
  ///
  /// Alone, `%p` could be any multiple of 4. It starts in the array, so on trust it is one from 4 to 16.
  std::optional<OffsetSet> inStartingArray() const {
    if (use.fact.isMerged || mayStartEarly())
      return std::nullopt;
    OffsetSet offsets{use.fact.constant};
    Descent descent(object, {use.fact.constant}, layout);
    uint64_t size = object.isBuffer ? allocSize(object.type, layout) : 0;
    offsets.addStep(size);
    // Each array on the way can have an index, down to the first whose elements all strides step over.
    while (size == 0 || use.fact.stride % size != 0) {
      Descent sequence = descent;
      if (descent.down() != Descent::Step::Down)
        break;
      if (descent.path.back() != anyElement)
        continue;
      size = allocSize(descent.type, layout);
      offsets.add(descent.into.low - sequence.into.low);
      bool isOutermost = sequence.path.empty() && sequence.type->isArrayTy();
      offsets.addStep(size, isOutermost ? OffsetSet::unbounded : storeSize(sequence.type, layout) - size);
    }
    if (size == 0)
      return std::nullopt;
    // A smaller stride picks bytes of the innermost elements.
    if (uint64_t fine = std::gcd(use.fact.stride, size); fine != size) {
      if (descent.path.back() != anyElement)
        return std::nullopt;
      offsets.add(0 - (descent.into.low - descent.into.low % fine));
      offsets.addStep(fine, size - fine);
    }
    return offsets;
  }

  /// Whether the address starts just past an array field, and an index may lead back into it, as in `(s->a + 20)[-n]`.
  bool mayBeEndPointer() const {
    auto mayStepBack = [&](const llvm::User *link) {
      return isa<llvm::GEPOperator>(link) && !compat::hasNoUnsignedWrap(*cast<llvm::GEPOperator>(link)) &&
             !llvm::all_of(cast<llvm::GEPOperator>(link)->indices(),
                           [&](const Use &index) { return llvm::isKnownNonNegative(index, layout); });
    };
    if (use.fact.constant <= 0 || llvm::none_of(gepChain(**use.use, layout, isWithinReach).links, mayStepBack))
      return false;
    Descent lastByte(object, {use.fact.constant - 1}, layout);
    while (lastByte.down() == Descent::Step::Down)
      if (lastByte.path.back() != anyElement && lastByte.type->isArrayTy() &&
          static_cast<uint64_t>(lastByte.into.low) + 1 == storeSize(lastByte.type, layout))
        return true;
    return false;
  }

private:
  OffsetSet inObject(OffsetSet offsets) const {
    if (offsets.isConstant())
      return offsets;
    if (use.fact.mayWrap && !stepsOverElements(offsets))
      for (OffsetSet::Step &step : offsets.steps)
        if (step.span == OffsetSet::unbounded)
          step.stride = powerOfTwoFactor(step.stride);
    offsets.keepAligned(std::min(use.align, start));
    if (!object.type || object.isSequence() || !use.isAccess())
      return offsets;
    // An access lies inside its object. An address that is only computed may not, so it keeps its whole offset.
    OffsetSet inside = offsets;
    inside.keepInside(allocSize(object.type, layout), use.size);
    return mayMeanNeighbour(inside) ? offsets : inside;
  }

  /// A wrapped offset keeps only the power of two in its stride. An index of whole elements wraps as the offset does.
  bool stepsOverElements(const OffsetSet &offsets) const {
    if (!object.type || !object.isSequence())
      return !object.type;
    uint64_t size = object.isBuffer ? allocSize(object.type, layout) : elementStride(object.type, layout);
    return size && offsets.congruence().stride % size == 0;
  }

  /// A resource's element has neighbours, and a global that is defined elsewhere may go on past its declared type.
  /// An index that picks no field must then be meant for those, as may be one into a struct with a flexible array.
  bool mayMeanNeighbour(const OffsetSet &inside) const {
    if (llvm::all_of(use.fact.objects, [&](const Value *each) { return objectSize(*each, layout).has_value(); }))
      return false;
    return inside.isConstant() ||
           anyNestedType(object.type, [](Type *inner) { return inner->isArrayTy() && childCount(inner) == 0; });
  }

  /// The optimiser turns `s->c[i - 1]` into an address that starts in the field before `c`, and drops `inbounds`.
  bool mayStartEarly() const {
    auto stepsBack = [&](const llvm::User *link) {
      LinearOffset own;
      if (isa<Instruction>(link))
        addMember(own, *cast<Instruction>(link), layout);
      return own.constant < 0;
    };
    return use.fact.mayWrap || llvm::any_of(gepChain(**use.use, layout, isWithinReach).links, stepsBack);
  }

  const TypedUse &use;
  Pointee object;
  Align start;
  const DataLayout &layout;
};

} // namespace irrewrite::detail::typed_access

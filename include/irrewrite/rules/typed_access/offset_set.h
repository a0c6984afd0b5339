// The byte offsets that an address can have, as far as that can be proved.
//
//   %i = and i32 %x, 3
//   %row = getelementptr inbounds [20 x i8], ptr %p, i32 %n        4, plus any multiple of 20,
//   %a = getelementptr inbounds i8, ptr %row, i32 4                plus a multiple of 4 from 0 to 12
//   %e = getelementptr inbounds i32, ptr %a, i32 %i
#pragma once

#include "irrewrite/memory/address_web.h"

namespace irrewrite::detail::typed_access {

/// `low`, plus for each step a multiple of its stride from 0 up to its span.
struct OffsetSet {
  /// The span of a step that can be any multiple of its stride, also a negative one.
  static constexpr uint64_t unbounded = UINT64_MAX;

  struct Step {
    uint64_t stride;
    uint64_t span = unbounded;
  };

  int64_t low = 0;
  SmallVector<Step, 2> steps = {};

  bool isConstant() const { return steps.empty(); }

  /// The same offsets without their bounds.
  Congruence congruence() const {
    Congruence all{low};
    for (const Step &step : steps)
      all.addMultipleOf(step.stride);
    return all;
  }

  uint64_t span() const {
    uint64_t sum = 0;
    for (const Step &step : steps)
      sum = llvm::SaturatingAdd(sum, step.span);
    return sum;
  }

  /// Whether all offsets are from 0 up to, but not including, `end`.
  bool liesBelow(uint64_t end) const { return low >= 0 && llvm::SaturatingAdd<uint64_t>(low, span()) < end; }

  void add(uint64_t bytes) { low = static_cast<int64_t>(static_cast<uint64_t>(low) + bytes); }

  void addStep(uint64_t stride, uint64_t span = unbounded) {
    if (stride && span >= stride)
      steps.push_back({stride, span == unbounded ? span : span - span % stride});
  }

  /// Becomes the offsets within an element of `size` bytes.
  void reduce(uint64_t size) {
    llvm::erase_if(steps, [&](const Step &step) { return step.stride % size == 0; });
    low = static_cast<int64_t>(floorMod(low, size));
    if (liesBelow(size))
      return;
    Congruence inElement = congruence().within(size);
    *this = {inElement.constant, {{inElement.stride, size - inElement.stride}}};
  }

  /// Keeps the offsets at which an access of `accessed` bytes lies inside an object of `size` bytes.
  void keepInside(uint64_t size, uint64_t accessed) {
    if (isConstant())
      return;
    Congruence all = congruence();
    auto [first, last] = all.inObject(size, accessed);
    if (liesBelow(last + 1))
      return;
    if (span() != unbounded) {
      first = low >= 0 ? low : first;
      last = std::min(last, static_cast<uint64_t>(low) + span());
    }
    *this = {static_cast<int64_t>(first)};
    if (last > first)
      addStep(all.stride, last - first);
  }

  /// Keeps the offsets that are multiples of `align`.
  void keepAligned(Align align) {
    auto isUnaligned = [&](const Step &step) { return step.stride % align.value() != 0; };
    OffsetSet unaligned{low};
    llvm::copy_if(steps, std::back_inserter(unaligned.steps), isUnaligned);
    if (unaligned.isConstant())
      return;
    llvm::erase_if(steps, isUnaligned);
    uint64_t span = unaligned.span();
    uint64_t toNext = (0 - static_cast<uint64_t>(low)) % align.value();
    add(toNext);
    addStep(align.value(), span == unbounded ? span : span - std::min(span, toNext));
  }
};

/// The values that an index can have, read as signed, and how many of their low bits are zero.
struct IndexRange {
  llvm::ConstantRange values;
  unsigned zeros;
};

inline IndexRange rangeOf(const Value &index, const DataLayout &layout) {
  llvm::KnownBits known = llvm::computeKnownBits(&index, layout);
  llvm::ConstantRange values = llvm::computeConstantRange(&index, /*ForSigned=*/true);
  if (!known.hasConflict())
    values =
        values.intersectWith(llvm::ConstantRange::fromKnownBits(known, /*IsSigned=*/true), llvm::ConstantRange::Signed);
  return {values, known.countMinTrailingZeros()};
}

/// Adds `term`, which is one of `offset`'s. Its bounds count only if a sum of such terms cannot wrap:
///
///   %i = and i64 %x, 6
///   getelementptr i32, ptr %p, i64 %i      adds a multiple of 8 from 0 to 24
inline void addTerm(OffsetSet &offsets, const LinearOffset::Term &term, const LinearOffset &offset,
                    const DataLayout &layout) {
  auto [values, zeros] = rangeOf(*term.index, layout);
  unsigned room = (offset.mayWrap ? offset.bits : 64) - std::min(offset.bits, 8U);
  bool isBounded = !values.isEmptySet() && llvm::isIntN(offset.bits - 1, offset.constant) &&
                   values.getMinSignedBits() + llvm::Log2_64_Ceil(term.stride) <= room;
  // Wrapping keeps low zeros, but not a multiple of three.
  bool keepsZeros = !offset.mayWrap || isBounded || llvm::isPowerOf2_64(term.stride);
  uint64_t multiple = keepsZeros && llvm::isUInt<32>(term.stride) ? uint64_t{1} << std::min(zeros, 16U) : 1;
  if (!isBounded)
    return offsets.addStep(term.stride * multiple);
  int64_t least = -floorDivide(-values.getSignedMin().getSExtValue(), multiple) * static_cast<int64_t>(multiple);
  int64_t most = std::max(least, values.getSignedMax().getSExtValue());
  offsets.add(static_cast<uint64_t>(least) * term.stride);
  offsets.addStep(term.stride * multiple, static_cast<uint64_t>(most - least) * term.stride);
}

/// What the strides alone say.
inline OffsetSet offsetsOf(Congruence known) {
  OffsetSet offsets{known.constant};
  offsets.addStep(known.stride);
  return offsets;
}

/// What the last GEPs before `address` and the ranges of their indices say.
inline OffsetSet boundedOffsetsOf(Value &address, const AddressFacts &facts) {
  GepChain chain = gepChain(address, facts.layout, [&](const llvm::User &link, const GepChain &soFar) {
    return facts.web.indexOf(&link) && isWithinReach(link, soFar);
  });
  AddressFact start = facts.of(*chain.base);
  LinearOffset offset{start.bits, start.constant, {}, start.mayWrap};
  for (const llvm::User *link : llvm::reverse(chain.links))
    addMember(offset, *cast<Instruction>(link), facts.layout);
  OffsetSet offsets{offset.constant};
  offsets.addStep(start.stride);
  for (const LinearOffset::Term &term : offset.terms)
    addTerm(offsets, term, offset, facts.layout);
  return offsets;
}

} // namespace irrewrite::detail::typed_access

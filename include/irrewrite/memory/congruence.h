// What is known of an offset whose value only run time knows: it is a constant plus some multiple of a stride.
//
//   %row = getelementptr [12 x i8], ptr %p, i64 %i        0 modulo 12
//   %y = getelementptr i8, ptr %row, i64 4                4 modulo 12
//   %q = select i1 %c, ptr %row, ptr %y                   0 modulo 4
#pragma once

#include "irrewrite/pattern/gep_chain.h"

#include <numeric>

namespace irrewrite {

struct Congruence {
  int64_t constant = 0;
  uint64_t stride = 0; ///< With 0, the offset is exactly `constant`.

  /// What the strides of `offset` say, if its sum does not wrap.
  static Congruence ofStrides(const LinearOffset &offset) { return {offset.constant, offset.commonStride()}; }

  void add(uint64_t bytes) { constant = static_cast<int64_t>(static_cast<uint64_t>(constant) + bytes); }
  void addMultipleOf(uint64_t step) { stride = std::gcd(stride, step); }

  /// Widens this so that it also holds for the offsets of `other`.
  void include(const Congruence &other) {
    auto [low, high] = std::minmax(constant, other.constant);
    addMultipleOf(std::gcd(other.stride, static_cast<uint64_t>(high) - static_cast<uint64_t>(low)));
  }

  /// The offset may have wrapped at its width. That width is a power of two, so a multiple of 12 is still a multiple
  /// of 4 afterwards, but no longer one of 3.
  void wrap() { stride = detail::powerOfTwoFactor(stride); }

  /// The greatest number that divides every offset, or 0 if the offset is 0.
  uint64_t divisor() const { return std::gcd(detail::magnitude(constant), stride); }

  /// What the address is aligned to, if its object is aligned to `start`.
  Align alignment(Align start) const { return llvm::commonAlignment(start, divisor()); }

  /// The offset's place within a block of `unit` bytes. The result's stride divides `unit`.
  ///
  /// An access promises that its address is aligned, which may say more than the strides do. An address that is only
  /// computed promises nothing, so give `accessAlign` only for one that is accessed.
  Congruence within(uint64_t unit, Align accessAlign = Align()) const {
    uint64_t own = std::gcd(stride, unit);
    uint64_t aligned = std::gcd(accessAlign.value(), unit);
    if (aligned > own)
      return {0, aligned};
    return {static_cast<int64_t>(detail::floorMod(constant, own)), own};
  }

  struct Bounds {
    uint64_t first, last; ///< There is no offset if `last` is below `first`.
  };

  /// The first and last of these offsets that are valid in an object of `size` bytes. The stride must not be 0.
  ///
  /// `accessed` is the size of the access at the address, which has to end inside the object. For an address that is
  /// only computed it is 0: `&x + 1` is a valid address, though nothing can be loaded from it.
  Bounds inObject(uint64_t size, uint64_t accessed) const {
    uint64_t first = detail::floorMod(constant, stride);
    uint64_t limit = size - std::min(size, accessed);
    return {first, limit < first ? limit : limit - (limit - first) % stride};
  }
};

/// The place of an access at `offset` within a block of `unit` bytes. Where its strides and its alignment do not
/// settle that, the known low bits of its indices may.
inline Congruence congruenceOf(const LinearOffset &offset, uint64_t unit, Align align, const DataLayout &layout) {
  if (Congruence known = Congruence{offset.constant, offset.modulus()}.within(unit, align); known.stride == unit)
    return known;
  Congruence known{offset.constant};
  for (const LinearOffset::Term &term : offset.terms) {
    unsigned zeros = term.stride >> 32 ? 0 : llvm::computeKnownBits(term.index, layout).countMinTrailingZeros();
    known.addMultipleOf(term.stride << std::min(zeros, 16U));
  }
  if (offset.mayWrap)
    known.wrap();
  return known.within(unit, align);
}

} // namespace irrewrite

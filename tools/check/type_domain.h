// The evaluator's domain where the types are known and the values are not. `bits(T) > 8 && C == 0` is false for i8,
// and unknown for i16. This is far quicker than the solver, so it can look at many more types.
#pragma once

#include "mentions.h"

#include <irrewrite/language/concrete_domain.h>

namespace irrewrite::detail::tools {

/// A vector of this many lanes stands for all the lengths that are not tried, so `lanes` of it is unknown.
inline constexpr unsigned anyLength = 65521;

inline bool hasAnyLength(const Type *type) {
  return isa<FixedVectorType>(type) && cast<FixedVectorType>(type)->getNumElements() == anyLength;
}

class TypeDomain {
public:
  struct Bits {
    APInt value; ///< Only its width counts unless `isKnown`.
    bool isKnown;

    bool isZero() const { return isKnown && value.isZero(); }
    bool isAllOnes() const { return isKnown && value.isAllOnes(); }
  };

  explicit TypeDomain(ArrayRef<Type *> types) : types(types) {}

  static Bits constant(APInt value) { return {std::move(value), true}; }
  static unsigned width(const Bits &bits) { return bits.value.getBitWidth(); }
  static std::optional<APInt> known(const Bits &bits) {
    return bits.isKnown ? std::optional(bits.value) : std::nullopt;
  }

  static Bits binary(unsigned opcode, const Bits &a, const Bits &b) {
    bool isDecided = (opcode == Instruction::And && (a.isZero() || b.isZero())) ||
                     (opcode == Instruction::Or && (a.isAllOnes() || b.isAllOnes()));
    return {Concrete::binary(opcode, a.value, b.value), isDecided || (a.isKnown && b.isKnown)};
  }
  static Bits compare(llvm::CmpInst::Predicate predicate, const Bits &a, const Bits &b) {
    return {Concrete::compare(predicate, a.value, b.value), a.isKnown && b.isKnown};
  }
  static Bits resize(const Bits &bits, unsigned width, bool isSigned) {
    return {Concrete::resize(bits.value, width, isSigned), bits.isKnown};
  }
  static Bits count(llvm::Intrinsic::ID what, const Bits &bits) {
    return {Concrete::count(what, bits.value), bits.isKnown};
  }

  static Bits isVector(const Type &type) { return constant(Concrete::isVector(type)); }
  static Bits lanes(const Type &type) { return {Concrete::lanes(type), !hasAnyLength(&type)}; }
  Bits integerIn(LocalId local) const { return {APInt(types[local]->getScalarSizeInBits(), 0), false}; }
  static Bits ask(const Expression & /*question*/) { return {APInt(1, 0), false}; }

private:
  using Concrete = language::ConcreteDomain;

  ArrayRef<Type *> types;
};

} // namespace irrewrite::detail::tools

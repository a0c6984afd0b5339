// Constant factors and addends inside a GEP's index, so that `gep i8, (i * 12 + 4)` has the stride 12.
#pragma once

#include "irrewrite/pattern/gep_chain.h"

#include <llvm/IR/PatternMatch.h>

namespace irrewrite::detail {

/// `value * factor + addend`
struct ScaledIndex {
  Value *value = nullptr;
  uint64_t factor = 1;
  uint64_t addend = 0;
  bool mayWrap = false;
};

/// Wrapping at the GEP's own width, `bits`, is part of its arithmetic. Wrapping in a narrower index is not.
inline bool commutesWithWidening(const Value &step, unsigned bits) {
  return cast<llvm::OverflowingBinaryOperator>(step).hasNoSignedWrap() || step.getType()->getIntegerBitWidth() >= bits;
}

/// A multiplication or a shift by a constant that is small enough for a stride.
inline std::optional<ScaledIndex> asProduct(Value *index, unsigned bits) {
  namespace pm = llvm::PatternMatch;
  constexpr unsigned factorBits = 24;
  ScaledIndex product;
  const APInt *constant = nullptr;
  if (pm::match(index, pm::m_Shl(pm::m_Value(product.value), pm::m_APInt(constant))) && constant->ult(factorBits))
    product.factor = uint64_t{1} << constant->getZExtValue();
  else if (pm::match(index, pm::m_Mul(pm::m_Value(product.value), pm::m_APInt(constant))) &&
           constant->isIntN(factorBits))
    product.factor = constant->getZExtValue();
  else
    return std::nullopt;
  product.mayWrap = !cast<llvm::OverflowingBinaryOperator>(index)->hasNoSignedWrap();
  return constant->isStrictlyPositive() && commutesWithWidening(*index, bits) ? std::optional(product) : std::nullopt;
}

/// A product, perhaps with a constant added, or put into its low zero bits.
inline std::optional<ScaledIndex> asScaledIndex(Value *index, unsigned bits) {
  namespace pm = llvm::PatternMatch;
  Value *product = nullptr;
  const APInt *addend = nullptr;
  bool isOr = pm::match(index, pm::m_Or(pm::m_Value(product), pm::m_APInt(addend)));
  if (!isOr && !pm::match(index, pm::m_Add(pm::m_Value(product), pm::m_APInt(addend))))
    return asProduct(index, bits);
  std::optional<ScaledIndex> scaled = asProduct(product, bits);
  if (!scaled || !(isOr ? addend->isNonNegative() && addend->ult(powerOfTwoFactor(scaled->factor))
                        : commutesWithWidening(*index, bits)))
    return std::nullopt;
  scaled->addend = addend->sextOrTrunc(64).getZExtValue();
  scaled->mayWrap |= !isOr;
  return scaled;
}

/// Moves what is constant in the index of one of `offset`'s terms to its stride and to the offset's constant.
inline void extractFactor(LinearOffset &offset, LinearOffset::Term &term, unsigned bits) {
  Value *index = isa<llvm::SExtInst>(term.index) ? cast<Instruction>(term.index)->getOperand(0) : term.index;
  if (!isa<llvm::BinaryOperator>(index) || !llvm::isUInt<32>(term.stride))
    return;
  if (std::optional<ScaledIndex> scaled = asScaledIndex(index, bits)) {
    offset.add(scaled->addend * term.stride);
    offset.mayWrap |= scaled->mayWrap;
    term = {scaled->value, term.stride * scaled->factor};
  }
}

} // namespace irrewrite::detail

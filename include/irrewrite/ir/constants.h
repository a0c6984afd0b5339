// Constants as numbers, whether they are scalars or splats.
#pragma once

#include "irrewrite/support/llvm.h"

namespace irrewrite {

/// The integer that `value` is, or that all its lanes are. A splat with a poison lane is none.
inline const APInt *integerConstant(const Value &value) {
  if (const auto *integer = dyn_cast<ConstantInt>(&value))
    return &integer->getValue();
  if (!isa<Constant>(value) || !value.getType()->isVectorTy())
    return nullptr;
  const auto *lane = dyn_cast_or_null<ConstantInt>(cast<Constant>(value).getSplatValue());
  return lane ? &lane->getValue() : nullptr;
}

} // namespace irrewrite

namespace irrewrite::detail {

/// The signed number `literal` in `bits` bits, if it fits as a signed or an unsigned number.
inline std::optional<APInt> fitLiteral(const APInt &literal, unsigned bits) {
  if ((literal.isNegative() ? literal.getSignificantBits() : literal.getActiveBits()) > bits)
    return std::nullopt;
  return literal.sextOrTrunc(bits);
}

inline const llvm::ConstantFP *floatConstant(const Value &value) {
  const auto *constant = dyn_cast<Constant>(&value);
  return dyn_cast_or_null<llvm::ConstantFP>(constant && !isa<llvm::ConstantFP>(value) && value.getType()->isVectorTy()
                                                ? constant->getSplatValue()
                                                : constant);
}

} // namespace irrewrite::detail

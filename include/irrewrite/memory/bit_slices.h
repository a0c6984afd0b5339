// Takes some bits of a wide integer from what it was made of, so that the wide value can go.
//
//   select i1 %c, i64 66, i64 0     its low half is     select i1 %frozen, i32 66, i32 0
#pragma once

#include "irrewrite/rewrite/rewriter.h"

#include <llvm/IR/PatternMatch.h>

namespace irrewrite::detail {

class BitSlices {
public:
  explicit BitSlices(Rewriter &rewriter) : rewriter(rewriter), builder(rewriter.builder()) {}

  /// `width` bits of the integer `value` from bit `low` up, or null if they would have to be cut out of it.
  Value *take(Value &value, uint64_t low, uint64_t width, unsigned depth = 6) {
    namespace pm = llvm::PatternMatch;
    uint64_t whole = value.getType()->getIntegerBitWidth();
    Constant *zero = builder.getIntN(width, 0);
    if (low == 0 && width == whole)
      return &value;
    if (const auto *constant = dyn_cast<ConstantInt>(&value))
      return builder.getInt(constant->getValue().extractBits(width, low));
    if (depth-- == 0 || !llvm::isPowerOf2_64(width))
      return nullptr;

    Value *left = nullptr;
    Value *right = nullptr;
    const APInt *amount = nullptr;
    if (pm::match(&value, pm::m_ZExt(pm::m_Value(left)))) {
      uint64_t narrow = left->getType()->getIntegerBitWidth();
      Value *rest = low >= narrow ? zero : take(*left, low, std::min(width, narrow - low), depth);
      return rest ? builder.CreateZExt(rest, zero->getType()) : nullptr;
    }
    if (pm::match(&value, pm::m_Shl(pm::m_Value(left), pm::m_APInt(amount)))) {
      if (amount->uge(low + width))
        return zero;
      return amount->ule(low) ? take(*left, low - amount->getZExtValue(), width, depth) : nullptr;
    }
    Value *condition = nullptr;
    if (!pm::match(&value, pm::m_Or(pm::m_Value(left), pm::m_Value(right))) &&
        !pm::match(&value, pm::m_Select(pm::m_Value(condition), pm::m_Value(left), pm::m_Value(right))))
      return nullptr;
    left = take(*left, low, width, depth);
    right = left ? take(*right, low, width, depth) : nullptr;
    if (!right || left == right)
      return right;
    if (condition)
      return builder.CreateSelect(frozen(condition), left, right);
    if (isZero(left))
      return right;
    return isZero(right) ? left : builder.CreateOr(left, right);
  }

private:
  /// All slices of one select must choose alike.
  Value *frozen(Value *condition) {
    for (auto [known, result] : conditions)
      if (known == condition)
        return result;
    return conditions.emplace_back(condition, rewriter.freeze(condition)).second;
  }

  Rewriter &rewriter;
  Builder &builder;
  SmallVector<std::pair<Value *, Value *>, 1> conditions;
};

} // namespace irrewrite::detail

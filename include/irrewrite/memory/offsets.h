// Addresses as offsets into their objects: a representation for address webs.
//
// An offset stays symbolic until a merge or a sink needs it, so the whole chain is summed in bytes and divided once,
// and `gep [4 x i8], %a, %i` gives the element `%i` with no arithmetic at all.
#pragma once

#include "irrewrite/memory/address_web.h"
#include "irrewrite/rewrite/rebuild.h"
#include "irrewrite/support/sort.h"

namespace irrewrite::detail {

inline Value *multiply(Value *value, uint64_t factor, Builder &builder) {
  APInt wrapped = APInt(64, factor).zextOrTrunc(value->getType()->getIntegerBitWidth());
  return factor == 1 ? value : builder.CreateMul(value, builder.getInt(wrapped));
}

inline Value *divideUnsigned(Value *value, uint64_t divisor, Builder &builder) {
  if (llvm::isPowerOf2_64(divisor))
    return divisor == 1 ? value : builder.CreateLShr(value, llvm::Log2_64(divisor));
  return builder.CreateUDiv(value, ConstantInt::get(value->getType(), divisor));
}

/// It rounds down only if `divisor` is a power of two. Otherwise `value` must be a multiple of it.
inline Value *divideSigned(Value *value, uint64_t divisor, Builder &builder) {
  if (llvm::isPowerOf2_64(divisor))
    return divisor == 1 ? value : builder.CreateAShr(value, llvm::Log2_64(divisor));
  return builder.CreateSDiv(value, ConstantInt::get(value->getType(), divisor));
}

/// Whether the sum may really pass the offset's width, given the sizes that its indices can have.
inline bool canWrap(const LinearOffset &offset, const DataLayout &layout) {
  unsigned room = offset.bits - llvm::Log2_64_Ceil(offset.terms.size() + 1);
  auto isLarge = [&](const LinearOffset::Term &term) {
    return llvm::ComputeMaxSignificantBits(term.index, layout) + llvm::Log2_64_Ceil(term.stride) > room;
  };
  return offset.mayWrap && !offset.isConstant() &&
         (!llvm::isIntN(room, offset.constant) || llvm::any_of(offset.terms, isLarge));
}

} // namespace irrewrite::detail

namespace irrewrite {

/// `offset / unit`, rounded down, for an offset whose strides are all multiples of `unit`. It wraps as the offset does.
inline Value *inUnits(const LinearOffset &offset, uint64_t unit, Builder &builder) {
  IntegerType *type = builder.getIntNTy(offset.bits);
  Value *sum = nullptr;
  for (const LinearOffset::Term &term : offset.terms) {
    Value *product = detail::multiply(builder.CreateSExtOrTrunc(term.index, type), term.stride / unit, builder);
    sum = sum ? builder.CreateAdd(sum, product) : product;
  }
  Constant *constant = ConstantInt::getSigned(type, detail::floorDivide(offset.constant, unit));
  if (!sum)
    return constant;
  return constant->isNullValue() ? sum : builder.CreateAdd(sum, constant);
}

/// `offset / unit`, rounded down, for an offset that lies in its object.
inline Value *quotient(const LinearOffset &offset, uint64_t unit, Builder &builder) {
  if (offset.modulus() % unit != 0)
    return detail::divideUnsigned(inUnits(offset, 1, builder), unit, builder);
  Value *units = inUnits(offset, unit, builder);
  // In bytes, the top bits would have been lost.
  if (unit > 1 && detail::canWrap(offset, builder.GetInsertBlock()->getModule()->getDataLayout()))
    return builder.CreateAnd(units, APInt::getAllOnes(offset.bits).udiv(unit));
  return units;
}

inline Value *remainder(const LinearOffset &offset, uint64_t unit, Builder &builder) {
  if (offset.modulus() % unit == 0)
    return builder.getIntN(offset.bits, detail::floorMod(offset.constant, unit));
  Value *bytes = inUnits(offset, 1, builder);
  return llvm::isPowerOf2_64(unit) ? builder.CreateAnd(bytes, unit - 1)
                                   : builder.CreateURem(bytes, builder.getIntN(offset.bits, unit));
}

class Offsets : public BasicRepresentation<LinearOffset> {
public:
  explicit Offsets(const AddressFacts &facts) : facts(facts) {}

  /// A merge holds `(offset - constant) / stride` of its fact.
  Type *type(Instruction &merge) override {
    AddressFact fact = facts.of(merge);
    return fact.stride ? IntegerType::get(merge.getContext(), fact.bits) : nullptr;
  }

  LinearOffset enter(Value &source, Rewriter & /*rewriter*/) override { return facts.source(source).offset; }

  /// Adds a GEP to the offset without making code. Terms of one stride are summed, though, and so are the smallest
  /// past `maxTerms`, or each link of a long chain would copy all the terms before it:
  ///
  ///   4 * %i + 4 * %j      =>      %sum = add i64 %i, %j, and the offset is 4 * %sum
  LinearOffset step(Instruction &member, ArrayRef<LinearOffset> operands, Rewriter &rewriter) override {
    LinearOffset offset = operands[0];
    detail::addMember(offset, member, facts.layout);
    detail::sortHighestFirst(offset.terms, [](const auto &term) { return term.stride; });
    for (size_t i = offset.terms.size(); i-- > 1;) {
      if (offset.terms[i - 1].stride != offset.terms[i].stride && offset.terms.size() <= maxTerms)
        continue;
      LinearOffset both{offset.bits, 0, {offset.terms[i - 1], offset.terms[i]}};
      offset.terms[i - 1] = {inUnits(both, both.commonStride(), rewriter.builder()), both.commonStride()};
      offset.terms.erase(offset.terms.begin() + i);
    }
    return offset;
  }

  /// What one operand gives to the new phi or select. Here the merge is known to be 4 modulo 12:
  ///
  ///   %p = phi ptr [ %object + 4, ... ], [ %object + 24 * %i + 16, ... ]
  ///   %n = phi i64 [ 0, ... ], [ 2 * %i + 1, ... ]
  Value *toMerge(const LinearOffset &offset, Instruction &merge, Rewriter &rewriter) override {
    AddressFact fact = facts.of(merge);
    if (offset.bits < fact.bits && !offset.isConstant()) {
      Builder &builder = rewriter.builder();
      Value *bytes = builder.CreateSExt(inUnits(offset, 1, builder), builder.getIntNTy(fact.bits));
      LinearOffset widened{fact.bits, 0, {{bytes, 1}}};
      widened.add(0 - static_cast<uint64_t>(fact.constant));
      return detail::divideSigned(inUnits(widened, 1, builder), fact.stride, builder);
    }
    LinearOffset varying{fact.bits, 0, offset.terms};
    // The difference may not fit 64 bits as a signed number, but it is a multiple of the stride.
    uint64_t difference = static_cast<uint64_t>(offset.constant) - static_cast<uint64_t>(fact.constant);
    for (LinearOffset::Term &term : varying.terms)
      term.stride /= fact.stride;
    varying.add(offset.constant < fact.constant ? 0 - (0 - difference) / fact.stride : difference / fact.stride);
    return inUnits(varying, 1, rewriter.builder());
  }

  LinearOffset fromMerge(Value *merged, Instruction &merge) override {
    AddressFact fact = facts.of(merge);
    LinearOffset offset{fact.bits, fact.constant, {}, fact.mayWrap};
    if (merged)
      offset.terms.push_back({merged, fact.stride});
    return offset;
  }

  /// The objects are usually gone, so every sink must be replaced or kept.
  Value *restore(Value &old, const LinearOffset & /*offset*/, Rewriter & /*rewriter*/) override {
    return PoisonValue::get(old.getType());
  }

protected:
  /// Compares two addresses in one object. Their offsets may be negative, so `ult` becomes `slt`. For offsets that
  /// wrap, that is the answer for an object in the middle of its address space, which is one of the places it may have.
  static Value *compare(const llvm::ICmpInst &old, LinearOffset left, LinearOffset right, Builder &builder) {
    left.bits = right.bits = std::min(left.bits, right.bits);
    left.add(0);
    right.add(0);
    uint64_t unit = std::gcd(Congruence::ofStrides(left).divisor(), Congruence::ofStrides(right).divisor());
    if (unit == 0 || left.mayWrap || right.mayWrap)
      unit = 1;
    Value *first = inUnits(left, unit, builder);
    return builder.CreateICmp(old.getSignedPredicate(), first, inUnits(right, unit, builder));
  }

  const AddressFacts &facts;

private:
  static constexpr size_t maxTerms = 6;
};

} // namespace irrewrite

namespace irrewrite::detail {

/// The same offset with one term, whose stride is `known.stride`. Nearby offsets then cost one addition each.
inline LinearOffset withOneTerm(const LinearOffset &offset, Congruence known, Builder &builder) {
  if (offset.isConstant())
    return offset;
  return {offset.bits, known.constant, {{quotient(offset, known.stride, builder), known.stride}}};
}

} // namespace irrewrite::detail

// The evaluator's domain for matching: numbers that are known, and the IR itself.
#pragma once

#include "irrewrite/ir/constants.h"
#include "irrewrite/language/expression.h"

namespace irrewrite::detail::language {

class ConcreteDomain {
public:
  using Bits = APInt;

  ConcreteDomain(ArrayRef<Value *> values, Context &context) : values(values), context(context) {}

  static APInt constant(APInt value) { return value; }
  static unsigned width(const APInt &value) { return value.getBitWidth(); }
  static std::optional<APInt> known(const APInt &value) { return value; }
  static APInt compare(llvm::CmpInst::Predicate predicate, const APInt &a, const APInt &b) {
    return {1, llvm::ICmpInst::compare(a, b, predicate)};
  }
  static APInt resize(const APInt &value, unsigned width, bool isSigned) {
    return isSigned ? value.sextOrTrunc(width) : value.zextOrTrunc(width);
  }

  static APInt count(llvm::Intrinsic::ID what, const APInt &value) {
    if (what == llvm::Intrinsic::ctpop)
      return {32, compat::popcount(value)};
    if (what == llvm::Intrinsic::ctlz)
      return {32, value.getBitWidth() - value.getActiveBits()};
    return {32, compat::trailingZeros(value)};
  }

  static APInt binary(unsigned opcode, const APInt &a, const APInt &b) {
    switch (Instruction::isIntDivRem(opcode) && b.isZero() ? unsigned{Instruction::And} : opcode) {
    case Instruction::Add:
      return a + b;
    case Instruction::Sub:
      return a - b;
    case Instruction::Mul:
      return a * b;
    case Instruction::UDiv:
      return a.udiv(b);
    case Instruction::SDiv:
      return a.sdiv(b);
    case Instruction::URem:
      return a.urem(b);
    case Instruction::SRem:
      return a.srem(b);
    case Instruction::Shl:
      return a.shl(b);
    case Instruction::LShr:
      return a.lshr(b);
    case Instruction::AShr:
      return a.ashr(b);
    case Instruction::Or:
      return a | b;
    case Instruction::Xor:
      return a ^ b;
    default:
      return a & b;
    }
  }

  static APInt isVector(const Type &type) { return {1, type.isVectorTy()}; }

  static APInt lanes(const Type &type) {
    return {numberBits, isa<FixedVectorType>(type) ? cast<FixedVectorType>(type).getNumElements() : 1};
  }

  APInt integerIn(LocalId local) const { return *integerConstant(*values[local]); }

  APInt ask(const Expression &question) const {
    SmallVector<Value *, 4> arguments;
    for (const Expression &argument : question.arguments)
      arguments.push_back(values[argument.code]);
    if (question.host)
      return {1, (*question.host)(arguments, context)};
    if (question.kind == Expression::Kind::IsConstant)
      return {1, isa<Constant>(arguments[0])};
    // A constant's uses are those of the whole context, if it has any.
    return {1, !isa<Constant>(arguments[0]) && arguments[0]->hasOneUse()};
  }

private:
  ArrayRef<Value *> values;
  Context &context;
};

} // namespace irrewrite::detail::language

// LLVM's integer operations as Z3 terms, with poison, flags and undefined behaviour as LangRef has them.
#pragma once

#include <irrewrite/ir/operation.h>

#include <llvm/ADT/StringExtras.h>

#include <z3++.h>

namespace irrewrite::detail::tools {

/// Bit-vector arithmetic, in the shape that the rule language's evaluator asks for.
class BitVectors {
public:
  using Bits = z3::expr;

  explicit BitVectors(z3::context &z3) : z3(z3) {}

  z3::context &z3;

  z3::expr constant(const APInt &value) const {
    return z3.bv_val(llvm::toString(value, 10, /*Signed=*/false).c_str(), value.getBitWidth());
  }
  static unsigned width(const z3::expr &value) { return value.get_sort().bv_size(); }
  z3::expr bit(const z3::expr &condition) const { return z3::ite(condition, z3.bv_val(1, 1), z3.bv_val(0, 1)); }

  static std::optional<APInt> known(const z3::expr &value) {
    std::string digits;
    return value.simplify().is_numeral(digits) ? std::optional(APInt(width(value), digits, 10)) : std::nullopt;
  }

  static z3::expr resize(const z3::expr &value, unsigned bits, bool isSigned) {
    if (bits <= width(value))
      return value.extract(bits - 1, 0);
    return isSigned ? z3::sext(value, bits - width(value)) : z3::zext(value, bits - width(value));
  }

  static z3::expr magnitude(const z3::expr &value) { return z3::ite(value < 0, -value, value); }

  /// All ones if `value` is negative, and else 0.
  static z3::expr signOf(const z3::expr &value) { return z3::ashr(value, static_cast<int>(width(value)) - 1); }

  // Z3 is much quicker with an unsigned division than with a signed one, so these two divide without a sign. For a
  // negative `n`, `~n` is not negative, and `~(~n / d)` is `n / d` rounded down.

  /// Adding `d - 1` to a negative dividend makes it round up, towards zero.
  static z3::expr signedQuotient(const z3::expr &a, const z3::expr &b) {
    z3::expr biased = a + (signOf(a) & (magnitude(b) - 1));
    z3::expr quotient = z3::udiv(biased ^ signOf(biased), magnitude(b)) ^ signOf(biased);
    return z3::ite(b < 0, -quotient, quotient);
  }

  /// `-a` is `~a + 1`, so its remainder is one more than that of `~a`, unless that makes it `d`.
  static z3::expr signedRemainder(const z3::expr &a, const z3::expr &b) {
    z3::expr rest = z3::urem(a ^ signOf(a), magnitude(b));
    return z3::ite(a < 0 && rest == magnitude(b) - 1, a.ctx().bv_val(0, width(a)), rest ^ signOf(a));
  }

  static z3::expr binary(unsigned opcode, const z3::expr &a, const z3::expr &b) {
    switch (opcode) {
    case Instruction::Add:
      return a + b;
    case Instruction::Sub:
      return a - b;
    case Instruction::Mul:
      return a * b;
    case Instruction::UDiv:
      return z3::udiv(a, b);
    case Instruction::URem:
      return z3::urem(a, b);
    case Instruction::SDiv:
      return signedQuotient(a, b);
    case Instruction::SRem:
      return signedRemainder(a, b);
    case Instruction::Shl:
      return z3::shl(a, b);
    case Instruction::LShr:
      return z3::lshr(a, b);
    case Instruction::AShr:
      return z3::ashr(a, b);
    case Instruction::Or:
      return a | b;
    case Instruction::Xor:
      return a ^ b;
    default:
      return a & b;
    }
  }

  z3::expr compare(llvm::CmpInst::Predicate predicate, const z3::expr &a, const z3::expr &b) const {
    using Compare = llvm::CmpInst;
    if (predicate == Compare::ICMP_EQ || predicate == Compare::ICMP_NE)
      return bit(predicate == Compare::ICMP_EQ ? a == b : a != b);
    if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate))
      return compare(Compare::getSwappedPredicate(predicate), b, a);
    z3::expr less = Compare::isSigned(predicate) ? a < b : z3::ult(a, b);
    return bit(llvm::ICmpInst::isLT(predicate) ? less : less || a == b);
  }

  z3::expr count(llvm::Intrinsic::ID what, const z3::expr &value) const {
    unsigned bits = width(value);
    unsigned room = llvm::Log2_32(bits) + 1;
    z3::expr result = z3.bv_val(what == llvm::Intrinsic::ctpop ? 0 : bits, room);
    for (unsigned i = 0; i < bits; ++i) {
      unsigned at = what == llvm::Intrinsic::ctlz ? i : bits - 1 - i;
      z3::expr one = value.extract(at, at);
      result = what == llvm::Intrinsic::ctpop ? result + resize(one, room, false)
                                              : z3::ite(one == 1, z3.bv_val(bits - 1 - i, room), result);
    }
    return result;
  }
};

struct Term {
  z3::expr value;
  z3::expr isPoison;
};

/// Runs operations on terms, and gathers the conditions for undefined behaviour.
class Semantics : public BitVectors {
public:
  explicit Semantics(z3::context &z3) : BitVectors(z3), isUndefined(z3.bool_val(false)) {}

  z3::expr isUndefined;
  std::vector<z3::expr> choices; ///< What each freeze makes of poison.

  z3::expr fresh(unsigned bits) const { return {z3, Z3_mk_fresh_const(z3, "v", z3.bv_sort(bits))}; }
  Term defined(const z3::expr &value) const { return {value, z3.bool_val(false)}; }
  Term freshTerm(unsigned bits) const { return {fresh(bits), fresh(1) == 1}; }

  static bool hasModel(const Operation &operation, z3::context &z3) {
    Semantics trial(z3);
    Term operand = trial.freshTerm(16);
    return trial.run(operation, {operand, operand, operand}, 16).has_value();
  }

  /// Nothing for an operation that is not modelled.
  std::optional<Term> run(const Operation &operation, ArrayRef<Term> in, unsigned bits) {
    if (in.empty())
      return std::nullopt;
    if (operation.opcode == 0 || operation.opcode == Instruction::BitCast)
      return in[0];
    if (operation.opcode == Instruction::Freeze)
      return defined(z3::ite(in[0].isPoison, choices.emplace_back(fresh(bits)), in[0].value));
    if (operation.opcode == Instruction::Select) {
      z3::expr isFirst = in[0].value == 1;
      return Term{z3::ite(isFirst, in[1].value, in[2].value),
                  in[0].isPoison || z3::ite(isFirst, in[1].isPoison, in[2].isPoison)};
    }
    std::optional<Term> result = operation.intrinsic ? intrinsic(operation.intrinsic, in) : plain(operation, in, bits);
    for (const Term &operand : in)
      if (result)
        result->isPoison = result->isPoison || operand.isPoison;
    return result;
  }

private:
  std::optional<Term> plain(const Operation &operation, ArrayRef<Term> in, unsigned bits) {
    unsigned opcode = operation.opcode;
    const z3::expr &a = in[0].value;
    const z3::expr &b = in.back().value;
    auto flagged = [&](unsigned flag, const z3::expr &isBroken) {
      return operation.flags & flag ? isBroken : z3.bool_val(false);
    };
    if (opcode == Instruction::ICmp)
      return Term{compare(*operation.predicate, a, b), flagged(Flag::SameSign, (a < 0) != (b < 0))};
    if (opcode == Instruction::ZExt || opcode == Instruction::SExt)
      return Term{resize(a, bits, opcode == Instruction::SExt), flagged(Flag::NonNegative, a < 0)};
    if (opcode == Instruction::Trunc) {
      z3::expr narrow = resize(a, bits, false);
      return Term{narrow, flagged(Flag::NoUnsignedWrap, resize(narrow, width(a), false) != a) ||
                              flagged(Flag::NoSignedWrap, resize(narrow, width(a), true) != a)};
    }
    if (!Instruction::isBinaryOp(opcode) || flagsFor(opcode) == Flag::Fast)
      return std::nullopt;

    z3::expr value = binary(opcode, a, b);
    if (Instruction::isShift(opcode))
      return Term{value, z3::ugt(b, z3.bv_val(bits - 1, bits)) ||
                             flagged(Flag::NoUnsignedWrap, z3::lshr(value, b) != a) ||
                             flagged(Flag::NoSignedWrap, z3::ashr(value, b) != a) ||
                             flagged(Flag::Exact, z3::shl(value, b) != a)};
    if (Instruction::isIntDivRem(opcode)) {
      bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
      z3::expr overflows =
          isSigned ? b == -1 && (in[0].isPoison || a == constant(APInt::getSignedMinValue(bits))) : z3.bool_val(false);
      isUndefined = isUndefined || in[1].isPoison || b == 0 || overflows;
      return Term{value, flagged(Flag::Exact, binary(isSigned ? Instruction::SRem : Instruction::URem, a, b) != 0)};
    }
    return Term{value, flagged(Flag::NoUnsignedWrap, wraps(opcode, a, b, false)) ||
                           flagged(Flag::NoSignedWrap, wraps(opcode, a, b, true)) ||
                           flagged(Flag::Disjoint, (a & b) != 0)};
  }

  static z3::expr wraps(unsigned opcode, const z3::expr &a, const z3::expr &b, bool isSigned) {
    unsigned wide = opcode == Instruction::Mul ? 2 * width(a) : width(a) + 1;
    return binary(opcode, resize(a, wide, isSigned), resize(b, wide, isSigned)) !=
           resize(binary(opcode, a, b), wide, isSigned);
  }

  std::optional<Term> intrinsic(llvm::Intrinsic::ID id, ArrayRef<Term> in) const {
    namespace ids = llvm::Intrinsic;
    const z3::expr &a = in[0].value;
    const z3::expr &b = in[in.size() > 1 ? 1 : 0].value;
    unsigned bits = width(a);
    z3::expr least = constant(APInt::getSignedMinValue(bits));
    switch (id) {
    case ids::ctpop:
      return defined(resize(count(id, a), bits, false));
    case ids::ctlz:
    case ids::cttz:
      return Term{resize(count(id, a), bits, false), b == 1 && a == 0};
    case ids::abs:
      return Term{magnitude(a), b == 1 && a == least};
    case ids::smin:
    case ids::smax:
    case ids::umin:
    case ids::umax:
      return defined(z3::ite(compare(llvm::MinMaxIntrinsic::getPredicate(id), a, b) == 1, a, b));
    case ids::uadd_sat:
      return defined(z3::ite(wraps(Instruction::Add, a, b, false), z3.bv_val(-1, bits), a + b));
    case ids::usub_sat:
      return defined(z3::ite(z3::ult(a, b), z3.bv_val(0, bits), a - b));
    case ids::sadd_sat:
    case ids::ssub_sat: {
      unsigned opcode = id == ids::sadd_sat ? Instruction::Add : Instruction::Sub;
      return defined(z3::ite(wraps(opcode, a, b, true), z3::ite(a < 0, least, ~least), binary(opcode, a, b)));
    }
    case ids::fshl:
    case ids::fshr: {
      // To Z3, a shift by the whole width gives 0.
      z3::expr amount = z3::urem(in[2].value, z3.bv_val(bits, bits));
      z3::expr rest = z3.bv_val(bits, bits) - amount;
      return defined(id == ids::fshl ? z3::shl(a, amount) | z3::lshr(b, rest) : z3::shl(a, rest) | z3::lshr(b, amount));
    }
    case ids::bswap:
    case ids::bitreverse: {
      unsigned step = id == ids::bswap ? 8 : 1;
      z3::expr_vector parts(z3);
      for (unsigned low = 0; low + step <= bits; low += step)
        parts.push_back(a.extract(low + step - 1, low));
      return bits % step == 0 ? std::optional(defined(z3::concat(parts))) : std::nullopt;
    }
    default:
      return std::nullopt;
    }
  }
};

} // namespace irrewrite::detail::tools

// Evaluates expressions and types. The arithmetic comes from a *domain*, so that matching (with APInt) and proving
// (with a solver's terms) mean the same by construction. A domain has:
//
//   Bits                        a value with a width; a truth has one bit
//   constant(APInt), width(bits), known(bits) -> optional<APInt>
//   binary(opcode, a, b)        total: any result will do where LLVM's is undefined
//   compare(predicate, a, b), resize(a, width, isSigned), count(intrinsic, a)
//   integerIn(local)             a captured constant
//   lanes(type), isVector(type)
//   ask(expression)             oneUse, isConstant and host predicates
#pragma once

#include "irrewrite/ir/constants.h"
#include "irrewrite/language/expression.h"

namespace irrewrite::detail::language {

template <class Domain> class Evaluator {
public:
  using Bits = typename Domain::Bits;

  /// `types` has those of the locals, where they are known.
  Evaluator(Domain &domain, llvm::MutableArrayRef<Type *> types, const Module &module)
      : isDefined(domain.constant(APInt(1, 1))), domain(domain), types(types), module(module), isReached(isDefined) {}

  /// False once something had no value: a division by zero, `log2(0)`, a number that does not fit.
  Bits isDefined;

  Bits evaluate(const Expression &expression) {
    ArrayRef<Expression> arguments = expression.arguments;
    switch (expression.kind) {
    case Kind::Literal:
      return domain.constant(expression.literal.sextOrTrunc(expression.sort == Sort::Truth ? 1 : numberBits));
    case Kind::Local:
      return domain.integerIn(expression.code);
    case Kind::Binary:
      return binary(expression);
    case Kind::Compare:
      return compare(expression);
    case Kind::And:
    case Kind::Or:
      return shortCircuit(expression);
    case Kind::Not:
      return negate(evaluate(arguments[0]));
    case Kind::IsPowerOf2:
    case Kind::Log2:
    case Kind::Count:
      return count(expression);
    case Kind::Mask: {
      Bits width = asNumber(arguments[0]);
      require(domain.compare(Predicate::ICMP_ULE, width, number(128)));
      return domain.binary(Instruction::Sub, domain.binary(Instruction::Shl, number(1), width), number(1));
    }
    case Kind::Resize:
      return resize(expression);
    case Kind::OneUse:
    case Kind::IsConstant:
    case Kind::Host:
      return domain.ask(expression);
    default:
      return property(expression.kind, typeOf(arguments[0]));
    }
  }

  /// The value of `expression` as an operand of `width` bits.
  Bits operand(const Expression &expression, unsigned width) {
    if (expression.kind == Kind::Literal && expression.sort == Sort::Number) {
      std::optional<APInt> fitted = fitLiteral(expression.literal, width);
      require(truth(fitted.has_value()));
      return domain.constant(fitted.value_or(APInt(width, 0)));
    }
    return inWidth(evaluate(expression), expression.sort, width);
  }

  /// Null if there is no such type.
  Type *typeOf(const Expression &expression) {
    ArrayRef<Expression> arguments = expression.arguments;
    llvm::LLVMContext &context = module.getContext();
    switch (expression.kind) {
    case Kind::Local:
      return types[expression.code];
    case Kind::Primitive:
      return Type::getPrimitiveType(context, static_cast<Type::TypeID>(expression.code));
    case Kind::Integer:
      if (unsigned bits = smallNumber(arguments[0], IntegerType::MAX_INT_BITS))
        return IntegerType::get(context, bits);
      return nullptr;
    case Kind::Pointer:
      return llvm::PointerType::get(context, expression.code);
    case Kind::Struct: {
      SmallVector<Type *, 4> fields;
      for (const Expression &field : arguments)
        fields.push_back(typeOf(field));
      return llvm::all_of(fields, [](Type *field) { return field && StructType::isValidElementType(field); })
                 ? StructType::get(context, fields)
                 : nullptr;
    }
    case Kind::IntrinsicType: {
      llvm::FunctionType *signature = llvm::Intrinsic::getType(context, expression.code);
      uint64_t position = expression.literal.getSExtValue() + 1;
      return position < signature->getNumContainedTypes() ? signature->getContainedType(position) : nullptr;
    }
    default:
      Type *first = typeOf(arguments[0]);
      return first ? derivedType(expression, first) : nullptr;
    }
  }

  /// Gives each fact's local its type. False if a local has another already, or there is no such type.
  bool establish(ArrayRef<TypeFact> facts) {
    return llvm::all_of(facts, [&](const TypeFact &fact) {
      Type *type = typeOf(fact.type);
      Type *earlier = std::exchange(types[fact.local], type);
      return type && (!earlier || earlier == type);
    });
  }

private:
  using Kind = Expression::Kind;
  using Predicate = llvm::CmpInst::Predicate;

  Bits number(uint64_t value) { return domain.constant(APInt(numberBits, value)); }
  Bits truth(bool value) { return domain.constant(APInt(1, value)); }
  Bits negate(const Bits &condition) { return domain.binary(Instruction::Xor, condition, truth(true)); }
  Bits isNonZero(const Bits &value) {
    return domain.compare(Predicate::ICMP_NE, value, domain.constant(APInt(domain.width(value), 0)));
  }

  void require(const Bits &condition) {
    isDefined =
        domain.binary(Instruction::And, isDefined, domain.binary(Instruction::Or, negate(isReached), condition));
  }

  Bits survives(const Bits &value, unsigned width, bool isSigned) {
    return domain.compare(Predicate::ICMP_EQ, value,
                          domain.resize(domain.resize(value, width, isSigned), domain.width(value), isSigned));
  }

  Bits fits(const Bits &number, unsigned width) {
    return domain.binary(Instruction::Or, survives(number, width, true), survives(number, width, false));
  }

  Bits inWidth(const Bits &value, Sort sort, unsigned width) {
    require(sort == Sort::Number ? fits(value, width) : truth(domain.width(value) == width));
    return domain.resize(value, width, /*isSigned=*/true);
  }

  /// A constant counts as unsigned.
  Bits asNumber(const Expression &expression) {
    Bits value = evaluate(expression);
    if (expression.sort == Sort::Bits)
      require(survives(value, numberBits / 2 - 1, false));
    return domain.resize(value, numberBits, /*isSigned=*/false);
  }

  /// 0 if it is not a known number up to `most`.
  unsigned smallNumber(const Expression &expression, unsigned most) {
    std::optional<APInt> value =
        expression.kind == Kind::Literal ? expression.literal : domain.known(asNumber(expression));
    return value && value->ule(most) ? value->getZExtValue() : 0;
  }

  Bits shortCircuit(const Expression &expression) {
    bool isAnd = expression.kind == Kind::And;
    Bits left = evaluate(expression.arguments[0]);
    if (std::optional<APInt> known = domain.known(left); known && known->isOne() != isAnd)
      return left;
    Bits outer = std::exchange(isReached, domain.binary(Instruction::And, isReached, isAnd ? left : negate(left)));
    Bits right = evaluate(expression.arguments[1]);
    isReached = outer;
    return domain.binary(isAnd ? Instruction::And : Instruction::Or, left, right);
  }

  Bits binary(const Expression &expression) {
    const Expression &first = expression.arguments[0];
    const Expression &second = expression.arguments[1];
    unsigned opcode = expression.code;
    Bits left = evaluate(first);
    Bits right = evaluate(second);
    bool isNumber = expression.sort == Sort::Number;
    unsigned width = domain.width(first.sort == Sort::Bits ? left : right);
    if (Instruction::isShift(opcode)) {
      unsigned room = std::max(domain.width(right), 32U);
      require(domain.compare(Predicate::ICMP_ULT, domain.resize(right, room, false),
                             domain.constant(APInt(room, isNumber ? numberBits / 2 : width))));
      right = domain.resize(right, width, false);
    } else if (!isNumber) {
      right = inWidth(right, second.sort, width);
    }
    if (!isNumber)
      left = inWidth(left, first.sort, width);
    if (Instruction::isIntDivRem(opcode))
      require(isNonZero(right));
    // A negative number has no width, and so no unsigned meaning.
    if (isNumber && (opcode == Instruction::UDiv || opcode == Instruction::URem || opcode == Instruction::LShr))
      require(domain.compare(Predicate::ICMP_SGE, domain.binary(Instruction::Or, left, right), number(0)));
    Bits result = domain.binary(opcode, left, right);
    if (isNumber)
      require(survives(result, numberBits / 2, true));
    return result;
  }

  Bits compare(const Expression &expression) {
    auto predicate = static_cast<Predicate>(expression.code);
    const Expression *first = expression.arguments.data();
    const Expression *second = first + 1;
    if (first->sort == Sort::Type) {
      Type *left = typeOf(*first);
      Type *right = typeOf(*second);
      require(truth(left && right));
      return truth((left == right) == (predicate == Predicate::ICMP_EQ));
    }
    if (first->sort == Sort::Number && second->sort == Sort::Bits) {
      std::swap(first, second);
      predicate = llvm::CmpInst::getSwappedPredicate(predicate);
    }
    Bits left = evaluate(*first);
    Bits right = evaluate(*second);
    if (first->sort == Sort::Number)
      return domain.compare(llvm::ICmpInst::isUnsigned(predicate) ? llvm::ICmpInst::getSignedPredicate(predicate)
                                                                  : predicate,
                            left, right);
    unsigned width = domain.width(left);
    if (second->sort != Sort::Number)
      return domain.compare(predicate, left, inWidth(right, second->sort, width));

    // A constant is compared with a number exactly. Where it counts as unsigned, -1 stands for all its bits set.
    bool isSigned = llvm::ICmpInst::isSigned(predicate);
    unsigned wide = std::max(numberBits, width + 1);
    right = domain.resize(right, wide, true);
    if (!isSigned) {
      Bits clears = domain.binary(Instruction::Shl, domain.resize(survives(right, width, true), wide, true),
                                  domain.constant(APInt(wide, width)));
      right = domain.binary(Instruction::Xor, right, domain.binary(Instruction::And, right, clears));
    }
    return domain.compare(llvm::ICmpInst::isUnsigned(predicate) ? llvm::ICmpInst::getSignedPredicate(predicate)
                                                                : predicate,
                          domain.resize(left, wide, isSigned), right);
  }

  Bits count(const Expression &expression) {
    Bits value = evaluate(expression.arguments[0]);
    auto counted = [&](llvm::Intrinsic::ID what) {
      return domain.resize(domain.count(what, value), numberBits, false);
    };
    if (expression.kind == Kind::IsPowerOf2) {
      Bits below = domain.binary(Instruction::Sub, value, domain.constant(APInt(domain.width(value), 1)));
      return domain.binary(Instruction::And, isNonZero(value),
                           negate(isNonZero(domain.binary(Instruction::And, value, below))));
    }
    if (expression.arguments[0].sort == Sort::Number)
      require(domain.compare(Predicate::ICMP_SGT, value, number(0)));
    if (expression.kind == Kind::Count)
      return counted(expression.code);
    require(isNonZero(value));
    return domain.binary(Instruction::Sub, number(domain.width(value) - 1), counted(llvm::Intrinsic::ctlz));
  }

  Bits resize(const Expression &expression) {
    Bits value = evaluate(expression.arguments[0]);
    unsigned width = smallNumber(expression.arguments[1], IntegerType::MAX_INT_BITS);
    require(truth(width != 0));
    width = std::max(width, 1U);
    bool isNumber = expression.arguments[0].sort == Sort::Number;
    if (expression.code != Instruction::Trunc)
      require(isNumber ? fits(value, width) : truth(width >= domain.width(value)));
    else if (!isNumber)
      require(truth(width <= domain.width(value)));
    return domain.resize(value, width, isNumber || expression.code == Instruction::SExt);
  }

  Bits property(Kind kind, Type *type) {
    require(truth(type && (kind != Kind::LanesOf || !isa<llvm::ScalableVectorType>(type))));
    if (!type)
      return kind == Kind::BitsOf || kind == Kind::LanesOf ? number(0) : truth(false);
    Type *scalar = type->getScalarType();
    switch (kind) {
    case Kind::BitsOf: {
      uint64_t bits = scalar->isPointerTy() ? module.getDataLayout().getPointerTypeSizeInBits(scalar)
                                            : scalar->getScalarSizeInBits();
      require(truth(bits != 0));
      return number(bits);
    }
    case Kind::LanesOf:
      return domain.lanes(*type);
    case Kind::IsVector:
      return domain.isVector(*type);
    case Kind::IsInteger:
      return truth(scalar->isIntegerTy());
    case Kind::IsFloat:
      return truth(scalar->isFloatingPointTy());
    default:
      return truth(scalar->isPointerTy());
    }
  }

  Type *derivedType(const Expression &expression, Type *first) {
    if (expression.kind == Kind::Element)
      return first->isArrayTy() ? first->getArrayElementType() : first->getScalarType();
    if (expression.kind == Kind::WithElement) {
      Type *element = typeOf(expression.arguments[1]);
      return element && llvm::VectorType::isValidElementType(element) ? first->getWithNewType(element) : nullptr;
    }
    unsigned count = smallNumber(expression.arguments[1], 1U << 30);
    if (expression.kind == Kind::Field)
      return llvm::ExtractValueInst::getIndexedType(first, count);
    if (expression.kind == Kind::Array)
      return ArrayType::isValidElementType(first) ? ArrayType::get(first, count) : nullptr;
    return count && count <= 1U << 20 && llvm::VectorType::isValidElementType(first)
               ? FixedVectorType::get(first, count)
               : nullptr;
  }

  Domain &domain;
  llvm::MutableArrayRef<Type *> types;
  const Module &module;
  Bits isReached; ///< False on the side of `&&` or `||` that does not count.
};

} // namespace irrewrite::detail::language

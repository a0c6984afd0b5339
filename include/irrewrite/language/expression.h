// The syntax tree of the rule language: expressions, types and lines.
#pragma once

#include "irrewrite/ir/operation.h"
#include "irrewrite/strategy/context.h"

#include <functional>

namespace irrewrite {

/// `host.NAME(%x, ...)` in a rule.
using HostPredicate = std::function<bool(ArrayRef<Value *> arguments, Context &context)>;

} // namespace irrewrite

namespace irrewrite::detail::language {

/// Every value, constant and type variable of a rule is a *local* of its program, and has a number there.
using LocalId = unsigned;

struct Local {
  enum class Role : uint8_t {
    Capture,  ///< `%x`
    Integer,  ///< `C`
    Float,    ///< `F`
    Matched,  ///< The result of a line of `match`.
    Made,     ///< The result of a line of `replace`.
    Constant, ///< A literal or an expression.
    Type      ///< `T`
  };

  std::string name;
  Role role;
};

/// A Number is exact and has no width. Bits have the width of the constant that they come from, and wrap.
enum class Sort : uint8_t { Number, Bits, Truth, Type, Value };

/// Numbers are computed in this width, and must fit in half of it, so that no product overflows.
inline constexpr unsigned numberBits = 264;

struct Expression {
  enum class Kind : uint8_t {
    Literal,
    Local,   ///< By `sort`: a constant's bits, the value itself, or its type.
    Binary,  ///< `code` is an opcode.
    Compare, ///< `code` is a predicate.
    And,
    Or,
    Not,
    IsPowerOf2,
    Log2,
    Mask,
    Count,  ///< `code` is the intrinsic.
    Resize, ///< `code` is the cast.
    BitsOf,
    LanesOf,
    IsInteger,
    IsFloat,
    IsPointer,
    IsVector,
    OneUse,
    IsConstant,
    Host,
    Primitive, ///< `code` is a TypeID.
    Integer,
    Pointer,
    Vector,
    Array,
    Struct,
    WithElement,
    Element,
    Field,
    IntrinsicType ///< `code` is the intrinsic, and the literal says which parameter, or -1 for the result.
  };

  Kind kind;
  Sort sort;
  unsigned code = 0;
  std::vector<Expression> arguments = {};
  APInt literal = APInt(64, 0); ///< Signed.
  std::shared_ptr<const HostPredicate> host = {};
  std::string hostName = {};

  static Expression number(int64_t value) {
    return {Kind::Literal, Sort::Number, 0, {}, APInt(64, static_cast<uint64_t>(value), /*isSigned=*/true)};
  }
  static Expression typeOf(LocalId local) { return {Kind::Local, Sort::Type, local}; }
  static Expression type(Kind kind, std::vector<Expression> arguments) {
    return {kind, Sort::Type, 0, std::move(arguments)};
  }
  static Expression integerType(unsigned bits) { return type(Kind::Integer, {number(bits)}); }

  bool isLocal() const { return kind == Kind::Local; }

  /// Whether `test` holds for this or a part of it.
  bool any(function_ref<bool(const Expression &)> test) const {
    return test(*this) || llvm::any_of(arguments, [&](const Expression &argument) { return argument.any(test); });
  }
};

struct Operand {
  enum class Kind : uint8_t { Named, Expression, Float, Poison, Undef, Zero };

  Kind kind;
  LocalId local;
  std::optional<Expression> expression = {};
  std::string text = {}; ///< Of a float.
};

/// Where something stands in a rule, for errors.
struct Position {
  unsigned line = 0; ///< Among all texts of the rule.
  unsigned column = 0;
};

struct Line {
  Operation operation; ///< The opcode is 0 for `%r = %x`.
  LocalId result = 0;
  SmallVector<Operand, 2> operands;
  bool hasRest = false; ///< `...`
  std::optional<LocalId> like;
  SmallVector<LocalId, 0> flagsFrom;
  /// A callee with `{T}` in its name: each type follows a piece of text, and `operation.callee` has the last piece.
  std::vector<std::pair<std::string, LocalId>> calleePrefix;
  bool hasResult = false;
  Position position;
};

/// The type of `local` is `type`.
struct TypeFact {
  LocalId local;
  Expression type;
};

/// One `&&` part of a `where`.
struct Condition {
  Expression expression;
  std::string whyNot;
};

} // namespace irrewrite::detail::language

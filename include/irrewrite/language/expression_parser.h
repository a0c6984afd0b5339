// Parses expressions and types, and checks their sorts.
#pragma once

#include "irrewrite/language/scanner.h"

#include <llvm/ADT/StringSwitch.h>

namespace irrewrite::detail::language {

class ExpressionParser : public Scanner {
public:
  /// With `declares`, a constant or a type variable comes into being where it is first written.
  ExpressionParser(StringRef text, unsigned line, Scope &scope, bool declares)
      : Scanner(text, line, scope), declares(declares) {}

  Expression expression() { return binary(0); }

  /// An expression without binary operators.
  Expression factor() { return unary(); }

  Expression expression(Sort wanted) {
    Position start = position();
    return as(wanted, expression(), start);
  }

  /// The parts of a conjunction, each with its text.
  std::vector<Condition> conditions() {
    Position start = position();
    std::vector<Condition> parts;
    do {
      Position here = position();
      Expression part = as(Sort::Truth, binary(2), here);
      parts.push_back({std::move(part), inQuotes(textFrom(here)) + " does not hold"});
    } while (accept("&&"));
    if (accept("||")) {
      Expression left = parts[0].expression;
      for (const Condition &part : llvm::drop_begin(parts))
        left = {Kind::And, Sort::Truth, 0, {std::move(left), part.expression}};
      Expression whole{Kind::Or, Sort::Truth, 0, {std::move(left), expression(Sort::Truth)}};
      parts = {{std::move(whole), inQuotes(textFrom(start)) + " does not hold"}};
    }
    expectEnd();
    return parts;
  }

  bool isAtType() const {
    StringRef name = peekWord();
    return peek() == '<' || peek() == '[' || peek() == '{' || name == "ptr" || integerBits(name) || primitive(name) ||
           isTypeVariable(name);
  }

  /// As in LLVM IR, with variables.
  Expression type() {
    Nesting nesting(*this);
    Position start = position();
    if (peek() == '<' || peek() == '[') {
      bool isVector = take(1) == "<";
      Expression count = Expression::number(smallNumber("a length", isVector ? 1 : 0, 1 << 20));
      if (!acceptWord("x"))
        expected("'x'");
      Expression whole = Expression::type(isVector ? Kind::Vector : Kind::Array, {type(), std::move(count)});
      expect(isVector ? ">" : "]");
      return whole;
    }
    if (accept("{")) {
      Expression record = Expression::type(Kind::Struct, {});
      while (!accept("}") && !scope.mistake) {
        if (!record.arguments.empty())
          expect(",");
        record.arguments.push_back(type());
      }
      return record;
    }
    if (!isAtType())
      expected("a type");
    StringRef name = word();
    if (std::optional<Type::TypeID> id = primitive(name))
      return {Kind::Primitive, Sort::Type, *id};
    if (isTypeVariable(name))
      return Expression::typeOf(localOf(name, Local::Role::Type, start));
    if (name != "ptr")
      return Expression::integerType(integerBits(name));
    Expression pointer{Kind::Pointer, Sort::Type};
    if (acceptWord("addrspace")) {
      expect("(");
      pointer.code = smallNumber("an address space", 0, (1 << 24) - 1);
      expect(")");
    }
    return pointer;
  }

  static bool isTypeVariable(StringRef name) {
    return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && !isConstantName(name, 'C') &&
           !isConstantName(name, 'F');
  }

  static bool isConstantName(StringRef name, char letter) {
    return !name.empty() && name[0] == letter && llvm::all_of(name.drop_front(), llvm::isDigit);
  }

  LocalId localOf(StringRef name, Local::Role role, Position at) {
    if (std::optional<LocalId> known = scope.find(name))
      return *known;
    if (!declares) {
      std::vector<StringRef> names;
      for (const Local &local : scope.locals)
        if (local.role != Local::Role::Constant && !local.name.empty() && (local.name[0] == '%') == (name[0] == '%'))
          names.push_back(local.name);
      scope.fail(at, inQuotes(name) + " is not defined" + didYouMean(name, names));
    }
    return scope.add(name, role);
  }

protected:
  using Kind = Expression::Kind;

  const bool declares;

private:
  /// Bounds the depth of the tree, and with it every recursion over it.
  struct Nesting {
    explicit Nesting(ExpressionParser &parser) : parser(parser) {
      if (++parser.depth > 100)
        parser.scope.fail(parser.position(), "this is nested more than 100 deep");
    }
    ~Nesting() { --parser.depth; }
    ExpressionParser &parser;
  };

  struct Operator {
    const char *symbol;
    unsigned level;
    Kind kind;
    unsigned code;
  };

  /// `arguments` has a letter for each: integer, type, width (a type or a number) or value.
  struct Builtin {
    const char *name;
    const char *arguments;
    Kind kind;
    std::optional<Sort> sort; ///< Nothing for that of its arguments.
    unsigned code = 0;
  };

  static ArrayRef<Operator> operators() {
    using Compare = llvm::CmpInst;
    // Longer symbols first. Unlike in C, comparisons bind less tightly than the bit operators.
    static constexpr std::array<Operator, 18> all{{{"||", 0, Kind::Or, 0},
                                                   {"&&", 1, Kind::And, 0},
                                                   {"==", 2, Kind::Compare, Compare::ICMP_EQ},
                                                   {"!=", 2, Kind::Compare, Compare::ICMP_NE},
                                                   {"<<", 6, Kind::Binary, Instruction::Shl},
                                                   {">>", 6, Kind::Binary, Instruction::LShr},
                                                   {"<=", 2, Kind::Compare, Compare::ICMP_SLE},
                                                   {">=", 2, Kind::Compare, Compare::ICMP_SGE},
                                                   {"<", 2, Kind::Compare, Compare::ICMP_SLT},
                                                   {">", 2, Kind::Compare, Compare::ICMP_SGT},
                                                   {"|", 3, Kind::Binary, Instruction::Or},
                                                   {"^", 4, Kind::Binary, Instruction::Xor},
                                                   {"&", 5, Kind::Binary, Instruction::And},
                                                   {"+", 7, Kind::Binary, Instruction::Add},
                                                   {"-", 7, Kind::Binary, Instruction::Sub},
                                                   {"*", 8, Kind::Binary, Instruction::Mul},
                                                   {"/", 8, Kind::Binary, Instruction::UDiv},
                                                   {"%", 8, Kind::Binary, Instruction::URem}}};
    return all;
  }

  static ArrayRef<Builtin> builtins() {
    using Compare = llvm::CmpInst;
    static constexpr std::array<Builtin, 35> all{{{"isPowerOf2", "i", Kind::IsPowerOf2, Sort::Truth},
                                                  {"log2", "i", Kind::Log2, Sort::Number},
                                                  {"mask", "i", Kind::Mask, Sort::Number},
                                                  {"ctpop", "i", Kind::Count, Sort::Number, llvm::Intrinsic::ctpop},
                                                  {"ctlz", "i", Kind::Count, Sort::Number, llvm::Intrinsic::ctlz},
                                                  {"cttz", "i", Kind::Count, Sort::Number, llvm::Intrinsic::cttz},
                                                  {"trunc", "iw", Kind::Resize, Sort::Bits, Instruction::Trunc},
                                                  {"zext", "iw", Kind::Resize, Sort::Bits, Instruction::ZExt},
                                                  {"sext", "iw", Kind::Resize, Sort::Bits, Instruction::SExt},
                                                  {"udiv", "ii", Kind::Binary, {}, Instruction::UDiv},
                                                  {"sdiv", "ii", Kind::Binary, {}, Instruction::SDiv},
                                                  {"urem", "ii", Kind::Binary, {}, Instruction::URem},
                                                  {"srem", "ii", Kind::Binary, {}, Instruction::SRem},
                                                  {"ashr", "ii", Kind::Binary, {}, Instruction::AShr},
                                                  {"ult", "ii", Kind::Compare, Sort::Truth, Compare::ICMP_ULT},
                                                  {"ule", "ii", Kind::Compare, Sort::Truth, Compare::ICMP_ULE},
                                                  {"ugt", "ii", Kind::Compare, Sort::Truth, Compare::ICMP_UGT},
                                                  {"uge", "ii", Kind::Compare, Sort::Truth, Compare::ICMP_UGE},
                                                  {"slt", "ii", Kind::Compare, Sort::Truth, Compare::ICMP_SLT},
                                                  {"sle", "ii", Kind::Compare, Sort::Truth, Compare::ICMP_SLE},
                                                  {"sgt", "ii", Kind::Compare, Sort::Truth, Compare::ICMP_SGT},
                                                  {"sge", "ii", Kind::Compare, Sort::Truth, Compare::ICMP_SGE},
                                                  {"bits", "t", Kind::BitsOf, Sort::Number},
                                                  {"lanes", "t", Kind::LanesOf, Sort::Number},
                                                  {"isInteger", "t", Kind::IsInteger, Sort::Truth},
                                                  {"isFloat", "t", Kind::IsFloat, Sort::Truth},
                                                  {"isPointer", "t", Kind::IsPointer, Sort::Truth},
                                                  {"isVector", "t", Kind::IsVector, Sort::Truth},
                                                  {"oneUse", "v", Kind::OneUse, Sort::Truth},
                                                  {"isConstant", "v", Kind::IsConstant, Sort::Truth},
                                                  {"withBits", "ti", Kind::WithElement, Sort::Type},
                                                  {"withElement", "tt", Kind::WithElement, Sort::Type},
                                                  {"element", "t", Kind::Element, Sort::Type},
                                                  {"vector", "ti", Kind::Vector, Sort::Type},
                                                  {"typeOf", "t", Kind::Local, Sort::Type}}};
    return all;
  }

  static unsigned integerBits(StringRef name) {
    unsigned bits = 0;
    return name.consume_front("i") && !name.getAsInteger(10, bits) && bits <= IntegerType::MAX_INT_BITS ? bits : 0;
  }

  static std::optional<Type::TypeID> primitive(StringRef name) {
    return llvm::StringSwitch<std::optional<Type::TypeID>>(name)
        .Case("void", Type::VoidTyID)
        .Case("half", Type::HalfTyID)
        .Case("bfloat", Type::BFloatTyID)
        .Case("float", Type::FloatTyID)
        .Case("double", Type::DoubleTyID)
        .Case("fp128", Type::FP128TyID)
        .Case("x86_fp80", Type::X86_FP80TyID)
        .Default(std::nullopt);
  }

  static bool isInteger(const Expression &part) { return part.sort == Sort::Number || part.sort == Sort::Bits; }

  /// `Sort::Number` asks for any integer. A capture stands for its type or for itself, as needed.
  Expression as(Sort wanted, Expression part, Position at) {
    if (part.isLocal() && part.sort != Sort::Type && (wanted == Sort::Type || wanted == Sort::Value))
      part.sort = wanted;
    if (wanted == Sort::Number ? !isInteger(part) : part.sort != wanted) {
      std::array names{"a number or a constant such as C", "", "a condition", "a type", "a value such as %x"};
      scope.fail(at, std::string("expected ") + names[static_cast<size_t>(wanted)]);
    }
    return part;
  }

  Expression binary(unsigned level) {
    Nesting nesting(*this);
    Position start = position();
    Expression left = unary();
    for (unsigned length = 0; !atEnd() && peek() != ',' && peek() != ')'; ++length) {
      const Operator *found = llvm::find_if(operators(), [&](const Operator &each) { return isAt(each.symbol); });
      if (found == operators().end() || found->level < level || peekWord().size() > 1)
        break;
      Position middle = position();
      if (length == 100)
        scope.fail(middle, "this has more than 100 operators in a row");
      accept(found->symbol);
      Position second = position();
      left = combine(*found, std::move(left), binary(found->level + 1), {start, middle, second});
    }
    return left;
  }

  Expression combine(const Operator &how, Expression left, Expression right, std::array<Position, 3> at) {
    bool isEquality =
        how.kind == Kind::Compare && llvm::ICmpInst::isEquality(static_cast<llvm::CmpInst::Predicate>(how.code));
    Sort operands = Sort::Number;
    if (how.kind == Kind::And || how.kind == Kind::Or)
      operands = Sort::Truth;
    else if (isEquality && (left.sort == Sort::Type || left.sort == Sort::Truth))
      operands = left.sort;
    Expression whole{how.kind, Sort::Truth, how.code};
    whole.arguments.push_back(as(operands, std::move(left), at[0]));
    whole.arguments.push_back(as(operands, std::move(right), at[2]));
    if (how.kind == Kind::Binary)
      whole.sort = widthOf(whole.arguments);
    if (how.kind == Kind::Compare && !isEquality && widthOf(whole.arguments) == Sort::Bits)
      scope.fail(at[1], "a constant has no sign; expected ult(a, b), slt(a, b) or one of their like");
    return whole;
  }

  static Sort widthOf(ArrayRef<Expression> operands) {
    return llvm::any_of(operands, [](const Expression &part) { return part.sort == Sort::Bits; }) ? Sort::Bits
                                                                                                  : Sort::Number;
  }

  Expression unary() {
    if (peek() != '-' && peek() != '~' && peek() != '!')
      return primary();
    Nesting nesting(*this);
    char symbol = take(1)[0];
    Position start = position();
    Expression inner = as(symbol == '!' ? Sort::Truth : Sort::Number, unary(), start);
    if (symbol == '!')
      return {Kind::Not, Sort::Truth, 0, {std::move(inner)}};
    if (symbol == '-' && inner.kind == Kind::Literal) {
      inner.literal.negate();
      return inner;
    }
    Sort sort = inner.sort;
    return {Kind::Binary,
            sort,
            symbol == '-' ? Instruction::Sub : Instruction::Xor,
            {Expression::number(symbol == '-' ? 0 : -1), std::move(inner)}};
  }

  Expression primary() {
    Position start = position();
    if (accept("(")) {
      Expression inner = expression();
      expect(")");
      return inner;
    }
    if (isAtType())
      return type();
    StringRef name = word();
    if (name.size() > 1 && name[0] == '%')
      return {Kind::Local, Sort::Value, localOf(name, Local::Role::Capture, start)};
    if (isConstantName(name, 'C'))
      return {Kind::Local, Sort::Bits, localOf(name, Local::Role::Integer, start)};
    if (isConstantName(name, 'F'))
      return {Kind::Local, Sort::Value, localOf(name, Local::Role::Float, start)};
    if (name == "true" || name == "false")
      return {Kind::Literal, Sort::Truth, 0, {}, APInt(64, name == "true")};
    if (!name.empty() && llvm::isDigit(name[0]))
      return number(name, start);
    if (!name.empty() && peek() == '(')
      return name.starts_with("host.") ? hostCall(name.drop_front(5), start) : call(name, start);
    scope.fail(start, "expected a value such as %x, a constant such as C, a number or a function call");
    return Expression::number(0);
  }

  Expression number(StringRef digits, Position at) {
    Expression literal = Expression::number(0);
    unsigned radix = digits.consume_front("0x") ? 16 : 10;
    if (uint64_t small = 0; !digits.getAsInteger(radix, small) && small >> 63 == 0)
      literal.literal = small;
    else if (APInt large; digits.size() < 64 && !digits.getAsInteger(radix, large) && large.getActiveBits() <= 128)
      literal.literal = large.zextOrTrunc(130);
    else
      scope.fail(at, "expected an integer of at most 128 bits");
    return literal;
  }

  Expression call(StringRef name, Position at) {
    const Builtin *builtin = llvm::find_if(builtins(), [&](const Builtin &each) { return name == each.name; });
    if (builtin == builtins().end()) {
      scope.fail(at, "unknown function " + inQuotes(name) +
                         didYouMean(name, llvm::map_range(builtins(), [](const Builtin &each) { return each.name; })));
      return Expression::number(0);
    }
    Expression whole{builtin->kind, Sort::Number, builtin->code};
    for (char letter : StringRef(builtin->arguments)) {
      expect(whole.arguments.empty() ? "(" : ",");
      Position start = position();
      Expression argument = expression();
      bool isWidthOfType = letter == 'w' && (argument.sort == Sort::Type || argument.sort == Sort::Value);
      Sort wanted = letter == 'v' ? Sort::Value : Sort::Number;
      if (letter == 't' || isWidthOfType)
        wanted = Sort::Type;
      argument = as(wanted, std::move(argument), start);
      whole.arguments.push_back(isWidthOfType ? Expression{Kind::BitsOf, Sort::Number, 0, {std::move(argument)}}
                                              : std::move(argument));
    }
    expect(")");
    if (name == "withBits")
      whole.arguments[1] = Expression::type(Kind::Integer, {std::move(whole.arguments[1])});
    if (name == "ctlz" && whole.arguments[0].sort != Sort::Bits)
      scope.fail(at, "ctlz needs a width; expected a constant such as C");
    whole.sort = builtin->sort.value_or(widthOf(whole.arguments));
    return whole.isLocal() ? std::move(whole.arguments[0]) : std::move(whole);
  }

  Expression hostCall(StringRef name, Position at) {
    Expression whole{Kind::Host, Sort::Truth};
    whole.host = scope.findPredicate ? scope.findPredicate(name) : nullptr;
    whole.hostName = name.str();
    if (!whole.host)
      scope.fail(at, "the host has registered no predicate " + inQuotes(name));
    expect("(");
    while (!accept(")") && !scope.mistake) {
      if (!whole.arguments.empty())
        expect(",");
      whole.arguments.push_back(expression(Sort::Value));
    }
    return whole;
  }

  unsigned depth = 0;
};

} // namespace irrewrite::detail::language

// Parses one line of `match` or `replace`: LLVM IR with optional types.
#pragma once

#include "irrewrite/language/expression_parser.h"

namespace irrewrite::detail::language {

/// The opcodes that can be lines, by their names.
inline std::optional<unsigned> opcodeNamed(StringRef name) {
  if (name == "gep")
    return Instruction::GetElementPtr;
  for (unsigned opcode = 1; opcode < Instruction::OtherOpsEnd; ++opcode)
    if (const char *known = Instruction::getOpcodeName(opcode); !name.empty() && known[0] == name[0] && name == known)
      return opcode;
  return std::nullopt;
}

class LineParser : ExpressionParser {
public:
  /// The types that the line states are added to `stated`.
  LineParser(StringRef text, unsigned number, Scope &scope, bool isMatch, std::vector<TypeFact> &stated)
      : ExpressionParser(text, number, scope, isMatch), stated(stated) {}

  Line parse() {
    line.position = position();
    StringRef name = peek() == '%' ? word() : "";
    line.hasResult = !name.empty();
    if (line.hasResult)
      expect("=");
    // Named last, so that an operand of the same name is the earlier value.
    line.result = scope.add("", declares ? Local::Role::Matched : Local::Role::Made);
    parseOperation();
    expectEnd();
    if (std::optional<LocalId> earlier = line.hasResult ? scope.find(name) : std::nullopt;
        earlier && (declares || scope.locals[*earlier].role != Local::Role::Matched))
      scope.fail(line.position, inQuotes(name) + " is already in use");
    scope.locals[line.result].name = name.str();
    if (scope.locals.size() > Scope::maxLocals)
      scope.fail(line.position, "the rule has more than " + std::to_string(Scope::maxLocals) + " values");
    return std::move(line);
  }

private:
  void parseOperation() {
    Position start = position();
    acceptWord("tail");
    std::optional<unsigned> opcode = opcodeNamed(peekWord());
    // `zext(C, 32)` and its like are functions.
    if (!opcode || peek(peekWord().size()) == '(')
      return parseForward();
    operation().opcode = *opcode;
    if (peekWord() == "getelementptr")
      return expected("'gep %base, OFFSET', which stands for every spelling of an address");
    word();
    parseModifiers();
    const OpcodeInfo &info = opcodeTable[*opcode];
    if (info.form == OpcodeInfo::Form::None)
      return scope.fail(start, std::string(Instruction::getOpcodeName(*opcode)) + " cannot be a pattern line" +
                                   (*opcode == Instruction::PHI ? "; retype-web rewrites phis" : ""));
    if (info.form == OpcodeInfo::Form::Call)
      return parseCall();
    parseBeforeOperands(info.form);
    parseOperands(info.operandCount);
    parseAfterOperands(info.form);
    if (line.hasResult == (info.result.tie == TypeRule::Tie::Void))
      scope.fail(line.position, line.hasResult ? "a store has no result" : "expected '%name =' first");
  }

  void parseForward() {
    StringRef name = peekWord();
    bool looksLikeOpcode = !name.empty() && llvm::isAlpha(name[0]) && !isAtType() && !isConstantName(name, 'C') &&
                           !isConstantName(name, 'F') && peek(name.size()) == ' ';
    if (declares || looksLikeOpcode || !line.hasResult) {
      auto opcodes = llvm::map_range(llvm::seq<unsigned>(1, Instruction::OtherOpsEnd),
                                     [](unsigned opcode) { return Instruction::getOpcodeName(opcode); });
      return expected("an opcode" + (name.empty() || name[0] == '%' ? "" : didYouMean(name, opcodes)));
    }
    parseOperands(1);
  }

  void parseModifiers() {
    while (!scope.mistake) {
      StringRef name = peekWord();
      if (name.empty() || name[0] == '%')
        return;
      if (const auto *flag = llvm::find_if(allFlags, [&](const NamedFlag &each) { return name == each.name; });
          flag != allFlags.end()) {
        if (flag->bits & ~flagsFor(operation().opcode))
          scope.fail(position(),
                     inQuotes(name) + " is not a flag of " + Instruction::getOpcodeName(operation().opcode));
        operation().flags |= flag->bits;
        word();
      } else if (name == "like" || name == "flags") {
        parseModel(name == "like");
      } else {
        return;
      }
    }
  }

  /// `like(%old)` or `flags(%a, %b)`.
  void parseModel(bool isLike) {
    if (declares)
      scope.fail(position(), inQuotes(peekWord()) + " belongs in replace");
    word();
    expect("(");
    do {
      Position start = position();
      std::optional<LocalId> local = scope.find(word());
      if (!local || scope.locals[*local].role != Local::Role::Matched)
        return scope.fail(start, "expected the result of a line of match");
      if (isLike)
        line.like = local;
      else
        line.flagsFrom.push_back(*local);
    } while (!isLike && accept(","));
    expect(")");
  }

  void parseBeforeOperands(OpcodeInfo::Form form) {
    using llvm::CmpInst;
    unsigned opcode = operation().opcode;
    if (form == OpcodeInfo::Form::Compare) {
      bool isInteger = opcode == Instruction::ICmp;
      operation().predicate = parseChoice(
          "a predicate", isInteger ? CmpInst::FIRST_ICMP_PREDICATE : CmpInst::FIRST_FCMP_PREDICATE,
          isInteger ? CmpInst::LAST_ICMP_PREDICATE : CmpInst::LAST_FCMP_PREDICATE, CmpInst::getPredicateName);
    } else if (opcode == Instruction::AtomicRMW) {
      operation().update = parseChoice("an operation", llvm::AtomicRMWInst::FIRST_BINOP,
                                       llvm::AtomicRMWInst::LAST_BINOP, llvm::AtomicRMWInst::getOperationName);
    } else if (opcode == Instruction::Load && parseResultType()) {
      expect(",");
    }
  }

  void parseAfterOperands(OpcodeInfo::Form form) {
    using Form = OpcodeInfo::Form;
    if (form == Form::Cast && acceptWord("to"))
      stated.push_back({line.result, type()});
    else if (form == Form::Shuffle)
      parseMask();
    else if (form == Form::Path)
      parsePath();
    else if (form == Form::Address)
      parseStrideAndOffset();
    else if (form == Form::Access)
      parseOrderingAndAlignment();
  }

  void parsePath() {
    do {
      expect(",");
      operation().indices.push_back(static_cast<int>(smallNumber("an index", 0, 1 << 30)));
    } while (!atEnd());
  }

  template <class Choice, class Name> Choice parseChoice(const char *what, Choice first, Choice last, Name nameOf) {
    std::vector<StringRef> names;
    for (unsigned choice = first; choice <= last; ++choice)
      if (acceptWord(names.emplace_back(nameOf(static_cast<Choice>(choice)))))
        return static_cast<Choice>(choice);
    expected(what + (": " + llvm::join(names, ", ")));
    return first;
  }

  bool parseResultType() {
    if (!isAtType())
      return false;
    stated.push_back({line.result, type()});
    return true;
  }

  void parseOperands(unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
      if (i)
        expect(",");
      parseOperand();
    }
  }

  /// With `isFactor`, it ends before an operator.
  void parseOperand(bool isFactor = false) {
    std::optional<Expression> own = isAtType() ? std::optional(type()) : std::nullopt;
    if (own && operation().opcode == Instruction::Call)
      rejectAttribute();
    bool isSplat = acceptWord("splat");
    if (isSplat)
      expect("(");
    std::optional<Expression> lane = isSplat ? std::optional(type()) : own;
    line.operands.push_back(operand(isFactor, /*isFloat=*/lane && lane->kind == Kind::Primitive));
    if (isSplat) {
      expect(")");
      Expression ownType = Expression::typeOf(line.operands.back().local);
      stated.push_back({line.operands.back().local, Expression::type(Kind::WithElement, {std::move(ownType), *lane})});
    }
    if (own)
      stated.push_back({line.operands.back().local, std::move(*own)});
  }

  void rejectAttribute() {
    if (llvm::Attribute::getAttrKindFromName(peekWord()) != llvm::Attribute::None)
      scope.fail(position(), "leave out " + inQuotes(peekWord()) +
                                 ": attributes are not matched, and like(...) carries them to a new call");
  }

  static const llvm::fltSemantics &takeFormatLetter(StringRef &digits) {
    if (digits.consume_front("H"))
      return llvm::APFloat::IEEEhalf();
    return digits.consume_front("R") ? llvm::APFloat::BFloat() : llvm::APFloat::IEEEdouble();
  }

  /// LLVM prints a float that has no short decimal form as the bits of a double, and a half or a bfloat as its own.
  std::optional<std::string> hexFloat() {
    StringRef digits = peekWord();
    if (!digits.consume_front("0x"))
      return std::nullopt;
    const llvm::fltSemantics &format = takeFormatLetter(digits);
    uint64_t bits = 0;
    unsigned width = llvm::APFloat::getSizeInBits(format);
    if (digits.size() != width / 4 || digits.getAsInteger(16, bits))
      return std::nullopt;
    llvm::APFloat number(format, APInt(width, bits));
    if (number.isNaN() && !number.bitwiseIsEqual(llvm::APFloat::getQNaN(format, number.isNegative())))
      expected("a float that is not a NaN with a payload");
    word();
    std::array<char, 64> text{};
    number.convertToHexString(text.data(), 0, /*UpperCase=*/false, llvm::APFloat::rmNearestTiesToEven);
    return number.isInfinity() ? (number.isNegative() ? "-inf" : "inf") : text.data();
  }

  Operand operand(bool isFactor, bool isFloat) {
    Position start = position();
    auto constant = [&](Operand::Kind kind) {
      return Operand{kind, scope.add(textFrom(start), Local::Role::Constant)};
    };
    if (StringRef name = peekWord(); name.size() > 1 && name[0] == '%')
      return {Operand::Kind::Named, localOf(word(), Local::Role::Capture, start)};
    std::optional<std::string> hex = isFloat || isFloatOpcode(operation().opcode) ? hexFloat() : std::nullopt;
    if (size_t length = floatLength(); hex || length) {
      std::string text = hex ? *hex : take(length).str();
      if (llvm::errorToBool(llvm::APFloat(0.0).convertFromString(text, llvm::APFloat::rmNearestTiesToEven).takeError()))
        scope.fail(start, "expected a float");
      Operand number = constant(Operand::Kind::Float);
      number.text = text;
      return number;
    }
    if (acceptWord("poison") || acceptWord("undef"))
      return constant(textFrom(start) == "poison" ? Operand::Kind::Poison : Operand::Kind::Undef);
    if (acceptWord("zeroinitializer") || acceptWord("null"))
      return constant(Operand::Kind::Zero);

    Expression value = isFactor ? factor() : expression();
    if (value.isLocal() && value.sort != Sort::Type && (declares || value.sort == Sort::Value))
      return {Operand::Kind::Named, value.code};
    if (value.sort == Sort::Type || value.sort == Sort::Value)
      scope.fail(start, "expected a value or a constant");
    if (isFloatOpcode(operation().opcode))
      scope.fail(start, "expected a float such as 1.0, or F");
    Operand computed = constant(Operand::Kind::Expression);
    computed.expression = std::move(value);
    return computed;
  }

  /// A match takes `OFFSET` or `%index [* STRIDE] [+ OFFSET]`, and then has all three operands.
  void parseStrideAndOffset() {
    if (!declares || scope.mistake || scope.locals[line.operands[1].local].name[0] != '%')
      return;
    for (auto [symbol, absent] : {std::pair{"*", 1}, {"+", 0}}) {
      if (accept(symbol))
        parseOperand(/*isFactor=*/true);
      else
        line.operands.push_back({Operand::Kind::Expression, scope.add(std::to_string(absent), Local::Role::Constant),
                                 Expression::number(absent)});
    }
  }

  /// `<2 x i32> <i32 1, i32 0>`, or just `<1, 0>`.
  void parseMask() {
    expect(",");
    expect("<");
    if (size_t size = peekWord().size(); peek(size) == ' ' && peek(size + 1) == 'x') {
      unsigned count = smallNumber("a length", 1, 1 << 16);
      takeUntil(">");
      expect(">");
      if (acceptWord("zeroinitializer")) {
        operation().indices.resize(count);
        return;
      }
      expect("<");
    }
    do {
      acceptWord("i32");
      operation().indices.push_back(acceptWord("poison") ? -1 : static_cast<int>(smallNumber("a lane", 0, 1 << 30)));
    } while (accept(","));
    expect(">");
  }

  void parseOrderingAndAlignment() {
    using Ordering = llvm::AtomicOrdering;
    unsigned opcode = operation().opcode;
    bool isAtomic = opcode == Instruction::AtomicRMW || (operation().flags & Flag::Atomic);
    for (Ordering ordering : {Ordering::Unordered, Ordering::Monotonic, Ordering::Acquire, Ordering::Release,
                              Ordering::AcquireRelease, Ordering::SequentiallyConsistent})
      if (isAtomic && isOrderingFor(opcode, ordering) && !operation().ordering &&
          acceptWord(llvm::toIRString(ordering)))
        operation().ordering = ordering;
    if (isAtomic && !declares && !operation().ordering && !line.like)
      expected("an ordering, or like(%old) to take one from");
    if (accept(",")) {
      if (!acceptWord("align"))
        expected("'align'");
      Position start = position();
      if (unsigned bytes = smallNumber("an alignment", 1, 1 << 30); llvm::isPowerOf2_32(bytes))
        operation().align = Align(bytes);
      else
        scope.fail(start, "expected a power of two");
    }
  }

  void parseCall() {
    rejectAttribute();
    if (!parseResultType() && !line.hasResult && !declares)
      stated.push_back({line.result, {Kind::Primitive, Sort::Type, Type::VoidTyID}});
    expect("@");
    Position start = position();
    bool isQuoted = accept("\"");
    StringRef name = takeUntil(isQuoted ? "\"" : "( ");
    if (name.empty())
      expected("the callee's name");
    if (isQuoted)
      expect("\"");
    resolveCallee(name, start);
    expect("(");
    while (!accept(")") && !scope.mistake) {
      if (line.hasRest || (!line.operands.empty() && !accept(",")))
        expected(line.hasRest ? "')'" : "',' or ')'");
      line.hasRest = accept("...");
      if (!line.hasRest)
        parseOperand();
    }
  }

  void resolveCallee(StringRef name, Position at) {
    if (name.starts_with("llvm.")) {
      StringRef base = name.split(".{").first;
      operation().intrinsic = compat::intrinsicNamed(base);
      if (operation().intrinsic)
        return;
      // A vendor's own intrinsics are not LLVM's, so only a near miss is a mistake.
      auto names = llvm::map_range(llvm::seq<unsigned>(1, llvm::Intrinsic::num_intrinsics),
                                   [](unsigned id) { return llvm::Intrinsic::getBaseName(id); });
      for (StringRef known : names)
        if (known.edit_distance(base, /*AllowReplacements=*/true, /*MaxEditDistance=*/2) <= 2)
          return scope.fail(at, "unknown intrinsic " + inQuotes(name) + didYouMean(base, names));
    }
    while (name.contains('{')) {
      auto [text, rest] = name.split('{');
      if (!rest.contains('}') || rest[0] < 'A' || rest[0] > 'Z')
        return scope.fail(at, "expected a type variable between { and }");
      LocalId local = localOf(rest.split('}').first, Local::Role::Type, at);
      line.calleePrefix.emplace_back(text.str(), local);
      name = rest.split('}').second;
    }
    operation().callee = name.str();
  }

  Operation &operation() { return line.operation; }

  std::vector<TypeFact> &stated;
  Line line;
};

} // namespace irrewrite::detail::language

// Whether a program may fire at one choice of types, whatever the values are.
//
// A program leaves some types *open*, and the rest follow from those. In `%w = zext %x`, `%r = add %w, C` the types of
// %x and C are open. The check also takes a choice for just some of them, and then skips what needs the others.
#pragma once

#include "signatures.h"
#include "type_domain.h"

#include <irrewrite/language/evaluator.h>
#include <irrewrite/language/typing.h>
#include <irrewrite/language/well_typed.h>

namespace irrewrite::detail::tools {

/// The value of a constant operand. In `match`, `true` and `false` are the numbers 1 and 0, which match at any width.
template <class Domain>
typename Domain::Bits valueOf(const Expression &constant, unsigned bits, bool isMatch,
                              language::Evaluator<Domain> &evaluator) {
  if (isMatch && constant.kind == Expression::Kind::Literal && constant.sort == language::Sort::Truth)
    return evaluator.operand(Expression::number(constant.literal.getSExtValue()), bits);
  return evaluator.operand(constant, bits);
}

/// What keeps a program from firing. A greater one came closer.
struct Obstacle {
  enum class Stage { MatchTypes, MatchLine, Where, ReplaceTypes, ReplaceLine };

  Stage stage;
  size_t index;                                ///< Of the fact, the line or the condition.
  const language::Operand *constant = nullptr; ///< The line's operand that has no value of its type, if that is why.

  bool isInReplace() const { return stage >= Stage::ReplaceTypes; }
  bool operator<(const Obstacle &other) const { return std::tie(stage, index) < std::tie(other.stage, other.index); }
};

class TypeCheck {
public:
  /// The types of the `given` locals come from outside. Without `withVectors`, none of the types will be a vector.
  TypeCheck(const Program &program, ArrayRef<LocalId> given, bool withVectors, const Module &module)
      : program(program), module(module) {
    language::Typing typing;
    for (const language::TypeFact &fact : program.statedInMatch)
      typing.state(fact);
    for (const Line &line : program.match) {
      typing.add(line, /*mayGuess=*/hasFixedSignature(line, module.getContext()));
      unsigned likeResult = operandsLikeResult(line, module.getContext());
      for (const language::Operand &operand : ArrayRef<language::Operand>(line.operands).take_front(likeResult))
        typing.same(line.result, operand.local);
      if (line.operation.opcode == Instruction::Select && !withVectors)
        typing.state({line.operands[0].local, Expression::integerType(1)});
      takesAnyTypes.push_back(hasIntricateSignature(line, module.getContext()));
    }
    llvm::SmallBitVector known(program.locals.size());
    for (LocalId local : given)
      known.set(local);
    matchTypes = typing.order(known, [&] { return openNext(known); });
    forEachExpression(program, [&](const Expression &part) {
      if (part.sort == language::Sort::Truth && contains(part, Expression::Kind::BitsOf))
        widthTests.push_back(&part);
    });
  }

  const Program &program;
  SmallVector<LocalId, 4> open; ///< In the order to choose them in.

  /// Adds to `types` all that follow from them, as far as the first obstacle.
  std::optional<Obstacle> complete(Types &types) const {
    using Stage = Obstacle::Stage;
    if (std::optional<size_t> fact = firstContradiction(matchTypes, types))
      return Obstacle{Stage::MatchTypes, *fact};
    if (std::optional<Obstacle> obstacle = checkLines(Stage::MatchLine, types))
      return obstacle;
    for (size_t i = 0; i < program.conditions.size(); ++i)
      if (truthOf(program.conditions[i].expression, types) == false)
        return Obstacle{Stage::Where, i};
    program.typeViews(types);
    if (std::optional<size_t> fact = firstContradiction(program.replaceTypes, types))
      return Obstacle{Stage::ReplaceTypes, *fact};
    return checkLines(Stage::ReplaceLine, types);
  }

  /// For complete types without an obstacle: whether the program then fires on every match, whatever its values.
  bool surelyFires(Types &types) const {
    auto holds = [&](const language::Condition &condition) { return truthOf(condition.expression, types) == true; };
    return llvm::all_of(program.conditions, holds) && llvm::all_of(program.replace, [&](const Line &line) {
             return llvm::all_of(line.operands, [&](const language::Operand &operand) {
               return hasValue(operand, /*isMatch=*/false, types) == true;
             });
           });
  }

  /// Whether the program may fire at `types`, and how each of its conditions on widths turns out.
  using Behaviour = SmallVector<std::optional<bool>, 8>;

  void addBehaviour(Types &types, Behaviour &behaviour) const {
    behaviour.push_back(!complete(types));
    for (const Expression *test : widthTests)
      behaviour.push_back(truthOf(*test, types));
  }

  /// `types` are as `complete` left them.
  std::string describe(const Obstacle &obstacle, Types types) const {
    if (obstacle.stage == Obstacle::Stage::Where)
      return program.conditions[obstacle.index].whyNot;
    std::string half = obstacle.isInReplace() ? "the replacement" : "the match";
    if (obstacle.stage == Obstacle::Stage::MatchTypes || obstacle.stage == Obstacle::Stage::ReplaceTypes) {
      const language::TypeFact &fact = (obstacle.isInReplace() ? program.replaceTypes : matchTypes)[obstacle.index];
      Type *wanted = typeOf(fact.type, types);
      if (!wanted)
        return "in " + half + ", there is no type for " + nameOf(fact.local);
      return "in " + half + ", " + nameOf(fact.local) + " would have to be both " + toText(types[fact.local]) +
             " and " + toText(wanted);
    }
    if (obstacle.constant)
      return "in " + half + ", " + nameOf(obstacle.constant->local) + " is no constant of type " +
             toText(types[obstacle.constant->local]);
    const Line &line = (obstacle.isInReplace() ? program.replace : program.match)[obstacle.index];
    std::string name = Instruction::getOpcodeName(line.operation.opcode);
    if (line.operation.intrinsic)
      name = llvm::Intrinsic::getBaseName(line.operation.intrinsic).str();
    SmallVector<std::string, 3> operands;
    for (const language::Operand &operand : line.operands)
      operands.push_back(toText(types[operand.local]));
    return "in " + half + ", " + name + " cannot take (" + llvm::join(operands, ", ") + ") and give " +
           toText(types[line.result]);
  }

  /// Null if there is no such type.
  Type *typeOf(const Expression &type, Types &types) const {
    TypeDomain domain(types);
    return Evaluator(domain, types, module).typeOf(type);
  }

private:
  using Evaluator = language::Evaluator<TypeDomain>;
  using Role = language::Local::Role;

  std::string nameOf(LocalId local) const {
    return program.locals[local].name.empty() ? "a value" : inQuotes(program.locals[local].name);
  }

  /// Type variables go first, because `<4 x T>` follows from any T, whereas few types of a value would have that form.
  /// What only matched calls read goes last: any type will do there, so its choices should not multiply a dead end.
  bool openNext(llvm::SmallBitVector &known) {
    auto isOnlyArgument = [&](LocalId local) {
      return program.locals[local].role != Role::Type && llvm::all_of(linesOf(program), [&](const Line &line) {
               return !reads(line, local) ||
                      (line.operation.opcode == Instruction::Call && lineOf(program.match, line.result));
             });
    };
    auto isDerived = [&](LocalId local) {
      return program.locals[local].role == Role::Type &&
             llvm::any_of(program.statedInMatch, [&](const language::TypeFact &fact) { return fact.local == local; });
    };
    for (bool isLast : {false, true})
      for (Role role : {Role::Type, Role::Capture, Role::Integer, Role::Float, Role::Matched, Role::Constant})
        for (LocalId local = 0; local < program.nodes.size(); ++local)
          if (!known[local] && program.locals[local].role == role && !isDerived(local) &&
              (isLast || !isOnlyArgument(local))) {
            known.set(open.emplace_back(local));
            return true;
          }
    return false;
  }

  /// Whether the locals in `expression` have their types, and the constants among them are integers.
  static bool isReady(const Expression &expression, const Types &types) {
    return !expression.any([&](const Expression &part) {
      return part.isLocal() &&
             (!types[part.code] || (part.sort == language::Sort::Bits && !types[part.code]->isIntOrIntVectorTy()));
    });
  }

  std::optional<size_t> firstContradiction(ArrayRef<language::TypeFact> facts, Types &types) const {
    for (size_t i = 0; i < facts.size(); ++i) {
      if (!isReady(facts[i].type, types))
        continue;
      Type *type = typeOf(facts[i].type, types);
      Type *&own = types[facts[i].local];
      if (!type || (own && own != type))
        return i;
      own = type;
    }
    return std::nullopt;
  }

  /// Nothing if it depends on values, on a type that is not chosen yet, or on the target's size of a pointer.
  std::optional<bool> truthOf(const Expression &condition, Types &types) const {
    auto isPointerSize = [&](const Expression &part) {
      Type *type = part.kind == Expression::Kind::BitsOf ? typeOf(part.arguments[0], types) : nullptr;
      return type && type->isPtrOrPtrVectorTy();
    };
    if (!isReady(condition, types) || condition.any(isPointerSize))
      return std::nullopt;
    TypeDomain domain(types);
    Evaluator evaluator(domain, types, module);
    TypeDomain::Bits holds = evaluator.evaluate(condition);
    return asTruth(TypeDomain::binary(Instruction::And, holds, evaluator.isDefined));
  }

  static std::optional<bool> asTruth(const TypeDomain::Bits &bit) {
    return bit.isKnown ? std::optional(bit.value.isOne()) : std::nullopt;
  }

  /// Whether `operand` can have its type. Nothing if that is not known yet.
  std::optional<bool> hasValue(const language::Operand &operand, bool isMatch, Types &types) const {
    Type *type = types[operand.local];
    Role role = program.locals[operand.local].role;
    if (!type)
      return std::nullopt;
    if (operand.kind == language::Operand::Kind::Float)
      return language::floatIn(type, operand.text).has_value();
    if (role == Role::Float)
      return type->isFPOrFPVectorTy();
    if (role != Role::Integer && !operand.expression)
      return true;
    if (!type->isIntOrIntVectorTy() || !operand.expression)
      return type->isIntOrIntVectorTy();
    if (!isReady(*operand.expression, types))
      return std::nullopt;
    TypeDomain domain(types);
    Evaluator evaluator(domain, types, module);
    valueOf(*operand.expression, type->getScalarSizeInBits(), isMatch, evaluator);
    return asTruth(evaluator.isDefined);
  }

  std::optional<Obstacle> checkLines(Obstacle::Stage stage, Types &types) const {
    bool isMatch = stage == Obstacle::Stage::MatchLine;
    ArrayRef<Line> lines = isMatch ? program.match : program.replace;
    for (size_t i = 0; i < lines.size(); ++i) {
      const Line &line = lines[i];
      SmallVector<Type *, 3> operands;
      for (const language::Operand &operand : line.operands) {
        if (hasValue(operand, isMatch, types) == false)
          return Obstacle{stage, i, &operand};
        operands.push_back(types[operand.local]);
      }
      Type *result = types[line.result];
      if (!result || llvm::is_contained(operands, nullptr) || line.hasRest || line.operation.opcode == 0)
        continue;
      if (isMatch ? !takesAnyTypes[i] && !canBeInIR(line.operation, operands, result)
                  : !language::isWellTyped(line.operation, operands, result, module))
        return Obstacle{stage, i};
    }
    return std::nullopt;
  }

  /// `isWellTyped` says what a replacement can build, which is not quite what a match can find.
  bool canBeInIR(const Operation &operation, ArrayRef<Type *> operands, Type *result) const {
    unsigned opcode = operation.opcode;
    if (Instruction::isCast(opcode))
      return llvm::CastInst::castIsValid(static_cast<Instruction::CastOps>(opcode), operands[0], result);
    if (isAccessOpcode(opcode))
      return operands[opcode == Instruction::Store ? 1 : 0]->isPointerTy();
    if ((operation.flags & Flag::Fast) && !isFloatOpcode(opcode) && result->getScalarType()->isIntOrPtrTy())
      return false;
    return language::isWellTyped(operation, operands, result, module);
  }

  const Module &module;
  std::vector<language::TypeFact> matchTypes;
  /// For each matched line. The types that are tried would seldom fit an intricate signature, so it is not checked.
  SmallVector<bool, 8> takesAnyTypes;
  std::vector<const Expression *> widthTests;
};

} // namespace irrewrite::detail::tools

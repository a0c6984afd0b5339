// What the text of a rule says that bears on which types are worth trying.
#pragma once

#include <irrewrite/language/program.h>

#include <set>

namespace irrewrite::detail::tools {

using language::Expression;
using language::Line;
using language::LocalId;
using language::Program;

/// The type of each local of a program, or null where it is not known.
using Types = std::vector<Type *>;

inline auto linesOf(const Program &program) { return llvm::concat<const Line>(program.match, program.replace); }

inline bool reads(const Line &line, LocalId local) {
  return llvm::any_of(line.operands, [&](const language::Operand &operand) { return operand.local == local; });
}

/// Visits each expression of `program`, and each part of one.
inline void forEachExpression(const Program &program, function_ref<void(const Expression &)> visit) {
  auto visitAll = [&](const Expression &whole) {
    whole.any([&](const Expression &part) {
      visit(part);
      return false;
    });
  };
  for (const language::Condition &condition : program.conditions)
    visitAll(condition.expression);
  for (const language::TypeFact &fact :
       llvm::concat<const language::TypeFact>(program.statedInMatch, program.replaceTypes))
    visitAll(fact.type);
  for (const Line &line : linesOf(program))
    for (const language::Operand &operand : line.operands)
      if (operand.expression)
        visitAll(*operand.expression);
}

inline bool contains(const Expression &whole, Expression::Kind kind) {
  return whole.any([&](const Expression &part) { return part.kind == kind; });
}

class Mentions {
public:
  std::set<unsigned> numbers;            ///< The literals that are small enough to be a width or a length.
  std::set<unsigned> literalWidths;      ///< The bits that each literal needs.
  std::set<unsigned> lengths;            ///< Of vector types, and those that shuffle masks need.
  std::vector<const Expression *> types; ///< Those without variables.

  /// Without this, a rule fires on a vector only where it would on the vector's element, and builds the same.
  bool tellsVectorsApart = false;
  bool tellsLengthsApart = false;
  bool countsLanes = false;          ///< `lanes(T)`
  bool hasBitPositions = false;      ///< A shift or an intrinsic, for which a number may be a position in the value.
  bool computesWithWidths = false;   ///< `bits(T) * 3`
  bool hasWidthFromConstant = false; ///< `trunc(C1, C2)`
  bool asksWidths = false;           ///< `bits(T)`
  bool hasPointerType = false;

  void add(const Program &program) {
    forEachExpression(program, [&](const Expression &part) { add(part); });
    for (const Line &line : linesOf(program))
      add(line.operation);
    // A select by one condition puts a scalar among vectors. A freeze of that scalar picks one value for all lanes.
    auto has = [&](unsigned opcode) {
      return llvm::any_of(linesOf(program), [&](const Line &line) { return line.operation.opcode == opcode; });
    };
    tellsVectorsApart |= tellsLengthsApart || (has(Instruction::Freeze) && has(Instruction::Select));
  }

private:
  using Kind = Expression::Kind;

  void add(const Operation &operation) {
    unsigned opcode = operation.opcode;
    hasBitPositions |= Instruction::isShift(opcode) || operation.intrinsic;
    tellsLengthsApart |= opcode == Instruction::BitCast || opcode == Instruction::ExtractElement ||
                         opcode == Instruction::InsertElement || opcode == Instruction::ShuffleVector;
    if (opcode == Instruction::ShuffleVector) {
      lengths.insert(operation.indices.size());
      lengths.insert(std::max(0, *std::max_element(operation.indices.begin(), operation.indices.end())) / 2 + 1);
    }
  }

  void add(const Expression &part) {
    if (part.sort == language::Sort::Type && !contains(part, Kind::Local))
      types.push_back(&part);
    switch (part.kind) {
    case Kind::Literal:
      literalWidths.insert(part.literal.abs().getActiveBits());
      if (part.literal.abs().ule(IntegerType::MAX_INT_BITS))
        numbers.insert(part.literal.abs().getZExtValue());
      break;
    case Kind::Binary:
    case Kind::Log2:
    case Kind::Mask:
    case Kind::Count:
    case Kind::IsPowerOf2:
      computesWithWidths |= contains(part, Kind::BitsOf);
      hasBitPositions |= part.kind != Kind::Binary || Instruction::isShift(part.code);
      break;
    case Kind::Compare:
      tellsVectorsApart |= part.arguments[0].sort == language::Sort::Type;
      break;
    case Kind::IsVector:
    case Kind::Element:
      tellsVectorsApart = true;
      break;
    case Kind::LanesOf:
      countsLanes = tellsLengthsApart = true;
      break;
    case Kind::BitsOf:
      asksWidths = true;
      break;
    case Kind::Pointer:
      hasPointerType = true;
      break;
    case Kind::Vector:
      tellsLengthsApart = true;
      if (part.arguments[1].kind == Kind::Literal && part.arguments[1].literal.ule(1 << 20))
        lengths.insert(part.arguments[1].literal.getZExtValue());
      [[fallthrough]];
    case Kind::Integer:
    case Kind::Resize:
      hasWidthFromConstant |= part.arguments.back().any(
          [](const Expression &inner) { return inner.isLocal() && inner.sort == language::Sort::Bits; });
      break;
    default:
      break;
    }
  }
};

} // namespace irrewrite::detail::tools

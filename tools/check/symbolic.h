// A program of the rule language, run on Z3 terms at one choice of types.
//
// A term is one integer. It also stands for one lane of a vector, because the operations that have a model work on
// each lane alone, and undefined behaviour in one lane is that of the whole instruction.
#pragma once

#include "candidates.h"
#include "semantics.h"
#include "type_check.h"

#include <numeric>

namespace irrewrite::detail::tools {

/// Why `program` has no model at any type, or nothing if it has one for integers.
inline Objection checkModelled(const Program &program, z3::context &z3) {
  if (!program.match.empty() && (program.replace.empty() || !program.match.back().hasResult))
    return "its root has no result";
  for (const Line &line : linesOf(program)) {
    unsigned opcode = line.operation.opcode;
    if (line.hasRest)
      return "it has a call with '...'";
    if (!Semantics::hasModel(line.operation, z3))
      return opcode == Instruction::Call ? "it has a call that is not modelled"
                                         : std::string("it has ") + Instruction::getOpcodeName(opcode);
    for (const language::Operand &operand : line.operands)
      if (operand.kind == language::Operand::Kind::Undef || operand.kind == language::Operand::Kind::Float)
        return "it has the constant " + program.locals[operand.local].name;
  }
  Mentions mentions;
  mentions.add(program);
  if (mentions.hasWidthFromConstant)
    return "a width in it depends on a constant";
  if (mentions.hasPointerType && mentions.asksWidths)
    return "it may depend on the target's size of a pointer";
  return std::nullopt;
}

/// The kind of type in `types` that has no model, such as "floats", or nothing if the program can be run at them.
inline Objection kindWithoutModel(const Program &program, const Types &types) {
  SmallVector<Type *, 12> values;
  for (LocalId local = 0; local < types.size(); ++local)
    if (types[local] && program.locals[local].role != language::Local::Role::Type)
      values.push_back(types[local]);
  auto has = [&](auto test) { return llvm::any_of(values, test); };
  if (has([](Type *type) { return type->isAggregateType(); }))
    return "aggregates";
  if (has([](Type *type) { return type->isPtrOrPtrVectorTy(); }))
    return "pointers";
  if (has([](Type *type) { return !type->isIntOrIntVectorTy(); }))
    return "floats";
  if (has([](Type *type) { return type->getScalarSizeInBits() > widestProved; }))
    return "integers wider than i" + std::to_string(widestProved);
  for (const Line &line : linesOf(program)) {
    unsigned opcode = line.operation.opcode;
    Type *result = types[line.result];
    // A bitcast moves bits between lanes, and a freeze of a scalar picks one value for all of them.
    if ((opcode == Instruction::BitCast && types[line.operands[0].local] != result) ||
        (opcode == Instruction::Freeze && lineOf(program.match, line.result) && !result->isVectorTy() &&
         has([](Type *type) { return type->isVectorTy(); })))
      return "vectors";
  }
  if (llvm::any_of(types, [](Type *type) { return type && hasAnyLength(type); }))
    return "vectors of other lengths";
  return std::nullopt;
}

class Symbolic : public Semantics {
public:
  /// `types` has passed the TypeCheck, and what is run has a model.
  Symbolic(z3::context &z3, const Program &program, Types types, const Module &module)
      : Semantics(z3), program(program), types(std::move(types)), terms(program.locals.size()),
        names(program.locals.size()), evaluator(*this, this->types, module), conditions(z3.bv_val(1, 1)) {
    std::iota(names.begin(), names.end(), 0U);
  }
  Symbolic(const Symbolic &) = delete;
  Symbolic &operator=(const Symbolic &) = delete;

  const Program &program;
  Types types;
  std::vector<std::optional<Term>> terms;
  std::vector<LocalId> names;    ///< What `ask` calls each local, so that two programs can ask of one value.
  std::vector<LocalId> inputs;   ///< The captures that were given fresh terms.
  ArrayRef<unsigned> extraFlags; ///< If any: for each matched line, its flags besides the written ones.

  /// When the rule applies.
  z3::expr applies() const { return (conditions & evaluator.isDefined) == 1; }

  void runMatch() {
    addInputs([](language::Local::Role role) { return role != language::Local::Role::Matched; });
    runLines(program.match, /*isMatch=*/true);
    addConditions();
  }

  void runReplace() { runLines(program.replace, /*isMatch=*/false); }

  /// Only what `applies` needs. That takes no model of the lines, and works at any types.
  void runConditionsAlone() {
    addInputs([](language::Local::Role role) { return role == language::Local::Role::Integer; });
    addConstants(program.match, /*isMatch=*/true);
    addConstants(program.replace, /*isMatch=*/false);
    addConditions();
  }

  Term runLine(const Line &line, ArrayRef<Term> operands) {
    bool isIdleCast = Instruction::isCast(line.operation.opcode) && types[line.operands[0].local] == types[line.result];
    return isIdleCast ? operands[0] : *run(withCommonFlags(line), operands, bitsOf(line.result));
  }

  unsigned bitsOf(LocalId local) const { return types[local]->getScalarSizeInBits(); }

  // The evaluator's domain.
  z3::expr integerIn(LocalId local) const { return terms[local]->value; }
  z3::expr isVector(const Type &type) const { return constant(language::ConcreteDomain::isVector(type)); }
  z3::expr lanes(const Type &type) const { return constant(language::ConcreteDomain::lanes(type)); }

  /// What the IR around a match decides is anything, but the same each time it is asked.
  z3::expr ask(const Expression &question) const {
    std::string name = std::to_string(static_cast<int>(question.kind)) + question.hostName;
    for (const Expression &argument : question.arguments)
      name += "," + std::to_string(names[argument.code]);
    return z3.bv_const(name.c_str(), 1);
  }

private:
  void addInputs(function_ref<bool(language::Local::Role)> isWanted) {
    for (const Line &line : program.match)
      for (const language::Operand &operand : line.operands) {
        LocalId local = operand.local;
        language::Local::Role role = program.locals[local].role;
        if (operand.kind != language::Operand::Kind::Named || terms[local] || !isWanted(role))
          continue;
        terms[local] =
            role == language::Local::Role::Integer ? defined(fresh(bitsOf(local))) : freshTerm(bitsOf(local));
        inputs.push_back(local);
      }
  }

  void addConditions() {
    for (const language::Condition &condition : program.conditions)
      conditions = conditions & evaluator.evaluate(condition.expression);
  }

  /// Gives the integer constants of `lines` their terms. The rule applies only where each has a value.
  void addConstants(ArrayRef<Line> lines, bool isMatch) {
    for (const Line &line : lines)
      for (const language::Operand &operand : line.operands) {
        if (operand.kind == language::Operand::Kind::Named || !types[operand.local]->isIntOrIntVectorTy())
          continue;
        unsigned bits = bitsOf(operand.local);
        terms[operand.local] =
            Term{operand.expression ? valueOf(*operand.expression, bits, isMatch, evaluator) : z3.bv_val(0, bits),
                 z3.bool_val(operand.kind == language::Operand::Kind::Poison)};
      }
  }

  void runLines(ArrayRef<Line> lines, bool isMatch) {
    addConstants(lines, isMatch);
    for (const Line &line : lines) {
      SmallVector<Term, 3> operands;
      for (const language::Operand &operand : line.operands)
        operands.push_back(*terms[operand.local]);
      terms[line.result] = runLine(line, operands);
    }
  }

  /// `flags(%a, %b)` gives whatever both have, which `extraFlags` sets for the matched lines.
  Operation withCommonFlags(const Line &line) const {
    auto flagsOfMatched = [&](LocalId local) {
      const Line *matched = lineOf(program.match, local);
      return matched->operation.flags | (extraFlags.empty() ? 0 : extraFlags[matched - program.match.data()]);
    };
    Operation operation = line.operation;
    operation.flags =
        lineOf(program.match, line.result) ? flagsOfMatched(line.result) : flagsToWrite(line, flagsOfMatched);
    return operation;
  }

  language::Evaluator<Symbolic> evaluator;
  z3::expr conditions;
};

} // namespace irrewrite::detail::tools

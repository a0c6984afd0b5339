// A program of the rule language, run on Z3 terms at one choice of integer types.
#pragma once

#include "semantics.h"

#include <irrewrite/language/evaluator.h>
#include <irrewrite/language/program.h>
#include <irrewrite/language/typing.h>
#include <irrewrite/rewrite/emit.h>

namespace irrewrite::tools {

using language::Line;
using language::Program;
using language::SlotId;

using Types = std::vector<Type *>;

class Symbolic : public Semantics {
public:
  /// `types` has those of the matching half, where they are known.
  Symbolic(z3::context &z3, const Program &program, Types types, const Module &module)
      : Semantics(z3), program(program), types(std::move(types)), terms(program.slots.size()),
        names(program.slots.size()), module(module), evaluator(*this, this->types, module),
        conditions(z3.bv_val(1, 1)) {
    std::iota(names.begin(), names.end(), 0U);
  }
  Symbolic(const Symbolic &) = delete;
  Symbolic &operator=(const Symbolic &) = delete;

  const Program &program;
  Types types;
  std::vector<std::optional<Term>> terms;
  std::vector<SlotId> names;     ///< What `ask` calls each slot, so that two programs can ask of one value.
  std::vector<SlotId> inputs;    ///< The captures that were given fresh terms.
  ArrayRef<unsigned> extraFlags; ///< If any: for each matched line, its flags besides the written ones.
  std::string unknown;           ///< What is not modelled, if anything was met.

  /// When the rule applies.
  z3::expr applies() const { return (conditions & evaluator.isDefined) == 1; }

  /// These return false if the rule cannot apply at these types, or something is `unknown`.
  bool establishMatch() { return evaluator.establish(program.matchTypes); }

  bool runMatch() {
    if (!establishMatch())
      return false;
    for (const Line &line : program.match)
      for (const language::Operand &operand : line.operands)
        if (operand.kind == language::Operand::Kind::Named && !terms[operand.slot] &&
            program.slots[operand.slot].role != language::Slot::Role::Matched && isModelled(operand.slot))
          addInput(operand.slot);
    return unknown.empty() && run(program.match) && addConditions();
  }

  bool addConditions() {
    for (const language::Condition &condition : program.conditions)
      conditions = conditions & evaluator.evaluate(condition.expression);
    return !applies().simplify().is_false();
  }

  bool runReplace() { return evaluator.establish(program.replaceTypes) && run(program.replace); }

  Term freshTerm(unsigned bits) const { return {fresh(bits), fresh(1) == 1}; }

  // The evaluator's domain.
  z3::expr integerIn(SlotId slot) const { return terms[slot]->value; }

  /// Each scalar stands for one lane of any vector too. All types of a rule have the same lanes.
  static z3::expr vectorBit(z3::context &z3) { return z3.bv_const("isVector", 1); }
  static z3::expr laneCount(z3::context &z3) { return z3::zext(z3.bv_const("moreLanes", 16), 1) + 1; }

  z3::expr isVector(const Type & /*type*/) const { return vectorBit(z3); }

  z3::expr lanes(const Type & /*type*/) const {
    return resize(z3::ite(vectorBit(z3) == 1, laneCount(z3), z3.bv_val(1, 17)), language::numberBits, false);
  }

  /// What the IR around a match decides is anything, but the same each time it is asked.
  z3::expr ask(const language::Expression &question) const {
    std::string name = std::to_string(static_cast<int>(question.kind)) + question.hostName;
    for (const language::Expression &argument : question.arguments)
      name += "," + std::to_string(names[argument.code]);
    return z3.bv_const(name.c_str(), 1);
  }

private:
  bool isModelled(SlotId slot) {
    if (!types[slot] || !types[slot]->isIntegerTy() || types[slot]->getIntegerBitWidth() > 256)
      unknown = !types[slot] ? "a type is open" : "it works on " + toText(types[slot]);
    return unknown.empty();
  }

  void addInput(SlotId slot) {
    unsigned bits = types[slot]->getIntegerBitWidth();
    terms[slot] = program.slots[slot].role == language::Slot::Role::Integer ? defined(fresh(bits)) : freshTerm(bits);
    inputs.push_back(slot);
  }

  bool run(ArrayRef<Line> lines) {
    for (const Line &line : lines) {
      SmallVector<Term, 3> operands;
      SmallVector<Type *, 3> operandTypes;
      for (const language::Operand &operand : line.operands) {
        if (!isModelled(operand.slot) || (operand.kind != language::Operand::Kind::Named && !addConstant(operand)))
          return false;
        operands.push_back(*terms[operand.slot]);
        operandTypes.push_back(types[operand.slot]);
      }
      bool isIdleCast = Instruction::isCast(line.operation.opcode) && operandTypes[0] == types[line.result];
      if (!isModelled(line.result) ||
          (line.operation.opcode && !isWellTyped(line.operation, operandTypes, types[line.result], module)) ||
          (isIdleCast && lines.data() == program.match.data()))
        return false;
      terms[line.result] = Semantics::run(isIdleCast ? Operation() : withCommonFlags(line), operands,
                                          types[line.result]->getIntegerBitWidth());
      if (!terms[line.result]) {
        unknown = line.operation.opcode == Instruction::Call
                      ? "it has a call that is not modelled"
                      : std::string("it has ") + Instruction::getOpcodeName(line.operation.opcode);
        return false;
      }
    }
    return true;
  }

  /// `flags(%a, %b)` gives whatever both have, which `extraFlags` sets for the matched lines.
  Operation withCommonFlags(const Line &line) const {
    auto flagsOfMatched = [&](SlotId slot) {
      const Line *matched = lineOf(program.match, slot);
      return matched->operation.flags | (extraFlags.empty() ? 0 : extraFlags[matched - program.match.data()]);
    };
    Operation operation = line.operation;
    operation.flags =
        lineOf(program.match, line.result) ? flagsOfMatched(line.result) : flagsToWrite(line, flagsOfMatched);
    return operation;
  }

  bool addConstant(const language::Operand &operand) {
    using Kind = language::Operand::Kind;
    unsigned bits = types[operand.slot]->getIntegerBitWidth();
    if (operand.kind == Kind::Undef || operand.kind == Kind::Float)
      unknown = "it has the constant " + program.slots[operand.slot].name;
    else
      terms[operand.slot] = Term{operand.expression ? evaluator.operand(*operand.expression, bits) : z3.bv_val(0, bits),
                                 z3.bool_val(operand.kind == Kind::Poison)};
    return unknown.empty();
  }

  const Module &module;
  language::Evaluator<Symbolic> evaluator;
  z3::expr conditions;
};

/// Calls `visit` with the types of the matching half at each choice of `widths` for what the rule leaves open, until
/// it returns false. `given` has the types that are fixed beforehand.
inline void forEachTyping(const Program &program, const Types &given, ArrayRef<unsigned> widths, const Module &module,
                          function_ref<bool(const Types &)> visit) {
  language::Typing typing;
  for (const language::TypeFact &fact : program.statedInMatch)
    typing.state(fact);
  for (const Line &line : program.match)
    typing.add(line, /*mayGuess=*/line.operation.intrinsic || line.operation.opcode == Instruction::Select);
  llvm::SmallBitVector known(program.slots.size());
  for (SlotId slot = 0; slot < given.size(); ++slot)
    known[slot] = given[slot] != nullptr;
  std::vector<SlotId> open;
  std::vector<language::TypeFact> steps = typing.order(known, [&] {
    for (SlotId slot = 0; slot < program.nodes.size(); ++slot)
      if (!known[slot] && (program.nodes[slot] || program.match.empty()) &&
          program.slots[slot].role != language::Slot::Role::Constant) {
        known.set(open.emplace_back(slot));
        return true;
      }
    return false;
  });

  z3::context z3;
  for (std::vector<size_t> choice(open.size()); true;) {
    Types types = given;
    types.resize(program.slots.size());
    for (size_t i = 0; i < open.size(); ++i)
      types[open[i]] = IntegerType::get(module.getContext(), widths[choice[i]]);
    Symbolic scratch(z3, program, {}, module);
    if (language::Evaluator<Symbolic>(scratch, types, module).establish(steps) && !visit(types))
      return;
    size_t digit = 0;
    for (; digit < choice.size() && ++choice[digit] == widths.size(); ++digit)
      choice[digit] = 0;
    if (digit == choice.size())
      return;
  }
}

} // namespace irrewrite::tools

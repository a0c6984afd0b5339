// Proves that a pattern's replacement refines its match, or finds a case where it does not.
#pragma once

#include "refuter.h"

namespace irrewrite::tools {

class PatternProver : Refuter {
public:
  using Refuter::Refuter;

  Verdict prove(const Program &program) {
    if (program.replace.empty() || !program.match.back().hasResult)
      return {Verdict::Kind::Unproved, "its root has no result"};
    if (llvm::any_of(program.match, [](const Line &line) { return line.hasRest; }))
      return {Verdict::Kind::Unproved, "it has a call with '...'"};
    return atEachTyping(program, [&](const Types &types) {
      withAnyFlags(program, [&](ArrayRef<unsigned> flags) { provePattern(program, types, flags); });
    });
  }

private:
  /// Whether `where` sees to it that nothing but the root depends on the matched `slot`, and `replace` does not.
  static bool diesWithRoot(const Program &program, SlotId slot) {
    auto reads = [&](const Line &line) {
      return llvm::any_of(line.operands, [&](const language::Operand &operand) { return operand.slot == slot; });
    };
    auto saysOneUse = [&](const language::Condition &condition) {
      return condition.expression.kind == language::Expression::Kind::OneUse &&
             condition.expression.arguments[0].code == slot;
    };
    return slot == program.root() ||
           (llvm::any_of(program.conditions, saysOneUse) && llvm::none_of(program.replace, reads) &&
            diesWithRoot(program, llvm::find_if(program.match, reads)->result));
  }

  void provePattern(const Program &program, const Types &types, ArrayRef<unsigned> extraFlags) {
    Symbolic run(z3, program, types, module);
    run.extraFlags = extraFlags;
    if (!keep(run, run.runMatch()))
      return;
    z3::expr isSourceUndefined = std::exchange(run.isUndefined, z3.bool_val(false));
    // A freeze that outlives the rewrite has its value fixed. One that goes is the rule's to choose.
    std::vector<z3::expr> choices;
    size_t freezes = 0;
    for (const Line &line : program.match) {
      if (line.operation.opcode == Instruction::Freeze && diesWithRoot(program, line.result))
        choices.push_back(run.choices[freezes]);
      freezes += line.operation.opcode == Instruction::Freeze;
    }
    if (!keep(run, run.runReplace()))
      return;
    Claim claim{run.applies(),
                *run.terms[program.root()],
                *run.terms[program.replace.back().result],
                isSourceUndefined,
                run.isUndefined,
                {},
                {},
                choices};
    listInputs(run, claim);
    counterExample = refute(claim);
  }
};

} // namespace irrewrite::tools

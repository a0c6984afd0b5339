// What the claims about patterns and about the steps of webs have in common.
#pragma once

#include "refuter.h"
#include "symbolic.h"

namespace irrewrite::detail::tools {

/// A matched line that `flags(...)` reads may have any flags besides the written ones, whatever the others have.
/// Returns the worst that `prove` gives for any of them.
inline Outcome withAnyFlags(const Program &program, function_ref<Outcome(ArrayRef<unsigned>)> prove,
                            std::vector<unsigned> chosen = {}) {
  if (chosen.size() == program.match.size())
    return prove(chosen);
  const Line &line = program.match[chosen.size()];
  bool isRead =
      llvm::any_of(program.replace, [&](const Line &made) { return llvm::is_contained(made.flagsFrom, line.result); });
  unsigned onIntegers = flagsFor(line.operation.opcode) & ~Flag::OfMemory & ~Flag::Fast;
  unsigned open = isRead ? onIntegers & ~line.operation.flags : 0;
  Outcome outcome;
  chosen.push_back(0);
  do {
    outcome.keepWorse(withAnyFlags(program, prove, chosen));
    chosen.back() = (chosen.back() - open) & open; // The next subset.
  } while (chosen.back() != 0 && !outcome.isRefuted());
  return outcome;
}

/// Whether `where` sees to it that nothing but the root depends on the matched `local`, and `replace` does not. A
/// freeze that outlives the rewrite has its value fixed by its other uses. The value of one that goes is the rule's to
/// choose.
inline bool diesWithRoot(const Program &program, LocalId local) {
  auto readsIt = [&](const Line &line) { return reads(line, local); };
  auto saysOneUse = [&](const language::Condition &condition) {
    return condition.expression.kind == Expression::Kind::OneUse && condition.expression.arguments[0].code == local;
  };
  return local == program.root() ||
         (llvm::any_of(program.conditions, saysOneUse) && llvm::none_of(program.replace, readsIt) &&
          diesWithRoot(program, llvm::find_if(program.match, readsIt)->result));
}

/// That the last line of `replace` refines the root. `run` has run both halves.
inline Claim refinementIn(const Symbolic &run, const z3::expr &isSourceUndefined) {
  const Program &program = run.program;
  Claim claim{run.applies(), *run.terms[program.root()], *run.terms[program.replace.back().result], isSourceUndefined,
              run.isUndefined};
  bool isHard = llvm::any_of(linesOf(program), [](const Line &line) {
    return line.operation.opcode == Instruction::Mul || Instruction::isIntDivRem(line.operation.opcode);
  });
  for (LocalId local : run.inputs) {
    claim.inputs.push_back({program.locals[local].name, *run.terms[local]});
    if (isHard && program.locals[local].role == language::Local::Role::Integer)
      claim.constants.push_back(run.terms[local]->value);
  }
  return claim;
}

} // namespace irrewrite::detail::tools

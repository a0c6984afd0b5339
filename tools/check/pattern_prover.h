// Proves that a pattern's replacement refines its match, or finds a case where it does not.
#pragma once

#include "undef_reads.h"
#include "verdict.h"

namespace irrewrite::detail::tools {

class PatternProver {
public:
  PatternProver(const Program &program, unsigned effort, const Module &module)
      : program(program), module(module), refuter(effort), search(program, {}, {}, module) {}

  Verdict prove() {
    Objection unmodelled = checkModelled(program, refuter.z3);
    Findings findings;
    findings.noteHostPredicates(program);
    bool mayFire = false;
    search.forEach([&](const Types &types) {
      mayFire = true;
      if (unmodelled)
        return false;
      if (Objection kind = kindWithoutModel(program, types))
        findings.addUntried(*kind);
      else
        findings.add(withAnyFlags(program, [&](ArrayRef<unsigned> flags) { return proveAt(types, flags); }),
                     chosenIn(types));
      return findings.wantsMore();
    });
    if (!mayFire && search.isConclusive())
      return {Verdict::Kind::Invalid, "no type makes it valid: " + search.describeClosest()};
    if (unmodelled)
      return {Verdict::Kind::Unproved, *unmodelled};
    findings.finish(search);
    return findings.verdict();
  }

private:
  /// The types of the open locals, or if the rule has none, the type that its first line works on.
  SmallVector<Type *, 4> chosenIn(const Types &types) const {
    SmallVector<Type *, 4> chosen;
    for (LocalId local : search.check.open)
      chosen.push_back(types[local]);
    const Line &first = program.match[0];
    if (chosen.empty())
      chosen.push_back(types[first.operands[first.operation.opcode == Instruction::Select ? 1 : 0].local]);
    return chosen;
  }

  Outcome proveAt(const Types &types, ArrayRef<unsigned> extraFlags) {
    Symbolic run(refuter.z3, program, types, module);
    run.extraFlags = extraFlags;
    run.runMatch();
    z3::expr isSourceUndefined = std::exchange(run.isUndefined, refuter.z3.bool_val(false));
    run.runReplace();
    Claim claim = refinementIn(run, isSourceUndefined);
    size_t freezes = 0;
    for (const Line &line : program.match) {
      if (line.operation.opcode == Instruction::Freeze && diesWithRoot(program, line.result))
        claim.sourceChoices.push_back(run.choices[freezes]);
      freezes += line.operation.opcode == Instruction::Freeze;
    }
    Outcome outcome = refuter.refute(claim);
    return outcome.kind == Outcome::Kind::Holds ? refuteWithUndef(run, claim, refuter) : outcome;
  }

  const Program &program;
  const Module &module;
  Refuter refuter;
  TypeSearch search;
};

} // namespace irrewrite::detail::tools

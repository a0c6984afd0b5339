// A rewrite whose captures may be undef.
//
// Each read of an undef may see another value, and so may each read of what is computed from it, up to a freeze:
//
//   %r = sub %x, %x    =>    %r = xor %x, %x
//
// The match may pick what its reads see so as to suit the replacement. If the replacement reads a capture once, the
// match picks that value throughout, and the proof for plain values stands. With more reads it needs a proof of its
// own.
#pragma once

#include "claims.h"

namespace irrewrite::detail::tools {

class UndefReads {
public:
  /// `run` has run both halves. With `undef`, that capture is `undef` and the others are plain. Without it, each
  /// capture can be just the values that the replacement saw, which leaves the match the least to pick from.
  explicit UndefReads(Symbolic &run, std::optional<LocalId> undef = std::nullopt)
      : run(run), program(run.program), undef(undef), seen(program.locals.size()), settled(program.locals.size()),
        frozen(program.locals.size()) {
    for (const Line &line : program.match)
      if (line.operation.opcode == Instruction::Freeze) {
        // A freeze has one value for all uses of the root, so a proof cannot pick what it sees to suit each of them.
        // A counter-example must hold whatever is picked.
        bool dies = diesWithRoot(program, line.result);
        picksReads = dies && undef;
        read(line.result);
        if (dies)
          choices.push_back(run.choices.back());
      }
    picksReads = false;
    isInMatch = false;
    target = read(program.replace.back().result);
  }

  bool isTooLarge() const { return readCount > mostReads; }

  /// The captures that need more than the proof for plain values.
  SmallVector<LocalId, 2> readRepeatedly() const {
    SmallVector<LocalId, 2> locals;
    for (LocalId local = 0; local < seen.size(); ++local)
      if (seen[local].size() > 1)
        locals.push_back(local);
    return locals;
  }

  /// `plain` is the claim for plain values.
  Claim claim(Claim plain) {
    plain.target = *target;
    plain.isTargetUndefined = isTargetUndefined;
    picksReads = true;
    isInMatch = true;
    plain.source = read(program.root());
    plain.isSourceUndefined = isSourceUndefined;
    plain.sourceChoices = choices;
    for (Claim::Input &input : plain.inputs)
      input.isUndef = undef && input.name == program.locals[*undef].name;
    return plain;
  }

private:
  /// Lines that share results are read once for each way to them, and there can be exponentially many.
  static constexpr size_t mostReads = 256;

  Term read(LocalId local) {
    if (settled[local])
      return *settled[local];
    const Line *matched = lineOf(program.match, local);
    const Line *line = matched ? matched : lineOf(program.replace, local);
    bool isCapture = program.locals[local].role == language::Local::Role::Capture;
    if (!line && (!isCapture || (undef && local != *undef)))
      return *run.terms[local];
    if (!line)
      return {readCapture(local), run.terms[local]->isPoison};

    size_t readsBefore = readCount;
    SmallVector<Term, 3> operands;
    for (const language::Operand &operand : line->operands)
      operands.push_back(matched ? read(operand.local) : readInReplace(operand.local));
    run.isUndefined = run.z3.bool_val(false);
    Term result = run.runLine(*line, operands);
    // A matched line that the replacement reuses has run already, so it adds no undefined behaviour.
    if (!matched)
      isTargetUndefined = isTargetUndefined || run.isUndefined;
    else if (isInMatch)
      isSourceUndefined = isSourceUndefined || run.isUndefined;
    bool hasOneValue = line->operation.opcode == Instruction::Freeze || (!matched && readCount == readsBefore);
    if (hasOneValue || isTooLarge())
      settled[local] = result;
    return result;
  }

  /// The engine freezes what `replace` reads more often than `match` does.
  Term readInReplace(LocalId local) {
    if (!llvm::is_contained(program.frozen, local))
      return read(local);
    if (!frozen[local])
      frozen[local] = read(local);
    return *frozen[local];
  }

  z3::expr readCapture(LocalId local) {
    ++readCount;
    const z3::expr &plain = run.terms[local]->value;
    if (!picksReads)
      return seen[local].emplace_back(seen[local].empty() ? plain : run.fresh(run.bitsOf(local)));
    if (undef)
      return choices.emplace_back(run.fresh(run.bitsOf(local)));
    z3::expr picked = plain;
    for (size_t i = 1; i < seen[local].size(); ++i)
      picked = z3::ite(choices.emplace_back(run.fresh(1)) == 1, seen[local][i], picked);
    return picked;
  }

  Symbolic &run;
  const Program &program;
  std::optional<LocalId> undef;
  std::vector<std::vector<z3::expr>> seen; ///< By capture, what the reads saw that the match cannot pick.
  std::vector<std::optional<Term>> settled, frozen;
  std::vector<z3::expr> choices;
  std::optional<Term> target;
  z3::expr isSourceUndefined = run.z3.bool_val(false), isTargetUndefined = isSourceUndefined;
  size_t readCount = 0;
  bool isInMatch = true;
  bool picksReads = false;
};

/// `plain` holds. This tells whether it also does where captures are undef.
inline Outcome refuteWithUndef(Symbolic &run, const Claim &plain, Refuter &refuter) {
  UndefReads partly(run);
  SmallVector<LocalId, 2> repeated = partly.readRepeatedly();
  if (repeated.empty() && !partly.isTooLarge())
    return {Outcome::Kind::Holds};
  Claim claim = partly.claim(plain);
  if (partly.isTooLarge())
    return {Outcome::Kind::HoldsUnlessUndef};
  Outcome outcome = refuter.refute(claim);
  if (!outcome.isRefuted())
    return outcome;
  // A value with only some undef bits is rare, and LLVM's own passes overlook it. So it takes `undef` itself to call
  // a rule unsound.
  for (LocalId local : repeated)
    if (Outcome wholly = refuter.refute(UndefReads(run, local).claim(plain)); wholly.isRefuted())
      return wholly;
  return {Outcome::Kind::HoldsUnlessUndef};
}

} // namespace irrewrite::detail::tools

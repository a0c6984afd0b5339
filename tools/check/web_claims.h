// The claims about a web rule at one old and one new type: its unpack inverts its pack, and its steps and sinks agree
// with them.
#pragma once

#include "undef_reads.h"

#include <irrewrite/language/retype_web.h>

namespace irrewrite::detail::tools {

/// A step or a sink, at one choice of all its types.
struct TypedPart {
  const Program *program;
  bool isStep;
  Types types;
};

inline std::string nameOfPart(const Program &part, bool isStep) {
  return (isStep ? "step " : "sink ") + std::string(Instruction::getOpcodeName(part.match[0].operation.opcode));
}

/// A web rule at one choice of types. All of it has a model.
struct TypedWeb {
  Type *from, *to;
  Types packTypes, unpackTypes;
  std::vector<unsigned> through = {}; ///< Without phi and select, which only pass a value on.
  std::vector<TypedPart> parts = {};
};

class WebClaims {
public:
  WebClaims(const language::WebProgram &web, const TypedWeb &typed, Refuter &refuter, const Module &module)
      : web(web), typed(typed), refuter(refuter), z3(refuter.z3), module(module) {}

  /// What a web holds for an old value is either exactly its pack, or anything that unpacks to it. Steps and sinks
  /// are sound if they all keep to one of the two.
  Outcome refute() {
    Outcome outcome = refuteRoundTrip();
    if (outcome.isRefuted())
      return outcome;
    Outcome ifExact = refuteParts();
    if (!ifExact.isRefuted()) {
      outcome.keepWorse(ifExact);
      return outcome;
    }
    isExact = false;
    Outcome ifLoose = refuteParts();
    if (ifLoose.isRefuted())
      ifLoose.counterExample =
          ifExact.counterExample + "\nnor may new values have stray bits: " + ifLoose.counterExample;
    outcome.keepWorse(ifLoose);
    return outcome;
  }

private:
  struct Converted {
    Term term;
    z3::expr isUndefined;
    std::vector<z3::expr> choices; ///< Of its freezes.
  };

  Converted convert(const Program &conversion, const Types &types, const Term &input) const {
    Symbolic run(z3, conversion, types, module);
    run.terms[conversion.input] = input;
    run.runReplace();
    return {*run.terms[conversion.replace.back().result], run.isUndefined, run.choices};
  }
  Converted pack(const Term &old) const { return convert(web.pack, typed.packTypes, old); }
  Converted unpack(const Term &held) const { return convert(web.unpack, typed.unpackTypes, held); }

  Term anyValueOf(const Type *type) const { return Semantics(z3).freshTerm(type->getScalarSizeInBits()); }

  Outcome refuteRoundTrip() {
    Term value = anyValueOf(typed.from);
    Converted packed = pack(value);
    Converted back = unpack(packed.term);
    Claim claim{z3.bool_val(true), value, back.term, z3.bool_val(false), packed.isUndefined || back.isUndefined};
    claim.inputs.push_back({"%in", value});
    claim.sourceName = "the value";
    claim.targetName = "its pack, unpacked,";
    return refuter.refute(claim);
  }

  Outcome refuteParts() {
    Outcome worst;
    auto isRefuted = [&](const std::string &name, Outcome outcome) {
      outcome.counterExample = name + ": " + outcome.counterExample;
      worst.keepWorse(std::move(outcome));
      return worst.isRefuted();
    };
    for (unsigned opcode : typed.through)
      if (isRefuted(std::string("through ") + Instruction::getOpcodeName(opcode), refuteThrough(opcode)))
        return worst;
    for (const TypedPart &part : typed.parts)
      if (isRefuted(nameOfPart(*part.program, part.isStep),
                    withAnyFlags(*part.program, [&](ArrayRef<unsigned> flags) { return refutePart(part, flags); })))
        return worst;
    return worst;
  }

  /// An old value, and what the web holds for it.
  std::pair<Term, Term> anyWebValue(const std::string &name, std::vector<Claim::Input> &inputs) const {
    Term given = anyValueOf(isExact ? typed.from : typed.to);
    inputs.push_back({name, given});
    return isExact ? std::pair(given, pack(given).term) : std::pair(unpack(given).term, given);
  }

  /// The source of `claim` is the old result of a member, and its target the new one.
  Outcome refuteMember(Claim claim) {
    if (isExact) {
      Converted packed = pack(claim.source);
      claim.source = packed.term;
      llvm::append_range(claim.sourceChoices, packed.choices);
    } else {
      Converted unpacked = unpack(claim.target);
      claim.target = unpacked.term;
      claim.isTargetUndefined = claim.isTargetUndefined || unpacked.isUndefined;
    }
    claim.sourceName = isExact ? "the old result, packed," : "the old result";
    claim.targetName = isExact ? "the new one" : "the new one, unpacked,";
    return refuter.refute(claim);
  }

  Outcome refuteThrough(unsigned opcode) {
    std::vector<Claim::Input> inputs;
    SmallVector<Term, 2> olds;
    SmallVector<Term, 2> helds;
    for (unsigned i = 0; i < (Instruction::isBinaryOp(opcode) ? 2U : 1U); ++i) {
      auto [old, held] = anyWebValue(i == 0 ? "%a" : "%b", inputs);
      olds.push_back(old);
      helds.push_back(held);
    }
    Semantics before(z3);
    Semantics after(z3);
    Term old = *before.run({opcode}, olds, typed.from->getScalarSizeInBits());
    Term made = *after.run({opcode}, helds, typed.to->getScalarSizeInBits());
    return refuteMember(
        {z3.bool_val(true), old, made, before.isUndefined, after.isUndefined, inputs, {}, before.choices});
  }

  Outcome refutePart(const TypedPart &part, ArrayRef<unsigned> flags) {
    const Program &program = *part.program;
    Symbolic run(z3, program, part.types, module);
    run.extraFlags = flags;
    std::vector<Claim::Input> inWeb;
    for (auto [old, view] : program.views)
      if (part.types[old] == typed.from)
        std::tie(run.terms[old], run.terms[view]) = anyWebValue(program.locals[old].name, inWeb);
    run.runMatch();
    for (auto [old, view] : program.views)
      run.terms[view] = run.terms[view].value_or(*run.terms[old]);
    z3::expr isSourceUndefined = std::exchange(run.isUndefined, z3.bool_val(false));
    std::vector<z3::expr> sourceChoices = run.choices;
    run.runReplace();
    Claim claim = refinementIn(run, isSourceUndefined);
    claim.inputs.insert(claim.inputs.begin(), inWeb.begin(), inWeb.end());
    claim.sourceChoices = sourceChoices;
    Outcome outcome = part.isStep ? refuteMember(claim) : refuter.refute(claim);
    // Only a part that matches `mul %a, %a` or its like can read an operand twice without a freeze.
    if (outcome.kind == Outcome::Kind::Holds && !UndefReads(run).readRepeatedly().empty())
      return {Outcome::Kind::HoldsUnlessUndef};
    return outcome;
  }

  const language::WebProgram &web;
  const TypedWeb &typed;
  Refuter &refuter;
  z3::context &z3;
  const Module &module;
  bool isExact = true;
};

} // namespace irrewrite::detail::tools

// Proves that a web rule's unpack inverts its pack, and that its steps and sinks agree with them.
#pragma once

#include "refuter.h"

#include <irrewrite/language/retype_web.h>

namespace irrewrite::tools {

class WebProver : Refuter {
public:
  using Refuter::Refuter;

  Verdict prove(const language::WebProgram &web) {
    Verdict verdict = atEachTyping(web.types, [&](const Types &types) {
      Symbolic where(z3, web.types, types, module);
      Type *from = types[web.types.from];
      Type *to = types[web.types.to];
      if (from != to && where.runMatch())
        proveWeb(web, from, to);
    });
    for (const Program &part : llvm::concat<const Program>(web.steps, web.sinks))
      if (verdict.kind == Verdict::Kind::Proved && !provedParts.count(&part))
        return {Verdict::Kind::Unproved, std::string("its step or sink for ") +
                                             Instruction::getOpcodeName(part.match[0].operation.opcode) +
                                             " applies to no scalar integer type that was tried"};
    return verdict;
  }

private:
  /// What a web holds for an old value is either exactly its pack, or anything that unpacks to it. Steps and sinks
  /// are sound if they all keep to one of the two.
  void proveWeb(const language::WebProgram &web, Type *from, Type *to) {
    Semantics maker(z3);
    Term value{maker.fresh(from->getScalarSizeInBits() ? from->getScalarSizeInBits() : 1), maker.fresh(1) == 1};
    z3::expr isUndefined = z3.bool_val(false);
    auto convert = [&](const Program &conversion, const Term &input) -> std::optional<Term> {
      Symbolic run(z3, conversion, webTypes(conversion, from, to), module);
      run.terms[conversion.input] = input;
      if (!keep(run, run.runMatch() && run.runReplace() && !run.applies().simplify().is_false()))
        return std::nullopt;
      isUndefined = isUndefined || run.isUndefined;
      lastChoices = run.choices;
      return run.terms[conversion.replace.back().result];
    };
    std::optional<Term> packed = convert(web.pack, value);
    std::optional<Term> back = packed ? convert(web.unpack, *packed) : std::nullopt;
    if (!back)
      return;
    counterExample = refute({z3.bool_val(true),
                             value,
                             *back,
                             z3.bool_val(false),
                             isUndefined,
                             {{"%in", value}},
                             {},
                             {},
                             "the value",
                             "its pack, unpacked,"});
    if (counterExample)
      return;
    Conversions conversions{[&](const Term &old) { return *convert(web.pack, old); },
                            [&](const Term &wide) { return *convert(web.unpack, wide); }, from, to};
    std::optional<std::string> ifExact = refuteParts(web, conversions, /*isExact=*/true);
    if (std::optional<std::string> ifLoose = ifExact ? refuteParts(web, conversions, /*isExact=*/false) : std::nullopt)
      counterExample = *ifExact + "\nnor may new values have stray bits: " + *ifLoose;
  }

  struct Conversions {
    std::function<Term(const Term &)> pack, unpack;
    Type *from, *to;
  };

  static Types webTypes(const Program &part, Type *from, Type *to) {
    Types types(part.slots.size());
    types[part.from] = from;
    types[part.to] = to;
    return types;
  }

  std::optional<std::string> refuteParts(const language::WebProgram &web, const Conversions &convert, bool isExact) {
    std::optional<std::string> found;
    for (unsigned opcode : web.through)
      if (opcode != Instruction::PHI && opcode != Instruction::Select)
        if (std::optional<std::string> example = refuteThrough(opcode, convert, isExact))
          return std::string("through ") + Instruction::getOpcodeName(opcode) + ": " + *example;
    for (const auto *parts : {&web.steps, &web.sinks})
      for (const Program &part : *parts) {
        Types given = webTypes(part, convert.from, convert.to);
        const Line &line = part.match[0];
        // The web reaches a step by its result, and a sink by any operand.
        for (SlotId slot : parts == &web.steps ? SmallVector<SlotId, 3>{line.result}
                                               : llvm::to_vector<3>(llvm::make_first_range(part.views))) {
          Types start = given;
          start[slot] = convert.from;
          for (ArrayRef<unsigned> widths : {ArrayRef<unsigned>(usualWidths), ArrayRef<unsigned>(oddWidths)}) {
            size_t provedBefore = provedClaims;
            forEachTyping(part, start, widths, module, [&](const Types &types) {
              withAnyFlags(part, [&](ArrayRef<unsigned> flags) {
                found = found ? found : refutePart(part, types, flags, parts == &web.steps, convert, isExact);
              });
              return !found;
            });
            if (found)
              return (parts == &web.steps ? "step " : "sink ") +
                     std::string(Instruction::getOpcodeName(line.operation.opcode)) + ": " + *found;
            if (provedClaims > provedBefore) {
              provedParts.insert(&part);
              break;
            }
          }
        }
      }
    return found;
  }

  /// An old value, and what the web holds for it.
  std::pair<Term, Term> anyWebValue(const Conversions &convert, bool isExact, Claim &claim, const std::string &name) {
    Semantics maker(z3);
    Term given{maker.fresh((isExact ? convert.from : convert.to)->getIntegerBitWidth()), maker.fresh(1) == 1};
    claim.inputs.emplace_back(name, given);
    return isExact ? std::pair(given, convert.pack(given)) : std::pair(convert.unpack(given), given);
  }

  Claim blankClaim() {
    Term none{z3.bv_val(0, 1), z3.bool_val(false)};
    return {z3.bool_val(true), none, none, z3.bool_val(false), z3.bool_val(false), {}};
  }

  std::optional<std::string> refuteStep(Claim &claim, const Term &old, const Term &made, const Conversions &convert,
                                        bool isExact) {
    claim.source = isExact ? convert.pack(old) : old;
    if (isExact)
      llvm::append_range(claim.sourceChoices, lastChoices);
    claim.target = isExact ? made : convert.unpack(made);
    claim.sourceName = isExact ? "the old result, packed," : "the old result";
    claim.targetName = isExact ? "the new one" : "the new one, unpacked,";
    return refute(claim);
  }

  std::optional<std::string> refuteThrough(unsigned opcode, const Conversions &convert, bool isExact) {
    Claim claim = blankClaim();
    auto [a, wideA] = anyWebValue(convert, isExact, claim, "%a");
    SmallVector<Term, 2> olds{a};
    SmallVector<Term, 2> wides{wideA};
    if (Instruction::isBinaryOp(opcode)) {
      auto [b, wideB] = anyWebValue(convert, isExact, claim, "%b");
      olds.push_back(b);
      wides.push_back(wideB);
    }
    Semantics before(z3);
    Semantics after(z3);
    std::optional<Term> old = before.run({opcode}, olds, convert.from->getIntegerBitWidth());
    std::optional<Term> made = after.run({opcode}, wides, convert.to->getIntegerBitWidth());
    if (!old || !made) {
      unknown = std::string("it goes through ") + Instruction::getOpcodeName(opcode);
      return std::nullopt;
    }
    claim.isSourceUndefined = before.isUndefined;
    claim.isTargetUndefined = after.isUndefined;
    claim.sourceChoices = before.choices;
    return refuteStep(claim, *old, *made, convert, isExact);
  }

  std::optional<std::string> refutePart(const Program &part, const Types &types, ArrayRef<unsigned> flags, bool isStep,
                                        const Conversions &convert, bool isExact) {
    Claim claim = blankClaim();
    Symbolic run(z3, part, types, module);
    run.extraFlags = flags;
    part.typeViews(run.types);
    for (auto [old, view] : part.views) {
      if (types[old] == convert.from)
        std::tie(run.terms[old], run.terms[view]) = anyWebValue(convert, isExact, claim, part.slots[old].name);
    }
    if (!keep(run, run.runMatch()))
      return std::nullopt;
    for (auto [old, view] : part.views)
      run.terms[view] = run.terms[view].value_or(*run.terms[old]);
    claim.isSourceUndefined = std::exchange(run.isUndefined, z3.bool_val(false));
    if (!keep(run, run.runReplace()))
      return std::nullopt;
    listInputs(run, claim);
    claim.applies = run.applies();
    claim.isTargetUndefined = run.isUndefined;
    claim.source = *run.terms[part.root()];
    claim.target = *run.terms[part.replace.back().result];
    return isStep ? refuteStep(claim, Term(claim.source), Term(claim.target), convert, isExact) : refute(claim);
  }

  llvm::SmallPtrSet<const Program *, 8> provedParts;
  std::vector<z3::expr> lastChoices; ///< Of the freezes in the last pack or unpack.
};

} // namespace irrewrite::tools

// Proves that a rule's replacement refines its match, or finds a case where it does not.
#pragma once

#include "symbolic.h"

#include <irrewrite/config/language/retype_web.h>

#include <chrono>
#include <set>

namespace irrewrite::tools {

struct Verdict {
  enum class Kind { Proved, Unproved, Unsound };

  Kind kind;
  std::string detail;
};

/// `target` must refine `source` wherever `applies`.
struct Claim {
  z3::expr applies;
  Term source, target;
  z3::expr isSourceUndefined, isTargetUndefined;
  std::vector<std::pair<std::string, Term>> inputs;
  std::vector<z3::expr> constants = {};     ///< Worth trying one by one, if they can have few values.
  std::vector<z3::expr> sourceChoices = {}; ///< The source may make these as suits the target.
  std::string sourceName = "the match", targetName = "the replacement";
};

/// One for each rule: it keeps the time, and what has been found out so far.
class Prover {
public:
  explicit Prover(const Module &module) : module(module) {}

  static constexpr std::array<unsigned, 5> usualWidths{8, 1, 16, 32, 64};
  /// For a rule that allows none of the usual ones.
  static constexpr std::array<unsigned, 5> oddWidths{3, 7, 13, 24, 48};

  Verdict prove(const Program &program) {
    if (program.replace.empty() || !program.match.back().hasResult)
      return {Verdict::Kind::Unproved, "its root has no result"};
    return atEachTyping(program, [&](const Types &types) { proveWithAnyFlags(program, types, {}); });
  }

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

  /// Whether `formula` is found to have no solution in the time that is left.
  bool isImpossible(const z3::expr &formula) { return solve(formula) == z3::unsat; }

  z3::context z3;

private:
  using Clock = std::chrono::steady_clock;

  Verdict atEachTyping(const Program &program, function_ref<void(const Types &)> prove) {
    for (ArrayRef<unsigned> widths : {ArrayRef<unsigned>(usualWidths), ArrayRef<unsigned>(oddWidths)})
      if (provedWidths.empty() && !counterExample && unknown.empty())
        forEachTyping(program, {}, widths, module, [&](const Types &types) {
          prove(types);
          if (Clock::now() > deadline)
            unknown = "the time ran out";
          return !counterExample && unknown.empty();
        });
    if (counterExample)
      return {Verdict::Kind::Unsound, *counterExample};
    std::string widths =
        llvm::join(llvm::map_range(provedWidths, [](unsigned bits) { return "i" + std::to_string(bits); }), ", ");
    if (unknown.empty() && !widths.empty())
      return {Verdict::Kind::Proved, widths};
    return {Verdict::Kind::Unproved, unknown.empty() ? "it applies to no scalar integer type that was tried" : unknown};
  }

  bool keep(const Symbolic &run, bool succeeded) {
    if (unknown.empty())
      unknown = run.unknown;
    return succeeded;
  }

  static void listInputs(const Symbolic &run, Claim &claim) {
    bool isHard = llvm::any_of(llvm::concat<const Line>(run.program.match, run.program.replace), [](const Line &line) {
      return line.operation.opcode == Instruction::Mul || Instruction::isIntDivRem(line.operation.opcode);
    });
    for (SlotId slot : run.inputs) {
      claim.inputs.emplace_back(run.program.slots[slot].name, *run.terms[slot]);
      if (isHard && run.program.slots[slot].role == language::Slot::Role::Integer)
        claim.constants.push_back(run.terms[slot]->value);
    }
  }

  /// A matched line that `flags(...)` reads may have any flags besides the written ones, whatever the others have.
  void proveWithAnyFlags(const Program &program, const Types &types, std::vector<unsigned> chosen) {
    if (chosen.size() == program.match.size())
      return provePattern(program, types, chosen);
    const Line &line = program.match[chosen.size()];
    bool isRead = llvm::any_of(program.replace,
                               [&](const Line &made) { return llvm::is_contained(made.flagsFrom, line.result); });
    unsigned open = isRead ? flagsFor(line.operation.opcode) & ~Flag::OfMemory & ~line.operation.flags : 0;
    chosen.push_back(0);
    do {
      proveWithAnyFlags(program, types, chosen);
      chosen.back() = (chosen.back() - open) & open; // The next subset.
    } while (chosen.back() != 0 && !counterExample && unknown.empty());
  }

  void provePattern(const Program &program, const Types &types, ArrayRef<unsigned> extraFlags) {
    Symbolic run(z3, program, types, module);
    run.extraFlags = extraFlags;
    if (!keep(run, run.runMatch()))
      return;
    z3::expr isSourceUndefined = std::exchange(run.isUndefined, z3.bool_val(false));
    // An inner freeze may have other uses, which fix its value. The root's is the rule's to choose.
    std::vector<z3::expr> choices;
    if (program.match.back().operation.opcode == Instruction::Freeze)
      choices.push_back(run.choices.back());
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
              found = refutePart(part, types, parts == &web.steps, convert, isExact);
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

  std::optional<std::string> refutePart(const Program &part, const Types &types, bool isStep,
                                        const Conversions &convert, bool isExact) {
    Claim claim = blankClaim();
    Symbolic run(z3, part, types, module);
    for (auto [old, view] : part.views) {
      run.types[view] = types[old] == convert.from ? convert.to : types[old];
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

  z3::check_result solve(const z3::expr &formula, bool hasQuantifier = false) {
    auto left = std::chrono::duration_cast<std::chrono::milliseconds>(deadline - Clock::now()).count();
    z3::expr simple = formula.simplify();
    if (simple.is_false() || left <= 0)
      return simple.is_false() ? z3::unsat : z3::unknown;
    z3::solver solver =
        hasQuantifier ? z3::solver(z3) : (z3::tactic(z3, "simplify") & z3::tactic(z3, "qfbv")).mk_solver();
    z3::params limits(z3);
    limits.set("timeout", static_cast<unsigned>(left));
    solver.set(limits);
    solver.add(simple);
    z3::check_result result = solver.check();
    if (result == z3::sat)
      model = solver.get_model();
    return result;
  }

  /// The formula for each value that the constants can have, if there are few: a solver does far better on a division
  /// by a known number. Otherwise the formula itself.
  std::vector<z3::expr> casesOf(const Claim &claim, const z3::expr &formula) {
    z3::solver values(z3, z3::solver::simple());
    values.add(claim.applies.simplify());
    std::vector<z3::expr> cases;
    while (!claim.constants.empty() && cases.size() <= 64 && Clock::now() < deadline) {
      if (z3::check_result found = values.check(); found != z3::sat)
        return found == z3::unsat ? cases : std::vector<z3::expr>{formula};
      z3::expr_vector from(z3);
      z3::expr_vector to(z3);
      z3::expr isThis = z3.bool_val(true);
      for (const z3::expr &constant : claim.constants) {
        from.push_back(constant);
        to.push_back(values.get_model().eval(constant, /*model_completion=*/true));
        isThis = isThis && constant == to.back();
      }
      cases.push_back(z3::expr(formula).substitute(from, to) && isThis);
      values.add(!isThis);
    }
    return {formula};
  }

  std::optional<std::string> refute(const Claim &claim) {
    z3::expr differs = claim.isTargetUndefined ||
                       (!claim.source.isPoison && (claim.target.isPoison || claim.source.value != claim.target.value));
    for (const z3::expr &choice : claim.sourceChoices)
      differs = z3::forall(choice, differs);
    z3::expr noPoison = z3.bool_val(true);
    for (const auto &input : claim.inputs)
      noPoison = noPoison && !input.second.isPoison;
    if (isImpossible(claim.applies))
      return std::nullopt;
    bool hasQuantifier = !claim.sourceChoices.empty();
    for (const z3::expr &formula : casesOf(claim, claim.applies && !claim.isSourceUndefined && differs)) {
      z3::check_result result = solve(formula, hasQuantifier);
      if (result == z3::sat) {
        // A case without poison is easier to follow, if there is one.
        solve(formula && noPoison, hasQuantifier);
        return describe(claim);
      }
      if (result == z3::unknown) {
        unknown = "the time ran out";
        return std::nullopt;
      }
    }
    ++provedClaims;
    provedWidths.insert(Semantics::width(claim.inputs.empty() ? claim.source.value : claim.inputs[0].second.value));
    return std::nullopt;
  }

  std::string describe(const Claim &claim) const {
    auto holds = [&](const z3::expr &condition) { return model->eval(condition, /*model_completion=*/true).is_true(); };
    auto show = [&](const Term &term) {
      APInt value = *Semantics::known(model->eval(term.value, /*model_completion=*/true));
      std::string digits =
          value.getBitWidth() == 1 ? (value.isOne() ? "true" : "false") : llvm::toString(value, 10, /*Signed=*/true);
      return "i" + std::to_string(value.getBitWidth()) + " " + (holds(term.isPoison) ? "poison" : digits);
    };
    SmallVector<std::string> inputs;
    for (const auto &[name, term] : claim.inputs)
      inputs.push_back(name + " = " + show(term));
    return (inputs.empty() ? "" : "with " + llvm::join(inputs, ", ") + ", ") + claim.sourceName + " is " +
           show(claim.source) + " but " + claim.targetName +
           (holds(claim.isTargetUndefined) ? " has undefined behaviour" : " is " + show(claim.target));
  }

  const Module &module;
  Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(4500);
  std::optional<z3::model> model;
  std::set<unsigned> provedWidths;
  size_t provedClaims = 0;
  llvm::SmallPtrSet<const Program *, 8> provedParts;
  std::optional<std::string> counterExample;
  std::string unknown;
};

} // namespace irrewrite::tools

// Looks for a case against a claim, within the time that one rule has.
#pragma once

#include "symbolic.h"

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
class Refuter {
public:
  explicit Refuter(const Module &module) : module(module) {}

  static constexpr std::array<unsigned, 5> usualWidths{8, 1, 16, 32, 64};
  /// For a rule that allows none of the usual ones.
  static constexpr std::array<unsigned, 5> oddWidths{3, 7, 13, 24, 48};

  z3::context z3;

  /// Whether `formula` is found to have no solution in the time that is left.
  bool isImpossible(const z3::expr &formula) { return solve(formula) == z3::unsat; }

protected:
  Verdict atEachTyping(const Program &program, function_ref<void(const Types &)> prove) {
    for (ArrayRef<unsigned> widths : {ArrayRef<unsigned>(usualWidths), ArrayRef<unsigned>(oddWidths)})
      if (provedWidths.empty() && !counterExample && unknown.empty())
        forEachTyping(program, {}, widths, module, [&](const Types &types) {
          prove(types);
          if (Clock::now() > deadline)
            unknown = "the time ran out";
          return !counterExample && unknown.empty();
        });
    if (counterExample && asksHost)
      return {Verdict::Kind::Unproved, "it is right only if the host rules out that, " + *counterExample};
    if (counterExample)
      return {Verdict::Kind::Unsound, *counterExample};
    std::string widths =
        llvm::join(llvm::map_range(provedWidths, [](unsigned bits) { return "i" + std::to_string(bits); }), ", ");
    if (unknown.empty() && !widths.empty())
      return {Verdict::Kind::Proved, widths};
    return {Verdict::Kind::Unproved, unknown.empty() ? "it applies to no scalar integer type that was tried" : unknown};
  }

  /// A matched line that `flags(...)` reads may have any flags besides the written ones, whatever the others have.
  void withAnyFlags(const Program &program, function_ref<void(ArrayRef<unsigned>)> prove,
                    std::vector<unsigned> chosen = {}) {
    if (chosen.size() == program.match.size())
      return prove(chosen);
    const Line &line = program.match[chosen.size()];
    bool isRead = llvm::any_of(program.replace,
                               [&](const Line &made) { return llvm::is_contained(made.flagsFrom, line.result); });
    unsigned open = isRead ? flagsFor(line.operation.opcode) & ~Flag::OfMemory & ~line.operation.flags : 0;
    chosen.push_back(0);
    do {
      withAnyFlags(program, prove, chosen);
      chosen.back() = (chosen.back() - open) & open; // The next subset.
    } while (chosen.back() != 0 && !counterExample && unknown.empty());
  }

  bool keep(const Symbolic &run, bool succeeded) {
    if (unknown.empty())
      unknown = run.unknown;
    for (const language::Condition &condition : run.program.conditions)
      asksHost |= condition.expression.any([](const language::Expression &part) { return part.host != nullptr; });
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

  /// A case against `claim`. Without one, it is either proved or `unknown`.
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

  const Module &module;
  size_t provedClaims = 0;
  std::optional<std::string> counterExample;
  std::string unknown; ///< Why something could not be decided.

private:
  using Clock = std::chrono::steady_clock;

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
    if (z3::expr isVector = model->eval(Symbolic::vectorBit(claim.applies.ctx()) == 1); isVector.is_true())
      inputs.push_back(
          "vectors of " +
          llvm::toString(*Semantics::known(model->eval(Symbolic::laneCount(claim.applies.ctx()), true)), 10, false) +
          " lanes");
    return (inputs.empty() ? "" : "with " + llvm::join(inputs, ", ") + ", ") + claim.sourceName + " is " +
           show(claim.source) + " but " + claim.targetName +
           (holds(claim.isTargetUndefined) ? " has undefined behaviour" : " is " + show(claim.target));
  }

  Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(4500);
  bool asksHost = false;
  std::optional<z3::model> model;
  std::set<unsigned> provedWidths;
};

} // namespace irrewrite::tools

// Looks for a case against a claim, within a limit on the solver's work.
//
// The limit is Z3's resource count. Unlike the time that a proof takes, that is the same on a busy machine.
#pragma once

#include "gates.h"

namespace irrewrite::detail::tools {

inline constexpr unsigned defaultEffort = 10000000;

/// `target` must refine `source` wherever `applies`.
struct Claim {
  struct Input {
    std::string name;
    Term term;
    bool isUndef = false;
  };

  z3::expr applies;
  Term source, target;
  z3::expr isSourceUndefined, isTargetUndefined;
  std::vector<Input> inputs = {};
  std::vector<z3::expr> constants = {};     ///< Worth trying one by one, if they can have few values.
  std::vector<z3::expr> sourceChoices = {}; ///< The source may make these as suits the target.
  std::string sourceName = "the match", targetName = "the replacement";
};

struct Outcome {
  /// From best to worst, for a rule that has several claims.
  enum class Kind { NeverApplies, Holds, HoldsUnlessUndef, OutOfEffort, Refuted };

  Kind kind = Kind::NeverApplies;
  std::string counterExample = {};

  bool isRefuted() const { return kind == Kind::Refuted; }

  void keepWorse(Outcome other) {
    if (other.kind > kind)
      *this = std::move(other);
  }
};

/// One for each rule. Each question to the solver may use up `effort`. Once one has, those at wider types probably will
/// too, so the later ones get half as much each time. That is still enough for most counter-examples.
class Refuter {
public:
  explicit Refuter(unsigned effort) : effort(effort), allowance(effort) {}

  z3::context z3;

  /// Whether `formula` is found to have no solution.
  bool isImpossible(const z3::expr &formula) { return solve(formula) == z3::unsat; }

  Outcome refute(const Claim &claim) {
    z3::expr differs = claim.isTargetUndefined ||
                       (!claim.source.isPoison && (claim.target.isPoison || claim.source.value != claim.target.value));
    z3::expr fails = !claim.isSourceUndefined && differs;
    for (const z3::expr &choice : claim.sourceChoices)
      fails = z3::forall(choice, fails);
    z3::expr noPoison = z3.bool_val(true);
    for (const Claim::Input &input : claim.inputs)
      noPoison = noPoison && !input.term.isPoison;
    if (isImpossible(claim.applies))
      return {};
    std::vector<z3::expr> cases = casesOf(claim, claim.applies && fails);
    Question question = cases.size() > 1 ? Question::OneOfMany : Question::Whole;
    if (!claim.sourceChoices.empty())
      question = Question::Quantified;
    for (const z3::expr &formula : cases) {
      z3::check_result result = solve(formula, question);
      if (result == z3::sat) {
        // A case without poison is easier to follow, if there is one.
        solve(formula && noPoison, question);
        return {Outcome::Kind::Refuted, describe(claim)};
      }
      if (result == z3::unknown) {
        allowance = std::max({allowance / 2, effort / 64, 1U});
        return {Outcome::Kind::OutOfEffort};
      }
    }
    return {Outcome::Kind::Holds};
  }

private:
  enum class Question { Whole, OneOfMany, Quantified };

  z3::solver solverFor(Question question) {
    if (question == Question::Quantified)
      return {z3, z3::solver::simple()};
    // Preparing a formula pays off for a hard one, and takes longer than solving an easy one.
    return question == Question::OneOfMany ? z3::solver(z3, "QF_FD") : preparingSolver.mk_solver();
  }

  z3::check_result solve(const z3::expr &formula, Question question = Question::Whole) {
    z3::expr simple = formula.simplify();
    if (simple.is_false())
      return z3::unsat;
    if (isTooLarge(simple))
      return z3::unknown;
    z3::solver solver = solverFor(question);
    solver.add(simple);
    z3::check_result result = checkWithinLimit(solver);
    if (result == z3::sat)
      model = solver.get_model();
    return result;
  }

  bool isTooLarge(const z3::expr &formula) const {
    constexpr uint64_t effortPerGate = 20;
    return gatesOfArithmetic(formula) * effortPerGate > effort;
  }

  z3::check_result checkWithinLimit(z3::solver &solver) const {
    solver.set("rlimit", allowance);
    return solver.check();
  }

  /// The formula for each value that the constants can have, if there are few: a solver does far better on a division
  /// by a known number. Otherwise the formula itself.
  std::vector<z3::expr> casesOf(const Claim &claim, const z3::expr &formula) {
    if (claim.constants.empty() || isTooLarge(claim.applies.simplify()))
      return {formula};
    // Enough for each power of two.
    size_t mostCases = std::min(Semantics::width(claim.constants[0]), 256U) + 1;
    z3::solver values = solverFor(Question::OneOfMany);
    values.add(claim.applies.simplify());
    std::vector<z3::expr> cases;
    while (cases.size() <= mostCases) {
      if (z3::check_result found = checkWithinLimit(values); found != z3::sat)
        return found == z3::unsat ? cases : std::vector<z3::expr>{formula};
      z3::expr_vector from(z3);
      z3::expr_vector to(z3);
      z3::expr isThis = z3.bool_val(true);
      z3::model found = values.get_model();
      for (const z3::expr &constant : claim.constants) {
        from.push_back(constant);
        to.push_back(found.eval(constant, /*model_completion=*/true));
        isThis = isThis && constant == to.back();
      }
      cases.push_back(z3::expr(formula).substitute(from, to) && isThis);
      values.add(!isThis);
    }
    return {formula};
  }

  bool holds(const z3::expr &condition) const { return model->eval(condition, /*model_completion=*/true).is_true(); }

  std::string show(const Term &term, bool isUndef = false) const {
    APInt value = *Semantics::known(model->eval(term.value, /*model_completion=*/true));
    std::string type = "i" + std::to_string(value.getBitWidth()) + " ";
    if (holds(term.isPoison))
      return type + "poison";
    if (isUndef)
      return type + "undef";
    if (value.getBitWidth() == 1)
      return type + (value.isOne() ? "true" : "false");
    return type + llvm::toString(value, 10, /*Signed=*/true);
  }

  std::string describe(const Claim &claim) const {
    SmallVector<std::string> inputs;
    for (const Claim::Input &input : claim.inputs)
      inputs.push_back(input.name + " = " + show(input.term, input.isUndef));
    return (inputs.empty() ? "" : "with " + llvm::join(inputs, ", ") + ", ") + claim.sourceName + " is " +
           show(claim.source) + " but " + claim.targetName +
           (holds(claim.isTargetUndefined) ? " has undefined behaviour" : " is " + show(claim.target));
  }

  z3::tactic preparingSolver = z3::tactic(z3, "simplify") & z3::tactic(z3, "qfbv");
  unsigned effort;
  unsigned allowance; ///< For the next question. Never 0, which to Z3 means no limit.
  std::optional<z3::model> model;
};

} // namespace irrewrite::detail::tools

// A rule has two halves. `match` reads IR and returns nothing, a refusal or a plan. `apply` carries a plan out and
// cannot fail. Derive from InstructionRule, FunctionRule or ModuleRule, by what `match` looks at.
#pragma once

#include "irrewrite/rewrite/rewriter.h"
#include "irrewrite/strategy/context.h"
#include "irrewrite/strategy/rule_interface.h"
#include "irrewrite/support/result.h"

namespace irrewrite {

template <class Plan> struct Match {
  Match() = default;
  Match(Plan plan) : plan(std::move(plan)) {}
  Match(Refusal refusal) : refusal(std::move(refusal)) {}

  std::optional<Plan> plan;
  std::optional<Refusal> refusal;
  bool asksForAnotherTurn = false;

  /// Among other matches: their plans only prepare, so the rule must look again, even under `once`.
  static Match again() {
    Match match;
    match.asksForAnotherTurn = true;
    return match;
  }
};

template <class Plan> using Matches = std::vector<Match<Plan>>;

} // namespace irrewrite

namespace irrewrite::detail {

/// One turn of one rule: what it may look at, and where its results go.
class Turn {
public:
  explicit Turn(Context &context) : context(context) {}
  virtual ~Turn() = default;

  Context &context;
  Function *function = nullptr; ///< Null for a module rule.
  ArrayRef<Value *> seeds;      ///< For an instruction rule, its root.

  /// Whether the rule's `functions` and `optnone` let it change `candidate`.
  virtual bool mayChange(const Function &candidate) const = 0;
  virtual void refuse(Refusal refusal) = 0;
  virtual void rewrite(function_ref<void(Rewriter &)> apply) = 0;
  /// A plan went stale, and must be found again.
  virtual void retry() = 0;
};

template <class Plan> class PlanningRule : public Rule {
public:
  virtual void apply(Plan &plan, Rewriter &rewriter) const = 0;

  /// The plans of one `match` are applied in order. One that an earlier one has outdated is dropped and found again.
  virtual bool isCurrent(const Plan & /*plan*/) const { return true; }

protected:
  void settle(Match<Plan> &match, Turn &turn) const {
    if (match.plan && isCurrent(*match.plan))
      turn.rewrite([&](Rewriter &rewriter) { apply(*match.plan, rewriter); });
    else if (match.plan || match.asksForAnotherTurn)
      turn.retry();
    else if (match.refusal)
      turn.refuse(std::move(*match.refusal));
  }

  /// Refusals go first, while the values that they name are sure to exist.
  void settle(Matches<Plan> matches, Turn &turn) const {
    for (bool plans : {false, true})
      for (Match<Plan> &match : matches)
        if (match.plan.has_value() == plans)
          settle(match, turn);
  }
};

} // namespace irrewrite::detail

namespace irrewrite {

template <class Plan> class InstructionRule : public detail::PlanningRule<Plan> {
public:
  virtual Match<Plan> match(Instruction &root, Context &context) const = 0;

  /// Every instruction, unless a rule narrows it.
  std::vector<Trigger> triggers() const override {
    std::vector<Trigger> all;
    for (unsigned opcode = 1; opcode < Instruction::OtherOpsEnd; ++opcode)
      all.push_back({opcode});
    return all;
  }

  detail::Scope scope() const final { return detail::Scope::Instruction; }
  void take(detail::Turn &turn) const final {
    Match<Plan> found = match(*cast<Instruction>(turn.seeds.front()), turn.context);
    this->settle(found, turn);
  }
};

template <class Plan> class FunctionRule : public detail::PlanningRule<Plan> {
public:
  /// `seeds` are in program order.
  virtual Matches<Plan> match(Function &function, ArrayRef<Value *> seeds, Context &context) const = 0;

  detail::Scope scope() const final { return detail::Scope::Function; }
  void take(detail::Turn &turn) const final { this->settle(match(*turn.function, turn.seeds, turn.context), turn); }
};

template <class Plan> class ModuleRule : public detail::PlanningRule<Plan> {
public:
  /// `functions` are the definitions that the rule may change.
  virtual Matches<Plan> match(Module &module, ArrayRef<Function *> functions, Context &context) const = 0;

  detail::Scope scope() const final { return detail::Scope::Module; }
  void take(detail::Turn &turn) const final {
    std::vector<Function *> functions;
    for (Function &function : turn.context.module())
      if (!function.isDeclaration() && turn.mayChange(function))
        functions.push_back(&function);
    this->settle(match(turn.context.module(), functions, turn.context), turn);
  }
};

} // namespace irrewrite

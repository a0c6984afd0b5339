// Runs a rule set on a module or a function.
#pragma once

#include "irrewrite/strategy/detail/sweeper.h"

namespace irrewrite {

/// Runs one stage. Each module rule is a *part* of it, and all other rules together are one more, in the place of the
/// first of them. The parts take turns until none has work.
class StageRunner {
public:
  /// With `only` set, no other function is touched.
  StageRunner(const RuleSet::Stage &stage, Session &session, Function *only)
      : stage(stage), session(session), only(only), sweeper(stage, session) {
    bool hasSweep = false;
    for (unsigned rule : stage.rules) {
      if (session.set.rules()[rule].rule->scope() == Scope::Module)
        parts.push_back({rule, {}});
      else if (!std::exchange(hasSweep, true))
        parts.push_back({std::nullopt, {}});
    }
  }

  void run() {
    size_t settled = 0;
    for (size_t next = 0; settled < parts.size() && !session.hasStopped(); next = (next + 1) % parts.size()) {
      Part &part = parts[next];
      part.refusals.clear();
      bool changed = part.moduleRule ? runModuleRule(part) : sweepFunctions(part);
      if (!changed || !stage.toFixpoint) {
        ++settled;
        continue;
      }
      // Sweeps end at their own fixpoint; a module rule has to look again.
      settled = part.moduleRule ? 0 : 1;
      chargeRound();
    }
    for (Part &part : parts)
      for (RefusalRecord &refusal : part.refusals) {
        session.report.rules[refusal.rule].refused += !refusal.isNearMiss;
        (refusal.isNearMiss ? session.report.nearMisses : session.report.refusals).push_back(std::move(refusal));
      }
  }

private:
  static constexpr uint64_t maxRounds = 64;

  struct Part {
    std::optional<unsigned> moduleRule;
    std::vector<RefusalRecord> refusals;
  };

  bool sweepFunctions(Part &part) {
    if (only)
      return !only->isDeclaration() && sweeper.run(*only, part.refusals);
    bool changed = false;
    for (Function &function : session.context.module())
      if (!function.isDeclaration() && !session.hasStopped())
        changed |= sweeper.run(function, part.refusals);
    return changed;
  }

  bool runModuleRule(Part &part) {
    for (uint64_t turns = 0; !session.hasStopped(); ++turns) {
      part.refusals.clear();
      Session::TurnResult turn = session.give(*part.moduleRule, nullptr, {}, nullptr, part.refusals);
      session.driver.journal.releaseErased();
      if (!turn.needsAnother())
        return turn.rewrote || turns > 0;
      if (turns == session.context.options().budgetBase)
        session.report.error = "no fixpoint for the module: rule " + inQuotes(session.context.rule) +
                               " still asks for another turn after " + std::to_string(turns);
    }
    return true;
  }

  /// Counts a round in which the module changed as one rewrite for each rule that took part.
  void chargeRound() {
    appliedBefore.resize(session.report.rules.size());
    for (unsigned rule : stage.rules)
      if (std::exchange(appliedBefore[rule], session.report.rules[rule].applied) != session.report.rules[rule].applied)
        budget.chargeRewrite(rule);
    // Most stages are done after one round of each part. Parts that undo each other can double the module in each.
    if (++rounds <= parts.size() || session.hasStopped())
      return;
    uint64_t size = instructionCount(session.context.module());
    settledSize = settledSize.value_or(size);
    if (rounds > maxRounds * parts.size() || size > 4 * *settledSize + session.context.options().budgetBase)
      session.report.error = "no fixpoint for the module: " + budget.blame(session.report);
  }

  const RuleSet::Stage &stage;
  Session &session;
  Function *only;
  Sweeper sweeper;
  std::vector<Part> parts;
  std::vector<uint64_t> appliedBefore;
  Budget budget;
  uint64_t rounds = 0;
  std::optional<uint64_t> settledSize;
};

inline Report runStages(const RuleSet &set, Module &module, Function *only, const RunOptions &options) {
  Context context(module, options);
  Session session(set, context);
  for (const RuleSet::Stage &stage : set.stages())
    for (unsigned rule : stage.rules)
      if (only && set.rules()[rule].rule->scope() == Scope::Module)
        session.report.error = "rule " + inQuotes(set.rules()[rule].name) + " runs on a module, not on one function";
  for (const RuleSet::Stage &stage : set.stages())
    if (session.report.succeeded() && !session.hasStopped())
      StageRunner(stage, session, only).run();
  if (!only)
    session.driver.journal.eraseUnusedIntrinsics();
  for (size_t rule = 0; rule < set.rules().size(); ++rule)
    session.report.rules[rule].output = set.rules()[rule].rule->output(context);
  return std::move(session.report);
}

/// The IR is valid afterwards, whether or not the report says that the run succeeded.
inline Report run(const RuleSet &set, Module &module, const RunOptions &options = {}) {
  return runStages(set, module, nullptr, options);
}

/// Changes the code of `function` alone; its callers may lose attributes that no longer hold.
/// A set with a module rule fails, and changes nothing.
inline Report run(const RuleSet &set, Function &function, const RunOptions &options = {}) {
  return runStages(set, *function.getParent(), &function, options);
}

} // namespace irrewrite

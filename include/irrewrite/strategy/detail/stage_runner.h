// Runs one stage. Its *players* take turns until none has work. Each module rule is a player. All other rules together
// are one more, which sweeps the functions, and has its turn where the first of them stands in the stage.
#pragma once

#include "irrewrite/strategy/detail/sweeper.h"

namespace irrewrite::detail {

class StageRunner {
public:
  /// With `only` set, no other function is touched.
  StageRunner(const RuleSet::Stage &stage, Session &session, Function *only)
      : stage(stage), session(session), only(only), sweeper(stage, session) {
    bool hasSweep = false;
    for (unsigned rule : stage.rules) {
      if (session.set.rules()[rule].rule->scope() == Scope::Module)
        players.push_back({rule, {}});
      else if (!std::exchange(hasSweep, true))
        players.push_back({std::nullopt, {}});
    }
  }

  void run() {
    size_t settled = 0;
    for (size_t next = 0; settled < players.size() && !session.hasStopped(); next = (next + 1) % players.size()) {
      Player &player = players[next];
      player.refusals.clear();
      bool changed = player.moduleRule ? runModuleRule(player) : sweepFunctions(player);
      if (!changed || !stage.toFixpoint) {
        ++settled;
        continue;
      }
      // Sweeps end at their own fixpoint; a module rule has to look again.
      settled = player.moduleRule ? 0 : 1;
      chargeRound();
    }
    for (Player &player : players)
      for (RefusalRecord &refusal : player.refusals) {
        session.report.rules[refusal.rule].refused += !refusal.isNearMiss;
        (refusal.isNearMiss ? session.report.nearMisses : session.report.refusals).push_back(std::move(refusal));
      }
  }

private:
  static constexpr uint64_t maxRounds = 64;

  struct Player {
    std::optional<unsigned> moduleRule;
    std::vector<RefusalRecord> refusals;
  };

  bool sweepFunctions(Player &player) {
    if (only)
      return !only->isDeclaration() && sweeper.run(*only, player.refusals);
    bool changed = false;
    for (Function &function : session.context.module())
      if (!function.isDeclaration() && !session.hasStopped())
        changed |= sweeper.run(function, player.refusals);
    return changed;
  }

  bool runModuleRule(Player &player) {
    for (uint64_t turns = 0; !session.hasStopped(); ++turns) {
      player.refusals.clear();
      Session::TurnResult turn = session.give(*player.moduleRule, nullptr, {}, nullptr, player.refusals);
      session.driver.journal.releaseErased();
      if (!turn.needsAnother())
        return turn.rewrote || turns > 0;
      if (turns == session.context.options().budgetBase)
        session.report.error = "no fixpoint for the module: rule " + inQuotes(session.context.ruleName()) +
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
    // Most stages are done after one round of each player. Players that undo each other can double the module in each.
    if (++rounds <= players.size() || session.hasStopped())
      return;
    uint64_t size = instructionCount(session.context.module());
    settledSize = settledSize.value_or(size);
    if (rounds > maxRounds * players.size() || size > 4 * *settledSize + session.context.options().budgetBase)
      session.report.error = "no fixpoint for the module: " + budget.blame(session.report);
  }

  const RuleSet::Stage &stage;
  Session &session;
  Function *only;
  Sweeper sweeper;
  std::vector<Player> players;
  std::vector<uint64_t> appliedBefore;
  Budget budget;
  uint64_t rounds = 0;
  std::optional<uint64_t> settledSize;
};

} // namespace irrewrite::detail

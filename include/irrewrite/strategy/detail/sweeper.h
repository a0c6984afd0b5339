// Runs a stage's instruction and function rules on one function at a time.
//
// One walk, a *sweep*, serves all of them: instruction rules match during it, and function rules collect their seeds.
// After a sweep that changed nothing the seeds are good, and the function rules take their turns. Any change is
// followed by another sweep, so a fixpoint ends with a clean one, and its refusals are the ones that hold.
#pragma once

#include "irrewrite/strategy/detail/budget.h"
#include "irrewrite/strategy/detail/session.h"
#include "irrewrite/strategy/detail/type_dispatch.h"
#include "irrewrite/strategy/detail/worklist.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace irrewrite::detail {

class Sweeper final : Session::Listener {
public:
  Sweeper(const RuleSet::Stage &stage, Session &session)
      : stage(stage), session(session), journal(session.driver.journal), byType(session.context) {
    // A near miss is what the decision tree is built to pass over, so `explain` needs one that asks for opcodes alone.
    if (session.context.options().explain)
      dispatch = &byOpcodeAlone.emplace();
    for (unsigned rank = 0; rank < stage.rules.size(); ++rank) {
      const Rule &rule = *ruleAt(rank).rule;
      if (rule.scope() == Scope::Module)
        continue;
      functionRules += rule.scope() == Scope::Function;
      byType.add(rank, rule);
      if (byOpcodeAlone)
        for (const Trigger &trigger : rule.triggers())
          byOpcodeAlone->add(rank, {trigger.opcode});
    }
  }

  /// Returns whether `target` changed, and adds the refusals that hold to `all`.
  bool run(Function &target, std::vector<RefusalRecord> &all) {
    function = &target;
    rewrites = 0;
    sweeps = 0;
    if (stage.toFixpoint)
      reachFixpoint();
    else
      runOnce();
    // Under `once`, a later rule may have erased what an earlier one refused. A run that was cut short knows none.
    for (RefusalRecord &refusal : refusals)
      if (!session.hasStopped() &&
          (!refusal.at || !isa<Instruction>(refusal.at) || !isErased(*cast<Instruction>(refusal.at))))
        all.push_back(std::move(refusal));
    refusals.clear();
    if (rewrites == 0)
      return false;
    worklist.reset();
    born.clear();
    oldCode.clear();
    oldCodeSize = 0;
    journal.tracksUsers = false;
    journal.releaseErased();
    return true;
  }

private:
  enum class Purpose {
    Rewrite,        ///< Instruction rules wait at the seeds of earlier function rules.
    RewriteWaiting, ///< Those function rules have had their turn.
    CollectSeeds
  };

  /// Sweeps until nothing changes. If an instruction is the seed of a function rule that is named before an instruction
  /// rule, the instruction rule has to wait until the function rule has declined. It then gets a sweep of its own.
  void reachFixpoint() {
    Purpose purpose = Purpose::Rewrite;
    while (!session.hasStopped()) {
      refusals.clear();
      uint64_t before = rewrites;
      sweep(purpose);
      for (auto &[rank, seeds] : seedsByRank)
        if (rewrites == before)
          give(rank, seeds);
      if (rewrites == before && !hasWaiting)
        return;
      purpose = rewrites == before ? Purpose::RewriteWaiting : Purpose::Rewrite;
      releaseErased();
    }
  }

  void runOnce() {
    sweep(Purpose::Rewrite);
    bool isWaiting = hasWaiting;
    seededAt = 0;
    for (unsigned rank = 0; rank < stage.rules.size() && (rewrites || !seedsByRank.empty()); ++rank)
      if (ruleAt(rank).rule->scope() == Scope::Function)
        giveUntilDone(rank);
    if (isWaiting)
      sweep(Purpose::RewriteWaiting);
  }

  /// A turn is given again if some of its plans went stale, and then only the later refusals count.
  void giveUntilDone(unsigned rank) {
    auto earlier = static_cast<std::ptrdiff_t>(refusals.size());
    while (!session.hasStopped()) {
      if (seededAt != rewrites)
        sweep(Purpose::CollectSeeds);
      seededAt = rewrites;
      auto seeds = seedsByRank.find(rank);
      if (seeds == seedsByRank.end() || !give(rank, seeds->second).needsAnother())
        return;
      refusals.erase(refusals.begin() + earlier, refusals.end());
    }
  }

  void sweep(Purpose purpose) {
    seedsByRank.clear();
    hasWaiting = false;
    ++sweeps;
    for (Argument &argument : function->args())
      for (unsigned rank : byType.rulesFor(argument.getType()))
        if (ruleAt(rank).rule->scope() == Scope::Function)
          collect(rank, argument);
    uint64_t count = 0;
    for (Instruction *next = &function->front().front(); next; ++count) {
      Instruction &instruction = *next;
      prefetchAhead(instruction);
      next = nextInFunction(instruction);
      if (!findOffers(instruction))
        continue;
      journal.cursor = next;
      if (visit(instruction, purpose))
        drain(purpose);
      next = session.hasStopped() ? nullptr : journal.cursor;
    }
    journal.cursor = nullptr;
    swept = count;
    // Sweeps draw on the budget too, or a function rule that cycles would take quadratic time.
    // Each function rule is due one after its first turn.
    if (sweeps > 2 + functionRules && rewrites && !hasUsedUpOldCode())
      budget.charge(swept / 16);
  }

  /// A chain in which each rewrite frees the next takes a sweep for each link, but it does not cycle: it keeps erasing
  /// instructions that were there when the sweeps began to count, and those run out.
  bool hasUsedUpOldCode() {
    if (sweeps == 3 + functionRules)
      forEachInstruction(*function, [&](const Instruction &instruction) { oldCode.insert(&instruction); });
    return std::exchange(oldCodeSize, oldCode.size()) > oldCode.size();
  }

  /// Returns whether `instruction` concerns any rule.
  bool findOffers(const Instruction &instruction) {
    offered.clear();
    dispatch->collect(instruction, offered);
    if (ArrayRef<unsigned> ranks = byType.rulesFor(instruction.getType()); !ranks.empty())
      llvm::append_range(offered, ranks);
    return !offered.empty();
  }

  /// Offers `instruction` to the rules that were just found, by priority, until one rewrites it.
  bool visit(Instruction &instruction, Purpose purpose) {
    if (offered.size() > 1) {
      llvm::sort(offered);
      offered.erase(std::unique(offered.begin(), offered.end()), offered.end());
    }
    bool isClaimed = false;
    for (unsigned rank : offered) {
      if (ruleAt(rank).rule->scope() == Scope::Function) {
        isClaimed |= collect(rank, instruction);
      } else if (isClaimed && purpose == Purpose::Rewrite) {
        hasWaiting = true;
      } else if (mayTry(instruction, purpose, isClaimed)) {
        Value *root = &instruction;
        if (session.mayChange(stage.rules[rank], *function) && give(rank, root).rewrote)
          return true;
      }
    }
    return false;
  }

  bool mayTry(const Instruction &instruction, Purpose purpose, bool isClaimed) const {
    if (stage.toFixpoint)
      return true;
    return purpose != Purpose::CollectSeeds && !born.count(&instruction) && (purpose == Purpose::Rewrite || isClaimed);
  }

  bool collect(unsigned rank, Value &value) {
    if (!ruleAt(rank).rule->isSeed(value, session.context) || !session.mayChange(stage.rules[rank], *function))
      return false;
    seedsByRank[rank].push_back(&value);
    return true;
  }

  void drain(Purpose purpose) {
    if (!stage.toFixpoint)
      return;
    isDraining = true;
    while (Instruction *instruction = session.hasStopped() ? nullptr : worklist.pop())
      if (findOffers(*instruction))
        visit(*instruction, purpose);
    isDraining = false;
    // The seeds may dangle now, but a sweep that changed something does not use them.
    if (!session.hasStopped())
      releaseErased();
  }

  void releaseErased() {
    worklist.forget(journal.awaitingRelease());
    if (!oldCode.empty())
      for (const Instruction *erased : journal.awaitingRelease())
        oldCode.erase(erased);
    journal.releaseErased();
  }

  Session::TurnResult give(unsigned rank, ArrayRef<Value *> seeds) {
    isInstructionTurn = ruleAt(rank).rule->scope() == Scope::Instruction;
    return session.give(stage.rules[rank], function, seeds, this, refusals);
  }

  void willRewrite() override {
    if (rewrites++ == 0) {
      const RunOptions &options = session.context.options();
      startingSize = isInstructionTurn ? instructionCount(*function) : swept;
      budget = Budget(options.budgetBase + options.budgetPerInstruction * startingSize);
    }
    // The first sweep reaches most users by itself. If a later one still finds work, effects run against the layout,
    // and following them is worth the cost of numbering.
    if (stage.toFixpoint && isInstructionTurn && sweeps > 1 && !worklist.isNumbered()) {
      worklist.number(*function);
      journal.tracksUsers = true;
    }
  }

  void didRewrite(unsigned rule, const Changes &changes) override {
    if (!stage.toFixpoint)
      born.insert(changes.created.begin(), changes.created.end());
    else if (isInstructionTurn)
      worklist.add(changes);
    // What an input instruction expands to counts as input: one access can become thousands.
    if (sweeps == 1 && !isDraining && rewrites <= startingSize)
      budget.allow(changes.created.size() * 4);
    budget.chargeRewrite(rule);
    if (budget.isExhausted())
      session.report.error = "no fixpoint in @" + function->getName().str() + ": " + budget.blame(session.report) +
                             " (the function went from " + std::to_string(startingSize) + " to " +
                             std::to_string(instructionCount(*function)) + " instructions)";
  }

  const NamedRule &ruleAt(unsigned rank) const { return session.set.rules()[stage.rules[rank]]; }

  const RuleSet::Stage &stage;
  Session &session;
  Journal &journal;
  const Dispatch *dispatch = &stage.dispatch;
  std::optional<Dispatch> byOpcodeAlone;
  TypeDispatch byType;

  Function *function = nullptr;
  std::map<unsigned, std::vector<Value *>> seedsByRank;
  std::vector<RefusalRecord> refusals;
  SmallVector<unsigned, 16> offered;
  Worklist worklist;
  llvm::DenseSet<const Instruction *> born; ///< Made during a `once` stage.
  llvm::DenseSet<const Instruction *> oldCode;
  size_t oldCodeSize = 0; ///< At the last sweep.
  Budget budget;
  uint64_t rewrites = 0;
  uint64_t seededAt = 0; ///< Under `once`, the rewrites that there had been when the seeds were collected.
  uint64_t startingSize = 0;
  uint64_t swept = 0; ///< Instructions in the last sweep.
  unsigned sweeps = 0;
  unsigned functionRules = 0;
  bool hasWaiting = false;
  bool isDraining = false;
  bool isInstructionTurn = false;
};

} // namespace irrewrite::detail

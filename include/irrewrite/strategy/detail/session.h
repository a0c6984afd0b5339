// The state of one run: it gives rules their turns, and keeps the books on what they do.
#pragma once

#include "irrewrite/ir/verify.h"
#include "irrewrite/rewrite/rewrite_driver.h"
#include "irrewrite/strategy/report.h"
#include "irrewrite/strategy/rule.h"
#include "irrewrite/strategy/rule_set.h"

namespace irrewrite::detail {

class Session final : public Turn {
public:
  Session(const RuleSet &set, Context &context) : Turn(context), set(set), driver(context.module()) {
    report.rules.resize(set.rules().size());
    const RunOptions &options = context.options();
    for (size_t rule = 0; rule < set.rules().size(); ++rule) {
      report.rules[rule].name = set.rules()[rule].name;
      isDisabled.push_back(
          llvm::any_of(options.disabled, [&](StringRef name) { return set.rules()[rule].isCalled(name); }));
    }
    report.error = set.checkNames(options.disabled).value_or("");
    if (options.limit == 0U)
      report.stoppedAt.emplace();
    if (!options.observers.empty())
      driver.journal.beforeChange = [&options](Function &changing) {
        for (Observer *observer : options.observers)
          observer->beforeChange(changing);
      };
  }

  const RuleSet &set;
  RewriteDriver driver;
  Report report;

  /// Hears of each rewrite, before it is made and after.
  struct Listener {
    virtual ~Listener() = default;
    virtual void willRewrite() = 0;
    virtual void didRewrite(unsigned rule, const Changes &changes) = 0;
  };

  struct TurnResult {
    bool rewrote = false;
    bool wantsRetry = false;

    bool needsAnother() const { return rewrote && wantsRetry; }
  };

  /// Gives `rule` a turn. Its refusals are added to `refusals`.
  TurnResult give(unsigned rule, Function *in, ArrayRef<Value *> at, Listener *to,
                  std::vector<RefusalRecord> &refusals) {
    current = rule;
    function = in;
    seeds = at;
    listener = to;
    refused = &refusals;
    result = {};
    context.currentRule = set.rules()[rule].name;
    if (!isDisabled[rule])
      set.rules()[rule].rule->take(*this);
    return result;
  }

  bool hasStopped() const { return !report.error.empty() || report.stoppedAt; }

  bool mayChange(unsigned rule, const Function &candidate) const {
    return !isDisabled[rule] && set.rules()[rule].mayChange(candidate);
  }
  bool mayChange(const Function &candidate) const override { return mayChange(current, candidate); }

  void refuse(Refusal refusal) override {
    const Function *in = refusal.at && functionOf(*refusal.at) ? functionOf(*refusal.at) : function;
    // Value handles watch a value and never change it.
    refused->push_back({current, !refusal.isNearMiss && set.rules()[current].refusalIsError(),
                        const_cast<Function *>(in), const_cast<Value *>(refusal.at),
                        const_cast<Value *>(refusal.culprit), std::move(refusal.reason), refusal.isNearMiss});
  }

  void retry() override { result.wantsRetry = true; }

  void rewrite(function_ref<void(Rewriter &)> apply) override {
    if (hasStopped())
      return;
    RuleReport &rule = report.rules[current];
    if (listener)
      listener->willRewrite();
    bool isLast = ++rewrites == context.options().limit;
    bool hasRoot = set.rules()[current].rule->scope() == Scope::Instruction;
    std::string root = isLast && hasRoot ? ValuePrinter(context.module()).line(*seeds[0]) : "";
    const Changes &changes = driver.perform(apply);

    ++rule.applied;
    result.rewrote = true;
    record(changes);
    for (Observer *observer : context.options().observers)
      observer->afterRewrite(rule.name, changes);
    if (listener)
      listener->didRewrite(current, changes);
    if (isLast)
      report.stoppedAt = {rewrites, rule.name,
                          changes.functions.size() == 1 ? changes.functions[0]->getName().str() : "", root};
    if (Objection invalid = context.options().verifyEach
                                ? checkValid(context.module(), function && !changes.globals ? function : nullptr)
                                : std::nullopt)
      report.error =
          "rewrite " + std::to_string(rewrites) + ", by rule " + inQuotes(rule.name) + ", made invalid IR: " + *invalid;
  }

private:
  void record(const Changes &changes) {
    report.changed = true;
    report.changedCfg |= changes.cfg;
    report.changedModule |= !function || changes.globals;
    report.changedEffects |= changes.effects || report.changedModule;
    for (Function *changed : changes.functions)
      if (std::exchange(lastChanged, changed) != changed && everChanged.insert(changed).second)
        report.changedFunctions.emplace_back(changed);
    if (changes.cfg || changes.globals)
      context.forgetDominators();
  }

  std::vector<bool> isDisabled;
  uint64_t rewrites = 0;
  unsigned current = 0;
  Listener *listener = nullptr;
  std::vector<RefusalRecord> *refused = nullptr;
  TurnResult result;
  llvm::SmallPtrSet<Function *, 8> everChanged;
  Function *lastChanged = nullptr;
};

} // namespace irrewrite::detail

// Named rules, and the order in which they run.
#pragma once

#include "irrewrite/strategy/detail/dispatch.h"
#include "irrewrite/strategy/rule_interface.h"
#include "irrewrite/support/globs.h"
#include "irrewrite/support/text.h"

#include <llvm/ADT/StringMap.h>

#include <numeric>

namespace irrewrite {

struct NamedRule {
  std::string name;
  std::shared_ptr<const Rule> rule;
  Globs functions = {};                    ///< Empty for all.
  std::optional<OnRefusal> onRefusal = {}; ///< Unset for the rule's own default.

  bool refusalIsError() const { return onRefusal.value_or(rule->onRefusal()) == OnRefusal::Error; }

  /// A rule that must succeed is a lowering, so it runs on `optnone` functions too.
  bool mayChange(const Function &function) const {
    return (!function.hasOptNone() || refusalIsError()) && (functions.empty() || functions.match(function.getName()));
  }

  /// The rules that one table makes are called `NAME[ROW]`, and `NAME` stands for them all.
  StringRef familyName() const { return StringRef(name).split('[').first; }
  bool isCalled(StringRef wanted) const { return name == wanted || familyName() == wanted; }
};

template <class RuleType, class... Arguments> NamedRule makeRule(std::string name, Arguments &&...arguments) {
  return {std::move(name), std::make_shared<const RuleType>(std::forward<Arguments>(arguments)...)};
}

/// Stages that run one after another. Within a stage, the rule named earlier wins at one root.
struct Strategy {
  struct Stage {
    bool toFixpoint;
    std::vector<std::string> rules;
  };
  std::vector<Stage> stages;
};

/// Each rule gets one look at each instruction that is there when the stage begins.
inline Strategy once(std::vector<std::string> rules) { return {{{false, std::move(rules)}}}; }

/// The rules run until none matches.
inline Strategy fixpoint(std::vector<std::string> rules) { return {{{true, std::move(rules)}}}; }

inline Strategy sequence(const std::vector<Strategy> &parts) {
  Strategy whole;
  for (const Strategy &part : parts)
    llvm::append_range(whole.stages, part.stages);
  return whole;
}

/// Immutable, cheap to copy, and safe to share between threads.
class RuleSet {
public:
  struct Stage {
    bool toFixpoint = true;
    std::vector<unsigned> rules; ///< Positions in `RuleSet::rules`, by priority.
    detail::Dispatch dispatch;   ///< Yields positions in this stage's `rules`.
  };

  /// Runs all of `rules` to a fixpoint.
  explicit RuleSet(std::vector<NamedRule> rules) : parts(std::make_shared<Parts>()) {
    parts->rules = std::move(rules);
    std::vector<unsigned> all(parts->rules.size());
    std::iota(all.begin(), all.end(), 0U);
    addStage(true, all);
  }

  /// Fails if `strategy` names a rule that `rules` lacks.
  static Result<RuleSet> create(std::vector<NamedRule> rules, const Strategy &strategy) {
    RuleSet set;
    set.parts->rules = std::move(rules);
    llvm::StringMap<SmallVector<unsigned, 1>> byName;
    for (unsigned position = 0; position < set.rules().size(); ++position) {
      const NamedRule &rule = set.rules()[position];
      byName[rule.name].push_back(position);
      if (rule.familyName() != rule.name)
        byName[rule.familyName()].push_back(position);
    }
    for (const Strategy::Stage &stage : strategy.stages) {
      std::vector<unsigned> members;
      for (const std::string &name : stage.rules) {
        auto found = byName.find(name);
        if (found == byName.end())
          return Failure{set.unknownRule(name)};
        llvm::append_range(members, found->second);
      }
      set.addStage(stage.toFixpoint, members);
    }
    return set;
  }

  const std::vector<NamedRule> &rules() const { return parts->rules; }
  const std::vector<Stage> &stages() const { return parts->stages; }

  /// Objects to the first of `names` that no rule has.
  Objection checkNames(ArrayRef<std::string> names) const {
    for (const std::string &name : names)
      if (llvm::none_of(rules(), [&](const NamedRule &rule) { return rule.isCalled(name); }))
        return unknownRule(name);
    return std::nullopt;
  }

private:
  std::string unknownRule(StringRef name) const {
    auto names = llvm::map_range(rules(), [](const NamedRule &rule) { return rule.familyName(); });
    return "there is no rule " + detail::inQuotes(name) + detail::didYouMean(name, names);
  }

  RuleSet() : parts(std::make_shared<Parts>()) {}

  void addStage(bool toFixpoint, const std::vector<unsigned> &members) {
    Stage &stage = parts->stages.emplace_back();
    stage.toFixpoint = toFixpoint;
    stage.rules = members;
    for (unsigned rank = 0; rank < members.size(); ++rank)
      if (const Rule &rule = *rules()[members[rank]].rule; rule.scope() != detail::Scope::Module)
        for (const Trigger &trigger : rule.triggers())
          stage.dispatch.add(rank, trigger);
  }

  struct Parts {
    std::vector<NamedRule> rules;
    std::vector<Stage> stages;
  };
  std::shared_ptr<Parts> parts;
};

} // namespace irrewrite

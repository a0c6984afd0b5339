// A function rule that is also the shape of the webs that it rewrites, one web to a plan.
// It sees nothing until it overrides `triggers` or `triggersOnType`.
#pragma once

#include "irrewrite/pattern/web_finder.h"
#include "irrewrite/strategy/rule.h"

#include <variant>

namespace irrewrite {

template <class Details = std::monostate> class WebRule : public Rule, public WebShape {
public:
  /// Decides on a web that has no blocker. By default every such web is rewritten.
  virtual Match<Details> plan(const Web & /*web*/, Context & /*context*/) const { return Details(); }

  virtual void rewrite(const Web &web, Details &details, Rewriter &rewriter) const = 0;

  bool isSeed(const Value &value, Context & /*context*/) const override { return isMember(value); }

  /// For a rule whose shape needs the context.
  virtual std::vector<Web> find(Function &function, ArrayRef<Value *> seeds, Context & /*context*/) const {
    return findWebs(function, seeds, *this);
  }

  Scope scope() const final { return Scope::Function; }

  /// Each web is rewritten as soon as it is planned, while it is in the cache, so only one plan is held at a time.
  void take(Turn &turn) const final {
    for (const Web &web : find(*turn.function, turn.seeds, turn.context)) {
      if (!web.isCurrent()) {
        turn.retry();
        continue;
      }
      Match<Details> decision = web.blocker ? Match<Details>(*web.blocker) : plan(web, turn.context);
      if (decision.plan || decision.refusal)
        turn.context.show(web, decision.refusal);
      if (decision.plan)
        turn.rewrite([&](Rewriter &rewriter) { rewrite(web, *decision.plan, rewriter); });
      else if (decision.refusal)
        turn.refuse(std::move(*decision.refusal));
    }
  }
};

} // namespace irrewrite

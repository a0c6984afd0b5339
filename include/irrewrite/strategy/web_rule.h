// A function rule that is also the shape of the webs that it rewrites, one web to a plan.
// It sees nothing until it overrides `triggers` or `triggersOnType`.
#pragma once

#include "irrewrite/pattern/web_finder.h"
#include "irrewrite/strategy/rule.h"

#include <variant>

namespace irrewrite::detail {

/// What the author of a `WebRule` or a `ModuleWebRule` overrides, beside the methods of `Shape`.
template <class Details, class Shape> class WebRuleMethods : public Shape {
public:
  /// Decides on a web that has no blocker. By default every such web is rewritten.
  virtual Match<Details> plan(const Web & /*web*/, Context & /*context*/) const { return Details(); }

  virtual void rewrite(const Web &web, Details &details, Rewriter &rewriter) const = 0;

  /// For a rule whose shape needs the context.
  virtual std::vector<Web> find(Function &function, ArrayRef<Value *> seeds, Context & /*context*/) const {
    return findWebs(function, seeds, *this);
  }

protected:
  /// The web's blocker or the rule's plan, which observers are then shown.
  Match<Details> decide(const Web &web, Context &context) const {
    Match<Details> decision = web.blocker ? Match<Details>(*web.blocker) : plan(web, context);
    if (decision.plan || decision.refusal)
      context.show(web, decision.refusal);
    return decision;
  }
};

} // namespace irrewrite::detail

namespace irrewrite {

template <class Details = std::monostate, class Shape = WebShape>
class WebRule : public Rule, public detail::WebRuleMethods<Details, Shape> {
public:
  bool isSeed(const Value &value, Context & /*context*/) const override { return this->isMember(value); }

  detail::Scope scope() const final { return detail::Scope::Function; }

  /// Each web is rewritten as soon as it is planned, while it is in the cache, so only one plan is held at a time.
  void take(detail::Turn &turn) const final {
    for (const Web &web : this->find(*turn.function, turn.seeds, turn.context)) {
      if (!web.isCurrent()) {
        turn.retry();
        continue;
      }
      Match<Details> decision = this->decide(web, turn.context);
      if (decision.plan)
        turn.rewrite([&](Rewriter &rewriter) { this->rewrite(web, *decision.plan, rewriter); });
      else if (decision.refusal)
        turn.refuse(std::move(*decision.refusal));
    }
  }
};

} // namespace irrewrite

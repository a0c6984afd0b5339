// A function rule that is also the shape of the webs that it rewrites, one web to a plan.
#pragma once

#include "irrewrite/pattern/web.h"
#include "irrewrite/strategy/rule.h"

#include <variant>

namespace irrewrite {

template <class Details> struct WebPlan {
  Web web;
  Details details;
};

template <class Details = std::monostate> class WebRule : public FunctionRule<WebPlan<Details>>, public WebShape {
public:
  /// Decides on a web that has no blocker. By default every such web is rewritten.
  virtual Match<Details> plan(const Web & /*web*/, Context & /*context*/) const { return Details(); }

  virtual void rewrite(const Web &web, Details &details, Rewriter &rewriter) const = 0;

  bool isSeed(const Value &value, Context & /*context*/) const override { return isMember(value); }

  /// For a rule whose shape needs the context.
  virtual std::vector<Web> find(Function &function, ArrayRef<Value *> seeds, Context & /*context*/) const {
    return findWebs(function, seeds, *this);
  }

  Matches<WebPlan<Details>> match(Function &function, ArrayRef<Value *> seeds, Context &context) const final {
    Matches<WebPlan<Details>> matches;
    std::vector<Web> webs = find(function, seeds, context);
    matches.reserve(webs.size());
    for (Web &web : webs) {
      Match<Details> decision = web.blocker ? Match<Details>(*web.blocker) : plan(web, context);
      if (decision.plan || decision.refusal)
        context.show(web, decision.refusal);
      if (decision.plan)
        matches.emplace_back(WebPlan<Details>{std::move(web), std::move(*decision.plan)});
      else if (decision.refusal)
        matches.emplace_back(std::move(*decision.refusal));
    }
    return matches;
  }

  bool isCurrent(const WebPlan<Details> &planned) const final { return planned.web.isCurrent(); }
  void apply(WebPlan<Details> &planned, Rewriter &rewriter) const final {
    rewrite(planned.web, planned.details, rewriter);
  }
};

} // namespace irrewrite

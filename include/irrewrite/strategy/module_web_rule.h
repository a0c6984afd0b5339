// A web rule that plans the webs of all functions before it rewrites any. It is for rules whose plans depend on each
// other, as the places of arrays in one scratch memory do.
#pragma once

#include "irrewrite/strategy/detail/dispatch.h"
#include "irrewrite/strategy/detail/type_dispatch.h"
#include "irrewrite/strategy/web_rule.h"

namespace irrewrite::detail {

template <class Details> struct PlannedWeb {
  Web web;
  Details details;
};

} // namespace irrewrite::detail

namespace irrewrite {

template <class Details = std::monostate, class Shape = WebShape>
class ModuleWebRule : public ModuleRule<detail::PlannedWeb<Details>>, public detail::WebRuleMethods<Details, Shape> {
public:
  using Planned = detail::PlannedWeb<Details>;

  /// Sees all plans of one turn, in program order, before the first is carried out. It may change their details.
  virtual void reconcile(ArrayRef<Planned *> /*plans*/, Context & /*context*/) const {}

  bool isSeed(const Value &value, Context & /*context*/) const override { return this->isMember(value); }

  Matches<Planned> match(Module & /*module*/, ArrayRef<Function *> functions, Context &context) const final {
    detail::Dispatch byOpcode;
    for (const Trigger &trigger : this->triggers())
      byOpcode.add(0, trigger);
    detail::TypeDispatch byType(context);
    byType.add(0, *this);

    Matches<Planned> matches;
    for (Function *function : functions)
      if (std::vector<Value *> seeds = seedsIn(*function, byOpcode, byType, context); !seeds.empty())
        for (Web &web : this->find(*function, seeds, context))
          addDecision(std::move(web), matches, context);

    std::vector<Planned *> plans;
    for (Match<Planned> &each : matches)
      if (each.plan)
        plans.push_back(&*each.plan);
    reconcile(plans, context);
    return matches;
  }

  bool isCurrent(const Planned &planned) const final { return planned.web.isCurrent(); }

  void apply(Planned &planned, Rewriter &rewriter) const final {
    this->rewrite(planned.web, planned.details, rewriter);
  }

private:
  std::vector<Value *> seedsIn(Function &function, const detail::Dispatch &byOpcode, detail::TypeDispatch &byType,
                               Context &context) const {
    std::vector<Value *> seeds;
    for (Argument &argument : function.args())
      if (!byType.rulesFor(argument.getType()).empty() && isSeed(argument, context))
        seeds.push_back(&argument);
    SmallVector<unsigned, 2> offers;
    detail::forEachInstruction(function, [&](Instruction &instruction) {
      offers.clear();
      byOpcode.collect(instruction, offers);
      if ((!offers.empty() || !byType.rulesFor(instruction.getType()).empty()) && isSeed(instruction, context))
        seeds.push_back(&instruction);
    });
    return seeds;
  }

  void addDecision(Web web, Matches<Planned> &matches, Context &context) const {
    Match<Details> decision = this->decide(web, context);
    if (decision.plan)
      matches.emplace_back(Planned{std::move(web), std::move(*decision.plan)});
    else if (decision.refusal)
      matches.emplace_back(std::move(*decision.refusal));
  }
};

} // namespace irrewrite

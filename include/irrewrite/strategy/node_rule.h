// An instruction rule whose root is a `node` pattern. Its triggers and its explanations come from the pattern.
#pragma once

#include "irrewrite/pattern/node_triggers.h"
#include "irrewrite/strategy/rule.h"

namespace irrewrite {

template <class Plan = Bindings> class NodeRule : public InstructionRule<Plan> {
public:
  explicit NodeRule(Node pattern) : pattern(std::move(pattern)) {}

  const Node pattern;

  /// Turns one way of matching into a plan. Otherwise it may say `whyNot`, and the next way is tried.
  virtual std::optional<Plan> plan(const Bindings &found, Context & /*context*/, StringRef & /*whyNot*/) const {
    if constexpr (std::is_same_v<Plan, Bindings>)
      return found;
    return std::nullopt;
  }

  std::vector<Trigger> triggers() const final {
    return pattern->opcode ? detail::TriggerList::of(*pattern) : InstructionRule<Plan>::triggers();
  }

  Match<Plan> match(Instruction &root, Context &context) const final {
    Match<Plan> result;
    StringRef whyNot;
    bool hasShape = false;
    auto accept = [&](const Bindings &found) {
      hasShape = true;
      // There values can form a cycle, and a rule that looks through them could chase them round it for ever.
      if (looksThrough && !context.isReachable(*root.getParent())) {
        whyNot = "the code is unreachable";
        return false;
      }
      return (result.plan = plan(found, context, whyNot)).has_value();
    };
    Mismatch furthest;
    bool explains = context.options().explain;
    if (pattern.match(root, accept, explains ? &furthest : nullptr) || !explains)
      return result;
    if (hasShape)
      return Refusal{&root, whyNot.empty() ? "the pattern matches, but the rule declines" : whyNot.str(), nullptr,
                     /*isNearMiss=*/true};
    // A call of another function is not near.
    if (furthest.node && (furthest.matchedNodes || furthest.expectation != detail::anotherCallee))
      return Refusal{&root, "at " + furthest.node->name + ", expected " + furthest.expectation, furthest.value,
                     /*isNearMiss=*/true};
    return result;
  }

private:
  const bool looksThrough =
      pattern->view || llvm::any_of(pattern->operands, [](const Node &operand) { return operand->opcode != 0; });
};

} // namespace irrewrite

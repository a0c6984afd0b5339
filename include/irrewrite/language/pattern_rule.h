// The `pattern` kind: a `node` pattern and its replacement, both written as lines.
#pragma once

#include "irrewrite/language/instance.h"
#include "irrewrite/strategy/node_rule.h"

namespace irrewrite::detail::language {

class PatternRule final : public NodeRule<Instance> {
public:
  explicit PatternRule(std::shared_ptr<const Program> program)
      : NodeRule(program->pattern()), program(std::move(program)) {}

  std::optional<Instance> plan(const Bindings &found, Context &context, StringRef &whyNot) const override {
    std::optional<Instance> instance(std::in_place, *program, context);
    instance->bind(found);
    Objection objection = instance->checkMatch();
    if (!objection)
      objection = instance->checkReplace();
    if (!objection)
      return instance;
    // `whyNot` only refers to its text, so the run keeps that.
    if (context.options().explain) {
      auto &text = context.state<std::string>(this);
      text = std::move(*objection);
      whyNot = text;
    }
    return std::nullopt;
  }

  void apply(Instance &instance, Rewriter &rewriter) const override { instance.replaceRoot(rewriter); }

private:
  std::shared_ptr<const Program> program;
};

} // namespace irrewrite::detail::language

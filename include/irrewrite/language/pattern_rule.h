// The `pattern` kind: a `node` pattern and its replacement, both written as lines.
#pragma once

#include "irrewrite/language/instance.h"
#include "irrewrite/strategy/node_rule.h"

namespace irrewrite::language {

class PatternRule final : public NodeRule<Instance> {
public:
  explicit PatternRule(std::shared_ptr<const Program> program)
      : NodeRule(program->pattern()), program(std::move(program)) {}

  std::optional<Instance> plan(const Bindings &found, Context &context, StringRef &whyNot) const override {
    std::optional<Instance> instance(std::in_place, *program, context);
    instance->bind(found);
    const char *problem = instance->checkMatch();
    if (!problem)
      problem = instance->checkReplace();
    if (!problem)
      return instance;
    whyNot = problem;
    return std::nullopt;
  }

  void apply(Instance &instance, Rewriter &rewriter) const override { instance.replaceRoot(rewriter); }

private:
  std::shared_ptr<const Program> program;
};

} // namespace irrewrite::language

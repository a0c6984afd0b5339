// The code behind run_interface.h.
#pragma once

#include "irrewrite/strategy/detail/stage_runner.h"
#include "irrewrite/strategy/run_interface.h"

namespace irrewrite::detail {

template <class Unused>
Report RunCode<Unused>::run(const RuleSet &set, Module &module, Function *only, const RunOptions &options) {
  Context context(module, options);
  Session session(set, context);
  for (const RuleSet::Stage &stage : set.stages())
    for (unsigned rule : stage.rules)
      if (only && set.rules()[rule].rule->scope() == Scope::Module)
        session.report.error = "rule " + inQuotes(set.rules()[rule].name) + " runs on a module, not on one function";
  for (const RuleSet::Stage &stage : set.stages())
    if (session.report.succeeded() && !session.hasStopped())
      StageRunner(stage, session, only).run();
  if (!only)
    session.driver.journal.eraseUnusedIntrinsics();
  for (size_t rule = 0; rule < set.rules().size(); ++rule)
    session.report.rules[rule].output = set.rules()[rule].rule->output(context);
  return std::move(session.report);
}

template <class Unused>
std::vector<RefusalText> RunCode<Unused>::describe(const Report &report, const Module &module, bool errorsOnly) {
  ValuePrinter printer(module);
  std::vector<RefusalText> texts;
  for (const RefusalRecord &refusal : llvm::concat<const RefusalRecord>(report.refusals, report.nearMisses)) {
    if (errorsOnly && !refusal.isError)
      continue;
    RefusalText &text = texts.emplace_back();
    text.rule = report.rules[refusal.rule].name;
    text.reason = refusal.reason;
    text.isError = refusal.isError;
    text.isNearMiss = refusal.isNearMiss;
    if (const Value *function = refusal.function)
      text.function = function->hasName() ? function->getName().str() : printer.operand(*function).substr(1);
    if (const Value *at = refusal.at) {
      text.instruction = printer.line(*at);
      text.location = sourceLocation(*at);
    }
    if (const Value *culprit = refusal.culprit; culprit && culprit != refusal.at)
      text.culprit = printer.line(*culprit);
  }
  return texts;
}

} // namespace irrewrite::detail

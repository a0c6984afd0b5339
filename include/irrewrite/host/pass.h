// The code behind pass_interface.h.
#pragma once

#include "irrewrite/host/analyses.h"
#include "irrewrite/host/diagnostics.h"
#include "irrewrite/host/pass_interface.h"
#include "irrewrite/host/remarks.h"
#include "irrewrite/strategy/run.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/PassManager.h>

namespace irrewrite::detail {

inline Module &moduleOf(Module &module) { return module; }
inline Module &moduleOf(Function &function) { return *function.getParent(); }

/// The names that disable the rules whose refusals skip, and no rule that must succeed.
inline std::vector<std::string> optionalRules(const RuleSet &set) {
  llvm::StringSet<> required;
  for (const NamedRule &rule : set.rules())
    if (rule.refusalIsError()) {
      required.insert(rule.name);
      required.insert(rule.familyName());
    }
  // One name for a whole table, which may have thousands of rows.
  llvm::SetVector<StringRef> names;
  for (const NamedRule &rule : set.rules())
    if (!required.contains(rule.familyName()))
      names.insert(rule.familyName());
    else if (!required.contains(rule.name))
      names.insert(rule.name);
  return {names.begin(), names.end()};
}

/// -opt-bisect-limit and -opt-disable pass over a required pass, and ours is required because a lowering must run. So
/// it asks their gate itself, once for all of its optional rules. Returns the rules that must not run.
template <class Unit> std::vector<std::string> rulesHeldByGate(const RuleSet &set, Unit &unit) {
  llvm::OptPassGate &gate = unit.getContext().getOptPassGate();
  if (!gate.isEnabled())
    return {};
  std::vector<std::string> optional = optionalRules(set);
  StringRef description = std::is_same_v<Unit, Module> ? "[module]" : unit.getName();
  if (optional.empty() || gate.shouldRunPass(passName, description))
    return {};
  return optional;
}

/// Like `run`, but obeys the context's pass gate, emits the remarks that the context asks for, and diagnoses a failure.
template <class Unit> Report runAsPass(const PassState &pass, Unit &unit, decltype(RunOptions::targetInfo) targetInfo) {
  RunOptions options = pass.options;
  if (!options.targetInfo)
    options.targetInfo = std::move(targetInfo);
  llvm::append_range(options.disabled, rulesHeldByGate(pass.set, unit));
  Remarks remarks(unit.getContext());
  if (remarks.areWanted())
    options.observers.push_back(&remarks);
  options.explain |= remarks.wantsNearMisses();
  Report report = run(pass.set, unit, options);
  remarks.emitRefusals(report, moduleOf(unit));
  if (pass.onReport)
    pass.onReport(report, moduleOf(unit));
  diagnose(report, moduleOf(unit));
  return report;
}

template <class Unused>
llvm::PreservedAnalyses PassCode<Unused>::run(const PassState &pass, Module &module,
                                              llvm::ModuleAnalysisManager &analyses) {
  return preservedAfter(runAsPass(pass, module, [&](Function &function) {
    auto &perFunction = analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
    return &perFunction.getResult<llvm::TargetIRAnalysis>(function);
  }));
}

template <class Unused>
llvm::PreservedAnalyses PassCode<Unused>::run(PassState &pass, Function &function,
                                              llvm::FunctionAnalysisManager &analyses) {
  Report report =
      runAsPass(pass, function, [&](Function &asked) { return &analyses.getResult<llvm::TargetIRAnalysis>(asked); });
  if (!pass.outerAnalyses)
    pass.outerAnalyses = std::make_shared<OuterAnalyses>();
  pass.outerAnalyses->update(report, function, analyses);
  return preservedAfter(report);
}

template <class Unused> bool PassCode<Unused>::runLegacy(const PassState &pass, Module &module) {
  return runAsPass(pass, module, nullptr).changed;
}

} // namespace irrewrite::detail

// A rule set as a pass for LLVM's pass manager.
#pragma once

#include "irrewrite/host/analyses.h"
#include "irrewrite/host/remarks.h"
#include "irrewrite/strategy/run.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/PassManager.h>

namespace irrewrite {

/// Hands `message` to the context's diagnostic handler as an error.
inline void diagnoseError(llvm::LLVMContext &context, const std::string &message) {
  context.emitError("irrewrite: " + message);
}

/// Hands what made a run fail to the context's diagnostic handler, as one error: LLVM's default handler exits at the
/// first.
inline void diagnose(const Report &report, Module &module) {
  std::vector<std::string> messages;
  for (const RefusalText &refusal : describeRefusals(report, module, /*errorsOnly=*/true))
    messages.push_back(refusal.message());
  if (!report.error.empty())
    messages.push_back(report.error);
  if (!messages.empty())
    diagnoseError(module.getContext(), llvm::join(messages, "\n"));
}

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

/// Like `run`, but obeys the context's pass gate, and emits the optimisation remarks that the context asks for.
template <class Unit> Report runAsPass(const RuleSet &set, Unit &unit, RunOptions options) {
  llvm::append_range(options.disabled, rulesHeldByGate(set, unit));
  Remarks remarks(unit.getContext());
  if (remarks.areWanted())
    options.observers.push_back(&remarks);
  options.explain |= remarks.wantsNearMisses();
  Report report = run(set, unit, options);
  remarks.emitRefusals(report, moduleOf(unit));
  return report;
}

/// A module pass, or a function pass if the set has no module rule.
class RewritePass : public llvm::PassInfoMixin<RewritePass> {
public:
  using OnReport = std::function<void(const Report &, Module &)>;

  explicit RewritePass(RuleSet set, RunOptions options = {}, OnReport onReport = nullptr)
      : set(std::move(set)), options(std::move(options)), onReport(std::move(onReport)) {}

  llvm::PreservedAnalyses run(Module &module, llvm::ModuleAnalysisManager &analyses) {
    Report report = runOn(module, [&](Function &function) {
      auto &perFunction = analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
      return &perFunction.getResult<llvm::TargetIRAnalysis>(function);
    });
    return preservedAfter(report);
  }

  llvm::PreservedAnalyses run(Function &function, llvm::FunctionAnalysisManager &analyses) {
    Report report =
        runOn(function, [&](Function &asked) { return &analyses.getResult<llvm::TargetIRAnalysis>(asked); });
    outerAnalyses.update(report, function, analyses);
    return preservedAfter(report);
  }

  static StringRef name() { return passName; }
  /// Lowerings must run at -O0 too. The engine itself keeps other rules out of `optnone` functions.
  static bool isRequired() { return true; }

private:
  template <class Unit, class TargetInfo> Report runOn(Unit &unit, TargetInfo targetInfo) {
    RunOptions given = options;
    if (!given.targetInfo)
      given.targetInfo = targetInfo;
    Report report = runAsPass(set, unit, std::move(given));
    if (onReport)
      onReport(report, moduleOf(unit));
    diagnose(report, moduleOf(unit));
    return report;
  }

  RuleSet set;
  RunOptions options;
  OnReport onReport;
  OuterAnalyses outerAnalyses;
};

} // namespace irrewrite

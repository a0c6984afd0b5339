// Keeps the pass manager's cached analyses true after a run.
//
// LLVM trusts a pass not to give code new effects, but a rule may: it can turn `udiv` into a call, or make a function
// read a global. So some analyses that outlive any ordinary pass have to be dropped by name.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/strategy/report.h"
#include "irrewrite/support/compat.h"

#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/PassManager.h>

namespace irrewrite::detail {

/// What a pass returns for the run in `report`.
inline llvm::PreservedAnalyses preservedAfter(const Report &report) {
  if (!report.changed)
    return llvm::PreservedAnalyses::all();
  llvm::PreservedAnalyses preserved;
  if (!report.changedCfg && !report.changedModule)
    preserved.preserveSet<llvm::CFGAnalyses>();
  if (!report.changedEffects)
    return preserved;
  // GlobalsAA survives even PreservedAnalyses::none(). In older LLVMs the call graph survives with CFGAnalyses.
  preserved.abandon<llvm::GlobalsAA>();
  preserved.abandon<llvm::CallGraphAnalysis>();
  return preserved;
}

/// What a function pass returns takes effect on its own function at once, and on the module only when all functions
/// have been through the pipeline. In `function(irrewrite,dse)`, DSE would meanwhile trust the old GlobalsAA, and what
/// is cached for the function's callers. This drops those at once.
class OuterAnalyses {
public:
  void update(const Report &report, Function &changed, llvm::FunctionAnalysisManager &analyses) {
    if (!report.changedEffects)
      return;
    if (blankGlobalsAA(changed, analyses))
      invalidateOthers(llvm::make_pointer_range(*changed.getParent()), changed, analyses);
    else if (report.changedModule)
      invalidateCallers(changed, analyses);
  }

private:
  struct EmptyModule {
    llvm::LLVMContext context;
    Module module{"", context};
  };

  /// A host may run a function pass with no module analyses around it. Before LLVM 22 a manager cannot be asked, but
  /// one that serves a pipeline always has a result.
  template <class Manager> static bool hasModuleAnalyses(const Manager &analyses) {
    if constexpr (compat::llvmMajor >= 22)
      return analyses.template isPassRegistered<llvm::ModuleAnalysisManagerFunctionProxy>();
    else
      return !analyses.empty();
  }

  /// A function pass cannot remove a module's analysis, and to compute it again for each function would be quadratic.
  /// So the result is replaced by that for an empty module, which answers "may alias" to everything.
  /// Returns whether there was a result to replace.
  bool blankGlobalsAA(Function &changed, llvm::FunctionAnalysisManager &analyses) {
    if (!hasModuleAnalyses(analyses))
      return false;
    llvm::GlobalsAAResult *cached =
        analyses.getResult<llvm::ModuleAnalysisManagerFunctionProxy>(changed).getCachedResult<llvm::GlobalsAA>(
            *changed.getParent());
    if (!cached || (cached == blanked && !blankedModule.expired()))
      return false;
    // The result refers to its module's data layout, so its callback keeps that module alive.
    auto empty = std::make_shared<EmptyModule>();
    auto libraryInfo = [empty, &analyses](Function &function) -> const llvm::TargetLibraryInfo & {
      return analyses.getResult<llvm::TargetLibraryAnalysis>(function);
    };
    llvm::CallGraph calls(empty->module);
    std::destroy_at(cached);
    blanked =
        new (cached) llvm::GlobalsAAResult(llvm::GlobalsAAResult::analyzeModule(empty->module, libraryInfo, calls));
    blankedModule = empty;
    return true;
  }

  /// Direct and indirect callers may have lost attributes, on which their MemorySSA, for one, was built.
  static void invalidateCallers(Function &changed, llvm::FunctionAnalysisManager &analyses) {
    llvm::SmallSetVector<Function *, 8> callers;
    callers.insert(&changed);
    for (size_t i = 0; i < callers.size(); ++i)
      for (const Use &use : callers[i]->uses()) {
        CallBase *call = asDirectCall(use);
        // Any function may call one whose address is taken.
        if (!call)
          return invalidateOthers(llvm::make_pointer_range(*changed.getParent()), changed, analyses);
        callers.insert(call->getFunction());
      }
    invalidateOthers(callers, changed, analyses);
  }

  template <class Functions>
  static void invalidateOthers(const Functions &functions, const Function &changed,
                               llvm::FunctionAnalysisManager &analyses) {
    auto preserved = llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
    for (Function *function : functions)
      if (function != &changed)
        analyses.invalidate(*function, preserved);
  }

  const llvm::GlobalsAAResult *blanked = nullptr;
  std::weak_ptr<EmptyModule> blankedModule; ///< Expires with that result.
};

} // namespace irrewrite::detail

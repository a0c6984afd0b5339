// A rule set as a pass, for both of LLVM's pass managers. The code is in pass.h; see compiled.h for the reason.
#pragma once

#include "irrewrite/strategy/options.h"
#include "irrewrite/strategy/report.h"
#include "irrewrite/strategy/rule_set.h"

#include <llvm/IR/PassManager.h>
#include <llvm/Pass.h>

namespace irrewrite::detail {

/// What -pass-remarks, -time-passes and -opt-disable call our passes.
inline constexpr const char *passName = "irrewrite";

class OuterAnalyses;

struct PassState {
  RuleSet set;
  RunOptions options;
  std::function<void(const Report &, Module &)> onReport = nullptr;
  std::shared_ptr<OuterAnalyses> outerAnalyses = nullptr; ///< Made when a function pass first runs.
};

template <class = void> struct PassCode {
  static llvm::PreservedAnalyses run(const PassState &pass, Module &module, llvm::ModuleAnalysisManager &analyses);
  static llvm::PreservedAnalyses run(PassState &pass, Function &function, llvm::FunctionAnalysisManager &analyses);
  static bool runLegacy(const PassState &pass, Module &module);
};

} // namespace irrewrite::detail

namespace irrewrite {

/// A module pass, or a function pass if the set has no module rule.
class RewritePass : public llvm::PassInfoMixin<RewritePass> {
public:
  using OnReport = std::function<void(const Report &, Module &)>;

  explicit RewritePass(RuleSet set, RunOptions options = {}, OnReport onReport = nullptr)
      : state{std::move(set), std::move(options), std::move(onReport)} {}

  llvm::PreservedAnalyses run(Module &module, llvm::ModuleAnalysisManager &analyses) {
    return detail::PassCode<>::run(state, module, analyses);
  }

  llvm::PreservedAnalyses run(Function &function, llvm::FunctionAnalysisManager &analyses) {
    return detail::PassCode<>::run(state, function, analyses);
  }

  static StringRef name() { return detail::passName; }

  /// Lowerings must run at -O0 too. The engine itself keeps other rules out of `optnone` functions.
  static bool isRequired() { return true; }

private:
  detail::PassState state;
};

class LegacyRewritePass final : public llvm::ModulePass {
public:
  explicit LegacyRewritePass(RuleSet set, RunOptions options = {})
      : ModulePass(identity), state{std::move(set), std::move(options)} {}

  StringRef getPassName() const override { return detail::passName; }
  bool runOnModule(Module &module) override { return detail::PassCode<>::runLegacy(state, module); }

private:
  /// Only its address is used.
  static inline char identity = 0;

  detail::PassState state;
};

} // namespace irrewrite

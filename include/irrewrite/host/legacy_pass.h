// A rule set as a pass for the legacy pass manager.
#pragma once

#include "irrewrite/host/pass.h"

#include <llvm/Pass.h>

namespace irrewrite {

class LegacyRewritePass final : public llvm::ModulePass {
public:
  explicit LegacyRewritePass(RuleSet set, RunOptions options = {})
      : ModulePass(identity), set(std::move(set)), options(std::move(options)) {}

  StringRef getPassName() const override { return RewritePass::name(); }

  bool runOnModule(Module &module) override {
    Report report = runAsPass(set, module, options);
    diagnose(report, module);
    return report.changed;
  }

private:
  /// Only its address is used.
  static inline char identity = 0;

  RuleSet set;
  RunOptions options;
};

} // namespace irrewrite

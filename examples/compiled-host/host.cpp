// A host that runs a shipped set, and leaves the compiling of the rules to the target irrewrite::compiled.

#include "../standard_input.h"

#include <irrewrite/compiled.h>

int main() {
  irrewrite::Result<irrewrite::RuleSet> rules = irrewrite::loadRuleSet("amdgpu");
  if (!rules) {
    llvm::errs() << rules.error() << '\n';
    return 2;
  }
  return rewriteStandardInput([&](llvm::Module &module) {
    irrewrite::Report report = irrewrite::run(*rules, module);
    for (const irrewrite::RefusalText &refusal : irrewrite::describeRefusals(report, module, /*errorsOnly=*/true))
      llvm::errs() << refusal.message() << '\n';
    return report.succeeded();
  });
}

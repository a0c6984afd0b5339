// A host with the new pass manager. Its rules are C++, so it needs LLVM alone.

#include "../standard_input.h"

#include <irrewrite/irrewrite.h>
#include <irrewrite/rules/coerce_web.h>

#include <llvm/Passes/PassBuilder.h>

int main() {
  irrewrite::RuleSet rules({irrewrite::makeRule<irrewrite::CoerceWeb>("pack")});
  return rewriteStandardInput([&](llvm::Module &module) {
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager calls;
    llvm::ModuleAnalysisManager modules;
    llvm::PassBuilder builder;
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.crossRegisterProxies(loops, functions, calls, modules);

    llvm::ModulePassManager passes;
    passes.addPass(irrewrite::RewritePass(rules));
    passes.run(module, modules);
    return true;
  });
}

// The pass plugin: opt -load-pass-plugin=irrewrite-plugin.so -passes='irrewrite<rules=SET;report=FILE>'

#include "plugin_pass.h"

#include <irrewrite/support/version.h>

#include IRREWRITE_PASS_PLUGIN_HEADER
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace irrewrite::tools {
namespace {

bool parsePass(StringRef name, llvm::ModulePassManager &passes,
               ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
  if (!name.consume_front("irrewrite") || !(name.empty() || (name.consume_front("<") && name.consume_back(">"))))
    return false;
  passes.addPass(PluginPass(name));
  return true;
}

llvm::cl::opt<std::string>
    pipelineParameters("irrewrite", llvm::cl::value_desc("parameters"),
                       llvm::cl::desc("As in irrewrite<...>, for the pass that ends the default pipelines"));

/// Without parameters, it leaves alone a target that has no set of its own.
struct LastPass : llvm::PassInfoMixin<LastPass> {
  static llvm::PreservedAnalyses run(Module &module, llvm::ModuleAnalysisManager &analyses) {
    if (pipelineParameters.empty() && !defaultSet(module))
      return llvm::PreservedAnalyses::all();
    return PluginPass(pipelineParameters).run(module, analyses);
  }

  static StringRef name() { return "irrewrite-last"; }
  static bool isRequired() { return true; }
};

void registerPasses(llvm::PassBuilder &builder) {
  builder.registerPipelineParsingCallback(parsePass);
  builder.registerOptimizerLastEPCallback(
      [](llvm::ModulePassManager &passes, auto... /*level*/) { passes.addPass(LastPass()); });
}

} // namespace
} // namespace irrewrite::tools

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "irrewrite", IRREWRITE_VERSION, irrewrite::tools::registerPasses};
}

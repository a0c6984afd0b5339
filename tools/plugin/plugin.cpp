// The pass plugin: opt -load-pass-plugin=irrewrite-plugin.so -passes='irrewrite<rules=SET;report=FILE>'
// This file puts the pass into pipelines.

#include "plugin_pass.h"

#include <irrewrite/support/compat.h>
#include <irrewrite/support/version.h>

#include IRREWRITE_PASS_PLUGIN_HEADER
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace irrewrite::detail::tools {
namespace {

llvm::cl::opt<std::string>
    pipelineParameters("irrewrite", llvm::cl::value_desc("parameters"),
                       llvm::cl::desc("As in irrewrite<...>, for the pass that ends the default pipelines"));

/// Clang shows it under -Wbackend-plugin.
class Warning final : public llvm::DiagnosticInfo {
public:
  explicit Warning(std::string message) : DiagnosticInfo(kind(), llvm::DS_Warning), message(std::move(message)) {}

  void print(llvm::DiagnosticPrinter &out) const override { out << "irrewrite: " << message; }

private:
  static int kind() {
    static const int number = llvm::getNextAvailablePluginDiagnosticKind();
    return number;
  }

  std::string message;
};

/// Ends a default pipeline. Without parameters, it leaves alone a target that has no set of its own.
///
/// Before an LTO link it `waits`, since the optimiser would go on to undo a lowering. Clang does not hand -fpass-plugin
/// to the linker, so a user who is not warned would get code that no rule has seen.
template <bool waits> class EndingPass : public llvm::PassInfoMixin<EndingPass<waits>> {
public:
  explicit EndingPass(StringRef text) : pass(text) {}

  llvm::PreservedAnalyses run(Module &module, llvm::ModuleAnalysisManager &analyses) {
    if (!pass.hasParameters() && !defaultSet(module))
      return llvm::PreservedAnalyses::all();
    if (!waits || pass.hasMistake())
      return pass.run(module, analyses);
    module.getContext().diagnose(Warning(advice()));
    return llvm::PreservedAnalyses::all();
  }

  void printPipeline(llvm::raw_ostream &out, function_ref<StringRef(StringRef)> /*nameOfClass*/) const {
    pass.print(out, name());
  }

  static StringRef name() { return waits ? "irrewrite-wait" : "irrewrite-last"; }
  static bool isRequired() { return true; }

private:
  std::string advice() const {
    std::string text = "the rules wait for the LTO link, so the linker needs -Wl,--load-pass-plugin=PLUGIN";
    if (pass.hasParameters())
      text += " and, for the parameters, -Wl,-mllvm,-load=PLUGIN -Wl,-mllvm,-irrewrite=PARAMETERS";
    // LLVM's ThinLTO pipeline for -O0 has no extension point.
    return text + "; a ThinLTO link also needs -O1 or higher";
  }

  PluginPass pass;
};

using LastPass = EndingPass</*waits=*/false>;
using WaitingPass = EndingPass</*waits=*/true>;

template <class Pass> bool parsePass(StringRef text, llvm::ModulePassManager &passes) {
  if (!text.consume_front(Pass::name()) || !(text.empty() || (text.consume_front("<") && text.consume_back(">"))))
    return false;
  passes.addPass(Pass(text));
  return true;
}

/// LLVM 20 and later say which phase a pipeline is for.
template <class... Phase> bool linkFollows(Phase... phase) {
  using llvm::ThinOrFullLTOPhase;
  return ((phase == ThinOrFullLTOPhase::ThinLTOPreLink || phase == ThinOrFullLTOPhase::FullLTOPreLink) || ...);
}

void registerPasses(llvm::PassBuilder &builder) {
  builder.registerPipelineParsingCallback(
      [](StringRef text, llvm::ModulePassManager &passes, ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
        return parsePass<PluginPass>(text, passes) || parsePass<LastPass>(text, passes) ||
               parsePass<WaitingPass>(text, passes);
      });
  auto addLast = [](llvm::ModulePassManager &passes, llvm::OptimizationLevel /*level*/, auto... phase) {
    if (linkFollows(phase...))
      passes.addPass(WaitingPass(pipelineParameters));
    else
      passes.addPass(LastPass(pipelineParameters));
  };
  // The first also ends a ThinLTO link, but not a full one.
  builder.registerOptimizerLastEPCallback(addLast);
  builder.registerFullLinkTimeOptimizationLastEPCallback(addLast);
}

} // namespace
} // namespace irrewrite::detail::tools

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "irrewrite", IRREWRITE_VERSION, irrewrite::detail::tools::registerPasses};
}

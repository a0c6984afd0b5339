// host PIPELINE [OPTION]: runs one rule on standard input, in the forms of the pass that the plugin does not offer.
// PIPELINE is opt's, with `read-global` as a function pass; or `legacy`; or `bare`, which has no module analyses.

#include <irrewrite/irrewrite.h>

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>

namespace {

using namespace irrewrite;

/// Replaces a `freeze` by a load of @global.
class ReadGlobal final : public InstructionRule<Instruction *> {
public:
  Match<Instruction *> match(Instruction &root, Context & /*context*/) const override {
    return isa<llvm::FreezeInst>(root) ? Match<Instruction *>(&root) : Match<Instruction *>();
  }

  void apply(Instruction *&root, Rewriter &rewriter) const override {
    rewriter.noteNewEffects(*root->getFunction(), Effect::Memory);
    Value *global = rewriter.module().getNamedGlobal("global");
    rewriter.replace(*root, rewriter.before(*root).CreateLoad(root->getType(), global));
  }
};

void runLegacy(const RuleSet &rules, Module &module) {
  llvm::legacy::PassManager passes;
  passes.add(new LegacyRewritePass(rules));
  passes.run(module);
}

void runBare(const RuleSet &rules, Module &module) {
  llvm::FunctionAnalysisManager analyses;
  for (Function &function : module)
    RewritePass(rules).run(function, analyses);
}

void runPipeline(const RuleSet &rules, Module &module, StringRef pipeline) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager calls;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(calls);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, calls, modules);
  builder.registerPipelineParsingCallback([&](StringRef name, llvm::FunctionPassManager &passes, auto /*inner*/) {
    if (name == "read-global")
      passes.addPass(RewritePass(rules));
    return name == "read-global";
  });
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

} // namespace

int main(int argc, char **argv) {
  StringRef pipeline = argv[1];
  llvm::cl::ParseCommandLineOptions(argc - 1, argv + 1);
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  std::unique_ptr<Module> module = llvm::parseIRFile("-", problem, context);
  if (!module)
    return 1;
  RuleSet rules({makeRule<ReadGlobal>("read-global")});
  if (pipeline == "legacy")
    runLegacy(rules, *module);
  else if (pipeline == "bare")
    runBare(rules, *module);
  else
    runPipeline(rules, *module, pipeline);
  llvm::outs() << *module;
}

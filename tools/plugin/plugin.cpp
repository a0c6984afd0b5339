// The pass plugin: opt -load-pass-plugin=irrewrite-plugin.so -passes='irrewrite<rules=SET;report=FILE>'

#include "../common/debugging.h"
#include "../common/sets.h"

#include <irrewrite/strategy/pass.h>
#include <irrewrite/support/version.h>

#include IRREWRITE_PASS_PLUGIN_HEADER
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace irrewrite::tools {
namespace {

struct Parameters {
  SetRequest request;
  std::string report;
  DebugSettings debugging;
};

Result<Parameters> parseParameters(StringRef text) {
  Parameters parameters;
  RunOptions &run = parameters.debugging.run;
  parameters.debugging.inColour = llvm::errs().has_colors();
  SmallVector<StringRef, 4> items;
  text.split(items, ';', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (StringRef item : items) {
    auto [name, value] = item.split('=');
    if (name == "rules")
      parameters.request.sets.push_back(value.str());
    else if (name == "set")
      parameters.request.overrides.push_back(value.str());
    else if (name == "report")
      parameters.report = value.str();
    else if (name == "explain")
      run.explain = true;
    else if (name == "diff")
      parameters.debugging.showsDiff = true;
    else if (name == "dot")
      parameters.debugging.dotDirectory = value.str();
    else if (name == "disable")
      run.disabled.push_back(value.str());
    else if (name == "verify-each")
      run.verifyEach = true;
    else if (name != "limit")
      return Failure{"unknown parameter " + inQuotes(name) +
                     didYouMean(name, std::array{"rules", "set", "report", "explain", "diff", "dot", "disable",
                                                 "verify-each", "limit"})};
    else if (value.getAsInteger(10, run.limit.emplace()))
      return Failure{"limit: expected a number, found " + inQuotes(value)};
  }
  return parameters;
}

class PluginPass : public llvm::PassInfoMixin<PluginPass> {
public:
  /// Named sets are loaded here, once. A mistake is kept for `run`, which has a context to report it to.
  explicit PluginPass(StringRef text) : text(text), parameters(parseParameters(text)) {
    if (parameters && !parameters->request.sets.empty())
      named = load(parameters->request);
  }

  llvm::PreservedAnalyses run(Module &module, llvm::ModuleAnalysisManager &analyses) {
    Result<RuleSet> rules = rulesFor(module);
    if (rules) {
      Debugging debugging(parameters->debugging);
      auto finish = [&](const Report &report, Module &) {
        for (const std::string &note :
             debugging.notes(report, describeRefusals(report, module, /*errorsOnly=*/!debugging.options.explain)))
          llvm::errs() << "irrewrite: " << note << '\n';
        if (Objection unwritten = debugging.savePictures(""))
          diagnoseError(module.getContext(), *unwritten);
        save(report, module);
      };
      return RewritePass(*rules, debugging.options, finish).run(module, analyses);
    }
    Report report;
    report.error = rules.error();
    save(report, module);
    diagnose(report, module);
    return llvm::PreservedAnalyses::all();
  }

  void printPipeline(llvm::raw_ostream &out, function_ref<StringRef(StringRef)> /*passName*/) const {
    out << name() << '<' << text << '>';
  }

  static StringRef name() { return RewritePass::name(); }
  static bool isRequired() { return true; }

private:
  Result<RuleSet> rulesFor(const Module &module) const {
    if (!parameters)
      return parameters.failure();
    if (named)
      return *named;
    Result<std::string> set = defaultSet(module);
    if (!set)
      return Failure{set.error() + " (with rules=SET)"};
    return load({{*set}, parameters->request.overrides});
  }

  void save(const Report &report, Module &module) const {
    if (!parameters || parameters->report.empty())
      return;
    Objection unwritten = writeFile(parameters->report, [&](llvm::raw_ostream &out) {
      writeReport(out, reportEntry(module.getModuleIdentifier(), report, describeRefusals(report, module)));
    });
    if (unwritten)
      diagnoseError(module.getContext(), *unwritten);
  }

  std::string text;
  Result<Parameters> parameters;
  std::optional<Result<RuleSet>> named;
};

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

// The pass behind irrewrite<...>: a RewritePass with its sets, its report and its debugging options given as text.
#pragma once

#include "parameters.h"

#include <irrewrite/compiled.h>
#include <irrewrite/host/diagnostics.h>

#include <mutex>

namespace irrewrite::detail::tools {

class PluginPass : public llvm::PassInfoMixin<PluginPass> {
public:
  /// Named sets are loaded here, once. A mistake is kept for `run`, which has a context to report it to.
  explicit PluginPass(StringRef text) : text(text), parameters(parseParameters(text)) {
    if (parameters && !parameters->request.sets.empty())
      named = load(parameters->request, &ruleSetFiles);
  }

  llvm::PreservedAnalyses run(Module &module, llvm::ModuleAnalysisManager &analyses) {
    Result<RuleSet> rules = rulesFor(module);
    if (!rules) {
      Report report;
      report.error = rules.error();
      // LLVM's default handler exits at the first error, and the mistake is the one to tell.
      if (Objection unwritten = parameters ? save(report, module, nullptr) : std::nullopt)
        report.error += "\n" + *unwritten;
      diagnose(report, module);
      return llvm::PreservedAnalyses::all();
    }
    Debugging debugging(parameters->debugging);
    auto finish = [&](const Report &report, Module &) {
      for (const std::string &note :
           debugging.notes(report, describeRefusals(report, module, /*errorsOnly=*/!debugging.options.explain)))
        llvm::errs() << "irrewrite: " << note << '\n';
      if (Objection unwritten = save(report, module, &debugging))
        diagnoseError(module.getContext(), *unwritten);
    };
    return RewritePass(*rules, debugging.options, finish).run(module, analyses);
  }

  void printPipeline(llvm::raw_ostream &out, function_ref<StringRef(StringRef)> /*nameOfClass*/) const {
    print(out, name());
  }

  static StringRef name() { return RewritePass::name(); }
  static bool isRequired() { return true; }

  void print(llvm::raw_ostream &out, StringRef pipelineName) const {
    out << pipelineName;
    if (hasParameters())
      out << '<' << escapeForPipeline(text) << '>';
  }

  bool hasParameters() const { return !text.empty(); }
  bool hasMistake() const { return !parameters || (named && !*named); }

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

  /// Writes the report, and the pictures if the rules ran.
  Objection save(const Report &report, const Module &module, const Debugging *debugging) const {
    if (parameters->report.empty() && parameters->debugging.dotDirectory.empty())
      return std::nullopt;
    // A ThinLTO link runs this pass on several threads.
    static std::mutex mutex;
    std::lock_guard<std::mutex> lock(mutex);
    KeptFiles kept = ruleSetFiles;
    // In opt and clang, a module is named after the file that it came from.
    const std::string &input = module.getModuleIdentifier();
    kept.add(input == "<stdin>" ? FileIdentity::ofDescriptor(STDIN_FILENO) : FileIdentity::ofPath(input),
             "the input " + input);
    if (!parameters->report.empty()) {
      Destination file(parameters->report);
      if (Objection damage = kept.check("the report", file))
        return damage;
      if (Objection damage = checkHostFiles(file))
        return damage;
      if (Objection unwritten = saveReport(file, input, reportEntry(input, report, describeRefusals(report, module))))
        return unwritten;
      kept.add(file.identity, "the report");
    }
    return debugging ? debugging->savePictures("", kept) : std::nullopt;
  }

  /// A plugin is not told its host's inputs and outputs. An output is a file that the host has open, and an input is
  /// no report.
  static Objection checkHostFiles(const Destination &file) {
    if (file.descriptor || !file.identity.inode)
      return std::nullopt;
    if (!KeptFiles::isEmptyOrReport(file.name))
      return "the report would overwrite " + file.name + ", which is not a report";
    constexpr int mostHostFiles = 64;
    for (int descriptor = 0; descriptor < mostHostFiles; ++descriptor)
      if (file.identity.hasInodeOf(FileIdentity::ofDescriptor(descriptor)) && isOpenFor(descriptor, O_WRONLY))
        return "the report would overwrite " + file.name + ", which this program is writing";
    return std::nullopt;
  }

  /// A ThinLTO link makes a pass for each module, and they all name one file, as several passes of a pipeline may. It
  /// is written anew with the entries of all so far, or each would replace the one before.
  Objection saveReport(const Destination &file, const std::string &input, const std::string &entry) const {
    using ByInputAndPass = std::map<std::pair<std::string, std::string>, std::string>;
    static std::map<std::string, ByInputAndPass> entriesByFile;
    std::vector<std::string> entries{entry};
    if (!file.descriptor && !file.identity.place.empty()) {
      ByInputAndPass &known = entriesByFile[file.identity.place];
      known[{input, text}] = entry;
      entries.clear();
      llvm::append_range(entries, llvm::make_second_range(known));
    }
    return writeFile(file, [&](llvm::raw_ostream &out) { writeReport(out, entries); });
  }

  std::string text;
  Result<Parameters> parameters;
  KeptFiles ruleSetFiles;
  std::optional<Result<RuleSet>> named;
};

} // namespace irrewrite::detail::tools

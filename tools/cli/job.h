// One input, from reading to writing.
#pragma once

#include "../common/output.h"
#include "../common/sets.h"
#include "input.h"

#include <irrewrite/strategy/run.h>

#include <llvm/Bitcode/BitcodeWriter.h>

namespace irrewrite::tools {

enum ExitCode { Done = 0, Refused = 1, BadInput = 2 };

struct Job {
  std::string input, output;
};

/// What all jobs share.
struct JobSettings {
  std::optional<RuleSet> rules; ///< Unset: each module's triple picks.
  std::vector<std::string> overrides;
  std::string triple;
  RunOptions run;
  bool writesText = false;
  bool wantsReport = false;
  bool isQuiet = false;
};

struct JobResult {
  ExitCode code;
  llvm::json::Object report;
};

inline void say(const llvm::Twine &message) { llvm::errs() << ("irrewrite: " + message + "\n").str(); }

inline JobResult failJob(const Job &job, ExitCode code, const std::string &error, Report report = {},
                         ArrayRef<RefusalText> refusals = {}) {
  say("error: " + job.input + ": " + error);
  report.error = error;
  return {code, toJson(job.input, report, refusals)};
}

/// Checks what the rules changed, and nothing else.
inline Objection verifyChanges(const Report &report, const Module &module) {
  std::string complaints;
  llvm::raw_string_ostream out(complaints);
  bool isBroken = report.changedModule ? llvm::verifyModule(module, &out)
                                       : llvm::any_of(report.changedFunctions, [&](const Value *function) {
                                           return llvm::verifyFunction(*cast<Function>(function), &out);
                                         });
  if (isBroken)
    return "the rules made invalid IR: " + StringRef(complaints).take_front(2000).rtrim().str();
  return std::nullopt;
}

inline Objection writeModule(const Input &input, bool changed, const std::string &path, bool asText) {
  return writeFile(path, [&](llvm::raw_ostream &out) {
    if (asText)
      input.module->print(out, nullptr);
    else if (input.isExactBitcode && !changed)
      out << input.bytes->getBuffer();
    else
      llvm::WriteBitcodeToFile(*input.module, out);
  });
}

/// The module is left in `input`. `onRead` is called once the input is known good.
inline JobResult runJob(const Job &job, const JobSettings &settings, llvm::LLVMContext &context, Input &input,
                        function_ref<void()> onRead) {
  Result<Input> read = readInput(job.input, settings.triple, context);
  if (!read)
    return failJob(job, BadInput, read.error());
  input = std::move(*read);
  onRead();

  std::optional<RuleSet> rules = settings.rules;
  if (!rules) {
    Result<std::string> name = defaultSet(*input.module);
    if (!name)
      return failJob(job, BadInput, name.error() + " (with -r)");
    if (!settings.isQuiet)
      say(job.input + ": using the rule set " + *name + " for " + llvm::Triple(input.module->getTargetTriple()).str());
    Result<RuleSet> loaded = load({{*name}, settings.overrides});
    if (!loaded)
      return failJob(job, BadInput, loaded.error());
    rules = *loaded;
  }

  Report report = run(*rules, *input.module, settings.run);
  std::vector<RefusalText> refusals = describeRefusals(report, *input.module, /*errorsOnly=*/!settings.wantsReport);
  for (const RefusalText &refusal : refusals)
    if (refusal.isError)
      say("error: " + job.input + ": " + refusal.message());
  if (!report.error.empty())
    return failJob(job, Refused, report.error, report, refusals);
  if (!report.succeeded())
    return {Refused, toJson(job.input, report, refusals)};
  if (Objection invalid = verifyChanges(report, *input.module))
    return failJob(job, Refused, *invalid, report, refusals);
  if (Objection unwritten = writeModule(input, report.changed, job.output, settings.writesText))
    return failJob(job, BadInput, *unwritten, report, refusals);
  return {Done, toJson(job.input, report, refusals)};
}

} // namespace irrewrite::tools

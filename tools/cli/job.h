// One input, from reading to writing.
#pragma once

#include "../common/debugging.h"
#include "../common/input.h"
#include "../common/sets.h"
#include "../common/streams.h"
#include "limits.h"

#include <irrewrite/compiled.h>

#include <llvm/Bitcode/BitcodeWriter.h>

namespace irrewrite::detail::tools {

struct Job {
  Job(const std::string &input, std::string output) : input(input), output(std::move(output)) {
    std::optional<int> descriptor = input == "-" ? STDIN_FILENO : descriptorAt(input);
    source = descriptor ? FileIdentity::ofDescriptor(*descriptor) : FileIdentity::ofPath(input);
    isInputClosed = descriptor && !isOpenFor(*descriptor, O_RDONLY);
  }

  std::string input;
  Destination output;
  FileIdentity source;
  /// The input names a descriptor that the caller did not open. In a worker, that number may be one of our own pipes.
  bool isInputClosed;
};

/// What all jobs share.
struct JobSettings {
  std::optional<RuleSet> rules; ///< Unset: each module's triple picks.
  std::vector<std::string> overrides;
  std::string triple;
  DebugSettings debugging;
  KeptFiles kept; ///< All that the run reads or writes, other than pictures.
  bool writesText = false;
  bool wantsReport = false;
  bool isQuiet = false;
  bool isBatch = false;
};

struct JobResult {
  ExitCode code;
  std::string entry; ///< For the report.
  bool changed = false;
  llvm::json::Array counts = {}; ///< The name, the rewrites and the refusals of each rule that had any.
};

inline JobResult failJob(const Job &job, ExitCode code, const std::string &error, Report report = {},
                         ArrayRef<RefusalText> refusals = {}) {
  say("error: " + job.input + ": " + error);
  report.error = error;
  return {code, reportEntry(job.input, report, refusals)};
}

/// Checks what the rules changed, and nothing else.
inline Objection verifyChanges(const Report &report, const Module &module) {
  Objection invalid = report.changedModule ? checkValid(module) : std::nullopt;
  for (const Value *function : report.changedFunctions)
    if (!invalid && !report.changedModule)
      invalid = checkValid(module, cast<Function>(function));
  return invalid ? "the rules made invalid IR (--verify-each names the rewrite): " + *invalid : Objection();
}

inline Objection writeModule(const Input &input, bool changed, const Destination &to, bool asText) {
  return writeFile(to, [&](llvm::raw_ostream &out) {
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
  if (job.isInputClosed)
    return failJob(job, BadInput, "cannot read it: " + std::make_error_code(std::errc::bad_file_descriptor).message());
  std::optional<MemoryCap> cap(job.input);
  Result<Input> read = readInput(job.input, settings.triple, context);
  cap.reset();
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

  Debugging debugging(settings.debugging);
  if (Objection unknown = rules->checkNames(debugging.options.disabled))
    return failJob(job, BadInput, "--disable: " + *unknown);
  Report report = run(*rules, *input.module, debugging.options);
  std::vector<RefusalText> refusals =
      describeRefusals(report, *input.module, /*errorsOnly=*/!settings.wantsReport && !debugging.options.explain);
  for (const std::string &note : debugging.notes(report, refusals))
    say(job.input + ": " + note);
  std::string prefix = settings.isBatch ? llvm::sys::path::stem(job.output.name).str() + "-" : "";
  if (Objection unwritten = debugging.savePictures(prefix, settings.kept))
    return failJob(job, BadInput, *unwritten, report, refusals);
  for (const RefusalText &refusal : refusals)
    if (refusal.isError)
      say("error: " + job.input + ": " + refusal.message());
  if (!report.error.empty())
    return failJob(job, Refused, report.error, report, refusals);
  if (!report.succeeded())
    return {Refused, reportEntry(job.input, report, refusals)};
  if (Objection invalid = verifyChanges(report, *input.module))
    return failJob(job, Refused, *invalid, report, refusals);
  if (Objection unwritten = writeModule(input, report.changed, job.output, settings.writesText))
    return failJob(job, BadInput, *unwritten, report, refusals);
  if (!settings.writesText && (report.changed || !input.isExactBitcode) && input.producer &&
      input.producer < compat::llvmMajor)
    say("warning: " + job.input + " is from LLVM " + llvm::Twine(input.producer) + ", which may not read the LLVM " +
        llvm::Twine(compat::llvmMajor) + " bitcode that was written. " + howToBuildFor(input.producer));
  JobResult result{Done, reportEntry(job.input, report, refusals), report.changed};
  for (const RuleReport &rule : report.rules)
    if (rule.applied || rule.refused)
      result.counts.push_back(llvm::json::Array{jsonText(rule.name), rule.applied, rule.refused});
  return result;
}

} // namespace irrewrite::detail::tools

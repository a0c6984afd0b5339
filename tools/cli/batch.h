// Runs all jobs, and tells the user how they went. Messages come in the order of the inputs, whatever -j is.
#pragma once

#include "job.h"
#include "workers.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Process.h>

#include <map>

namespace irrewrite::detail::tools {

class Batch {
public:
  Batch(ArrayRef<Job> jobs, const JobSettings &settings) : jobs(jobs), settings(settings) {}

  ExitCode code = Done;
  std::vector<std::string> reports;
  int interruption = 0; ///< The signal that interrupted a worker, if any.

  void run(unsigned width) {
    Workers::run(
        jobs.size(), width, [&](size_t job, llvm::raw_ostream &reply) { work(jobs[job], reply); },
        [&](size_t job, JobOutput output) {
          waiting[job] = std::move(output);
          showProgress("");
          for (; waiting.count(reports.size()); waiting.erase(reports.size() - 1))
            accept(jobs[reports.size()], waiting[reports.size()]);
          if (reports.size() < jobs.size())
            showProgress("irrewrite: " + std::to_string(reports.size() + waiting.size()) + " of " +
                         std::to_string(jobs.size()));
        });
    if (!settings.isQuiet && (jobs.size() > 1 || code == Done))
      say(summary());
  }

  /// Fails every job before it starts.
  void abandon(const std::string &error) {
    say("error: " + error);
    code = BadInput;
    Report report;
    report.error = error;
    for (const Job &job : jobs)
      reports.push_back(reportEntry(job.input, report, {}));
  }

private:
  /// A reply is a space once the input is read, then a line of JSON, and then the report's entry.
  void work(const Job &job, llvm::raw_ostream &reply) {
    allowDeepStack();
    context = std::make_unique<llvm::LLVMContext>();
    JobResult result = runJob(job, settings, *context, input, [&] { (reply << ' ').flush(); });
    reply << llvm::json::Value(llvm::json::Array{int{result.code}, result.changed, std::move(result.counts)}) << '\n'
          << result.entry;
  }

  static JobResult resultOf(const Job &job, const JobOutput &output) {
    if (!output.hasStarted)
      return failJob(job, BadInput, output.death);
    if (output.wasInterrupted()) {
      Report report;
      report.error = "interrupted (" + output.death + ")";
      // A reader that has seen enough, such as `head`, expects no complaint.
      if (output.signal == SIGPIPE)
        return {BadInput, reportEntry(job.input, report, {})};
      return failJob(job, BadInput, report.error);
    }
    if (output.reply.empty())
      return failJob(job, BadInput, "LLVM gave up reading it (" + output.death + "); it is damaged or not valid IR");
    auto [line, entry] = StringRef(output.reply).split('\n');
    if (entry.empty() || !output.death.empty())
      return failJob(job, Refused, "the run ended abnormally (" + output.death + ")");
    llvm::json::Value parsed = llvm::cantFail(llvm::json::parse(line));
    llvm::json::Array &fields = *parsed.getAsArray();
    return {static_cast<ExitCode>(*fields[0].getAsInteger()), entry.str(), *fields[1].getAsBoolean(),
            std::move(*fields[2].getAsArray())};
  }

  void accept(const Job &job, const JobOutput &output) {
    llvm::errs() << output.messages;
    JobResult result = resultOf(job, output);
    code = std::max(code, result.code);
    if (output.wasInterrupted())
      interruption = output.signal;
    failed += result.code != Done;
    changed += result.changed;
    for (const llvm::json::Value &rule : result.counts) {
      const llvm::json::Array &fields = *rule.getAsArray();
      Counts &counts = byRule[fields[0].getAsString()->str()];
      counts.applied += *fields[1].getAsInteger();
      counts.refused += *fields[2].getAsInteger();
    }
    reports.push_back(std::move(result.entry));
  }

  std::string summary() const {
    std::string text = jobs.size() == 1 ? jobs[0].input + (changed ? ": changed" : ": unchanged")
                                        : std::to_string(jobs.size()) + " inputs: " + std::to_string(changed) +
                                              " changed, " + std::to_string(failed) + " failed";
    for (const auto &[name, counts] : byRule)
      text += "\n  " + name + ": " + std::to_string(counts.applied) + " applied" +
              (counts.refused ? ", " + std::to_string(counts.refused) + " refused" : "");
    return text;
  }

  void showProgress(const std::string &line) const {
    if (jobs.size() > 1 && !settings.isQuiet && llvm::sys::Process::StandardErrIsDisplayed())
      llvm::errs() << "\r\033[K" << line;
  }

  struct Counts {
    int64_t applied = 0, refused = 0;
  };

  ArrayRef<Job> jobs;
  const JobSettings &settings;
  std::map<size_t, JobOutput> waiting;
  llvm::MapVector<std::string, Counts, std::map<std::string, unsigned>> byRule;
  size_t changed = 0, failed = 0;

  // Only a child fills these, and it exits without the cost of freeing them.
  std::unique_ptr<llvm::LLVMContext> context;
  Input input;
};

} // namespace irrewrite::detail::tools

// Runs all jobs, and tells the user how they went. Messages come in the order of the inputs, whatever -j is.
#pragma once

#include "job.h"
#include "workers.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Process.h>

#include <map>

namespace irrewrite::tools {

class Batch {
public:
  Batch(ArrayRef<Job> jobs, const JobSettings &settings) : jobs(jobs), settings(settings) {}

  ExitCode code = Done;
  llvm::json::Array reports;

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
      reports.push_back(toJson(job.input, report, {}));
  }

private:
  /// A reply is a space once the input is read, and then the result as JSON.
  void work(const Job &job, llvm::raw_ostream &reply) {
    allowDeepStack();
    JobResult result = runJob(job, settings, context.emplace(), input, [&] { (reply << ' ').flush(); });
    reply << llvm::json::Value(llvm::json::Object{{"code", int{result.code}}, {"report", std::move(result.report)}});
  }

  static JobResult resultOf(const Job &job, const JobOutput &output) {
    llvm::Expected<llvm::json::Value> reply = llvm::json::parse(output.reply);
    if (reply) {
      llvm::json::Object &object = *reply->getAsObject();
      return {static_cast<ExitCode>(object.getInteger("code").value_or(BadInput)),
              std::move(*object.getObject("report"))};
    }
    llvm::consumeError(reply.takeError());
    if (output.reply.empty())
      return failJob(job, BadInput, "LLVM gave up reading it (" + output.death + "); it is damaged or not valid IR");
    return failJob(job, Refused, "the run ended abnormally (" + output.death + ")");
  }

  void accept(const Job &job, const JobOutput &output) {
    llvm::errs() << output.messages;
    JobResult result = resultOf(job, output);
    code = std::max(code, result.code);
    failed += result.code != Done;
    if (result.code == Done) {
      changed += result.report.getBoolean("changed").value_or(false);
      for (const llvm::json::Value &entry : *result.report.getArray("rules")) {
        const llvm::json::Object &rule = *entry.getAsObject();
        Counts &counts = byRule[rule.getString("name").value_or("").str()];
        counts.applied += rule.getInteger("applied").value_or(0);
        counts.refused += rule.getInteger("refused").value_or(0);
      }
    }
    reports.push_back(std::move(result.report));
  }

  std::string summary() const {
    std::string text = jobs.size() == 1 ? jobs[0].input + (changed ? ": changed" : ": unchanged")
                                        : std::to_string(jobs.size()) + " inputs: " + std::to_string(changed) +
                                              " changed, " + std::to_string(failed) + " failed";
    for (const auto &[name, counts] : byRule)
      if (counts.applied || counts.refused)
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
  std::optional<llvm::LLVMContext> context;
  Input input;
};

} // namespace irrewrite::tools

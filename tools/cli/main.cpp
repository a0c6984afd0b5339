// The irrewrite command.

#include "batch.h"
#include "collisions.h"

#include <irrewrite/support/version.h>

#include <llvm/Support/CommandLine.h>

namespace cl = llvm::cl;

namespace irrewrite::detail::tools {
namespace {

struct CommandLine {
  cl::OptionCategory ours{"irrewrite options"};
  cl::SubCommand list{"list", "List the shipped rule sets, and the rule kinds with their keys"};
  cl::SubCommand check{"check", "Prove rule sets, run their tests, and look for shadows and cycles"};
  cl::SubCommand schema{"schema", "Print a JSON Schema for rule sets"};

  cl::list<std::string> inputs{cl::Positional, cl::desc("INPUT..."), cl::cat(ours)};
  cl::list<std::string> checked{cl::Positional, cl::desc("SET..."), cl::OneOrMore, cl::sub(check), cl::cat(ours)};
  cl::list<std::string> sets{"r", cl::value_desc("SET"), cl::cat(ours),
                             cl::desc("A JSON file or a shipped set; may be repeated (default: by target triple)")};
  cl::list<std::string> overrides{"set",
                                  cl::value_desc("RULE.KEY=JSON"),
                                  cl::desc("Override a key of a rule"),
                                  cl::sub(cl::SubCommand::getTopLevel()),
                                  cl::sub(check),
                                  cl::cat(ours)};
  cl::opt<uint64_t> effort{"effort", cl::value_desc("N"), cl::desc("How much work the solver may spend on a proof"),
                           cl::sub(check), cl::cat(ours)};
  cl::opt<bool> text{"S", cl::desc("Write text, not bitcode"), cl::cat(ours)};
  cl::opt<std::string> output{"o", cl::value_desc("FILE"), cl::desc("The output (default: standard output)"),
                              cl::cat(ours)};
  cl::opt<std::string> directory{"output-dir", cl::value_desc("DIR"), cl::cat(ours),
                                 cl::desc("Write each input's result to DIR/NAME.bc, or .ll with -S")};
  cl::opt<unsigned> width{
      "j", cl::Prefix, cl::init(1), cl::value_desc("N"), cl::desc("Work on N inputs at a time"), cl::cat(ours)};
  cl::opt<std::string> triple{"mtriple", cl::value_desc("TRIPLE"), cl::desc("Override the module's target triple"),
                              cl::cat(ours)};
  cl::opt<std::string> report{"report", cl::value_desc("FILE"), cl::desc("Write a JSON report, even after a failure"),
                              cl::cat(ours)};
  cl::opt<bool> quiet{"q", cl::desc("Print errors only"), cl::cat(ours)};

  cl::opt<bool> explain{"explain", cl::desc("Say why each refusal and near miss did not apply"), cl::cat(ours)};
  cl::opt<bool> diff{"diff", cl::desc("Show each rewrite"), cl::cat(ours)};
  cl::opt<std::string> dot{"dot", cl::value_desc("DIR"), cl::desc("Draw each web in DIR, for Graphviz"), cl::cat(ours)};
  cl::list<std::string> disabled{"disable", cl::value_desc("RULE"), cl::desc("Do not run this rule"), cl::cat(ours)};
  cl::opt<uint64_t> limit{"limit", cl::value_desc("N"), cl::desc("Stop after N rewrites, and name the last"),
                          cl::cat(ours)};
  cl::opt<bool> verifyEach{"verify-each", cl::desc("Verify the IR after each rewrite"), cl::cat(ours)};
};

std::vector<Job> planJobs(const CommandLine &options) {
  std::vector<Job> jobs;
  for (const std::string &input : options.inputs) {
    llvm::SmallString<128> output(options.directory);
    if (output.empty())
      output = options.output.empty() ? StringRef("-") : StringRef(options.output);
    else
      llvm::sys::path::append(output,
                              (input == "-" ? "stdin" : llvm::sys::path::stem(input)) + (options.text ? ".ll" : ".bc"));
    jobs.emplace_back(input, output.str().str());
  }
  return jobs;
}

Objection checkUsage(const CommandLine &options, ArrayRef<Job> jobs) {
  if (jobs.empty())
    return "no input; try --help";
  if (!options.output.empty() && !options.directory.empty())
    return "give -o or --output-dir, not both";
  if (jobs.size() > 1 && options.directory.empty())
    return "several inputs need --output-dir";
  if (options.width == 0)
    return "-j must be at least 1";
  if (jobs[0].output.name == "-" && !options.text && llvm::sys::Process::StandardOutIsDisplayed())
    return "bitcode is not for a terminal; give -o FILE, or -S for text";
  return std::nullopt;
}

DebugSettings debugSettings(const CommandLine &options) {
  DebugSettings settings{
      {}, options.diff, llvm::sys::Process::StandardErrHasColors() && !std::getenv("NO_COLOR"), options.dot};
  settings.run.explain = options.explain;
  settings.run.verifyEach = options.verifyEach;
  settings.run.disabled.assign(options.disabled.begin(), options.disabled.end());
  if (options.limit.getNumOccurrences())
    settings.run.limit = options.limit;
  return settings;
}

JobSettings jobSettings(const CommandLine &options) {
  JobSettings settings;
  settings.overrides.assign(options.overrides.begin(), options.overrides.end());
  settings.triple = options.triple;
  settings.writesText = options.text;
  settings.wantsReport = !options.report.empty();
  settings.isQuiet = options.quiet;
  settings.isBatch = options.inputs.size() > 1;
  settings.debugging = debugSettings(options);
  return settings;
}

Objection loadSets(const CommandLine &options, JobSettings &settings) {
  if (options.sets.empty())
    return std::nullopt;
  Result<RuleSet> rules = load({{options.sets.begin(), options.sets.end()}, settings.overrides}, &settings.kept);
  if (!rules)
    return rules.error();
  settings.rules = *rules;
  return std::nullopt;
}

/// Objects to whatever keeps all jobs from starting.
Objection prepare(const CommandLine &options, ArrayRef<Job> jobs, JobSettings &settings) {
  // The report is written even after bad usage, so the sets' files have to be known by then.
  Objection unloaded = loadSets(options, settings);
  if (Objection misuse = checkUsage(options, jobs))
    return misuse;
  if (unloaded)
    return unloaded;
  return checkOutputs(jobs, settings.kept);
}

Objection makeOutputFolder(const CommandLine &options) {
  if (!options.directory.empty())
    if (std::error_code error = llvm::sys::fs::create_directories(options.directory))
      return "cannot create " + options.directory + ": " + error.message();
  return std::nullopt;
}

ExitCode fail(const std::string &error) {
  say("error: " + error);
  return BadInput;
}

ExitCode rewriteInputs(const CommandLine &options) {
  std::vector<Job> jobs = planJobs(options);
  JobSettings settings = jobSettings(options);
  Objection problem = prepare(options, jobs, settings);
  addInputs(settings.kept, jobs);
  std::optional<Destination> report;
  if (settings.wantsReport) {
    report.emplace(options.report);
    if (Objection damage = checkReport(*report, jobs, settings.kept)) {
      if (problem)
        fail(*problem);
      return fail(*damage);
    }
    settings.kept.add(report->identity, "the report");
  }
  for (const Job &job : jobs)
    settings.kept.add(job.output.identity, describeOutput(job));
  if (!problem)
    problem = makeOutputFolder(options);

  Batch batch(jobs, settings);
  if (problem)
    batch.abandon(*problem);
  else
    batch.run(options.width);
  if (report)
    if (Objection unwritten = writeFile(*report, [&](llvm::raw_ostream &out) { writeReport(out, batch.reports); }))
      return fail(*unwritten);
  // To the caller, this process and its workers are one command.
  if (batch.interruption)
    raise(batch.interruption);
  return batch.code;
}

/// Hands over to the program beside this one.
ExitCode runCheck(const CommandLine &options, const char *self) {
  llvm::SmallString<128> program(llvm::sys::fs::getMainExecutable(self, reinterpret_cast<void *>(&runCheck)));
  llvm::sys::path::remove_filename(program);
  llvm::sys::path::append(program, "irrewrite-check");
  std::vector<const char *> arguments{program.c_str()};
  std::string effort = "--effort=" + std::to_string(options.effort);
  if (options.effort.getNumOccurrences())
    arguments.push_back(effort.c_str());
  for (const std::string &set : options.checked)
    arguments.push_back(set.c_str());
  arguments.push_back("--");
  for (const std::string &assignment : options.overrides)
    arguments.push_back(assignment.c_str());
  arguments.push_back(nullptr);
  execv(arguments[0], const_cast<char **>(arguments.data()));
  std::string cause = llvm::sys::StrError();
  return fail("cannot run " + program.str().str() + ", which is built where Z3 is found: " + cause);
}

ExitCode runCommand(int argc, char **argv) {
  guardStandardStreams();
  CommandLine options;
  cl::HideUnrelatedOptions(options.ours);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << "irrewrite " IRREWRITE_VERSION " (LLVM " LLVM_VERSION_STRING ")\n"; });
  if (!cl::ParseCommandLineOptions(argc, argv, "Rewrites LLVM IR by rule sets.\n", &llvm::errs()))
    return BadInput;
  if (options.check)
    return runCheck(options, argv[0]);
  if (options.list)
    list(llvm::outs());
  else if (options.schema)
    printSchema(llvm::outs());
  else
    return rewriteInputs(options);
  return Done;
}

} // namespace
} // namespace irrewrite::detail::tools

int main(int argc, char **argv) { return irrewrite::detail::tools::runCommand(argc, argv); }

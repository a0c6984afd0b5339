// The irrewrite command.

#include "batch.h"

#include <irrewrite/support/version.h>

#include <llvm/Support/CommandLine.h>

namespace cl = llvm::cl;

namespace irrewrite::tools {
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
    jobs.push_back({input, output.str().str()});
  }
  return jobs;
}

/// One spelling for all the ways to name a file, whether or not it exists yet.
std::string identityOf(StringRef name) {
  if (name == "-")
    return "-";
  std::string path = followLinks(name);
  llvm::SmallString<128> real;
  if (!llvm::sys::fs::real_path(path, real))
    return real.str().str();
  StringRef parent = llvm::sys::path::parent_path(path);
  if (path == "." || parent == path)
    return path;
  real = identityOf(parent.empty() ? "." : parent);
  llvm::sys::path::append(real, llvm::sys::path::filename(path));
  llvm::sys::path::remove_dots(real, /*remove_dot_dot=*/true);
  return real.str().str();
}

/// The report is written whatever happens, so it must not land on a file that the run needs.
Objection checkReportPath(const CommandLine &options, ArrayRef<Job> jobs) {
  bool isDevice = false;
  if (options.report.empty() || (!llvm::sys::fs::is_other(options.report, isDevice) && isDevice))
    return std::nullopt;
  std::string report = identityOf(options.report);
  std::vector<std::string> files(options.sets.begin(), options.sets.end());
  for (const Job &job : jobs) {
    files.push_back(job.output);
    if (job.input != "-")
      files.push_back(job.input);
  }
  for (const std::string &file : files)
    if (identityOf(file) == report)
      return "the report would overwrite " + (file == "-" ? "the module on standard output" : file);
  return std::nullopt;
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
  if (jobs[0].output == "-" && !options.text && llvm::sys::Process::StandardOutIsDisplayed())
    return "bitcode is not for a terminal; give -o FILE, or -S for text";
  llvm::StringMap<const Job *> writers;
  for (const Job &job : jobs)
    if (auto [first, isNew] = writers.try_emplace(identityOf(job.output), &job); !isNew)
      return first->second->input + " and " + job.input + " would both be written to " + job.output;
  for (const std::string &set : options.sets)
    if (const Job *writer = llvm::sys::fs::is_regular_file(set) ? writers.lookup(identityOf(set)) : nullptr)
      return "the result of " + writer->input + " would overwrite the rule set " + set;
  for (const Job &job : jobs)
    if (const Job *writer = jobs.size() > 1 ? writers.lookup(identityOf(job.input)) : nullptr; writer && writer != &job)
      return "the result of " + writer->input + " would overwrite the input " + job.input;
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

Objection prepare(const CommandLine &options, ArrayRef<Job> jobs, JobSettings &settings) {
  if (Objection misuse = checkUsage(options, jobs))
    return misuse;
  settings.overrides.assign(options.overrides.begin(), options.overrides.end());
  settings.triple = options.triple;
  settings.writesText = options.text;
  settings.wantsReport = !options.report.empty();
  settings.isQuiet = options.quiet;
  settings.isBatch = jobs.size() > 1;
  settings.debugging = debugSettings(options);
  if (!options.sets.empty()) {
    Result<RuleSet> rules = load({{options.sets.begin(), options.sets.end()}, settings.overrides});
    if (!rules)
      return rules.error();
    settings.rules = *rules;
  }
  if (!options.directory.empty())
    if (std::error_code error = llvm::sys::fs::create_directories(options.directory))
      return "cannot create " + options.directory + ": " + error.message();
  return std::nullopt;
}

ExitCode rewriteInputs(const CommandLine &options) {
  std::vector<Job> jobs = planJobs(options);
  Objection problem = checkReportPath(options, jobs);
  if (!problem) {
    JobSettings settings;
    Batch batch(jobs, settings);
    if (Objection unprepared = prepare(options, jobs, settings))
      batch.abandon(*unprepared);
    else
      batch.run(options.width);
    if (!options.report.empty())
      problem = writeFile(options.report, [&](llvm::raw_ostream &out) { writeReport(out, batch.reports); });
    if (!problem)
      return batch.code;
  }
  say("error: " + *problem);
  return BadInput;
}

/// Hands over to the program beside this one.
ExitCode runCheck(const CommandLine &options, const char *self) {
  llvm::SmallString<128> program(llvm::sys::fs::getMainExecutable(self, reinterpret_cast<void *>(&runCheck)));
  llvm::sys::path::remove_filename(program);
  llvm::sys::path::append(program, "irrewrite-check");
  std::vector<const char *> arguments{program.c_str()};
  for (const std::string &set : options.checked)
    arguments.push_back(set.c_str());
  arguments.push_back("--");
  for (const std::string &assignment : options.overrides)
    arguments.push_back(assignment.c_str());
  arguments.push_back(nullptr);
  execv(arguments[0], const_cast<char **>(arguments.data()));
  say("error: cannot run " + program + ", which is built where Z3 is found: " + llvm::sys::StrError());
  return BadInput;
}

ExitCode runCommand(int argc, char **argv) {
  CommandLine options;
  cl::HideUnrelatedOptions(options.ours);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << "irrewrite " IRREWRITE_VERSION " (LLVM " LLVM_VERSION_STRING ")\n"; });
  if (!cl::ParseCommandLineOptions(argc, argv, "Rewrites LLVM IR by rule sets.\n", &llvm::errs()))
    return BadInput;
  // A limit on file size should be an error from write, like a full disk, and not a signal.
  std::signal(SIGXFSZ, SIG_IGN);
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
} // namespace irrewrite::tools

int main(int argc, char **argv) { return irrewrite::tools::runCommand(argc, argv); }

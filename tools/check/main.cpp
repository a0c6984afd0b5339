// `irrewrite check`. It is a program of its own, because loading Z3 would slow down every other start.

#include "../common/input.h"
#include "../common/sets.h"
#include "../common/streams.h"
#include "pattern_prover.h"
#include "shadows.h"
#include "web_prover.h"

#include <irrewrite/compiled.h>
#include <irrewrite/graph/rule_graph.h>

#include <climits>

namespace irrewrite::detail::tools {
namespace {

/// Ends the program if `line` cannot be written, since nobody could read the findings that follow.
void printLine(const llvm::Twine &line) {
  llvm::outs() << line << '\n';
  exitIfWritingFailed();
}

class Checker {
public:
  Checker(const LoadedSet &loaded, unsigned effort) : loaded(loaded), set(loaded.set), effort(effort) {}

  /// Returns whether no rule is unsound or invalid, and no test failed.
  bool run() {
    for (const std::string &key : loaded.openKeys)
      say("note", key + " is left for the user to set");
    for (size_t rule = 0; rule < set.rules().size(); ++rule)
      prove(rule);
    for (const auto &[rule, test] : loaded.tests)
      runTest(rule, test);
    std::vector<bool> isRun(set.rules().size());
    for (const RuleSet::Stage &stage : set.stages()) {
      findShadows(stage);
      if (stage.toFixpoint)
        findCycles(stage);
      for (unsigned rule : stage.rules)
        isRun[rule] = true;
    }
    for (size_t rule = 0; rule < isRun.size(); ++rule)
      if (!isRun[rule])
        say("unused", set.rules()[rule].name + " is not in the strategy, so it never runs");
    printSummary();
    return counts["UNSOUND"] == 0 && counts["ERROR"] == 0 && counts["FAILED"] == 0;
  }

private:
  void printSummary() {
    auto count = [&](const char *label) { return std::to_string(counts[label]); };
    std::string line = count("proved") + " proved, ";
    if (counts["partly"] > 0)
      line += count("partly") + " partly, ";
    line += count("unproved") + " unproved, " + count("UNSOUND") + " unsound";
    if (counts["ERROR"] > 0)
      line += ", " + count("ERROR") + " in error";
    printLine(line + "; " + count("test ok") + " of " + std::to_string(loaded.tests.size()) + " tests passed");
  }

  void say(const std::string &label, const std::string &text) {
    ++counts[label];
    constexpr size_t column = 11;
    std::string start = "  " + label;
    start.resize(column, ' ');
    printLine(start + llvm::join(llvm::split(text, '\n'), "\n" + std::string(column, ' ')));
  }

  const Program *patternOf(size_t rule) const {
    const auto *program = std::get_if<std::shared_ptr<const Program>>(&loaded.sources[rule]);
    return program ? program->get() : nullptr;
  }

  void prove(size_t rule) {
    const auto *web = std::get_if<std::shared_ptr<const language::WebProgram>>(&loaded.sources[rule]);
    if (!web && !patternOf(rule))
      return;
    Verdict verdict =
        web ? WebProver(**web, effort, scratch).prove() : PatternProver(*patternOf(rule), effort, scratch).prove();
    say(std::array{"proved", "partly", "unproved", "UNSOUND", "ERROR"}[static_cast<size_t>(verdict.kind)],
        set.rules()[rule].name + ": " + verdict.detail);
  }

  /// A test runs its own rule alone.
  void runTest(const std::string &name, const RuleTest &test) {
    std::string title = name + (test.name.empty() ? "" : ": " + test.name);
    std::vector<NamedRule> own;
    llvm::copy_if(set.rules(), std::back_inserter(own), [&](const NamedRule &rule) { return rule.isCalled(name); });
    llvm::LLVMContext context;
    Result<Input> input =
        parseInput(llvm::MemoryBuffer::getMemBufferCopy(llvm::join(test.input, "\n"), "test"), "", context);
    if (!input)
      return say("FAILED", title + ": its input: " + input.error());
    RunOptions options;
    options.verifyEach = true;
    Report report = irrewrite::run(RuleSet(own), *input->module, options);
    std::string output;
    input->module->setModuleIdentifier("");
    input->module->setSourceFileName("");
    llvm::raw_string_ostream(output) << *input->module;
    output = StringRef(output).trim().str();

    std::string problems = report.error.empty() ? "" : "\n" + report.error;
    for (const RefusalText &refusal : describeRefusals(report, *input->module, /*errorsOnly=*/true))
      problems += "\n" + refusal.message();
    for (const auto *texts : {&test.has, &test.lacks})
      for (const std::string &text : *texts)
        if (StringRef(output).contains(text) != (texts == &test.has))
          problems += (texts == &test.has ? "\nthe output lacks " : "\nthe output has ") + inQuotes(text);
    say(problems.empty() ? "test ok" : "FAILED", problems.empty() ? title : title + problems + "\n" + output);
  }

  void findShadows(const RuleSet::Stage &stage) {
    for (size_t rank = 0; rank < stage.rules.size(); ++rank) {
      const Program *later = patternOf(stage.rules[rank]);
      const auto *first = llvm::find_if(ArrayRef(stage.rules).take_front(rank), [&](unsigned rule) {
        const Program *earlier = patternOf(rule);
        return later && earlier && earlier->pattern()->opcode == later->pattern()->opcode &&
               set.rules()[rule].functions.empty() && ShadowTest(*earlier, *later, effort, scratch).holds();
      });
      if (first != &stage.rules[rank])
        say("shadowed", set.rules()[stage.rules[rank]].name + ": the earlier rule " + set.rules()[*first].name +
                            " matches wherever it does");
    }
  }

  void findCycles(const RuleSet::Stage &stage) {
    RuleGraph graph = graphOf(set, stage, loaded.sources);
    for (const std::vector<size_t> &cycle : cyclesOf(graph))
      say("cycle",
          llvm::join(llvm::map_range(cycle, [&](size_t vertex) { return StringRef(graph[vertex].name); }), ", ") +
              (cycle.size() == 1 ? " may feed itself" : " may feed each other"));
  }

  const LoadedSet &loaded;
  const RuleSet &set;
  unsigned effort;
  llvm::LLVMContext scratchContext;
  Module scratch{"", scratchContext};
  std::map<std::string, size_t> counts;
};

int check(const SetRequest &request, unsigned effort) {
  int status = 0;
  for (const std::string &name : request.sets) {
    Result<LoadedSet> loaded = loadForChecking({{name}, request.overrides});
    if (!loaded) {
      say("error: " + loaded.error());
      status = 2;
      continue;
    }
    printLine(name);
    if (!Checker(*loaded, effort).run())
      status = std::max(status, 1);
  }
  return status;
}

/// The CLI passes `--effort=N` if it was given, then the sets, then `--`, then the overrides.
int runCommand(ArrayRef<char *> arguments) {
  guardStandardStreams();
  unsigned effort = defaultEffort;
  if (StringRef first = arguments.empty() ? "" : arguments[0]; first.consume_front("--effort=")) {
    if (first.getAsInteger(10, effort) || effort == 0) {
      say("error: --effort takes a number from 1 to " + std::to_string(UINT_MAX) + ", not " + inQuotes(first));
      return 2;
    }
    arguments = arguments.drop_front();
  }
  const auto *separator = llvm::find(arguments, StringRef("--"));
  const auto *overrides = separator == arguments.end() ? separator : separator + 1;
  return check({{arguments.begin(), separator}, {overrides, arguments.end()}}, effort);
}

} // namespace
} // namespace irrewrite::detail::tools

int main(int argc, char **argv) { return irrewrite::detail::tools::runCommand({argv + 1, argv + argc}); }

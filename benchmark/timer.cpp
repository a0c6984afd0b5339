// Times the library beside a bare walk, for tools/bench.
//   irrewrite-timer FILE REPEATS SET [RULE.KEY=JSON]...
// Prints the best times in milliseconds, as JSON. Each repeat reads the module afresh.
//   irrewrite-timer FILE OUTPUT
// Only reads, verifies and writes: the floor for the CLI.

#include "../tools/common/input.h"
#include "../tools/common/output.h"
#include "../tools/common/sets.h"

#include <irrewrite/compiled.h>

#include <llvm/Bitcode/BitcodeWriter.h>

#include <chrono>

namespace irrewrite::detail::tools {
namespace {

class BestTime {
public:
  template <class Work> void measure(Work work) {
    auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }

  double best = 1e100;
};

/// The floor: every instruction's opcode is read.
[[gnu::noinline]] uint64_t walk(const Module &module) {
  uint64_t sum = 0;
  for (const Function &function : module)
    for (const BasicBlock &block : function)
      for (const Instruction &instruction : block)
        sum += instruction.getOpcode();
  return sum;
}

Objection timeRuns(const std::string &file, unsigned repeats, const SetRequest &request) {
  BestTime loading;
  BestTime walking;
  BestTime running;
  llvm::json::Object figures;
  for (unsigned repeat = 0; repeat < repeats; ++repeat) {
    llvm::LLVMContext context;
    Result<Input> input = readInput(file, "", context);
    std::optional<Result<RuleSet>> rules;
    loading.measure([&] { rules = load(request); });
    if (!input || !*rules)
      return input ? rules->error() : input.error();
    figures["instructions"] = input->module->getInstructionCount();
    walking.measure([&] { figures["opcodes"] = walk(*input->module); });
    Report report;
    running.measure([&] { report = run(**rules, *input->module); });
    walking.measure([&] { figures["opcodes"] = walk(*input->module); });
    uint64_t applied = 0;
    for (const RuleReport &rule : report.rules)
      applied += rule.applied;
    figures["applied"] = applied;
    figures["refused"] = report.refusals.size();
    figures["instructions_after"] = input->module->getInstructionCount();
    if (!report.error.empty())
      return report.error;
  }
  figures["load"] = loading.best;
  figures["walk"] = walking.best;
  figures["run"] = running.best;
  llvm::outs() << llvm::json::Value(std::move(figures)) << '\n';
  return std::nullopt;
}

Objection copyModule(const std::string &file, const std::string &output) {
  llvm::LLVMContext context;
  Result<Input> input = readInput(file, "", context);
  if (!input)
    return input.error();
  if (Objection unwritten = writeFile(Destination(output),
                                      [&](llvm::raw_ostream &out) { llvm::WriteBitcodeToFile(*input->module, out); }))
    return unwritten;
  // Like the CLI, it does not spend time on freeing the module.
  std::_Exit(0);
}

} // namespace
} // namespace irrewrite::detail::tools

int main(int argc, char **argv) {
  unsigned repeats = 0;
  irrewrite::Objection problem = "usage: irrewrite-timer FILE REPEATS SET [RULE.KEY=JSON]...";
  if (argc == 3)
    problem = irrewrite::detail::tools::copyModule(argv[1], argv[2]);
  if (argc >= 4 && !llvm::StringRef(argv[2]).getAsInteger(10, repeats))
    problem = irrewrite::detail::tools::timeRuns(argv[1], repeats, {{argv[3]}, {argv + 4, argv + argc}});
  if (problem)
    llvm::errs() << *problem << '\n';
  return problem ? 1 : 0;
}

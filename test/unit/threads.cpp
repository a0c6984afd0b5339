// Worth most under ThreadSanitizer: tools/sanitize thread.

#include "random_objects.h"

#include <irrewrite/config.h>

#include <thread>

namespace irrewrite::test {

TEST_CASE("one loaded rule set serves several threads", "[threads]") {
  const RuleSet set =
      *parseRuleSet(R"({"version": 1, "include": ["intel-private", "amdgpu", "gpu-common", "vulkan", "julia-metal"],
    "set": {"buffer": {"address_spaces": [0], "legal_types": ["i8", "i32"], "functions": ["m*"]}, "slots": {"slots": ["slot_*"]}, "typed": {"on_refusal": "skip"}},
    "strategy": {"sequence": [{"fixpoint": ["slots", "arrays", "pack", "buffer", "merge-constant-geps", "widen-odd"]}, {"fixpoint": ["typed"]}]}})");
  std::vector<std::unique_ptr<Program>> programs;
  for (unsigned i = 0; i < 16; ++i) {
    ObjectProgram writer(i / 2);
    writer.addObject("%a", ObjectProgram::Private);
    writer.addObject("@g", ObjectProgram::Global);
    programs.push_back(std::make_unique<Program>(writer.write()));
  }
  std::vector<std::thread> threads;
  for (size_t i = 0; i < programs.size(); i += 2)
    threads.emplace_back([&, i] { run(set, programs[i]->module()); });
  for (std::thread &thread : threads)
    thread.join();
  for (size_t i = 0; i < programs.size(); i += 2) {
    CHECK(programs[i + 1]->rewrite(set).changed);
    CHECK(programs[i]->text() == programs[i + 1]->text());
  }
}

} // namespace irrewrite::test

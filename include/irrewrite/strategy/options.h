#pragma once

#include "irrewrite/rewrite/rewriter.h"
#include "irrewrite/support/result.h"

#include <functional>

namespace llvm {
class TargetTransformInfo;
} // namespace llvm

namespace irrewrite {

class Web;

/// Hears of a run as it goes.
class Observer {
public:
  virtual ~Observer() = default;

  /// A rewrite is about to change `function`.
  virtual void beforeChange(Function & /*function*/) {}
  virtual void afterRewrite(StringRef /*rule*/, const Changes & /*changes*/) {}
  /// A rule has judged `web`, which it may do again after each change. `refusal` is null if it will be rewritten.
  virtual void onWeb(StringRef /*rule*/, const Web & /*web*/, const Refusal * /*refusal*/) {}
};

struct RunOptions {
  /// A function may take `budgetBase + budgetPerInstruction * instructions` rewrites to reach its fixpoint.
  uint64_t budgetBase = 4096;
  uint64_t budgetPerInstruction = 16;

  /// Rules that do not run.
  std::vector<std::string> disabled;
  /// Stops after this many rewrites, and names the last in the report.
  std::optional<uint64_t> limit;
  /// Runs LLVM's verifier after each rewrite, and fails at the first that it rejects.
  bool verifyEach = false;
  /// Reports near misses too: instructions with a pattern's root opcode that do not match it.
  bool explain = false;
  std::vector<Observer *> observers;

  /// The host's own state, for its rules and predicates.
  void *host = nullptr;
  std::function<const llvm::TargetTransformInfo *(Function &)> targetInfo;
};

} // namespace irrewrite

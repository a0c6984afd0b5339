// What a host can choose for one run.
#pragma once

#include "irrewrite/support/llvm.h"

#include <functional>

namespace llvm {

class TargetTransformInfo;

} // namespace llvm

namespace irrewrite {

class Observer;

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

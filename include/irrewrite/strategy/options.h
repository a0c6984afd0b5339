#pragma once

#include "irrewrite/rewrite/rewriter.h"

#include <functional>

namespace llvm {
class TargetTransformInfo;
} // namespace llvm

namespace irrewrite {

/// Hears of a run's rewrites as they are made.
class Observer {
public:
  virtual ~Observer() = default;

  /// `function` is null for a module rule.
  virtual void beforeRewrite(StringRef /*rule*/, Module & /*module*/, Function * /*function*/) {}
  virtual void afterRewrite(StringRef /*rule*/, const Changes & /*changes*/) {}
};

struct RunOptions {
  /// A function may take `budgetBase + budgetPerInstruction * instructions` rewrites to reach its fixpoint.
  uint64_t budgetBase = 4096;
  uint64_t budgetPerInstruction = 16;

  std::vector<Observer *> observers;

  /// The host's own state, for its rules and predicates.
  void *host = nullptr;
  std::function<const llvm::TargetTransformInfo *(Function &)> targetInfo;
};

} // namespace irrewrite

// What a run did, and what it would not do.
#pragma once

#include "irrewrite/support/text.h"

#include <llvm/IR/ValueHandle.h>
#include <llvm/Support/JSON.h>

namespace irrewrite {

struct RuleReport {
  std::string name;
  uint64_t applied = 0;
  uint64_t refused = 0;
  llvm::json::Object output;
};

/// A refusal that still held when its stage ended. It is cheap to keep; `describeRefusals` makes the text.
struct RefusalRecord {
  unsigned rule; ///< Position in `Report::rules`.
  bool isError;
  llvm::WeakVH function; ///< Null outside functions.
  llvm::WeakVH at;       ///< Null once it is erased.
  llvm::WeakVH culprit;
  std::string reason;
  bool isNearMiss;
};

/// The rewrite that reached `RunOptions::limit`.
struct LastRewrite {
  uint64_t number = 0;
  std::string rule, function;
  std::string instruction; ///< Its root, for an instruction rule.

  std::string message() const {
    return "stopped after " + std::to_string(number) + " rewrites" +
           (rule.empty() ? "" : "; the last was rule " + detail::inQuotes(rule)) +
           (function.empty() ? "" : " in @" + function) + (instruction.empty() ? "" : ":\n  " + instruction);
  }
};

struct Report {
  bool changed = false;
  bool changedCfg = false;
  bool changedEffects = false; ///< What some function reads, writes or calls may differ.
  /// A module rule made a change. If not, only `changedFunctions` differ.
  bool changedModule = false;
  std::vector<llvm::WeakVH> changedFunctions;

  std::vector<RuleReport> rules;
  std::vector<RefusalRecord> refusals;
  std::vector<RefusalRecord> nearMisses; ///< With `RunOptions::explain`.
  std::optional<LastRewrite> stoppedAt;
  /// Why the run was given up, such as rules without a fixpoint; otherwise empty.
  std::string error;

  bool succeeded() const {
    return error.empty() && llvm::none_of(refusals, [](const RefusalRecord &refusal) { return refusal.isError; });
  }
};

struct RefusalText {
  std::string rule, function, instruction, reason;
  std::string culprit;  ///< Unless it is `instruction`.
  std::string location; ///< "file:line:column", or empty.
  bool isError = false;
  bool isNearMiss = false;

  std::string message() const {
    return (location.empty() ? "" : location + ": ") + "rule " + detail::inQuotes(rule) +
           (isNearMiss ? " does not match" : " refused") + (function.empty() ? "" : " in @" + function) + ": " +
           reason + (instruction.empty() ? "" : "\n  " + instruction) +
           (culprit.empty() ? "" : "\n  because of: " + culprit);
  }
};

} // namespace irrewrite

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
  std::string reason;
};

struct Report {
  bool changed = false;
  bool changedCfg = false;
  /// A module rule made a change. If not, only `changedFunctions` differ.
  bool changedModule = false;
  std::vector<llvm::WeakVH> changedFunctions;

  std::vector<RuleReport> rules;
  std::vector<RefusalRecord> refusals;
  /// Why the run was given up, such as rules without a fixpoint; otherwise empty.
  std::string error;

  bool succeeded() const {
    return error.empty() && llvm::none_of(refusals, [](const RefusalRecord &refusal) { return refusal.isError; });
  }
};

struct RefusalText {
  std::string rule, function, instruction, reason;
  std::string location; ///< "file:line:column", or empty.
  bool isError;

  std::string message() const {
    return (location.empty() ? "" : location + ": ") + "rule " + inQuotes(rule) + " refused" +
           (function.empty() ? "" : " in @" + function) + ": " + reason +
           (instruction.empty() ? "" : "\n  " + instruction);
  }
};

/// Prints the refusals, or just those that are errors. Call it before `module` changes again.
inline std::vector<RefusalText> describeRefusals(const Report &report, const Module &module, bool errorsOnly = false) {
  ValuePrinter printer(module);
  std::vector<RefusalText> texts;
  for (const RefusalRecord &refusal : report.refusals) {
    if (errorsOnly && !refusal.isError)
      continue;
    RefusalText text{report.rules[refusal.rule].name, "", "", refusal.reason, "", refusal.isError};
    if (const Value *function = refusal.function)
      text.function = function->hasName() ? function->getName().str() : printer.operand(*function).substr(1);
    if (const Value *at = refusal.at) {
      text.instruction = printer.line(*at);
      text.location = sourceLocation(*at);
    }
    texts.push_back(std::move(text));
  }
  return texts;
}

/// One element of a report file's `inputs`.
inline llvm::json::Object toJson(StringRef file, const Report &report, ArrayRef<RefusalText> refusals) {
  llvm::json::Array rules;
  for (const RuleReport &rule : report.rules)
    rules.push_back(llvm::json::Object{{"name", jsonText(rule.name)},
                                       {"applied", rule.applied},
                                       {"refused", rule.refused},
                                       {"output", llvm::json::Object(rule.output)}});
  llvm::json::Array refused;
  for (const RefusalText &refusal : refusals) {
    llvm::json::Object entry{{"rule", jsonText(refusal.rule)},
                             {"function", jsonText(refusal.function)},
                             {"instruction", jsonText(refusal.instruction)},
                             {"reason", jsonText(refusal.reason)}};
    if (!refusal.location.empty())
      entry["location"] = jsonText(refusal.location);
    refused.push_back(std::move(entry));
  }
  llvm::json::Object input{{"file", jsonText(file)}, {"changed", report.changed}};
  input["rules"] = std::move(rules);
  input["refusals"] = std::move(refused);
  if (!report.error.empty())
    input["error"] = jsonText(report.error);
  return input;
}

/// A whole report file.
inline void writeReport(llvm::raw_ostream &out, llvm::json::Array inputs) {
  llvm::json::OStream json(out, 2);
  json.object([&] {
    json.attribute("version", 1);
    json.attribute("inputs", std::move(inputs));
  });
  out << '\n';
}

} // namespace irrewrite

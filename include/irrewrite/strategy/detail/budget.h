// Ends a run that has no fixpoint, and names the rules to blame.
#pragma once

#include "irrewrite/strategy/report.h"

#include <llvm/ADT/StringExtras.h>

namespace irrewrite::detail {

/// Counting costs nothing while a run is healthy. Once the allowance is gone, the rules that were still firing in the
/// second half of the rewrites are the ones that feed each other.
class Budget {
public:
  explicit Budget(uint64_t allowance = 0) : allowance(allowance) {}

  void allow(uint64_t more) { allowance += more; }
  void charge(uint64_t work) { spent += work; }
  bool isExhausted() const { return spent > allowance; }

  void chargeRewrite(unsigned rule) {
    charge(1);
    lastFired[rule] = ++rewrites;
  }

  std::string blame(const Report &report) const {
    std::vector<std::string> names;
    for (unsigned rule = 0; rule < report.rules.size(); ++rule)
      if (lastFired.lookup(rule) > rewrites / 2)
        names.push_back(inQuotes(report.rules[rule].name));
    return "after " + std::to_string(rewrites) + " rewrites, " +
           (names.size() == 1 ? "rule " + names[0] + " still applies"
                              : "rules " + llvm::join(names, ", ") + " still apply");
  }

private:
  uint64_t allowance;
  uint64_t spent = 0;
  uint64_t rewrites = 0;
  llvm::SmallDenseMap<unsigned, uint64_t, 8> lastFired;
};

} // namespace irrewrite::detail

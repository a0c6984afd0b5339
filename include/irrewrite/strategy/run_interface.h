// Runs a rule set on a module or a function. The code is in run.h; see compiled.h for the reason.
#pragma once

#include "irrewrite/strategy/options.h"
#include "irrewrite/strategy/report.h"
#include "irrewrite/strategy/rule_set.h"

namespace irrewrite::detail {

template <class = void> struct RunCode {
  /// With `only` set, no other function is touched.
  static Report run(const RuleSet &set, Module &module, Function *only, const RunOptions &options);
  static std::vector<RefusalText> describe(const Report &report, const Module &module, bool errorsOnly);
};

} // namespace irrewrite::detail

namespace irrewrite {

/// The IR is valid afterwards, whether or not the report says that the run succeeded.
inline Report run(const RuleSet &set, Module &module, const RunOptions &options = {}) {
  return detail::RunCode<>::run(set, module, nullptr, options);
}

/// Changes the code of `function` alone; its callers may lose attributes that no longer hold.
/// A set with a module rule fails, and changes nothing.
inline Report run(const RuleSet &set, Function &function, const RunOptions &options = {}) {
  return detail::RunCode<>::run(set, *function.getParent(), &function, options);
}

/// Prints the refusals and then the near misses, or just the errors. Call it before `module` changes again.
inline std::vector<RefusalText> describeRefusals(const Report &report, const Module &module, bool errorsOnly = false) {
  return detail::RunCode<>::describe(report, module, errorsOnly);
}

} // namespace irrewrite

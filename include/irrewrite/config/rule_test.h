// The tests that a rule set carries.
#pragma once

#include <string>
#include <vector>

namespace irrewrite::detail {

/// An example that a rule carries, for `irrewrite check` to run.
struct RuleTest {
  std::string name;
  std::vector<std::string> input, has, lacks;
};

} // namespace irrewrite::detail

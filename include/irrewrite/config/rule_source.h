// What a loader knows of its rules beyond how to run them, for tools that reason about rules.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace irrewrite {

namespace language {
struct Program;
struct WebProgram;
} // namespace language

/// The program of a rule that is written in the rule language.
using RuleSource =
    std::variant<std::monostate, std::shared_ptr<const language::Program>, std::shared_ptr<const language::WebProgram>>;

/// An example that a rule carries, for `irrewrite check` to run.
struct RuleTest {
  std::string name;
  std::vector<std::string> input, has, lacks;
};

} // namespace irrewrite

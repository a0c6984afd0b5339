// What a loader knows of its rules beyond how to run them, for tools that reason about rules.
#pragma once

#include <memory>
#include <variant>

namespace irrewrite::detail::language {

struct Program;
struct WebProgram;

} // namespace irrewrite::detail::language

namespace irrewrite::detail {

/// The program of a rule that is written in the rule language.
using RuleSource =
    std::variant<std::monostate, std::shared_ptr<const language::Program>, std::shared_ptr<const language::WebProgram>>;

} // namespace irrewrite::detail

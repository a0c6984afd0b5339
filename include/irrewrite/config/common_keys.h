// The keys that every rule set has, and those that every rule has whatever its kind.
#pragma once

#include "irrewrite/config/format.h"
#include "irrewrite/config/rule_test.h"
#include "irrewrite/strategy/rule_interface.h"

namespace irrewrite::detail {

inline constexpr int64_t ruleSetVersion = 1;

/// A set's `rules`, `set` and `strategy` are the loader's own business.
struct SetHeader {
  int64_t version = 0;
  std::string description, schema;
  std::vector<std::string> includes;

  static std::vector<Key<SetHeader>> keys() {
    return {
        key("version", &SetHeader::version, formats::integer<int64_t>(ruleSetVersion, ruleSetVersion),
            "The version of the format, 1.")
            .required(),
        key("description", &SetHeader::description, formats::text(), "What the set is for."),
        key("include", &SetHeader::includes, formats::list(formats::text()), "Shipped sets, or paths of other files."),
        key("$schema", &SetHeader::schema, formats::text(), "A JSON Schema, for editors.")};
  }
};

struct RuleHeader {
  std::string name, kind, description;
  Globs functions;
  std::optional<OnRefusal> onRefusal;
  std::vector<RuleTest> tests;

  static std::vector<Key<RuleHeader>> keys() {
    auto plainName = [](const std::string &name) {
      return name.empty() || name.find_first_of("[]=;") != std::string::npos
                 ? Objection("a rule's name must not be empty or have any of [ ] = ;")
                 : std::nullopt;
    };
    auto test = formats::record<RuleTest>(
        "an object with input, has and lacks",
        {key("name", &RuleTest::name, formats::text(), "What the test shows."),
         key("input", &RuleTest::input, formats::lines(), "A module, as lines of LLVM IR.").required(),
         key("has", &RuleTest::has, formats::lines(), "Texts that the output must have."),
         key("lacks", &RuleTest::lacks, formats::lines(), "Texts that the output must not have.")});
    return {key("name", &RuleHeader::name, formats::checked(formats::text(), plainName),
                "What reports, strategies and --set call this rule.")
                .required(),
            key("kind", &RuleHeader::kind, formats::text(), "What sort of rule this is.").required(),
            key("description", &RuleHeader::description, formats::text(), "What the rule is for."),
            key("functions", &RuleHeader::functions, formats::globs(), "The functions to work on. Default: all."),
            key("on_refusal", &RuleHeader::onRefusal,
                formats::choice<OnRefusal>({{"error", OnRefusal::Error}, {"skip", OnRefusal::Skip}}),
                "Whether a refusal fails the run. Default: by kind."),
            key("tests", &RuleHeader::tests, formats::list(test), "Examples that irrewrite check runs.")};
  }
};

} // namespace irrewrite::detail

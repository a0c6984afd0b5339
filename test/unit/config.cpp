#include "harness.h"

#include <irrewrite/config.h>

namespace irrewrite::test {
namespace {

std::string errorOf(const std::string &json) { return Loader().addText(json, "set.json").build().error(); }

std::string ruleError(const std::string &keys) { return errorOf(R"({"version": 1, "rules": [{)" + keys + "}]}"); }

std::string packError(const std::string &keys) { return ruleError(R"("name": "pack", "kind": "coerce-web", )" + keys); }

/// Such as "once(a) fixpoint(b c) ".
std::string stagesOf(const Result<RuleSet> &set) {
  REQUIRE(set.error().empty());
  std::string text;
  for (const RuleSet::Stage &stage : set->stages()) {
    auto names = llvm::map_range(stage.rules, [&](unsigned rule) { return StringRef(set->rules()[rule].name); });
    text += (stage.toFixpoint ? "fixpoint(" : "once(") + llvm::join(names, " ") + ") ";
  }
  return text;
}

std::string setOf(std::initializer_list<const char *> names, const std::string &more = "") {
  std::vector<std::string> rules;
  for (const char *name : names)
    rules.push_back(R"({"kind": "coerce-web", "name": ")" + std::string(name) + "\"}");
  return R"({"version": 1, "rules": [)" + llvm::join(rules, ",") + "]" + more + "}";
}

} // namespace

TEST_CASE("a mistake names the file, the path and what was expected", "[config]") {
  CHECK(errorOf("[]") == "set.json: expected an object, found []");
  CHECK_HAS(errorOf("{}"), "set.json: the key 'version' is missing");
  CHECK_HAS(errorOf(R"({"version": 2, "new": 0})"), "set.json: version: expected 1");
  CHECK(errorOf(R"({"version": 1, "rule": []})") == "set.json: rule: unknown key 'rule'; did you mean 'rules'?");
  CHECK_HAS(errorOf("{\"version\": 1,\n \"rules\": [}"), "set.json: parse error at line 2, column 12");
  CHECK_HAS(errorOf(std::string(100000, '[')), "nested more than 64 deep");
  CHECK_HAS(ruleError(R"("kind": "coerce-web")"), "rules[0]: the key 'name' is missing");
  CHECK_HAS(ruleError(R"("name": "a", "word_bits": 8)"), "rules[0]: the key 'kind' is missing");
  CHECK_HAS(ruleError(R"("name": "a", "kind": "coerce")"),
            "rules[0].kind: unknown kind 'coerce'; did you mean 'coerce-web'?");
  CHECK_HAS(packError(R"("element_bit": [8])"),
            "rules[0].element_bit: unknown key 'element_bit'; did you mean 'element_bits'?");
  CHECK_HAS(packError(R"("function": [])"), "did you mean 'functions'?");
  CHECK_HAS(packError(R"("when": "always", "when": "always")"), "rules[0]: the key 'when' is repeated");
  CHECK_HAS(packError(R"("when": "alway")"), R"(rules[0].when: expected "profitable" or "always", found "alway")");
  CHECK_HAS(packError(R"("element_bits": [8, "4"])"),
            R"(rules[0].element_bits[1]: expected an integer from 1 to 127, found "4")");
  CHECK_HAS(packError(R"("element_bits": [])"), "must not be empty");
  CHECK_HAS(packError(R"("word_bits": 32.5)"), "expected an integer");
  CHECK_HAS(packError(R"("word_bits": 18446744073709551615)"), "expected an integer");
  CHECK_HAS(packError(R"("functions": ["[a"])"), "rules[0].functions[0]: invalid glob");
  CHECK_HAS(errorOf(setOf({"a", "a"})), "rules[1]: the name 'a' is taken");
  CHECK_HAS(errorOf(setOf({"one"}, R"(, "strategy": {"sequence": [{"once": ["on"]}]})")),
            "strategy.sequence[0].once[0]: there is no rule 'on'; did you mean 'one'?");
  CHECK_HAS(errorOf(setOf({}, R"(, "strategy": {"fixpoints": []})")), "did you mean 'fixpoint'?");
  CHECK_HAS(errorOf(R"({"version": 1, "include": ["amd"]})"), "the shipped sets are amdgpu");
}

TEST_CASE("a byte order mark, CRLF and comments change nothing", "[config]") {
  CHECK(stagesOf(parseRuleSet("\xEF\xBB\xBF// mine\r\n/* all */" + setOf({"a"}) + "\r\n// end")) == "fixpoint(a) ");
}

TEST_CASE("sets keep their own strategies when they are combined", "[config]") {
  std::string staged = setOf({"b", "c"}, R"(, "strategy": {"sequence": [{"once": ["c"]}, {"fixpoint": ["b"]}]})");
  CHECK(stagesOf(Loader().addText(setOf({"a"})).addText(setOf({"d"})).build()) == "fixpoint(a d) ");
  CHECK(stagesOf(Loader().addText(setOf({"a"})).addText(staged).addText(setOf({"d"})).build()) ==
        "fixpoint(a) once(c) fixpoint(b) fixpoint(d) ");
  CHECK(stagesOf(parseRuleSet(setOf(
            {"a"}, R"(, "include": ["amdgpu", "amdgpu"], "strategy": {"once": ["a", "pack"]})"))) == "once(a pack) ");
}

TEST_CASE("overrides are checked like the keys that they replace", "[config]") {
  auto overridden = [](const char *assignment) { return Loader().add("amdgpu").set(assignment).build(); };
  CHECK(overridden(R"(pack.on_refusal="error")")->rules()[0].refusalIsError());
  CHECK_HAS(overridden("pak.when=1").error(), "--set pak.when: there is no rule 'pak'; did you mean 'pack'?");
  CHECK_HAS(overridden("pack.whn=1").error(),
            "(with --set pack.whn): rules[0].whn: unknown key 'whn'; did you mean 'when'?");
  CHECK_HAS(overridden("pack.when=always").error(), "a string needs double quotes");
  CHECK_HAS(overridden("pack").error(), "expected RULE.KEY=JSON");
  CHECK(parseRuleSet(R"({"version": 1, "include": ["amdgpu"], "set": {"pack": {"on_refusal": "error"}}})")
            ->rules()[0]
            .refusalIsError());
}

} // namespace irrewrite::test

// The keys of `pattern` and `retype-web`.
#pragma once

#include "irrewrite/config/kind.h"
#include "irrewrite/config/table_format.h"
#include "irrewrite/language/pattern_rule.h"
#include "irrewrite/language/rule_compiler.h"

namespace irrewrite::detail::language {

inline Format<std::vector<std::string>> someLinesFormat() {
  return formats::checked(formats::lines(), [](const std::vector<std::string> &lines) {
    return lines.empty() ? Objection("expected at least one line") : std::nullopt;
  });
}

template <class Text> std::vector<Key<Text>> sharedKeys() {
  auto types = formats::dictionary<Row>(
      R"json(an object such as {"W": "withBits(T, 32)"})json", formats::text("a type"),
      [](StringRef name, std::string type, Row &all) {
        all.emplace_back(name.str(), std::move(type));
        return ExpressionParser::isTypeVariable(name)
                   ? Objection()
                   : "a type variable begins with a capital, and is not C, F, C1 or their like";
      });
  auto attributes = formats::checked(formats::text("function attributes"), [](const std::string &text) {
    llvm::LLVMContext context;
    Result<llvm::AttributeList> parsed = parseAttributes(text, context);
    return parsed ? Objection() : parsed.error();
  });
  return {key<Text>("where", &Text::where, formats::text("a condition"), "What must also hold."),
          key<Text>("types", &Text::types, types, "Types that are derived from the matched ones."),
          key<Text>("for", &Text::table, forTableFormat(), "Makes one instance for each row, with $NAME replaced."),
          key<Text>("declare", &Text::declare, attributes, "The attributes of callees that the module lacks.")};
}

inline std::vector<Key<RewriteText>> rewriteKeys() {
  std::vector<Key<RewriteText>> keys{
      key("match", &RewriteText::match, someLinesFormat(), "Instructions to find; the last is the root.").required(),
      key("replace", &RewriteText::replace, formats::lines(), "Instructions to build; the last stands in for the root.")
          .required()};
  llvm::append_range(keys, sharedKeys<RewriteText>());
  return keys;
}

/// Makes a `RuleType` for each row of the table, from the program that `compile` gives.
template <class RuleType, auto compile, class Text>
Objection makeRules(const Text &text, const Kind::Request &request) {
  RuleSetting setting{request.name, [&](StringRef name) { return request.registry.findPredicate(name); }};
  Row none;
  size_t columns = columnsToName(text.table);
  for (const Row &row : rowsOf(text, none)) {
    auto compiled = compile(text, row, setting);
    if (!compiled)
      return request.place.fail(compiled.error());
    auto program = std::make_shared<const std::decay_t<decltype(*compiled)>>(std::move(*compiled));
    request.add(std::make_shared<const RuleType>(program), nameOf(row, columns), program);
  }
  return std::nullopt;
}

inline Kind patternKind() {
  return makeKind<RewriteText>("pattern", "Replaces a tree of instructions by another.", rewriteKeys(),
                               makeRules<PatternRule, compilePattern, RewriteText>);
}

inline Kind retypeWebKind() {
  std::vector<std::pair<std::string, unsigned>> opcodes;
  for (unsigned opcode = 1; opcode < Instruction::OtherOpsEnd; ++opcode)
    if (Instruction::isBinaryOp(opcode) ||
        llvm::is_contained(
            std::array<unsigned, 4>{Instruction::PHI, Instruction::Select, Instruction::FNeg, Instruction::Freeze},
            opcode))
      opcodes.emplace_back(Instruction::getOpcodeName(opcode), opcode);
  Format<unsigned> opcode = formats::choice(opcodes);
  opcode.summary = "phi, select, freeze, fneg or a binary opcode";
  auto parts = formats::list(formats::record("an object with match and replace", rewriteKeys()));
  std::vector<Key<WebText>> keys{
      key("from", &WebText::from, formats::text("a type"), "The type of the webs to rewrite; it may have variables.")
          .required(),
      key("to", &WebText::to, formats::text("a type"), "The type to carry them in.").required(),
      key("through", &WebText::through, formats::list(opcode),
          "Opcodes that are done as they are in the new type. Default: phi and select."),
      key("pack", &WebText::pack, someLinesFormat(), "From %in in the old type to the new.").required(),
      key("unpack", &WebText::unpack, someLinesFormat(), "From %in in the new type to the old.").required(),
      key("steps", &WebText::steps, parts, "Further members, and what they become in the new type."),
      key("sinks", &WebText::sinks, parts, "Uses that take the new type without an unpack."),
      key("boundary", &WebText::needsFreeBoundary, formats::choice<bool>({{"any", false}, {"free", true}}),
          "With free, only webs where every pack and unpack cancels. Default: any.")};
  llvm::append_range(keys, sharedKeys<WebText>());
  return makeKind<WebText>("retype-web", "Carries a web of phis, selects and other steps in another type.", keys,
                           makeRules<RetypeWeb, compileWeb, WebText>);
}

} // namespace irrewrite::detail::language

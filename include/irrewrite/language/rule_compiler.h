// Turns the texts of a `pattern` or a `retype-web`, with one row of its table, into programs.
#pragma once

#include "irrewrite/language/compiler.h"
#include "irrewrite/language/retype_web.h"
#include "irrewrite/language/texts.h"

namespace irrewrite::detail::language {

struct RewriteText {
  std::vector<std::string> match, replace;
  std::string where, declare;
  Row types;
  std::vector<Row> table;
};

struct WebText : RewriteText {
  std::string from, to;
  std::vector<unsigned> through = {Instruction::PHI, Instruction::Select};
  std::vector<std::string> pack, unpack;
  std::vector<RewriteText> steps, sinks;
  bool needsFreeBoundary = false;
};

inline ArrayRef<Row> rowsOf(const RewriteText &text, const Row &none) {
  return text.table.empty() ? ArrayRef<Row>(none) : ArrayRef<Row>(text.table);
}

/// What the compilers need to know of a rule beside its texts.
struct RuleSetting {
  StringRef name;
  std::function<std::shared_ptr<const HostPredicate>(StringRef)> findPredicate;
};

/// Compiles one program of a rule.
class TextCompiler : public Compiler {
public:
  TextCompiler(const RuleSetting &setting, Row row, std::string part = "")
      : texts(std::move(row)), setting(setting), part(std::move(part)) {
    scope.locals.reserve(12);
    scope.findPredicate = setting.findPredicate;
  }

  void addMatch(const RewriteText &text) { feedLines("match", text.match, &Compiler::addMatchLine); }
  void addReplace(StringRef key, ArrayRef<std::string> lines) { feedLines(key, lines, &Compiler::addReplaceLine); }

  void addTypesAndWhere(const RewriteText &text, StringRef in) {
    for (const auto &[name, definition] : text.types)
      addType(in, "types", name, definition, /*declares=*/false);
    if (!text.where.empty())
      texts.feed(scope, in, "where", -1, text.where,
                 [&](StringRef line, unsigned number) { addConditions(line, number); });
    if (!text.declare.empty())
      program.declare = text.declare;
  }

  /// `from` and `to`, with the variables in them. Returns the locals whose types are given.
  SmallVector<LocalId, 3> addWebTypes(const WebText &text, bool isNewTypeGiven) {
    program.from = addType("", "from", "", text.from, /*declares=*/true);
    program.to = addType("", "to", "", text.to, /*declares=*/true);
    addTypesAndWhere(text, "");
    return isNewTypeGiven ? SmallVector<LocalId, 3>{program.from, program.to} : SmallVector<LocalId, 3>{program.from};
  }

  Objection check() const { return scope.mistake ? texts.describe(setting.name, *scope.mistake) : Objection(); }

  const std::string &path() const { return part; }

private:
  LocalId addType(StringRef in, StringRef key, StringRef name, StringRef text, bool declares) {
    return texts.feed(scope, in, key, -1, text,
                      [&](StringRef line, unsigned number) { return Compiler::addType(name, line, number, declares); });
  }

  void feedLines(StringRef key, ArrayRef<std::string> lines, void (Compiler::*add)(StringRef, unsigned)) {
    for (size_t i = 0; i < lines.size() && !scope.mistake; ++i)
      texts.feed(scope, part, key, static_cast<int>(i), lines[i],
                 [&](StringRef line, unsigned number) { (this->*add)(line, number); });
  }

  Texts texts;
  const RuleSetting &setting;
  std::string part;
};

inline void checkErasure(TextCompiler &compiler) {
  if (const Program &program = compiler.program;
      !compiler.scope.mistake && program.replace.empty() && program.match.back().hasResult)
    compiler.scope.fail(program.match.back().position, "an empty replace erases the root, so that must have no result");
}

inline Result<Program> compilePattern(const RewriteText &text, const Row &row, const RuleSetting &setting) {
  TextCompiler compiler(setting, row);
  compiler.addMatch(text);
  compiler.addTypesAndWhere(text, "");
  compiler.closeMatch();
  compiler.addReplace("replace", text.replace);
  checkErasure(compiler);
  compiler.closeReplace(compiler.program.root());
  if (Objection mistake = compiler.check())
    return Failure{*mistake};
  return std::move(compiler.program);
}

class WebCompiler {
public:
  WebCompiler(const WebText &text, const Row &row, const RuleSetting &setting)
      : text(text), row(row), setting(setting) {}

  Result<WebProgram> compile() && {
    web.through = text.through;
    web.needsFreeBoundary = text.needsFreeBoundary;
    Objection mistake = compileTypes();
    mistake = mistake ? mistake : compileConversion("pack", text.pack, web.pack);
    mistake = mistake ? mistake : compileConversion("unpack", text.unpack, web.unpack);
    mistake = mistake ? mistake : compileRewrites("steps", text.steps, web.steps);
    mistake = mistake ? mistake : compileRewrites("sinks", text.sinks, web.sinks);
    mistake = mistake ? mistake : checkBoundary();
    if (mistake)
      return Failure{*mistake};
    return std::move(web);
  }

private:
  /// If `to` does not follow from `from`, the web's boundary has to tell it.
  Objection compileTypes(bool isNewTypeGiven = false) {
    TextCompiler compiler(setting, row);
    compiler.closeMatch(compiler.addWebTypes(text, isNewTypeGiven));
    compiler.closeReplace(0);
    if (compiler.scope.mistake && !isNewTypeGiven && text.needsFreeBoundary)
      return compileTypes(/*isNewTypeGiven=*/true);
    web.types = std::move(compiler.program);
    web.findsTypeAtBoundary = isNewTypeGiven;
    return compiler.check();
  }

  Objection compileConversion(StringRef key, ArrayRef<std::string> lines, Program &result) {
    TextCompiler compiler(setting, row);
    Program &program = compiler.program;
    SmallVector<LocalId, 3> given = compiler.addWebTypes(text, /*isNewTypeGiven=*/true);
    program.input = compiler.scope.add("%in", Local::Role::Capture);
    program.statedInMatch.push_back({program.input, Expression::typeOf(key == "pack" ? program.from : program.to)});
    compiler.closeMatch(given);
    compiler.addReplace(key, lines);
    compiler.closeReplace(key == "pack" ? program.to : program.from);
    result = std::move(program);
    return compiler.check();
  }

  Objection compileRewrites(StringRef key, ArrayRef<RewriteText> parts, std::vector<Program> &results) {
    Row none;
    for (size_t i = 0; i < parts.size(); ++i)
      for (const Row &own : rowsOf(parts[i], none)) {
        Row both = row;
        llvm::append_range(both, own);
        TextCompiler compiler(setting, both, key.str() + "[" + std::to_string(i) + "].");
        compileRewrite(compiler, parts[i], key == "steps");
        if (Objection mistake = compiler.check())
          return mistake;
        results.push_back(std::move(compiler.program));
      }
    return std::nullopt;
  }

  void compileRewrite(TextCompiler &compiler, const RewriteText &part, bool isStep) const {
    Program &program = compiler.program;
    SmallVector<LocalId, 3> given = compiler.addWebTypes(text, /*isNewTypeGiven=*/true);
    compiler.addMatch(part);
    if (compiler.scope.mistake)
      return;
    const Line &line = program.match.back();
    if (program.match.size() > 1 || line.hasRest || line.operation.opcode == Instruction::GetElementPtr ||
        (isStep && (line.operation.opcode == Instruction::Select || !line.hasResult)))
      compiler.scope.fail(
          line.position,
          "a step or a sink matches one line, without gep or '...'; a step has a result and is not a select");
    compiler.addTypesAndWhere(part, compiler.path());
    compiler.closeMatch(given);
    for (const Operand &operand : line.operands)
      if (compiler.scope.locals[operand.local].role == Local::Role::Capture &&
          compiler.scope.find(compiler.scope.locals[operand.local].name) == operand.local)
        compiler.shadow(operand.local);
    compiler.addReplace("replace", part.replace);
    checkErasure(compiler);
    compiler.closeReplace(isStep ? program.to : program.root());
  }

  Objection checkBoundary() const {
    if (web.findsTypeAtBoundary &&
        (!WebProgram::castOf(web.pack) || !WebProgram::castOf(web.unpack) || !web.steps.empty()))
      return "in rule " + inQuotes(setting.name) +
             ": where the boundary tells the new type, pack and unpack must be single casts, and there can be no steps";
    return std::nullopt;
  }

  const WebText &text;
  const Row &row;
  const RuleSetting &setting;
  WebProgram web;
};

inline Result<WebProgram> compileWeb(const WebText &text, const Row &row, const RuleSetting &setting) {
  return WebCompiler(text, row, setting).compile();
}

} // namespace irrewrite::detail::language

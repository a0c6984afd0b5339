// Turns the texts of a `pattern` or a `retype-web` into its rules, one for each row of its table.
#pragma once

#include "irrewrite/config/kind.h"
#include "irrewrite/config/language_texts.h"
#include "irrewrite/language/compiler.h"
#include "irrewrite/language/pattern_rule.h"
#include "irrewrite/language/retype_web.h"

namespace irrewrite::language {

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

/// Compiles one program of a rule.
class PartCompiler : public Compiler {
public:
  PartCompiler(const Kind::Request &request, Row row, std::string part = "")
      : texts(std::move(row)), request(request), part(std::move(part)) {
    scope.slots.reserve(12);
    scope.findPredicate = [&request](StringRef name) { return request.registry.findPredicate(name); };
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

  /// `from` and `to`, with the variables in them. Returns the slots whose types are given.
  SmallVector<SlotId, 3> addWebTypes(const WebText &text, bool isNewTypeGiven) {
    program.from = addType("", "from", "", text.from, /*declares=*/true);
    program.to = addType("", "to", "", text.to, /*declares=*/true);
    addTypesAndWhere(text, "");
    return isNewTypeGiven ? SmallVector<SlotId, 3>{program.from, program.to} : SmallVector<SlotId, 3>{program.from};
  }

  bool check() const { return !scope.mistake || texts.fail(request.place, request.name, *scope.mistake); }

  const std::string &path() const { return part; }

private:
  SlotId addType(StringRef in, StringRef key, StringRef name, StringRef text, bool declares) {
    return texts.feed(scope, in, key, -1, text,
                      [&](StringRef line, unsigned number) { return Compiler::addType(name, line, number, declares); });
  }

  void feedLines(StringRef key, ArrayRef<std::string> lines, void (Compiler::*add)(StringRef, unsigned)) {
    for (size_t i = 0; i < lines.size() && !scope.mistake; ++i)
      texts.feed(scope, part, key, static_cast<int>(i), lines[i],
                 [&](StringRef line, unsigned number) { (this->*add)(line, number); });
  }

  Texts texts;
  const Kind::Request &request;
  std::string part;
};

inline void checkErasure(PartCompiler &compiler) {
  if (const Program &program = compiler.program;
      !compiler.scope.mistake && program.replace.empty() && program.match.back().hasResult)
    compiler.scope.fail(program.match.back().position, "an empty replace erases the root, so that must have no result");
}

inline bool makePatterns(const RewriteText &text, const Kind::Request &request) {
  Row none;
  size_t columns = columnsToName(text.table);
  for (const Row &row : rowsOf(text, none)) {
    PartCompiler compiler(request, row);
    compiler.addMatch(text);
    compiler.addTypesAndWhere(text, "");
    compiler.closeMatch();
    compiler.addReplace("replace", text.replace);
    checkErasure(compiler);
    compiler.closeReplace(compiler.program.root());
    if (!compiler.check())
      return false;
    auto program = std::make_shared<const Program>(std::move(compiler.program));
    request.add(std::make_shared<const PatternRule>(program), nameOf(row, columns), program);
  }
  return true;
}

class WebCompiler {
public:
  WebCompiler(const WebText &text, const Row &row, const Kind::Request &request)
      : text(text), row(row), request(request) {}

  WebProgram web;

  bool compile() {
    web.through = text.through;
    web.needsFreeBoundary = text.needsFreeBoundary;
    return compileTypes() && compileConversion("pack", text.pack, web.pack) &&
           compileConversion("unpack", text.unpack, web.unpack) && compileParts("steps", text.steps, web.steps) &&
           compileParts("sinks", text.sinks, web.sinks) && checkBoundary();
  }

private:
  /// If `to` does not follow from `from`, the web's boundary has to tell it.
  bool compileTypes() {
    for (bool isNewTypeGiven : {false, true}) {
      PartCompiler compiler(request, row);
      compiler.closeMatch(compiler.addWebTypes(text, isNewTypeGiven));
      compiler.closeReplace(0);
      if (compiler.scope.mistake && !isNewTypeGiven && text.needsFreeBoundary)
        continue;
      web.types = std::move(compiler.program);
      web.findsTypeAtBoundary = isNewTypeGiven;
      return compiler.check();
    }
    return false;
  }

  bool compileConversion(StringRef key, ArrayRef<std::string> lines, Program &result) {
    PartCompiler compiler(request, row);
    Program &program = compiler.program;
    SmallVector<SlotId, 3> given = compiler.addWebTypes(text, /*isNewTypeGiven=*/true);
    program.input = compiler.scope.add("%in", Slot::Role::Capture);
    program.statedInMatch.push_back({program.input, Expression::typeOf(key == "pack" ? program.from : program.to)});
    compiler.closeMatch(given);
    compiler.addReplace(key, lines);
    compiler.closeReplace(key == "pack" ? program.to : program.from);
    result = std::move(program);
    return compiler.check();
  }

  bool compileParts(StringRef key, ArrayRef<RewriteText> parts, std::vector<Program> &results) {
    Row none;
    for (size_t i = 0; i < parts.size(); ++i)
      for (const Row &own : rowsOf(parts[i], none)) {
        Row both = row;
        llvm::append_range(both, own);
        PartCompiler compiler(request, both, key.str() + "[" + std::to_string(i) + "].");
        compilePart(compiler, parts[i], key == "steps");
        if (!compiler.check())
          return false;
        results.push_back(std::move(compiler.program));
      }
    return true;
  }

  void compilePart(PartCompiler &compiler, const RewriteText &part, bool isStep) const {
    Program &program = compiler.program;
    SmallVector<SlotId, 3> given = compiler.addWebTypes(text, /*isNewTypeGiven=*/true);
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
      if (compiler.scope.slots[operand.slot].role == Slot::Role::Capture &&
          compiler.scope.find(compiler.scope.slots[operand.slot].name) == operand.slot)
        compiler.shadow(operand.slot);
    compiler.addReplace("replace", part.replace);
    checkErasure(compiler);
    compiler.closeReplace(isStep ? program.to : program.root());
  }

  bool checkBoundary() const {
    if (web.findsTypeAtBoundary &&
        (!WebProgram::castOf(web.pack) || !WebProgram::castOf(web.unpack) || !web.steps.empty()))
      return request.place.fail(
          "in rule " + inQuotes(request.name) +
          ": where the boundary tells the new type, pack and unpack must be single casts, and there can be no steps");
    return true;
  }

  const WebText &text;
  const Row &row;
  const Kind::Request &request;
};

inline bool makeWebRules(const WebText &text, const Kind::Request &request) {
  Row none;
  size_t columns = columnsToName(text.table);
  for (const Row &row : rowsOf(text, none)) {
    WebCompiler compiler(text, row, request);
    if (!compiler.compile())
      return false;
    auto program = std::make_shared<const WebProgram>(std::move(compiler.web));
    request.add(std::make_shared<const RetypeWeb>(program), nameOf(row, columns), program);
  }
  return true;
}

} // namespace irrewrite::language

// Builds a Program from a rule's texts.
#pragma once

#include "irrewrite/language/line_parser.h"
#include "irrewrite/language/program.h"
#include "irrewrite/language/typing.h"

namespace irrewrite::detail::language {

/// It takes the texts in the order of its methods. Each text has a number for errors.
class Compiler {
public:
  Scope scope;
  Program program;

  void addMatchLine(StringRef text, unsigned number) {
    program.match.push_back(LineParser(text, number, scope, /*isMatch=*/true, program.statedInMatch).parse());
  }

  /// Gives the local `name` the type in `text`. With `declares`, that may introduce type variables.
  LocalId addType(StringRef name, StringRef text, unsigned number, bool declares) {
    ExpressionParser parser(text, number, scope, declares);
    Expression type = parser.expression(Sort::Type);
    parser.expectEnd();
    std::optional<LocalId> known = name.empty() ? std::nullopt : scope.find(name);
    LocalId local = known ? *known : scope.add(name, Local::Role::Type);
    program.statedInMatch.push_back({local, std::move(type)});
    firstUse.resize(scope.locals.size(), {number, 0});
    return local;
  }

  void addConditions(StringRef text, unsigned number) {
    llvm::append_range(program.conditions, ExpressionParser(text, number, scope, /*declares=*/false).conditions());
  }

  /// Ends the matching half. The types of the `given` locals are known from the start.
  void closeMatch(ArrayRef<LocalId> given = {}) {
    if (scope.mistake)
      return;
    known.resize(scope.locals.size());
    program.nodes.resize(scope.locals.size());
    for (const Line &line : program.match)
      addNode(line);
    for (LocalId local : given)
      known.set(local);
    Typing typing;
    for (const TypeFact &fact : program.statedInMatch)
      typing.state(fact);
    program.matchTypes = typing.order(known);
    for (const Line &line : llvm::drop_end(program.match, program.match.empty() ? 0 : 1))
      if (readsByMatch()[line.result] == 0)
        scope.fail(line.position, "nothing after this line uses its result; a match has one root, its last line");
    for (LocalId local = 0; local < known.size(); ++local)
      if (!known[local] && !scope.locals[local].name.empty())
        scope.fail(positionOf(local), "nothing gives " + inQuotes(scope.locals[local].name) + " a value");
  }

  /// Makes `name` mean a new local in `replace`.
  LocalId shadow(LocalId old) {
    LocalId view = scope.add(std::string(scope.locals[old].name), Local::Role::Capture);
    program.views.emplace_back(old, view);
    return view;
  }

  void addReplaceLine(StringRef text, unsigned number) {
    program.replace.push_back(LineParser(text, number, scope, /*isMatch=*/false, statedInReplace).parse());
  }

  /// Ends the rule. The last line has the type of `resultLike`.
  void closeReplace(LocalId resultLike) {
    if (scope.mistake)
      return;
    Typing typing;
    for (const TypeFact &fact : statedInReplace)
      typing.state(fact);
    for (const Line &line : program.replace) {
      typing.add(line);
      checkLine(line);
    }
    if (!program.replace.empty() && (program.match.empty() || program.match.back().hasResult))
      typing.same(program.replace.back().result, resultLike);
    known.resize(scope.locals.size());
    for (auto [old, view] : program.views)
      known.set(view);
    program.replaceTypes = typing.order(known);
    for (const Line &line : program.replace) {
      for (const Operand &operand : line.operands)
        if (!known[operand.local])
          scope.fail(line.position,
                     "cannot tell the type of " + inQuotes(scope.locals[operand.local].name) + "; write it");
      if (!known[line.result])
        scope.fail(line.position, "cannot tell the type of this line's result; write it");
    }
    findFrozen();
    program.locals = std::move(scope.locals);
  }

private:
  Position positionOf(LocalId local) const {
    if (local < firstUse.size() && program.match.empty())
      return firstUse[local];
    auto line = llvm::find_if(llvm::reverse(program.match), [&](const Line &each) { return each.result < local; });
    return line == program.match.rend() ? Position() : line->position;
  }

  void checkLine(const Line &line) {
    auto has = [&](auto test) { return llvm::count_if(program.match, test); };
    if (line.operation.opcode == Instruction::Freeze &&
        has([](const Line &matched) { return matched.operation.opcode == Instruction::Freeze; }))
      scope.fail(line.position,
                 "a freeze is never re-emitted, since a second one may pick another value; use the matched one");
    if (line.hasRest && has([](const Line &matched) { return matched.hasRest; }) != 1)
      scope.fail(line.position, "'...' needs exactly one '...' in match");
    if (!program.match.empty() &&
        llvm::any_of(line.operands, [&](const Operand &operand) { return operand.local == program.root(); }))
      scope.fail(line.position, "the root is what is being replaced, so it cannot be an operand");
    if (&line == &program.replace.back() && !line.hasResult &&
        (program.match.empty() || program.match.back().hasResult))
      scope.fail(line.position, "expected '%name =': the last line stands in for the root");
    if (line.like && llvm::none_of(program.match, [&](const Line &matched) {
          return matched.result == *line.like && canBeModel(matched.operation.opcode, line.operation.opcode);
        }))
      scope.fail(line.position, "like(...) makes a call like a call, or a memory access like a memory access");
  }

  static bool canBeModel(unsigned model, unsigned opcode) {
    return isAccessOpcode(model) ? isAccessOpcode(opcode) : model == opcode && opcode == Instruction::Call;
  }

  using Reads = SmallVector<uint64_t, 16>;

  /// Adds how often `lines` read each local, given in `reads` how often their own results are read from outside.
  static Reads withReadsBy(ArrayRef<Line> lines, Reads reads) {
    for (const Line &line : llvm::reverse(lines))
      for (const Operand &operand : line.operands)
        reads[operand.local] = llvm::SaturatingAdd(reads[operand.local], reads[line.result]);
    return reads;
  }

  /// How often each local is read, by all ways from the root.
  Reads readsByMatch() const {
    Reads roots(scope.locals.size());
    if (!program.match.empty())
      roots[program.root()] = 1;
    return withReadsBy(program.match, roots);
  }

  /// The same from the last line of `replace`, and from those without a result.
  Reads readsByReplace() const {
    Reads roots(scope.locals.size());
    for (const Line &line : program.replace)
      roots[line.result] = &line == &program.replace.back() || !line.hasResult;
    return withReadsBy(program.replace, roots);
  }

  /// Each read of an undef may see another value. So a value that `replace` reads more often than `match` did could
  /// give results that the old code could not, and it has to be frozen:
  ///
  ///   %r = mul %x, 2      =>      %f = freeze %x
  ///                               %r = add %f, %f
  void findFrozen() {
    Reads allowed = readsByMatch();
    Reads direct = readsByReplace();
    Reads all = withReadsBy(program.match, direct);
    for (auto [old, view] : program.views)
      allowed[view] = allowed[old];
    for (LocalId local = 0; local < scope.locals.size(); ++local) {
      Local::Role role = scope.locals[local].role;
      if ((role == Local::Role::Capture || role == Local::Role::Matched) && direct[local] &&
          all[local] > std::max<uint64_t>(allowed[local], 1))
        program.frozen.push_back(local);
    }
  }

  void addNode(const Line &line) {
    NodeData data;
    static_cast<Operation &>(data) = line.operation;
    if (!line.calleePrefix.empty())
      data.callee.clear();
    data.name = line.hasResult ? scope.locals[line.result].name : Instruction::getOpcodeName(data.opcode);
    data.allowsMoreOperands = line.hasRest;
    data.operands.reserve(line.operands.size());
    for (const Operand &operand : line.operands) {
      if (!program.nodes[operand.local])
        program.nodes[operand.local] = leafFor(operand);
      data.operands.push_back(*program.nodes[operand.local]);
      known.set(operand.local);
    }
    program.nodes[line.result] = data.opcode == Instruction::GetElementPtr
                                     ? node::address(std::move(data.operands), data.flags != 0).named(data.name)
                                     : Node(std::move(data));
    known.set(line.result);
  }

  Node leafFor(const Operand &operand) const {
    const Local &local = scope.locals[operand.local];
    if (operand.expression && operand.expression->kind == Expression::Kind::Literal)
      return node::literal(operand.expression->literal);
    if (operand.expression || local.role == Local::Role::Integer)
      return node::constant(local.name);
    Node any = node::any(local.name);
    if (local.role == Local::Role::Capture)
      return any;
    if (local.role == Local::Role::Float)
      return any.where("a float constant", [](Value &value) { return floatConstant(value) != nullptr; });
    return any.where("the constant " + local.name, [kind = operand.kind, text = operand.text](Value &value) {
      if (kind != Operand::Kind::Float)
        return kind == Operand::Kind::Zero
                   ? isZero(&value)
                   : isa<llvm::UndefValue>(value) && isa<PoisonValue>(value) == (kind == Operand::Kind::Poison);
      const llvm::ConstantFP *constant = floatConstant(value);
      std::optional<llvm::APFloat> wanted = constant ? floatIn(value.getType(), text) : std::nullopt;
      return wanted && wanted->bitwiseIsEqual(constant->getValueAPF());
    });
  }

  std::vector<TypeFact> statedInReplace;
  std::vector<Position> firstUse;
  llvm::SmallBitVector known;
};

} // namespace irrewrite::detail::language

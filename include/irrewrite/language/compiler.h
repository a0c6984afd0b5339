// Builds a Program from a rule's texts.
#pragma once

#include "irrewrite/language/line_parser.h"
#include "irrewrite/language/program.h"
#include "irrewrite/language/typing.h"

namespace irrewrite::language {

/// It takes the texts in the order of its methods. Each text has a number for errors.
class Compiler {
public:
  Scope scope;
  Program program;

  void addMatchLine(StringRef text, unsigned number) {
    program.match.push_back(LineParser(text, number, scope, /*isMatch=*/true, program.statedInMatch).parse());
  }

  /// Gives the slot `name` the type in `text`. With `declares`, that may introduce type variables.
  SlotId addType(StringRef name, StringRef text, unsigned number, bool declares) {
    ExpressionParser parser(text, number, scope, declares);
    Expression type = parser.expression(Sort::Type);
    parser.expectEnd();
    std::optional<SlotId> known = name.empty() ? std::nullopt : scope.find(name);
    SlotId slot = known ? *known : scope.add(name, Slot::Role::Type);
    program.statedInMatch.push_back({slot, std::move(type)});
    firstUse.resize(scope.slots.size(), {number, 0});
    return slot;
  }

  void addConditions(StringRef text, unsigned number) {
    llvm::append_range(program.conditions, ExpressionParser(text, number, scope, /*declares=*/false).conditions());
  }

  /// Ends the matching half. The types of the `given` slots are known from the start.
  void closeMatch(ArrayRef<SlotId> given = {}) {
    if (scope.mistake)
      return;
    known.resize(scope.slots.size());
    program.nodes.resize(scope.slots.size());
    for (const Line &line : program.match)
      addNode(line);
    for (SlotId slot : given)
      known.set(slot);
    Typing typing;
    for (const TypeFact &fact : program.statedInMatch)
      typing.state(fact);
    program.matchTypes = typing.order(known);
    for (const Line &line : llvm::drop_end(program.match, program.match.empty() ? 0 : 1))
      if (readsByMatch()[line.result] == 0)
        scope.fail(line.position, "nothing after this line uses its result; a match has one root, its last line");
    for (SlotId slot = 0; slot < known.size(); ++slot)
      if (!known[slot] && !scope.slots[slot].name.empty())
        scope.fail(positionOf(slot), "nothing gives " + inQuotes(scope.slots[slot].name) + " a value");
  }

  /// Makes `name` mean a new slot in `replace`.
  SlotId shadow(SlotId old) {
    SlotId view = scope.add(std::string(scope.slots[old].name), Slot::Role::Capture);
    program.views.emplace_back(old, view);
    return view;
  }

  void addReplaceLine(StringRef text, unsigned number) {
    program.replace.push_back(LineParser(text, number, scope, /*isMatch=*/false, statedInReplace).parse());
  }

  /// Ends the rule. The last line has the type of `resultLike`.
  void closeReplace(SlotId resultLike) {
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
    known.resize(scope.slots.size());
    for (auto [old, view] : program.views)
      known.set(view);
    program.replaceTypes = typing.order(known);
    for (const Line &line : program.replace) {
      for (const Operand &operand : line.operands)
        if (!known[operand.slot])
          scope.fail(line.position,
                     "cannot tell the type of " + inQuotes(scope.slots[operand.slot].name) + "; write it");
      if (!known[line.result])
        scope.fail(line.position, "cannot tell the type of this line's result; write it");
    }
    findFrozen();
    program.slots = std::move(scope.slots);
  }

private:
  Position positionOf(SlotId slot) const {
    if (slot < firstUse.size() && program.match.empty())
      return firstUse[slot];
    auto line = llvm::find_if(llvm::reverse(program.match), [&](const Line &each) { return each.result < slot; });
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
        llvm::any_of(line.operands, [&](const Operand &operand) { return operand.slot == program.root(); }))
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

  /// Adds how often `lines` read each slot, given in `reads` how often their own results are read from outside.
  static Reads withReadsBy(ArrayRef<Line> lines, Reads reads) {
    for (const Line &line : llvm::reverse(lines))
      for (const Operand &operand : line.operands)
        reads[operand.slot] = llvm::SaturatingAdd(reads[operand.slot], reads[line.result]);
    return reads;
  }

  /// How often each slot is read, by all ways from the root.
  Reads readsByMatch() const {
    Reads roots(scope.slots.size());
    if (!program.match.empty())
      roots[program.root()] = 1;
    return withReadsBy(program.match, roots);
  }

  /// The same from the last line of `replace`, and from those without a result.
  Reads readsByReplace() const {
    Reads roots(scope.slots.size());
    for (const Line &line : program.replace)
      roots[line.result] = &line == &program.replace.back() || !line.hasResult;
    return withReadsBy(program.replace, roots);
  }

  void findFrozen() {
    Reads allowed = readsByMatch();
    Reads direct = readsByReplace();
    Reads all = withReadsBy(program.match, direct);
    for (auto [old, view] : program.views)
      allowed[view] = allowed[old];
    for (SlotId slot = 0; slot < scope.slots.size(); ++slot) {
      Slot::Role role = scope.slots[slot].role;
      if ((role == Slot::Role::Capture || role == Slot::Role::Matched) && direct[slot] &&
          all[slot] > std::max<uint64_t>(allowed[slot], 1))
        program.frozen.push_back(slot);
    }
  }

  void addNode(const Line &line) {
    NodeData data;
    static_cast<Operation &>(data) = line.operation;
    if (!line.calleePrefix.empty())
      data.callee.clear();
    data.name = line.hasResult ? scope.slots[line.result].name : Instruction::getOpcodeName(data.opcode);
    data.allowsMoreOperands = line.hasRest;
    data.operands.reserve(line.operands.size());
    for (const Operand &operand : line.operands) {
      if (!program.nodes[operand.slot])
        program.nodes[operand.slot] = leafFor(operand);
      data.operands.push_back(*program.nodes[operand.slot]);
      known.set(operand.slot);
    }
    program.nodes[line.result] = data.opcode == Instruction::GetElementPtr
                                     ? node::address(std::move(data.operands), data.flags != 0).named(data.name)
                                     : Node(std::move(data));
    known.set(line.result);
  }

  Node leafFor(const Operand &operand) const {
    const Slot &slot = scope.slots[operand.slot];
    if (operand.expression && operand.expression->kind == Expression::Kind::Literal)
      return node::literal(operand.expression->literal);
    if (operand.expression || slot.role == Slot::Role::Integer)
      return node::constant(slot.name);
    Node any = node::any(slot.name);
    if (slot.role == Slot::Role::Capture)
      return any;
    if (slot.role == Slot::Role::Float)
      return any.where("a float constant", [](Value &value) { return floatConstant(value) != nullptr; });
    return any.where("the constant " + slot.name, [kind = operand.kind, text = operand.text](Value &value) {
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

} // namespace irrewrite::language

// Whether one pattern rule matches wherever another does.
#pragma once

#include "refuter.h"
#include "symbolic.h"
#include "type_search.h"

namespace irrewrite::detail::tools {

class ShadowTest {
public:
  ShadowTest(const Program &earlier, const Program &later, unsigned effort, const Module &module)
      : earlier(earlier), later(later), effort(effort), module(module) {}

  bool holds() const { return covers({{earlier.root(), later.root()}}, Mapping(earlier.locals.size())); }

private:
  /// For each local of the earlier rule, the one of the later that it stands on.
  using Mapping = std::vector<std::optional<LocalId>>;
  using Goals = std::vector<std::pair<LocalId, LocalId>>;
  using Role = language::Local::Role;

  bool isSame(LocalId a, LocalId b) const {
    return a == b || (later.locals[a].role == Role::Constant && later.locals[a].name == later.locals[b].name);
  }

  bool covers(Goals goals, Mapping mapping) const {
    if (goals.empty())
      return conditionsFollow(mapping);
    auto [wide, narrow] = goals.back();
    goals.pop_back();
    if (std::optional<LocalId> before = std::exchange(mapping[wide], narrow))
      return isSame(*before, narrow) && covers(goals, mapping);
    const Line *general = lineOf(earlier.match, wide);
    const Line *special = lineOf(later.match, narrow);
    if (!general)
      return coversLeaf(wide, narrow) && covers(goals, mapping);
    if (!special || !coversOperation(*general, *special))
      return false;
    auto coversOperands = [&](bool isSwapped) {
      Goals more = goals;
      for (size_t i = 0; i < general->operands.size(); ++i)
        more.emplace_back(general->operands[i].local, special->operands[isSwapped && i < 2 ? 1 - i : i].local);
      return covers(more, mapping);
    };
    auto [asWritten, swapped] =
        ordersThatMatch(general->operation, general->operands.size(), special->operation.predicate);
    // `@llvm.umax(0, ...)` names one operand, so the matcher tries it in one order. The later line matches in both.
    if (!general->operation.predicate && !swapped && matchesSwapped(special->operation, special->operands.size()))
      return coversOperands(false) && coversOperands(true);
    return (asWritten && coversOperands(false)) || (swapped && coversOperands(true));
  }

  bool coversLeaf(LocalId wide, LocalId narrow) const {
    const language::Local &general = earlier.locals[wide];
    if (general.role == Role::Integer)
      return (*later.nodes[narrow])->isInteger;
    bool isComputed = (*earlier.nodes[wide])->isInteger && !(*earlier.nodes[wide])->literal;
    return general.role == Role::Capture ||
           (general.role == later.locals[narrow].role && !isComputed &&
            (general.role == Role::Float || general.name == later.locals[narrow].name));
  }

  static bool coversOperation(const Line &general, const Line &special) {
    const Operation &a = general.operation;
    const Operation &b = special.operation;
    bool hasRoom = general.hasRest ? general.operands.size() <= special.operands.size()
                                   : general.operands.size() == special.operands.size() && !special.hasRest;
    return std::tie(a.opcode, a.intrinsic, a.callee, a.indices, a.update) ==
               std::tie(b.opcode, b.intrinsic, b.callee, b.indices, b.update) &&
           hasRoom && general.calleePrefix.empty() && !(a.flags & ~b.flags) &&
           (a.flags & Flag::OfMemory) == (b.flags & Flag::OfMemory) && !a.ordering && !a.align;
  }

  /// Whether the earlier rule's types and `where` hold, and its replacement can be built, wherever the later one's do.
  bool conditionsFollow(const Mapping &mapping) const {
    llvm::SmallDenseSet<LocalId, 4> variables;
    auto saysNothing = [&](const language::TypeFact &fact) {
      return fact.type.isLocal() && variables.insert(fact.type.code).second;
    };
    auto alwaysBuilds = [](const Line &line) {
      return !Instruction::isCast(line.operation.opcode) && !line.operation.intrinsic &&
             llvm::none_of(line.operands, [](const language::Operand &operand) {
               return operand.expression && operand.expression->kind != language::Expression::Kind::Literal;
             });
    };
    if (earlier.conditions.empty() && llvm::all_of(earlier.statedInMatch, saysNothing) &&
        llvm::all_of(earlier.replace, alwaysBuilds))
      return true;
    Follower follower{&earlier, {}};
    for (LocalId local = 0; local < mapping.size(); ++local)
      if (mapping[local])
        follower.links.emplace_back(*mapping[local], local);
    TypeSearch search(later, {}, follower, module);
    const TypeCheck &check = search.checkOfFollower(0);
    Refuter refuter(effort);
    bool follows = false;
    search.forEach([&](const Types &special) {
      Types general = follower.typesFrom(special);
      follows =
          !check.complete(general) && (check.surelyFires(general) || valuesFollow(follower, general, special, refuter));
      return follows;
    });
    return follows && !search.isCutShort() && !search.mentions.hasWidthFromConstant;
  }

  /// Whether the earlier rule takes all values that the later one does, at one choice of types. No line is run, so
  /// only the integer constants need a term.
  bool valuesFollow(const Follower &follower, const Types &generalTypes, const Types &specialTypes,
                    Refuter &refuter) const {
    Symbolic special(refuter.z3, later, specialTypes, module);
    special.runConditionsAlone();
    Symbolic general(refuter.z3, earlier, generalTypes, module);
    for (auto [theirs, own] : follower.links) {
      general.terms[own] = special.terms[theirs];
      general.names[own] = theirs;
    }
    general.runConditionsAlone();
    return refuter.isImpossible(special.applies() && !general.applies());
  }

  const Program &earlier;
  const Program &later;
  unsigned effort;
  const Module &module;
};

} // namespace irrewrite::detail::tools

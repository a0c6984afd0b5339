// Which pattern rules can make work for which, as a Boost.Graph graph.
#pragma once

#include "irrewrite/language/program.h"
#include "irrewrite/language/rule_source.h"
#include "irrewrite/strategy/rule_set.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

namespace irrewrite {

struct RuleVertex {
  std::string name;
};

/// An edge says that what one rule builds may be part of the other's match. It goes by shape and ignores `where`.
using RuleGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, RuleVertex>;

} // namespace irrewrite

namespace irrewrite::detail {

class FeedTest {
public:
  FeedTest(const language::Program &maker, const language::Program &taker) : maker(maker), taker(taker) {}

  /// A new instruction can be the other's root. Only the last one has old users, and so can lie deeper in a match.
  bool holds() const {
    if (maker.replace.empty())
      return false;
    return llvm::any_of(maker.replace, [&](const Line &made) { return mayMatch(made, taker.match.back(), 0); }) ||
           llvm::any_of(taker.match, [&](const Line &wanted) { return mayMatch(maker.replace.back(), wanted, 0); });
  }

private:
  using Line = language::Line;
  using Operand = language::Operand;

  bool mayMatch(const Line &made, const Line &wanted, unsigned depth) const {
    const Operation &has = made.operation;
    const Operation &needs = wanted.operation;
    bool isNamed = made.calleePrefix.empty() && wanted.calleePrefix.empty();
    if (has.opcode != needs.opcode || has.intrinsic != needs.intrinsic || (isNamed && has.callee != needs.callee) ||
        ((needs.flags & ~has.flags) && made.flagsFrom.empty() && !made.like))
      return false;
    if (depth == 4 || made.operands.size() != wanted.operands.size())
      return true;
    auto mayFit = [&](unsigned swap) {
      return llvm::all_of(llvm::seq<size_t>(0, made.operands.size()), [&](size_t i) {
        return mayMatch(made.operands[i < 2 ? i ^ swap : i], wanted.operands[i], depth + 1);
      });
    };
    auto [asWritten, swapped] = ordersThatMatch(needs, wanted.operands.size(), has.predicate);
    return (asWritten && mayFit(0)) || (swapped && mayFit(1));
  }

  bool mayMatch(const Operand &made, const Operand &wanted, unsigned depth) const {
    const Line *built = lineOf(maker.replace, made.local);
    if (const Line *deeper = lineOf(taker.match, wanted.local))
      return built ? built->operation.opcode == 0 || mayMatch(*built, *deeper, depth)
                   : made.kind == Operand::Kind::Named;
    if (taker.locals[wanted.local].role == language::Local::Role::Capture)
      return true;
    auto literalOf = [](const Operand &operand) {
      return operand.expression && operand.expression->kind == language::Expression::Kind::Literal
                 ? &operand.expression->literal
                 : nullptr;
    };
    const APInt *first = literalOf(made);
    const APInt *second = literalOf(wanted);
    return !built &&
           (!first || !second || first->isNegative() != second->isNegative() || APInt::isSameValue(*first, *second));
  }

  const language::Program &maker;
  const language::Program &taker;
};

} // namespace irrewrite::detail

namespace irrewrite {

/// Vertex `i` is `stage.rules[i]`. `sources` are the loader's.
inline RuleGraph graphOf(const RuleSet &set, const RuleSet::Stage &stage, ArrayRef<detail::RuleSource> sources) {
  RuleGraph graph;
  for (unsigned rule : stage.rules)
    boost::add_vertex(RuleVertex{set.rules()[rule].name}, graph);
  auto programOf = [&](size_t rank) {
    return std::get_if<std::shared_ptr<const detail::language::Program>>(&sources[stage.rules[rank]]);
  };
  for (size_t maker = 0; maker < stage.rules.size(); ++maker)
    for (size_t taker = 0; taker < stage.rules.size(); ++taker)
      if (programOf(maker) && programOf(taker) && detail::FeedTest(**programOf(maker), **programOf(taker)).holds())
        boost::add_edge(maker, taker, graph);
  return graph;
}

/// The sets of rules that can feed each other in a cycle, each in the graph's order.
inline std::vector<std::vector<size_t>> cyclesOf(const RuleGraph &graph) {
  size_t count = boost::num_vertices(graph);
  std::vector<size_t> components(count);
  // With its own colour map, Boost would need boost::throw_exception where exceptions are off.
  std::vector<boost::default_color_type> colours(count);
  auto index = boost::get(boost::vertex_index, graph);
  boost::strong_components(graph, boost::make_iterator_property_map(components.begin(), index),
                           boost::color_map(boost::make_iterator_property_map(colours.begin(), index)));
  std::vector<std::vector<size_t>> cycles(count);
  for (size_t vertex = 0; vertex < count; ++vertex)
    cycles[components[vertex]].push_back(vertex);
  llvm::erase_if(cycles, [&](const std::vector<size_t> &members) {
    return members.empty() || (members.size() == 1 && !boost::edge(members[0], members[0], graph).second);
  });
  llvm::sort(cycles);
  return cycles;
}

} // namespace irrewrite

// Derives a pattern's triggers from the pattern. `add (mul %x, 4), %y` gives one for each side that the `mul` and its
// constant can be on, and each asks for two opcodes and the 4.
#pragma once

#include "irrewrite/pattern/node.h"
#include "irrewrite/pattern/trigger.h"

namespace irrewrite::detail {

/// One trigger for each way that the commutative operands of a pattern can lie.
class TriggerList {
public:
  static std::vector<Trigger> of(const NodeData &root) {
    TriggerList list;
    list.current.opcode = root.opcode;
    list.pending.push_back({&root, 0, 0});
    list.expand();
    return std::move(list.all);
  }

private:
  /// Past this many choices, the operands of a commutative node are left to the matcher.
  static constexpr unsigned maxChoices = 5;

  struct Place {
    const NodeData *node;
    uint32_t path;
    unsigned depth;
  };

  /// Takes the next pending node, notes what it demands, and goes on to the rest. A commutative node does that once for
  /// each order of its operands. When no node is left, the demands on the way make one trigger.
  void expand() {
    if (next == pending.size())
      return all.push_back(current);
    Place place = pending[next++];
    size_t known = current.answers.size();
    const NodeData &node = *place.node;
    if (node.opcode && !node.view)
      expandInstruction(place);
    else {
      if (node.isInteger)
        note(place, Probe::What::Kind, Probe::integerKind);
      if (node.literal)
        note(place, Probe::What::Detail, node.literal->sextOrTrunc(64).getZExtValue());
      expand();
    }
    current.answers.truncate(known);
    --next;
  }

  void expandInstruction(Place place) {
    const NodeData &node = *place.node;
    if (place.depth)
      note(place, Probe::What::Kind, node.opcode);
    if (node.intrinsic)
      note(place, Probe::What::Detail, node.intrinsic);
    else if (!node.callee.empty())
      note(place, Probe::What::Callee, llvm::djbHash(node.callee));

    auto isOpen = [](const Node &operand) { return !operand->opcode && !operand->isInteger; };
    bool mayCommute = matchesSwapped(node, node.operands.size());
    bool isChoice = mayCommute && (node.predicate || !isOpen(node.operands[0]) || !isOpen(node.operands[1]));
    if (isChoice && choices == maxChoices)
      return expand();
    choices += isChoice;
    for (unsigned swapped = 0; swapped <= unsigned{isChoice}; ++swapped) {
      size_t answers = current.answers.size();
      size_t places = pending.size();
      if (node.predicate)
        note(place, Probe::What::Detail,
             swapped ? llvm::CmpInst::getSwappedPredicate(*node.predicate) : *node.predicate);
      for (unsigned i = 0;
           place.depth < Probe::maxDepth && i < std::min<size_t>(node.operands.size(), Probe::maxOperand); ++i)
        if (const Node &operand = node.operands[i < 2 ? i ^ swapped : i]; !isOpen(operand))
          pending.push_back({&*operand, place.path | (i + 1) << (8 * place.depth), place.depth + 1});
      expand();
      current.answers.truncate(answers);
      pending.truncate(places);
    }
    choices -= isChoice;
  }

  void note(Place place, Probe::What what, uint64_t answer) { current.answers.push_back({{place.path, what}, answer}); }

  std::vector<Trigger> all;
  Trigger current{0};
  SmallVector<Place, 8> pending; ///< Breadth first, so that rules with a common top share a path in the tree.
  size_t next = 0;
  unsigned choices = 0;
};

} // namespace irrewrite::detail

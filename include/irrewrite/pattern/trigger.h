// Cheap tests that an instruction must pass to match a pattern, derived from the pattern.
#pragma once

#include "irrewrite/pattern/node.h"

#include <llvm/Support/DJB.h>

namespace irrewrite {

/// A question about the root or one of the operands below it.
struct Probe {
  enum class What : uint8_t {
    Kind,   ///< The opcode, or `integerKind`.
    Detail, ///< A constant's value, a predicate or an intrinsic's ID.
    Callee  ///< A hash of its name.
  };
  static constexpr uint64_t integerKind = 0;
  static constexpr unsigned maxDepth = 4;
  static constexpr unsigned maxOperand = 254;

  uint32_t path = 0; ///< Operand numbers plus one, a byte each, the root's lowest.
  What what = What::Kind;

  bool operator==(const Probe &other) const { return path == other.path && what == other.what; }

  /// Calls `answer` with each answer that holds. The values above the one asked about must be instructions.
  template <class Answer> void ask(const Instruction &root, Answer answer) const {
    const Value *value = &root;
    for (uint32_t rest = path; rest; rest >>= 8) {
      const auto *user = static_cast<const Instruction *>(value);
      if ((rest & 255) > user->getNumOperands())
        return;
      value = user->getOperand((rest & 255) - 1);
    }
    if (const auto *instruction = dyn_cast<Instruction>(value)) {
      if (what == What::Kind)
        return answer(instruction->getOpcode());
      if (const auto *compare = dyn_cast<llvm::CmpInst>(instruction))
        return answer(compare->getPredicate());
      if (const Function *callee = cast<CallBase>(instruction)->getCalledFunction())
        answer(what == What::Detail ? callee->getIntrinsicID() : llvm::djbHash(callee->getName()));
    } else if (const APInt *constant = integerConstant(*value)) {
      if (what == What::Kind)
        return answer(integerKind);
      // An i8 with all bits set is both 255 and -1.
      answer(constant->getRawData()[0]);
      if (constant->getBitWidth() < 64 && constant->isNegative())
        answer(static_cast<uint64_t>(constant->getSExtValue()));
    }
  }
};

/// The instructions that the walk brings to a rule: those of an opcode that give these answers.
struct Trigger {
  unsigned opcode;
  SmallVector<std::pair<Probe, uint64_t>, 6> answers = {};
};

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
    bool mayCommute =
        node.operands.size() >= 2 && (Instruction::isCommutative(node.opcode) || node.intrinsic || isCompare(node));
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

  static bool isCompare(const NodeData &node) {
    return node.opcode == Instruction::ICmp || node.opcode == Instruction::FCmp;
  }

  void note(Place place, Probe::What what, uint64_t answer) { current.answers.push_back({{place.path, what}, answer}); }

  std::vector<Trigger> all;
  Trigger current{0};
  SmallVector<Place, 8> pending; ///< Breadth first, so that rules with a common top share a path in the tree.
  size_t next = 0;
  unsigned choices = 0;
};

} // namespace irrewrite

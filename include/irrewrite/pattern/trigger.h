// Cheap tests that an instruction must pass before a rule looks at it.
#pragma once

#include "irrewrite/ir/constants.h"

#include <llvm/Support/DJB.h>

namespace irrewrite::detail {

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

} // namespace irrewrite::detail

namespace irrewrite {

/// The instructions that the walk brings to a rule: those of an opcode that give these answers.
struct Trigger {
  unsigned opcode;
  SmallVector<std::pair<detail::Probe, uint64_t>, 6> answers = {};
};

} // namespace irrewrite

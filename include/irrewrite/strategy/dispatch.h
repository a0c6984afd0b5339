// Which rules an instruction concerns.
#pragma once

#include "irrewrite/strategy/rule.h"

#include <array>

namespace irrewrite {

/// The triggers of a stage's rules, built once.
class Dispatch {
public:
  void add(unsigned rule, const Trigger &trigger) { byOpcode[trigger.opcode].push_back(rule); }

  bool concerns(const Instruction &instruction) const { return !byOpcode[instruction.getOpcode()].empty(); }

  void collect(const Instruction &instruction, SmallVectorImpl<unsigned> &rules) const {
    llvm::append_range(rules, byOpcode[instruction.getOpcode()]);
  }

private:
  std::array<std::vector<unsigned>, Instruction::OtherOpsEnd> byOpcode;
};

} // namespace irrewrite

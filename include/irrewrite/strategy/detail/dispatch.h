// Which rules an instruction concerns: one decision tree for all the triggers of a stage.
//
// It must yield every rule that could match, and may yield more. Each node lists the probes that its rules ask next.
// Rules that ask different things branch off side by side, so the tree is no larger than the triggers are.
#pragma once

#include "irrewrite/pattern/trigger.h"

namespace irrewrite::detail {

class Dispatch {
public:
  void add(unsigned rule, const Trigger &trigger) {
    if (!roots[trigger.opcode]) {
      roots[trigger.opcode] = nodes.size();
      nodes.emplace_back();
    }
    uint32_t node = roots[trigger.opcode];
    for (auto [probe, answer] : trigger.answers) {
      auto *question =
          llvm::find_if(nodes[node].questions, [probe = probe](const Question &asked) { return asked.probe == probe; });
      if (question == nodes[node].questions.end())
        question = &nodes[node].questions.emplace_back(Question{probe, questionCount++});
      question->someAnswers |= bitOf(answer);
      node = edges.try_emplace({question->number, answer}, nodes.size()).first->second;
      if (node == nodes.size())
        nodes.emplace_back();
    }
    if (nodes[node].rules.empty() || nodes[node].rules.back() != rule)
      nodes[node].rules.push_back(rule);
  }

  /// Adds the rules for `instruction`, in no order and perhaps with repeats.
  void collect(const Instruction &instruction, SmallVectorImpl<unsigned> &rules) const {
    if (uint32_t root = roots[instruction.getOpcode()])
      collect(nodes[root], instruction, rules);
  }

private:
  struct Question {
    Probe probe;
    uint32_t number;
    uint64_t someAnswers = 0; ///< A filter that spares most lookups in `edges`.
  };

  struct TreeNode {
    SmallVector<Question, 1> questions;
    SmallVector<unsigned, 2> rules;
  };

  static uint64_t bitOf(uint64_t answer) { return uint64_t{1} << (answer % 64); }

  void collect(const TreeNode &node, const Instruction &root, SmallVectorImpl<unsigned> &rules) const {
    if (!node.rules.empty())
      llvm::append_range(rules, node.rules);
    for (const Question &question : node.questions)
      question.probe.ask(root, [&](uint64_t answer) {
        if (question.someAnswers & bitOf(answer))
          if (uint32_t next = edges.lookup({question.number, answer}))
            collect(nodes[next], root, rules);
      });
  }

  std::array<uint32_t, Instruction::OtherOpsEnd> roots{};
  std::vector<TreeNode> nodes = std::vector<TreeNode>(1); ///< 0 stands for none.
  DenseMap<std::pair<uint32_t, uint64_t>, uint32_t> edges;
  uint32_t questionCount = 0;
};

} // namespace irrewrite::detail

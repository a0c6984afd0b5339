// Shows each rewrite as the lines that it removed and added.
#pragma once

#include "irrewrite/ir/printing.h"
#include "irrewrite/strategy/observer.h"

#include <llvm/IR/InstIterator.h>

namespace irrewrite {

/// It compares instructions, not texts, so unnamed values that are merely numbered anew do not show.
class DiffWriter final : public Observer {
public:
  DiffWriter(llvm::raw_ostream &out, bool inColour) : out(out), inColour(inColour) {}

  void beforeChange(Function &function) override {
    if (!printer)
      printer.emplace(*function.getParent());
    std::vector<OldLine> &lines = before[&function];
    for (Instruction &instruction : llvm::instructions(function))
      lines.push_back(
          {&instruction, {instruction.value_op_begin(), instruction.value_op_end()}, printer->line(instruction)});
  }

  void afterRewrite(StringRef rule, const Changes &changes) override {
    std::string title = "@@ " + std::to_string(++rewrites) + ": rule " + detail::inQuotes(rule);
    for (Function *function : changes.functions) {
      // Only a new printer knows new globals, attributes and metadata, and making one takes a walk over the module.
      if (changes.globals || function->getParent()->size() < 256)
        printer.emplace(*function->getParent());
      printer->forget(*function);
      write("36", title + " in " + printer->operand(*function));
      compare(before[function], *function);
    }
    if (changes.globals)
      write("36", title + " changed globals or attributes");
    before.clear();
  }

private:
  struct OldLine {
    const Instruction *instruction;
    SmallVector<Value *, 3> operands;
    std::string text;
  };

  void compare(ArrayRef<OldLine> old, Function &function) {
    DenseMap<const Instruction *, size_t> positions;
    for (const OldLine &line : old)
      positions.try_emplace(line.instruction, positions.size());
    std::vector<bool> isSame(old.size());
    for (Instruction &instruction : llvm::instructions(function))
      if (auto found = positions.find(&instruction); found != positions.end())
        isSame[found->second] = llvm::equal(old[found->second].operands, instruction.operand_values()) ||
                                readsRenamed(old[found->second], instruction);

    size_t next = 0;
    auto removeUpTo = [&](size_t end) {
      for (; next < old.size() && (next < end || !isSame[next]); ++next)
        if (!isSame[next])
          write("31", "-  " + old[next].text);
    };
    removeUpTo(0);
    for (Instruction &instruction : llvm::instructions(function)) {
      if (auto found = positions.find(&instruction); found != positions.end() && isSame[found->second])
        removeUpTo(found->second + 1);
      else
        write("32", "+  " + printer->line(instruction));
    }
    removeUpTo(old.size());
  }

  /// A replacement takes the name of what it replaces, so its users read as before.
  bool readsRenamed(const OldLine &old, const Instruction &instruction) {
    return old.text == printer->line(instruction);
  }

  void write(StringRef colour, const std::string &line) {
    out << (inColour ? "\033[" + colour.str() + "m" + line + "\033[0m\n" : line + "\n");
  }

  llvm::raw_ostream &out;
  bool inColour;
  std::optional<detail::ValuePrinter> printer;
  DenseMap<const Function *, std::vector<OldLine>> before;
  uint64_t rewrites = 0;
};

} // namespace irrewrite

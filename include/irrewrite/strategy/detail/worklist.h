// The instructions to look at again after a rewrite, in an order that no pointer value or use list affects.
#pragma once

#include "irrewrite/ir/instructions.h"
#include "irrewrite/rewrite/changes.h"

#include <llvm/IR/InstIterator.h>

#include <llvm/IR/InstIterator.h>

namespace irrewrite::detail {

class Worklist {
public:
  /// Numbers `function` as it stands. Only a numbered worklist takes `Changes::touched`, which it needs to sort.
  void number(Function &function) {
    for (Instruction &instruction : llvm::instructions(function))
      ordinals[&instruction] = ++last;
  }

  bool isNumbered() const { return last != 0; }

  void add(const Changes &changes) {
    llvm::append_range(queue, changes.created);
    if (!isNumbered())
      return;
    for (Instruction *instruction : changes.created)
      ordinals[instruction] = ++last;
    // What function rules and LLVM's utilities made has no number. The next sweep finds it.
    size_t first = queue.size();
    llvm::copy_if(changes.touched, std::back_inserter(queue), [&](Instruction *old) { return ordinals.count(old); });
    auto touched = queue.begin() + static_cast<std::ptrdiff_t>(first);
    std::sort(touched, queue.end(), [&](Instruction *a, Instruction *b) { return ordinals[a] < ordinals[b]; });
    queue.erase(std::unique(touched, queue.end()), queue.end());
  }

  /// Call this before instructions are freed: a new one at the same address must not inherit a number.
  void forget(ArrayRef<Instruction *> erased) {
    if (isNumbered())
      for (Instruction *instruction : erased)
        ordinals.erase(instruction);
  }

  /// The next instruction that still exists, or null.
  Instruction *pop() {
    while (next < queue.size())
      if (Instruction *instruction = queue[next++]; !isErased(*instruction))
        return instruction;
    queue.clear();
    next = 0;
    return nullptr;
  }

  void reset() {
    ordinals.shrink_and_clear();
    queue.clear();
    next = last = 0;
  }

private:
  std::vector<Instruction *> queue;
  size_t next = 0;
  DenseMap<const Instruction *, size_t> ordinals;
  size_t last = 0;
};

} // namespace irrewrite::detail

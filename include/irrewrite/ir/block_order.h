// Orders of a function's blocks, each computed on first use.
#pragma once

#include "irrewrite/support/llvm.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/CFG.h>

namespace irrewrite::detail {

class BlockOrder {
public:
  /// Call this when the CFG changes.
  void forget() { positionsOf = heightsOf = nullptr; }

  /// One for each edge, in an order that the use list of `block` does not affect.
  SmallVector<BasicBlock *, 4> predecessors(BasicBlock &block) {
    if (auto *phi = dyn_cast<PHINode>(&block.front()))
      return SmallVector<BasicBlock *, 4>(phi->blocks());
    SmallVector<BasicBlock *, 4> sorted(llvm::predecessors(&block));
    if (sorted.size() > 1 && std::exchange(positionsOf, block.getParent()) != block.getParent()) {
      positions.clear();
      for (const BasicBlock &each : *block.getParent())
        positions.try_emplace(&each, positions.size());
    }
    llvm::sort(sorted, [&](BasicBlock *a, BasicBlock *b) { return positions.lookup(a) < positions.lookup(b); });
    return sorted;
  }

  /// No block can reach one of a greater height. Unreachable blocks have the greatest.
  unsigned height(BasicBlock &block) {
    if (std::exchange(heightsOf, block.getParent()) != block.getParent()) {
      heights.clear();
      unsigned next = 0;
      for (auto group = llvm::scc_begin(block.getParent()); !group.isAtEnd(); ++group, ++next)
        for (const BasicBlock *member : *group)
          heights[member] = next;
    }
    auto found = heights.find(&block);
    return found == heights.end() ? ~0U : found->second;
  }

private:
  const Function *positionsOf = nullptr;
  const Function *heightsOf = nullptr;
  DenseMap<const BasicBlock *, unsigned> positions, heights;
};

} // namespace irrewrite::detail

// Where in a lane's scratch memory each array goes.
#pragma once

#include "irrewrite/pattern/call_graph.h"
#include "irrewrite/rules/private_array/candidates.h"

namespace irrewrite {

/// Gives each function a frame of `sizeOf` bytes that overlaps none of its callers', and returns where each starts.
/// Recursive functions must have none.
inline DenseMap<const Function *, uint64_t> stackFrames(const CallGraph &graph,
                                                        function_ref<uint64_t(const Function &)> sizeOf) {
  DenseMap<const CallNode *, uint64_t> above;
  DenseMap<const Function *, uint64_t> starts;
  uint64_t floor = 0;
  uint64_t top = 0;
  for (const std::vector<CallNode *> &group : llvm::reverse(graph.calleesFirst())) {
    // A function whose address is known may be called back from anywhere.
    if (llvm::is_contained(group, &graph.indirect))
      floor = top;
    uint64_t start = floor;
    for (const CallNode *node : group)
      start = std::max(start, above.lookup(node));
    for (const CallNode *node : group) {
      uint64_t end = start + (node->function ? sizeOf(*node->function) : 0);
      starts[node->function] = start;
      top = std::max(top, end);
      for (const CallNode *callee : node->callees)
        above[callee] = std::max(above.lookup(callee), end);
    }
  }
  return starts;
}

/// The frames of one run. The module notes how much is taken, so that a later run stays clear of it.
class ScratchFrames {
public:
  ScratchFrames(const Module &module, uint64_t chunk) : chunk(chunk), layout(module.getDataLayout()) {
    if (const llvm::NamedMDNode *notes = module.getNamedMetadata(noteName))
      for (const llvm::MDNode *note : notes->operands())
        if (const auto *bytes =
                note->getNumOperands() ? llvm::mdconst::dyn_extract_or_null<ConstantInt>(note->getOperand(0)) : nullptr)
          taken = std::max(taken, bytes->getLimitedValue());
  }

  uint64_t bytesPerLane() const { return taken; }

  /// An array that was placed in an earlier turn keeps its place. New ones go above all that is taken.
  void place(ArrayRef<const AllocaInst *> arrays, const CallGraph &calls) {
    uint64_t floor = taken;
    DenseMap<const Function *, uint64_t> sizes;
    std::vector<std::pair<const AllocaInst *, uint64_t>> placed;
    for (const AllocaInst *array : arrays) {
      if (auto earlier = starts.find(array); earlier != starts.end()) {
        floor = std::max(floor, earlier->second + roomFor(*array));
        continue;
      }
      uint64_t &frame = sizes[array->getFunction()];
      placed.emplace_back(array, frame);
      frame += roomFor(*array);
    }
    auto frames = stackFrames(calls, [&](const Function &function) { return sizes.lookup(&function); });
    for (auto [array, offset] : placed)
      starts[array] = llvm::alignTo(floor, chunk) + frames.lookup(array->getFunction()) + offset;
  }

  /// The start of a placed array that is about to move.
  uint64_t take(const AllocaInst &array, Rewriter &rewriter) {
    uint64_t start = starts.lookup(&array);
    starts.erase(&array);
    if (uint64_t end = start + roomFor(array); end > taken) {
      taken = end;
      llvm::NamedMDNode *notes = rewriter.module().getOrInsertNamedMetadata(noteName);
      notes->clearOperands();
      notes->addOperand(
          llvm::MDNode::get(array.getContext(), llvm::ConstantAsMetadata::get(rewriter.builder().getInt64(taken))));
      rewriter.noteGlobalChange();
    }
    return start;
  }

private:
  static constexpr const char *noteName = "irrewrite.scratch";

  uint64_t roomFor(const AllocaInst &array) const { return llvm::alignTo(arraySize(array, layout), chunk); }

  uint64_t chunk;
  const DataLayout &layout;
  uint64_t taken = 0;
  DenseMap<const AllocaInst *, uint64_t> starts; ///< Of the arrays that are placed and not yet moved.
};

} // namespace irrewrite

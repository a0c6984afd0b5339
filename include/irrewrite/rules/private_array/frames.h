// Where in a lane's scratch memory each array goes.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/ir/layout.h"
#include "irrewrite/rules/private_array/scratch_note.h"

namespace irrewrite::detail::private_array {

using FrameSizes = DenseMap<const Function *, uint64_t>;
using FrameStarts = DenseMap<const Function *, uint64_t>;

using CallNodes = llvm::DenseSet<const CallNode *>;

/// `found`, and all nodes from which calls lead to one of them.
inline CallNodes withCallers(CallNodes found, const CallGraph &graph) {
  auto isFound = [&](const CallNode *node) { return found.count(node) != 0; };
  auto leadsToFound = [&](const CallNode *node) { return isFound(node) || llvm::any_of(node->callees, isFound); };
  for (const std::vector<CallNode *> &group : graph.calleesFirst())
    if (llvm::any_of(group, leadsToFound))
      found.insert(group.begin(), group.end());
  return found;
}

/// The functions that may be running while code outside the module is. That code may call any exported function.
inline CallNodes callingOut(const CallGraph &graph, const Module &module) {
  CallNodes found{&graph.indirect};
  // A function that touches no memory may still call back one that has only private arrays.
  for (const Function &callee : module)
    if ((callee.isDeclaration() || callee.isInterposable()) && !callee.isIntrinsic())
      for (const Use &use : callee.uses())
        if (const CallBase *call = asDirectCall(use); call && !call->hasFnAttr(llvm::Attribute::NoCallback))
          found.insert(graph.find(*call->getFunction()));
  return withCallers(std::move(found), graph);
}

/// Whether code outside the module can call a function that has a frame, or that leads to one.
inline bool canBeCalledBack(const CallGraph &graph, const FrameSizes &sizes) {
  CallNodes haveFrames;
  for (auto [function, size] : sizes)
    if (size != 0)
      haveFrames.insert(graph.find(*function));
  return llvm::any_of(withCallers(std::move(haveFrames), graph), [](const CallNode *node) {
    return !node->function || (!node->function->hasLocalLinkage() && !hasKernelConvention(*node->function));
  });
}

/// Gives each function a frame that overlaps none of those that may be live while it runs, and returns where each
/// starts. Recursive functions must have none.
///
///   @kernel, 16 bytes, calls @f and @g      starts at 0
///   @f, 8 bytes, calls @g                   starts at 16
///   @g                                      starts at 24, above its highest caller
inline FrameStarts stackFrames(const Module &module, const CallGraph &graph, const FrameSizes &sizes) {
  FrameStarts starts;
  uint64_t floor = 0;
  // Whatever is called back may find any of these frames live, so each has a place of its own, below all others.
  // Kernels are never called back, and share theirs.
  if (canBeCalledBack(graph, sizes)) {
    CallNodes exposed = callingOut(graph, module);
    uint64_t kernels = 0;
    SmallVector<const Function *, 8> others;
    for (const std::vector<CallNode *> &group : llvm::reverse(graph.calleesFirst()))
      for (const CallNode *node : group) {
        if (!node->function || !exposed.count(node))
          continue;
        if (hasKernelConvention(*node->function) && node->function->use_empty()) {
          starts[node->function] = 0;
          kernels = std::max(kernels, sizes.lookup(node->function));
        } else {
          others.push_back(node->function);
        }
      }
    floor = kernels;
    for (const Function *function : others)
      starts[function] = std::exchange(floor, floor + sizes.lookup(function));
  }

  DenseMap<const CallNode *, uint64_t> above;
  for (const std::vector<CallNode *> &group : llvm::reverse(graph.calleesFirst())) {
    uint64_t start = floor;
    for (const CallNode *node : group)
      start = std::max(start, above.lookup(node));
    for (const CallNode *node : group) {
      bool isStacked = starts.try_emplace(node->function, start).second;
      uint64_t end = start + (isStacked ? sizes.lookup(node->function) : 0);
      for (const CallNode *callee : node->callees)
        above[callee] = std::max(above.lookup(callee), end);
    }
  }
  return starts;
}

/// The places of the arrays that one rule is about to move.
class ScratchFrames {
public:
  /// With `hasThreads`, the bytes of a lane are also the stride from one hardware thread to the next.
  ScratchFrames(const Module &module, uint64_t chunk, bool hasThreads)
      : module(module), chunk(chunk), hasThreads(hasThreads) {}

  /// Why `array` can have no place.
  Objection check(const AllocaInst &array) const {
    if (ScratchNote note = ScratchNote::of(module); note.isStride && !starts.count(&array) && roomFor(array) != 0)
      return "the module's hardware threads already lie " + std::to_string(note.bytesPerLane) +
             " bytes a lane apart, which leaves it no room";
    return std::nullopt;
  }

  /// An array that was placed in the last turn, and did not get to move, keeps its place. New ones go above all that
  /// the module has taken.
  void place(ArrayRef<const AllocaInst *> arrays, const CallGraph &calls) {
    DenseMap<const AllocaInst *, uint64_t> earlier = std::exchange(starts, DenseMap<const AllocaInst *, uint64_t>());
    FrameSizes sizes;
    std::vector<std::pair<const AllocaInst *, uint64_t>> placed;
    for (const AllocaInst *array : arrays) {
      if (auto kept = earlier.find(array); kept != earlier.end()) {
        starts.insert(*kept);
        continue;
      }
      uint64_t &frame = sizes[array->getFunction()];
      placed.emplace_back(array, frame);
      frame += roomFor(*array);
    }
    end = ScratchNote::of(module).bytesPerLane;
    uint64_t floor = llvm::alignTo(end, chunk);
    FrameStarts frames = stackFrames(module, calls, sizes);
    for (auto [array, offset] : placed) {
      uint64_t start = starts[array] = floor + frames.lookup(array->getFunction()) + offset;
      if (roomFor(*array) != 0)
        end = std::max(end, start + roomFor(*array));
    }
  }

  /// The start of a placed array that is about to move. The first to move takes the room for them all.
  uint64_t take(const AllocaInst &array, Rewriter &rewriter) {
    if (end > ScratchNote::of(module).bytesPerLane)
      ScratchNote{end, hasThreads}.write(rewriter);
    uint64_t start = starts.lookup(&array);
    starts.erase(&array);
    return start;
  }

private:
  uint64_t roomFor(const AllocaInst &array) const {
    return llvm::alignTo(allocaSize(array, module.getDataLayout()), chunk);
  }

  const Module &module;
  uint64_t chunk;
  bool hasThreads;
  uint64_t end = 0;                              ///< Of the last array that was placed.
  DenseMap<const AllocaInst *, uint64_t> starts; ///< Of the arrays that are placed and not yet moved.
};

} // namespace irrewrite::detail::private_array

// memcpy, memmove and memset as plain accesses.
// LLVM's LowerMemIntrinsics takes its types from the target, and moves the rest in bytes, which may not be legal.
#pragma once

#include "irrewrite/memory/access.h"
#include "irrewrite/memory/cover.h"
#include "irrewrite/memory/filling.h"
#include "irrewrite/memory/move_direction.h"
#include "irrewrite/support/sort.h"

#include <llvm/Support/KnownBits.h>

namespace irrewrite {

/// A loop over chunks, if there is one, and then the rest.
struct BlockPlan {
  Type *chunk = nullptr;
  uint64_t chunks = 0;   ///< For a constant length.
  Cover tail;            ///< For a constant length.
  Type *grain = nullptr; ///< For a run-time length: what a second loop moves the rest in, unless there is none.
  /// A memmove finds its direction by comparing pointers, not their integer addresses. AMDGPU cannot order buffer
  /// pointers, and logical addressing has no integer addresses.
  bool comparesPointers = false;
};

/// Up to `unroll` pieces are written out; more make a loop.
inline Result<BlockPlan> planBlockOperation(const llvm::MemIntrinsic &operation, const AccessTypes &types, Align align,
                                            unsigned unroll, const DataLayout &layout) {
  std::vector<Type *> repeatable;
  uint64_t widest = 0;
  for (const AccessTypes::Entry &entry : types.plainTypes()) {
    widest = std::max(widest, detail::storeSize(entry.type, layout));
    if (entry.minAlign <= llvm::commonAlignment(align, detail::storeSize(entry.type, layout)))
      repeatable.push_back(entry.type);
  }
  auto merit = [&](Type *type) {
    return std::tuple(detail::storeSize(type, layout), type->isIntOrIntVectorTy(32), type->isIntOrIntVectorTy());
  };
  detail::sortHighestFirst(repeatable, merit);
  std::string at = " at alignment " + std::to_string(align.value());

  std::optional<uint64_t> length = detail::constantLength(operation);
  if (!length) {
    unsigned zeros = llvm::computeKnownBits(operation.getLength(), layout).countMinTrailingZeros();
    uint64_t multiple = uint64_t{1} << std::min(zeros, 20U);
    for (Type *chunk : repeatable)
      for (Type *grain : repeatable)
        if (std::gcd(multiple, detail::storeSize(chunk, layout)) % detail::storeSize(grain, layout) == 0)
          return BlockPlan{chunk, 0, {}, grain == chunk ? nullptr : grain};
    return Failure{"no legal type divides a run-time length that is a multiple of " + std::to_string(multiple) + at};
  }

  std::optional<Cover> whole =
      *length <= std::min(unroll * widest, detail::maxSplitBytes) ? types.cover(0, *length, align) : std::nullopt;
  if (whole && whole->size() <= unroll)
    return BlockPlan{nullptr, 0, std::move(*whole)};
  for (Type *chunk : repeatable) {
    // The rest may fit only together with a few of the chunks.
    uint64_t size = detail::storeSize(chunk, layout);
    for (uint64_t chunks = *length / size; chunks > 0 && *length / size - chunks <= 16; --chunks)
      if (std::optional<Cover> tail = types.cover(chunks * size, *length, align))
        return BlockPlan{chunk, chunks, std::move(*tail)};
  }
  if (whole)
    return BlockPlan{nullptr, 0, std::move(*whole)};
  return Failure{"no legal types add up to " + std::to_string(*length) + " bytes" + at};
}

} // namespace irrewrite

namespace irrewrite::detail {

class BlockExpander {
public:
  BlockExpander(llvm::MemIntrinsic &operation, Rewriter &rewriter)
      : operation(operation), rewriter(rewriter), builder(rewriter.before(operation)), layout(rewriter.layout()),
        destination(operation, 0), filling(operation, rewriter) {
    if (isa<llvm::MemTransferInst>(operation))
      source.emplace(operation, 1);
  }

  void expand(const BlockPlan &plan) {
    // Reading the tail first and writing it last is right for an overlap in either direction.
    Pieces tail(rewriter);
    bool readsFirst = isa<llvm::MemMoveInst>(operation);
    if (readsFirst)
      source->load(plan.tail, tail, rewriter);
    if (plan.chunk)
      expandLoops(plan);
    for (Piece piece : plan.tail) {
      Value *value = readsFirst ? tail.get(piece) : valueFor(piece);
      destination.further(piece.offset, rewriter).store(value, rewriter);
    }
    rewriter.erase(operation);
  }

private:
  Value *valueFor(Piece piece) {
    return source ? source->further(piece.offset, rewriter).load(piece.type, rewriter) : filling.as(piece.type);
  }

  /// A constant length takes one loop. A run-time length `%n` takes a second one for what the chunks leave:
  ///
  ///   for i in 0 ..< %n / 16:     move <4 x i32> at 16 * i
  ///   for i in 0 ..< %n % 16:     move i8 at %n / 16 * 16 + i
  ///
  /// A memmove that runs downwards must move that rest first. So it has the second loop on both sides of the first,
  /// and gives one of the two a count of 0.
  void expandLoops(const BlockPlan &plan) {
    unsigned bits = layout.getIndexTypeSizeInBits(destination.pointer->getType());
    if (source)
      bits = std::max(bits, layout.getIndexTypeSizeInBits(source->pointer->getType()));
    auto number = [&](uint64_t value) { return builder.getInt(APInt(64, value).zextOrTrunc(bits)); };
    if (mayOverlap(operation))
      goesDown = movesDownwards(destination.pointer, source->pointer, plan.comparesPointers, rewriter);
    if (plan.chunks)
      return loop(plan.chunk, nullptr, number(plan.chunks));

    Value *length = builder.CreateZExtOrTrunc(operation.getLength(), builder.getIntNTy(bits));
    Value *chunkSize = number(storeSize(plan.chunk, layout));
    Value *chunks = builder.CreateUDiv(length, chunkSize);
    if (!plan.grain)
      return loop(plan.chunk, nullptr, chunks);
    Value *restStart = builder.CreateMul(chunks, chunkSize);
    Value *grains = builder.CreateSub(length, restStart);
    if (uint64_t size = storeSize(plan.grain, layout); size > 1)
      grains = builder.CreateUDiv(grains, number(size));
    if (goesDown)
      loop(plan.grain, restStart, builder.CreateSelect(goesDown, grains, number(0)));
    loop(plan.chunk, nullptr, chunks);
    loop(plan.grain, restStart, goesDown ? builder.CreateSelect(goesDown, number(0), grains) : grains);
  }

  /// Moves `count` values of `type`, from byte `start` on.
  void loop(Type *type, Value *start, Value *count) {
    uint64_t size = storeSize(type, layout);
    Value *value = source ? nullptr : filling.as(type);
    Value *last = goesDown ? builder.CreateSub(count, ConstantInt::get(count->getType(), 1)) : nullptr;
    // The start is a step of its own, so that the stride of each step can be seen.
    Access to = start ? destination.further(start, size, rewriter) : destination;
    std::optional<Access> from = source && start ? source->further(start, size, rewriter) : source;
    rewriter.loop(count, [&](Value *index) {
      if (goesDown)
        index = builder.CreateSelect(goesDown, builder.CreateSub(last, index), index);
      Value *offset = size == 1 ? index : builder.CreateMul(index, ConstantInt::get(index->getType(), size));
      if (from)
        value = from->further(offset, size, rewriter).load(type, rewriter);
      to.further(offset, size, rewriter).store(value, rewriter);
    });
  }

  llvm::MemIntrinsic &operation;
  Rewriter &rewriter;
  Builder &builder;
  const DataLayout &layout;
  Access destination;
  std::optional<Access> source;
  Filling filling;
  Value *goesDown = nullptr;
};

} // namespace irrewrite::detail

namespace irrewrite {

/// Replaces `operation` as planned.
inline void expandBlockOperation(llvm::MemIntrinsic &operation, const BlockPlan &plan, Rewriter &rewriter) {
  detail::BlockExpander(operation, rewriter).expand(plan);
}

} // namespace irrewrite

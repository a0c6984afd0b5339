// Which way the loop of a memmove runs: downwards if its destination starts inside its source.
// Only sides that overlap need a right answer, and their distance is less than the length.
#pragma once

#include "irrewrite/rewrite/rewriter.h"
#include "irrewrite/support/result.h"

namespace irrewrite::detail {

/// Whether `operation` is a memmove whose sides may share bytes.
inline bool mayOverlap(const llvm::MemIntrinsic &operation) {
  const auto *move = dyn_cast<llvm::MemMoveInst>(&operation);
  if (!move)
    return false;
  unsigned toSpace = move->getDestAddressSpace();
  unsigned fromSpace = move->getSourceAddressSpace();
  std::optional<unsigned> generic = targetFactsOf(*move->getModule()).genericSpace;
  if (generic && toSpace != fromSpace && toSpace != generic && fromSpace != generic)
    return false;
  const Value *to = llvm::getUnderlyingObject(move->getRawDest());
  const Value *from = llvm::getUnderlyingObject(move->getRawSource());
  return to == from || !isa<AllocaInst, GlobalVariable>(to) || !isa<AllocaInst, GlobalVariable>(from);
}

/// The layout of `pointer`, if it is one of the target's buffer pointers.
inline std::optional<BufferPointerLayout> bufferLayoutOf(const Value &pointer, const Module &module) {
  std::optional<BufferPointerLayout> buffer = targetFactsOf(module).bufferPointer;
  if (buffer && module.getDataLayout().getPointerTypeSizeInBits(pointer.getType()) == buffer->bits)
    return buffer;
  return std::nullopt;
}

/// Why the direction of `operation` cannot be found, if it needs one.
inline Objection checkDirection(const llvm::MemIntrinsic &operation) {
  if (!mayOverlap(operation))
    return std::nullopt;
  const Module &module = *operation.getModule();
  TargetFacts target = targetFactsOf(module);
  bool isOneSpace = operation.getArgOperand(0)->getType() == operation.getArgOperand(1)->getType();
  for (const Value *side : {operation.getArgOperand(0), operation.getArgOperand(1)}) {
    unsigned space = side->getType()->getPointerAddressSpace();
    bool isSegment = llvm::is_contained(target.segmentSpaces, space);
    bool hasNoAddress = module.getDataLayout().isNonIntegralPointerType(side->getType()) || isSegment;
    if (hasNoAddress && !bufferLayoutOf(*side, module) && !(isOneSpace && target.ordersNonIntegralPointers))
      return "the sides of a memmove may overlap, and a pointer in address space " + std::to_string(space) +
             " has no address to order them by";
  }
  return std::nullopt;
}

/// An integer whose low bits are those of the address of `pointer`, in a numbering that `other` shares.
inline Value *numericAddress(Value *pointer, const Value &other, Rewriter &rewriter) {
  Builder &builder = rewriter.builder();
  const DataLayout &layout = rewriter.layout();
  Type *type = layout.getIntPtrType(pointer->getType());
  if (std::optional<BufferPointerLayout> buffer = bufferLayoutOf(*pointer, rewriter.module())) {
    Value *bits = builder.CreatePtrToInt(pointer, type);
    Value *base = builder.CreateTrunc(builder.CreateLShr(bits, buffer->offsetBits), builder.getInt64Ty());
    Value *offset = builder.CreateTrunc(bits, builder.getIntNTy(buffer->offsetBits));
    offset = builder.CreateZExt(offset, builder.getInt64Ty());
    return builder.CreateAdd(base, offset);
  }
  std::optional<unsigned> generic = targetFactsOf(rewriter.module()).genericSpace;
  bool isWindow = generic || type->getIntegerBitWidth() < layout.getPointerSizeInBits(0);
  if (isWindow && other.getType()->getPointerAddressSpace() == generic.value_or(0))
    pointer = builder.CreateAddrSpaceCast(pointer, other.getType());
  return builder.CreatePtrToInt(pointer, layout.getIntPtrType(pointer->getType()));
}

/// Whether a checked memmove runs downwards. With `comparesPointers`, pointers of one type do not become integers.
/// The result is frozen, because the pointers of an empty move may be poison.
///
///   one space                 icmp ugt (ptrtoint %to), (ptrtoint %from)
///   spaces of two widths      icmp sgt (sub (trunc %to), %from), 0
inline Value *movesDownwards(Value *to, Value *from, bool comparesPointers, Rewriter &rewriter) {
  Builder &builder = rewriter.builder();
  const Module &module = rewriter.module();
  bool hasBuffer = bufferLayoutOf(*to, module) || bufferLayoutOf(*from, module);
  bool hasNoIntegers = rewriter.layout().isNonIntegralPointerType(to->getType()) && !hasBuffer;
  if (to->getType() == from->getType() && (comparesPointers || hasNoIntegers))
    return rewriter.freeze(builder.CreateICmpUGT(to, from));
  Value *high = numericAddress(to, *from, rewriter);
  Value *low = numericAddress(from, *to, rewriter);
  if (!hasBuffer && high->getType() == low->getType())
    return rewriter.freeze(builder.CreateICmpUGT(high, low));
  // The two agree only in their low bits, so the sign of the distance is taken in those.
  if (high->getType()->getIntegerBitWidth() > low->getType()->getIntegerBitWidth())
    high = builder.CreateTrunc(high, low->getType());
  Value *distance = builder.CreateSub(high, builder.CreateTrunc(low, high->getType()));
  if (hasBuffer && distance->getType()->isIntegerTy(64))
    distance = builder.CreateShl(distance, 64 - targetFactsOf(module).bufferPointer->addressBits);
  return rewriter.freeze(builder.CreateICmpSGT(distance, Constant::getNullValue(distance->getType())));
}

} // namespace irrewrite::detail

// Moves one private object to other storage: every use of its address web becomes a read or a write of bytes.
#pragma once

#include "irrewrite/memory/block_operation.h"
#include "irrewrite/memory/cells.h"

namespace irrewrite {

/// What `Relocation` can do with a use of an address, and why not otherwise.
inline Objection checkRelocatable(const Use &use, uint64_t objectSize, const DataLayout &layout) {
  Instruction &user = userOf(use);
  if (isMarker(user) || isa<llvm::ICmpInst>(user))
    return std::nullopt;
  const llvm::MemIntrinsic *block = asBlockOperation(user);
  if (!isAccessedThrough(use))
    return std::string("its address escapes to ") + (isa<StoreInst>(user)  ? "memory"
                                                     : isa<CallBase>(user) ? "a call"
                                                                           : inQuotes(user.getOpcodeName()));
  if (user.isVolatile())
    return "an access is volatile";
  if (user.isAtomic() || (isa<CallBase>(user) && !block))
    return "an access is atomic";
  if (block && !constantLength(*block))
    return "the size of a block operation is unknown";
  if (block && *constantLength(*block) > maxSplitBytes)
    return "the size of a block operation is over the limit of " + std::to_string(maxSplitBytes) + " bytes";
  if (Objection objection = block ? std::nullopt : checkSplittable(accessedType(user), layout))
    return "the size of an access is unknown or too large: " + *objection;
  if ((block ? *constantLength(*block) : storeSize(accessedType(user), layout)) > objectSize)
    return "the size of an access is over the array's";
  return std::nullopt;
}

class Relocation : public Offsets {
public:
  /// `unit` is what a block operation moves to or from other memory at a time.
  Relocation(const AddressFacts &facts, Align objectAlign, Type *unit)
      : Offsets(facts), objectAlign(objectAlign), unit(unit) {}

  SinkOutcome leave(const WebNode &sink, ArrayRef<LinearOffset> offsets, Rewriter &rewriter) override {
    Instruction &user = *sink.instruction;
    if (auto *comparison = dyn_cast<llvm::ICmpInst>(&user))
      return SinkOutcome::replaceWith(compare(*comparison, offsets[0], offsets[1], rewriter.builder()));
    if (llvm::MemIntrinsic *block = asBlockOperation(user)) {
      relocateBlock(*block, sink, offsets, rewriter);
    } else if (isa<LoadInst, StoreInst>(user)) {
      Pieces bytes(rewriter);
      Span span = spanOf(offsets[0], Access(user), accessedType(user), storeSize(accessedType(user), facts.layout));
      if (isa<LoadInst>(user)) {
        read(span, bytes);
        return SinkOutcome::replaceWith(bytes.get({0, user.getType()}));
      }
      bytes.put(0, user.getOperand(0));
      write(span, bytes);
      didWrite(user);
    } else if (compat::startsWholeLifetime(user)) {
      forgetContents();
    }
    return SinkOutcome::erase();
  }

protected:
  struct Span {
    LinearOffset offset;
    Align align; ///< Of the offset.
    uint64_t size;
    Type *type; ///< What the bytes are accessed as, or a part that repeats.
  };

  virtual void read(const Span &span, Pieces &bytes) = 0;
  virtual void write(const Span &span, Pieces &bytes) = 0;
  virtual void forgetContents() {}
  /// Follows each `write`, with the instruction that it stands for.
  virtual void didWrite(Instruction &old) = 0;

private:
  Span spanOf(const LinearOffset &offset, const Access &access, Type *type, uint64_t size) const {
    return {offset, std::min(access.align, objectAlign), size, type};
  }

  /// All is read before any is written, so an overlap is right.
  void relocateBlock(llvm::MemIntrinsic &block, const WebNode &sink, ArrayRef<LinearOffset> offsets,
                     Rewriter &rewriter) {
    uint64_t length = *constantLength(block);
    Cover cover = evenCover(length, unit, facts.layout);
    Pieces bytes(rewriter);
    if (isa<llvm::MemSetInst>(block))
      fillBytes(block.getArgOperand(1), cover, bytes, rewriter);
    else if (sink.operands.back() == 1)
      read(spanOf(offsets.back(), Access(block, 1), unit, length), bytes);
    else
      Access(block, 1).load(cover, bytes, rewriter);
    if (sink.operands.front() != 0)
      return Access(block, 0).store(cover, bytes, rewriter);
    write(spanOf(offsets.front(), Access(block, 0), unit, length), bytes);
    didWrite(block);
  }

  Align objectAlign;
  Type *unit;
};

} // namespace irrewrite

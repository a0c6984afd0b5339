// Moves an object's bytes to other storage. This is the one representation that turns the uses of an address web into
// reads and writes of byte ranges, so a kind of storage says only how it reads and writes such a range.
//
//   %p = getelementptr i8, ptr %object, i64 %n
//   %v = load i32, ptr %p                            read 4 bytes at offset %n, and make an i32 of them
//   call void @llvm.memset(ptr %p, i8 0, i64 12)     write 12 zero bytes at offset %n
//   %c = icmp ult ptr %p, %object                    compare the offsets %n and 0
#pragma once

#include "irrewrite/memory/access.h"
#include "irrewrite/memory/cover.h"
#include "irrewrite/memory/filling.h"
#include "irrewrite/memory/offsets.h"

namespace irrewrite::detail {

inline constexpr const char *mergesObjects = "its address merges with another object's";

} // namespace irrewrite::detail

namespace irrewrite {

/// The web of all addresses of an alloca, with a blocker if a `Storage` could not stand in for one of their uses.
class StorageShape : public AddressShape {
public:
  bool owns(const Value &source) const override { return isa<AllocaInst>(source); }

  Objection source(const Use &entering) const override {
    if (owns(*entering) || isa<llvm::UndefValue>(entering))
      return std::nullopt;
    return detail::mergesObjects;
  }

  Objection sink(const Use &leaving) const override {
    const DataLayout &layout = userOf(leaving).getModule()->getDataLayout();
    // A description reads its use and never changes it.
    return memory::MemoryUse(const_cast<Use &>(leaving), layout).checkMovable(layout);
  }
};

/// What only the whole of such a web shows: whether its addresses stay with its seed, which is an alloca.
inline std::optional<Refusal> checkOneObject(const Web &web, const DataLayout &layout) {
  using memory::MemoryUse;
  if (!isa<AllocaInst>(web.seed))
    return Refusal{web.seed, "its web was not found from an alloca"};
  const auto &object = cast<AllocaInst>(*web.seed);
  std::optional<uint64_t> size = detail::objectSize(object, layout);
  if (!size)
    return Refusal{&object, "its size is unknown"};
  for (const WebNode &member : web.members) {
    for (Use &use : member.uses())
      if (use != &object && isa<AllocaInst>(use))
        return Refusal{member.instruction, detail::mergesObjects, use.get()};
    if (isa<PHINode>(member.instruction) && !object.getParent()->isEntryBlock())
      return Refusal{member.instruction, std::string(detail::mergesObjects) +
                                             ": an alloca outside the entry block makes a new one each time"};
  }
  AddressFacts facts(web, layout);
  for (const WebNode &sink : web.sinks)
    for (Use &address : sink.uses()) {
      MemoryUse use(address, layout);
      if (use.size > *size)
        return Refusal{sink.instruction, "the size of an access is over the array's", address.get()};
      if (use.kind != MemoryUse::Kind::Comparison)
        continue;
      if (sink.operands.size() == 1)
        return Refusal{sink.instruction, "its address escapes to a comparison with another object's"};
      if (Objection objection = facts.of(*address).checkComparable(*address, layout))
        return Refusal{sink.instruction, *objection, address.get()};
    }
  if (object.isSwiftError())
    return Refusal{&object, "its address escapes to the calling convention"};
  return std::nullopt;
}

class Storage : public Offsets {
public:
  using MemoryUse = memory::MemoryUse;

  /// The object was aligned to `objectAlign`. A block operation moves one `unit` at a time to or from other memory.
  Storage(const AddressFacts &facts, Align objectAlign, Type *unit)
      : Offsets(facts), objectAlign(objectAlign), unit(unit) {}

  SinkOutcome leave(const WebNode &sink, ArrayRef<LinearOffset> offsets, Rewriter &rewriter) override {
    MemoryUse first(sink.use(), facts.layout);
    if (offsets.size() == 1)
      return lower(spanOf(first, offsets[0]), rewriter);
    MemoryUse second(sink.use(1), facts.layout);
    return lower({spanOf(first, offsets[0]), spanOf(second, offsets[1])}, rewriter);
  }

protected:
  /// The bytes that one use reads or writes.
  struct Span {
    const MemoryUse &use;
    const LinearOffset &offset; ///< In the object.
    Align align;                ///< Of the offset.
    uint64_t size;
    Type *type; ///< What the bytes are accessed as. For a block operation it is the unit, which repeats.
  };

  /// Puts the bytes of `span` in `bytes`, with the first at offset 0.
  virtual void read(const Span &span, Pieces &bytes) = 0;
  /// Writes the bytes that `bytes` has from offset 0 on to `span`.
  virtual void write(const Span &span, Pieces &bytes) = 0;

  /// The object's lifetime starts anew.
  virtual void forgetContents() {}

  /// The bytes of a value that is about to be stored.
  virtual Pieces bytesOf(Value &stored, Rewriter &rewriter) {
    Pieces bytes(rewriter);
    bytes.put(0, &stored);
    return bytes;
  }

  Span spanOf(const MemoryUse &use, const LinearOffset &offset) const {
    return {use, offset, std::min(use.align, objectAlign), use.size, use.type ? use.type : unit};
  }

  /// Replaces one instruction. `spans` are its uses of the web's addresses, in the order of its operands.
  SinkOutcome lower(ArrayRef<Span> spans, Rewriter &rewriter) {
    const Span &span = spans.front();
    Instruction &user = span.use.user();
    if (span.use.kind == MemoryUse::Kind::Comparison)
      return SinkOutcome::replaceWith(
          compare(cast<llvm::ICmpInst>(user), span.offset, spans[1].offset, rewriter.builder()));
    if (span.use.kind == MemoryUse::Kind::Load) {
      Pieces bytes(rewriter);
      read(span, bytes);
      return SinkOutcome::replaceWith(bytes.get({0, span.type}));
    }
    if (span.use.kind == MemoryUse::Kind::Store) {
      Pieces bytes = bytesOf(*user.getOperand(0), rewriter);
      write(span, bytes);
    } else if (span.use.isBlock()) {
      lowerBlock(span.use.block(), span, spans.back(), rewriter);
    } else if (detail::compat::startsWholeLifetime(user)) {
      forgetContents();
    }
    return SinkOutcome::erase();
  }

private:
  /// Either side may lie outside the web, and then `first` and `last` are both the other side. All bytes are read
  /// before any is written, so sides that overlap are right too.
  void lowerBlock(llvm::MemIntrinsic &block, const Span &first, const Span &last, Rewriter &rewriter) {
    Cover cover = detail::evenCover(first.size, unit, facts.layout);
    Pieces bytes(rewriter);
    if (isa<llvm::MemSetInst>(block)) {
      detail::Filling filling(block, rewriter);
      for (Piece piece : cover)
        bytes.put(piece.offset, filling.as(piece.type));
    } else if (last.use.kind == MemoryUse::Kind::BlockRead) {
      read(last, bytes);
    } else {
      Access(block, 1).load(cover, bytes, rewriter);
    }
    if (first.use.kind == MemoryUse::Kind::BlockWrite)
      write(first, bytes);
    else
      Access(block, 0).store(cover, bytes, rewriter);
  }

  Align objectAlign;
  Type *unit;
};

} // namespace irrewrite

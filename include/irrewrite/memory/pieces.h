// Bytes in other types. Put values at offsets, and get any range back as any type, as if through memory:
//
//   Pieces bytes(rewriter);
//   bytes.put(0, pair);                       // { i16, i16 }
//   Value *word = bytes.get({0, int32Type});
//
// Strides, padding, sub-byte elements and byte order come from the DataLayout. Code goes to the builder's position.
// If the types that are put and got are all ones that SPIR-V has, so are those on the way between them.
#pragma once

#include "irrewrite/ir/layout.h"
#include "irrewrite/memory/bit_slices.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/VectorUtils.h>

#include <numeric>

namespace irrewrite {

class Pieces {
public:
  explicit Pieces(Rewriter &rewriter)
      : rewriter(rewriter), builder(rewriter.builder()), layout(rewriter.layout()), slices(rewriter) {}

  /// Ranges must not overlap. If `value` is merged with its neighbours, or its lanes with each other, it is frozen
  /// first, so that poison does not spread.
  void put(uint64_t offset, Value *value) {
    if (!value->getType()->isAggregateType())
      return putRange(offset, value, 0, sizeOf(value->getType()));
    Progress progress;
    putLeaves(offset, value, progress);
  }

  /// Like `put`, for a value that was just loaded. Memory that is read in other pieces is taken to hold no poison.
  void putLoaded(uint64_t offset, Value *value) {
    size_t first = entries.size();
    put(offset, value);
    for (Entry &entry : llvm::drop_begin(entries, first))
      entry.frozen = entry.value;
  }

  /// Adds the bytes from `begin` to `end` of a scalar or vector that lies at `offset`, which may have wrapped below 0.
  void putRange(uint64_t offset, Value *value, uint64_t begin, uint64_t end, bool mayBePoison = true) {
    if (begin == end)
      return;
    isSorted &= entries.empty() || entries.back().begin < offset + begin;
    value = inWholeBytes(value);
    entries.push_back({offset + begin, offset + end, offset, value, mayBePoison ? nullptr : value});
  }

  /// Bytes that were never put, and the spare bits of sub-byte values, read as zero.
  Value *get(Piece wanted) {
    if (!std::exchange(isSorted, true))
      llvm::sort(entries, [](const Entry &a, const Entry &b) { return a.begin < b.begin; });
    if (!wanted.type->isAggregateType())
      return getLeaf(wanted);
    Value *whole = sizeOf(wanted.type) ? PoisonValue::get(wanted.type) : Constant::getNullValue(wanted.type);
    // Not folded: each constant on the way would be a copy of the whole.
    detail::forEachLeaf(wanted, layout, [&](Piece leaf, ArrayRef<unsigned> path) {
      whole = builder.Insert(llvm::InsertValueInst::Create(whole, getLeaf(leaf), path));
    });
    return whole;
  }

private:
  /// Wider integers are handled as vectors: shifting them would take time quadratic in their width.
  static constexpr uint64_t widestInteger = 32;

  /// One value that was put. The bytes from `begin` to `end` are those of `value`, which starts at `origin`.
  struct Entry {
    uint64_t begin, end, origin;
    Value *value;
    Value *frozen = nullptr;
  };

  struct Progress {
    llvm::SmallDenseSet<uint64_t, 8> leaves;
    llvm::SmallDenseSet<std::pair<uint64_t, Value *>, 8> values;
  };

  uint64_t sizeOf(Type *type) const { return detail::storeSize(type, layout); }
  IntegerType *integerOf(uint64_t bytes) const { return builder.getIntNTy(bytes * 8); }
  Type *vectorOf(uint64_t bytes, uint64_t lane) const { return FixedVectorType::get(integerOf(lane), bytes / lane); }
  uint64_t grainOf(Type *type) const {
    return detail::laneSize(type, layout) ? detail::laneSize(type, layout) : sizeOf(type);
  }

  /// Looks through insertvalue, latest first, so that what was just put together is not taken apart again.
  void putLeaves(uint64_t offset, Value *value, Progress &done) {
    for (; isa<llvm::InsertValueInst>(value); value = cast<Instruction>(value)->getOperand(0)) {
      if (!done.values.insert({offset, value}).second)
        return;
      Piece field{offset, value->getType()};
      for (unsigned index : cast<llvm::InsertValueInst>(value)->indices()) {
        Piece child = detail::childOf(field.type, index, layout);
        field = {field.offset + child.offset, child.type};
      }
      putLeaves(field.offset, cast<Instruction>(value)->getOperand(1), done);
    }
    detail::forEachLeaf({offset, value->getType()}, layout, [&](Piece leaf, ArrayRef<unsigned> path) {
      if (done.leaves.insert(leaf.offset).second)
        putRange(leaf.offset, path.empty() ? value : builder.CreateExtractValue(value, path), 0, sizeOf(leaf.type));
    });
  }

  /// `value` in a type that fills its bytes, and whose lanes, if it has any, are whole bytes.
  Value *inWholeBytes(Value *value) {
    Type *type = value->getType();
    if (detail::laneSize(type, layout) || !type->isIntOrIntVectorTy())
      return value;
    if (type->isVectorTy())
      value = builder.CreateBitCast(rewriter.freeze(value), builder.getIntNTy(type->getPrimitiveSizeInBits()));
    uint64_t size = sizeOf(type);
    value = builder.CreateZExt(value, integerOf(size));
    return size > widestInteger ? builder.CreateBitCast(value, vectorOf(size, std::gcd<uint64_t>(size, 4))) : value;
  }

  Value *valueOf(Entry &entry, bool isMerged) {
    if (isMerged && !entry.frozen)
      entry.frozen = rewriter.freeze(entry.value);
    return isMerged ? entry.frozen : entry.value;
  }

  llvm::MutableArrayRef<Entry> overlapping(uint64_t begin, uint64_t end) {
    Entry *first = llvm::partition_point(entries, [&](const Entry &entry) { return entry.end <= begin; });
    return {first, std::partition_point(first, entries.end(), [&](const Entry &entry) { return entry.begin < end; })};
  }

  /// The same bytes in another type.
  Value *reinterpret(Value *value, Type *type) {
    if (value->getType() == type)
      return value;
    if (value->getType()->isPtrOrPtrVectorTy())
      value = builder.CreatePtrToInt(value, layout.getIntPtrType(value->getType()));
    if (type->isPtrOrPtrVectorTy())
      return builder.CreateIntToPtr(reinterpret(value, layout.getIntPtrType(type)), type);
    if (!layout.typeSizeEqualsStoreSize(type))
      value = builder.CreateTrunc(builder.CreateBitCast(value, integerOf(sizeOf(type))),
                                  builder.getIntNTy(type->getPrimitiveSizeInBits()));
    return builder.CreateBitCast(value, type);
  }

  /// The lanes of `entry` that hold the bytes from `begin` to `end`, and where the first of them lies.
  std::pair<Value *, uint64_t> lanesAt(Entry &entry, uint64_t begin, uint64_t end, bool isMerged) {
    Value *value = valueOf(entry, isMerged);
    uint64_t lane = detail::laneSize(value->getType(), layout);
    if (lane == 0)
      return {value, entry.origin};
    uint64_t first = (begin - entry.origin) / lane;
    uint64_t count = llvm::divideCeil(end - entry.origin, lane) - first;
    if (count == 1)
      value = builder.CreateExtractElement(value, builder.getInt32(first));
    else if (count * lane != sizeOf(value->getType()))
      value = builder.CreateShuffleVector(value, llvm::createSequentialMask(first, count, 0));
    return {value, entry.origin + first * lane};
  }

  /// Whether `count` lanes of `entry` are a vector of a common length, or of one that the entry or `wanted` has.
  bool canTakeLanes(const Entry &entry, uint64_t count, Type *wanted) const {
    Type *whole = entry.value->getType();
    return count == 1 || llvm::is_contained(detail::commonLaneCounts, count) ||
           count * grainOf(whole) == sizeOf(whole) || grainOf(whole) == grainOf(wanted);
  }

  /// A scalar or a vector, by the cheapest way that applies. With `<4 x i16> %v` at 0 and `i32 %w` at 8:
  ///
  ///   {8, i32}          %w itself
  ///   {2, i16}          extractelement %v, 1
  ///   {4, <2 x half>}   shufflevector %v, <2, 3>, and a bitcast
  ///   {6, <3 x i16>}    each lane by itself, and insertelement
  ///   {6, i32}          an integer that is put together from lane 3 of %v and the low half of %w
  Value *getLeaf(Piece wanted) {
    uint64_t size = sizeOf(wanted.type);
    uint64_t end = wanted.offset + size;
    llvm::MutableArrayRef<Entry> found = overlapping(wanted.offset, end);
    if (found.empty())
      return Constant::getNullValue(wanted.type);

    Entry &first = found.front();
    if (first.value->getType() == wanted.type && first.origin == wanted.offset && first.end - first.begin == size)
      return first.value;
    if (first.begin <= wanted.offset && end <= first.end && !wanted.type->isVectorTy() &&
        isa<Instruction>(first.value) && first.value->getType()->isIntegerTy()) {
      uint64_t below =
          layout.isLittleEndian() ? wanted.offset - first.origin : first.origin + sizeOf(first.value->getType()) - end;
      if (Value *bits = slices.take(*first.value, 8 * below, 8 * size))
        return reinterpret(bits, wanted.type);
    }
    uint64_t grain = grainOf(first.value->getType());
    uint64_t lane = detail::laneSize(wanted.type, layout);
    if (first.begin <= wanted.offset && end <= first.end && (wanted.offset - first.origin) % grain == 0 &&
        size % grain == 0 && canTakeLanes(first, size / grain, wanted.type)) {
      return reinterpret(lanesAt(first, wanted.offset, end, grain % grainOf(wanted.type) != 0).first, wanted.type);
    }

    // Take the lanes of the entries rather than cut them up, and a vector rather than a very wide integer.
    for (const Entry &entry : found)
      grain = std::max(grain, grainOf(entry.value->getType()));
    if (lane && lane < grain && grain < size && size % grain == 0)
      return reinterpret(getLanes({wanted.offset, vectorOf(size, grain)}), wanted.type);
    bool needsOddInteger =
        lane && !detail::isCommonWidth(size) && llvm::is_contained(detail::commonLaneCounts, size / lane);
    if (lane && (lane >= grain || size > widestInteger || needsOddInteger))
      return getLanes(wanted);
    if (size > widestInteger)
      return reinterpret(rewriter.freeze(getLanes({wanted.offset, vectorOf(size, std::gcd<uint64_t>(size, 4))})),
                         wanted.type);
    return reinterpret(getInteger(wanted.offset, end, found), wanted.type);
  }

  Value *getLanes(Piece wanted) {
    auto *type = cast<FixedVectorType>(wanted.type);
    SmallVector<Value *, 16> lanes;
    for (uint64_t lane = 0, size = detail::laneSize(type, layout); lane < type->getNumElements(); ++lane)
      lanes.push_back(getLeaf({wanted.offset + lane * size, type->getElementType()}));
    SmallVector<Constant *, 16> constants;
    for (Value *lane : lanes)
      constants.push_back(isa<Constant>(lane) ? cast<Constant>(lane) : PoisonValue::get(type->getElementType()));
    Value *vector = llvm::ConstantVector::get(constants);
    for (unsigned lane = 0; lane < lanes.size(); ++lane)
      if (!isa<Constant>(lanes[lane]))
        vector = builder.CreateInsertElement(vector, lanes[lane], builder.getInt32(lane));
    return vector;
  }

  /// Bytes that lie from `begin` to `end` of all the pieces.
  struct Range {
    uint64_t begin, end;

    uint64_t size() const { return end - begin; }
  };

  /// The bits below `inner` in an integer that holds `outer`.
  uint64_t bitsBelow(Range inner, Range outer) const {
    return 8 * (layout.isLittleEndian() ? inner.begin - outer.begin : outer.end - inner.end);
  }

  /// The bytes from `begin` to `end` as one integer. Each entry gives its share, and the shares are joined with `or`:
  ///
  ///   %low = zext i16 %a to i32
  ///   %wide = zext i8 %b to i32
  ///   %high = shl i32 %wide, 16
  ///   %both = or i32 %low, %high
  ///   %bytes = trunc i32 %both to i24
  ///
  /// An odd width such as i24 is put together in the next common one, because SPIR-V has no arithmetic on it.
  Value *getInteger(uint64_t begin, uint64_t end, llvm::MutableArrayRef<Entry> found) {
    Range whole{begin, end};
    IntegerType *type = integerOf(whole.size() <= 8 ? llvm::PowerOf2Ceil(whole.size()) : whole.size());
    Value *result = nullptr;
    for (Entry &entry : found)
      for (Range rest{std::max(begin, entry.begin), std::min(end, entry.end)}; rest.size() != 0;) {
        Range taken = firstLanes(entry, rest);
        Value *bits = getBits(entry, taken, whole, type);
        result = result ? builder.CreateOr(result, bits) : bits;
        rest.begin = taken.end;
      }
    return builder.CreateTrunc(result, integerOf(whole.size()));
  }

  /// The front of `range` that lies in a power of two of the lanes of `entry`, so that they make an integer.
  Range firstLanes(const Entry &entry, Range range) const {
    uint64_t grain = grainOf(entry.value->getType());
    uint64_t first = (range.begin - entry.origin) / grain;
    uint64_t count = llvm::divideCeil(range.end - entry.origin, grain) - first;
    count = detail::powerOfTwoBelow(std::min(count, std::max<uint64_t>(8 / grain, 1)));
    return {range.begin, std::min(range.end, entry.origin + (first + count) * grain)};
  }

  /// The bytes of `entry` in `range`, at their place in an integer of `type` that holds `whole`. The rest is zero.
  ///
  /// Bytes 1 and 2 of `i32 %w` become bytes 0 and 1 of an i64 like this, in little-endian order:
  ///
  ///   %down = lshr i32 %w, 8
  ///   %cut = trunc i32 %down to i16
  ///   %bits = zext i16 %cut to i64
  Value *getBits(Entry &entry, Range range, Range whole, IntegerType *type) {
    uint64_t grain = grainOf(entry.value->getType());
    bool spansLanes = (range.begin - entry.origin) / grain != (range.end - 1 - entry.origin) / grain;
    auto [lanes, start] = lanesAt(entry, range.begin, range.end, range.size() != whole.size() || spansLanes);
    uint64_t size = sizeOf(lanes->getType());
    Value *bits = reinterpret(lanes, integerOf(size));
    uint64_t from = bitsBelow(range, {start, start + size});
    uint64_t to = bitsBelow(range, whole);
    APInt mask = APInt::getLowBitsSet(type->getBitWidth(), 8 * range.size());
    if (bits->getType() == type && from == to && !mask.isAllOnes())
      return builder.CreateAnd(bits, mask.shl(to));
    if (from)
      bits = builder.CreateLShr(bits, from);
    if (llvm::isPowerOf2_64(range.size()) || mask.isAllOnes())
      bits = builder.CreateZExt(builder.CreateTrunc(bits, integerOf(range.size())), type);
    else
      bits = builder.CreateAnd(builder.CreateZExtOrTrunc(bits, type), mask);
    return to ? builder.CreateShl(bits, to) : bits;
  }

  Rewriter &rewriter;
  Builder &builder;
  const DataLayout &layout;
  detail::BitSlices slices;
  SmallVector<Entry, 8> entries;
  bool isSorted = true;
};

/// The bytes of `value` as `type`.
inline Value *reinterpret(Value *value, Type *type, Rewriter &rewriter) {
  Pieces bytes(rewriter);
  bytes.put(0, value);
  return bytes.get({0, type});
}

} // namespace irrewrite

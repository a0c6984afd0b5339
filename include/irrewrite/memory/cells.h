// Any access, at a constant or run-time offset, to storage that can be read and written only in whole cells.
#pragma once

#include "irrewrite/memory/access.h"
#include "irrewrite/memory/cover.h"
#include "irrewrite/memory/offsets.h"

namespace irrewrite {

/// A cell that an access overlaps.
struct Cell {
  int64_t begin; ///< From the start of the access; negative if that lies inside the cell.
  Type *type;
  /// If not 0, only this many bytes from `begin` on are meant, and only run time knows where in the cell they are.
  /// It is a power of two.
  uint64_t floatingBytes = 0;
  unsigned number = 0; ///< For the storage's own use.

  /// Whether a store of `size` bytes leaves some of this cell as it is.
  bool isPartOf(uint64_t size, const DataLayout &layout) const {
    return floatingBytes || begin < 0 || static_cast<uint64_t>(begin) + detail::storeSize(type, layout) > size;
  }
};

} // namespace irrewrite

namespace irrewrite::detail {

/// `size` bytes at the offset `known` are cut at each multiple of its stride. This is the length of the cut at
/// `begin`.
inline uint64_t bytesToNextCut(Congruence known, uint64_t begin, uint64_t size) {
  return std::min(size - begin, known.stride - (known.constant + begin) % known.stride);
}

} // namespace irrewrite::detail

namespace irrewrite {

/// The cells of an array of `type` that `size` bytes overlap. `known` is their offset within a cell.
///
/// With cells of i32 and an access of 4 bytes:
///
///   known to be 0 modulo 4      one whole cell
///   known to be 1 modulo 4      two cells, which begin at -1 and at 3
///   known to be 0 modulo 2      two floating cells of 2 bytes, since only run time knows which half each is
inline SmallVector<Cell, 4> uniformCells(Type *type, Congruence known, uint64_t size, const DataLayout &layout) {
  SmallVector<Cell, 4> cells;
  bool isFloating = known.stride < detail::storeSize(type, layout);
  for (uint64_t begin = 0; begin < size;) {
    uint64_t length = detail::bytesToNextCut(known, begin, size);
    if (isFloating) {
      length = detail::powerOfTwoBelow(length);
      cells.push_back({static_cast<int64_t>(begin), type, length});
    } else {
      cells.push_back({begin ? static_cast<int64_t>(begin) : -known.constant, type});
    }
    begin += length;
  }
  return cells;
}

class CellStorage {
public:
  explicit CellStorage(Rewriter &rewriter)
      : rewriter(rewriter), builder(rewriter.builder()), layout(rewriter.layout()) {}
  virtual ~CellStorage() = default;

  /// Adds the `size` bytes at `offset`, which lie in `cells`, to `bytes`.
  void read(const LinearOffset &offset, ArrayRef<Cell> cells, uint64_t size, Pieces &bytes) {
    for (const Cell &cell : cells) {
      LinearOffset at = offset.plus(cell.begin);
      Value *value = load(at, cell);
      if (cell.floatingBytes)
        value = builder.CreateTrunc(builder.CreateLShr(asInteger(value), shiftOf(at, cell)),
                                    builder.getIntNTy(8 * cell.floatingBytes));
      uint64_t end = std::min(detail::storeSize(value->getType(), layout), size - cell.begin);
      bytes.putRange(cell.begin, value, cell.begin < 0 ? -cell.begin : 0, end, holdsPoison());
    }
  }

  /// Writes the first `size` of `bytes`. A cell that they cover in part is read first, and both sides are frozen, so
  /// that neither's undefined bits spoil the other's.
  void write(const LinearOffset &offset, ArrayRef<Cell> cells, uint64_t size, Pieces &bytes) {
    for (const Cell &cell : cells) {
      LinearOffset at = offset.plus(cell.begin);
      Value *value = nullptr;
      if (!cell.isPartOf(size, layout))
        value = bytes.get({static_cast<uint64_t>(cell.begin), cell.type});
      else
        value = cell.floatingBytes ? mergeFloating(at, cell, bytes) : mergeFixed(at, cell, size, bytes);
      store(at, cell, value);
    }
  }

protected:
  /// `at` is the offset of a byte in `cell`: of its first, unless the cell is floating.
  virtual Value *load(const LinearOffset &at, const Cell &cell) = 0;
  virtual void store(const LinearOffset &at, const Cell &cell, Value *value) = 0;
  /// Memory that is read in other pieces is taken to hold no poison. Registers may.
  virtual bool holdsPoison() const = 0;
  /// How far into a floating `cell`, which has just been loaded, the byte at `at` lies.
  virtual Value *offsetInCell(const LinearOffset &at, const Cell &cell) = 0;

  /// The access that reaches `cell` at `address`, in place of the `original` one of `size` bytes. If the cell has other
  /// bytes too, what the original's metadata says of aliases does not hold for it.
  Access accessTo(const Cell &cell, Value *address, Align align, const Access &original, uint64_t size) const {
    Access moved = original.at(address, align);
    moved.isWider = cell.isPartOf(size, layout);
    return moved;
  }

  Rewriter &rewriter;
  Builder &builder;
  const DataLayout &layout;

private:
  Value *asInteger(Value *value) {
    return reinterpret(value, builder.getIntNTy(8 * detail::storeSize(value->getType(), layout)), rewriter);
  }

  Value *shiftOf(const LinearOffset &at, const Cell &cell) {
    uint64_t size = detail::storeSize(cell.type, layout);
    Value *byte = builder.CreateZExtOrTrunc(offsetInCell(at, cell), builder.getIntNTy(8 * size));
    if (layout.isBigEndian())
      byte = builder.CreateSub(ConstantInt::get(byte->getType(), size - cell.floatingBytes), byte);
    return builder.CreateShl(byte, 3);
  }

  /// A store to a known part of a cell. Here an i8 goes to byte 1 of an i32:
  ///
  ///   %old = freeze i32 %cell
  ///   %new = (%old & 0xFF) | (zext %byte << 8) | (%old & 0xFFFF0000)
  Value *mergeFixed(const LinearOffset &at, const Cell &cell, uint64_t size, Pieces &bytes) {
    uint64_t whole = detail::storeSize(cell.type, layout);
    uint64_t first = cell.begin < 0 ? -cell.begin : 0;
    uint64_t last = std::min(whole, size - cell.begin);
    Value *old = rewriter.freeze(load(at, cell));
    Pieces merged(rewriter);
    merged.putRange(0, old, 0, first);
    for (Piece piece : detail::evenCover(last - first, builder.getInt64Ty(), layout))
      merged.put(first + piece.offset, bytes.get({cell.begin + first + piece.offset, piece.type}));
    merged.putRange(0, old, last, whole);
    return merged.get({0, cell.type});
  }

  /// A store to a part of a cell that only run time knows. The part is masked in the cell's own width:
  ///
  ///   %shift = shl i32 %offsetInCell, 3
  ///   %mask = shl i32 255, %shift
  ///   %new = (%old & ~%mask) | (zext %byte << %shift)
  Value *mergeFloating(const LinearOffset &at, const Cell &cell, Pieces &bytes) {
    Value *old = asInteger(rewriter.freeze(load(at, cell)));
    Value *shift = shiftOf(at, cell);
    Value *part =
        rewriter.freeze(bytes.get({static_cast<uint64_t>(cell.begin), builder.getIntNTy(8 * cell.floatingBytes)}));
    Value *mask =
        builder.CreateShl(builder.CreateZExt(Constant::getAllOnesValue(part->getType()), old->getType()), shift);
    Value *kept = builder.CreateAnd(old, builder.CreateNot(mask));
    return reinterpret(builder.CreateOr(kept, builder.CreateShl(builder.CreateZExt(part, old->getType()), shift)),
                       cell.type, rewriter);
  }
};

} // namespace irrewrite

// Covers bytes with the fewest accesses that a list of types and an alignment allow.
#pragma once

#include "irrewrite/ir/layout.h"
#include "irrewrite/support/sort.h"

namespace irrewrite {

using Cover = std::vector<Piece>;

} // namespace irrewrite

namespace irrewrite::detail {

/// `length` bytes as a row of `unit`, and then integers of falling powers of two.
inline Cover evenCover(uint64_t length, Type *unit, const DataLayout &layout) {
  Cover cover;
  for (uint64_t offset = 0; offset < length; offset += storeSize(unit, layout)) {
    if (storeSize(unit, layout) > length - offset)
      unit = IntegerType::get(unit->getContext(), 8U << llvm::Log2_64(length - offset));
    cover.push_back({offset, unit});
  }
  return cover;
}

} // namespace irrewrite::detail

namespace irrewrite {

class AccessTypes {
public:
  struct Entry {
    Type *type; ///< Null for a pointer of any integral address space.
    Align minAlign;
  };

  /// With `alignsMerges`, an access that spans several fields is at least as aligned as it is wide.
  AccessTypes(std::vector<Entry> entries, const DataLayout &layout, bool alignsMerges = false)
      : entries(std::move(entries)), layout(layout), alignsMerges(alignsMerges) {
    llvm::copy_if(this->entries, std::back_inserter(plain),
                  [&](const Entry &entry) { return holdsAnyBytes(entry.type); });
  }

  bool allows(Type *type, Align align) const {
    return llvm::any_of(entries, [&](const Entry &entry) { return stands(entry, type) && entry.minAlign <= align; });
  }

  /// The types that can move any bytes.
  ArrayRef<Entry> plainTypes() const { return plain; }

  /// The same types for bytes that are each a field of their own, as a memset's are.
  AccessTypes forSeparateBytes() const {
    std::vector<Entry> stricter = plain;
    if (alignsMerges)
      for (Entry &entry : stricter)
        entry.minAlign = std::max(entry.minAlign, Align(llvm::PowerOf2Ceil(detail::storeSize(entry.type, layout))));
    return {std::move(stricter), layout};
  }

  /// Exactly the bytes of a splittable `type`, without its padding, at an address aligned to `align`. Pointers are
  /// covered only by pointers of their own type.
  Result<Cover> cover(Type *type, Align align) const {
    std::vector<Run> runs;
    detail::forEachLeaf({0, type}, layout, [&](Piece leaf, ArrayRef<unsigned> path) {
      Type *scalar = leaf.type->getScalarType();
      Run run{leaf.offset, leaf.offset + detail::storeSize(leaf.type, layout), scalar, !detail::isPlainBits(scalar)};
      if (runs.empty() || !runs.back().absorb(run))
        runs.push_back(run);
      else if (alignsMerges && !isScalarOfArray(type, leaf.type, path))
        runs.back().seams.push_back(leaf.offset);
    });
    Cover pieces;
    for (const Run &run : runs)
      if (!cover(run, align, pieces))
        return Failure{"no legal types add up to " + describe(run) + " of " + toText(type) + " at alignment " +
                       std::to_string(align.value())};
    return pieces;
  }

  /// The untyped bytes from `begin` to `end`.
  std::optional<Cover> cover(uint64_t begin, uint64_t end, Align align) const {
    Cover pieces;
    return cover({begin, end, nullptr, false}, align, pieces) ? std::optional(std::move(pieces)) : std::nullopt;
  }

private:
  /// Adjacent leaves that one access may span.
  struct Run {
    uint64_t begin, end;
    Type *scalar; ///< Of all its leaves, or null if they differ.
    bool keepsItsType;
    std::vector<uint64_t> seams = {}; ///< Where fields meet, if that matters.

    bool absorb(const Run &next) {
      if (next.begin != end || ((keepsItsType || next.keepsItsType) && scalar != next.scalar))
        return false;
      end = next.end;
      scalar = scalar == next.scalar ? scalar : nullptr;
      return true;
    }
  };

  /// Whether the leaf at `path` follows another in an array of whole-byte scalars, which moves as a vector does.
  bool isScalarOfArray(Type *whole, Type *leaf, ArrayRef<unsigned> path) const {
    return path.back() != 0 && !leaf->isVectorTy() && layout.typeSizeEqualsStoreSize(leaf) &&
           llvm::ExtractValueInst::getIndexedType(whole, path.drop_back())->isArrayTy();
  }

  static std::string describe(const Run &run) {
    return run.keepsItsType ? "the " + toText(run.scalar) + " at byte " + std::to_string(run.begin)
                            : "bytes " + std::to_string(run.begin) + " to " + std::to_string(run.end - 1);
  }

  bool stands(const Entry &entry, Type *type) const {
    return entry.type ? entry.type == type : type->isPointerTy() && !layout.isNonIntegralPointerType(type);
  }

  bool holdsAnyBytes(Type *type) const {
    if (!type || detail::checkSplittable(type, layout))
      return false;
    uint64_t bits = 0;
    detail::forEachLeaf({0, type}, layout, [&](Piece leaf, ArrayRef<unsigned> /*path*/) {
      bits += detail::isPlainBits(leaf.type) ? leaf.type->getPrimitiveSizeInBits().getFixedValue() : 0;
    });
    return bits != 0 && bits == 8 * detail::storeSize(type, layout);
  }

  /// Best first: wide before narrow, then the run's own scalars, then integers, then the list's order.
  std::vector<Entry> candidatesFor(const Run &run) const {
    std::vector<Entry> candidates = run.keepsItsType ? std::vector<Entry>() : plain;
    for (const Entry &entry : entries) {
      bool isVectorOfThem = entry.type && isa<FixedVectorType>(entry.type) && entry.type->getScalarType() == run.scalar;
      if (run.keepsItsType && (isVectorOfThem || stands(entry, run.scalar)))
        candidates.push_back({entry.type ? entry.type : run.scalar, entry.minAlign});
    }
    auto merit = [&](const Entry &entry) {
      Type *scalar = entry.type->getScalarType();
      return std::tuple(detail::storeSize(entry.type, layout), scalar == run.scalar, scalar->isIntegerTy(32),
                        scalar->isIntegerTy());
    };
    detail::sortHighestFirst(candidates, merit);
    return candidates;
  }

  /// Appends the fewest pieces that add up to `run`. Taking the widest first is not enough: with 16, 12 and 4 bytes
  /// allowed, 24 bytes are 12 + 12, and not 16 + 4 + 4. So this finds the best cover from each byte to the end, last
  /// byte first, and then follows the one from byte 0.
  bool cover(const Run &run, Align align, Cover &pieces) const {
    std::vector<Entry> candidates = candidatesFor(run);
    SmallVector<uint64_t, 32> sizes;
    for (const Entry &candidate : candidates)
      sizes.push_back(detail::storeSize(candidate.type, layout));
    constexpr unsigned impossible = ~0U / 2;
    struct Best {
      unsigned count = impossible;
      unsigned first = 0;
    };
    uint64_t length = run.end - run.begin;
    std::vector<Best> from(length + 1);
    from[length].count = 0;
    ArrayRef<uint64_t> seams = run.seams;
    uint64_t nextSeam = length;
    for (uint64_t at = length; at-- > 0;) {
      if (!seams.empty() && seams.back() - run.begin > at) {
        nextSeam = seams.back() - run.begin;
        seams = seams.drop_back();
      }
      Align known = llvm::commonAlignment(align, run.begin + at);
      uint64_t room = std::min(length - at, std::max(nextSeam - at, known.value()));
      for (unsigned i = 0; i < sizes.size(); ++i)
        if (sizes[i] <= room && from[at + sizes[i]].count + 1 < from[at].count && candidates[i].minAlign <= known)
          from[at] = {from[at + sizes[i]].count + 1, i};
    }
    if (from[0].count == impossible)
      return false;
    for (uint64_t at = 0; at < length; at += sizes[from[at].first])
      pieces.push_back({run.begin + at, candidates[from[at].first].type});
    return true;
  }

  std::vector<Entry> entries, plain;
  const DataLayout &layout;
  bool alignsMerges;
};

} // namespace irrewrite

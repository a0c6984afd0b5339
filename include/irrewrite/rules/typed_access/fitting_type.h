// Makes up a type for an object, in which each of its accesses covers whole leaves.
#pragma once

#include "irrewrite/ir/layout.h"
#include "irrewrite/memory/congruence.h"

#include <llvm/ADT/SmallPtrSet.h>

#include <map>

namespace irrewrite::detail::typed_access {

class FittingType {
public:
  /// An object of `size` bytes, or a buffer if there is none.
  FittingType(std::optional<uint64_t> size, llvm::LLVMContext &context, const DataLayout &layout)
      : size(size), context(context), layout(layout) {}

  /// An access of `type` at the offset `at`. With a null type, `length` plain bytes.
  void add(Congruence at, Type *type, uint64_t length) {
    accesses.push_back({at, type, length});
    period = std::gcd(period, at.stride);
  }

  /// For a buffer its element, and otherwise the whole object. Only with `mayPad` can it have padding, which is
  /// then that of every access. With `prefersUnit`, accesses of several types give one scalar and not a record.
  Type *get(bool mayPad, bool prefersUnit) {
    if (size)
      period = std::gcd(period, *size);
    Type *element = uniformElement();
    if (!element || (!mayPad && hasPadding(element, layout))) {
      makeCuts();
      element = prefersUnit ? unitOfCuts() : nullptr;
      element = element ? element : recordOfCuts();
    }
    return size ? ArrayType::get(element, *size / allocSize(element, layout)) : element;
  }

private:
  struct Access {
    Congruence at;
    Type *type;
    uint64_t length;
  };

  /// The one type of all accesses, if they all lie at whole multiples of it.
  Type *uniformElement() const {
    Type *type = accesses.empty() ? nullptr : accesses[0].type;
    uint64_t step = type ? allocSize(type, layout) : 0;
    auto isWhole = [&](const Access &access) { return access.type == type && floorMod(access.at.constant, step) == 0; };
    return step && period % step == 0 && llvm::all_of(accesses, isWhole) ? type : nullptr;
  }

  /// Cuts one period of the object at the edges of all scalars that are accessed, so that no access covers only part of
  /// a field. An i64 at 0, an i16 at 2 and a float at 4 cut it at 0, 2 and 4, which gives `{ i16, i16, float }`.
  void makeCuts() {
    if (period == 0) {
      int64_t low = 0;
      int64_t high = 1;
      for (const Access &access : accesses) {
        low = std::min(low, access.at.constant);
        high = std::max(high, access.at.constant + static_cast<int64_t>(access.length));
      }
      period = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
    }
    cuts[0] = nullptr;
    for (const Access &access : accesses) {
      cut(access.at.constant, nullptr, access.length);
      if (access.type)
        forEachLeaf({0, access.type}, layout, [&](Piece leaf, ArrayRef<unsigned> /*path*/) {
          uint64_t whole = storeSize(leaf.type, layout);
          uint64_t lane = laneSize(leaf.type, layout);
          for (uint64_t at = 0; at < whole; at += lane ? lane : whole)
            cut(access.at.constant + static_cast<int64_t>(leaf.offset + at),
                lane ? leaf.type->getScalarType() : leaf.type, lane ? lane : whole);
        });
    }
  }

  /// The widest scalar that no cut goes through, or null if a pointer is accessed, which no scalar can stand for.
  Type *unitOfCuts() const {
    uint64_t unit = period;
    uint64_t widest = 4;
    llvm::SmallPtrSet<Type *, 4> scalars;
    for (auto [begin, wanted] : cuts) {
      unit = std::gcd(unit, begin);
      if (wanted && !isPlainBits(wanted))
        return nullptr;
      if (wanted && scalars.insert(wanted).second && storeSize(wanted, layout) == 8)
        widest = 8;
    }
    return fieldFor(0, std::gcd(unit, widest), scalars.size() == 1 ? *scalars.begin() : nullptr, widest);
  }

  Type *recordOfCuts() const {
    std::vector<Type *> fields;
    for (auto next = cuts.begin(); next != cuts.end();) {
      auto [begin, wanted] = *next++;
      fields.push_back(fieldFor(begin, (next == cuts.end() ? period : next->first) - begin, wanted));
    }
    Type *packed = StructType::get(context, fields, /*isPacked=*/true);
    if (Type *scalar = commonScalar(packed); scalar && layout.typeSizeEqualsStoreSize(scalar))
      return scalar;
    Type *natural = StructType::get(context, fields);
    return allocSize(natural, layout) == period ? natural : packed;
  }

  void cut(int64_t begin, Type *type, uint64_t length) {
    Type *&wanted = cuts[floorMod(begin, period)];
    // A pointer cannot be made of anything else, and a narrower type fits more often.
    if (type && (!wanted || type->isPointerTy() || (!wanted->isPointerTy() && length < storeSize(wanted, layout))))
      wanted = type;
    cuts.try_emplace(floorMod(begin + static_cast<int64_t>(length), period), nullptr);
  }

  Type *fieldFor(uint64_t begin, uint64_t length, Type *wanted, uint64_t widest = 4) const {
    if (wanted && layout.getTypeSizeInBits(wanted) == 8 * length && allocSize(wanted, layout) == length)
      return wanted;
    uint64_t unit = std::gcd(std::gcd(begin, length), widest);
    Type *integer = IntegerType::get(context, 8 * unit);
    return unit == length ? integer : ArrayType::get(integer, length / unit);
  }

  std::optional<uint64_t> size;
  llvm::LLVMContext &context;
  const DataLayout &layout;
  std::vector<Access> accesses;
  uint64_t period = 0;
  std::map<uint64_t, Type *> cuts; ///< Each with the type that an access would like to start there.
};

} // namespace irrewrite::detail::typed_access

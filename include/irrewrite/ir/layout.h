// Where the scalars and vectors of a type lie in memory.
#pragma once

#include "irrewrite/ir/printing.h"
#include "irrewrite/support/result.h"

#include <array>
#include <numeric>

namespace irrewrite::detail {

inline constexpr unsigned maxTypeNesting = 256;
/// The most bytes that one value, or one copy without a loop, may have when it is split.
inline constexpr uint64_t maxSplitBytes = 1 << 20;

} // namespace irrewrite::detail

namespace irrewrite {

/// A value of `type` at a byte offset.
struct Piece {
  uint64_t offset;
  Type *type;
};

} // namespace irrewrite

namespace irrewrite::detail {

inline uint64_t storeSize(Type *type, const DataLayout &layout) {
  // This is asked several times for each access, so the commonest types do without the call.
  if (type->isIntegerTy())
    return llvm::divideCeil(type->getIntegerBitWidth(), 8);
  if (const auto *vector = dyn_cast<FixedVectorType>(type); vector && vector->getElementType()->isIntegerTy())
    return (uint64_t{vector->getElementType()->getIntegerBitWidth()} * vector->getNumElements() + 7) / 8;
  return layout.getTypeStoreSize(type).getFixedValue();
}

inline uint64_t allocSize(Type *type, const DataLayout &layout) {
  return layout.getTypeAllocSize(type).getFixedValue();
}

/// Integers, floats and their vectors: types that are nothing but their bits.
inline bool isPlainBits(const Type *type) { return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy(); }

/// The bytes of each lane of a vector, or 0 for a scalar and for lanes that are bit-packed.
inline uint64_t laneSize(Type *type, const DataLayout &layout) {
  if (!type->isVectorTy())
    return 0;
  Type *lane = type->getScalarType();
  uint64_t bits = lane->isIntegerTy() ? lane->getIntegerBitWidth() : layout.getTypeSizeInBits(lane).getFixedValue();
  return bits % 8 == 0 ? bits / 8 : 0;
}

/// Whether every target has integers of this many bytes. SPIR-V's back end widens an i24, and loses its truncations.
inline bool isCommonWidth(uint64_t bytes) { return llvm::isPowerOf2_64(bytes) && bytes <= 8; }

/// The vector lengths that SPIR-V has. Vulkan has the first three.
inline constexpr std::array<unsigned, 5> commonLaneCounts{2, 3, 4, 8, 16};

inline uint64_t powerOfTwoBelow(uint64_t number) { return uint64_t{1} << llvm::Log2_64(number); }

/// A field of a struct or an element of an array. Elements step by allocation size.
inline Piece childOf(Type *aggregate, uint64_t index, const DataLayout &layout) {
  if (auto *record = dyn_cast<StructType>(aggregate))
    return {layout.getStructLayout(record)->getElementOffset(index), record->getElementType(index)};
  Type *element = aggregate->getArrayElementType();
  return {index * allocSize(element, layout), element};
}

inline uint64_t childCount(const Type *aggregate) {
  return aggregate->isStructTy() ? aggregate->getStructNumElements() : aggregate->getArrayNumElements();
}

/// The first reason that `check` finds against `type` or a type inside it. It also objects to nesting that is too
/// deep, so that all other walks over types may recurse.
inline Objection checkNestedTypes(Type *type, function_ref<Objection(Type *)> check) {
  if (!type->isAggregateType())
    return check(type);
  SmallVector<std::pair<Type *, unsigned>, 8> pending{{type, 0}};
  llvm::SmallDenseMap<Type *, unsigned, 8> deepest;
  while (!pending.empty()) {
    auto [next, depth] = pending.pop_back_val();
    if (depth > maxTypeNesting)
      return "its type is nested more than " + std::to_string(maxTypeNesting) + " deep";
    if (Objection objection = check(next))
      return objection;
    if (next->isAggregateType())
      for (Type *inner : next->subtypes())
        if (unsigned &known = deepest[inner]; known <= depth)
          pending.emplace_back(inner, known = depth + 1);
  }
  return std::nullopt;
}

/// Also true for a type that is nested too deep.
inline bool anyNestedType(Type *type, function_ref<bool(Type *)> test) {
  return checkNestedTypes(type, [&](Type *inner) { return test(inner) ? Objection("") : std::nullopt; }).has_value();
}

/// Why `type` has no fixed layout to work with, if it has none.
inline Objection checkLayout(Type *type) {
  return checkNestedTypes(type, [](Type *inner) -> Objection {
    if (isa<llvm::ScalableVectorType>(inner))
      return toText(inner) + " is a scalable vector";
    if (inner->isStructTy() ? cast<StructType>(inner)->isOpaque() : !inner->isArrayTy() && !inner->isSized())
      return toText(inner) + " has no size";
    if (inner->isTargetExtTy() && isa<llvm::ScalableVectorType>(cast<llvm::TargetExtType>(inner)->getLayoutType()))
      return toText(inner) + " is scalable";
    return std::nullopt;
  });
}

/// For an alloca of a constant length and a fixed layout.
inline uint64_t allocaSize(const AllocaInst &variable, const DataLayout &layout) {
  return llvm::SaturatingMultiply(allocSize(variable.getAllocatedType(), layout),
                                  cast<ConstantInt>(variable.getArraySize())->getLimitedValue());
}

/// The bytes of an alloca, a global or a `byval` argument, if this module fixes them.
inline std::optional<uint64_t> objectSize(const Value &object, const DataLayout &layout) {
  if (const auto *variable = dyn_cast<AllocaInst>(&object)) {
    if (!isa<ConstantInt>(variable->getArraySize()) || checkLayout(variable->getAllocatedType()))
      return std::nullopt;
    return allocaSize(*variable, layout);
  }
  if (const auto *argument = dyn_cast<Argument>(&object); argument && argument->hasByValAttr())
    return checkLayout(argument->getParamByValType()) ? std::nullopt
                                                      : std::optional(allocSize(argument->getParamByValType(), layout));
  const auto *global = dyn_cast<GlobalVariable>(&object);
  if (!global || global->isDeclaration() || global->isInterposable() || checkLayout(global->getValueType()))
    return std::nullopt;
  return allocSize(global->getValueType(), layout);
}

/// Why a value of `type` cannot be taken apart, if it cannot.
inline Objection checkSplittable(Type *type, const DataLayout &layout) {
  if (type->isIntOrPtrTy() || type->isFloatingPointTy())
    return std::nullopt;
  if (isa<FixedVectorType>(type) && storeSize(type, layout) <= maxSplitBytes)
    return std::nullopt;
  if (Objection objection = checkLayout(type))
    return objection;
  // Each inner type is checked too, since the size of the whole may have overflowed.
  return checkNestedTypes(type, [&](Type *inner) -> Objection {
    if (storeSize(inner, layout) > maxSplitBytes ||
        (inner->isArrayTy() && inner->getArrayNumElements() > maxSplitBytes && !inner->isEmptyTy()))
      return toText(type) + " is over the limit of " + std::to_string(maxSplitBytes) + " bytes";
    return std::nullopt;
  });
}

/// Why the bytes of `type` cannot go through integers, if they cannot.
inline Objection checkHasBits(Type *type, const DataLayout &layout) {
  return checkNestedTypes(type, [&](Type *inner) -> Objection {
    Type *scalar = inner->getScalarType();
    if (inner->isAggregateType() || isPlainBits(inner) ||
        (scalar->isPointerTy() && !layout.isNonIntegralPointerType(scalar)))
      return std::nullopt;
    return toText(scalar) + " cannot be taken apart into bytes";
  });
}

/// The scalar type of all leaves of `type`, or null if they differ or there is none.
inline Type *commonScalar(Type *type) {
  if (!type->isAggregateType())
    return type->getScalarType();
  Type *common = nullptr;
  auto differs = [&](Type *inner) {
    if (inner->isAggregateType())
      return false;
    common = common ? common : inner->getScalarType();
    return common != inner->getScalarType();
  };
  return anyNestedType(type, differs) ? nullptr : common;
}

/// A type for `length` bytes from `begin` of a value of `whole`: itself or some of its scalars if they fit, else
/// integers.
inline Type *typeForPart(Type *whole, uint64_t begin, uint64_t length, const DataLayout &layout) {
  if (begin == 0 && length == storeSize(whole, layout) && !whole->isAggregateType())
    return whole;
  Type *scalar = whole->isAggregateType() ? nullptr : whole->getScalarType();
  if (!scalar || !layout.typeSizeEqualsStoreSize(scalar) || std::gcd(begin, length) % storeSize(scalar, layout) != 0)
    scalar = IntegerType::get(whole->getContext(), 8 * (length > 8 ? std::gcd<uint64_t>(length, 4) : length));
  uint64_t count = length / storeSize(scalar, layout);
  return count == 1 ? scalar : FixedVectorType::get(scalar, count);
}

/// Whether some value in `type` leaves bits of its last byte unused, as an i4 does.
inline bool hasSpareBits(Type *type, const DataLayout &layout) {
  return anyNestedType(type, [&](Type *inner) { return !layout.typeSizeEqualsStoreSize(inner); });
}

/// Whether some bits of `type`'s allocation belong to no value in it.
inline bool hasPadding(Type *type, const DataLayout &layout) {
  return anyNestedType(type, [&](Type *inner) {
    auto *record = dyn_cast<StructType>(inner);
    return record ? layout.getStructLayout(record)->hasPadding()
                  : layout.getTypeSizeInBits(inner) != layout.getTypeAllocSizeInBits(inner);
  });
}

/// Visits the scalars and vectors of `type` in address order, each with its path of indices.
template <class Visit>
void forEachLeaf(Piece whole, const DataLayout &layout, SmallVectorImpl<unsigned> &path, const Visit &visit) {
  if (!whole.type->isAggregateType())
    return visit(whole, ArrayRef<unsigned>(path));
  if (allocSize(whole.type, layout) == 0)
    return;
  for (unsigned index = 0; index < childCount(whole.type); ++index) {
    Piece child = childOf(whole.type, index, layout);
    path.push_back(index);
    forEachLeaf({whole.offset + child.offset, child.type}, layout, path, visit);
    path.pop_back();
  }
}

template <class Visit> void forEachLeaf(Piece whole, const DataLayout &layout, const Visit &visit) {
  SmallVector<unsigned, 4> path;
  forEachLeaf(whole, layout, path, visit);
}

} // namespace irrewrite::detail

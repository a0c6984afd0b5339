// From a byte offset to a path of indices through a type.
#pragma once

#include "irrewrite/pattern/address_web.h"
#include "irrewrite/pattern/layout.h"

namespace irrewrite {

/// What an address points to. A buffer is an array of unknown length of `type`.
struct Pointee {
  Type *type = nullptr;
  bool isBuffer = false;
};

/// A field's number for each struct on the way, and `anyElement` for each array or vector.
using TypePath = SmallVector<uint32_t, 4>;
inline constexpr uint32_t anyElement = ~0U;

/// The distance between the elements of an array or the lanes of a vector; 0 if they have no addresses.
inline uint64_t elementStride(Type *sequence, const DataLayout &layout) {
  if (sequence->isArrayTy())
    return allocSize(sequence->getArrayElementType(), layout);
  uint64_t lane = laneSize(sequence, layout);
  return lane && lane == allocSize(sequence->getScalarType(), layout) ? lane : 0;
}

inline Type *elementOf(Type *sequence) {
  return sequence->isArrayTy() ? sequence->getArrayElementType() : sequence->getScalarType();
}

/// Walks down a type to the part that holds the byte at `constant` plus an unknown multiple of `stride`.
class Descent {
public:
  enum class Step { Down, Leaf, Padding, Ambiguous };

  /// Asked when a run-time offset starts in an array that is a field of a struct: does it stay in that array, which
  /// begins at `fieldOffset` and has `room` bytes left? `period` is the stride of the array around the struct, or 0.
  using StaysInField = function_ref<bool(uint64_t fieldOffset, uint64_t room, uint64_t period)>;

  Descent(Pointee object, int64_t constant, uint64_t stride, const DataLayout &layout)
      : type(object.type), into(constant), stride(stride), layout(&layout) {
    if (object.isBuffer) {
      enterElement(allocSize(type, layout));
    } else if (!type->isArrayTy() && stride) {
      uint64_t size = allocSize(type, layout);
      into =
          stride >= size || static_cast<uint64_t>(into) >= size ? static_cast<int64_t>(floorMod(into, stride)) : into;
      this->stride = stride >= size ? 0 : stride;
    }
  }

  Type *type;      ///< The part that has been reached.
  int64_t into;    ///< The byte's offset in it, ...
  uint64_t stride; ///< ... plus a multiple of this.
  TypePath path;
  uint64_t alignment = 0; ///< The part's offset in the object is a multiple of this.
  uint64_t period = 0;    ///< The stride of the innermost array on the way, or 0.

  bool isAtStart() const { return into == 0 && stride == 0; }

  Step down(StaysInField staysInField) {
    if (type->isArrayTy() && elementStride(type, *layout) != 0) {
      type = type->getArrayElementType();
      enterElement(allocSize(type, *layout));
      return Step::Down;
    }
    uint64_t size = storeSize(type, *layout);
    if (static_cast<uint64_t>(into) >= size)
      return Step::Padding;
    if (auto *record = dyn_cast<StructType>(type))
      return enterField(*record, staysInField);
    if (stride && size != allocSize(type, *layout) && !(type->isVectorTy() && staysInField(0, size - into, period)))
      return Step::Ambiguous;
    if (uint64_t lane = type->isVectorTy() ? elementStride(type, *layout) : 0) {
      type = type->getScalarType();
      enterElement(lane);
      return Step::Down;
    }
    return Step::Leaf;
  }

private:
  void enterElement(uint64_t size) {
    path.push_back(anyElement);
    period = size;
    alignment = std::gcd(alignment, size);
    into = static_cast<int64_t>(floorMod(into, std::max<uint64_t>(size, 1)));
    stride = size == 0 || stride % size == 0 ? 0 : std::gcd(stride, size);
  }

  Step enterField(StructType &record, StaysInField staysInField) {
    unsigned index = layout->getStructLayout(&record)->getElementContainingOffset(into);
    Piece field = childOf(&record, index, *layout);
    uint64_t size = allocSize(field.type, *layout);
    uint64_t rest = into - field.offset;
    if (rest >= size)
      return Step::Padding;
    bool canRange = field.type->isAggregateType() || field.type->isVectorTy();
    if (stride && size != allocSize(&record, *layout) && !(canRange && staysInField(field.offset, size - rest, period)))
      return Step::Ambiguous;
    path.push_back(index);
    alignment = std::gcd(alignment, field.offset);
    type = field.type;
    into = static_cast<int64_t>(rest);
    return Step::Down;
  }

  const DataLayout *layout;
};

/// The most that the terms of `offset` can add, leaving out those that step by whole `period`s. Nothing if one can be
/// negative, or is not known to be small.
inline std::optional<uint64_t> spanOfTerms(const LinearOffset &offset, uint64_t period) {
  uint64_t span = 0;
  for (const LinearOffset::Term &term : offset.terms) {
    if (period && term.stride % period == 0)
      continue;
    llvm::ConstantRange range = llvm::computeConstantRange(term.index, /*ForSigned=*/true);
    if (const auto *instruction = dyn_cast<Instruction>(term.index))
      range = range.intersectWith(llvm::ConstantRange::fromKnownBits(
          llvm::computeKnownBits(instruction, instruction->getModule()->getDataLayout()), /*IsSigned=*/true));
    if (!range.isAllNonNegative() || range.getUnsignedMax().uge(1U << 30) || term.stride >> 30)
      return std::nullopt;
    span += range.getUnsignedMax().getZExtValue() * term.stride;
  }
  return span;
}

} // namespace irrewrite

// From a byte offset to a path of indices through a type.
#pragma once

#include "irrewrite/ir/layout.h"
#include "irrewrite/rules/typed_access/offset_set.h"

namespace irrewrite::detail::typed_access {

/// What an address points to. A buffer is an array of unknown length of `type`.
struct Pointee {
  Type *type = nullptr;
  bool isBuffer = false;

  /// Whether a path starts with an index, which may point to the object's end or further.
  bool isSequence() const { return isBuffer || type->isArrayTy(); }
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

/// What the first index of a path into `pointee` steps over.
inline Type *elementOf(Pointee pointee) { return pointee.isBuffer ? pointee.type : elementOf(pointee.type); }

/// Walks down a type to the part that holds a byte, for as long as that is the same part at all its possible offsets.
class Descent {
public:
  enum class Step { Down, Leaf, Padding, Ambiguous };

  Descent(Pointee object, OffsetSet offsets, const DataLayout &layout)
      : type(object.type), into(std::move(offsets)), layout(&layout) {
    if (object.isBuffer)
      enterElement(type, std::max<uint64_t>(allocSize(type, layout), 1));
  }

  Type *type;     ///< The part that has been reached.
  OffsetSet into; ///< The byte's offsets in it.
  TypePath path;
  uint64_t alignment = 0; ///< The part's offset in the object is a multiple of this.
  /// If the part is an element of an inner array, the bytes that surely lie from this one to the array's end.
  uint64_t restOfArray = 0;

  bool isAtStart() const { return into.low == 0 && into.isConstant(); }

  /// Whether the part is the whole object, or an element of its outermost array.
  bool isOutermost() const { return path.empty() || (path.size() == 1 && path[0] == anyElement); }

  Step down() {
    uint64_t stride = type->isArrayTy() || type->isVectorTy() ? elementStride(type, *layout) : 0;
    bool isOwnArray = path.empty() && type->isArrayTy() && stride;
    if (!isOwnArray && !into.liesBelow(storeSize(type, *layout)))
      return outside();
    if (auto *record = dyn_cast<StructType>(type))
      return enterField(*record);
    if (!stride)
      return Step::Leaf;
    restOfArray = isOwnArray || type->isVectorTy() ? 0 : storeSize(type, *layout) - into.low - into.span();
    enterElement(elementOf(type), stride);
    return Step::Down;
  }

private:
  Step outside() const { return into.isConstant() ? Step::Padding : Step::Ambiguous; }

  void enterElement(Type *element, uint64_t size) {
    type = element;
    path.push_back(anyElement);
    alignment = std::gcd(alignment, size);
    into.reduce(size);
  }

  Step enterField(StructType &record) {
    unsigned index = layout->getStructLayout(&record)->getElementContainingOffset(into.low);
    Piece field = childOf(&record, index, *layout);
    if (!into.liesBelow(field.offset + allocSize(field.type, *layout)))
      return outside();
    type = field.type;
    restOfArray = 0;
    path.push_back(index);
    alignment = std::gcd(alignment, field.offset);
    into.add(0 - field.offset);
    return Step::Down;
  }

  const DataLayout *layout;
};

} // namespace irrewrite::detail::typed_access

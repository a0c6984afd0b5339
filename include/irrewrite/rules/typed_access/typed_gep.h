// Builds the one GEP that follows a path through an object's type to a byte offset.
#pragma once

#include "irrewrite/memory/offsets.h"
#include "irrewrite/rules/typed_access/type_path.h"

namespace irrewrite::detail::typed_access {

/// Takes the index of an element of `size` bytes out of `offset`, and leaves the offset within that element.
///
/// With elements of 20 bytes:
///
///   20 * %i + 24                          the index is %i + 1, and 4 is left
///   20 * %i + 4 * %j, %j from 0 to 3      the index is %i, and 4 * %j is left
///   4 * %j, with no bound on %j           the index is %j / 5, and 4 * (%j % 5) is left
inline Value *takeIndex(LinearOffset &offset, uint64_t size, bool mayBeNegative, Rewriter &rewriter) {
  Builder &builder = rewriter.builder();
  uint64_t rest = floorMod(offset.constant, size);
  LinearOffset outer{offset.bits, offset.constant, {}, offset.mayWrap};
  LinearOffset inner{offset.bits, static_cast<int64_t>(rest), {}, offset.mayWrap};
  for (const LinearOffset::Term &term : offset.terms)
    (term.stride % size == 0 ? outer : inner).terms.push_back(term);
  OffsetSet innerOffsets{inner.constant};
  for (const LinearOffset::Term &term : inner.terms)
    addTerm(innerOffsets, term, inner, rewriter.layout());
  if (innerOffsets.liesBelow(size)) {
    offset = inner;
    // A GEP widens its index by itself.
    if (outer.terms.size() == 1 && outer.terms[0].stride == size && floorDivide(outer.constant, size) == 0)
      return outer.terms[0].index;
    Value *index = inUnits(outer, size, builder);
    return outer.isConstant() && llvm::isInt<32>(floorDivide(outer.constant, size))
               ? builder.CreateSExtOrTrunc(index, builder.getInt32Ty())
               : index;
  }

  // The inner terms may carry into the next element, so the sum has to be divided.
  uint64_t unit = std::gcd(offset.modulus(), size);
  Value *units =
      offset.mayWrap ? divideSigned(inUnits(offset, 1, builder), unit, builder) : inUnits(offset, unit, builder);
  uint64_t count = size / unit;
  Value *divisor = ConstantInt::get(units->getType(), count);
  Value *index = nullptr;
  Value *inside = nullptr;
  if (llvm::isPowerOf2_64(count)) {
    index = builder.CreateAShr(units, llvm::Log2_64(count));
    inside = builder.CreateAnd(units, count - 1);
  } else if (mayBeNegative) {
    Value *bias = builder.CreateAnd(builder.CreateAShr(units, offset.bits - 1), count - 1);
    index = builder.CreateSDiv(builder.CreateSub(units, bias), divisor);
    inside = builder.CreateSub(units, builder.CreateMul(index, divisor));
  } else {
    index = builder.CreateUDiv(units, divisor);
    inside = builder.CreateURem(units, divisor);
  }
  offset = {offset.bits, static_cast<int64_t>(rest % unit), {{inside, unit}}};
  return index;
}

/// An address in an object, as a path through its type.
struct PathRequest {
  Value *object;
  Pointee pointee;
  ArrayRef<uint32_t> path;
  LinearOffset offset;
  /// If the address is accessed, the bytes before it that the same access covers. Otherwise it is only computed, and
  /// may lie outside the object.
  std::optional<uint64_t> accessedBefore;
};

/// Each index of an `inbounds` GEP must leave the address in its object. A buffer's pointer can be less than one
/// element from the object's start, and then a step back to "the element before, a later field" leaves it.
inline bool staysInBounds(const PathRequest &request, const DataLayout &layout) {
  const LinearOffset &offset = request.offset;
  if (offset.mayWrap || request.path.size() <= 1)
    return !offset.mayWrap;
  if (!request.pointee.isBuffer && request.accessedBefore)
    return true;
  if (offset.isConstant() && offset.constant >= 0)
    return true;
  // A path to the start of an element adds nothing after its first index, or only what the access has covered.
  uint64_t size = std::max<uint64_t>(allocSize(elementOf(request.pointee), layout), 1);
  return request.pointee.isSequence() && offset.commonStride() % size == 0 &&
         floorMod(offset.constant, size) <= request.accessedBefore.value_or(0);
}

struct TypedAddress {
  /// Always an instruction, unless it is the object itself: a constant GEP does not keep its type.
  Value *address;
  LinearOffset rest; ///< From there to the byte that was asked for.
};

inline TypedAddress typedAddress(const PathRequest &request, Rewriter &rewriter) {
  const DataLayout &layout = rewriter.layout();
  Builder &builder = rewriter.builder();
  LinearOffset offset = request.offset;
  ArrayRef<uint32_t> path = request.path;
  Type *type = request.pointee.type;
  SmallVector<Value *, 4> indices{builder.getInt32(0)};
  if (request.pointee.isBuffer) {
    indices[0] = takeIndex(offset, std::max<uint64_t>(allocSize(type, layout), 1), /*mayBeNegative=*/true, rewriter);
    path = path.drop_front();
  }
  for (uint32_t step : path) {
    if (step == anyElement) {
      indices.push_back(
          takeIndex(offset, elementStride(type, layout), /*mayBeNegative=*/!request.accessedBefore, rewriter));
      type = elementOf(type);
    } else {
      Piece field = childOf(type, step, layout);
      indices.push_back(builder.getInt32(step));
      offset.add(0 - field.offset);
      type = field.type;
    }
  }
  if (indices.size() == 1 && isZero(indices[0]))
    return {request.object, offset};
  auto *gep = llvm::GetElementPtrInst::Create(request.pointee.type, request.object, indices);
  gep->setIsInBounds(staysInBounds(request, layout));
  return {builder.Insert(gep), offset};
}

} // namespace irrewrite::detail::typed_access

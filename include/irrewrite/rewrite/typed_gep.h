// Builds the one GEP that follows a path through an object's type to a byte offset.
#pragma once

#include "irrewrite/pattern/type_path.h"
#include "irrewrite/rewrite/offsets.h"

namespace irrewrite {

/// Takes the index of an element of `size` bytes out of `offset`, and leaves the offset within that element.
inline Value *takeIndex(LinearOffset &offset, uint64_t size, bool mayBeNegative, Builder &builder) {
  LinearOffset outer = offset;
  llvm::erase_if(outer.terms, [&](const LinearOffset::Term &term) { return term.stride % size != 0; });
  uint64_t rest = floorMod(offset.constant, size);
  std::optional<uint64_t> span = spanOfTerms(offset, size);
  if (span && rest + *span < size) {
    llvm::erase_if(offset.terms, [&](const LinearOffset::Term &term) { return term.stride % size == 0; });
    offset.constant = static_cast<int64_t>(rest);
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
  Value *units = inUnits(offset, unit, builder);
  if (offset.mayWrap && unit > 1)
    units = builder.CreateAShr(inUnits(offset, 1, builder), llvm::Log2_64(unit));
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

/// Always an instruction, unless it is `object` itself: a constant GEP does not keep its type.
inline Value *typedAddress(Value &object, Pointee pointee, ArrayRef<uint32_t> path, LinearOffset offset,
                           Rewriter &rewriter) {
  Builder &builder = rewriter.builder();
  bool inBounds = !offset.mayWrap;
  SmallVector<Value *, 4> indices{builder.getInt32(0)};
  if (pointee.isBuffer) {
    indices[0] = takeIndex(offset, std::max<uint64_t>(allocSize(pointee.type, rewriter.layout()), 1),
                           /*mayBeNegative=*/true, builder);
    path = path.drop_front();
  }
  Type *type = pointee.type;
  for (uint32_t step : path) {
    if (step == anyElement) {
      indices.push_back(takeIndex(offset, elementStride(type, rewriter.layout()), /*mayBeNegative=*/false, builder));
      type = elementOf(type);
    } else {
      Piece field = childOf(type, step, rewriter.layout());
      indices.push_back(builder.getInt32(step));
      offset.add(0 - field.offset);
      type = field.type;
    }
  }
  if (indices.size() == 1 && isZero(indices[0]))
    return &object;
  auto *gep = llvm::GetElementPtrInst::Create(pointee.type, &object, indices);
  gep->setIsInBounds(inBounds);
  return builder.Insert(gep);
}

} // namespace irrewrite

// The value that a memset writes, in whatever types the memset is taken apart into.
#pragma once

#include "irrewrite/memory/pieces.h"

namespace irrewrite::detail {

class Filling {
public:
  Filling(const llvm::MemIntrinsic &memset, Rewriter &rewriter) : byte(memset.getArgOperand(1)), rewriter(rewriter) {}

  /// A value of `type` with the memset's byte in each of its bytes. It is made once, at the builder's position.
  Value *as(Type *type) {
    Value *&value = made[type];
    if (!value)
      value = isZero(byte) ? Constant::getNullValue(type) : repeat(type);
    return value;
  }

private:
  Value *repeat(Type *type) const {
    Builder &builder = rewriter.builder();
    uint64_t size = storeSize(type, rewriter.layout());
    unsigned wordBits = 8 * std::gcd<uint64_t>(size, 4);
    Value *word = builder.CreateZExt(byte, builder.getIntNTy(wordBits));
    if (wordBits > 8)
      word = builder.CreateMul(word, builder.getInt(APInt::getSplat(wordBits, APInt(8, 1))));
    Pieces bytes(rewriter);
    for (uint64_t offset = 0; offset < size; offset += wordBits / 8)
      bytes.putLoaded(offset, word);
    return bytes.get({0, type});
  }

  Value *byte;
  Rewriter &rewriter;
  llvm::SmallDenseMap<Type *, Value *, 4> made;
};

} // namespace irrewrite::detail

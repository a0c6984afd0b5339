// A vector of small integers, packed into machine words.
#pragma once

#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite::detail::coerce_web {

/// `<4 x i8>` is one i32, and `<7 x i8>` is `<2 x i32>` with a byte of padding.
class Words {
public:
  Words(FixedVectorType *lanes, unsigned wordBits)
      : lanes(lanes), wordBits(wordBits), laneBits(lanes->getScalarSizeInBits()),
        bits(laneBits * lanes->getNumElements()), count(llvm::divideCeil(bits, wordBits)) {}

  FixedVectorType *const lanes;
  const unsigned wordBits;
  const unsigned laneBits;
  const unsigned bits; ///< Without the padding.
  const unsigned count;

  Type *type() const { return count == 1 ? integer(wordBits) : FixedVectorType::get(integer(wordBits), count); }
  bool hasPadding() const { return bits != count * wordBits; }

  /// The lanes' bits in the fewest lanes: the words themselves, or an integer if those have padding.
  Type *bareType() const { return hasPadding() ? integer(bits) : type(); }

  /// From `bareType` to the words. The padding is zero.
  Value *pad(Value *bare, Builder &builder) const {
    return hasPadding() ? builder.CreateBitCast(builder.CreateZExt(bare, integer(count * wordBits)), type()) : bare;
  }

  Value *unpad(Value *words, Builder &builder) const {
    return hasPadding() ? builder.CreateTrunc(builder.CreateBitCast(words, integer(count * wordBits)), bareType())
                        : words;
  }

  /// One poison lane would poison its whole word, so `vector` is frozen first.
  Value *pack(Value *vector, Rewriter &rewriter) const {
    return pad(rewriter.builder().CreateBitCast(rewriter.freeze(vector), bareType()), rewriter.builder());
  }

  Value *unpack(Value *words, Builder &builder) const { return builder.CreateBitCast(unpad(words, builder), lanes); }

  /// Adds or subtracts lane by lane. The top bit of each lane is computed apart, so that no carry leaves the lane.
  /// No lane may lie astride two words, and the operands must have no undef, since each is read twice.
  Value *addOrSubtract(bool subtract, Value *left, Value *right, Builder &builder) const {
    Value *top = everyLane(APInt::getSignMask(laneBits));
    Value *rest = builder.CreateNot(top);
    Value *lowLeft = subtract ? builder.CreateOr(left, top) : builder.CreateAnd(left, rest);
    Value *lowRight = builder.CreateAnd(right, rest);
    Value *low = subtract ? builder.CreateSub(lowLeft, lowRight) : builder.CreateAdd(lowLeft, lowRight);
    Value *differing = builder.CreateXor(left, right);
    Value *topBits = builder.CreateAnd(subtract ? builder.CreateNot(differing) : differing, top);
    return builder.CreateXor(low, topBits);
  }

  /// Shifts each lane left, or right with zeros, by `amount`. No lane may lie astride two words.
  Value *shift(bool left, Value *words, unsigned amount, Builder &builder) const {
    Value *moved = left ? builder.CreateShl(words, amount) : builder.CreateLShr(words, amount);
    APInt ones = APInt::getAllOnes(laneBits);
    return builder.CreateAnd(moved, everyLane(left ? ones.shl(amount) : ones.lshr(amount)));
  }

private:
  Type *integer(unsigned width) const { return IntegerType::get(lanes->getContext(), width); }
  Value *everyLane(const APInt &lane) const { return ConstantInt::get(type(), APInt::getSplat(wordBits, lane)); }
};

} // namespace irrewrite::detail::coerce_web

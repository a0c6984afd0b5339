// A vector of small integers, packed into machine words.
#pragma once

#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite {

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
  bool lanesStayInWords() const { return wordBits % laneBits == 0; }

  /// One poison lane would poison its whole word, so `vector` is frozen first. The padding is zero.
  Value *pack(Value *vector, Rewriter &rewriter) const {
    Builder &builder = rewriter.builder();
    vector = rewriter.freeze(vector);
    if (hasPadding() && lanesStayInWords())
      vector = builder.CreateShuffleVector(vector, Constant::getNullValue(lanes), firstLanes(paddedLanes()));
    else if (hasPadding())
      vector = builder.CreateZExt(builder.CreateBitCast(vector, integer(bits)), integer(count * wordBits));
    return builder.CreateBitCast(vector, type());
  }

  Value *unpack(Value *words, Builder &builder) const {
    if (hasPadding() && lanesStayInWords())
      return builder.CreateShuffleVector(
          builder.CreateBitCast(words, FixedVectorType::get(lanes->getElementType(), paddedLanes())),
          firstLanes(lanes->getNumElements()));
    if (hasPadding())
      words = builder.CreateTrunc(builder.CreateBitCast(words, integer(count * wordBits)), integer(bits));
    return builder.CreateBitCast(words, lanes);
  }

  /// Adds or subtracts lane by lane. The top bit of each lane is computed apart, so that no carry leaves the lane.
  /// Needs `lanesStayInWords`, and operands without undef, since each is read twice.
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

  /// Shifts each lane left, or right with zeros, by `amount`. Needs `lanesStayInWords`.
  Value *shift(bool left, Value *words, unsigned amount, Builder &builder) const {
    Value *moved = left ? builder.CreateShl(words, amount) : builder.CreateLShr(words, amount);
    APInt ones = APInt::getAllOnes(laneBits);
    return builder.CreateAnd(moved, everyLane(left ? ones.shl(amount) : ones.lshr(amount)));
  }

private:
  Type *integer(unsigned width) const { return IntegerType::get(lanes->getContext(), width); }
  unsigned paddedLanes() const { return count * wordBits / laneBits; }
  Value *everyLane(const APInt &lane) const { return ConstantInt::get(type(), APInt::getSplat(wordBits, lane)); }

  /// A shuffle mask of `length` that takes the vector's lanes, and then the first lane of the second operand.
  SmallVector<int, 16> firstLanes(unsigned length) const {
    SmallVector<int, 16> mask;
    for (unsigned lane = 0; lane < length; ++lane)
      mask.push_back(static_cast<int>(std::min(lane, lanes->getNumElements())));
    return mask;
  }
};

} // namespace irrewrite

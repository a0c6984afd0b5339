// The types that are tried for a local whose type is open.
#pragma once

#include "type_domain.h"

namespace irrewrite::detail::tools {

/// The solver is not given wider integers than this.
inline constexpr unsigned widestProved = 1024;

/// A scalar, or the length of a vector.
using Shape = std::optional<llvm::ElementCount>;

inline Shape shapeOf(const Type *type) {
  return type->isVectorTy() ? Shape(cast<llvm::VectorType>(type)->getElementCount()) : std::nullopt;
}

inline Type *withShape(Type *scalar, const Shape &shape) {
  return shape ? llvm::VectorType::get(scalar, *shape) : scalar;
}

struct Candidates {
  std::vector<Shape> shapes;
  std::set<unsigned> widths;        ///< Of the integers that are always tried.
  std::set<unsigned> widthsToScan;  ///< Where to look for a change in the rule's behaviour.
  std::vector<Type *> otherScalars; ///< Floats and pointers.
  std::vector<Type *> aggregates;
};

/// All combinations are tried, so each open type gets fewer widths the more of them there are.
inline std::set<unsigned> usualWidths(size_t openTypes) {
  if (openTypes <= 2)
    return {1, 2, 3, 4, 5, 7, 8, 9, 16, 24, 32, 33, 64, 65, 128};
  if (openTypes == 3)
    return {1, 2, 3, 8, 24, 32, 33, 65, 128};
  return {1, 8, 33, 128};
}

/// A number may be a width or the position of a bit, and a literal has just room in the bits that it needs.
inline std::set<unsigned> widthsPointedAt(const Mentions &mentions) {
  std::set<unsigned> widths;
  for (unsigned number : mentions.numbers)
    if (number <= 64 || (mentions.hasBitPositions && number < widestProved))
      widths.insert({number, number + 1});
  // It may also bound a bit's position or a count of bits: 127 as a mask, or 7 as a width, holds no more than 127.
  for (unsigned bits = 7; mentions.hasBitPositions && 1U << bits < widestProved; ++bits)
    if (mentions.numbers.count(bits) || mentions.numbers.count((1U << bits) - 1))
      widths.insert((1U << bits) + 1);
  for (unsigned bits : mentions.literalWidths)
    widths.insert({bits, bits + 1});
  widths.erase(0);
  return widths;
}

inline std::set<unsigned> widthsToScan(const Mentions &mentions, size_t openTypes) {
  std::set<unsigned> widths;
  for (unsigned bits = 1; bits <= (mentions.computesWithWidths && openTypes == 1 ? widestProved : 130); ++bits)
    widths.insert(bits);
  auto addAround = [&](unsigned middle) {
    for (unsigned bits : {middle - 1, middle, middle + 1})
      if (bits >= 1 && bits <= IntegerType::MAX_INT_BITS)
        widths.insert(bits);
  };
  for (unsigned number : mentions.numbers)
    if (mentions.asksWidths || number <= 1 << 16)
      addAround(number);
  for (unsigned power = 256; mentions.asksWidths && power <= 1 << 16; power *= 2)
    addAround(power);
  return widths;
}

inline std::vector<Shape> shapesFor(const Mentions &mentions) {
  if (!mentions.tellsVectorsApart)
    return {std::nullopt};
  std::set<unsigned> lengths = mentions.lengths;
  lengths.insert(2);
  if (mentions.tellsLengthsApart)
    lengths.insert({1, 3, 4});
  if (mentions.countsLanes) {
    lengths.insert({8, 16, anyLength});
    for (unsigned number : mentions.numbers)
      if (number < anyLength)
        lengths.insert({number, number + 1});
  }
  lengths.erase(0);
  std::vector<Shape> shapes{std::nullopt};
  for (unsigned length : lengths)
    shapes.emplace_back(llvm::ElementCount::getFixed(length));
  shapes.emplace_back(llvm::ElementCount::getScalable(2));
  return shapes;
}

/// `written` has the types that the rule spells out.
inline Candidates candidatesFor(const Mentions &mentions, ArrayRef<Type *> written, size_t openTypes,
                                llvm::LLVMContext &context) {
  Type *byte = Type::getInt8Ty(context);
  Candidates candidates{shapesFor(mentions),
                        usualWidths(openTypes),
                        widthsToScan(mentions, openTypes),
                        {Type::getFloatTy(context), Type::getDoubleTy(context), Type::getHalfTy(context),
                         Type::getBFloatTy(context), Type::getFP128Ty(context), Type::getX86_FP80Ty(context),
                         llvm::PointerType::get(context, 0), llvm::PointerType::get(context, 1)},
                        {StructType::get(byte, byte), ArrayType::get(byte, 2)}};
  candidates.widths.merge(widthsPointedAt(mentions));
  for (Type *type : written) {
    Type *scalar = type->getScalarType();
    if (scalar->isPointerTy() && !llvm::is_contained(candidates.otherScalars, scalar))
      candidates.otherScalars.push_back(scalar);
    if (type->isAggregateType() && !llvm::is_contained(candidates.aggregates, type))
      candidates.aggregates.push_back(type);
  }
  return candidates;
}

} // namespace irrewrite::detail::tools

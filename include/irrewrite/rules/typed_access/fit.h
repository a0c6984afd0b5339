// Maps one use of an address onto the leaves of its object's type, or says why that type does not fit it.
#pragma once

#include "irrewrite/rules/typed_access/spirv.h"
#include "irrewrite/rules/typed_access/use_offsets.h"

namespace irrewrite::detail::typed_access {

struct TypedObject {
  Value *value;
  Pointee pointee;
  Align align;            ///< What its start is known to be aligned to.
  bool isPrivate = false; ///< No other thread sees it.
  /// Where one byte of a field is accessed, the whole field may be. A buffer of five bytes has no whole second word.
  bool hasWholeFields = false;
  bool isOurs = false;    ///< The rule may choose its type.
  bool hasLayout = false; ///< It has a type, and checkLayout has nothing against that.
};

/// What a callee needs of the address that it is passed.
struct Wanted {
  Type *type = nullptr;
  /// How far past the address it reaches by constant offsets, or nothing if it indexes the address as a buffer.
  std::optional<uint64_t> reach = 0;

  /// Whether the callee's own paths stay in range if it is passed `part`.
  bool staysIn(const Descent &part, const DataLayout &layout) const {
    return part.isOutermost() || staysIn(part.type, layout) || (reach && *reach <= part.restOfArray);
  }

  bool staysIn(Type *part, const DataLayout &layout) const { return reach && *reach <= allocSize(part, layout); }
};

/// Pointers and other scalars that integers cannot stand for, with their offsets.
using OpaqueParts = std::vector<std::pair<uint64_t, Type *>>;

inline void addOpaqueParts(Piece leaf, OpaqueParts &parts, const DataLayout &layout) {
  Type *scalar = leaf.type->getScalarType();
  for (uint64_t at = 0; !isPlainBits(scalar) && at < storeSize(leaf.type, layout); at += storeSize(scalar, layout))
    parts.emplace_back(leaf.offset + at, scalar);
}

inline OpaqueParts opaqueParts(const TypedCase &one, const DataLayout &layout) {
  OpaqueParts parts;
  for (const Cell &cell : one.cells)
    addOpaqueParts({static_cast<uint64_t>(cell.begin), cell.type}, parts, layout);
  return parts;
}

class UseFitter {
public:
  using Cases = Result<SmallVector<TypedCase, 0>>;

  UseFitter(const TypedUse &use, const TypedObject &object, const DataLayout &layout, Wanted wanted = {})
      : use(use), object(object), layout(layout), wanted(wanted), sought(wanted.type ? wanted.type : use.type) {}

  /// One case if a path can be proved. In a fixed type, a few cases may choose among the fields at run time.
  Cases fit(bool trustsFields = false) {
    Type *type = object.pointee.type;
    if (!object.hasLayout)
      return Failure{type ? *checkLayout(type) : "nothing gives its object a type"};
    if (Objection objection = use.type ? checkSplittable(use.type, layout) : std::nullopt)
      return Failure{*objection};
    // Strides settle most uses, and cost far less than the ranges of indices.
    UseOffsets offsets(use, object.pointee, object.align, layout);
    Cases cases = fitOne(offsets.byStrides());
    if (cases || use.fact.stride == 0)
      return cases;
    OffsetSet bounded = offsets.byRanges();
    cases = fitOne(bounded);
    if (cases || !isAmbiguous)
      return cases;
    if (std::optional<OffsetSet> trusted = isResource(*object.value) || (trustsFields && !offsets.mayBeEndPointer())
                                               ? offsets.inStartingArray()
                                               : std::nullopt)
      if (Cases inArray = fitOne(*trusted))
        return inArray;
    // An address that is only computed would need a select of pointers.
    return object.isOurs || !use.isAccess() ? cases : fitEachField(bounded, cases.failure());
  }

  /// The parts of the object that start at this use's address and can be passed to the callee, outermost first.
  SmallVector<Type *, 4> partsToPass() const {
    SmallVector<Type *, 4> parts;
    if (!object.hasLayout)
      return parts;
    Descent descent(object.pointee, UseOffsets(use, object.pointee, object.align, layout).byRanges(), layout);
    do
      if (descent.isAtStart() && wanted.staysIn(descent, layout))
        parts.push_back(descent.type);
    while (descent.down() == Descent::Step::Down);
    return parts;
  }

private:
  static constexpr uint64_t maxCases = 16;
  static constexpr const char *choosesField = "a run-time offset chooses between different fields";

  Descent::Step down(Descent &descent) {
    Descent::Step step = descent.down();
    isAmbiguous |= step == Descent::Step::Ambiguous;
    return step;
  }

  Cases fitOne(const OffsetSet &offsets) {
    isAmbiguous = false;
    Result<TypedCase> only = fitAt(offsets, {object.value});
    if (!only)
      return only.failure();
    SmallVector<TypedCase, 0> cases;
    cases.push_back(std::move(*only));
    return cases;
  }

  /// The case for the offsets from `first` to `last` in each `element`.
  Result<TypedCase> fitRange(Type *element, uint64_t first, uint64_t last, uint64_t stride) {
    uint64_t period = allocSize(element, layout);
    OffsetSet offsets{static_cast<int64_t>(first)};
    offsets.addStep(stride, last - first);
    if (object.pointee.isSequence())
      offsets.addStep(period);
    return fitAt(offsets, {object.value, period, first, last});
  }

  /// The last offset at which the access still lies in the array or vector field of `element` that holds `offset`.
  uint64_t lastInArrayField(Type *element, uint64_t offset) const {
    Descent descent({element}, {static_cast<int64_t>(offset)}, layout);
    while (descent.type->isStructTy())
      if (descent.down() != Descent::Step::Down)
        return offset;
    uint64_t end = descent.into.low + std::max<uint64_t>(use.size, 1);
    uint64_t size = storeSize(descent.type, layout);
    bool isSequence = descent.type->isArrayTy() || descent.type->isVectorTy();
    return isSequence && end <= size ? offset + (size - end) : offset;
  }

  /// A run-time offset that chooses between a few fields becomes one case for each:
  ///
  ///   %p = getelementptr i32, ptr %s, i64 %i      ; %s is a { i32, [2 x float], i32 }
  ///
  /// has a case for the offset 0, one for 4 to 8, and one for 12. `tooMany` is the failure past `maxCases`.
  Cases fitEachField(OffsetSet offsets, const Failure &tooMany) {
    Type *element = object.pointee.type;
    while (element->isArrayTy())
      element = element->getArrayElementType();
    uint64_t period = allocSize(element, layout);
    if (period && object.pointee.isSequence())
      offsets.reduce(period);
    if (!offsets.liesBelow(period))
      return tooMany;
    uint64_t stride = std::max<uint64_t>(offsets.congruence().stride, 1);
    uint64_t highest = offsets.low + offsets.span();
    SmallVector<TypedCase, 0> cases;
    for (uint64_t first = offsets.low; first <= highest; first = cases.back().last + stride) {
      if (cases.size() == maxCases)
        return tooMany;
      uint64_t last = first + (std::min(highest, lastInArrayField(element, first)) - first) / stride * stride;
      Result<TypedCase> one = fitRange(element, first, last, stride);
      if (!one && last != first)
        one = fitRange(element, first, first, stride);
      if (!one)
        return Failure{std::string(choosesField) + ", and at one of them " + one.error()};
      cases.push_back(std::move(*one));
    }
    return cases;
  }

  /// Walks down the object's type to a part that starts at `at` and has the use's own type. If there is none, an access
  /// is spread over the fields that it overlaps. In a `{ i32, { i16, i16 } }`:
  ///
  ///   load i16 at 4      exact, with the path 1, 0
  ///   load i32 at 4      two cells, with the paths 1, 0 and 1, 1
  Result<TypedCase> fitAt(const OffsetSet &at, TypedCase found) {
    Descent descent(object.pointee, at, layout);
    auto isSought = [&] {
      return sought ? descent.type == sought : !use.isBlock() && !descent.type->isAggregateType();
    };
    while (!(descent.isAtStart() && isSought())) {
      if (down(descent) == Descent::Step::Down)
        continue;
      if (use.isAccess())
        return fitCells(at, std::move(found));
      return misfit(isAmbiguous ? choosesField
                                : "no " + (sought ? toText(sought) : "field") + " starts at this address");
    }
    if (!wanted.staysIn(descent, layout))
      return misfit("the callee may reach past the field that it is passed");
    found.isExact = true;
    addCell(found, {0, descent.type}, descent);
    return found;
  }

  Result<TypedCase> fitCells(const OffsetSet &at, TypedCase found) {
    // An aggregate's own padding is not accessed.
    SmallVector<std::pair<uint64_t, uint64_t>, 2> ranges;
    if (use.type)
      forEachLeaf({0, use.type}, layout, [&](Piece leaf, ArrayRef<unsigned> /*path*/) {
        uint64_t begin =
            !ranges.empty() && ranges.back().second == leaf.offset ? ranges.pop_back_val().first : leaf.offset;
        ranges.emplace_back(begin, leaf.offset + storeSize(leaf.type, layout));
      });
    else
      ranges.emplace_back(0, use.size);
    uint64_t next = 0;
    for (auto [begin, end] : ranges)
      for (next = std::max(next, begin); next < end;)
        if (Objection objection = fitCell(at, next, found))
          return misfit(*objection);
    if (Objection objection = checkCells(found))
      return misfit(*objection);
    return found;
  }

  /// Finds the cell of the byte at `next`, and moves `next` past it.
  ///
  /// In an array of i32, a load of i16 at `2 * %i` always lies inside one element, but only run time knows in which
  /// half. Its cell is then a floating one.
  Objection fitCell(OffsetSet at, uint64_t &next, TypedCase &found) {
    at.add(next);
    Descent descent(object.pointee, std::move(at), layout);
    auto isWholeVector = [&] {
      return descent.type->isVectorTy() && descent.isAtStart() && storeSize(descent.type, layout) <= use.size - next;
    };
    Descent::Step step = Descent::Step::Down;
    while (step == Descent::Step::Down && !isWholeVector())
      step = down(descent);
    if (step == Descent::Step::Ambiguous)
      return choosesField;
    if (step == Descent::Step::Padding) {
      found.padding.push_back(next++);
      return use.isBlock() ? Objection() : "it covers padding";
    }
    if (!layout.typeSizeEqualsStoreSize(descent.type))
      return "it covers a field of " + toText(descent.type) + ", which does not hold whole bytes";
    uint64_t size = storeSize(descent.type, layout);
    Cell cell{static_cast<int64_t>(next) - descent.into.low, descent.type};
    if (!descent.into.isConstant()) {
      uint64_t sureRoom = size - descent.into.low - descent.into.span();
      cell = {static_cast<int64_t>(next), descent.type, powerOfTwoBelow(std::min(use.size - next, sureRoom))};
    }
    next = cell.begin + (cell.floatingBytes ? cell.floatingBytes : size);
    addCell(found, cell, descent);
    return std::nullopt;
  }

  void addCell(TypedCase &found, Cell cell, const Descent &descent) const {
    Align align = llvm::commonAlignment(object.align, descent.alignment);
    align = std::min(align, layout.getABITypeAlign(cell.type));
    cell.number = found.cells.size();
    found.cells.push_back(cell);
    found.routes.push_back(
        {descent.path, cell.floatingBytes ? align : llvm::commonAlignment(use.align, magnitude(cell.begin))});
  }

  Objection checkCells(const TypedCase &found) const {
    bool isPartial = llvm::any_of(found.cells, [&](const Cell &cell) { return cell.isPartOf(use.size, layout); });
    if (use.isAtomic) {
      if (found.cells.size() != 1 || isPartial)
        return "an atomic is never split, and it does not cover exactly one field";
      if (use.kind == MemoryUse::Kind::Atomic || found.cells[0].type->isVectorTy())
        return "an atomic operation on " + toText(use.type) + " cannot work on a field of " +
               toText(found.cells[0].type);
    }
    if (isPartial && use.isVolatile)
      return "a volatile access covers only part of a field";
    if (isPartial && use.writes() && !object.isPrivate)
      return "a store covers only part of a field, and a read-modify-write would race with other threads";
    if (isPartial && !object.hasWholeFields)
      return "it covers only part of a field, and the rest may lie outside the buffer unless argument_types "
             "gives its type";
    if (!use.type)
      return isPartial && !opaqueParts(found, layout).empty() ? Objection("a pointer would be rebuilt from integers")
                                                              : std::nullopt;
    OpaqueParts own;
    forEachLeaf({0, use.type}, layout,
                [&](Piece leaf, ArrayRef<unsigned> /*path*/) { addOpaqueParts(leaf, own, layout); });
    if (own != opaqueParts(found, layout) || (isPartial && !own.empty()))
      return "a pointer would be rebuilt from integers";
    return std::nullopt;
  }

  Failure misfit(const std::string &reason) const {
    return {reason + ", in an object of " + toText(object.pointee.type)};
  }

  const TypedUse &use;
  const TypedObject &object;
  const DataLayout &layout;
  Wanted wanted;
  Type *sought;
  bool isAmbiguous = false;
};

} // namespace irrewrite::detail::typed_access

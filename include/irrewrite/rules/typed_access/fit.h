// Maps one use of an address onto the leaves of its object's type, or says why that type does not fit it.
#pragma once

#include "irrewrite/rules/typed_access/uses.h"

#include <llvm/Support/SaveAndRestore.h>

namespace irrewrite {

struct TypedObject {
  Value *value;
  Pointee pointee;
  Align align;            ///< What its start is taken to be aligned to.
  bool isPrivate = false; ///< No other thread sees it.
  bool isOurs = false;    ///< The rule may choose its type.
  bool hasLayout = false; ///< It has a type, and checkLayout has nothing against that.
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

  UseFitter(const TypedUse &use, const TypedObject &object, const DataLayout &layout)
      : use(use), object(object), layout(layout), where(congruence(use, object)) {}

  /// The offset of `use`. An aligned access in an aligned object says more than byte arithmetic does.
  static Congruence congruence(const TypedUse &use, const TypedObject &object) {
    uint64_t aligned = std::min(use.align, object.align).value();
    uint64_t stride = use.fact.stride;
    // A path through an array wraps as the offset did. With no array at the root, only the offset's value counts.
    if (use.fact.mayWrap && object.pointee.type && !object.pointee.isBuffer && !object.pointee.type->isArrayTy())
      stride = powerOfTwoFactor(stride);
    if (stride == 0 || stride % aligned == 0)
      return {use.fact.constant, stride};
    return {floorMod(use.fact.constant, aligned) == 0 ? use.fact.constant : 0, aligned};
  }

  /// `wanted` is the type that a call needs the address of.
  Cases fit(Type *wanted = nullptr) {
    Type *type = object.pointee.type;
    if (!object.hasLayout)
      return Failure{type ? *checkLayout(type) : "nothing gives its object a type"};
    if (Objection objection = use.type ? checkSplittable(use.type, layout) : std::nullopt)
      return Failure{*objection};
    sought = wanted ? wanted : use.type;
    // A type that we may choose is never taken on trust.
    Cases cases = fitOne(object.isOurs ? Trust::Proven : Trust::InnerField);
    if (cases || !isAmbiguous || object.isOurs)
      return cases;
    Cases each = fitEachField(Fields::All, cases.failure());
    if (each)
      return each;
    if (Cases arrays = fitEachField(Fields::Arrays, each.failure()))
      return arrays;
    cases = fitOne(Trust::AnyField);
    return cases || !isAmbiguous ? cases : each;
  }

  /// The parts of the object that start at this use's address, outermost first.
  SmallVector<Descent, 4> partsStartingHere() {
    trust = Trust::AnyField;
    SmallVector<Descent, 4> parts;
    if (!object.hasLayout)
      return parts;
    Descent descent(object.pointee, where.residue, where.modulus, layout);
    do
      if (descent.isAtStart())
        parts.push_back(descent);
    while (down(descent) == Descent::Step::Down);
    return parts;
  }

private:
  /// When a run-time offset that starts in an array field is taken to stay there, as its typed spelling would say.
  enum class Trust { Proven, InnerField, AnyField };

  /// Which fields a run-time offset is taken to choose from.
  enum class Fields { All, Arrays };

  static constexpr uint64_t maxCases = 16;
  static constexpr unsigned maxFieldsTried = 1024;

  Descent::Step down(Descent &descent) {
    Descent::Step step = descent.down([&](uint64_t fieldOffset, uint64_t room, uint64_t period) {
      return descent.path.size() < testedSteps || (!use.fact.isMerged && staysInField(fieldOffset, room, period));
    });
    isAmbiguous |= step == Descent::Step::Ambiguous;
    return step;
  }

  bool staysInField(uint64_t fieldOffset, uint64_t room, uint64_t period) const {
    GepChain chain = gepChain(**use.use, layout, isWithinReach);
    if ((trust == Trust::AnyField || (trust == Trust::InnerField && fieldOffset != 0)) && !mayStartEarly(chain))
      return true;
    std::optional<uint64_t> span = chain.base == object.value ? spanOfTerms(chain.offset, period) : std::nullopt;
    return span && *span < room;
  }

  /// The optimiser turns `s->c[i - 1]` into an address that starts in the field before `c`, and drops `inbounds`.
  bool mayStartEarly(const GepChain &chain) const {
    return use.fact.mayWrap || llvm::any_of(chain.links, [&](const llvm::User *link) {
             LinearOffset own;
             return isa<llvm::GEPOperator>(link) && own.addGep(*cast<llvm::GEPOperator>(link), layout) &&
                    own.constant < 0;
           });
  }

  Cases fitOne(Trust level) {
    trust = level;
    isAmbiguous = false;
    Result<TypedCase> only = fitAt(where, {object.value});
    if (!only)
      return only.failure();
    SmallVector<TypedCase, 0> cases;
    cases.push_back(std::move(*only));
    return cases;
  }

  /// An array or a vector among the fields of an element.
  struct ArrayField {
    uint64_t end;
    size_t steps; ///< From the object down into it.
  };

  std::optional<ArrayField> arrayFieldAt(uint64_t offset, const Type *element) const {
    Descent descent(object.pointee, static_cast<int64_t>(offset), 0, layout);
    for (bool isInside = descent.type == element; !isInside || descent.type->isStructTy();
         isInside |= descent.type == element)
      if (descent.down(nullptr) != Descent::Step::Down)
        return std::nullopt;
    if (!descent.type->isArrayTy() && !descent.type->isVectorTy())
      return std::nullopt;
    return ArrayField{offset - descent.into + storeSize(descent.type, layout), descent.path.size() + 1};
  }

  /// The case for all offsets from `first` on that stay in one array field, if there are several and they fit.
  std::optional<TypedCase> fitArrayField(uint64_t first, uint64_t stride, Type *element) {
    std::optional<ArrayField> field = arrayFieldAt(first, element);
    uint64_t size = std::max<uint64_t>(use.size, 1);
    if (!field || first + stride + size > field->end)
      return std::nullopt;
    uint64_t last = first + (field->end - size - first) / stride * stride;
    llvm::SaveAndRestore tested(testedSteps, field->steps);
    Result<TypedCase> found =
        fitAt({static_cast<int64_t>(first), stride}, {object.value, allocSize(element, layout), first, last});
    return found ? std::optional(std::move(*found)) : std::nullopt;
  }

  /// A run-time offset that chooses between a few fields becomes one case for each. Only one that starts inside an
  /// array field, past the element's first byte, can be taken for an index into some array.
  Cases fitEachField(Fields fields, const Failure &tooMany) {
    Type *element = object.pointee.type;
    while (element->isArrayTy())
      element = element->getArrayElementType();
    uint64_t period = allocSize(element, layout);
    uint64_t start = floorMod(where.residue, period);
    bool isIndex = fields == Fields::Arrays;
    if (isIndex && (use.fact.isMerged || start == 0 || !arrayFieldAt(start, element)))
      return tooMany;
    bool repeats = object.pointee.isBuffer || element != object.pointee.type;
    uint64_t stride = use.fact.mayWrap && !isIndex ? powerOfTwoFactor(where.modulus) : where.modulus;
    stride = repeats ? std::gcd(stride, period) : stride;
    SmallVector<TypedCase, 0> cases;
    uint64_t offset = floorMod(where.residue, stride);
    for (unsigned tried = 0; offset < period && (repeats || offset + use.size <= period); offset += stride) {
      if (cases.size() == maxCases || ++tried > maxFieldsTried)
        return tooMany;
      if (std::optional<TypedCase> range = fitArrayField(offset, stride, element)) {
        range->coversAllFields = !isIndex;
        offset = cases.emplace_back(std::move(*range)).last;
      } else if (!isIndex || arrayFieldAt(offset, element)) {
        Result<TypedCase> one =
            fitAt({static_cast<int64_t>(offset), repeats ? period : 0}, {object.value, period, offset, offset});
        if (!one)
          return one.failure();
        cases.push_back(std::move(*one));
      }
    }
    return cases.empty() ? Cases(tooMany) : cases;
  }

  Result<TypedCase> fitAt(Congruence at, TypedCase found) {
    Descent descent(object.pointee, at.residue, at.modulus, layout);
    auto isSought = [&] {
      return sought ? descent.type == sought : !use.isBlock() && !descent.type->isAggregateType();
    };
    while (!(descent.isAtStart() && isSought()))
      if (down(descent) != Descent::Step::Down)
        return use.isAccess() ? fitCells(at, std::move(found))
                              : misfit("no " + (sought ? toText(sought) : "field") + " starts at this address");
    found.isExact = true;
    addCell(found, {0, descent.type}, descent);
    return found;
  }

  Result<TypedCase> fitCells(Congruence at, TypedCase found) {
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
  Objection fitCell(Congruence at, uint64_t &next, TypedCase &found) {
    Descent descent(object.pointee, at.residue + static_cast<int64_t>(next), at.modulus, layout);
    auto isWholeVector = [&] {
      return descent.type->isVectorTy() && descent.isAtStart() && storeSize(descent.type, layout) <= use.size - next;
    };
    Descent::Step step = Descent::Step::Down;
    while (step == Descent::Step::Down && !isWholeVector())
      step = down(descent);
    if (step == Descent::Step::Ambiguous)
      return "a run-time offset chooses between different fields";
    if (step == Descent::Step::Padding) {
      found.padding.push_back(next++);
      return use.isBlock() ? Objection() : "it covers padding";
    }
    if (!layout.typeSizeEqualsStoreSize(descent.type))
      return "it covers a field of " + toText(descent.type) + ", which does not hold whole bytes";
    uint64_t size = storeSize(descent.type, layout);
    Cell cell{static_cast<int64_t>(next) - descent.into, descent.type};
    if (descent.stride)
      cell = {static_cast<int64_t>(next), descent.type,
              std::min(use.size - next, descent.stride - floorMod(descent.into, descent.stride))};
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
    if (use.kind == TypedUse::Kind::Atomic) {
      if (found.cells.size() != 1 || isPartial)
        return "an atomic is never split, and it does not cover exactly one field";
      if (!isa<LoadInst, StoreInst>(use.user()) || found.cells[0].type->isVectorTy())
        return "an atomic operation on " + toText(use.type) + " cannot work on a field of " +
               toText(found.cells[0].type);
    }
    if (isPartial && use.user().isVolatile())
      return "a volatile access covers only part of a field";
    if (isPartial && use.writes() && !object.isPrivate)
      return "a store covers only part of a field, and a read-modify-write would race with other threads";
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
  Congruence where;
  Type *sought = nullptr;
  Trust trust = Trust::Proven;
  size_t testedSteps = 0; ///< A test at run time has settled this many steps of the path.
  bool isAmbiguous = false;
};

} // namespace irrewrite

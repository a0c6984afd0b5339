// The representation of typed-access: addresses are offsets, and each use gets its own path of indices.
#pragma once

#include "irrewrite/memory/storage.h"
#include "irrewrite/rules/typed_access/object_numbers.h"
#include "irrewrite/rules/typed_access/typed_gep.h"
#include "irrewrite/rules/typed_access/uses.h"

namespace irrewrite::detail::typed_access {

/// The leaves of one case of an access of `size` bytes.
class TypedCells final : public CellStorage {
public:
  TypedCells(const TypedCase &one, Pointee pointee, const Access &access, uint64_t size, Rewriter &rewriter)
      : CellStorage(rewriter), one(one), pointee(pointee), access(access), size(size) {}

private:
  Value *load(const LinearOffset &at, const Cell &cell) override { return reach(at, cell).load(cell.type, rewriter); }
  void store(const LinearOffset &at, const Cell &cell, Value *value) override {
    reach(at, cell).store(value, rewriter);
  }
  bool holdsPoison() const override { return false; }
  Value *offsetInCell(const LinearOffset & /*at*/, const Cell & /*cell*/) override {
    return inUnits(last.rest, 1, builder);
  }

  Access reach(const LinearOffset &at, const Cell &cell) {
    const Route &route = one.routes[cell.number];
    if (std::exchange(lastCell, &cell) != &cell)
      last = typedAddress({one.object, pointee, route.path, at, std::max<int64_t>(cell.begin, 0)}, rewriter);
    return accessTo(cell, last.address, route.align, access, size);
  }

  const TypedCase &one;
  Pointee pointee;
  const Access &access;
  uint64_t size;
  const Cell *lastCell = nullptr;
  TypedAddress last{};
};

class TypedPaths final : public Storage {
public:
  /// Sinks in `untouched` stay as they are.
  TypedPaths(FunctionAddresses &addresses, const ObjectTypes &types, ObjectNumbers &numbers,
             const llvm::DenseSet<const Instruction *> &untouched, Rewriter &rewriter)
      : Storage(*addresses.facts, Align(), rewriter.builder().getInt32Ty()), addresses(addresses), types(types),
        numbers(numbers), untouched(untouched), rewriter(rewriter), builder(rewriter.builder()) {}

  /// An element's index is computed once, where its GEP stood, for all addresses that are derived from it.
  LinearOffset step(Instruction &member, ArrayRef<LinearOffset> operands, Rewriter & /*rewriter*/) override {
    LinearOffset offset = Offsets::step(member, operands, rewriter);
    // What flows into a merge must keep the strides that its fact knows.
    if (offset.isConstant() || member.hasOneUse() || facts.feedsMerge(member))
      return offset;
    AddressFact fact = facts.of(member);
    Pointee pointee = fact.objects.size() == 1 ? types.of(*fact.objects[0]) : Pointee();
    if (!pointee.type || !pointee.isSequence())
      return offset;
    Type *element = elementOf(pointee);
    uint64_t size = checkLayout(element) ? 0 : allocSize(element, facts.layout);
    if (size && offset.commonStride() % size == 0 && (offset.terms.size() > 1 || offset.terms[0].stride != size))
      offset.terms = {{inUnits({offset.bits, 0, offset.terms}, size, builder), size}};
    return offset;
  }

  SinkOutcome leave(const WebNode &sink, ArrayRef<LinearOffset> offsets, Rewriter & /*rewriter*/) override {
    SinkOutcome outcome = rewriteSink(*sink.instruction, addresses.usesOf(sink), offsets);
    // The new code can have their memory.
    for (TypedUse &use : addresses.usesOf(sink))
      std::ignore = std::exchange(use.cases, {});
    return outcome;
  }

private:
  SinkOutcome rewriteSink(Instruction &user, ArrayRef<TypedUse> uses, ArrayRef<LinearOffset> offsets) {
    if (untouched.count(&user) || llvm::all_of(uses, [](const TypedUse &use) { return use.isLegal; }))
      return SinkOutcome::keep();
    if (uses[0].isBlock() && uses[0].size == 0)
      return SinkOutcome::erase();
    if (uses[0].kind == MemoryUse::Kind::Marker || uses[0].comparesOffsets || uses[0].isBlock()) {
      SmallVector<Span, 2> spans;
      for (auto [use, offset] : llvm::zip(uses, offsets))
        spans.push_back(spanOf(use, offset));
      return lower(spans, rewriter);
    }

    SinkOutcome outcome = SinkOutcome::keep();
    for (auto [use, offset] : llvm::zip(uses, offsets)) {
      if (use.isLegal)
        continue;
      if (isOneAddress(use))
        rewriter.setOperand(*use.use, addressOf(use, offset));
      else if (llvm::all_of(use.cases, [](const TypedCase &one) { return one.isExact; }))
        outcome = SinkOutcome::replaceWith(repeatInEachCase(use, offset));
      else
        outcome = lower(spanOf(use, offset), rewriter);
    }
    return outcome;
  }

  /// An access with several cases gets a branch for each, since Vulkan has few places for a select of pointers.
  static bool isOneAddress(const TypedUse &use) {
    return !use.isAccess() || use.cases.empty() || (use.cases.size() == 1 && use.cases[0].isExact);
  }

  /// The address of the one cell of an exact case.
  Value *pathOf(const TypedUse &use, const TypedCase &one, const LinearOffset &at) {
    std::optional<uint64_t> accessedBefore = use.isAccess() ? std::optional<uint64_t>(0) : std::nullopt;
    return typedAddress({one.object, types.of(*one.object), one.routes[0].path, at, accessedBefore}, rewriter).address;
  }

  /// The offset in one case, and the condition for that case.
  ///
  /// For the bytes 4 to 8 of a 16-byte element:
  ///
  ///   %element = %offset / 16
  ///   %index = (%offset % 16 - 4) / 4
  ///   %isThis = icmp ule %index, 1         and the offset is 16 * %element + 4 + 4 * umin(%index, 1)
  ///
  /// If the address merges several objects, the condition also compares the object's number.
  std::pair<LinearOffset, Value *> select(const TypedUse &use, const TypedCase &one, const LinearOffset &offset) {
    Value *condition = use.fact.objects.size() > 1
                           ? builder.CreateICmpEQ(numbers.atUse.lookup(use.use), numbers.of(*one.object))
                           : nullptr;
    if (!one.period)
      return {offset, condition};
    Pointee pointee = types.of(*one.object);
    if (division.use != &use || division.object != one.object) {
      division = {&use, one.object, nullptr, offset};
      division.element = takeIndex(division.rest, one.period, /*mayBeNegative=*/pointee.isBuffer, rewriter);
    }
    LinearOffset rest = division.rest;
    LinearOffset known{offset.bits, static_cast<int64_t>(one.first), {}, /*mayWrap=*/true};
    if (pointee.isSequence())
      known.terms.push_back({division.element, one.period});
    Value *isThis = nullptr;
    if (one.first == one.last) {
      isThis = builder.CreateICmpEQ(inUnits(rest, 1, builder), builder.getIntN(offset.bits, one.first));
    } else {
      rest.add(0 - one.first);
      uint64_t unit = std::max<uint64_t>(Congruence::ofStrides(rest).divisor(), 1);
      Value *index = inUnits(rest, unit, builder);
      Value *most = builder.getIntN(offset.bits, (one.last - one.first) / unit);
      isThis = builder.CreateICmpULE(index, most);
      // The bound shows that the index stays in its field, which saves dividing the offset again.
      known.terms.push_back({builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, index, most), unit});
    }
    return {known, condition ? builder.CreateAnd(condition, isThis) : isThis};
  }

  /// The new address for a use that keeps its instruction. It is built where the old address was computed. The old
  /// address's other uses can then share it, and no GEP moves into a loop:
  ///
  ///   %p = getelementptr i8, ptr %s, i64 4      =>      %p = getelementptr %S, ptr %s, i32 0, i32 1
  Value *addressOf(const TypedUse &use, const LinearOffset &offset) {
    Value *old = use.use->get();
    bool isMember = facts.web.indexOf(old).has_value() && hasRoomAfter(*old) && use.fact.objects.size() == 1;
    if (use.cases.empty())
      return PoisonValue::get(old->getType());
    // Two accesses through one address can differ in their alignment, and so in the field that they are known to hit.
    const TypedCase &first = use.cases[0];
    SharedPath &shared = paths[{old, first.cells[0].type, isMember ? nullptr : use.user().getParent(), use.isAccess()}];
    bool canShare = !isa<PHINode>(use.user()) && !first.period;
    if (canShare && shared.address && shared.path == first.routes[0].path)
      return shared.address;
    isMember ? rewriter.after(*old) : rewriter.before(*use.use);
    Value *address = nullptr;
    for (const TypedCase &one : llvm::reverse(use.cases)) {
      auto [at, condition] = select(use, one, offset);
      Value *path = pathOf(use, one, at);
      if (!use.isAccess() && path->getType() != old->getType())
        path = builder.Insert(new llvm::AddrSpaceCastInst(path, old->getType()));
      address = address ? builder.Insert(SelectInst::Create(condition, path, address)) : path;
    }
    rewriter.before(use.user());
    if (canShare)
      shared = {address, first.routes[0].path};
    return address;
  }

  /// Runs `access` for the case that holds. With several, each gets a branch: the others' cells may not exist.
  Value *inEachCase(const TypedUse &use, const LinearOffset &offset, Type *result,
                    function_ref<Value *(const TypedCase &, const LinearOffset &)> access) {
    if (use.cases.size() <= 1)
      return use.cases.empty() ? (result ? PoisonValue::get(result) : nullptr)
                               : access(use.cases[0], select(use, use.cases[0], offset).first);
    SmallVector<LinearOffset, 4> offsets;
    SmallVector<Value *, 4> conditions;
    for (const TypedCase &one : use.cases)
      std::tie(offsets.emplace_back(), conditions.emplace_back()) = select(use, one, offset);
    return rewriter.branch(ArrayRef(conditions).drop_back(), result,
                           [&](size_t i) { return access(use.cases[i], offsets[i]); });
  }

  /// The access has its field's own type in every case, so each branch gets a copy of it.
  Value *repeatInEachCase(const TypedUse &use, const LinearOffset &offset) {
    Type *result = use.kind == MemoryUse::Kind::Store ? nullptr : use.user().getType();
    return inEachCase(use, offset, result, [&](const TypedCase &one, const LinearOffset &at) {
      Instruction *copy = use.user().clone();
      copy->setOperand(use.use->getOperandNo(), pathOf(use, one, at));
      return builder.Insert(copy);
    });
  }

  static const TypedUse &typedUseOf(const Span &span) { return static_cast<const TypedUse &>(span.use); }

  void read(const Span &span, Pieces &bytes) override {
    const TypedUse &use = typedUseOf(span);
    Access access(*use.use);
    auto readCase = [&](const TypedCase &one, const LinearOffset &at, Pieces &into) {
      TypedCells(one, types.of(*one.object), access, use.size, rewriter).read(at, one.cells, use.size, into);
    };
    if (use.cases.size() == 1) {
      readCase(use.cases[0], select(use, use.cases[0], span.offset).first, bytes);
    } else {
      // The branches end in one phi, so the bytes pass through one value.
      Type *type = use.type ? use.type : wordsFor(use.size);
      bytes.putLoaded(0, inEachCase(use, span.offset, type, [&](const TypedCase &one, const LinearOffset &at) {
                        Pieces own(rewriter);
                        readCase(one, at, own);
                        return own.get({0, type});
                      }));
    }
    if (mayBeCopied(use))
      loads.try_emplace(&use.user(), std::make_unique<Pieces>(bytes));
  }

  void write(const Span &span, Pieces &bytes) override {
    const TypedUse &use = typedUseOf(span);
    Access access(*use.use);
    inEachCase(use, span.offset, nullptr, [&](const TypedCase &one, const LinearOffset &at) {
      // What one branch computes, the next cannot use.
      std::optional<Pieces> copy;
      TypedCells(one, types.of(*one.object), access, use.size, rewriter)
          .write(at, one.cells, use.size, use.cases.size() > 1 ? copy.emplace(bytes) : bytes);
      return nullptr;
    });
  }

  Type *wordsFor(uint64_t size) const {
    uint64_t word = std::gcd<uint64_t>(size, 4);
    return ArrayType::get(builder.getIntNTy(8 * word), size / word);
  }

  bool mayBeCopied(const TypedUse &use) const {
    auto mayCopy = [](const llvm::User *next) { return isa<StoreInst, llvm::BitCastInst>(next); };
    return use.kind == MemoryUse::Kind::Load && llvm::any_of(use.user().users(), mayCopy) &&
           !hasSpareBits(use.type, facts.layout);
  }

  /// A value that was loaded field by field is stored from those fields, with no wide value in between:
  ///
  ///   %both = load i64, ptr %pair             %x = load i32, ...    %y = load i32, ...
  ///   store i64 %both, ptr %other      =>     store i32 %x, ...     store i32 %y, ...
  Pieces bytesOf(Value &stored, Rewriter & /*rewriter*/) override {
    auto loaded = loads.find(isa<llvm::BitCastInst>(stored) ? cast<Instruction>(stored).getOperand(0) : &stored);
    if (loaded == loads.end())
      return Storage::bytesOf(stored, rewriter);
    Pieces bytes = *loaded->second;
    if (loaded->first->hasOneUse() && stored.hasOneUse())
      loads.erase(loaded);
    return bytes;
  }

  /// An offset as an element and the bytes within it, which the cases of one use in one object share.
  struct Division {
    const TypedUse *use = nullptr;
    const Value *object = nullptr;
    Value *element = nullptr;
    LinearOffset rest;
  };

  struct SharedPath {
    Value *address = nullptr;
    TypePath path;
  };

  Division division;
  FunctionAddresses &addresses;
  const ObjectTypes &types;
  ObjectNumbers &numbers;
  const llvm::DenseSet<const Instruction *> &untouched;
  Rewriter &rewriter;
  Builder &builder;
  DenseMap<std::tuple<const Value *, const Type *, const BasicBlock *, unsigned>, SharedPath> paths;
  DenseMap<const Value *, std::unique_ptr<Pieces>> loads;
};

} // namespace irrewrite::detail::typed_access

// The objects of a module while their types are chosen, each with its uses.
#pragma once

#include "irrewrite/rules/typed_access/fit.h"
#include "irrewrite/rules/typed_access/fitting_type.h"
#include "irrewrite/rules/typed_access/retyping.h"

#include <deque>

namespace irrewrite::detail::typed_access {

struct PlannedObject : TypedObject {
  SmallVector<TypedUse *, 1> uses;
  SmallVector<TypedUse *, 0> callers; ///< For an argument.
  /// For an argument: how far past it the function reaches by constant offsets, or nothing if it roams.
  std::optional<uint64_t> reach;
  Type *guessed = nullptr;   ///< For an argument: what its own uses suggest.
  Type *legalType = nullptr; ///< For an argument: its first type, if its calls and all uses from there down were legal.
  bool isGuessed = false;    ///< For an argument: the three above are known.
  bool isRetyped = false;
};

class PlannedObjects {
public:
  PlannedObjects(ObjectTypes &types, const DataLayout &layout) : types(types), layout(layout) {}

  PlannedObject &of(Value &value) {
    PlannedObject *&object = byValue[&value];
    if (!object) {
      object = &all.emplace_back();
      object->value = &value;
      const auto *argument = dyn_cast<Argument>(&value);
      object->align = value.getPointerAlignment(layout);
      object->isPrivate = isa<AllocaInst>(value) || (argument && argument->hasByValAttr());
      object->isOurs = argument ? types.sourceOf(*argument) != ObjectTypes::Source::Fixed : canRetype(value);
      object->hasWholeFields = !argument || !object->isOurs;
      readType(*object);
    }
    return *object;
  }

  void assign(PlannedObject &object, Type *type) {
    if (type == object.pointee.type && isa<Argument>(object.value))
      return;
    types.assign(*object.value, type);
    readType(object);
  }

  /// What `call` passes its address to.
  PlannedObject &calleeSide(const TypedUse &call) { return of(*parameterOf(*call.use)); }

  /// What `use` would like its address to point to, if anything.
  Type *wantedBy(const TypedUse &use) { return use.isCall ? calleeSide(use).guessed : use.type; }

  /// Whether the host learns the type of `object` from metadata.
  bool isHostsBuffer(const PlannedObject &object) const {
    const auto *argument = dyn_cast<Argument>(object.value);
    return argument && types.sourceOf(*argument) == ObjectTypes::Source::Metadata;
  }

  void add(TypedUse &use) {
    ArrayRef<Value *> values = use.fact.objects;
    for (Value *value : values)
      if (ObjectTypes::isObject(*value))
        of(*value).uses.push_back(&use);
    if (use.isCall && !values.empty() && use.hasKnownObjects())
      calleeSide(use).callers.push_back(&use);
  }

  /// The globals that `function` uses keep their types, since its code is not ours to change.
  void leaveAlone(Function &function) {
    forEachInstruction(function, [&](Instruction &instruction) {
      for (Value *operand : instruction.operands())
        if (isa<Constant>(operand) && operand->getType()->isPointerTy())
          if (auto *global = dyn_cast<GlobalVariable>(resolveSource(*operand, layout).base))
            of(*global).isOurs = false;
    });
  }

  /// A type for `object` that all its uses fit.
  Type *fittingType(const PlannedObject &object) {
    std::optional<uint64_t> size = objectSize(*object.value, layout);
    if (size == 0U)
      return object.pointee.type;
    FittingType fitting(size, object.value->getContext(), layout);
    // An atomic needs its field whole and of its type. A load or a private store can do with a part.
    auto isAtomic = [](const TypedUse *use) { return use->isAtomic; };
    auto uses = llvm::to_vector(llvm::make_filter_range(object.uses, isAtomic));
    bool hasAtomic = !uses.empty();
    llvm::copy_if(object.uses, std::back_inserter(uses), std::not_fn(isAtomic));
    for (const TypedUse *use : uses) {
      Type *type = wantedBy(*use);
      if (use->kind == MemoryUse::Kind::Marker || (type && checkSplittable(type, layout)))
        continue;
      OffsetSet at = UseOffsets(*use, {}, object.align, layout).byRanges();
      uint64_t length = use->size || !type ? use->size : storeSize(type, layout);
      if (use->isLoop()) {
        length = loopUnit(use->block(), layout);
        at.addStep(length);
      }
      if (use->isCall && type && !Wanted{type, calleeSide(*use).reach}.staysIn(type, layout))
        at.addStep(allocSize(type, layout));
      if (use->type && !types.missingName(*object.value).empty() && !use->isAtomic)
        type = naturallyAligned(type, use->align);
      // An access whose stride cuts through the atomic's field has no better choice, even if it is refused for that.
      bool cutsAtomic = hasAtomic && at.congruence().stride % std::max<uint64_t>(uses[0]->size, 1) != 0;
      bool canBePartial = object.hasWholeFields && (!use->writes() || object.isPrivate);
      bool mayBePartial = use->isAccess() && !isAtomic(use) && (canBePartial || cutsAtomic);
      bool yieldsToAtomics = hasAtomic && mayBePartial && !(type && type->isPtrOrPtrVectorTy());
      if (!yieldsToAtomics)
        fitting.add(at.congruence(), type, length);
    }
    // An initialiser has no bytes for padding, and code that we do not see may read them.
    const auto *global = dyn_cast<GlobalVariable>(object.value);
    return fitting.get(/*mayPad=*/!global || isa<llvm::UndefValue>(global->getInitializer()),
                       /*prefersUnit=*/isHostsBuffer(object) && !hasAtomic);
  }

private:
  /// The bytes that a loop for `operation` can move at a time, up to its very end.
  static uint64_t loopUnit(const llvm::MemIntrinsic &operation, const DataLayout &layout) {
    return uint64_t{1} << std::min(llvm::computeKnownBits(operation.getLength(), layout).countMinTrailingZeros(), 2U);
  }

  void readType(PlannedObject &object) const {
    object.pointee = types.of(*object.value);
    object.hasLayout = object.pointee.type && !checkLayout(object.pointee.type);
  }

  ObjectTypes &types;
  const DataLayout &layout;
  std::deque<PlannedObject> all;
  DenseMap<const Value *, PlannedObject *> byValue;
};

} // namespace irrewrite::detail::typed_access

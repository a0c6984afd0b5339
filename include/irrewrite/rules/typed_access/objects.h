// The objects of a module while their types are chosen, each with its uses.
#pragma once

#include "irrewrite/pattern/fitting_type.h"
#include "irrewrite/rewrite/object_type.h"
#include "irrewrite/rules/typed_access/fit.h"

#include <deque>

namespace irrewrite {

struct PlannedObject : TypedObject {
  SmallVector<TypedUse *, 1> uses;
  SmallVector<TypedUse *, 0> callers; ///< For an argument.
  /// For an argument: how far past it the function reaches by constant offsets, or nothing if it roams.
  std::optional<uint64_t> reach = 0;
  Type *guessed = nullptr;   ///< For an argument: what its own uses suggest.
  Type *legalType = nullptr; ///< For an argument: its first type, if its calls and all uses from there down were legal.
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
      // A buffer that is bound from outside starts at an aligned address.
      object->align = isa<AllocaInst, GlobalVariable>(value) ? value.getPointerAlignment(layout) : Align(16);
      object->isPrivate = isa<AllocaInst>(value) || (isa<Argument>(value) && cast<Argument>(value).hasByValAttr());
      object->isOurs = isa<Argument>(value) ? !types.isStated(value) : canRetype(value);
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
  Type *wantedBy(const TypedUse &use) { return use.kind == TypedUse::Kind::Call ? calleeSide(use).guessed : use.type; }

  void add(TypedUse &use) {
    ArrayRef<Value *> values = use.fact.objects;
    for (Value *value : values)
      if (ObjectTypes::isObject(*value))
        of(*value).uses.push_back(&use);
    if (use.kind == TypedUse::Kind::Call && !values.empty() &&
        llvm::all_of(values, [](Value *value) { return ObjectTypes::isObject(*value); }))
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
    std::optional<uint64_t> size;
    if (const auto *variable = dyn_cast<AllocaInst>(object.value))
      size = *variable->getAllocationSize(layout);
    else if (const auto *global = dyn_cast<GlobalVariable>(object.value))
      size = allocSize(global->getValueType(), layout);
    if (size == 0U)
      return object.pointee.type;
    FittingType fitting(size, object.value->getContext(), layout);
    // An atomic needs its field whole and of its type. A load or a private store can do with a part.
    auto isAtomic = [](const TypedUse *use) { return use->kind == TypedUse::Kind::Atomic; };
    auto uses = llvm::to_vector(llvm::make_filter_range(object.uses, isAtomic));
    bool hasAtomic = !uses.empty();
    llvm::copy_if(object.uses, std::back_inserter(uses), std::not_fn(isAtomic));
    TypedObject array = object;
    array.pointee = {};
    for (const TypedUse *use : uses) {
      Congruence at = UseFitter::congruence(*use, array);
      Type *type = wantedBy(*use);
      if (type && checkSplittable(type, layout))
        continue;
      if (use->kind == TypedUse::Kind::Call && type && !calleeSide(*use).reach)
        at.modulus = std::gcd(at.modulus, allocSize(type, layout));
      if (use->type && !types.missingName(*object.value).empty() && use->kind != TypedUse::Kind::Atomic)
        type = naturallyAligned(type, use->align);
      bool mayBePartial = use->kind == TypedUse::Kind::Load || (use->kind == TypedUse::Kind::Store && object.isPrivate);
      bool yieldsToAtomics = hasAtomic && mayBePartial && !type->isPtrOrPtrVectorTy();
      if (use->kind != TypedUse::Kind::Marker && !use->isLoop() && !yieldsToAtomics)
        fitting.add(at.residue, at.modulus, type, use->size || !type ? use->size : storeSize(type, layout));
    }
    // An initialiser has no bytes for padding, and code that we do not see may read them.
    const auto *global = dyn_cast<GlobalVariable>(object.value);
    return fitting.get(/*mayPad=*/!global || isa<llvm::UndefValue>(global->getInitializer()));
  }

private:
  void readType(PlannedObject &object) const {
    object.pointee = types.of(*object.value);
    object.hasLayout = object.pointee.type && !checkLayout(object.pointee.type);
  }

  ObjectTypes &types;
  const DataLayout &layout;
  std::deque<PlannedObject> all;
  DenseMap<const Value *, PlannedObject *> byValue;
};

} // namespace irrewrite

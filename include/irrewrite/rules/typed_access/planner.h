// Chooses a type for each object that is the rule's to choose, and fits every use of the module to its object.
#pragma once

#include "irrewrite/pattern/fitting_type.h"
#include "irrewrite/rewrite/inlining.h"
#include "irrewrite/rules/typed_access/fit.h"

#include <llvm/ADT/MapVector.h>

#include <list>

namespace irrewrite {

class TypePlanner {
public:
  TypePlanner(Module &module, ArrayRef<Function *> covered, const TypedAccessOptions &options)
      : types(module, options), options(options), layout(module.getDataLayout()) {
    DenseMap<const Function *, FunctionAddresses *> surveyed;
    for (Function *function : covered)
      surveyed[function] = &functions.emplace_back(*function, options);
    for (const std::vector<CallNode *> &group : llvm::reverse(types.calls().calleesFirst()))
      for (const CallNode *node : group)
        if (FunctionAddresses *addresses = surveyed.lookup(node->function))
          callersFirst.push_back(addresses);
    for (FunctionAddresses &addresses : functions)
      for (TypedUse &use : addresses.uses)
        enter(use);
    for (FunctionAddresses *addresses : llvm::reverse(callersFirst))
      for (Argument &argument : addresses->function.args())
        guess(argument);
    // A new type for one side of a copy can unsettle the other. Long chains of that end by giving up on padding.
    for (unsigned round = 0; fitAll(/*copiesSkipPadding=*/round < 8); ++round)
      continue;
  }

  ObjectTypes types;
  std::list<FunctionAddresses> functions; ///< In module order.
  /// Allocas and globals whose type changes.
  llvm::MapVector<Value *, Type *> retyped;
  /// Calls whose arguments cannot be typed for their callee.
  llvm::SmallPtrSet<const Instruction *, 8> toInline;

private:
  struct Object : TypedObject {
    std::vector<TypedUse *> uses;
    std::vector<TypedUse *> callers; ///< For an argument.
    /// For an argument: how far past it the function reaches by constant offsets, or nothing if it roams.
    std::optional<uint64_t> reach = 0;
    Type *guessed = nullptr;
    bool isRetyped = false;
    std::optional<bool> hasBlankPadding;
  };

  Object &objectOf(Value &value) {
    auto [entry, isNew] = objects.try_emplace(&value);
    if (isNew) {
      Object &object = *(entry->second = std::make_unique<Object>());
      object.value = &value;
      // A buffer that is bound from outside starts at an aligned address.
      object.align = isa<AllocaInst, GlobalVariable>(value) ? value.getPointerAlignment(layout) : Align(16);
      object.isPrivate = isa<AllocaInst>(value) || (isa<Argument>(value) && cast<Argument>(value).hasByValAttr());
      object.isOurs = mayRetype(value);
    }
    entry->second->pointee = types.of(value);
    return *entry->second;
  }

  bool mayRetype(Value &value) const {
    if (const auto *variable = dyn_cast<AllocaInst>(&value))
      return isa<ConstantInt>(variable->getArraySize()) && !checkLayout(variable->getAllocatedType()) &&
             !variable->isUsedWithInAlloca();
    if (const auto *global = dyn_cast<GlobalVariable>(&value))
      return global->hasLocalLinkage() && !checkLayout(global->getValueType()) &&
             !global->getInitializer()->needsRelocation();
    return isa<Argument>(value) && !types.isStated(value);
  }

  void enter(TypedUse &use) {
    for (Value *value : use.fact.objects)
      if (ObjectTypes::isObject(*value))
        objectOf(*value).uses.push_back(&use);
    if (use.kind == TypedUse::Kind::Call &&
        llvm::all_of(use.fact.objects, [](Value *value) { return ObjectTypes::isObject(*value); }) &&
        !use.fact.objects.empty())
      objectOf(*parameterOf(*use.use)).callers.push_back(&use);
  }

  /// What an argument would be from its uses alone: the type that they show if they all have it, else one that fits.
  void guess(Argument &argument) {
    if (!argument.getType()->isPointerTy())
      return;
    Object &object = objectOf(argument);
    for (const TypedUse *use : object.uses) {
      std::optional<uint64_t> size =
          use->kind == TypedUse::Kind::Call ? objectOf(*parameterOf(*use->use)).reach : use->size;
      bool roams = !object.reach || !size || use->isLoop() || use->fact.stride || use->fact.constant < 0;
      object.reach = roams ? std::nullopt : std::optional(std::max(*object.reach, use->fact.constant + *size));
    }
    auto hasShownType = [&](const TypedUse *use) {
      Type *wanted = use->kind == TypedUse::Kind::Call ? objectOf(*parameterOf(*use->use)).guessed : use->type;
      if (!wanted)
        return !use->isBlock() || !object.pointee.type->isIntegerTy(8);
      auto cases = UseFitter(*use, object, layout).fit(wanted);
      return cases && (*cases)[0].isExact;
    };
    bool isShown = object.pointee.type && llvm::all_of(object.uses, hasShownType);
    object.guessed = !object.isOurs || isShown ? object.pointee.type
                     : object.uses.empty()     ? nullptr
                                               : fittingType(object);
  }

  Type *fittingType(const Object &object) {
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
      Type *type = use->kind == TypedUse::Kind::Call ? objectOf(*parameterOf(*use->use)).guessed : use->type;
      if (type && checkSplittable(type, layout))
        continue;
      if (use->kind == TypedUse::Kind::Call && type && !objectOf(*parameterOf(*use->use)).reach)
        at.modulus = std::gcd(at.modulus, allocSize(type, layout));
      if (use->type && !types.missingName(*object.value).empty() && use->kind != TypedUse::Kind::Atomic)
        type = ObjectTypes::naturallyAligned(type, use->align);
      bool mayBePartial = use->kind == TypedUse::Kind::Load || (use->kind == TypedUse::Kind::Store && object.isPrivate);
      bool yieldsToAtomics = hasAtomic && mayBePartial && !type->isPtrOrPtrVectorTy();
      if (use->kind != TypedUse::Kind::Marker && !use->isLoop() && !yieldsToAtomics)
        fitting.add(at.residue, at.modulus, type, use->size || !type ? use->size : storeSize(type, layout));
    }
    return fitting.get();
  }

  /// Returns whether an object got a new type, so that all has to be fitted again.
  bool fitAll(bool copiesSkipPadding) {
    toInline.clear();
    inlinedSize = 0;
    misfits.clear();
    needCases.clear();
    for (FunctionAddresses *addresses : callersFirst)
      for (Argument &argument : addresses->function.args())
        if (argument.getType()->isPointerTy())
          chooseType(objectOf(argument));
    for (FunctionAddresses &addresses : functions) {
      addresses.findLegalUses(LegalForm(types, options));
      for (TypedUse &use : addresses.uses) {
        fit(use);
        if (use.kind == TypedUse::Kind::BlockRead ||
            (use.kind == TypedUse::Kind::BlockWrite && isa<llvm::MemSetInst>(use.user())))
          checkBlock(use.kind == TypedUse::Kind::BlockRead ? *(&use - 1) : use,
                     use.kind == TypedUse::Kind::BlockRead ? &use : nullptr, copiesSkipPadding);
      }
    }
    bool changed = false;
    for (Object *object : misfits)
      changed |= resolveMisfit(*object);
    // In the caller the offset into the object is known, which saves a case for each place that it could be.
    for (Object *parameter : needCases)
      for (TypedUse *call : parameter->callers)
        tryToInline(*call);
    return changed;
  }

  /// The type that most callers can give, by preference one that surely holds all that the callee reaches.
  void chooseType(Object &parameter) {
    if (parameter.callers.empty() || types.isStated(*parameter.value)) {
      if (!parameter.isRetyped)
        types.assign(*parameter.value, parameter.guessed);
      return;
    }
    llvm::MapVector<Type *, std::array<unsigned, 3>> votes;
    parameter.isOurs = false;
    parameter.isPrivate = true;
    parameter.align = Align(16);
    for (const TypedUse *call : parameter.callers)
      for (Value *value : call->fact.objects) {
        const Object &passed = objectOf(*value);
        parameter.isPrivate &= passed.isPrivate && !isAddressTaken(*cast<Argument>(parameter.value)->getParent());
        parameter.align = llvm::commonAlignment(std::min(parameter.align, passed.align),
                                                std::gcd(magnitude(call->fact.constant), call->fact.stride));
        for (const Descent &part : UseFitter(*call, passed, layout).partsStartingHere())
          if (unsigned safety = safetyOf(part, parameter)) {
            std::array<unsigned, 3> &vote = votes[part.type];
            vote = {vote[0] + 1, vote[1] + (call->isLegal && parameter.guessed == part.type ? 3 : safety),
                    parameter.guessed == part.type};
          }
      }
    auto best =
        std::max_element(votes.begin(), votes.end(), [](const auto &a, const auto &b) { return a.second < b.second; });
    types.assign(*parameter.value, best == votes.end() ? parameter.guessed : best->first);
  }

  /// 2 if indexing `part` as a buffer stays in its array, 1 if that is taken on trust, and 0 if it would not.
  unsigned safetyOf(const Descent &part, const Object &parameter) const {
    bool isInside = parameter.reach && *parameter.reach <= allocSize(part.type, layout);
    if (isInside || part.path.empty() || (part.path.size() == 1 && part.path[0] == anyElement))
      return 2;
    return part.type->isArrayTy() || part.path.back() == anyElement ? 1 : 0;
  }

  void fit(TypedUse &use) {
    use.cases.clear();
    use.objection = use.isLegal ? std::nullopt : checkObjects(use);
    if (use.isLegal || use.objection || use.kind == TypedUse::Kind::Marker || use.isLoop() || use.comparesOffsets)
      return;
    Type *wanted = use.kind == TypedUse::Kind::Call ? types.of(*parameterOf(*use.use)).type : nullptr;
    for (Value *value : use.fact.objects) {
      Object &object = objectOf(*value);
      auto cases = UseFitter(use, object, layout).fit(wanted);
      if (cases && cases->size() > 1 && !object.callers.empty() && !types.isStated(*value))
        needCases.insert(&object);
      if (cases)
        llvm::append_range(use.cases, *cases);
      else if (use.kind == TypedUse::Kind::Call)
        inlineOrRefuse(use, cases.error());
      else
        noteMisfit(use, object, cases.error());
    }
    auto differs = [&](const TypedCase &one) { return one.cells[0].type != use.cases[0].cells[0].type; };
    if (use.kind == TypedUse::Kind::Escape && llvm::any_of(use.cases, differs))
      use.objection = "pointers to different types are merged, and the result is used as an address";
  }

  static Objection checkObjects(const TypedUse &use) {
    ArrayRef<Value *> values = use.fact.objects;
    if (use.kind == TypedUse::Kind::Marker)
      return std::nullopt;
    if (!llvm::all_of(values, [](Value *value) { return ObjectTypes::isObject(*value); }))
      return "an address has no known object";
    if (values.size() > 1 && llvm::any_of(values, [](Value *value) { return isa<AllocaInst>(value); }))
      return "a pointer into an alloca is merged with one into another object";
    if (values.size() > AddressFact::maxObjects)
      return "pointers into more than " + std::to_string(AddressFact::maxObjects) + " objects are merged";
    if (isa<llvm::AnyMemIntrinsic>(use.user()) && !use.isBlock())
      return "an atomic is never split, and this block operation is atomic in each element";
    if (isa<llvm::GetElementPtrInst>(use.user()) || !hasRoomBefore(*use.use))
      return "an address goes through a vector of pointers, a scalable type or an exception pad";
    return std::nullopt;
  }

  /// Whether `object` starts out undefined, and no code but the uses that are fitted here can write to it.
  bool hasBlankPadding(Object &object) {
    if (object.hasBlankPadding)
      return *object.hasBlankPadding;
    const auto *global = dyn_cast<GlobalVariable>(object.value);
    bool isBlank =
        object.isOurs && (global ? isa<llvm::UndefValue>(global->getInitializer()) : isa<AllocaInst>(object.value));
    llvm::SmallSetVector<Object *, 4> reached;
    reached.insert(&object);
    for (size_t i = 0; isBlank && i < reached.size(); ++i)
      for (const TypedUse *use : reached[i]->uses) {
        isBlank &= use->kind != TypedUse::Kind::Escape || isa<llvm::ICmpInst>(use->user());
        if (use->kind == TypedUse::Kind::Call)
          reached.insert(&objectOf(*parameterOf(*use->use)));
      }
    return object.hasBlankPadding.emplace(isBlank);
  }

  /// Padding may hold another union member's data. It can be passed over only where nothing has written it, and only
  /// to padding.
  void checkBlock(TypedUse &to, TypedUse *from, bool copiesSkipPadding) {
    auto opaqueParts = [&](const TypedUse &use, const TypedCase &one) {
      return UseFitter(use, objectOf(*one.object), layout).opaqueParts(one);
    };
    auto object = [&](TypedUse &side, const TypedCase &one, const char *reason) {
      noteMisfit(side, objectOf(*one.object),
                 std::string(reason) + ", in an object of " + toText(types.of(*one.object).type));
    };
    const char *padding = "it covers padding, which can hold another union member's data";
    const char *pointers = "a pointer would be rebuilt from integers";
    for (const TypedCase &written : to.cases) {
      if (!from && !written.padding.empty())
        object(to, written, padding);
      else if (!from && !isZero(to.user().getOperand(1)) && !opaqueParts(to, written).empty())
        object(to, written, pointers);
      for (const TypedCase &read : from ? ArrayRef<TypedCase>(from->cases) : ArrayRef<TypedCase>()) {
        bool passesOver =
            copiesSkipPadding && read.padding == written.padding && hasBlankPadding(objectOf(*read.object));
        if (!passesOver && !read.padding.empty())
          object(*from, read, padding);
        if (!passesOver && !written.padding.empty())
          object(to, written, padding);
        if (opaqueParts(*from, read) != opaqueParts(to, written))
          to.objection = pointers;
      }
    }
  }

  void noteMisfit(TypedUse &use, Object &object, const std::string &reason) {
    use.objection = reason + (object.isOurs ? "" : ", whose type is fixed");
    misfits.insert(&object);
  }

  void inlineOrRefuse(TypedUse &call, const std::string &reason) {
    if (Objection objection = tryToInline(call))
      call.objection = reason + ", and its callee cannot be inlined: " + *objection;
  }

  Objection tryToInline(TypedUse &call) {
    const CallNode &callee = *types.calls().find(*parameterOf(*call.use)->getParent());
    auto [verdict, isNew] = inlinable.try_emplace(&callee);
    if (isNew)
      verdict->second = {checkInlinable(callee), sizeOf(*callee.function)};
    Objection objection = verdict->second.first ? verdict->second.first : checkCallSite(cast<CallBase>(call.user()));
    bool adds = !objection && !toInline.count(&call.user());
    inlinedSize += adds ? verdict->second.second : 0;
    if (adds && inlinedSize > maxInlinedInstructions)
      objection = "the module would grow by more than " + std::to_string(maxInlinedInstructions) + " instructions";
    if (!objection)
      toInline.insert(&call.user());
    return objection;
  }

  /// An object of ours gets a type that fits. A parameter's callers may have such objects, so the callee joins them.
  bool resolveMisfit(Object &object) {
    if (!object.isOurs) {
      if (!types.isStated(*object.value))
        for (TypedUse *call : object.callers)
          inlineOrRefuse(*call, "the callee needs another type");
      return false;
    }
    if (std::exchange(object.isRetyped, true))
      return false;
    Type *type = fittingType(objectOf(*object.value));
    types.assign(*object.value, type);
    if (!isa<Argument>(object.value))
      retyped[object.value] = type;
    return true;
  }

  const TypedAccessOptions &options;
  const DataLayout &layout;
  std::vector<FunctionAddresses *> callersFirst;
  DenseMap<const Value *, std::unique_ptr<Object>> objects;
  llvm::SetVector<Object *> misfits, needCases;
  DenseMap<const CallNode *, std::pair<Objection, uint64_t>> inlinable; ///< With each callee's size.
  uint64_t inlinedSize = 0;
};

} // namespace irrewrite

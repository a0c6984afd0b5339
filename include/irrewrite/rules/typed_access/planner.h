// Fits every use of the module to its object, and gives an object another type where that is the rule's to do.
#pragma once

#include "irrewrite/rules/typed_access/copies.h"
#include "irrewrite/rules/typed_access/inline_budget.h"
#include "irrewrite/rules/typed_access/parameter_types.h"

namespace irrewrite::detail::typed_access {

class TypePlanner {
public:
  TypePlanner(ObjectTypes found, Module &module, ArrayRef<Function *> covered, const TypedAccessOptions &options,
              const InlineBudget &budget)
      : types(std::move(found)), inlining(budget), options(options), layout(module.getDataLayout()),
        objects(types, layout), parameters(objects, types, layout), copies(objects, layout) {
    llvm::DenseSet<const Function *> surveyed(covered.begin(), covered.end());
    for (Function *function : covered)
      for (TypedUse &use : functions.emplace_back(*function, options).uses)
        objects.add(use);
    for (FunctionAddresses &addresses : functions)
      addresses.findLegalUses(LegalForm(types, options));
    for (Function &function : module)
      if (!surveyed.count(&function))
        objects.leaveAlone(function);
    for (const std::vector<CallNode *> &group : types.calls().calleesFirst())
      for (const CallNode *node : group)
        if (surveyed.count(node->function))
          guessParameters(*node->function);
    // A new type for one side of a copy can unsettle the other. Long chains of that end by giving up on padding.
    for (unsigned round = 1; fitAll(); ++round) {
      copies.maySkipPadding = round < 8;
      inlining = budget;
    }
  }

  ObjectTypes types;
  std::deque<FunctionAddresses> functions; ///< In module order.
  /// The allocas, globals and hosts' buffers whose type changes.
  llvm::MapVector<Value *, Type *> retyped;
  /// Calls whose arguments cannot be typed for their callee.
  InlineBudget inlining;

private:
  void guessParameters(Function &function) {
    for (Argument &argument : function.args())
      if (argument.getType()->isPointerTy()) {
        parameters.guess(*calleesFirst.emplace_back(&argument));
        // `argument_types` outranks the note of an earlier run, which must then say the same.
        if (Type *noted = notedType(argument); noted && noted != types.of(argument).type)
          retyped[&argument] = types.of(argument).type;
      }
  }

  /// Returns whether an object got a new type, so that all has to be fitted again.
  bool fitAll() {
    misfits.clear();
    needCases.clear();
    for (Argument *argument : llvm::reverse(calleesFirst))
      parameters.choose(*argument);
    for (FunctionAddresses &addresses : functions) {
      addresses.findLegalUses(LegalForm(types, options));
      for (const WebNode &sink : addresses.web.sinks)
        fitSink(addresses.usesOf(sink), addresses);
    }
    bool changed = false;
    for (PlannedObject *object : misfits)
      changed |= resolveMisfit(*object);
    // In the caller the offset into the object is known, which saves a case for each place that it could be.
    for (PlannedObject *parameter : needCases)
      for (TypedUse *call : parameter->callers)
        tryToInline(*call);
    return changed;
  }

  void fitSink(llvm::MutableArrayRef<TypedUse> uses, const FunctionAddresses &addresses) {
    for (TypedUse &use : uses) {
      use.cases.clear();
      use.objection = use.isLegal ? std::nullopt : checkObjects(use, addresses);
      if (!use.objection && !use.isLegal && use.comparesOffsets)
        use.objection = use.fact.checkComparable(**use.use, layout);
      if (!use.objection && !use.isLoop() && needsFit(use))
        fit(use);
    }
    if (uses[0].isLoop())
      fitLoop(uses);
    else if (uses[0].isBlock())
      copies.check(uses, [&](TypedUse &side, Value &object, const char *reason) {
        noteMisfit(side, objects.of(object),
                   std::string(reason) + ", in an object of " + toText(types.of(object).type));
      });
  }

  bool needsFit(const TypedUse &use) {
    if (!use.isLegal)
      return use.kind != MemoryUse::Kind::Marker && !use.comparesOffsets;
    // A callee that gets new paths indexes what it is passed as a buffer, so even a legal call must have room for that.
    if (!use.isCall || !use.hasKnownObjects())
      return false;
    const PlannedObject &parameter = objects.calleeSide(use);
    return parameter.isGuessed && parameter.pointee.type != parameter.legalType;
  }

  void fit(TypedUse &use) {
    Wanted wanted;
    if (use.isCall && objects.calleeSide(use).pointee.type)
      wanted = {objects.calleeSide(use).pointee.type, objects.calleeSide(use).reach};
    for (Value *value : use.fact.objects) {
      PlannedObject &object = objects.of(*value);
      auto cases = UseFitter(use, object, layout, wanted).fit(options.trustFields);
      if (!cases && use.isCall)
        inlineOrRetype(use, object, cases.error());
      else if (!cases)
        noteMisfit(use, object, cases.error(),
                   !object.isOurs && UseFitter(use, object, layout).fit(/*trustsFields=*/true));
      else if (cases->size() > 1 && takesCallersType(object))
        needCases.insert(&object);
      if (cases && use.cases.empty())
        use.cases = std::move(*cases);
      else if (cases)
        llvm::append_range(use.cases, *cases);
    }
    if (!use.isAccess() && !use.isLegal && use.cases.size() > 1)
      checkSelect(use);
  }

  /// An address in one of several objects that is not accessed becomes a select of paths.
  void checkSelect(TypedUse &use) {
    auto differs = [&](const TypedCase &one) { return one.cells[0].type != use.cases[0].cells[0].type; };
    auto canMerge = [&](const TypedCase &one) { return canBeMerged(*one.object, *use.user().getModule()); };
    Objection reason;
    if (llvm::any_of(use.cases, differs))
      reason = "pointers to different types are merged, and the result is used as an address";
    else if (!llvm::all_of(use.cases, canMerge))
      reason = "pointers outside storage buffers and workgroup memory are merged, and the result is used as an address";
    if (reason && use.isCall)
      inlineOrRefuse(use, *reason);
    else if (reason)
      use.objection = reason;
  }

  /// A block operation becomes a loop only if all that the loop does will fit, so that no refusal finds it half done.
  void fitLoop(llvm::MutableArrayRef<TypedUse> sides) {
    Result<BlockPlan> plan = planTypedLoop(sides, types);
    if (!plan || llvm::any_of(sides, [](const TypedUse &side) { return side.objection.has_value(); }))
      return;
    bool comparesPointers = mayOverlap(sides[0].block()) &&
                            (sides[0].fact.objects.size() != 1 || sides[0].fact.objects != sides[1].fact.objects);
    for (TypedUse &side : sides) {
      std::vector<TypedUse> uses = usesInLoop(side, *plan, layout);
      if (comparesPointers)
        uses.emplace_back(side.asEscape(), side.fact);
      for (TypedUse &use : uses) {
        fit(use);
        side.objection = side.objection ? side.objection : use.objection;
      }
    }
  }

  static Objection checkObjects(const TypedUse &use, const FunctionAddresses &addresses) {
    ArrayRef<Value *> values = use.fact.objects;
    if (use.kind == MemoryUse::Kind::Marker)
      return std::nullopt;
    if (!use.hasKnownObjects())
      return "an address has no known object";
    if (values.size() > 1 && llvm::any_of(values, [](Value *value) { return isa<AllocaInst>(value); }))
      return "a pointer into an alloca is merged with one into another object";
    if (llvm::any_of(values, [&](Value *value) { return addresses.outlived.count(value); }))
      return "a phi carries an address out of the code that its alloca or resource pointer dominates";
    for (const Value *value : values)
      if (Objection objection = checkAddressCanChange(*value))
        return objection;
    if (values.size() > AddressFact::maxObjects)
      return "pointers into more than " + std::to_string(AddressFact::maxObjects) + " objects are merged";
    if (Objection objection = use.checkExpandable())
      return objection;
    if (isa<llvm::GetElementPtrInst>(use.user()) || !hasRoomBefore(*use.use))
      return "an address goes through a vector of pointers, a scalable type or an exception pad";
    return std::nullopt;
  }

  void noteMisfit(TypedUse &use, PlannedObject &object, const std::string &reason, bool fitsOnTrust = false) {
    use.objection = reason + (object.isOurs ? "" : ", whose type is fixed") +
                    (fitsOnTrust ? "; if the source language keeps an index in its array, set trust_fields" : "");
    misfits.insert(&object);
  }

  Objection tryToInline(const TypedUse &call) {
    return inlining.admit(cast<CallBase>(call.user()), *types.calls().find(*parameterOf(*call.use)->getParent()));
  }

  void inlineOrRefuse(TypedUse &call, const std::string &reason) {
    if (Objection objection = tryToInline(call))
      call.objection = reason + ", and its callee cannot be inlined: " + *objection;
  }

  void inlineOrRetype(TypedUse &call, PlannedObject &passed, const std::string &reason) {
    inlineOrRefuse(call, reason);
    if (call.objection && (passed.isOurs || mustKeepCalls(passed)))
      misfits.insert(&passed);
  }

  bool takesCallersType(const PlannedObject &object) const {
    return !object.callers.empty() && types.sourceOf(*cast<Argument>(object.value)) == ObjectTypes::Source::Inferred;
  }

  /// Whether `object` takes its type from callers that its function cannot be inlined into.
  bool mustKeepCalls(const PlannedObject &object) {
    return takesCallersType(object) && checkInlinable(*types.calls().find(*cast<Argument>(object.value)->getParent()));
  }

  /// An object of ours gets a type that fits. A parameter's callers may have such objects, so the callee joins them.
  /// If it cannot, the parameter gets the type, and the callers' objects follow.
  bool resolveMisfit(PlannedObject &object) {
    bool mayRetype = object.isOurs || (!object.isRetyped && mustKeepCalls(object));
    if (!mayRetype && takesCallersType(object))
      for (TypedUse *call : object.callers)
        inlineOrRefuse(*call, "the callee needs another type");
    if (!mayRetype || std::exchange(object.isRetyped, true))
      return false;
    Type *type = objects.fittingType(object);
    objects.assign(object, type);
    object.guessed = type;
    if (!isa<Argument>(object.value) || objects.isHostsBuffer(object))
      retyped[object.value] = type;
    return true;
  }

  const TypedAccessOptions &options;
  const DataLayout &layout;
  PlannedObjects objects;
  ParameterTypes parameters;
  CopyCheck copies;
  std::vector<Argument *> calleesFirst; ///< The pointer parameters.
  llvm::SetVector<PlannedObject *> misfits, needCases;
};

} // namespace irrewrite::detail::typed_access

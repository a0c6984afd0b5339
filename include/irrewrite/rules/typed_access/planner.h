// Fits every use of the module to its object, and gives an object another type where that is the rule's to do.
#pragma once

#include "irrewrite/rewrite/inlining.h"
#include "irrewrite/rules/typed_access/copies.h"
#include "irrewrite/rules/typed_access/parameter_types.h"

namespace irrewrite {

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
  /// Allocas and globals whose type changes.
  llvm::MapVector<Value *, Type *> retyped;
  /// Calls whose arguments cannot be typed for their callee.
  InlineBudget inlining;

private:
  void guessParameters(Function &function) {
    for (Argument &argument : function.args())
      if (argument.getType()->isPointerTy())
        parameters.guess(*calleesFirst.emplace_back(&argument));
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
        fitSink(addresses.usesOf(sink));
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

  void fitSink(llvm::MutableArrayRef<TypedUse> uses) {
    for (TypedUse &use : uses)
      fit(use);
    if (uses[0].isBlock())
      copies.check(uses, [&](TypedUse &side, Value &object, const char *reason) {
        noteMisfit(side, objects.of(object),
                   std::string(reason) + ", in an object of " + toText(types.of(object).type));
      });
  }

  void fit(TypedUse &use) {
    use.cases.clear();
    use.objection = use.isLegal ? std::nullopt : checkObjects(use);
    if (use.isLegal || use.objection || use.kind == TypedUse::Kind::Marker || use.isLoop() || use.comparesOffsets)
      return;
    Type *wanted = use.kind == TypedUse::Kind::Call ? types.of(*parameterOf(*use.use)).type : nullptr;
    for (Value *value : use.fact.objects) {
      PlannedObject &object = objects.of(*value);
      auto cases = UseFitter(use, object, layout).fit(wanted);
      if (cases && cases->size() > 1 && !object.callers.empty() && !types.isStated(*value))
        needCases.insert(&object);
      if (cases && use.cases.empty())
        use.cases = std::move(*cases);
      else if (cases)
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
    if (llvm::any_of(values, [](Value *value) { return value->isSwiftError(); }))
      return "a swifterror address can only be loaded from and stored to as it is";
    if (values.size() > AddressFact::maxObjects)
      return "pointers into more than " + std::to_string(AddressFact::maxObjects) + " objects are merged";
    if (isa<llvm::AnyMemIntrinsic>(use.user()) && !use.isBlock())
      return "an atomic is never split, and this block operation is atomic in each element";
    if (isa<llvm::GetElementPtrInst>(use.user()) || !hasRoomBefore(*use.use))
      return "an address goes through a vector of pointers, a scalable type or an exception pad";
    return std::nullopt;
  }

  void noteMisfit(TypedUse &use, PlannedObject &object, const std::string &reason) {
    use.objection = reason + (object.isOurs ? "" : ", whose type is fixed");
    misfits.insert(&object);
  }

  Objection tryToInline(const TypedUse &call) {
    return inlining.admit(cast<CallBase>(call.user()), *types.calls().find(*parameterOf(*call.use)->getParent()));
  }

  void inlineOrRefuse(TypedUse &call, const std::string &reason) {
    if (Objection objection = tryToInline(call))
      call.objection = reason + ", and its callee cannot be inlined: " + *objection;
  }

  /// An object of ours gets a type that fits. A parameter's callers may have such objects, so the callee joins them.
  bool resolveMisfit(PlannedObject &object) {
    if (!object.isOurs) {
      if (!types.isStated(*object.value))
        for (TypedUse *call : object.callers)
          inlineOrRefuse(*call, "the callee needs another type");
      return false;
    }
    if (std::exchange(object.isRetyped, true))
      return false;
    Type *type = objects.fittingType(object);
    objects.assign(object, type);
    if (!isa<Argument>(object.value))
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

} // namespace irrewrite

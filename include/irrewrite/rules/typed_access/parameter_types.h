// Chooses the type of a pointer parameter: first from its function's uses, and then with its callers.
#pragma once

#include "irrewrite/rules/typed_access/objects.h"

#include <llvm/ADT/MapVector.h>

namespace irrewrite::detail::typed_access {

class ParameterTypes {
public:
  ParameterTypes(PlannedObjects &objects, const ObjectTypes &types, const DataLayout &layout)
      : objects(objects), types(types), layout(layout) {}

  /// What an argument would be from its uses alone: the type that they show if they all have it, else one that fits.
  /// Callees come first.
  void guess(Argument &argument) {
    PlannedObject &object = objects.of(argument);
    object.reach = reachOf(object);
    auto isLegal = [](const TypedUse *use) { return use->isLegal; };
    auto isLegalBelow = [&](const TypedUse *use) {
      const PlannedObject *next = use->isCall ? &objects.calleeSide(*use) : nullptr;
      return use->isLegal && (!next || !next->isGuessed || next->legalType || !next->pointee.type);
    };
    if (llvm::all_of(object.uses, isLegalBelow) && llvm::all_of(object.callers, isLegal))
      object.legalType = object.pointee.type;
    object.isGuessed = true;
    auto hasShownType = [&](const TypedUse *use) {
      Type *wanted = objects.wantedBy(*use);
      if (!wanted)
        return !use->isBlock() || !object.pointee.type->isIntegerTy(8);
      auto cases = UseFitter(*use, object, layout, {wanted}).fit();
      return cases && (*cases)[0].isExact;
    };
    bool isStated = types.sourceOf(argument) != ObjectTypes::Source::Inferred;
    if (isStated || object.legalType || (object.pointee.type && llvm::all_of(object.uses, hasShownType)))
      object.guessed = object.pointee.type;
    else if (!object.uses.empty())
      object.guessed = objects.fittingType(object);
  }

  /// Settles the type of a parameter, after those of its function's callers. A type that is already legal stays.
  /// Otherwise it is the type that most callers can point to. Here that is `float`, which the first call can reach too:
  ///
  ///   call void @f(ptr %pair)        ; a { float, i32 }, so this can pass the struct or its float
  ///   call void @f(ptr %single)      ; a float
  void choose(Argument &argument) {
    PlannedObject &parameter = objects.of(argument);
    if (parameter.callers.empty() || types.sourceOf(argument) != ObjectTypes::Source::Inferred) {
      if (!parameter.isRetyped)
        objects.assign(parameter, parameter.guessed);
      return;
    }
    parameter.isOurs = false;
    learnFromCallers(parameter, argument);
    if (parameter.isRetyped)
      return;
    llvm::MapVector<Type *, Votes> candidates;
    bool staysLegal = parameter.legalType != nullptr;
    for (const TypedUse *call : parameter.callers)
      for (Value *value : call->fact.objects) {
        // A recursive call passes whatever type the others give.
        if (value == &argument)
          continue;
        const PlannedObject &passed = objects.of(*value);
        staysLegal = staysLegal && (!passed.isRetyped || UseFitter(*call, passed, layout, {parameter.legalType}).fit());
        for (Type *part : UseFitter(*call, passed, layout, {nullptr, parameter.reach}).partsToPass()) {
          Votes &votes = candidates[part];
          votes.callers += 1;
          votes.isGuessed = part == parameter.guessed;
        }
      }
    if (staysLegal)
      return objects.assign(parameter, parameter.legalType);
    auto best = std::max_element(candidates.begin(), candidates.end(), llvm::less_second());
    objects.assign(parameter, best == candidates.end() ? parameter.guessed : best->first);
  }

private:
  struct Votes {
    unsigned callers = 0;
    bool isGuessed = false;

    bool operator<(const Votes &other) const {
      return std::tie(callers, isGuessed) < std::tie(other.callers, other.isGuessed);
    }
  };

  /// A callee in a cycle of calls has no reach yet, and so counts as one that roams.
  std::optional<uint64_t> reachOf(const PlannedObject &parameter) {
    if (std::optional<uint64_t> copied = objectSize(*parameter.value, layout))
      return copied;
    uint64_t reach = 0;
    for (const TypedUse *use : parameter.uses) {
      std::optional<uint64_t> size = use->isCall ? objects.calleeSide(*use).reach : use->size;
      if (!size || use->isLoop() || use->fact.stride || use->fact.constant < 0)
        return std::nullopt;
      reach = std::max(reach, use->fact.constant + *size);
    }
    return reach;
  }

  /// If all calls are known, what holds for each object that they pass holds for the parameter.
  void learnFromCallers(PlannedObject &parameter, const Argument &argument) {
    const Function &function = *argument.getParent();
    if (!function.hasLocalLinkage() || !function.hasNUses(parameter.callers.size()))
      return;
    parameter.align = Align(llvm::Value::MaximumAlignment);
    parameter.isPrivate = true;
    // The rest of a field may be what another argument points to.
    parameter.hasWholeFields = !argument.hasNoAliasAttr();
    for (const TypedUse *call : parameter.callers)
      for (Value *value : call->fact.objects) {
        const PlannedObject &passed = objects.of(*value);
        parameter.align = call->fact.alignment(std::min(parameter.align, passed.align));
        parameter.isPrivate &= passed.isPrivate;
        parameter.hasWholeFields &= passed.hasWholeFields;
      }
    parameter.align = std::max(parameter.align, argument.getPointerAlignment(layout));
  }

  PlannedObjects &objects;
  const ObjectTypes &types;
  const DataLayout &layout;
};

} // namespace irrewrite::detail::typed_access

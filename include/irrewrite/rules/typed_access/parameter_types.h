// Chooses the type of a pointer parameter: first from its function's uses, and then with its callers.
#pragma once

#include "irrewrite/rules/typed_access/objects.h"

#include <llvm/ADT/MapVector.h>

namespace irrewrite {

class ParameterTypes {
public:
  ParameterTypes(PlannedObjects &objects, const ObjectTypes &types, const DataLayout &layout)
      : objects(objects), types(types), layout(layout) {}

  /// What an argument would be from its uses alone: the type that they show if they all have it, else one that fits.
  /// Callees come first.
  void guess(Argument &argument) {
    PlannedObject &object = objects.of(argument);
    for (const TypedUse *use : object.uses) {
      std::optional<uint64_t> size = use->kind == TypedUse::Kind::Call ? objects.calleeSide(*use).reach : use->size;
      bool roams = !object.reach || !size || use->isLoop() || use->fact.stride || use->fact.constant < 0;
      object.reach = roams ? std::nullopt : std::optional(std::max(*object.reach, use->fact.constant + *size));
    }
    auto isLegal = [](const TypedUse *use) { return use->isLegal; };
    auto isLegalBelow = [&](const TypedUse *use) {
      const PlannedObject *next = use->kind == TypedUse::Kind::Call ? &objects.calleeSide(*use) : nullptr;
      return use->isLegal && (!next || next->legalType || !next->pointee.type);
    };
    if (llvm::all_of(object.uses, isLegalBelow) && llvm::all_of(object.callers, isLegal))
      object.legalType = object.pointee.type;
    auto hasShownType = [&](const TypedUse *use) {
      Type *wanted = objects.wantedBy(*use);
      if (!wanted)
        return !use->isBlock() || !object.pointee.type->isIntegerTy(8);
      auto cases = UseFitter(*use, object, layout).fit(wanted);
      return cases && (*cases)[0].isExact;
    };
    bool isShown = object.pointee.type && llvm::all_of(object.uses, hasShownType);
    if (!object.isOurs || isShown || object.legalType)
      object.guessed = object.pointee.type;
    else if (!object.uses.empty())
      object.guessed = objects.fittingType(object);
  }

  /// What is legal stays so. Else the type that most callers can give, by preference one that surely holds all that the
  /// callee reaches. Callers come first.
  void choose(Argument &argument) {
    PlannedObject &parameter = objects.of(argument);
    if (parameter.callers.empty() || types.isStated(argument)) {
      if (!parameter.isRetyped)
        objects.assign(parameter, parameter.guessed);
      return;
    }
    parameter.isOurs = false;
    parameter.isPrivate = argument.getParent()->hasLocalLinkage() && !isAddressTaken(*argument.getParent());
    parameter.align = Align(16);
    llvm::MapVector<Type *, Votes> candidates;
    bool staysLegal = parameter.legalType != nullptr;
    for (const TypedUse *call : parameter.callers)
      for (Value *value : call->fact.objects) {
        const PlannedObject &passed = objects.of(*value);
        parameter.isPrivate &= passed.isPrivate;
        parameter.align = call->fact.alignment(std::min(parameter.align, passed.align));
        staysLegal = staysLegal && UseFitter(*call, passed, layout).fit(parameter.legalType);
        for (const Descent &part : UseFitter(*call, passed, layout).partsStartingHere())
          if (Safety safety = safetyOf(part, parameter); safety != Unsafe) {
            Votes &votes = candidates[part.type];
            votes.isGuessed = part.type == parameter.guessed;
            votes.callers += 1;
            votes.safety += safety;
          }
      }
    if (staysLegal)
      return objects.assign(parameter, parameter.legalType);
    auto best = std::max_element(candidates.begin(), candidates.end(), llvm::less_second());
    objects.assign(parameter, best == candidates.end() ? parameter.guessed : best->first);
  }

private:
  /// Whether indexing a part of the caller's object as a buffer stays in that part's array.
  enum Safety : unsigned { Unsafe, OnTrust, Sure };

  struct Votes {
    unsigned callers = 0;
    unsigned safety = 0;
    bool isGuessed = false;

    bool operator<(const Votes &other) const {
      return std::tie(callers, safety, isGuessed) < std::tie(other.callers, other.safety, other.isGuessed);
    }
  };

  Safety safetyOf(const Descent &part, const PlannedObject &parameter) const {
    bool isInside = parameter.reach && *parameter.reach <= allocSize(part.type, layout);
    if (isInside || part.path.empty() || (part.path.size() == 1 && part.path[0] == anyElement))
      return Sure;
    return part.type->isArrayTy() || part.path.back() == anyElement ? OnTrust : Unsafe;
  }

  PlannedObjects &objects;
  const ObjectTypes &types;
  const DataLayout &layout;
};

} // namespace irrewrite

// What code may do, and the attributes that say that it does not.
#pragma once

#include "irrewrite/ir/targets.h"

namespace irrewrite {

/// What code may do that a function's attributes can deny.
struct Effect {
  enum : unsigned {
    Memory = 1 << 0,
    Trap = 1 << 1,
    Unwind = 1 << 2,
    NeverReturn = 1 << 3,
    Synchronise = 1 << 4,
    Free = 1 << 5,
    CallBack = 1 << 6,
    Capture = 1 << 7,
    Converge = 1 << 8,
    ReadTargetState = 1 << 9
  };
};

} // namespace irrewrite

namespace irrewrite::detail {

/// Intrinsics that all targets have need nothing from the hardware's set-up, except the traps.
inline bool mayReadTargetState(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return !callee || !callee->getIntrinsicID() || callee->isTargetIntrinsic() || callee->getName().ends_with("trap");
}

inline unsigned effectsOfCall(const CallBase &call) {
  using llvm::Attribute;
  auto captures = [&](const Use &argument) {
    return argument->getType()->isPtrOrPtrVectorTy() && !call.doesNotCapture(argument.getOperandNo());
  };
  unsigned effects = 0;
  auto note = [&](unsigned effect, bool has) { effects |= has ? effect : 0; };
  note(Effect::Memory, !call.doesNotAccessMemory());
  note(Effect::Trap, !call.hasFnAttr(Attribute::Speculatable));
  note(Effect::Unwind, !call.doesNotThrow());
  note(Effect::NeverReturn, !call.hasFnAttr(Attribute::WillReturn));
  note(Effect::Synchronise, call.isConvergent() || !(call.hasFnAttr(Attribute::NoSync) || call.doesNotAccessMemory()));
  note(Effect::Free, !call.hasFnAttr(Attribute::NoFree) && !call.onlyReadsMemory());
  note(Effect::CallBack, !call.hasFnAttr(Attribute::NoCallback) && !call.getIntrinsicID());
  note(Effect::Capture, llvm::any_of(call.args(), captures));
  note(Effect::Converge, call.isConvergent());
  note(Effect::ReadTargetState, mayReadTargetState(call));
  return effects;
}

/// `attributes` of a function or a call, without those that deny `effects`.
inline llvm::AttributeList attributesAllowing(unsigned effects, llvm::AttributeList attributes, size_t arguments,
                                              llvm::LLVMContext &context) {
  using llvm::Attribute;
  constexpr std::array<std::pair<Attribute::AttrKind, unsigned>, 9> denials{
      {{Attribute::Memory, Effect::Memory},
       {Attribute::Speculatable, ~unsigned{Effect::ReadTargetState | Effect::Capture}},
       {Attribute::NoUnwind, Effect::Unwind},
       {Attribute::WillReturn, Effect::NeverReturn},
       {Attribute::MustProgress, Effect::NeverReturn},
       {Attribute::NoSync, Effect::Synchronise},
       {Attribute::NoFree, Effect::Free},
       {Attribute::NoRecurse, Effect::CallBack},
       {Attribute::NoCallback, Effect::CallBack}}};
  for (auto [kind, denied] : denials)
    if (effects & denied)
      attributes = attributes.removeFnAttribute(context, kind);
  if (effects & Effect::Converge)
    attributes = attributes.addFnAttribute(context, Attribute::Convergent);
  // To reach a global, the hardware may need an input that it was told to leave out.
  if (effects & (Effect::ReadTargetState | Effect::Memory))
    for (Attribute attribute : attributes.getFnAttrs())
      if (attribute.isStringAttribute() && llvm::any_of(omittedInputAttributes, [&](StringRef start) {
            return attribute.getKindAsString().starts_with(start);
          }))
        attributes = attributes.removeFnAttribute(context, attribute.getKindAsString());

  SmallVector<Attribute::AttrKind, 8> ofArguments;
  if (effects & Effect::Memory)
    llvm::append_range(ofArguments, compat::parameterAccessAttributes);
  if (effects & Effect::Free)
    ofArguments.push_back(Attribute::NoFree);
  if (effects & Effect::Capture)
    ofArguments.push_back(compat::captureAttribute);
  for (Attribute::AttrKind kind : ofArguments)
    for (unsigned argument = 0; argument < arguments; ++argument)
      attributes = attributes.removeParamAttribute(context, argument, kind);
  return attributes;
}

} // namespace irrewrite::detail

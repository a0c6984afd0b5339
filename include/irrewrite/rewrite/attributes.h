// Attributes that a rewrite makes untrue. With a stale `memory(none)`, the optimiser deletes a caller's store, and with
// a stale `amdgpu-no-workitem-id-y`, the back end reads the constant 0.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/rewrite/rewriter.h"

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

/// Keep one for a whole run: it passes each function once for each effect.
class AttributeRepair {
public:
  /// Repairs what a new call, division or address-space cast makes untrue. A new load or store mostly stands in for an
  /// old one, so only its rule knows whether it has new effects.
  void noteNew(Instruction &made, Rewriter &rewriter) {
    if (auto *call = dyn_cast<CallBase>(&made)) {
      if (call->getFunction()->hasFnAttribute(llvm::Attribute::StrictFP))
        call->addFnAttr(llvm::Attribute::StrictFP);
      hasNewEffects(*made.getFunction(), effectsOfCall(*call), rewriter);
    } else if (isa<llvm::AddrSpaceCastInst>(made)) {
      hasNewEffects(*made.getFunction(), Effect::ReadTargetState, rewriter);
    } else if (made.isIntDivRem() && !llvm::isSafeToSpeculativelyExecute(&made)) {
      hasNewEffects(*made.getFunction(), Effect::Trap, rewriter);
    }
  }

  /// `function` may now have `effects`. That holds for its call sites and its callers too.
  void hasNewEffects(Function &function, unsigned effects, Rewriter &rewriter) {
    SmallVector<Function *, 8> pending{&function};
    auto repair = [&](auto &holder) {
      llvm::AttributeList attributes =
          allowing(effects, holder.getAttributes(), holder.arg_size(), holder.getContext());
      if (attributes != holder.getAttributes())
        rewriter.noteGlobalChange();
      holder.setAttributes(attributes);
    };
    auto repairCall = [&](CallBase &call) {
      repair(call);
      pending.push_back(call.getFunction());
    };
    auto isNews = [&](unsigned &known) { return (effects & ~std::exchange(known, known | effects)) != 0; };
    while (!pending.empty()) {
      Function &next = *pending.pop_back_val();
      if (!isNews(repaired[&next]))
        continue;
      repair(next);
      for (Use &use : next.uses())
        // A function that is handed this one may call it.
        if (auto *call = dyn_cast<CallBase>(use.getUser()); call && !isa<llvm::IntrinsicInst>(call))
          repairCall(*call);
      if (isAddressTaken(next) && isNews(repairedInIndirectCalls))
        forEachIndirectCall(rewriter.module(), repairCall);
    }
  }

  /// `attributes` of a function or a call, without those that deny `effects`.
  static llvm::AttributeList allowing(unsigned effects, llvm::AttributeList attributes, size_t arguments,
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
        if (attribute.isStringAttribute() && (attribute.getKindAsString().starts_with("amdgpu-no-") ||
                                              attribute.getKindAsString() == "amdgpu-agpr-alloc"))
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

private:
  DenseMap<const Function *, unsigned> repaired;
  unsigned repairedInIndirectCalls = 0;
};

} // namespace irrewrite

// Makes a new access or call like an old one.
#pragma once

#include "irrewrite/ir/effects.h"
#include "irrewrite/ir/operation.h"
#include "irrewrite/memory/access.h"
#include "irrewrite/memory/congruence.h"
#include "irrewrite/pattern/gep_chain.h"

namespace irrewrite::detail {

/// `operation` with the volatility and ordering of the access `model`, unless it states its own.
inline Operation orderedLike(Operation operation, Instruction &model) {
  operation.flags |= model.isVolatile() ? Flag::Volatile : 0U;
  if (model.isAtomic() && !operation.ordering) {
    operation.ordering = orderingOf(model);
    operation.flags |= flagsFor(operation.opcode) & Flag::Atomic;
  }
  return operation;
}

/// The alignment of `address`, given the access `model`.
///
/// It is known if either address is derived from the other, or both from one base by constants:
///
///   load i64, ptr %p, align 8                 the model
///   %q = getelementptr i8, ptr %p, i64 4      aligned to 4
inline Align alignmentLike(Value &address, Instruction &model, const DataLayout &layout) {
  Value *old = addressOperand(model);
  for (auto [from, to] : {std::pair(&address, old), {old, &address}}) {
    // A freeze of an address that was accessed changes nothing.
    Value *target = isa<llvm::FreezeInst>(to) ? cast<Instruction>(to)->getOperand(0) : to;
    GepChain chain = gepChain(*from, layout, [&](const llvm::User &link, const GepChain &so) {
      return &link != target && isWithinReach(link, so);
    });
    if (chain.base == target ||
        (isa<llvm::FreezeInst>(chain.base) && cast<Instruction>(chain.base)->getOperand(0) == target))
      return Congruence::ofStrides(chain.offset).alignment(accessAlign(model));
  }
  GepChain own = gepChain(address, layout, isWithinReach);
  GepChain other = gepChain(*old, layout, isWithinReach);
  bool areRelated = own.base == other.base && own.offset.isConstant() && other.offset.isConstant();
  return areRelated ? llvm::commonAlignment(accessAlign(model),
                                            own.offset.plus(0 - static_cast<uint64_t>(other.offset.constant)).constant)
                    : Align();
}

/// Carries over the synchronisation scope and metadata of an access, or the attributes of a call that stay true: those
/// of the call as a whole, and of the arguments that it passes on, in whatever position.
inline void finishLike(Instruction &made, Instruction &model) {
  copyAccessMetadata(model, made);
  if (std::optional<llvm::SyncScope::ID> scope = llvm::getAtomicSyncScopeID(&model); scope && made.isAtomic())
    compat::setSyncScope(made, *scope);
  auto *call = dyn_cast<llvm::CallInst>(&made);
  if (!call)
    return;
  auto &old = cast<llvm::CallInst>(model);
  llvm::AttributeList attributes = old.getAttributes();
  SmallVector<llvm::AttributeSet, 4> arguments(call->arg_size());
  llvm::LLVMContext &context = old.getContext();
  llvm::AttributeSet whole = attributes.getFnAttrs().removeAttribute(context, llvm::Attribute::Speculatable);
  for (unsigned i = 0; i < std::max(call->arg_size(), old.arg_size()); ++i) {
    Value *argument = i < call->arg_size() ? call->getArgOperand(i) : nullptr;
    bool staysInPlace = i < old.arg_size() && old.getArgOperand(i) == argument;
    // It names arguments by their positions.
    if (!staysInPlace)
      whole = whole.removeAttribute(context, llvm::Attribute::AllocSize);
    if (const Use *was = staysInPlace ? &old.getArgOperandUse(i) : llvm::find(old.args(), argument);
        was != old.arg_end())
      arguments[i] = attributes.getParamAttrs(was->getOperandNo())
                         .removeAttribute(context, llvm::Attribute::ImmArg)
                         .removeAttribute(context, llvm::Attribute::Returned);
  }
  call->setAttributes(llvm::AttributeList::get(context, whole, {}, arguments));
  // What a function of this module does is said by its own attributes, not by those of another function's call.
  if (const Function *callee = call->getCalledFunction();
      callee && !callee->isDeclaration() && callee != old.getCalledFunction())
    call->setAttributes(
        attributesAllowing(~unsigned{Effect::Converge}, call->getAttributes(), call->arg_size(), context));
  if (old.isConvergent() && !call->isConvergent())
    call->setConvergent();
  if (isa<llvm::FPMathOperator>(made))
    made.setMetadata(llvm::LLVMContext::MD_fpmath, model.getMetadata(llvm::LLVMContext::MD_fpmath));
}

} // namespace irrewrite::detail

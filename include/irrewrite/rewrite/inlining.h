// Inlines calls, after checking that LLVM can and that their meaning survives.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/rewrite/rewriter.h"
#include "irrewrite/support/result.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace irrewrite::detail {

inline Objection checkInlinable(const CallNode &callee) {
  if (callee.isRecursive)
    return "it is recursive";
  if (callee.function->isInterposable())
    return "another definition may replace it";
  llvm::InlineResult viable = llvm::isInlineViable(*callee.function);
  return viable.isSuccess() ? Objection() : viable.getFailureReason();
}

/// Whether the code of both can stand in one function.
inline bool canShareBody(const Function &first, const Function &second) {
  return (!first.hasPersonalityFn() || !second.hasPersonalityFn() ||
          first.getPersonalityFn() == second.getPersonalityFn()) &&
         (!first.hasGC() || !second.hasGC() || first.getGC() == second.getGC());
}

/// Whether `instruction` calls a function of this module, whose body may be inlined along with it.
inline bool callsDefinition(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration();
}

inline bool needsOwnDenormalMode(const Function &callee, const Function &caller) {
  auto differs = [&](const llvm::fltSemantics &type) {
    llvm::DenormalMode mode = callee.getDenormalMode(type);
    return mode != caller.getDenormalMode(type) && mode.str() != "dynamic,dynamic";
  };
  auto computes = [](const Instruction &instruction) {
    auto isFloat = [](const Value *operand) { return operand->getType()->isFPOrFPVectorTy(); };
    return callsDefinition(instruction) ||
           (isa<llvm::BinaryOperator, llvm::CmpInst, llvm::CastInst, CallBase, llvm::AtomicRMWInst>(instruction) &&
            !isa<llvm::BitCastInst>(instruction) && llvm::any_of(instruction.operand_values(), isFloat));
  };
  return (differs(llvm::APFloat::IEEEsingle()) || differs(llvm::APFloat::IEEEdouble())) &&
         llvm::any_of(llvm::instructions(callee), computes);
}

inline bool needsOwnFeatures(const Function &callee, const Function &caller) {
  StringRef own = callee.getFnAttribute("target-features").getValueAsString();
  StringRef callers = caller.getFnAttribute("target-features").getValueAsString();
  auto isLacking = [&](StringRef feature) {
    return feature.starts_with("+") && !llvm::is_contained(llvm::split(callers, ','), feature);
  };
  auto mayNeedOne = [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && (callsDefinition(*call) || call->isInlineAsm() ||
                    (call->getCalledFunction() && call->getCalledFunction()->isTargetIntrinsic()));
  };
  return own != callers && llvm::any_of(llvm::split(own, ','), isLacking) &&
         llvm::any_of(llvm::instructions(callee), mayNeedOne);
}

/// The conditions on which llvm::InlineFunction gives up, changes what the callee's code means, or leaves convergent
/// calls with and without tokens.
inline Objection checkCallSite(const CallBase &call) {
  const Function &caller = *call.getFunction();
  Function &callee = *call.getCalledFunction();
  if (!canShareBody(caller, callee) || needsOwnDenormalMode(callee, caller) ||
      (callee.hasFnAttribute(llvm::Attribute::StrictFP) && !caller.hasFnAttribute(llvm::Attribute::StrictFP)))
    return "its caller has another personality, collector or floating-point mode";
  if (needsOwnFeatures(callee, caller))
    return "it may need a target feature that its caller lacks";
  unsigned tokens = call.countOperandBundlesOfType(convergenceBundle);
  if (call.getNumOperandBundles() > tokens || isa<llvm::CallBrInst>(call))
    return "a call of it has operand bundles, or is a callbr";
  if (entryToken(callee) ? tokens == 0 : tokens != 0 && hasConvergentCall(callee))
    return "only one of it and its call has a convergence token";
  return std::nullopt;
}

/// Inlines checked `calls`, given in program order, and then the calls in their bodies that `goesOn` accepts.
inline void inlineCalls(std::vector<CallBase *> calls, Rewriter &rewriter,
                        function_ref<bool(const CallBase &)> goesOn = nullptr) {
  // Last first: inlining moves the rest of the call's block, and this keeps that short.
  while (!calls.empty()) {
    CallBase &call = *calls.back();
    calls.pop_back();
    rewriter.noteChange(*call.getFunction(), /*cfg=*/true);
    llvm::InlineFunctionInfo made;
    if (llvm::InlineFunction(call, made, /*MergeAttributes=*/true).isSuccess() && goesOn)
      llvm::copy_if(made.InlinedCallSites, std::back_inserter(calls),
                    [&](const CallBase *inner) { return goesOn(*inner); });
  }
}

} // namespace irrewrite::detail

// Inlines functions away, after checking that it can.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/rewrite/rewriter.h"
#include "irrewrite/support/result.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace irrewrite {

inline constexpr uint64_t maxInlinedInstructions = 10'000'000;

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

/// Calls that have been checked, and whose callees together keep a module of `size` instructions within `limit`.
class InlineBudget {
public:
  InlineBudget(uint64_t size, uint64_t limit) : size(size), limit(limit) {}

  Objection admit(const CallBase &call, const CallNode &callee) {
    if (admits(call))
      return std::nullopt;
    auto [known, isNew] = callees.try_emplace(&callee);
    auto &[objection, calleeSize] = known->second;
    if (isNew)
      known->second = {checkInlinable(callee), instructionCount(*callee.function)};
    if (Objection first = objection ? objection : checkCallSite(call))
      return first;
    size += calleeSize;
    if (size > limit)
      return "the module would grow past " + std::to_string(limit) + " instructions";
    calls.insert(&call);
    return std::nullopt;
  }

  bool isExhausted() const { return size > limit; }
  bool admits(const Instruction &call) const { return calls.count(&call); }

private:
  DenseMap<const CallNode *, std::pair<Objection, uint64_t>> callees; ///< With each one's size.
  llvm::SmallPtrSet<const Instruction *, 8> calls;
  uint64_t size, limit;
};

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

/// Functions that are to be inlined into their callers and deleted.
class Inlining {
public:
  /// Takes `seeds`, and their callers up to but not including those that `stays` accepts.
  Inlining(Module &module, ArrayRef<Function *> seeds, function_ref<bool(const Function &)> stays) {
    llvm::SmallPtrSet<const Function *, 8> callers;
    SmallVector<Function *, 8> pending(seeds);
    while (!pending.empty()) {
      Function *function = pending.pop_back_val();
      if (stays(*function) || !members.insert(function).second)
        continue;
      for (Use &use : function->uses())
        if (CallBase *call = asDirectCall(use); call && callers.insert(call->getFunction()).second)
          pending.push_back(call->getFunction());
    }
    for (Function &function : module) {
      if (members.count(&function))
        inlined.push_back(&function);
      else if (callers.count(&function))
        hosts.push_back(&function);
    }
  }

  std::vector<Function *> inlined; ///< In module order.
  std::vector<Function *> hosts;   ///< The functions that stay and take them in.

  /// One refusal for each function that cannot be inlined everywhere.
  std::vector<Refusal> check() const {
    std::vector<Refusal> refusals;
    if (inlined.empty())
      return refusals;
    CallGraph graph(*inlined[0]->getParent(), [&](const Function &function) { return members.count(&function) != 0; });
    DenseMap<const CallNode *, uint64_t> sizes;
    for (const std::vector<CallNode *> &group : graph.calleesFirst())
      for (CallNode *node : group) {
        uint64_t size = node->function ? instructionCount(*node->function) : 0;
        for (const CallNode *callee : node->callees)
          size = llvm::SaturatingAdd(size, sizes.lookup(callee));
        sizes[node] = size;
      }
    // A host takes on the personality and the collector of what it takes in.
    auto firstThat = [&](bool (Function::*has)() const) {
      auto found = llvm::find_if(inlined, std::mem_fn(has));
      return found == inlined.end() ? inlined[0] : *found;
    };
    std::array models{firstThat(&Function::hasPersonalityFn), firstThat(&Function::hasGC)};
    auto fitsAll = [&](const Function *function) {
      return llvm::all_of(models, [&](const Function *model) { return canShareBody(*model, *function); });
    };
    bool fitHosts = llvm::all_of(hosts, fitsAll);
    for (Function *function : inlined) {
      if (const CallNode *node = graph.find(*function); Objection objection = check(*node, sizes[node]))
        refusals.push_back({function, *objection});
      else if ((function->hasPersonalityFn() || function->hasGC()) && !(fitHosts && fitsAll(function)))
        refusals.push_back(
            {function, "another function that is inlined, or takes one in, has another personality or collector"});
    }
    return refusals;
  }

  void apply(Rewriter &rewriter) const {
    auto isOurs = [&](const CallBase &call) { return members.count(call.getCalledFunction()) != 0; };
    std::vector<CallBase *> calls;
    for (Function *host : hosts)
      for (Value *call : instructionsOfKind<CallBase>(*host))
        if (isOurs(*cast<CallBase>(call)))
          calls.push_back(cast<CallBase>(call));
    inlineCalls(std::move(calls), rewriter, isOurs);
    rewriter.eraseGlobals(std::vector<llvm::GlobalValue *>(inlined.begin(), inlined.end()));
  }

private:
  static Objection check(const CallNode &node, uint64_t size) {
    Function &function = *node.function;
    if (isAddressTaken(function))
      return "its address is taken";
    if (Objection objection = checkInlinable(node))
      return objection;
    if (!function.isDiscardableIfUnused() && llvm::none_of(function.uses(), asDirectCall))
      return "it is exported, and nothing here calls it";
    if (size > maxInlinedInstructions)
      return "it would grow past " + std::to_string(maxInlinedInstructions) + " instructions";
    for (const Use &use : function.uses())
      if (Objection objection = asDirectCall(use) ? checkCallSite(*asDirectCall(use)) : std::nullopt)
        return objection;
    return std::nullopt;
  }

  llvm::SmallPtrSet<const Function *, 8> members;
};

} // namespace irrewrite

// A function that uses slots but has no way to the table is inlined into the entry points, and deleted.
#pragma once

#include "irrewrite/rewrite/inlining.h"

namespace irrewrite::detail::slot_table {

inline constexpr uint64_t maxInlinedInstructions = 10'000'000;

/// Functions that are to be inlined into their callers and deleted.
class InlinedHelpers {
public:
  /// Takes `seeds`, and their callers up to but not including those that `stays` accepts.
  InlinedHelpers(Module &module, ArrayRef<Function *> seeds, function_ref<bool(const Function &)> stays) {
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
      forEachInstruction<CallBase>(*host, [&](CallBase &call) {
        if (isOurs(call))
          calls.push_back(&call);
      });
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

} // namespace irrewrite::detail::slot_table

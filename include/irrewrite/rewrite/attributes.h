// Attributes that a rewrite makes untrue. With a stale `memory(none)`, the optimiser deletes a caller's store, and with
// a stale `amdgpu-no-workitem-id-y`, the back end reads the constant 0.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/ir/effects.h"

namespace irrewrite::detail {

/// A run has one of these. It remembers what it has repaired, so it passes each function once for each effect.
class AttributeRepair {
public:
  /// Removes the attributes that deny `effects` from `function`, its call sites and its callers. Returns whether any
  /// attribute changed.
  bool allow(Function &function, unsigned effects) {
    bool changed = false;
    SmallVector<Function *, 8> pending{&function};
    auto repair = [&](auto &holder) {
      llvm::AttributeList attributes =
          attributesAllowing(effects, holder.getAttributes(), holder.arg_size(), holder.getContext());
      changed |= attributes != holder.getAttributes();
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
        forEachIndirectCall(*function.getParent(), repairCall);
    }
    return changed;
  }

  /// Call this before `function` is deleted, since a new function may get its address.
  void forget(const Function &function) { repaired.erase(&function); }

private:
  DenseMap<const Function *, unsigned> repaired;
  unsigned repairedInIndirectCalls = 0;
};

} // namespace irrewrite::detail

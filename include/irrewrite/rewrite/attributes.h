// Attributes that a rewrite makes untrue. With a stale `memory(none)`, the optimiser deletes a caller's store.
#pragma once

#include "irrewrite/pattern/call_graph.h"
#include "irrewrite/rewrite/rewriter.h"

#include <llvm/ADT/DenseSet.h>

namespace irrewrite {

/// Keep one for a whole run: it passes each function once.
class AttributeRepair {
public:
  /// `function` now accesses memory, its arguments or the target's state in ways that it did not. That holds for its
  /// call sites and its callers too.
  void hasNewEffects(Function &function, Rewriter &rewriter) {
    SmallVector<Function *, 8> pending{&function};
    auto repair = [&](auto &holder) {
      llvm::AttributeList attributes = weakened(holder.getAttributes(), holder.arg_size(), holder.getContext());
      if (attributes != holder.getAttributes())
        rewriter.noteGlobalChange();
      holder.setAttributes(attributes);
    };
    auto repairCall = [&](CallBase &call) {
      repair(call);
      pending.push_back(call.getFunction());
    };
    while (!pending.empty()) {
      Function &next = *pending.pop_back_val();
      if (!repaired.insert(&next).second)
        continue;
      repair(next);
      for (Use &use : next.uses())
        if (CallBase *call = asDirectCall(use))
          repairCall(*call);
      if (isAddressTaken(next) && !std::exchange(hasRepairedIndirectCalls, true))
        for (Function &any : rewriter.module())
          for (Instruction &instruction : llvm::instructions(any))
            if (auto *call = dyn_cast<CallBase>(&instruction);
                call && !call->getCalledFunction() && !call->isInlineAsm())
              repairCall(*call);
    }
  }

private:
  static llvm::AttributeList weakened(llvm::AttributeList attributes, size_t arguments, llvm::LLVMContext &context) {
    for (llvm::Attribute attribute : attributes.getFnAttrs())
      if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with("amdgpu-no-"))
        attributes = attributes.removeFnAttribute(context, attribute.getKindAsString());
    for (auto kind : {llvm::Attribute::Memory, llvm::Attribute::Speculatable})
      attributes = attributes.removeFnAttribute(context, kind);
    for (llvm::Attribute::AttrKind kind : compat::parameterAccessAttributes)
      for (unsigned argument = 0; argument < arguments; ++argument)
        attributes = attributes.removeParamAttribute(context, argument, kind);
    return attributes;
  }

  llvm::DenseSet<const Function *> repaired;
  bool hasRepairedIndirectCalls = false;
};

} // namespace irrewrite

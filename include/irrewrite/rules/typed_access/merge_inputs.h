// What flows into a phi or select of addresses, for a question that stops too early to need a web.
#pragma once

#include "irrewrite/support/llvm.h"

#include <llvm/ADT/SetVector.h>

namespace irrewrite::detail::typed_access {

/// Visits what flows into `address` through merges that are not in `seen`, until `visit` returns true.
template <class Visit> void forEachMergeInput(Value &address, llvm::SmallSetVector<Value *, 8> &seen, Visit visit) {
  SmallVector<Value *, 8> pending{&address};
  while (!pending.empty()) {
    Value *next = pending.pop_back_val();
    if (visit(*next))
      return;
    if (isa<PHINode, SelectInst>(next) && seen.insert(next))
      for (Value *operand : llvm::reverse(cast<Instruction>(next)->operands()))
        if (operand->getType()->isPointerTy())
          pending.push_back(operand);
  }
}

} // namespace irrewrite::detail::typed_access

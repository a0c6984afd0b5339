// The frame around each rewrite: it hands a rule the Rewriter, and tidies up when the rule is done.
#pragma once

#include "irrewrite/rewrite/rewriter.h"
#include "irrewrite/rewrite/spirv_casts.h"

namespace irrewrite::detail {

class RewriteDriver {
public:
  explicit RewriteDriver(Module &module) : journal(module), rewriter(journal) {}

  Journal journal;

  /// Runs `apply` as one rewrite, erases what it left dead, and says what it did.
  const Changes &perform(function_ref<void(Rewriter &)> apply) {
    journal.begin();
    apply(rewriter);
    journal.stopWatching();
    if (std::exchange(journal.mayJoinCasts, false))
      separateCasts(journal.current.created, rewriter);
    rewriter.builder().ClearInsertionPoint();
    journal.finish();
    for (Instruction *made : journal.current.created)
      if (!isErased(*made))
        repairAttributesFor(*made);
    return journal.current;
  }

private:
  void repairAttributesFor(Instruction &made) {
    if (auto *call = dyn_cast<CallBase>(&made)) {
      if (call->getFunction()->hasFnAttribute(llvm::Attribute::StrictFP))
        call->addFnAttr(llvm::Attribute::StrictFP);
      rewriter.noteNewEffects(*made.getFunction(), effectsOfCall(*call));
    } else if (isa<llvm::AddrSpaceCastInst>(made)) {
      rewriter.noteNewEffects(*made.getFunction(), Effect::ReadTargetState);
    } else if (made.isIntDivRem() && !llvm::isSafeToSpeculativelyExecute(&made)) {
      rewriter.noteNewEffects(*made.getFunction(), Effect::Trap);
    }
  }

  Rewriter rewriter;
};

} // namespace irrewrite::detail

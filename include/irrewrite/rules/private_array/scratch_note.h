// The note in which a module says how much of each lane's scratch memory is taken, so that other rules and later runs
// stay clear of it.
//
//   !irrewrite.scratch = !{!0}
//   !0 = !{i64 48}                or, once code has that number in it,     !0 = !{i64 48, !"stride"}
#pragma once

#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite::detail::private_array {

struct ScratchNote {
  uint64_t bytesPerLane = 0;
  bool isStride = false; ///< The hardware threads lie that far apart, so it cannot grow.

  /// Linking two modules puts their notes side by side.
  static ScratchNote of(const Module &module) {
    ScratchNote all;
    if (const llvm::NamedMDNode *notes = module.getNamedMetadata(name))
      for (const llvm::MDNode *note : notes->operands()) {
        const auto *bytes =
            note->getNumOperands() ? llvm::mdconst::dyn_extract_or_null<ConstantInt>(note->getOperand(0)) : nullptr;
        all.bytesPerLane = std::max(all.bytesPerLane, bytes ? bytes->getLimitedValue() : 0);
        all.isStride |= note->getNumOperands() > 1;
      }
    return all;
  }

  void write(Rewriter &rewriter) const {
    llvm::LLVMContext &context = rewriter.module().getContext();
    SmallVector<llvm::Metadata *, 2> fields{llvm::ConstantAsMetadata::get(rewriter.builder().getInt64(bytesPerLane))};
    if (isStride)
      fields.push_back(llvm::MDString::get(context, "stride"));
    rewriter.setNamedMetadata(name, llvm::MDNode::get(context, fields));
  }

  static constexpr const char *name = "irrewrite.scratch";
};

} // namespace irrewrite::detail::private_array

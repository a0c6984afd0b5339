// The note on a function that says which of its buffers no longer have the type that OpenCL's metadata names.
// It has an operand for each argument: a poison value of the buffer's new element type, or null.
//
//   define spir_kernel void @k(ptr addrspace(1) %image, i32 %n) !irrewrite.retyped !0
//   !0 = !{i8 poison, null}
#pragma once

#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite::detail::typed_access {

inline constexpr const char *retypedNote = "irrewrite.retyped";

inline Type *notedType(const Argument &buffer) {
  const Function &function = *buffer.getParent();
  const llvm::MDNode *note = function.hasMetadata() ? function.getMetadata(retypedNote) : nullptr;
  if (!note || note->getNumOperands() != function.arg_size())
    return nullptr;
  const auto *sample = llvm::mdconst::dyn_extract_or_null<Constant>(note->getOperand(buffer.getArgNo()));
  return sample ? sample->getType() : nullptr;
}

inline void noteType(Argument &buffer, Type *element, Rewriter &rewriter) {
  Function &function = *buffer.getParent();
  SmallVector<llvm::Metadata *, 8> samples;
  for (const Argument &argument : function.args()) {
    Type *type = &argument == &buffer ? element : notedType(argument);
    samples.push_back(type ? llvm::ConstantAsMetadata::get(PoisonValue::get(type)) : nullptr);
  }
  rewriter.setMetadata(function, retypedNote, llvm::MDNode::get(function.getContext(), samples));
}

} // namespace irrewrite::detail::typed_access

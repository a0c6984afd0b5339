// Gives an alloca or a global another type of the same size.
#pragma once

#include "irrewrite/pattern/layout.h"
#include "irrewrite/rewrite/rewriter.h"

#include <llvm/Analysis/ConstantFolding.h>

namespace irrewrite {

/// The bytes of `contents` at `part`. `contents` must need no relocation.
inline Constant *constantAt(Constant &contents, Piece part, const DataLayout &layout) {
  if (isa<llvm::UndefValue>(contents))
    return isa<PoisonValue>(contents) ? PoisonValue::get(part.type) : llvm::UndefValue::get(part.type);
  if (contents.isNullValue())
    return Constant::getNullValue(part.type);
  if (!part.type->isAggregateType()) {
    Constant *leaf = llvm::ConstantFoldLoadFromConst(&contents, part.type, APInt(64, part.offset), layout);
    return leaf ? leaf : Constant::getNullValue(part.type);
  }
  std::vector<Constant *> children;
  for (uint64_t index = 0; index < childCount(part.type); ++index) {
    Piece child = childOf(part.type, index, layout);
    children.push_back(constantAt(contents, {part.offset + child.offset, child.type}, layout));
  }
  if (auto *record = dyn_cast<StructType>(part.type))
    return llvm::ConstantStruct::get(record, children);
  return llvm::ConstantArray::get(cast<ArrayType>(part.type), children);
}

/// A global is replaced, so this is for module rules.
inline void retypeObject(Value &object, Type *type, Rewriter &rewriter) {
  if (auto *global = dyn_cast<GlobalVariable>(&object)) {
    rewriter.replaceGlobal(*global, type, constantAt(*global->getInitializer(), {0, type}, rewriter.layout()));
    return;
  }
  auto &variable = cast<AllocaInst>(object);
  rewriter.setOperand(variable.getOperandUse(0), rewriter.builder().getInt32(1));
  variable.setAllocatedType(type);
}

} // namespace irrewrite

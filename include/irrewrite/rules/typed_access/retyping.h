// Gives an alloca or a global another type of the same size.
#pragma once

#include "irrewrite/memory/pieces.h"

#include <llvm/ADT/Sequence.h>

namespace irrewrite::detail::typed_access {

/// Whether `contents` is numbers alone, which can be cut up in any way. LLVM does not fold the bits of a ppc_fp128.
inline bool isPlainData(const Constant &contents) {
  return (isa<llvm::ConstantData>(contents) && !contents.getType()->getScalarType()->isPPC_FP128Ty()) ||
         (isa<llvm::ConstantAggregate>(contents) && llvm::all_of(contents.operand_values(), [](const Value *part) {
            return isPlainData(*cast<Constant>(part));
          }));
}

inline bool canRetype(const Value &object) {
  if (const auto *variable = dyn_cast<AllocaInst>(&object))
    return isa<ConstantInt>(variable->getArraySize()) && !checkLayout(variable->getAllocatedType()) &&
           !variable->isUsedWithInAlloca() && !variable->isSwiftError();
  const auto *global = dyn_cast<GlobalVariable>(&object);
  return global && global->hasLocalLinkage() && !checkLayout(global->getValueType()) &&
         isPlainData(*global->getInitializer());
}

/// Puts the leaves of `contents`, which lies at `offset`, that overlap the bytes from `begin` to `end`.
inline void putOverlapping(Constant &contents, uint64_t offset, uint64_t begin, uint64_t end, Pieces &bytes,
                           const DataLayout &layout) {
  Type *type = contents.getType();
  if (contents.isNullValue() || isa<llvm::UndefValue>(contents) || begin >= offset + allocSize(type, layout))
    return;
  if (!type->isAggregateType())
    return bytes.put(offset, &contents);
  auto startOf = [&](uint64_t index) { return offset + childOf(type, index, layout).offset; };
  auto indices = llvm::seq<uint64_t>(1, std::max<uint64_t>(childCount(type), 1));
  uint64_t first =
      llvm::partition_point(indices, [&](uint64_t index) { return startOf(index) <= begin; }) - indices.begin();
  for (uint64_t index = first; index < childCount(type) && startOf(index) < end; ++index)
    putOverlapping(*contents.getAggregateElement(index), startOf(index), begin, end, bytes, layout);
}

/// The bytes of the plain data `contents` at `part`. LLVM's ConstantFoldLoadFromConst gives up on wide and odd types.
inline Constant *constantAt(Constant &contents, Piece part, Rewriter &rewriter) {
  const DataLayout &layout = rewriter.layout();
  if (isa<llvm::UndefValue>(contents))
    return isa<PoisonValue>(contents) ? PoisonValue::get(part.type) : llvm::UndefValue::get(part.type);
  if (contents.isNullValue())
    return Constant::getNullValue(part.type);
  if (!part.type->isAggregateType()) {
    Pieces bytes(rewriter);
    if (!part.type->isTargetExtTy())
      putOverlapping(contents, 0, part.offset, part.offset + storeSize(part.type, layout), bytes, layout);
    return cast<Constant>(bytes.get(part));
  }
  std::vector<Constant *> children;
  for (uint64_t index = 0; index < childCount(part.type); ++index) {
    Piece child = childOf(part.type, index, layout);
    children.push_back(constantAt(contents, {part.offset + child.offset, child.type}, rewriter));
  }
  if (auto *record = dyn_cast<StructType>(part.type))
    return llvm::ConstantStruct::get(record, children);
  return llvm::ConstantArray::get(cast<ArrayType>(part.type), children);
}

/// For module rules.
inline void retypeObject(Value &object, Type *type, Rewriter &rewriter) {
  if (auto *global = dyn_cast<GlobalVariable>(&object))
    rewriter.setContents(*global, constantAt(*global->getInitializer(), {0, type}, rewriter));
  else
    rewriter.setAllocatedType(cast<AllocaInst>(object), type);
}

} // namespace irrewrite::detail::typed_access

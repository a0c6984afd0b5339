// The parts of loads, stores, atomics and block operations, whichever of them an instruction is.
#pragma once

#include "irrewrite/support/llvm.h"

#include <llvm/IR/IntrinsicInst.h>

namespace irrewrite::detail {

/// The type that a load, a store or an atomic moves.
inline Type *accessedType(const Instruction &access) {
  return isa<LoadInst>(access) ? access.getType() : access.getOperand(isa<StoreInst>(access) ? 0 : 1)->getType();
}

inline Align accessAlign(Instruction &access) {
  if (const auto *update = dyn_cast<llvm::AtomicRMWInst>(&access))
    return update->getAlign();
  if (const auto *exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&access))
    return exchange->getAlign();
  return llvm::getLoadStoreAlignment(&access);
}

/// The ordering of a load, a store or an atomicrmw.
inline llvm::AtomicOrdering orderingOf(const Instruction &access) {
  if (const auto *update = dyn_cast<llvm::AtomicRMWInst>(&access))
    return update->getOrdering();
  return isa<LoadInst>(access) ? cast<LoadInst>(access).getOrdering() : cast<StoreInst>(access).getOrdering();
}

/// The address operand of a load, a store or an atomic.
inline Use &addressOperand(Instruction &access) { return access.getOperandUse(isa<StoreInst>(access) ? 1 : 0); }

inline llvm::MemIntrinsic *asBlockOperation(Value &value) {
  return isa<llvm::MemSetInst, llvm::MemTransferInst>(value) ? &cast<llvm::MemIntrinsic>(value) : nullptr;
}

inline std::optional<uint64_t> constantLength(const llvm::MemIntrinsic &operation) {
  const auto *length = dyn_cast<ConstantInt>(operation.getLength());
  return length ? std::optional(length->getLimitedValue()) : std::nullopt;
}

} // namespace irrewrite::detail

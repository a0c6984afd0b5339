// What loads, stores, atomics and block operations do with their addresses.
#pragma once

#include "irrewrite/support/llvm.h"

namespace irrewrite {

/// Whether `use` is an address that its user writes to.
inline bool isWrittenThrough(const Use &use) {
  if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::AnyMemIntrinsic>(use.getUser()))
    return use.getOperandNo() == 0;
  return isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1;
}

/// Whether `use` is an address that its user reads from or writes to.
inline bool isAccessedThrough(const Use &use) {
  return isWrittenThrough(use) || isa<LoadInst>(use.getUser()) ||
         (isa<llvm::AnyMemTransferInst>(use.getUser()) && use.getOperandNo() == 1);
}

/// Whether `instruction` only says something of its operands, and can go when they do.
inline bool isMarker(const Instruction &instruction) {
  return instruction.isLifetimeStartOrEnd() || isa<llvm::AssumeInst>(instruction);
}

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

inline Value *accessedAddress(Instruction &access) { return access.getOperand(isa<StoreInst>(access) ? 1 : 0); }

inline llvm::MemIntrinsic *asBlockOperation(Value &value) {
  return isa<llvm::MemSetInst, llvm::MemTransferInst>(value) ? &cast<llvm::MemIntrinsic>(value) : nullptr;
}

inline std::optional<uint64_t> constantLength(const llvm::MemIntrinsic &operation) {
  const auto *length = dyn_cast<ConstantInt>(operation.getLength());
  return length ? std::optional(length->getLimitedValue()) : std::nullopt;
}

} // namespace irrewrite

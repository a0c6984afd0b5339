// Loads and stores that stand in for an existing one, or for part of it.
#pragma once

#include "irrewrite/ir/targets.h"
#include "irrewrite/memory/memory_use.h"
#include "irrewrite/memory/pieces.h"

namespace irrewrite::detail {

/// Copies the metadata that stays true when an access is split or retyped. `!range`, `!nonnull`, `!noundef` and their
/// like describe the old value, and `!tbaa` its type.
inline void copyAccessMetadata(const Instruction &from, Instruction &to) {
  if (!from.hasMetadataOtherThanDebugLoc())
    return;
  using Kinds = llvm::LLVMContext;
  for (unsigned kind : {Kinds::MD_nontemporal, Kinds::MD_alias_scope, Kinds::MD_noalias, Kinds::MD_access_group,
                        Kinds::MD_mem_parallel_loop_access})
    to.setMetadata(kind, from.getMetadata(kind));
  if (isa<LoadInst>(to))
    to.setMetadata(Kinds::MD_invariant_load, from.getMetadata(Kinds::MD_invariant_load));
  // Without it, a debugger takes the variable's memory for out of date.
  if (isa<StoreInst>(to))
    to.setMetadata(Kinds::MD_DIAssignID, from.getMetadata(Kinds::MD_DIAssignID));
  // What these say of the memory or its ordering holds for every part of it.
  for (StringRef kind : {"mmra", "noalias.addrspace"})
    to.setMetadata(kind, from.getMetadata(kind));
  for (StringRef kind : targetAccessMetadata)
    to.setMetadata(kind, from.getMetadata(kind));
}

/// Copies what the metadata of a load says of its value, if `to` loads the same type.
inline void copyValueMetadata(const LoadInst &from, LoadInst &to) {
  using Kinds = llvm::LLVMContext;
  if (from.getType() == to.getType())
    for (unsigned kind : {Kinds::MD_range, Kinds::MD_nonnull, Kinds::MD_noundef, Kinds::MD_align,
                          Kinds::MD_dereferenceable, Kinds::MD_dereferenceable_or_null})
      to.setMetadata(kind, from.getMetadata(kind));
}

} // namespace irrewrite::detail

namespace irrewrite {

/// One side of a load, a store or a block operation, from which accesses to its parts are made.
class Access {
public:
  /// `address` is that of a load or a store, or one side of a block operation.
  explicit Access(Use &address)
      : original(userOf(address)), pointer(address.get()), align(memory::MemoryUse::alignmentOf(address)),
        isVolatile(original.isVolatile()) {
    if (original.isAtomic()) {
      ordering = detail::orderingOf(original);
      scope = *llvm::getAtomicSyncScopeID(&original);
    }
  }

  /// `original` is a load or a store.
  explicit Access(Instruction &original) : Access(detail::addressOperand(original)) {}

  /// The destination (operand 0) or the source (operand 1) of a block operation.
  Access(llvm::MemIntrinsic &original, unsigned operand) : Access(original.getArgOperandUse(operand)) {}

  Instruction &original;
  Value *pointer = nullptr;
  Align align;
  bool isVolatile = false;
  llvm::AtomicOrdering ordering = llvm::AtomicOrdering::NotAtomic;
  llvm::SyncScope::ID scope = llvm::SyncScope::System;
  /// It touches bytes that the original did not, so nothing that its metadata says of aliases or writes holds.
  bool isWider = false;

  /// The same access at another address.
  Access at(Value *address, Align known) const {
    Access moved = *this;
    moved.pointer = address;
    moved.align = known;
    return moved;
  }

  /// `offset` bytes further on, a multiple of `step`. Those bytes are accessed, so the address does not wrap, and it
  /// is in bounds unless the access is volatile.
  Access further(Value *offset, uint64_t step, Rewriter &rewriter) const {
    return at(detail::compat::createByteGep(rewriter.builder(), pointer, offset, !isVolatile),
              llvm::commonAlignment(align, step));
  }

  Access further(uint64_t offset, Rewriter &rewriter) const {
    if (offset == 0)
      return *this;
    return further(ConstantInt::get(rewriter.layout().getIndexType(pointer->getType()), offset), offset, rewriter);
  }

  LoadInst *load(Type *type, Rewriter &rewriter) const {
    return finish(rewriter.builder().CreateAlignedLoad(type, pointer, align, isVolatile));
  }

  StoreInst *store(Value *value, Rewriter &rewriter) const {
    return finish(rewriter.builder().CreateAlignedStore(value, pointer, align, isVolatile));
  }

  /// In the order of `cover`, which for volatile accesses is by address.
  void load(ArrayRef<Piece> cover, Pieces &bytes, Rewriter &rewriter) const {
    for (Piece piece : cover)
      bytes.putLoaded(piece.offset, further(piece.offset, rewriter).load(piece.type, rewriter));
  }

  void store(ArrayRef<Piece> cover, Pieces &bytes, Rewriter &rewriter) const {
    for (Piece piece : cover) {
      Value *value = bytes.get(piece);
      further(piece.offset, rewriter).store(value, rewriter);
    }
  }

private:
  template <class LoadOrStore> LoadOrStore *finish(LoadOrStore *access) const {
    access->setAtomic(ordering, scope);
    if (!isWider)
      detail::copyAccessMetadata(original, *access);
    return access;
  }
};

} // namespace irrewrite

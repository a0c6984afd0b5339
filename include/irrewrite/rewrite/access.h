// Loads and stores that stand in for an existing one, or for part of it.
#pragma once

#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite {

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
  // What these say of the memory or its ordering holds for every part of it.
  for (const char *kind : {"mmra", "noalias.addrspace", "amdgpu.noclobber", "amdgpu.last.use"})
    to.setMetadata(kind, from.getMetadata(kind));
}

/// What an access asks of memory, apart from its address and type.
class Access {
public:
  explicit Access(Instruction &original) : original(original) {
    if (auto *load = dyn_cast<LoadInst>(&original))
      describe(*load);
    else
      describe(cast<StoreInst>(original));
  }

  Instruction &original;
  Value *pointer = nullptr;
  Align align;
  bool isVolatile = false;
  llvm::AtomicOrdering ordering = llvm::AtomicOrdering::NotAtomic;
  llvm::SyncScope::ID scope = llvm::SyncScope::System;

  LoadInst *loadInstead(Type *type, Rewriter &rewriter) const {
    LoadInst *load = rewriter.builder().CreateAlignedLoad(type, pointer, align, isVolatile);
    load->setAtomic(ordering, scope);
    copyAccessMetadata(original, *load);
    return load;
  }

  StoreInst *storeInstead(Value *value, Rewriter &rewriter) const {
    StoreInst *store = rewriter.builder().CreateAlignedStore(value, pointer, align, isVolatile);
    store->setAtomic(ordering, scope);
    copyAccessMetadata(original, *store);
    return store;
  }

private:
  template <class LoadOrStore> void describe(LoadOrStore &access) {
    pointer = access.getPointerOperand();
    align = access.getAlign();
    isVolatile = access.isVolatile();
    ordering = access.getOrdering();
    scope = access.getSyncScopeID();
  }
};

} // namespace irrewrite

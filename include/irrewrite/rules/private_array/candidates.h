// The webs of private arrays, in either mode.
#pragma once

#include "irrewrite/memory/storage.h"

namespace irrewrite::detail::private_array {

/// The alloca whose addresses `web` has.
inline AllocaInst &arrayOf(const Web &web) { return *cast<AllocaInst>(web.seed); }

inline Objection checkSize(const AllocaInst &array, uint64_t maxBytes, const DataLayout &layout) {
  if (!isa<ConstantInt>(array.getArraySize()))
    return "its size is unknown: its length is a run-time value";
  if (Objection objection = checkLayout(array.getAllocatedType()))
    return "its size is unknown: " + *objection;
  if (uint64_t size = allocaSize(array, layout); size > maxBytes)
    return "its size, " + std::to_string(size) + " bytes, is over max_bytes, " + std::to_string(maxBytes);
  return std::nullopt;
}

/// One web for each of `allocas`, so that each gets its own refusal. An alloca that is too large, or whose addresses
/// belong to an earlier alloca's web, gets a web with nothing but a blocker.
inline std::vector<Web> findArrays(Function &function, ArrayRef<Value *> allocas, uint64_t maxBytes,
                                   const StorageShape &shape) {
  auto check = [&, &layout = function.getParent()->getDataLayout()](Value *array) {
    return checkSize(*cast<AllocaInst>(array), maxBytes, layout);
  };
  SmallVector<Value *, 8> sized;
  llvm::copy_if(allocas, std::back_inserter(sized), std::not_fn(check));
  std::vector<Web> found = findWebs(function, sized, shape);
  if (found.size() == allocas.size())
    return found;
  std::vector<Web> webs(allocas.size());
  auto next = found.begin();
  for (auto [array, web] : llvm::zip(allocas, webs)) {
    if (next != found.end() && next->seed == array) {
      web = std::move(*next++);
    } else {
      web.seed = array;
      web.blocker = Refusal{array, check(array).value_or(mergesObjects)};
    }
  }
  return webs;
}

} // namespace irrewrite::detail::private_array

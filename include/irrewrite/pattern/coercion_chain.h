// A run of casts, back to its origin, and which bits survive it.
//
//   %t = trunc i32 %w to i24
//   %v = bitcast i24 %t to <3 x i8>      origin %w; its low 24 bits survive
#pragma once

#include "irrewrite/ir/cycles.h"

namespace irrewrite {

struct CoercionChain {
  Value *origin = nullptr;
  /// With both ends read as integers, this many low bits of the value are those of `origin`.
  uint64_t survivingBits = 0;
  SmallVector<llvm::CastInst *, 4> casts; ///< From the value back towards `origin`.
};

/// Follows `value` back through bitcasts, and scalar truncations and extensions. It stops at the first value of type
/// `until`, if one is given.
inline CoercionChain coercionChain(Value &value, const Type *until = nullptr) {
  auto bitsOf = [](const Value &of) { return of.getType()->getPrimitiveSizeInBits().getKnownMinValue(); };
  CoercionChain chain{&value, bitsOf(value), {}};
  while (auto *link = dyn_cast<llvm::CastInst>(chain.origin)) {
    bool resizes = isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(link) && link->getType()->isIntegerTy();
    if (link->getType() == until || detail::closesCycle(chain.casts, *link) ||
        !(resizes || isa<llvm::BitCastInst>(link)))
      break;
    chain.casts.push_back(link);
    chain.origin = link->getOperand(0);
    chain.survivingBits = std::min(chain.survivingBits, bitsOf(*chain.origin));
  }
  return chain;
}

} // namespace irrewrite

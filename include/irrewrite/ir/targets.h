// What particular targets need the engine to know, as data.
//
// These facts are not keys of a rule set. A user's own set is wrong without them, so they follow from the module.
#pragma once

#include "irrewrite/support/compat.h"

#include <array>

namespace irrewrite::detail {

/// A pointer that is a buffer's descriptor above an offset into the buffer. The descriptor begins with an address.
struct BufferPointerLayout {
  unsigned bits;
  unsigned offsetBits;
  unsigned addressBits; ///< The low bits of the descriptor's address that every processor of the target has.
};

struct TargetFacts {
  /// The address space that has windows onto the others. Where there is one, any two others are separate memories.
  std::optional<unsigned> genericSpace = {};
  /// Spaces whose pointers are integral, but count from a base that the program cannot read.
  SmallVector<unsigned, 3> segmentSpaces = {};
  std::optional<BufferPointerLayout> bufferPointer = {};
  /// Whether `icmp ugt` orders two non-integral pointers of one space by their addresses.
  bool ordersNonIntegralPointers = true;
};

inline TargetFacts targetFactsOf(const Module &module) {
  const llvm::Triple &triple = llvm::Triple(module.getTargetTriple());
  if (compat::isSpir(module))
    return {/*genericSpace=*/4};
  if (triple.isNVPTX())
    return {/*genericSpace=*/0};
  if (triple.isX86())
    return {std::nullopt, /*segmentSpaces=*/{256, 257, 258}};
  // Its descriptors other than the buffer pointer have an index and a stride, so their bits say nothing of an order.
  if (triple.isAMDGCN())
    return {std::nullopt, {}, BufferPointerLayout{160, 32, 48}, /*ordersNonIntegralPointers=*/false};
  return {};
}

/// The beginnings of the string attributes that let a back end leave out one of a function's hardware inputs.
inline constexpr std::array<llvm::StringLiteral, 2> omittedInputAttributes{"amdgpu-no-", "amdgpu-agpr-alloc"};

/// Targets' metadata that says something of the memory that an access touches, and so holds for any part of it.
inline constexpr std::array<llvm::StringLiteral, 2> targetAccessMetadata{"amdgpu.noclobber", "amdgpu.last.use"};

} // namespace irrewrite::detail

// The rule sets of rules/, built in.
#pragma once

#include "irrewrite/support/compat.h"

namespace irrewrite::detail {

struct ShippedSet {
  StringRef name;
  StringRef json;
};

inline std::vector<ShippedSet> shippedSets() {
  return {
#include "irrewrite/config/shipped_sets.inc"
  };
}

/// The name of the shipped set for a target, if it has one.
inline std::optional<StringRef> defaultSetFor(const llvm::Triple &triple) {
  if (triple.getArch() == llvm::Triple::amdgcn)
    return "amdgpu";
  if (triple.getOSName().starts_with("vulkan"))
    return "vulkan";
  if (triple.isSPIR() || triple.isSPIRV())
    return "intel-private";
  if (triple.getArchName().starts_with("air64"))
    return "julia-metal";
  return std::nullopt;
}

} // namespace irrewrite::detail

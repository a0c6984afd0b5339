// LLVM's verifier, as an objection.
#pragma once

#include "irrewrite/support/result.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

namespace irrewrite::detail {

/// What LLVM's verifier has against `only`, or without that, against the whole module.
inline Objection checkValid(const Module &module, const Function *only = nullptr) {
  std::string complaints;
  llvm::raw_string_ostream out(complaints);
  if (only ? llvm::verifyFunction(*only, &out) : llvm::verifyModule(module, &out))
    return StringRef(complaints).take_front(2000).rtrim().str();
  return std::nullopt;
}

} // namespace irrewrite::detail

// What observers and the driver are told of a rewrite.
#pragma once

#include "irrewrite/support/llvm.h"

#include <llvm/ADT/SetVector.h>

namespace irrewrite {

/// What one rewrite did.
struct Changes {
  std::vector<Instruction *> created; ///< In order of creation. Some may have been erased again.
  std::vector<Instruction *> touched; ///< Older instructions that may match anew, in no particular order.
  llvm::SmallSetVector<Function *, 2> functions;
  llvm::DebugLoc location; ///< Of the first instruction with one that was erased or changed.
  bool cfg = false;
  bool effects = false; ///< Code that has to do with memory or calls was made, changed or erased.
  bool globals = false; ///< Anything outside function bodies, other than new declarations.
};

} // namespace irrewrite

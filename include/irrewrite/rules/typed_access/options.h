// typed-access's keys.
#pragma once

#include "irrewrite/support/globs.h"

#include <map>

namespace irrewrite {

/// The element types of some functions' buffer arguments, by position.
struct ArgumentTypes {
  Globs functions;
  std::map<unsigned, std::string> types;
};

struct TypedAccessOptions {
  std::vector<unsigned> addressSpaces = {};      ///< Empty for all.
  std::vector<ArgumentTypes> argumentTypes = {}; ///< The first that names an argument counts.
  bool trustFields = false; ///< The host's language forbids an index to leave the array field that it starts in.

  bool isListed(const Value &value) const {
    return value.getType()->isPtrOrPtrVectorTy() &&
           (addressSpaces.empty() || llvm::is_contained(addressSpaces, value.getType()->getPointerAddressSpace()));
  }
};

} // namespace irrewrite

// Names as text, for messages.
#pragma once

#include "irrewrite/support/llvm.h"

#include <llvm/Support/JSON.h>

namespace irrewrite::detail {

inline std::string inQuotes(StringRef name) { return "'" + name.str() + "'"; }

/// Symbol and file names need not be UTF-8, and JSON must be.
inline std::string jsonText(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

/// The candidate that is fewest edits away from `name`, or "" if there is none.
template <class Names> std::string nearestName(StringRef name, const Names &candidates) {
  std::string nearest;
  unsigned fewest = ~0U;
  for (StringRef candidate : candidates) {
    unsigned edits = name.take_front(100).edit_distance(candidate);
    if (edits < fewest) {
      fewest = edits;
      nearest = candidate.str();
    }
  }
  return nearest;
}

template <class Names> std::string didYouMean(StringRef name, const Names &candidates) {
  std::string nearest = nearestName(name, candidates);
  return nearest.empty() ? "" : "; did you mean " + inQuotes(nearest) + "?";
}

} // namespace irrewrite::detail

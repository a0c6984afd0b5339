// slot-table's keys.
#pragma once

#include "irrewrite/rewrite/value_source.h"
#include "irrewrite/support/globs.h"

namespace irrewrite {

/// The word at `offset` in a slot or a runtime global.
struct TableEntry {
  std::string symbol;
  int64_t offset = 0;

  bool operator<(const TableEntry &other) const {
    return std::tie(symbol, offset) < std::tie(other.symbol, other.offset);
  }
};

struct SlotTableOptions {
  enum class LoadAs { Original, Word };

  std::vector<TableEntry> table = {};
  Globs slots = {};
  Globs runtimeGlobals = {};
  std::optional<ValueSource> base = {}; ///< Without it, a module that needs the table is refused.
  Globs entryPoints = {};               ///< Empty for the module's kernels, or else all exported functions.
  LoadAs loadAs = LoadAs::Original;
  bool isClosed = false; ///< The target links no data, so no load from a declared global may be left.
};

} // namespace irrewrite

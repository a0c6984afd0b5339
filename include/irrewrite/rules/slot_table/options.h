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
  ValueSource base = {};
  Globs entryPoints = {}; ///< Empty for all exported functions.
  LoadAs loadAs = LoadAs::Original;
};

} // namespace irrewrite

// The table's entries, which the loader fills.
#pragma once

#include "irrewrite/rules/slot_table/options.h"

#include <map>

namespace irrewrite::detail::slot_table {

class Manifest {
public:
  explicit Manifest(const std::vector<TableEntry> &leading) { addAll(leading); }

  template <class Entries> void addAll(const Entries &more) {
    for (const TableEntry &entry : more)
      if (indices.try_emplace(entry, entries.size()).second)
        entries.push_back(entry);
  }

  /// 0 for poison, or for another word that no load can reach.
  uint64_t indexOf(const Value &symbol, int64_t offset) const {
    auto found = indices.find({symbol.getName().str(), offset});
    return found == indices.end() ? 0 : found->second;
  }

  std::vector<TableEntry> entries;

private:
  std::map<TableEntry, uint64_t> indices;
};

} // namespace irrewrite::detail::slot_table

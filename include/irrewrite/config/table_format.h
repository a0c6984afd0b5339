// The `for` table of a rule in the rule language.
#pragma once

#include "irrewrite/config/format.h"
#include "irrewrite/language/texts.h"

namespace irrewrite::detail::language {

inline constexpr size_t maxTableRows = 10'000;

inline Objection checkRowCount(const JsonPlace &table, size_t count) {
  if (count > maxTableRows)
    return table.fail("the table has more than " + std::to_string(maxTableRows) + " rows");
  return std::nullopt;
}

inline Objection readCell(const JsonPlace &place, const std::string &name, Row &row) {
  if (!place.value.is_string() && !place.value.is_number())
    return place.expected("a string or a number");
  row.emplace_back(name, place.value.is_string() ? place.text() : place.value.dump());
  return std::nullopt;
}

/// `[{"op": "min"}, ...]` gives the rows listed.
inline Objection readRows(const JsonPlace &place, std::vector<Row> &rows) {
  if (Objection objection = checkRowCount(place, place.value.size()))
    return objection;
  for (size_t i = 0; i < place.value.size(); ++i) {
    JsonPlace listed = place.element(i);
    if (!listed.value.is_object())
      return listed.expected(R"(a row such as {"op": "min"})");
    Row &row = rows.emplace_back();
    for (const auto &[name, cell] : listed.members())
      if (Objection objection = readCell(listed.member(name, cell), name, row))
        return objection;
  }
  return std::nullopt;
}

/// `{"op": ["min", "max"], ...}` gives a row for every combination.
inline Objection readColumns(const JsonPlace &place, std::vector<Row> &rows) {
  rows.emplace_back();
  for (const auto &[name, cells] : place.members()) {
    JsonPlace column = place.member(name, cells);
    if (!cells.is_array() || cells.empty())
      return column.expected("a list of texts");
    if (Objection objection = checkRowCount(place, rows.size() * cells.size()))
      return objection;
    for (const Row &start : std::exchange(rows, {}))
      for (size_t i = 0; i < cells.size(); ++i)
        if (Objection objection = readCell(column.element(i), name, rows.emplace_back(start)))
          return objection;
  }
  return std::nullopt;
}

inline Format<std::vector<Row>> forTableFormat() {
  return {
      "a table: an object of lists, or a list of rows", [] { return schemaOfType(Json::array({"object", "array"})); },
      [](const JsonPlace &place, std::vector<Row> &rows) {
        if (!place.value.is_structured() || place.value.empty())
          return place.expected(R"(an object such as {"op": ["min", "max"]}, or a list of rows such as {"op": "min"})");
        return place.value.is_array() ? readRows(place, rows) : readColumns(place, rows);
      }};
}

} // namespace irrewrite::detail::language

// A rule's texts as JSON has them: tables that multiply them, and errors that point into them.
#pragma once

#include "irrewrite/config/format.h"
#include "irrewrite/language/scanner.h"

#include <llvm/ADT/StringSet.h>

#include <list>

namespace irrewrite::language {

/// One row of a `for` table: each name with its text.
using Row = std::vector<std::pair<std::string, std::string>>;

inline constexpr size_t maxTableRows = 10'000;

inline bool readCell(const JsonPlace &place, const std::string &name, Row &row) {
  if (!place.value.is_string() && !place.value.is_number())
    return place.expected("a string or a number");
  row.emplace_back(name, place.value.is_string() ? place.text() : place.value.dump());
  return true;
}

/// `{"op": ["min", "max"]}` gives every combination, and `[{"op": "min"}, ...]` the rows listed.
inline bool readTable(const JsonPlace &place, std::vector<Row> &rows) {
  const char *expectation = R"(an object such as {"op": ["min", "max"]}, or a list of rows such as {"op": "min"})";
  if (!place.value.is_structured() || place.value.empty())
    return place.expected(expectation);
  auto tooManyRows = [&] { return place.fail("the table has more than " + std::to_string(maxTableRows) + " rows"); };
  if (place.value.is_array()) {
    if (place.value.size() > maxTableRows)
      return tooManyRows();
    for (size_t i = 0; i < place.value.size(); ++i) {
      JsonPlace listed = place.element(i);
      if (!listed.value.is_object())
        return listed.expected(R"(a row such as {"op": "min"})");
      Row &row = rows.emplace_back();
      for (const auto &[name, cell] : listed.members())
        if (!readCell(listed.member(name, cell), name, row))
          return false;
    }
    return true;
  }
  rows.emplace_back();
  for (const auto &[name, cells] : place.members()) {
    JsonPlace column = place.member(name, cells);
    if (!cells.is_array() || cells.empty())
      return column.expected("a list of texts");
    if (rows.size() * cells.size() > maxTableRows)
      return tooManyRows();
    for (const Row &start : std::exchange(rows, {}))
      for (size_t i = 0; i < cells.size(); ++i)
        if (!readCell(column.element(i), name, rows.emplace_back(start)))
          return false;
  }
  return true;
}

inline Format<std::vector<Row>> tableFormat() {
  return {"a table: an object of lists, or a list of rows", R"({"type": ["object", "array"]})", readTable};
}

/// Such as "[op=min]", from the first `columns`; empty without a table.
inline std::string nameOf(const Row &row, size_t columns = ~size_t{0}) {
  std::string name;
  for (const auto &[column, text] : ArrayRef(row).take_front(columns))
    name += (name.empty() ? "[" : ",") + column + "=" + text;
  return name.empty() ? name : name + "]";
}

/// How many leading columns tell the rows apart.
inline size_t columnsToName(ArrayRef<Row> rows) {
  for (size_t columns = 1;; ++columns) {
    llvm::StringSet<> names;
    if (llvm::all_of(
            rows, [&](const Row &row) { return names.insert(nameOf(row, columns)).second || row.size() <= columns; }))
      return columns;
  }
}

/// Hands out the texts of one instance of a rule, with `$name` replaced, and remembers where each came from.
class Texts {
public:
  explicit Texts(Row row) : row(std::move(row)) {}

  Row row;

  /// Calls `use(text, number)`. `part` and `key`, and `index` unless it is negative, are its path within the rule.
  template <class UseText>
  auto feed(Scope &scope, StringRef part, StringRef key, int index, StringRef text, UseText use) {
    unsigned number = origins.size();
    origins.push_back(
        {part.str(), key, index,
         text.contains('$') ? StringRef(substituted.emplace_back(substitute(text, number, scope))) : text});
    return use(origins.back().text, number);
  }

  /// Fails with the line of `mistake` and a caret under its place.
  bool fail(const JsonPlace &rule, StringRef name, const Mistake &mistake) const {
    const Origin &origin = origins[mistake.position.line];
    std::string path =
        origin.part + origin.key.str() + (origin.index < 0 ? "" : "[" + std::to_string(origin.index) + "]");
    size_t first = mistake.position.column > 160 ? mistake.position.column - 80 : 0;
    return rule.fail("in rule " + inQuotes(name.str() + nameOf(row)) + ", " + path + ": " + mistake.message + "\n  " +
                     origin.text.substr(first, 240).str() + "\n  " + std::string(mistake.position.column - first, ' ') +
                     "^");
  }

private:
  struct Origin {
    std::string part;
    StringRef key;
    int index;
    StringRef text;
  };

  std::string substitute(StringRef text, unsigned number, Scope &scope) const {
    std::string result;
    while (text.contains('$')) {
      result += text.split('$').first;
      text = text.split('$').second;
      bool isBraced = text.consume_front("{");
      StringRef name = text.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
      auto cell = llvm::find_if(llvm::reverse(row), [&](const auto &each) { return each.first == name; });
      if (cell == row.rend())
        scope.fail({number, static_cast<unsigned>(result.size())},
                   "no 'for' table has a column " + inQuotes(name) + didYouMean(name, llvm::make_first_range(row)));
      result += cell == row.rend() ? "$" + name.str() : cell->second;
      text = text.drop_front(name.size());
      if (isBraced)
        text.consume_front("}");
    }
    return result + text.str();
  }

  SmallVector<Origin, 8> origins;
  std::list<std::string> substituted;
};

} // namespace irrewrite::language

// A rule's texts as its author wrote them: tables that multiply them, and errors that point into them.
#pragma once

#include "irrewrite/language/scanner.h"

#include <llvm/ADT/StringSet.h>

#include <list>

namespace irrewrite::detail::language {

/// One row of a `for` table: each name with its text.
using Row = std::vector<std::pair<std::string, std::string>>;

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

  /// The message for `mistake` in the rule `name`, with its line and a caret under its place.
  std::string describe(StringRef name, const Mistake &mistake) const {
    const Origin &origin = origins[mistake.position.line];
    std::string path =
        origin.part + origin.key.str() + (origin.index < 0 ? "" : "[" + std::to_string(origin.index) + "]");
    size_t first = mistake.position.column > 160 ? mistake.position.column - 80 : 0;
    return "in rule " + inQuotes(name.str() + nameOf(row)) + ", " + path + ": " + mistake.message + "\n  " +
           origin.text.substr(first, 240).str() + "\n  " + std::string(mistake.position.column - first, ' ') + "^";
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

} // namespace irrewrite::detail::language

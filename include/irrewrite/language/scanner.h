// Reads the words and numbers of a rule's texts, and keeps its names and its first mistake.
#pragma once

#include "irrewrite/language/expression.h"
#include "irrewrite/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace irrewrite::detail::language {

struct Mistake {
  Position position;
  std::string message;
};

/// What all texts of one rule share.
struct Scope {
  static constexpr size_t maxLocals = 1024;

  std::vector<Local> locals;
  std::optional<Mistake> mistake;
  std::function<std::shared_ptr<const HostPredicate>(StringRef)> findPredicate;

  std::optional<LocalId> find(StringRef name) const {
    for (auto local = static_cast<LocalId>(locals.size()); local-- > 0;)
      if (locals[local].role != Local::Role::Constant && locals[local].name == name)
        return local;
    return std::nullopt;
  }

  LocalId add(StringRef name, Local::Role role) {
    locals.push_back({name.str(), role});
    return locals.size() - 1;
  }

  void fail(Position position, std::string message) {
    if (!mistake)
      mistake = {position, std::move(message)};
  }
};

/// After a mistake it finds nothing more, so that every loop over it ends.
class Scanner {
public:
  Scanner(StringRef text, unsigned line, Scope &scope)
      : scope(scope), text(text), rest(text.split(';').first.rtrim()), line(line) {
    skip(0);
  }

  Scope &scope;

  Position position() const {
    return {line,
            static_cast<unsigned>(rest.empty() ? text.split(';').first.rtrim().size() : rest.data() - text.data())};
  }
  bool atEnd() const { return rest.empty() || scope.mistake; }
  char peek(size_t ahead = 0) const { return ahead < rest.size() && !scope.mistake ? rest[ahead] : '\0'; }
  StringRef textFrom(Position start) const { return text.slice(start.column, position().column).rtrim(); }

  void expected(const llvm::Twine &what) { scope.fail(position(), ("expected " + what).str()); }

  bool isAt(StringRef symbol) const { return !scope.mistake && rest.starts_with(symbol); }

  bool accept(StringRef symbol) {
    if (!isAt(symbol))
      return false;
    skip(symbol.size());
    return true;
  }

  void expect(StringRef symbol) {
    if (!accept(symbol))
      expected(inQuotes(symbol));
  }

  void expectEnd() {
    if (!atEnd())
      expected("the end of the line");
  }

  /// Letters, digits, `_` and `.`, with a leading `%` if there is one. It stays unread.
  StringRef peekWord() const {
    size_t size = peek() == '%' ? 1 : 0;
    while (llvm::isAlnum(peek(size)) || peek(size) == '_' || (peek(size) == '.' && size))
      ++size;
    return rest.take_front(size);
  }

  StringRef take(size_t size) {
    StringRef taken = rest.take_front(size);
    skip(taken.size());
    return taken;
  }

  StringRef word() { return take(peekWord().size()); }
  bool acceptWord(StringRef wanted) { return peekWord() == wanted && accept(wanted); }

  /// Up to, and without, the first of `stops`.
  StringRef takeUntil(StringRef stops) { return scope.mistake ? "" : take(rest.find_first_of(stops)); }

  /// The length of the float literal that stands here, or 0.
  size_t floatLength() const {
    size_t size = peek() == '-' ? 1 : 0;
    if (StringRef name = rest.substr(size, 3); (name == "inf" || name == "nan") && !llvm::isAlnum(peek(size + 3)))
      return size + 3;
    size_t first = size;
    while (llvm::isDigit(peek(size)))
      ++size;
    if (size == first || (peek(size) != '.' && peek(size) != 'e'))
      return 0;
    while (llvm::isDigit(peek(size)) || peek(size) == '.' || peek(size) == 'e' ||
           ((peek(size) == '-' || peek(size) == '+') && peek(size - 1) == 'e'))
      ++size;
    return size;
  }

  unsigned smallNumber(StringRef what, unsigned least, unsigned most) {
    unsigned number = 0;
    if (peekWord().getAsInteger(10, number) || number < least || number > most) {
      expected(what + " from " + llvm::Twine(least) + " to " + llvm::Twine(most));
      return least;
    }
    word();
    return number;
  }

private:
  void skip(size_t size) {
    rest = rest.drop_front(size);
    while (!rest.empty() && llvm::isSpace(rest.front()))
      rest = rest.drop_front();
  }

  StringRef text, rest;
  unsigned line;
};

} // namespace irrewrite::detail::language

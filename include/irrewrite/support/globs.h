// Patterns for symbols' names.
#pragma once

#include "irrewrite/support/result.h"

#include <llvm/Support/GlobPattern.h>

namespace irrewrite {

/// A list of shell-style patterns.
class Globs {
public:
  Globs() = default;
  /// A pattern that is malformed matches only its own text; `add` reports it.
  Globs(std::initializer_list<StringRef> patterns) {
    for (StringRef pattern : patterns)
      add(pattern);
  }

  Objection add(StringRef pattern) {
    // GlobPattern points into its text, so the text must not move.
    auto glob = std::make_shared<Glob>();
    glob->text = pattern.str();
    globs.push_back(glob);
    llvm::Expected<llvm::GlobPattern> compiled = llvm::GlobPattern::create(glob->text);
    if (!compiled)
      return llvm::toString(compiled.takeError());
    glob->compiled = std::move(*compiled);
    return std::nullopt;
  }

  bool empty() const { return globs.empty(); }

  bool match(StringRef name) const {
    return llvm::any_of(
        globs, [&](const auto &glob) { return glob->text == name || (glob->compiled && glob->compiled->match(name)); });
  }

private:
  struct Glob {
    std::string text;
    std::optional<llvm::GlobPattern> compiled;
  };
  std::vector<std::shared_ptr<const Glob>> globs;
};

} // namespace irrewrite

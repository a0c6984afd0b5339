// A `match` and a `replace`, compiled: the pattern, the order of its types, and what must be frozen. This rule:
//
//   match     %r = mul %x, C
//   where     isPowerOf2(C)
//   replace   %r = shl %x, log2(C)
//
// becomes this program:
//
//   locals         0: the matched %r    1: %x    2: C    3: the new %r    4: log2(C)
//   nodes          mul(any, constant), which binds the locals 0 to 2
//   replaceTypes   3 has the type of 1, and 4 has the type of 3
//
// An Instance gives each local a value and a type. The prover gives each a solver's term instead.
#pragma once

#include "irrewrite/language/expression.h"
#include "irrewrite/pattern/node.h"

namespace irrewrite::detail::language {

struct Program {
  std::vector<Local> locals;
  std::vector<Line> match, replace;
  std::vector<Condition> conditions;
  std::vector<TypeFact> statedInMatch;
  std::vector<TypeFact> matchTypes, replaceTypes; ///< In the order to establish them in.
  std::vector<std::optional<Node>> nodes;         ///< For each local that `match` binds.
  /// The locals that `replace` reads more often than `match` does. Each read of an undef may see another value.
  SmallVector<LocalId, 2> frozen;
  std::string declare; ///< The attributes of callees that have to be declared.

  /// In a web rule: the old type and the new one. In `pack` and `unpack`, also `%in`.
  LocalId from = 0, to = 0, input = 0;
  /// In a step or a sink: each operand of the matched line that may be in the web, and the local that `replace` sees.
  SmallVector<std::pair<LocalId, LocalId>, 2> views;

  LocalId root() const { return match.back().result; }
  const Node &pattern() const { return *nodes[root()]; }

  /// In a step or a sink, `replace` sees in the new type what `match` has in the old.
  void typeViews(llvm::MutableArrayRef<Type *> types) const {
    for (auto [seen, view] : views)
      types[view] = types[seen] == types[from] ? types[to] : types[seen];
  }
};

/// The one of `lines` that gives `local`, or null.
inline const Line *lineOf(ArrayRef<Line> lines, LocalId local) {
  const Line *line = llvm::find_if(lines, [&](const Line &each) { return each.result == local; });
  return line == lines.end() ? nullptr : line;
}

/// The flags that `line` writes, and those that the matched lines in its `flags(...)` all have.
inline unsigned flagsToWrite(const Line &line, function_ref<unsigned(LocalId)> flagsOfMatched) {
  unsigned common = line.flagsFrom.empty() ? 0 : flagsFor(line.operation.opcode) & ~Flag::OfMemory;
  for (LocalId local : line.flagsFrom)
    common &= flagsOfMatched(local);
  return line.operation.flags | common;
}

/// The float `text`, rounded to `type`'s scalar, if that has room for it.
inline std::optional<llvm::APFloat> floatIn(const Type *type, StringRef text) {
  if (!type->isFPOrFPVectorTy())
    return std::nullopt;
  llvm::APFloat number(type->getScalarType()->getFltSemantics());
  auto status = llvm::expectedToOptional(number.convertFromString(text, llvm::APFloat::rmNearestTiesToEven));
  return status && !(*status & llvm::APFloat::opOverflow) ? std::optional(number) : std::nullopt;
}

} // namespace irrewrite::detail::language

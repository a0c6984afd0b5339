// Which rules a value concerns because of its type. Each rule is asked once for each type.
#pragma once

#include "irrewrite/strategy/rule_interface.h"

#include <array>

namespace irrewrite::detail {

class TypeDispatch {
public:
  explicit TypeDispatch(Context &context) : context(context) {}

  void add(unsigned number, const Rule &rule) { rules.emplace_back(number, &rule); }

  /// This is asked for every instruction, so a direct-mapped cache keeps it to one predictable branch.
  ArrayRef<unsigned> rulesFor(Type *type) {
    Recent &entry = recent[(reinterpret_cast<uintptr_t>(type) / 8) % recent.size()];
    if (LLVM_UNLIKELY(entry.type != type))
      entry = {type, findRulesFor(*type)};
    return entry.numbers;
  }

private:
  LLVM_ATTRIBUTE_NOINLINE ArrayRef<unsigned> findRulesFor(Type &type) {
    auto [entry, isNew] = byType.try_emplace(&type);
    if (isNew)
      for (auto [number, rule] : rules)
        if (rule->triggersOnType(type, context))
          entry->second.push_back(number);
    return entry->second;
  }

  struct Recent {
    Type *type = nullptr;
    ArrayRef<unsigned> numbers;
  };

  Context &context;
  std::vector<std::pair<unsigned, const Rule *>> rules;
  std::array<Recent, 512> recent;
  DenseMap<Type *, std::vector<unsigned>> byType;
};

} // namespace irrewrite::detail

// Formats for the parts of IR that rule sets name.
#pragma once

#include "irrewrite/config/format.h"
#include "irrewrite/pattern/layout.h"
#include "irrewrite/support/type_text.h"

namespace irrewrite::formats {

/// Checks a type's spelling. Whether a `%name` in it exists is known only when there is a module.
inline Objection checkType(const std::string &text) {
  llvm::LLVMContext context;
  Module module("", context);
  Result<Type *> type = parseTypeText(text, module);
  if (!type)
    return type.error();
  return StringRef(text).contains('%') ? std::nullopt : checkLayout(*type);
}

inline Format<std::string> type() { return checked(text("a type"), checkType); }

inline Format<std::vector<unsigned>> addressSpaces() { return nonEmptyList(integer(0, (1 << 24) - 1)); }

} // namespace irrewrite::formats

// Types as users write them. A rule outlives any one LLVM context, so it holds text and parses it for each run.
#pragma once

#include "irrewrite/ir/printing.h"
#include "irrewrite/support/result.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/AsmParser/SlotMapping.h>
#include <llvm/Support/SourceMgr.h>

namespace irrewrite::detail {

/// LLVM's parser recurses into nested types.
inline constexpr size_t maxTypeTextLength = 4096;

/// `%name` refers to a struct of `module`'s context. One that does not exist comes back opaque.
inline Result<Type *> parseTypeText(StringRef text, const Module &module) {
  if (text.size() > maxTypeTextLength)
    return Failure{"a type may be at most " + std::to_string(maxTypeTextLength) + " characters long"};
  llvm::SlotMapping names;
  for (StringRef rest = text.split('%').second; !rest.empty(); rest = rest.split('%').second) {
    StringRef name =
        rest.starts_with("\"") ? rest.substr(1).split('"').first : rest.substr(0, rest.find_first_of(" ,]}>"));
    if (StructType *known = StructType::getTypeByName(module.getContext(), name))
      names.NamedTypes[name] = known;
  }
  llvm::SMDiagnostic problem;
  if (Type *type = llvm::parseType(text.trim().str(), problem, module, &names))
    return type;
  return Failure{inQuotes(text) + " is not a type: " + problem.getMessage().str()};
}

} // namespace irrewrite::detail

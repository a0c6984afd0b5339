// Hands failures to the context's diagnostic handler.
#pragma once

#include "irrewrite/strategy/run_interface.h"

#include <llvm/ADT/StringExtras.h>

namespace irrewrite::detail {

inline void diagnoseError(llvm::LLVMContext &context, const std::string &message) {
  context.emitError("irrewrite: " + message);
}

/// Hands what made a run fail to the context's diagnostic handler, as one error: LLVM's default handler exits at the
/// first.
inline void diagnose(const Report &report, Module &module) {
  std::vector<std::string> messages;
  for (const RefusalText &refusal : describeRefusals(report, module, /*errorsOnly=*/true))
    messages.push_back(refusal.message());
  if (!report.error.empty())
    messages.push_back(report.error);
  if (!messages.empty())
    diagnoseError(module.getContext(), llvm::join(messages, "\n"));
}

} // namespace irrewrite::detail

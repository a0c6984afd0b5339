// Types and values as text, for messages.
#pragma once

#include "irrewrite/support/text.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Support/raw_ostream.h>

namespace irrewrite {

inline std::string toText(const Type *type) {
  std::string text;
  llvm::raw_string_ostream out(text);
  type->print(out, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

} // namespace irrewrite

namespace irrewrite::detail {

/// The function that `value` lives in or is, if any.
inline const Function *functionOf(const Value &value) {
  if (const auto *instruction = dyn_cast<Instruction>(&value))
    return instruction->getParent() ? instruction->getFunction() : nullptr;
  if (const auto *argument = dyn_cast<Argument>(&value))
    return argument->getParent();
  return dyn_cast<Function>(&value);
}

/// "file:line:column", or "" without debug information.
inline std::string sourceLocation(const Value &value) {
  const auto *instruction = dyn_cast<Instruction>(&value);
  const llvm::DILocation *location = instruction ? instruction->getDebugLoc().get() : nullptr;
  if (!location)
    return "";
  return (location->getFilename() + ":" + llvm::Twine(location->getLine()) + ":" + llvm::Twine(location->getColumn()))
      .str();
}

/// Prints values of one module. It numbers the module once, where a plain print does so for every value.
class ValuePrinter {
public:
  explicit ValuePrinter(const Module &module) : slots(std::in_place, &module, /*ShouldInitializeAllMetadata=*/false) {}

  /// An instruction's line, or any other value as an operand.
  std::string line(const Value &value) {
    if (!isa<Instruction>(value) || !functionOf(value))
      return operand(value, /*withType=*/!isa<llvm::GlobalValue>(value));
    std::string text;
    llvm::raw_string_ostream out(text);
    value.print(out, *slots);
    return StringRef(text).ltrim().str();
  }

  std::string operand(const Value &value, bool withType = false) {
    if (const Function *function = functionOf(value); function && function != &value)
      slots->incorporateFunction(*function);
    std::string text;
    llvm::raw_string_ostream out(text);
    value.printAsOperand(out, withType, *slots);
    return text;
  }

  /// Call this when `function` has changed, so that its values are numbered again.
  void forget(const Function &function) {
    const Module &module = *function.getParent();
    if (slots->getCurrentFunction() != &function)
      return;
    // The tracker numbers a function only on coming to it from another.
    if (&module.getFunctionList().front() != &module.getFunctionList().back())
      slots->incorporateFunction(&function == &*module.begin() ? module.getFunctionList().back() : *module.begin());
    else
      slots.emplace(&module, /*ShouldInitializeAllMetadata=*/false);
  }

private:
  std::optional<llvm::ModuleSlotTracker> slots;
};

} // namespace irrewrite::detail

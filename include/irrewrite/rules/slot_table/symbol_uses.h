// Where a module uses some of its globals, through constants of any depth, in an order that use lists do not affect.
#pragma once

#include "irrewrite/support/llvm.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstIterator.h>

namespace irrewrite::detail::slot_table {

class SymbolUses {
public:
  void add(Constant &symbol) {
    SmallVector<Constant *, 8> pending{&symbol};
    while (!pending.empty()) {
      Constant *constant = pending.pop_back_val();
      if (!constants.insert(constant).second)
        continue;
      for (llvm::User *user : constant->users()) {
        if (auto *instruction = dyn_cast<Instruction>(user))
          functions.insert(instruction->getFunction());
        else if (!isa<llvm::GlobalValue>(user))
          pending.push_back(cast<Constant>(user));
        else if (!onlyNames(*cast<llvm::GlobalValue>(user)))
          holders.insert(cast<llvm::GlobalValue>(user));
      }
    }
  }

  /// Whether `value` is one of the symbols, or a constant that is made from one.
  bool mentions(const Value &value) const { return isa<Constant>(value) && constants.count(cast<Constant>(&value)); }

  bool occurIn(const Function &function) const { return functions.count(&function); }

  /// Whether an initialiser, an aliasee or the like mentions a symbol.
  bool areHeldBy(const llvm::GlobalValue &global) const { return holders.count(&global); }

  bool areHeld() const { return !holders.empty(); }

  /// The operands in `function` that mention a symbol, in program order.
  std::vector<Use *> in(Function &function) const {
    std::vector<Use *> uses;
    if (occurIn(function))
      for (Instruction &instruction : llvm::instructions(function))
        for (Use &use : instruction.operands())
          if (mentions(*use))
            uses.push_back(&use);
    return uses;
  }

  /// Lists and annotations, from which the program cannot get an address.
  static bool onlyNames(const llvm::GlobalValue &global) {
    return global.getName() == "llvm.used" || global.getName() == "llvm.compiler.used" ||
           (global.getName().starts_with("llvm.") && global.getSection() == "llvm.metadata");
  }

private:
  llvm::DenseSet<const Constant *> constants;
  llvm::DenseSet<const Function *> functions;
  llvm::DenseSet<const llvm::GlobalValue *> holders;
};

} // namespace irrewrite::detail::slot_table

// Which globals are slots, and which are runtime globals.
#pragma once

#include "irrewrite/pattern/symbol_uses.h"
#include "irrewrite/rules/slot_table/options.h"

#include <llvm/ADT/StringSet.h>

namespace irrewrite {

class SlotSymbols {
public:
  SlotSymbols(Module &module, const SlotTableOptions &options) {
    llvm::StringSet<> listedWords;
    llvm::StringSet<> listedParts;
    for (const TableEntry &entry : options.table)
      (entry.offset ? listedParts : listedWords).insert(entry.symbol);
    for (llvm::GlobalObject &global : module.global_objects()) {
      StringRef name = global.getName();
      if (name.empty() || name == options.base.root().name || name.starts_with("llvm."))
        continue;
      bool isRuntime = options.runtimeGlobals.match(name) || listedParts.count(name) ||
                       (isa<Function>(global) && listedWords.count(name));
      bool isSlot =
          isa<GlobalVariable>(global) && (options.slots.match(name) || (!isRuntime && listedWords.count(name)));
      if (!isSlot && !isRuntime)
        continue;
      roles[&global] = isSlot ? Role::Slot : Role::Runtime;
      uses.add(global);
      (isSlot ? slots : runtimeGlobals).push_back(&global);
      if (isSlot)
        slotUses.add(global);
    }
  }

  std::vector<llvm::GlobalValue *> slots, runtimeGlobals;
  SymbolUses uses;     ///< Of slots and runtime globals.
  SymbolUses slotUses; ///< Of slots alone.

  bool empty() const { return roles.empty(); }
  bool has(const Value *value) const { return roles.count(value); }
  bool isSlot(const Value *value) const { return roles.lookup(value) == Role::Slot; }
  bool isRuntime(const Value *value) const { return roles.lookup(value) == Role::Runtime; }

private:
  enum class Role { Other, Slot, Runtime };

  DenseMap<const Value *, Role> roles;
};

} // namespace irrewrite

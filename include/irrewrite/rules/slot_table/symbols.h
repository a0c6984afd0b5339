// Which globals are slots, and which are runtime globals.
#pragma once

#include "irrewrite/rules/slot_table/options.h"
#include "irrewrite/rules/slot_table/symbol_uses.h"

#include <llvm/ADT/StringSet.h>

namespace irrewrite::detail::slot_table {

class SlotSymbols {
public:
  SlotSymbols(Module &module, const SlotTableOptions &options) {
    llvm::StringSet<> listedWords;
    llvm::StringSet<> listedParts;
    for (const TableEntry &entry : options.table)
      (entry.offset ? listedParts : listedWords).insert(entry.symbol);
    for (llvm::GlobalObject &global : module.global_objects()) {
      StringRef name = global.getName();
      if (name.empty() || (options.base && name == options.base->root().name) || name.starts_with("llvm."))
        continue;
      // A loader can look up only what the module does not define.
      bool isRuntime = global.isDeclaration() && (options.runtimeGlobals.match(name) || listedParts.count(name) ||
                                                  (isa<Function>(global) && listedWords.count(name)));
      bool isSlot = isa<GlobalVariable>(global) &&
                    (listedWords.count(name) ? !isRuntime || options.slots.match(name)
                                             : options.slots.match(name) && !isOwnData(cast<GlobalVariable>(global)));
      if (!isSlot && !isRuntime) {
        if (options.isClosed && isa<GlobalVariable>(global) && global.isDeclaration() && global.getAddressSpace() == 0)
          unlinkable.push_back(&global);
        continue;
      }
      roles[&global] = isSlot ? Role::Slot : Role::Runtime;
      uses.add(global);
      (isSlot ? slots : runtimeGlobals).push_back(&global);
      if (isSlot)
        slotUses.add(global);
    }
  }

  std::vector<llvm::GlobalValue *> slots, runtimeGlobals;
  std::vector<llvm::GlobalValue *> unlinkable; ///< With `closed`, the other declared variables.
  SymbolUses uses;                             ///< Of slots and runtime globals.
  SymbolUses slotUses;                         ///< Of slots alone.

  bool empty() const { return roles.empty(); }
  bool has(const Value *value) const { return roles.count(value); }
  bool isSlot(const Value *value) const { return roles.lookup(value) == Role::Slot; }
  bool isRuntime(const Value *value) const { return roles.lookup(value) == Role::Runtime; }

private:
  enum class Role { Other, Slot, Runtime };

  /// A definition that is larger than a word is no slot, whatever its name.
  static bool isOwnData(const GlobalVariable &global) {
    const DataLayout &layout = global.getParent()->getDataLayout();
    return !global.isDeclaration() && layout.getTypeAllocSize(global.getValueType()) > layout.getPointerSize();
  }

  DenseMap<const Value *, Role> roles;
};

} // namespace irrewrite::detail::slot_table

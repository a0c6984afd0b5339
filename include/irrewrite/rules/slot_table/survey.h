// Finds all that a module does with its slots, runtime globals and lookup tables, and what of it cannot be relocated.
#pragma once

#include "irrewrite/pattern/address_web.h"
#include "irrewrite/pattern/callee_writes.h"
#include "irrewrite/pattern/layout.h"
#include "irrewrite/pattern/symbol_uses.h"
#include "irrewrite/rules/slot_table/options.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>

#include <list>
#include <set>

namespace irrewrite {

class SlotSurvey final : AddressShape {
public:
  /// The addresses of one function. `loaded` has traced its loads.
  struct Addresses {
    Addresses(Function &function, Web found)
        : function(function), web(std::move(found)), loaded(web, function.getParent()->getDataLayout(), true) {}

    Function &function;
    Web web;
    OriginTracer loaded;
  };

  std::vector<llvm::GlobalValue *> slots;
  /// Constant arrays of addresses, as -O2 makes of a switch, whose elements are loaded from.
  llvm::SetVector<GlobalVariable *> lookupTables;
  std::set<TableEntry> entries;
  std::list<Addresses> relocated; ///< The functions that have something to relocate.
  std::vector<Refusal> refusals;
  bool keepsAddresses = false; ///< A runtime global's own address is passed on.

  SlotSurvey(Module &module, const SlotTableOptions &options) : layout(module.getDataLayout()) {
    findSymbols(module, options);
    if (roles.empty())
      return;
    findTables(module);
    for (Function &function : module)
      if (uses.occurIn(function))
        surveyLookups(function);
    for (Function &function : module)
      if (uses.occurIn(function))
        surveyAddresses(function);
    conclude();
  }

  /// Whether `value` is an address that was loaded from one of `lookupTables`.
  bool isLookup(const Value &value) const {
    auto found = lookups.find(&value);
    return found != lookups.end() && lookupTables.count(found->second.front());
  }

  /// The addresses in a lookup table. A hole has a null base.
  std::vector<GepChain> elementsOf(GlobalVariable &table) const {
    std::vector<GepChain> elements;
    for (Use &element : table.getInitializer()->operands()) {
      GepChain &chain = elements.emplace_back(resolveSource(*element, layout));
      chain.base = isa<llvm::UndefValue>(chain.base) ? nullptr : chain.base;
    }
    return elements;
  }

private:
  enum class Role { Other, Slot, Runtime, Table };

  bool owns(const Value &source) const override { return lookups.count(&source); }

  void findSymbols(Module &module, const SlotTableOptions &options) {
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
      if (isSlot) {
        slots.push_back(&global);
        slotUses.add(global);
      }
    }
  }

  void findTables(Module &module) {
    std::vector<GlobalVariable *> tables;
    for (llvm::GlobalValue &global : module.global_values()) {
      if (!uses.areHeldBy(global) || global.getName().starts_with("llvm.") || roles.lookup(&global) == Role::Slot)
        continue;
      auto *table = dyn_cast<GlobalVariable>(&global);
      if (table && isLookupTable(*table))
        tables.push_back(table);
      else if (slotUses.areHeldBy(global))
        refusals.push_back(
            {&global, "a slot's address escapes to a global that is not a private, constant array of slots"});
    }
    for (llvm::GlobalAlias &alias : module.aliases())
      if (auto *object = dyn_cast_or_null<GlobalVariable>(alias.getAliaseeObject());
          object && roles.lookup(object) == Role::Runtime && !alias.use_empty())
        ifRelocated.push_back({object, {&alias, "an access through an alias would not reach the table"}});
    for (GlobalVariable *table : tables) {
      roles[table] = Role::Table;
      if (slotUses.areHeldBy(*table))
        lookupTables.insert(table);
    }
    for (GlobalVariable *table : tables) {
      uses.add(*table);
      tableUses.add(*table);
    }
    for (llvm::GlobalValue &global : module.global_values())
      if (tableUses.areHeldBy(global) && !global.getName().starts_with("llvm."))
        for (GlobalVariable *table : tables)
          ifRelocated.push_back({table, {&global, "a lookup table's address escapes to a global"}});
  }

  bool isLookupTable(GlobalVariable &table) const {
    return table.isConstant() && table.hasLocalLinkage() && isa<llvm::ConstantArray>(table.getInitializer()) &&
           table.getValueType()->getArrayElementType()->isPointerTy() &&
           llvm::all_of(elementsOf(table), [&](const GepChain &element) {
             Role role = roles.lookup(element.base);
             return !element.base || (element.offset.isConstant() && (role == Role::Slot || role == Role::Runtime));
           });
  }

  /// Seeds a web at each use of a symbol whose role `isWanted`.
  void seed(WebFinder &finder, Function &function, const SymbolUses &symbols, function_ref<bool(Role)> isWanted) {
    for (Use *use : symbols.in(function))
      if (use->get()->getType()->isPointerTy() && isWanted(roles.lookup(resolveSource(**use, layout).base)))
        finder.add(*use);
  }

  void surveyLookups(Function &function) {
    for (Use *use : uses.in(function)) {
      bool isAddress = use->get()->getType()->isPointerTy() && roles.count(resolveSource(**use, layout).base);
      if (!isAddress && (slotUses.mentions(**use) || tableUses.mentions(**use)))
        refusals.push_back({use->getUser(), "a slot's address escapes into a constant"});
    }
    WebFinder finder(function, *this);
    seed(finder, function, tableUses, [](Role role) { return role == Role::Table; });
    for (const Web &web : finder.finish())
      surveyTableWeb(web);
  }

  void surveyTableWeb(const Web &web) {
    SmallVector<GlobalVariable *, 1> tables;
    std::optional<Refusal> objection = web.blocker;
    for (Value *source : web.sources()) {
      Value *object = resolveSource(*source, layout).base;
      if (roles.lookup(object) == Role::Table)
        tables.push_back(cast<GlobalVariable>(object));
      else if (!isa<llvm::UndefValue>(object))
        objection = Refusal{web.seed, "a lookup table's address merges with another address"};
    }
    for (const WebNode &sink : web.sinks) {
      Type *type = sink.instruction->getType();
      auto hasThisElement = [&](GlobalVariable *table) { return table->getValueType()->getArrayElementType() == type; };
      if (isa<LoadInst>(sink.instruction) && llvm::all_of(tables, hasThisElement))
        lookups[sink.instruction] = tables;
      else if (!objection)
        objection = Refusal{sink.instruction, "a lookup table is used for something other than loading one element"};
    }
    for (GlobalVariable *table : objection ? tables : SmallVector<GlobalVariable *, 1>())
      ifRelocated.push_back({table, *objection});
  }

  void surveyAddresses(Function &function) {
    WebFinder finder(function, *this);
    finder.joinAll();
    seed(finder, function, uses, [](Role role) { return role == Role::Slot || role == Role::Runtime; });
    for (Value *load : lookups.empty() ? std::vector<Value *>() : instructionsOfKind<LoadInst>(function))
      if (lookups.count(load))
        finder.add(*load);
    std::vector<Web> webs = finder.finish();
    if (webs.empty())
      return;
    Addresses &addresses = relocated.emplace_back(function, std::move(webs[0]));
    OriginTracer written(addresses.web, layout, false);
    OriginTracer passedOn(addresses.web, layout, false);
    for (const WebNode &sink : addresses.web.sinks)
      for (Use &use : sink.uses()) {
        Instruction &user = *sink.instruction;
        bool isWrite = isWrittenThrough(use);
        if (isa<LoadInst>(user))
          addresses.loaded.trace(use, [&](const OriginTracer::Origin &origin) { surveyLoad(user, origin); });
        else
          (isWrite ? written : passedOn).trace(use, [&](const OriginTracer::Origin &origin) {
            surveyOtherUse(use, isWrite, *origin.object);
          });
        if (isa<LoadInst>(user) && !isWord(user.getType()))
          refusals.push_back({&user, "a load of " + toText(user.getType()) + " is not one word"});
      }
  }

  bool isWord(Type *type) const {
    return (isPlainBits(type) || type->isPointerTy()) && !checkLayout(type) &&
           layout.getTypeSizeInBits(type) == layout.getPointerSizeInBits();
  }

  void surveyLoad(Instruction &load, const OriginTracer::Origin &origin) {
    Role role = roles.lookup(origin.object);
    auto lookup = lookups.find(origin.object);
    if (role != Role::Slot && role != Role::Runtime && lookup == lookups.end())
      refusals.push_back({origin.entersAt, "a slot's address merges with another address"});
    else if (!origin.offset)
      refusals.push_back({&load, "the offset is a run-time value"});
    else if (role != Role::Runtime && *origin.offset != 0)
      refusals.push_back({&load, "a load at offset " + std::to_string(*origin.offset) + " is not the slot's one word"});
    else if (lookup != lookups.end())
      lookupTables.insert(lookup->second.begin(), lookup->second.end());
    else
      entries.insert({origin.object->getName().str(), *origin.offset});
  }

  void surveyOtherUse(const Use &use, bool isWrite, Value &object) {
    Instruction &user = userOf(use);
    Refusal refusal{&user, isWrite ? "a store would not reach the table"
                           : isa<llvm::ICmpInst>(user)
                               ? "a slot's address is used in a comparison"
                               : "a slot's address escapes to " + inQuotes(user.getOpcodeName())};
    Role role = roles.lookup(&object);
    if (role == Role::Slot)
      refusals.push_back(refusal);
    else if (role == Role::Runtime && !isWrite && isAccessedThrough(use))
      refusals.push_back({&user, "a block copy is not a load of one word"});
    else if (role == Role::Runtime && isWrite)
      ifRelocated.push_back({&object, refusal});
    else if (role == Role::Runtime && parameterOf(use) && calleeWrites.occurThrough(*parameterOf(use)))
      ifRelocated.push_back({&object, {&user, "a store in the callee would not reach the table"}});
    else if (auto lookup = lookups.find(&object); lookup != lookups.end())
      for (GlobalVariable *table : lookup->second)
        ifRelocated.push_back({table, refusal});
    keepsAddresses |= role == Role::Runtime && !(isa<CallBase>(user) && cast<CallBase>(user).isCallee(&use));
  }

  void conclude() {
    // Tables that one load may read from change together.
    for (size_t known = 0; std::exchange(known, lookupTables.size()) != lookupTables.size();)
      for (const auto &[load, tables] : lookups)
        if (llvm::any_of(tables, [&](GlobalVariable *table) { return lookupTables.count(table); }))
          lookupTables.insert(tables.begin(), tables.end());
    for (GlobalVariable *table : lookupTables)
      for (const GepChain &element : elementsOf(*table)) {
        if (element.base && element.offset.constant != 0 && roles.lookup(element.base) == Role::Slot)
          refusals.push_back({table, "an element points past its slot's one word"});
        else if (element.base)
          entries.insert({element.base->getName().str(), element.offset.constant});
      }
    for (auto &[object, refusal] : ifRelocated) {
      auto first = entries.lower_bound({object->getName().str(), INT64_MIN});
      if (roles.lookup(object) == Role::Table ? lookupTables.count(cast<GlobalVariable>(object))
                                              : first != entries.end() && first->symbol == object->getName())
        refusals.push_back(std::move(refusal));
    }
    relocated.remove_if([&](const Addresses &addresses) {
      return llvm::none_of(addresses.web.sinks, [](const WebNode &sink) { return isa<LoadInst>(sink.instruction); }) &&
             llvm::none_of(addresses.web.sources(),
                           [&](Value *source) { return isLookup(*source) || slotUses.mentions(*source); });
    });
    for (const Addresses &addresses : relocated)
      if (addresses.web.blocker)
        refusals.push_back(*addresses.web.blocker);
    // Several origins can object to one use.
    llvm::SmallPtrSet<const Value *, 8> seen;
    llvm::erase_if(refusals, [&](const Refusal &refusal) { return !seen.insert(refusal.at).second; });
  }

  const DataLayout &layout;
  DenseMap<const Value *, Role> roles;
  SymbolUses uses, slotUses, tableUses;
  CalleeWrites calleeWrites;
  llvm::MapVector<const Value *, SmallVector<GlobalVariable *, 1>> lookups;
  /// What is wrong only if words of this runtime global or lookup table move to the table.
  std::vector<std::pair<Value *, Refusal>> ifRelocated;
};

} // namespace irrewrite

// Finds all that a module does with its slots and runtime globals, and what of it cannot be relocated.
#pragma once

#include "irrewrite/ir/layout.h"
#include "irrewrite/memory/address_flow.h"
#include "irrewrite/memory/memory_use.h"
#include "irrewrite/rules/slot_table/lookup_tables.h"
#include "irrewrite/rules/slot_table/origins.h"

#include <list>
#include <set>

namespace irrewrite::detail::slot_table {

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

  SlotSurvey(Module &module, const SlotTableOptions &options)
      : symbols(module, options), tables(module, symbols), layout(module.getDataLayout()), isClosed(options.isClosed) {
    for (const llvm::GlobalValue *global : symbols.unlinkable)
      if (reads.reachesFrom(*global))
        unlinked.push_back({global, "it is only declared and is loaded from, which the target cannot link; name it in "
                                    "slots or runtime_globals"});
    if (symbols.empty())
      return;
    surveyGlobals(module);
    for (Function &function : module)
      if (symbols.uses.occurIn(function) || tables.uses.occurIn(function))
        surveyAddresses(function);
    conclude();
  }

  SlotSymbols symbols;
  LookupTables tables;
  std::set<TableEntry> entries;
  std::list<Addresses> relocated; ///< The functions that have something to relocate.
  std::vector<Refusal> refusals;
  std::vector<Refusal> unlinked; ///< With `closed`: the loads that are left, unless inlining brings them to light.
  bool keepsAddresses = false;   ///< A runtime global's own address may be passed on.

private:
  bool owns(const Value &source) const override { return tables.isLookup(source); }

  void surveyGlobals(Module &module) {
    keepsAddresses = symbols.uses.areHeld();
    for (llvm::GlobalValue &global : module.global_values())
      if (symbols.slotUses.areHeldBy(global) && !symbols.isSlot(&global) && !tables.has(&global))
        refusals.push_back(
            {&global, "a slot's address escapes to a global that is not a private, constant array of slots"});
  }

  std::vector<Web> findAddresses(Function &function) {
    WebFinder finder(function, *this);
    finder.joinAll();
    for (Use *use : symbols.uses.in(function)) {
      GepChain address = use->get()->getType()->isPointerTy() ? resolveSource(**use, layout) : GepChain();
      if (symbols.slotUses.mentions(**use) && !(symbols.isSlot(address.base) && address.offset.isConstant()))
        refusals.push_back({use->getUser(), "a slot's address escapes into a constant"});
      else if (symbols.has(address.base))
        finder.add(*use);
      else
        keepsAddresses = true;
    }
    if (tables.uses.occurIn(function))
      forEachInstruction<LoadInst>(function, [&](LoadInst &load) {
        if (tables.isLookup(load))
          finder.add(load);
      });
    return finder.finish();
  }

  void surveyAddresses(Function &function) {
    std::vector<Web> webs = findAddresses(function);
    if (webs.empty())
      return;
    Addresses &addresses = relocated.emplace_back(function, std::move(webs[0]));
    Tracers tracers(addresses.web, layout);
    for (const WebNode &sink : addresses.web.sinks)
      for (Use &address : sink.uses())
        surveyUse(MemoryUse(address, layout), addresses.loaded, tracers);
  }

  /// A tracer reports each origin only once, so each sort of use needs its own.
  struct Tracers {
    Tracers(const Web &web, const DataLayout &layout) : written(web, layout, /*tracksOffsets=*/false) {}

    OriginTracer written;
    OriginTracer copied = written, passedOn = written, watched = written, readLater = written;
  };

  /// Judges `use` once for each symbol that its address can come from.
  void surveyUse(const MemoryUse &use, OriginTracer &loaded, Tracers &tracers) {
    using Origin = OriginTracer::Origin;
    Use &address = *use.use;
    Instruction &user = use.user();
    if (use.kind == MemoryUse::Kind::Load) {
      loaded.trace(address, [&](const Origin &origin) { surveyLoad(user, origin); });
      if (use.isVolatile || use.isAtomic)
        tracers.watched.trace(address, [&](const Origin &origin) { surveyWatchingLoad(user, *origin.object); });
      if (!isWord(use.type))
        refusals.push_back({&user, "a load of " + toText(use.type) + " is not one word"});
      return;
    }
    OriginTracer &reader = use.isAccess() ? tracers.copied : tracers.passedOn;
    OriginTracer &tracer = writes.reachesFrom(address) ? tracers.written : reader;
    tracer.trace(address, [&](const Origin &origin) { surveyOtherUse(use, *origin.object); });
    if (isClosed && !use.isAccess() && reads.reachesFrom(address))
      tracers.readLater.trace(address, [&](const Origin &origin) { surveyLaterRead(user, *origin.object); });
  }

  bool isWord(Type *type) const {
    return (isPlainBits(type) || type->isPointerTy()) && !checkLayout(type) &&
           layout.getTypeSizeInBits(type) == layout.getPointerSizeInBits();
  }

  void surveyLoad(Instruction &load, const OriginTracer::Origin &origin) {
    if (!symbols.has(origin.object) && !tables.isLookup(*origin.object))
      refusals.push_back({origin.entersAt, "a slot's address merges with another address"});
    else if (!origin.offset)
      refusals.push_back({&load, "the offset is a run-time value"});
    else if (symbols.isSlot(origin.object) && *origin.offset != 0)
      refusals.push_back({&load, "a load at offset " + std::to_string(*origin.offset) + " is not the slot's one word"});
    else if (symbols.has(origin.object))
      entries.insert({origin.object->getName().str(), *origin.offset});
    else if (Objection objection = tables.relocateFor(*origin.object, *origin.offset))
      refusals.push_back({&load, *objection});
  }

  /// Whether `object` is a runtime global, or a lookup that may give one.
  bool mayBeRuntime(const Value &object) const {
    if (!tables.isLookup(object))
      return symbols.isRuntime(&object);
    return llvm::any_of(tables.symbolsOf(object), [&](const Value *symbol) { return symbols.isRuntime(symbol); });
  }

  void surveyWatchingLoad(Instruction &load, const Value &object) {
    if (mayBeRuntime(object))
      refusals.push_back(
          {&load, "a volatile or atomic load expects a runtime global to change, and the table has only a copy"});
  }

  void surveyLaterRead(Instruction &user, const Value &object) {
    if (mayBeRuntime(object))
      unlinked.push_back(
          {&user, "a runtime global's address is passed on and loaded from there, which the target cannot link"});
  }

  /// Whether `use` reads at an address, or puts it in memory that the module itself reads.
  static bool mayLeadToRead(const Use &use) {
    if (auto *holder = dyn_cast<llvm::GlobalValue>(use.getUser()))
      return !SymbolUses::onlyNames(*holder) && !holder->use_empty();
    if (const auto *call = dyn_cast<CallBase>(use.getUser()); call && call->isArgOperand(&use))
      return isAccessedThrough(use) || call->isByValArgument(use.getOperandNo());
    const auto *store = dyn_cast<StoreInst>(use.getUser());
    return isAccessedThrough(use) || (store && isa<AllocaInst>(store->getPointerOperand()->stripInBoundsOffsets()));
  }

  /// Whether `use` writes to an address, or hands it to code that we cannot follow and that may.
  bool mayLeadToWrite(const Use &use) const {
    llvm::User *user = use.getUser();
    if (auto *holder = dyn_cast<llvm::GlobalValue>(user))
      return !SymbolUses::onlyNames(*holder) && !tables.isOnlyLookedUp(holder);
    MemoryUse::Kind kind = MemoryUse::kindOf(use);
    if (!MemoryUse::isEscape(kind))
      return MemoryUse::writes(use, kind);
    if (const auto *exit = dyn_cast<llvm::ReturnInst>(user))
      return !exit->getFunction()->hasLocalLinkage();
    const auto *call = dyn_cast<CallBase>(user);
    if (!call)
      return true;
    if (call->isCallee(&use))
      return false;
    unsigned position = use.getOperandNo();
    return !call->isArgOperand(&use) || !call->doesNotCapture(position) ||
           !(call->onlyReadsMemory(position) || call->onlyReadsMemory());
  }

  void surveyOtherUse(const MemoryUse &use, Value &object) {
    Instruction &user = use.user();
    if (symbols.isSlot(&object))
      refusals.push_back({&user, whyNoSlot(use)});
    else if (tables.isLookup(object))
      tables.refuseIfRelocated(object, {&user, whyNoSlot(use)});
    if (tables.isLookup(object) && writes.reachesFrom(*use.use))
      for (Value *symbol : tables.symbolsOf(object))
        if (!isReadOnly(*symbol))
          ifLoaded.push_back({symbol, {&user, "a store through a lookup table would not reach the table"}});
    if (!symbols.isRuntime(&object))
      return;
    if (use.writes())
      ifLoaded.push_back({&object, {&user, whyNoSlot(use)}});
    else if (use.isAccess())
      refusals.push_back({&user, "a block copy is not a load of one word"});
    else if (!isReadOnly(object) && writes.reachesFrom(*use.use))
      ifLoaded.push_back({&object,
                          {&user, "a runtime global's address escapes to code that may write it, and a store in the "
                                  "callee, or after a return, would not reach the table"}});
    keepsAddresses |= !(isa<CallBase>(user) && cast<CallBase>(user).isCallee(use.use));
  }

  static bool isReadOnly(const Value &symbol) {
    return !isa<GlobalVariable>(symbol) || cast<GlobalVariable>(symbol).isConstant();
  }

  static std::string whyNoSlot(const MemoryUse &use) {
    if (use.writes())
      return "a store would not reach the table";
    if (use.kind == MemoryUse::Kind::Comparison)
      return "a slot's address is used in a comparison";
    return "a slot's address escapes to " + inQuotes(use.user().getOpcodeName());
  }

  void conclude() {
    tables.addRefusals(refusals);
    for (GlobalVariable *table : tables.relocated())
      for (const GepChain &element : tables.wordsOf(*table)) {
        if (symbols.isSlot(element.base) && element.offset.constant != 0)
          refusals.push_back({table, "an element, or a load from it, is past its slot's one word"});
        else if (element.base)
          entries.insert({element.base->getName().str(), element.offset.constant});
      }
    for (auto &[global, refusal] : ifLoaded)
      if (hasEntry(*global))
        refusals.push_back(std::move(refusal));
    // An address that starts out in a constant struct or vector is in no web.
    for (const llvm::GlobalValue *global : symbols.runtimeGlobals)
      if (refusals.empty() && hasEntry(*global) && !isReadOnly(*global) && writes.reachesFrom(*global))
        refusals.push_back({global, "a store through an address inside a constant would not reach the table"});
    relocated.remove_if([&](const Addresses &addresses) { return !hasWork(addresses.web); });
    for (const Addresses &addresses : relocated)
      if (addresses.web.blocker)
        refusals.push_back(*addresses.web.blocker);
    // Several origins can object to one use.
    llvm::SmallPtrSet<const Value *, 8> seen;
    llvm::erase_if(refusals, [&](const Refusal &refusal) { return !seen.insert(refusal.at).second; });
  }

  bool hasEntry(const Value &global) const {
    auto first = entries.lower_bound({global.getName().str(), INT64_MIN});
    return first != entries.end() && first->symbol == global.getName();
  }

  bool hasWork(const Web &web) const {
    return llvm::any_of(web.sinks, [](const WebNode &sink) { return isa<LoadInst>(sink.instruction); }) ||
           llvm::any_of(web.sources(), [&](Value *source) {
             return tables.givesIndex(*source) || symbols.slotUses.mentions(*source);
           });
  }

  const DataLayout &layout;
  bool isClosed;
  AddressFlow writes{[this](const Use &use) { return mayLeadToWrite(use); }};
  AddressFlow reads{mayLeadToRead};
  /// What is wrong only if words of this runtime global move to the table.
  std::vector<std::pair<Value *, Refusal>> ifLoaded;
};

} // namespace irrewrite::detail::slot_table

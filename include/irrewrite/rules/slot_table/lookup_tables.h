// Constant arrays of the addresses of slots or runtime globals, as -O2 makes of a switch.
// One that holds a slot, or whose elements are loaded from, is relocated: it becomes an array of indices.
#pragma once

#include "irrewrite/memory/address_web.h"
#include "irrewrite/rules/slot_table/symbols.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SetVector.h>

namespace irrewrite::detail::slot_table {

/// The addresses in a lookup table. A hole has a null base.
inline std::vector<GepChain> elementsOf(GlobalVariable &table) {
  std::vector<GepChain> elements;
  for (Use &element : table.getInitializer()->operands()) {
    GepChain &chain = elements.emplace_back(resolveSource(*element, table.getParent()->getDataLayout()));
    chain.base = isa<llvm::UndefValue>(chain.base) ? nullptr : chain.base;
  }
  return elements;
}

class LookupTables final : AddressShape {
public:
  LookupTables(Module &module, const SlotSymbols &symbols) : layout(module.getDataLayout()) {
    for (GlobalVariable &global : module.globals())
      if (symbols.uses.areHeldBy(global) && !symbols.isSlot(&global) && isLookupTable(global, symbols))
        add(global);
    if (all.empty())
      return;
    for (Function &function : module)
      if (uses.occurIn(function))
        survey(function);
    for (GlobalVariable *table : all)
      if (symbols.slotUses.areHeldBy(*table))
        loadOffsets.try_emplace(groups.getLeaderValue(table));
    for (GlobalVariable *table : llvm::make_first_range(objections))
      if (table && !escaping.count(table))
        escaping.insert(groups.findLeader(table), groups.member_end());
  }

  SymbolUses uses;

  bool has(Value *value) const { return isa<GlobalVariable>(value) && all.count(cast<GlobalVariable>(value)); }

  /// Whether `value` is a table whose elements are got at only by lookups.
  bool isOnlyLookedUp(Value *value) const { return has(value) && !escaping.count(cast<GlobalVariable>(value)); }

  /// Whether `value` is a load of one element of a table.
  bool isLookup(const Value &value) const { return lookups.count(&value); }

  /// Whether it is one from a table that is relocated.
  bool givesIndex(const Value &value) const { return isLookup(value) && isRelocated(lookups.lookup(&value)); }

  /// What `lookup` gives is loaded from, `offset` bytes further on. An index can stand for only one such word.
  Objection relocateFor(const Value &lookup, int64_t offset) {
    std::optional<int64_t> &known = loadOffsets[groups.getLeaderValue(lookups.lookup(&lookup))];
    if (known.value_or(offset) != offset)
      return "the addresses in a lookup table are loaded from at several offsets";
    known = offset;
    return std::nullopt;
  }

  /// The words that the indices in a relocated `table` stand for. A hole has a null base.
  std::vector<GepChain> wordsOf(GlobalVariable &table) const {
    std::vector<GepChain> words = elementsOf(table);
    for (GepChain &word : words)
      word.offset.add(loadOffsets.lookup(groups.getLeaderValue(&table)).value_or(0));
    return words;
  }

  /// The symbols that `lookup` may give.
  std::vector<Value *> symbolsOf(const Value &lookup) const {
    std::vector<Value *> symbols;
    for (auto table = groups.findLeader(lookups.lookup(&lookup)); table != groups.member_end(); ++table)
      for (const GepChain &element : elementsOf(**table))
        if (element.base)
          symbols.push_back(element.base);
    return symbols;
  }

  void refuseIfRelocated(const Value &lookup, Refusal refusal) {
    objections.emplace_back(lookups.lookup(&lookup), std::move(refusal));
  }

  std::vector<GlobalVariable *> relocated() const {
    std::vector<GlobalVariable *> tables;
    llvm::copy_if(all, std::back_inserter(tables), [&](GlobalVariable *table) { return isRelocated(table); });
    return tables;
  }

  void addRefusals(std::vector<Refusal> &refusals) const {
    for (const auto &[table, refusal] : objections)
      if (!table || isRelocated(table))
        refusals.push_back(refusal);
  }

private:
  static bool isLookupTable(GlobalVariable &table, const SlotSymbols &symbols) {
    return table.isConstant() && table.hasLocalLinkage() && isa<llvm::ConstantArray>(table.getInitializer()) &&
           table.getValueType()->getArrayElementType()->isPointerTy() &&
           llvm::all_of(elementsOf(table), [&](const GepChain &element) {
             return !element.base || (element.offset.isConstant() && symbols.has(element.base));
           });
  }

  bool isRelocated(GlobalVariable *table) const { return loadOffsets.count(groups.getLeaderValue(table)); }

  void add(GlobalVariable &table) {
    all.insert(&table);
    groups.insert(&table);
    uses.add(table);
    SymbolUses own;
    own.add(table);
    if (own.areHeld())
      objections.push_back({&table, {&table, "a lookup table's address escapes to a global"}});
  }

  void survey(Function &function) {
    WebFinder finder(function, *this);
    for (Use *use : uses.in(function)) {
      if (use->get()->getType()->isPointerTy() && has(resolveSource(**use, layout).base))
        finder.add(*use);
      else
        objections.push_back({nullptr, {use->getUser(), "a lookup table's address escapes into a constant"}});
    }
    for (const Web &web : finder.finish())
      survey(web);
  }

  void survey(const Web &web) {
    SmallVector<GlobalVariable *, 1> tables;
    std::optional<Refusal> objection = web.blocker;
    for (Value *source : web.sources()) {
      Value *object = resolveSource(*source, layout).base;
      if (has(object))
        tables.push_back(cast<GlobalVariable>(object));
      else if (!isa<llvm::UndefValue>(object))
        objection = Refusal{web.seed, "a lookup table's address merges with another address"};
    }
    for (GlobalVariable *table : tables)
      groups.unionSets(tables[0], table);
    for (const WebNode &sink : web.sinks) {
      Type *type = sink.instruction->getType();
      auto hasThisElement = [&](GlobalVariable *table) { return table->getValueType()->getArrayElementType() == type; };
      if (isa<LoadInst>(sink.instruction) && llvm::all_of(tables, hasThisElement))
        lookups[sink.instruction] = tables[0];
      else if (!objection)
        objection = Refusal{sink.instruction, "a lookup table is used for something other than loading one element"};
    }
    if (objection)
      objections.emplace_back(tables[0], std::move(*objection));
  }

  const DataLayout &layout;
  llvm::SetVector<GlobalVariable *> all;
  llvm::EquivalenceClasses<GlobalVariable *> groups;              ///< Tables whose addresses merge change together.
  DenseMap<GlobalVariable *, std::optional<int64_t>> loadOffsets; ///< Of each group that is relocated, by its leader.
  DenseMap<const Value *, GlobalVariable *> lookups;
  llvm::SmallPtrSet<GlobalVariable *, 2> escaping;
  /// What is wrong if the table is relocated, or with no table, in any case.
  std::vector<std::pair<GlobalVariable *, Refusal>> objections;
};

} // namespace irrewrite::detail::slot_table

// slot-table: slots, the word-sized globals that hold a host object's address, become entries of a table.
//
//   %p = select i1 %c, ptr @slot_a, ptr @slot_b      %b = getelementptr i64, ptr addrspace(1) %base, i64 1
//   %v = load ptr, ptr %p                       =>   %p = select i1 %c, ptr addrspace(1) %base, ptr addrspace(1) %b
//                                                    %0 = load ptr, ptr addrspace(1) %p
#pragma once

#include "irrewrite/rewrite/access.h"
#include "irrewrite/rewrite/attributes.h"
#include "irrewrite/rewrite/inlining.h"
#include "irrewrite/rewrite/rebuild.h"
#include "irrewrite/rules/slot_table/survey.h"
#include "irrewrite/strategy/rule.h"

#include <map>

namespace irrewrite {

/// The table's entries, which the loader fills.
class Manifest {
public:
  explicit Manifest(const std::vector<TableEntry> &leading) { addAll(leading); }

  template <class Entries> void addAll(const Entries &more) {
    for (const TableEntry &entry : more)
      if (indices.try_emplace(entry, entries.size()).second)
        entries.push_back(entry);
  }

  /// 0 for a word that is never loaded.
  uint64_t indexOf(const Value &symbol, int64_t offset) const {
    auto found = indices.find({symbol.getName().str(), offset});
    return found == indices.end() ? 0 : found->second;
  }

  std::vector<TableEntry> entries;

private:
  std::map<TableEntry, uint64_t> indices;
};

struct SlotPlan {
  std::unique_ptr<SlotSurvey> survey;
  Inlining helpers;
  Manifest *manifest;
};

class SlotTable final : public ModuleRule<SlotPlan> {
public:
  explicit SlotTable(SlotTableOptions options) : options(std::move(options)) {}

  OnRefusal onRefusal() const override { return OnRefusal::Error; }

  /// The module is one plan: any refusal leaves all of it as it is.
  Matches<SlotPlan> match(Module &module, ArrayRef<Function *> functions, Context &context) const override {
    SlotPlan plan = planFor(module, manifestOf(context));
    std::vector<Refusal> refusals = check(plan, functions);
    if (refusals.empty() && !plan.helpers.inlined.empty() && plan.survey->keepsAddresses)
      refusals = checkAfterInlining(module, *plan.manifest);
    for (const SlotSurvey::Addresses &addresses : plan.survey->relocated)
      context.show(addresses.web, refusals, addresses.function);
    Matches<SlotPlan> matches(refusals.begin(), refusals.end());
    if (refusals.empty() && !plan.survey->entries.empty())
      matches.emplace_back(std::move(plan));
    return matches;
  }

  void apply(SlotPlan &plan, Rewriter &rewriter) const override {
    if (!plan.helpers.inlined.empty()) {
      plan.helpers.apply(rewriter);
      plan.survey = std::make_unique<SlotSurvey>(rewriter.module(), options);
    }
    const SlotSurvey &survey = *plan.survey;
    plan.manifest->addAll(survey.entries);
    AttributeRepair attributes;
    for (const SlotSurvey::Addresses &addresses : survey.relocated) {
      attributes.hasNewEffects(addresses.function, rewriter);
      rewriter.atEntry(addresses.function);
      TableAddresses table(plan, addresses.loaded, options.base.emitAddress(rewriter), options.loadAs);
      rebuild(addresses.web, table, rewriter);
    }
    for (GlobalVariable *table : survey.lookupTables) {
      Constant *indices = indicesFor(*table, plan, rewriter.layout());
      rewriter.replaceGlobal(*table, indices->getType(), indices);
    }
    rewriter.eraseGlobals(survey.slots);
  }

  llvm::json::Object output(Context &context) const override {
    llvm::json::Array table;
    for (const TableEntry &entry : manifestOf(context).entries)
      table.push_back(llvm::json::Object{{"symbol", jsonText(entry.symbol)}, {"offset", entry.offset}});
    return llvm::json::Object{{"table", std::move(table)}};
  }

private:
  /// `offset` bytes into a symbol, or past what a merge or a lookup gave.
  struct SlotAddress {
    Value *origin;
    Value *inTable; ///< Null for a symbol.
    int64_t offset;
  };

  /// A merge holds one table address for each offset that is loaded at after it, which is nearly always just 0.
  class TableAddresses final : public BasicRepresentation<SlotAddress> {
  public:
    TableAddresses(const SlotPlan &plan, const OriginTracer &loaded, Value *base, SlotTableOptions::LoadAs loadAs)
        : plan(plan), loaded(loaded), base(base), loadAs(loadAs) {}

    Type *type(Instruction &merge) override {
      size_t count = loaded.offsetsAfter(merge).size();
      return count > 1 ? ArrayType::get(base->getType(), count) : count == 1 ? base->getType() : nullptr;
    }

    SlotAddress enter(Value &source, Rewriter &rewriter) override {
      if (plan.survey->isLookup(source)) {
        Value *index = Access(cast<LoadInst>(source)).load(rewriter.layout().getIntPtrType(source.getType()), rewriter);
        rewriter.eraseIfDead(&source);
        return {&source, entryAt(index, rewriter), 0};
      }
      GepChain chain = resolveSource(source, rewriter.layout());
      return {chain.base, nullptr, chain.offset.constant};
    }

    SlotAddress step(Instruction &member, ArrayRef<SlotAddress> operands, Rewriter &rewriter) override {
      LinearOffset offset{offsetBits(member, rewriter.layout()), operands[0].offset, {}};
      advance(offset, member, rewriter.layout());
      return {operands[0].origin, operands[0].inTable, offset.constant};
    }

    Value *toMerge(const SlotAddress &address, Instruction &merge, Rewriter &rewriter) override {
      ArrayRef<int64_t> offsets = loaded.offsetsAfter(merge);
      if (offsets.size() == 1)
        return wordAt(address, offsets[0], rewriter);
      Value *all = PoisonValue::get(type(merge));
      for (unsigned i = 0; i < offsets.size(); ++i)
        all = rewriter.builder().CreateInsertValue(all, wordAt(address, offsets[i], rewriter), i);
      return all;
    }

    SlotAddress fromMerge(Value *merged, Instruction &merge) override { return {&merge, merged, 0}; }

    SinkOutcome leave(const WebNode &sink, ArrayRef<SlotAddress> operands, Rewriter &rewriter) override {
      auto *old = dyn_cast<LoadInst>(sink.instruction);
      if (!old)
        return SinkOutcome::keep();
      IntegerType *word = rewriter.layout().getIntPtrType(old->getContext());
      Access access =
          Access(*old).at(wordAt(operands[0], 0, rewriter), std::min(old->getAlign(), Align(word->getBitWidth() / 8)));
      LoadInst *load = access.load(loadAs == SlotTableOptions::LoadAs::Word ? word : old->getType(), rewriter);
      copyValueMetadata(*old, *load);
      // Names come from the slots, and differ from one compilation to the next.
      old->setName("");
      return SinkOutcome::replaceWith(reinterpret(load, old->getType(), rewriter));
    }

    Value *restore(Value &old, const SlotAddress & /*address*/, Rewriter & /*rewriter*/) override { return &old; }

  private:
    Value *entryAt(Value *index, Rewriter &rewriter) const {
      return isZero(index) ? base
                           : rewriter.builder().CreateInBoundsGEP(rewriter.layout().getIntPtrType(base->getContext()),
                                                                  base, index);
    }

    Value *wordAt(const SlotAddress &address, int64_t further, Rewriter &rewriter) const {
      int64_t offset = LinearOffset{64, address.offset, {}}.plus(further).constant;
      if (!address.inTable)
        return entryAt(rewriter.builder().getInt64(plan.manifest->indexOf(*address.origin, offset)), rewriter);
      if (address.inTable->getType()->isPointerTy())
        return address.inTable;
      ArrayRef<int64_t> offsets = loaded.offsetsAfter(*address.origin);
      return rewriter.builder().CreateExtractValue(address.inTable,
                                                   (llvm::find(offsets, offset) - offsets.begin()) % offsets.size());
    }

    const SlotPlan &plan;
    const OriginTracer &loaded;
    Value *base;
    SlotTableOptions::LoadAs loadAs;
  };

  Manifest &manifestOf(Context &context) const { return context.state<Manifest>(this, options.table); }

  bool hasBase(const Function &function) const {
    return !options.base.needsArgument() ||
           (options.entryPoints.empty() ? !function.hasLocalLinkage() : options.entryPoints.match(function.getName()));
  }

  SlotPlan planFor(Module &module, Manifest &manifest) const {
    auto survey = std::make_unique<SlotSurvey>(module, options);
    std::vector<Function *> users;
    for (const SlotSurvey::Addresses &addresses : survey->relocated)
      users.push_back(&addresses.function);
    return {std::move(survey), Inlining(module, users, [&](const Function &function) { return hasBase(function); }),
            &manifest};
  }

  std::vector<Refusal> check(const SlotPlan &plan, ArrayRef<Function *> covered) const {
    std::vector<Refusal> refusals = plan.survey->refusals;
    for (const Refusal &refusal : plan.helpers.check())
      refusals.push_back(
          {refusal.at, "this helper cannot be inlined, and so cannot be given the base: " + refusal.reason});
    llvm::SetVector<Function *> changing(plan.helpers.hosts.begin(), plan.helpers.hosts.end());
    for (const SlotSurvey::Addresses &addresses : plan.survey->relocated)
      changing.insert(&addresses.function);
    llvm::SmallPtrSet<const Function *, 8> mayChange(covered.begin(),
                                                     changing.empty() ? covered.begin() : covered.end());
    for (Function *function : changing) {
      if (!mayChange.count(function))
        refusals.push_back({function, "it uses slots, but the rule's functions or optnone exclude it"});
      else if (Objection objection = hasBase(*function) ? options.base.checkAddress(*function) : std::nullopt)
        refusals.push_back({function, "cannot obtain base: " + *objection});
    }
    return refusals;
  }

  /// Inlining can bring a runtime global's address to a load in a helper, so that case is tried on a copy.
  std::vector<Refusal> checkAfterInlining(Module &module, Manifest &manifest) const {
    std::unique_ptr<Module> copy = llvm::CloneModule(module);
    Rewriter trial(*copy);
    planFor(*copy, manifest).helpers.apply(trial);
    std::vector<Refusal> refusals = SlotSurvey(*copy, options).refusals;
    for (Refusal &refusal : refusals) {
      const Function *in = functionOf(*refusal.at);
      refusal = {in ? module.getFunction(in->getName()) : nullptr, "once its helpers are inlined, " + refusal.reason};
    }
    return refusals;
  }

  static Constant *indicesFor(GlobalVariable &table, const SlotPlan &plan, const DataLayout &layout) {
    // As wide as the addresses were, so every GEP into the table stays right.
    Type *index = layout.getIntPtrType(table.getValueType()->getArrayElementType());
    std::vector<Constant *> indices;
    for (const GepChain &element : plan.survey->elementsOf(table))
      indices.push_back(
          ConstantInt::get(index, element.base ? plan.manifest->indexOf(*element.base, element.offset.constant) : 0));
    return llvm::ConstantArray::get(ArrayType::get(index, indices.size()), indices);
  }

  SlotTableOptions options;
};

} // namespace irrewrite

// slot-table: slots, the word-sized globals that hold a host object's address, become entries of a table.
//
//   %p = select i1 %c, ptr @slot_a, ptr @slot_b      %b = getelementptr i64, ptr addrspace(1) %base, i64 1
//   %v = load ptr, ptr %p                       =>   %p = select i1 %c, ptr addrspace(1) %base, ptr addrspace(1) %b
//                                                    %0 = load ptr, ptr addrspace(1) %p
//
// survey.h finds and judges all uses, and table_addresses.h writes the new ones.
#pragma once

#include "irrewrite/rewrite/rewrite_driver.h"
#include "irrewrite/rules/slot_table/entry_points.h"
#include "irrewrite/rules/slot_table/helpers.h"
#include "irrewrite/rules/slot_table/survey.h"
#include "irrewrite/rules/slot_table/table_addresses.h"
#include "irrewrite/strategy/rule.h"

namespace irrewrite::detail::slot_table {

struct SlotPlan {
  std::unique_ptr<SlotSurvey> survey;
  EntryPoints entryPoints;
  InlinedHelpers helpers;
  Manifest *manifest;
};

class SlotTable final : public ModuleRule<SlotPlan> {
public:
  explicit SlotTable(SlotTableOptions options) : options(std::move(options)) {}

  OnRefusal onRefusal() const override { return OnRefusal::Error; }

  /// The module is one plan: any refusal leaves all of it as it is.
  Matches<SlotPlan> match(Module &module, ArrayRef<Function *> functions, Context &context) const override {
    SlotPlan plan = planFor(module, manifestOf(context));
    std::vector<Refusal> refusals = check(plan, functions, context.ruleName());
    bool needsTrial = !plan.helpers.inlined.empty() && plan.survey->keepsAddresses;
    if (refusals.empty())
      refusals = needsTrial ? checkAfterInlining(module, *plan.manifest) : plan.survey->unlinked;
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
    for (const SlotSurvey::Addresses &addresses : survey.relocated) {
      rewriter.noteNewEffects(addresses.function, Effect::Memory);
      rewriter.atEntry(addresses.function);
      TableAddresses table(survey.tables, *plan.manifest, addresses.loaded, options.base->emitAddress(rewriter),
                           options.loadAs);
      rebuild(addresses.web, table, rewriter);
    }
    for (GlobalVariable *table : survey.tables.relocated())
      rewriter.setContents(*table, indicesFor(*table, survey.tables, *plan.manifest, rewriter.layout()));
    rewriter.eraseGlobals(survey.symbols.slots);
  }

  llvm::json::Object output(Context &context) const override {
    llvm::json::Array table;
    for (const TableEntry &entry : manifestOf(context).entries)
      table.push_back(llvm::json::Object{{"symbol", jsonText(entry.symbol)}, {"offset", entry.offset}});
    return llvm::json::Object{{"table", std::move(table)}};
  }

private:
  Manifest &manifestOf(Context &context) const { return context.state<Manifest>(this, options.table); }

  SlotPlan planFor(Module &module, Manifest &manifest) const {
    auto survey = std::make_unique<SlotSurvey>(module, options);
    std::vector<Function *> users;
    for (const SlotSurvey::Addresses &addresses : survey->relocated)
      users.push_back(&addresses.function);
    EntryPoints entryPoints(module, options);
    InlinedHelpers helpers(module, users, [&](const Function &function) { return entryPoints.hasBase(function); });
    return {std::move(survey), std::move(entryPoints), std::move(helpers), &manifest};
  }

  std::vector<Refusal> check(const SlotPlan &plan, ArrayRef<Function *> covered, StringRef rule) const {
    std::vector<Refusal> refusals = plan.survey->refusals;
    for (const Refusal &refusal : plan.helpers.check())
      refusals.push_back(
          {refusal.at, "this helper cannot be inlined, and so cannot be given the base: " + refusal.reason});
    llvm::SetVector<Function *> changing(plan.helpers.hosts.begin(), plan.helpers.hosts.end());
    for (const SlotSurvey::Addresses &addresses : plan.survey->relocated)
      changing.insert(&addresses.function);
    if (changing.empty())
      return refusals;
    if (!options.base) {
      refusals.push_back({changing.front(), missingBase(rule)});
      return refusals;
    }
    llvm::SmallPtrSet<const Function *, 8> mayChange(covered.begin(), covered.end());
    for (Function *function : changing) {
      if (!mayChange.count(function))
        refusals.push_back({function, "it uses slots, but the rule's functions or optnone exclude it"});
      else if (Objection objection = plan.entryPoints.hasBase(*function) ? checkBase(*function, plan) : std::nullopt)
        refusals.push_back({function, "cannot obtain base: " + *objection});
    }
    return refusals;
  }

  static std::string missingBase(StringRef rule) {
    return "it needs the table, and only the host knows where that is: set " + rule.str() +
           ".base. For Metal.jl, whose kernel state ends with the table, that is --set '" + rule.str() +
           R"json(.base={"load": {"argument": 0}, "offset": 24, "type": "ptr addrspace(1)"}')json";
  }

  Objection checkBase(Function &entry, const SlotPlan &plan) const {
    Objection objection = options.base->checkAddress(entry);
    return objection ? objection : plan.entryPoints.checkCalls(entry);
  }

  /// Inlining can bring a runtime global's address to a load in a helper, so that case is tried on a copy.
  std::vector<Refusal> checkAfterInlining(Module &module, Manifest &manifest) const {
    std::unique_ptr<Module> copy = llvm::CloneModule(module);
    RewriteDriver trial(*copy);
    trial.perform([&](Rewriter &rewriter) { planFor(*copy, manifest).helpers.apply(rewriter); });
    SlotSurvey survey(*copy, options);
    std::vector<Refusal> refusals = survey.refusals.empty() ? survey.unlinked : survey.refusals;
    for (Refusal &refusal : refusals) {
      const Function *in = functionOf(*refusal.at);
      refusal = {module.getNamedValue((in ? in : refusal.at)->getName()),
                 "once its helpers are inlined, " + refusal.reason};
    }
    return refusals;
  }

  SlotTableOptions options;
};

} // namespace irrewrite::detail::slot_table

namespace irrewrite {

using detail::slot_table::SlotTable;

} // namespace irrewrite

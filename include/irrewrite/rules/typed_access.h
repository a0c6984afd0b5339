// typed-access: optimised IR made legal for logical addressing, where pointers cannot be cast.
//
//   store i64 66, ptr %pair           %x = getelementptr inbounds { i32, i32 }, ptr %pair, i32 0, i32 0
//                               =>    store i32 66, ptr %x
//                                     %y = getelementptr inbounds { i32, i32 }, ptr %pair, i32 0, i32 1
//                                     store i32 0, ptr %y
//
// legal_form.h says what is legal, planner.h chooses the types, and typed_paths.h writes the new code.
#pragma once

#include "irrewrite/rewrite/retype.h"
#include "irrewrite/rules/typed_access/planner.h"
#include "irrewrite/rules/typed_access/typed_paths.h"
#include "irrewrite/strategy/rule.h"

namespace irrewrite {

/// What is done to one function. Calls and long block operations go first, and then the module is planned again.
struct TypedPlan {
  std::shared_ptr<TypePlanner> planner;
  FunctionAddresses *addresses = nullptr; ///< Null for the plan that gives the globals their new types.
  llvm::DenseSet<const Instruction *> untouched = {};
  std::vector<CallBase *> calls = {};
  std::vector<std::pair<llvm::MemIntrinsic *, BlockPlan>> loops = {};
  bool isOutdated = false;

  bool prepares() const { return !calls.empty() || !loops.empty(); }
};

class TypedAccess final : public ModuleRule<TypedPlan> {
public:
  explicit TypedAccess(TypedAccessOptions options = {}) : options(std::move(options)) {}

  OnRefusal onRefusal() const override { return OnRefusal::Error; }

  Matches<TypedPlan> match(Module &module, ArrayRef<Function *> functions, Context &context) const override {
    ObjectTypes types(module, options);
    context.state<llvm::json::Array>(this) = inferredTypes(functions, types);
    Matches<TypedPlan> matches(types.mistakes.begin(), types.mistakes.end());
    std::vector<Refusal> violations;
    for (Function *function : functions)
      if (std::optional<Refusal> violation = firstViolation(*function, LegalForm(types, options)))
        violations.push_back(std::move(*violation));
    if (!matches.empty() || violations.empty())
      return matches;

    auto planner = std::make_shared<TypePlanner>(module, functions, options);
    std::vector<TypedPlan> plans;
    for (FunctionAddresses &addresses : planner->functions) {
      TypedPlan plan{planner, &addresses};
      size_t earlier = matches.size();
      bool hasWork = complete(plan, matches);
      if (hasWork || matches.size() > earlier)
        context.show(addresses.web, matches.size() > earlier ? matches[earlier].refusal : std::nullopt);
      if (hasWork)
        plans.push_back(std::move(plan));
    }
    if (llvm::any_of(plans, [](const TypedPlan &plan) { return plan.prepares(); })) {
      llvm::erase_if(plans, [](const TypedPlan &plan) { return !plan.prepares(); });
      plans.emplace_back().isOutdated = true;
    } else if (!plans.empty() &&
               llvm::any_of(planner->retyped, [](const auto &entry) { return isa<GlobalVariable>(entry.first); })) {
      plans.push_back({planner});
    }
    // The run never ends quietly outside the legal form.
    if (plans.empty() && matches.empty())
      matches.assign(violations.begin(), violations.end());
    matches.insert(matches.end(), std::make_move_iterator(plans.begin()), std::make_move_iterator(plans.end()));
    return matches;
  }

  bool isCurrent(const TypedPlan &plan) const override { return !plan.isOutdated; }

  void apply(TypedPlan &plan, Rewriter &rewriter) const override {
    for (auto &[operation, loop] : plan.loops)
      expandBlockOperation(*operation, loop, rewriter);
    inlineCalls(plan.calls, rewriter);
    if (plan.prepares())
      return;
    for (auto [object, type] : plan.addresses ? allocasIn(plan) : plan.planner->retyped.takeVector())
      if (plan.addresses || isa<GlobalVariable>(object))
        retypeObject(*object, type, rewriter);
    if (!plan.addresses)
      return;
    const FunctionAddresses &addresses = *plan.addresses;
    ObjectNumbers numbers(*addresses.facts);
    if (llvm::any_of(addresses.uses, [](const TypedUse &use) { return !use.isLegal && use.fact.objects.size() > 1; }))
      rebuild(addresses.web, numbers, rewriter);
    TypedPaths paths(addresses, plan.planner->types, numbers, plan.untouched, rewriter);
    rebuild(addresses.web, paths, rewriter);
  }

  llvm::json::Object output(Context &context) const override {
    return llvm::json::Object{{"inferred", llvm::json::Array(context.state<llvm::json::Array>(this))}};
  }

private:
  /// Adds the function's refusals to `matches`, and returns whether there is anything left to do.
  static bool complete(TypedPlan &plan, Matches<TypedPlan> &matches) {
    const FunctionAddresses &addresses = *plan.addresses;
    matches.insert(matches.end(), addresses.refusals.begin(), addresses.refusals.end());
    std::vector<const Value *> refused;
    std::vector<std::pair<llvm::MemIntrinsic *, BlockPlan>> loops;
    for (const TypedUse &use : addresses.uses) {
      Objection objection = use.objection;
      if (!objection && use.isLoop() && use.kind == TypedUse::Kind::BlockWrite) {
        Result<BlockPlan> loop = planTypedLoop(use, plan.planner->types);
        loop ? void(loops.emplace_back(asBlockOperation(use.user()), std::move(*loop)))
             : void(objection = loop.error());
      }
      if (objection && (refused.empty() || refused.back() != &use.user())) {
        matches.emplace_back(Refusal{&use.user(), *objection});
        refused.push_back(&use.user());
      }
    }
    llvm::DenseSet<const Value *> held = heldBy(refused, addresses);

    bool hasWork = refused.empty() && addresses.hasIllegalMember;
    for (const TypedUse &use : addresses.uses) {
      if (held.count(&use.user()))
        plan.untouched.insert(&use.user());
      else if (plan.planner->toInline.erase(&use.user()))
        plan.calls.push_back(cast<CallBase>(&use.user()));
      else
        hasWork |= !use.isLegal;
    }
    llvm::copy_if(loops, std::back_inserter(plan.loops),
                  [&](const auto &loop) { return !plan.untouched.count(loop.first); });
    return hasWork || plan.prepares();
  }

  /// A refusal holds for its objects, and for all that share a merge or an instruction with them.
  static llvm::DenseSet<const Value *> heldBy(std::vector<const Value *> pending, const FunctionAddresses &addresses) {
    DenseMap<const Value *, SmallVector<const Value *, 2>> neighbours;
    for (const TypedUse &use : pending.empty() ? ArrayRef<TypedUse>() : ArrayRef(addresses.uses))
      for (Value *object : use.fact.objects)
        if (!use.isLegal && use.kind != TypedUse::Kind::Call) {
          neighbours[object].push_back(&use.user());
          neighbours[&use.user()].push_back(object);
        }
    llvm::DenseSet<const Value *> held;
    while (!pending.empty()) {
      const Value *next = pending.back();
      pending.pop_back();
      if (held.insert(next).second)
        llvm::append_range(pending, neighbours[next]);
    }
    return held;
  }

  /// In the destination's own elements if that can be done, else in the widest integers that the offsets allow.
  static Result<BlockPlan> planTypedLoop(const TypedUse &to, const ObjectTypes &types) {
    const DataLayout &layout = to.user().getModule()->getDataLayout();
    Align align(1024);
    for (const TypedUse &side : ArrayRef(&to, isa<llvm::MemSetInst>(to.user()) ? 1 : 2))
      align = std::min(align, std::max(side.align, llvm::commonAlignment(align, std::gcd(magnitude(side.fact.constant),
                                                                                         side.fact.stride))));
    std::vector<AccessTypes::Entry> entries;
    Type *element = to.fact.objects.empty() ? nullptr : types.of(*to.fact.objects[0]).type;
    while (element && element->isArrayTy())
      element = element->getArrayElementType();
    if (element && !checkLayout(element) && allocSize(element, layout) <= TypedUse::maxUnrolledBytes &&
        allocSize(element, layout) != 0)
      entries.push_back({element, Align(powerOfTwoFactor(allocSize(element, layout)))});
    for (unsigned bytes : {4, 2, 1})
      entries.push_back({IntegerType::get(to.user().getContext(), 8 * bytes), Align(bytes)});
    Result<BlockPlan> plan =
        planBlockOperation(*asBlockOperation(to.user()), AccessTypes(entries, layout), align, /*unroll=*/1, layout);
    if (plan)
      plan->comparesPointers = true;
    return plan;
  }

  /// The retyped allocas whose uses this plan rewrites.
  static auto allocasIn(const TypedPlan &plan) -> decltype(plan.planner->retyped.takeVector()) {
    decltype(plan.planner->retyped) own;
    for (const TypedUse &use : plan.addresses->uses)
      if (Value *object = use.fact.objects.empty() ? nullptr : use.fact.objects[0];
          llvm::isa_and_nonnull<AllocaInst>(object) && !plan.untouched.count(&use.user()) && !use.isLegal)
        if (Type *type = plan.planner->retyped.lookup(object))
          own[object] = type;
    return own.takeVector();
  }

  /// The arguments whose metadata names a type that the module lacks.
  static llvm::json::Array inferredTypes(ArrayRef<Function *> functions, const ObjectTypes &types) {
    llvm::json::Array inferred;
    for (Function *function : functions)
      for (Argument &argument : function->args())
        if (StringRef name = types.missingName(argument); !name.empty() && types.of(argument).type)
          inferred.push_back(llvm::json::Object{{"function", jsonText(function->getName())},
                                                {"argument", argument.getArgNo()},
                                                {"missing", jsonText(name)},
                                                {"type", jsonText(toText(types.of(argument).type))}});
    return inferred;
  }

  TypedAccessOptions options;
};

} // namespace irrewrite

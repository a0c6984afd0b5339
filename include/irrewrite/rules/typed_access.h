// typed-access: optimised IR made legal for logical addressing, where pointers cannot be cast.
//
//   store i64 66, ptr %pair           %x = getelementptr inbounds { i32, i32 }, ptr %pair, i32 0, i32 0
//                               =>    store i32 66, ptr %x
//                                     %y = getelementptr inbounds { i32, i32 }, ptr %pair, i32 0, i32 1
//                                     store i32 0, ptr %y
//
// legal_form.h says what is legal, planner.h chooses the types, steps.h sorts out what to do, and typed_paths.h writes
// the new code.
#pragma once

#include "irrewrite/rules/typed_access/steps.h"
#include "irrewrite/strategy/rule.h"

#include <variant>

namespace irrewrite::detail::typed_access {

using TypedPlan = std::variant<Preparation, AddressRewrite, Retyping>;

class TypedAccess final : public ModuleRule<TypedPlan> {
public:
  explicit TypedAccess(TypedAccessOptions options = {}) : options(std::move(options)) {}

  OnRefusal onRefusal() const override { return OnRefusal::Error; }

  Matches<TypedPlan> match(Module &module, ArrayRef<Function *> functions, Context &context) const override {
    ObjectTypes types(module, options);
    context.state<llvm::json::Array>(this) = inferredTypes(functions, types);
    if (!types.mistakes.empty())
      return {types.mistakes.begin(), types.mistakes.end()};
    std::vector<Refusal> violations = findViolations(llvm::make_pointee_range(functions), LegalForm(types, options));
    if (violations.empty())
      return {};
    Growth &growth = context.state<Growth>(this);
    auto planner = std::make_shared<TypePlanner>(std::move(types), module, functions, options, growth.budget(module));
    growth.hasReachedLimit |= planner->inlining.isExhausted();
    Matches<TypedPlan> matches = stepsOf(planner, context);
    // The run never ends quietly outside the legal form.
    if (matches.empty())
      matches.assign(violations.begin(), violations.end());
    return matches;
  }

  void apply(TypedPlan &plan, Rewriter &rewriter) const override {
    std::visit([&](const auto &step) { step.apply(rewriter); }, plan);
  }

  llvm::json::Object output(Context &context) const override {
    return llvm::json::Object{{"inferred", llvm::json::Array(context.state<llvm::json::Array>(this))},
                              {"retyped", retypedBuffers(context.module())}};
  }

private:
  /// Each turn inlines one level and can double the module, so the limit is set by its size at the first.
  struct Growth {
    uint64_t limit = 0;
    bool hasReachedLimit = false; ///< For good, or each later turn would inline the little that still fits.

    InlineBudget budget(const Module &module) {
      uint64_t size = instructionCount(module);
      limit = limit ? limit : 4 * size + 250'000;
      return {hasReachedLimit ? limit : size, limit};
    }
  };

  /// The refusals, and then the preparations if any function needs one, or else the rewrites.
  static Matches<TypedPlan> stepsOf(const std::shared_ptr<TypePlanner> &planner, Context &context) {
    std::vector<FunctionWork> works;
    works.reserve(planner->functions.size());
    for (FunctionAddresses &addresses : planner->functions)
      works.emplace_back(planner, addresses);
    Held held = heldByRefusals(works, *planner);
    Matches<TypedPlan> matches;
    for (FunctionWork &work : works) {
      work.leaveOut(held);
      if (work.needsRewrite || !work.preparation.empty() || !work.refusals.empty())
        context.show(work.rewrite.addresses->web, work.refusals, work.rewrite.addresses->function);
      matches.insert(matches.end(), work.refusals.begin(), work.refusals.end());
    }
    size_t refusals = matches.size();
    // Inlining can change the types that a loop was planned for, so loops wait until it is done.
    bool inlines = llvm::any_of(works, [](const FunctionWork &work) { return !work.preparation.calls.empty(); });
    for (FunctionWork &work : works) {
      if (inlines)
        work.preparation.loops.clear();
      if (!work.preparation.empty())
        matches.emplace_back(std::move(work.preparation));
    }
    if (matches.size() > refusals) {
      matches.push_back(Match<TypedPlan>::again());
      return matches;
    }
    matches.reserve(refusals + works.size() + 1);
    for (FunctionWork &work : works)
      if (work.needsRewrite)
        matches.emplace_back(std::move(work.rewrite));
    if (Retyping retyping(*planner, held); !retyping.objects.empty())
      matches.emplace_back(std::move(retyping));
    return matches;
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

  /// The buffers that the host must declare with another type than their metadata names, also from an earlier run.
  static llvm::json::Array retypedBuffers(const Module &module) {
    llvm::json::Array retyped;
    for (const Function &function : module)
      for (const Argument &argument : function.args())
        if (Type *type = notedType(argument))
          retyped.push_back(llvm::json::Object{{"function", jsonText(function.getName())},
                                               {"argument", argument.getArgNo()},
                                               {"declared", jsonText(openClPointee(argument).name)},
                                               {"type", jsonText(toText(type))}});
    return retyped;
  }

  TypedAccessOptions options;
};

} // namespace irrewrite::detail::typed_access

namespace irrewrite {

using detail::typed_access::TypedAccess;

} // namespace irrewrite

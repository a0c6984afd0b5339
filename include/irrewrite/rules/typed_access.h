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

namespace irrewrite {

using TypedPlan = std::variant<Preparation, AddressRewrite, GlobalRetyping>;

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
    Matches<TypedPlan> matches =
        stepsOf(std::make_shared<TypePlanner>(std::move(types), module, functions, options), context);
    // The run never ends quietly outside the legal form.
    if (matches.empty())
      matches.assign(violations.begin(), violations.end());
    return matches;
  }

  void apply(TypedPlan &plan, Rewriter &rewriter) const override {
    std::visit([&](const auto &step) { step.apply(rewriter); }, plan);
  }

  llvm::json::Object output(Context &context) const override {
    return llvm::json::Object{{"inferred", llvm::json::Array(context.state<llvm::json::Array>(this))}};
  }

private:
  /// The refusals, and then the preparations if any function needs one, or else the rewrites.
  static Matches<TypedPlan> stepsOf(const std::shared_ptr<TypePlanner> &planner, Context &context) {
    Matches<TypedPlan> matches;
    std::vector<Preparation> preparations;
    std::vector<AddressRewrite> rewrites;
    for (FunctionAddresses &addresses : planner->functions) {
      FunctionWork work(planner, addresses);
      if (work.needsRewrite || !work.preparation.empty() || !work.refusals.empty())
        context.show(addresses.web, work.refusals, addresses.function);
      matches.insert(matches.end(), work.refusals.begin(), work.refusals.end());
      if (!work.preparation.empty())
        preparations.push_back(std::move(work.preparation));
      else if (work.needsRewrite)
        rewrites.push_back(std::move(work.rewrite));
    }
    for (Preparation &preparation : preparations)
      matches.emplace_back(std::move(preparation));
    if (!preparations.empty()) {
      matches.push_back(Match<TypedPlan>::again());
      return matches;
    }
    for (AddressRewrite &rewrite : rewrites)
      matches.emplace_back(std::move(rewrite));
    if (GlobalRetyping retyping(*planner); !rewrites.empty() && !retyping.globals.empty())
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

  TypedAccessOptions options;
};

} // namespace irrewrite

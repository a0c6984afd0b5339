// What typed-access does with its planner's results.
#pragma once

#include "irrewrite/rules/typed_access/planner.h"
#include "irrewrite/rules/typed_access/typed_paths.h"

namespace irrewrite::detail::typed_access {

/// Inlines a function's calls, or turns its long block operations into loops. Then the module is planned again.
struct Preparation {
  std::vector<std::pair<llvm::MemIntrinsic *, BlockPlan>> loops;
  std::vector<CallBase *> calls;

  bool empty() const { return loops.empty() && calls.empty(); }

  void apply(Rewriter &rewriter) const {
    for (const auto &[operation, loop] : loops)
      expandBlockOperation(*operation, loop, rewriter);
    inlineCalls(calls, rewriter);
  }
};

/// Gives a function's addresses their paths.
struct AddressRewrite {
  std::shared_ptr<TypePlanner> planner;
  FunctionAddresses *addresses;
  llvm::DenseSet<const Instruction *> untouched = {};

  void apply(Rewriter &rewriter) const {
    bool mergesObjects = false;
    for (const TypedUse &use : addresses->uses) {
      if (use.isLegal || use.fact.objects.empty())
        continue;
      mergesObjects |= use.fact.objects.size() > 1;
      // Through an argument, the read of a read-modify-write contradicts attributes such as `writeonly`.
      if (!untouched.count(&use.user()) && readsBeforeWriting(use, rewriter.layout()))
        rewriter.noteNewEffects(addresses->function, Effect::Memory);
    }
    ObjectNumbers numbers(*addresses->facts);
    if (mergesObjects)
      rebuild(addresses->web, numbers, rewriter);
    TypedPaths paths(*addresses, planner->types, numbers, untouched, rewriter);
    rebuild(addresses->web, paths, rewriter);
    addresses->clear();
  }

  static bool readsBeforeWriting(const TypedUse &use, const DataLayout &layout) {
    return use.writes() && llvm::any_of(use.cases, [&](const TypedCase &one) {
             return isa<Argument>(one.object) &&
                    llvm::any_of(one.cells, [&](const Cell &cell) { return cell.isPartOf(use.size, layout); });
           });
  }
};

/// Objects and instructions that stay as they are.
using Held = llvm::DenseSet<const Value *>;

/// Gives objects their new types. The paths over those types are already written.
struct Retyping {
  std::vector<std::pair<Value *, Type *>> objects;

  Retyping(const TypePlanner &planner, const Held &held) {
    llvm::copy_if(planner.retyped, std::back_inserter(objects),
                  [&](const auto &entry) { return !held.count(entry.first); });
  }

  void apply(Rewriter &rewriter) const {
    for (auto [object, type] : objects) {
      if (auto *buffer = dyn_cast<Argument>(object))
        noteType(*buffer, type, rewriter);
      else if (!isa<Instruction>(object) || !isErased(*cast<Instruction>(object)))
        retypeObject(*object, type, rewriter);
    }
  }
};

/// What is refused in one function, and what is left to do there.
class FunctionWork {
public:
  FunctionWork(const std::shared_ptr<TypePlanner> &planner, FunctionAddresses &addresses)
      : refusals(addresses.refusals), rewrite{planner, &addresses} {
    for (const WebNode &sink : addresses.web.sinks)
      judge(addresses.usesOf(sink), *planner);
  }

  void leaveOut(const Held &held) {
    for (const TypedUse &use : rewrite.addresses->uses) {
      if (held.count(&use.user()))
        rewrite.untouched.insert(&use.user());
      else
        needsRewrite |= !use.isLegal;
    }
    needsRewrite |= rewrite.addresses->hasIllegalMember && rewrite.untouched.empty();
    llvm::erase_if(preparation.loops, [&](const auto &loop) { return held.count(loop.first); });
  }

  std::vector<Refusal> refusals;
  Preparation preparation;
  AddressRewrite rewrite;
  bool needsRewrite = false;

private:
  void judge(ArrayRef<TypedUse> uses, const TypePlanner &planner) {
    Instruction &user = uses[0].user();
    if (const TypedUse *first = llvm::find_if(uses, [](const TypedUse &use) { return use.objection.has_value(); });
        first != uses.end())
      return refusals.push_back({&user, *first->objection});
    if (planner.inlining.admits(user))
      preparation.calls.push_back(cast<CallBase>(&user));
    if (!uses[0].isLoop())
      return;
    if (Result<BlockPlan> loop = planTypedLoop(uses, planner.types))
      preparation.loops.emplace_back(&uses[0].block(), std::move(*loop));
    else
      refusals.push_back({&user, loop.error()});
  }
};

/// One refused use keeps its object as it is. That spreads to every object that shares a merge, an instruction or a
/// parameter with it. Here, a refusal on `%a` also holds `%b`, and the first parameter of `@f`:
///
///   call void @llvm.memcpy(ptr %a, ptr %b, ...)
///   call void @f(ptr %b)
///
/// What hangs together thus becomes legal as a whole or stays as it is, and a second run finds nothing to do.
inline Held heldByRefusals(ArrayRef<FunctionWork> works, const TypePlanner &planner) {
  // A global that keeps its type ties no functions together, so it is a vertex of its own in each.
  using Vertex = std::pair<const Value *, const Function *>;
  SmallVector<Vertex, 8> pending;
  for (const FunctionWork &work : works)
    for (const Refusal &refusal : work.refusals)
      pending.emplace_back(refusal.at, nullptr);
  if (pending.empty())
    return {};
  DenseMap<Vertex, SmallVector<Vertex, 1>> neighbours;
  auto join = [&](const Instruction &user, Value *object) {
    bool isFixed = isa<GlobalVariable>(object) && !planner.retyped.count(object);
    Vertex other(object, isFixed ? user.getFunction() : nullptr);
    neighbours[{&user, nullptr}].push_back(other);
    neighbours[other].emplace_back(&user, nullptr);
  };
  for (const FunctionWork &work : works)
    for (const TypedUse &use : work.rewrite.addresses->uses) {
      if (use.isCall)
        join(use.user(), parameterOf(*use.use));
      for (Value *object : use.fact.objects)
        if (use.isCall || !use.isLegal || planner.retyped.count(object))
          join(use.user(), object);
    }
  Held held;
  while (!pending.empty()) {
    Vertex next = pending.pop_back_val();
    held.insert(next.first);
    llvm::append_range(pending, std::exchange(neighbours[next], {}));
  }
  return held;
}

} // namespace irrewrite::detail::typed_access

// What typed-access does with its planner's results.
#pragma once

#include "irrewrite/rules/typed_access/planner.h"
#include "irrewrite/rules/typed_access/typed_paths.h"

namespace irrewrite {

/// Turns a function's long block operations into loops, and inlines calls. Then the module is planned again.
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

/// Gives a function's allocas their new types, and its addresses their paths.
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
      if (auto *variable = dyn_cast<AllocaInst>(use.fact.objects[0]); variable && !untouched.count(&use.user()))
        if (Type *type = planner->retyped.lookup(variable))
          retypeObject(*variable, type, rewriter);
    }
    ObjectNumbers numbers(*addresses->facts);
    if (mergesObjects)
      rebuild(addresses->web, numbers, rewriter);
    TypedPaths paths(*addresses, planner->types, numbers, untouched, rewriter);
    rebuild(addresses->web, paths, rewriter);
    addresses->clear();
  }
};

/// Comes last, since it replaces globals that the other steps know.
struct GlobalRetyping {
  std::vector<std::pair<Value *, Type *>> globals;

  explicit GlobalRetyping(const TypePlanner &planner) {
    llvm::copy_if(planner.retyped, std::back_inserter(globals),
                  [](const auto &entry) { return isa<GlobalVariable>(entry.first); });
  }

  void apply(Rewriter &rewriter) const {
    for (auto [global, type] : globals)
      retypeObject(*global, type, rewriter);
  }
};

/// What is refused in one function, and what is left to do there.
class FunctionWork {
public:
  FunctionWork(const std::shared_ptr<TypePlanner> &planner, FunctionAddresses &addresses)
      : rewrite{planner, &addresses} {
    for (const WebNode &sink : addresses.web.sinks)
      judge(addresses.usesOf(sink), planner->types);
    llvm::DenseSet<const Value *> held = heldByRefusals(addresses);
    needsRewrite = refusals.empty() && addresses.hasIllegalMember;
    for (const WebNode &sink : addresses.web.sinks) {
      if (held.count(sink.instruction))
        rewrite.untouched.insert(sink.instruction);
      else if (planner->inlining.admits(*sink.instruction))
        preparation.calls.push_back(cast<CallBase>(sink.instruction));
      else
        needsRewrite |= llvm::any_of(addresses.usesOf(sink), [](const TypedUse &use) { return !use.isLegal; });
    }
    llvm::erase_if(preparation.loops, [&](const auto &loop) { return held.count(loop.first); });
    refusals.insert(refusals.begin(), addresses.refusals.begin(), addresses.refusals.end());
  }

  std::vector<Refusal> refusals;
  Preparation preparation;
  AddressRewrite rewrite;
  bool needsRewrite = false;

private:
  void judge(ArrayRef<TypedUse> uses, const ObjectTypes &types) {
    Instruction &user = uses[0].user();
    if (const TypedUse *first = llvm::find_if(uses, [](const TypedUse &use) { return use.objection.has_value(); });
        first != uses.end())
      return refusals.push_back({&user, *first->objection});
    if (!uses[0].isLoop())
      return;
    if (Result<BlockPlan> loop = planTypedLoop(uses, types))
      preparation.loops.emplace_back(asBlockOperation(user), std::move(*loop));
    else
      refusals.push_back({&user, loop.error()});
  }

  /// A refusal holds for its objects, and for all that share a merge or an instruction with them.
  llvm::DenseSet<const Value *> heldByRefusals(const FunctionAddresses &addresses) const {
    if (refusals.empty())
      return {};
    std::vector<const Value *> pending;
    pending.reserve(refusals.size());
    for (const Refusal &refusal : refusals)
      pending.push_back(refusal.at);
    DenseMap<const Value *, SmallVector<const Value *, 2>> neighbours;
    for (const TypedUse &use : addresses.uses)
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
};

} // namespace irrewrite

// What a rule may ask while it matches. Everything is computed on first use.
#pragma once

#include "irrewrite/ir/printing.h"
#include "irrewrite/strategy/observer.h"
#include "irrewrite/strategy/options.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Support/KnownBits.h>

namespace irrewrite::detail {

class Session;

} // namespace irrewrite::detail

namespace irrewrite {

class Context {
public:
  Context(Module &module, const RunOptions &options) : target(module), settings(options) {}

  Module &module() const { return target; }
  const DataLayout &layout() const { return target.getDataLayout(); }
  const RunOptions &options() const { return settings; }

  const llvm::DominatorTree &dominators(Function &function) {
    if (treeOf != &function)
      tree.recalculate(*(treeOf = &function));
    return tree;
  }

  /// As the function was when it was first asked about; blocks that are made later count as reachable.
  bool isReachable(const BasicBlock &block) {
    const Function &function = *block.getParent();
    if (!block.isEntryBlock() && std::exchange(unreachableIn, &function) != &function) {
      llvm::df_iterator_default_set<const BasicBlock *> reached;
      for (const BasicBlock *each : llvm::depth_first_ext(&function, reached))
        std::ignore = each;
      unreachable.clear();
      for (const BasicBlock &each : function)
        if (!reached.count(&each))
          unreachable.insert(&each);
    }
    return block.isEntryBlock() || !unreachable.count(&block);
  }

  llvm::KnownBits knownBits(const Value &value) const { return llvm::computeKnownBits(&value, layout()); }

  /// Null if the host gave none.
  const llvm::TargetTransformInfo *targetInfo(Function &function) const {
    return settings.targetInfo ? settings.targetInfo(function) : nullptr;
  }

  template <class Host> Host *host() const { return static_cast<Host *>(settings.host); }

  /// The one `State` that `owner` has for this run, made from `arguments` on first use. Rules are shared between
  /// threads and LLVM contexts, so their types and caches live here.
  template <class State, class... Arguments> State &state(const void *owner, Arguments &&...arguments) {
    std::pair<const void *, const void *> key(owner, &tagOf<State>);
    if (auto found = states.find(key); found != states.end())
      return *static_cast<State *>(found->second.get());
    auto made = std::make_shared<State>(std::forward<Arguments>(arguments)...);
    states[key] = made;
    return *made;
  }

  /// Shows observers a web that the rule has judged.
  void show(const Web &web, const std::optional<Refusal> &refusal) const {
    for (Observer *observer : settings.observers)
      if (!web.members.empty() || !web.sinks.empty())
        observer->onWeb(currentRule, web, refusal ? &*refusal : nullptr);
  }

  /// The same for the one web of `function`, with the first of `refusals` that lies there.
  void show(const Web &web, ArrayRef<Refusal> refusals, const Function &function) const {
    auto isHere = [&](const Refusal &refusal) { return refusal.at && detail::functionOf(*refusal.at) == &function; };
    if (settings.observers.empty())
      return;
    const Refusal *first = llvm::find_if(refusals, isHere);
    show(web, first == refusals.end() ? std::nullopt : std::optional(*first));
  }

  /// The name of the rule whose turn it is.
  StringRef ruleName() const { return currentRule; }

private:
  friend class detail::Session;

  void forgetDominators() { treeOf = nullptr; }

  template <class State> static constexpr char tagOf = 0;

  Module &target;
  const RunOptions &settings;
  StringRef currentRule;
  llvm::DominatorTree tree;
  Function *treeOf = nullptr;
  const Function *unreachableIn = nullptr;
  llvm::SmallPtrSet<const BasicBlock *, 4> unreachable;
  DenseMap<std::pair<const void *, const void *>, std::shared_ptr<void>> states;
};

} // namespace irrewrite

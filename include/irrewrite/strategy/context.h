// What a rule may ask while it matches. Everything is computed on first use.
#pragma once

#include "irrewrite/strategy/options.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Support/KnownBits.h>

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

  llvm::KnownBits knownBits(const Value &value) const { return llvm::computeKnownBits(&value, layout()); }

  /// Null if the host gave none.
  const llvm::TargetTransformInfo *targetInfo(Function &function) const {
    return settings.targetInfo ? settings.targetInfo(function) : nullptr;
  }

  template <class Host> Host *host() const { return static_cast<Host *>(settings.host); }

  /// The one `State` that `owner` has for this run, made from `arguments` on first use. Rules are shared between
  /// threads and LLVM contexts, so their types and caches live here.
  template <class State, class... Arguments> State &state(const void *owner, Arguments &&...arguments) {
    if (auto found = states.find(owner); found != states.end())
      return *static_cast<State *>(found->second.get());
    auto made = std::make_shared<State>(std::forward<Arguments>(arguments)...);
    states[owner] = made;
    return *made;
  }

  void forgetDominators() { treeOf = nullptr; }

private:
  Module &target;
  const RunOptions &settings;
  llvm::DominatorTree tree;
  Function *treeOf = nullptr;
  DenseMap<const void *, std::shared_ptr<void>> states;
};

} // namespace irrewrite

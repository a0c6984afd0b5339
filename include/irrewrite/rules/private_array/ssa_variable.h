// An alloca's contents as SSA values.
//
// llvm::SSAUpdater orders phi operands by use list, and PromoteMemToReg takes time in proportion to the function for
// each variable. This takes time in proportion to the variable's live range.
#pragma once

#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite::detail::private_array {

/// Read and write it at the builder's position, in program order, and then call `finish`.
class SsaVariable {
public:
  SsaVariable(AllocaInst &storage, Type *type, Rewriter &rewriter)
      : type(type), storage(storage), rewriter(rewriter), order(journalOf(rewriter).blockOrder) {}

  Type *const type;

  Value *read() {
    Builder &builder = rewriter.builder();
    State &state = states[stateOf(*builder.GetInsertBlock())];
    if (!state.written && !state.placeholder)
      state.written = mergeWritten(*state.block);
    if (!state.written && !state.placeholder)
      state.placeholder = builder.CreateAlignedLoad(type, &storage, Align());
    return state.written ? state.written : state.placeholder;
  }

  void write(Value *value) { states[stateOf(*rewriter.builder().GetInsertBlock())].written = value; }

  /// Makes the phis. Call it before any value that was written is replaced.
  void finish() {
    if (llvm::none_of(states, [](const State &state) { return state.placeholder; }))
      return;
    findLiveBlocks();
    removeTrivialPhis();
    for (unsigned i = 0; i < states.size(); ++i)
      if (State &state = states[i]; state.isLive && state.start == Source{nullptr, i})
        state.phi = rewriter.atTop(*state.block).CreatePHI(type, state.from.size());
    for (State &state : states)
      if (state.phi)
        for (unsigned from : state.from)
          state.phi->addIncoming(valueOf(atEnd(from)), states[from].block);
    // Through `resolve`, no value that is handed out is a placeholder.
    SmallVector<std::pair<Instruction *, Value *>, 4> replacements;
    for (unsigned i = 0; i < states.size(); ++i)
      if (states[i].placeholder)
        replacements.emplace_back(states[i].placeholder, valueOf(resolve({nullptr, i})));
    for (auto [placeholder, value] : replacements)
      rewriter.replace(*placeholder, value);
  }

private:
  /// A value, or else whatever the variable holds at the start of a block.
  using Source = std::pair<Value *, unsigned>;

  struct State {
    BasicBlock *block;
    Value *written = nullptr;
    Instruction *placeholder = nullptr;
    bool isLive = false;
    Source start = {}; ///< Itself, for as long as the block may need a phi.
    SmallVector<unsigned, 2> from = {};
    PHINode *phi = nullptr;
  };

  unsigned stateOf(BasicBlock &block) {
    auto [entry, isNew] = indices.try_emplace(&block, states.size());
    if (isNew)
      states.push_back({&block});
    return entry->second;
  }

  /// The value at the start of `block`, if each of its predecessors has had its turn and wrote one.
  Value *mergeWritten(BasicBlock &block) {
    auto writtenIn = [&](const BasicBlock *from) {
      auto known = indices.find(from);
      return known == indices.end() ? nullptr : states[known->second].written;
    };
    if (!llvm::all_of(llvm::predecessors(&block), writtenIn))
      return nullptr;
    if (llvm::pred_empty(&block))
      return llvm::UndefValue::get(type);
    Value *first = writtenIn(*llvm::pred_begin(&block));
    if (llvm::all_of(llvm::predecessors(&block), [&](const BasicBlock *from) { return writtenIn(from) == first; }))
      return first;
    SmallVector<BasicBlock *, 4> predecessors = order.predecessors(block);
    Builder::InsertPointGuard guard(rewriter.builder());
    PHINode *phi = rewriter.atTop(block).CreatePHI(type, predecessors.size());
    for (BasicBlock *from : predecessors)
      phi->addIncoming(writtenIn(from), from);
    return phi;
  }

  Source undefined() const { return {llvm::UndefValue::get(type), 0}; }
  Value *valueOf(Source source) const { return source.first ? source.first : states[source.second].phi; }

  Source atEnd(unsigned state) {
    return resolve(states[state].written ? Source{states[state].written, 0} : Source{nullptr, state});
  }

  /// What `source` is known to be the same as. Two things are looked through: a block whose phi turned out to be
  /// trivial, and a placeholder that was written back, as by `store (load %a), %a`.
  Source resolve(Source source) {
    SmallVector<unsigned, 8> path;
    while (true) {
      if (auto *load = dyn_cast_or_null<LoadInst>(source.first))
        if (unsigned state = indices.lookup(load->getParent()); states[state].placeholder == load)
          source = {nullptr, state};
      if (source.first || states[source.second].start == source)
        break;
      path.push_back(source.second);
      source = states[source.second].start;
    }
    for (unsigned state : path)
      states[state].start = source;
    return source;
  }

  /// Walks back from each read that no write in its own block serves, as far as the blocks that write. Each block on
  /// the way may need a phi:
  ///
  ///   entry:  store 1          writes, so the walk ends here
  ///   loop:   load, store      live, since it reads before it writes
  ///   exit:   ret              never visited
  void findLiveBlocks() {
    size_t accessing = states.size();
    std::optional<unsigned> highestAccess;
    for (unsigned i = 0; i < states.size(); ++i) {
      if (states[i].written && !states[i].placeholder)
        continue;
      // A long way back may lead out of all that the accesses can reach. The variable is undefined there.
      if (i > accessing + 16 && !highestAccess) {
        highestAccess = 0;
        for (size_t j = 0; j < accessing; ++j)
          highestAccess = std::max(*highestAccess, order.height(*states[j].block));
      }
      states[i].isLive = true;
      states[i].start = {nullptr, i};
      if (highestAccess && order.height(*states[i].block) > *highestAccess)
        continue;
      for (BasicBlock *predecessor : order.predecessors(*states[i].block)) {
        unsigned from = stateOf(*predecessor);
        states[i].from.push_back(from);
      }
    }
  }

  /// A phi is trivial if it merges only itself and one other source.
  void removeTrivialPhis() {
    for (bool changed = true; std::exchange(changed, false);)
      for (auto i = static_cast<unsigned>(states.size()); i-- > 0;) {
        Source self{nullptr, i};
        if (!states[i].isLive || states[i].start != self)
          continue;
        std::optional<Source> only;
        bool isTrivial = llvm::all_of(states[i].from, [&](unsigned from) {
          Source source = atEnd(from);
          return source == self || source == (only ? *only : only.emplace(source));
        });
        if (isTrivial)
          states[i].start = only.value_or(undefined());
        changed |= isTrivial;
      }
  }

  AllocaInst &storage;
  Rewriter &rewriter;
  BlockOrder &order;
  SmallVector<State, 8> states;
  llvm::SmallDenseMap<const BasicBlock *, unsigned, 16> indices;
};

} // namespace irrewrite::detail::private_array

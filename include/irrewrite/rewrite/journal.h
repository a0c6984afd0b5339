// The books that a Rewriter keeps: what the current rewrite has changed, and the instructions that are erased but not
// yet freed. Rules do not see them. The engine's driver begins and ends each rewrite here.
#pragma once

#include "irrewrite/ir/block_order.h"
#include "irrewrite/ir/instructions.h"
#include "irrewrite/rewrite/attributes.h"
#include "irrewrite/rewrite/changes.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/Local.h>

#include <functional>

namespace irrewrite::detail {

class Journal {
public:
  explicit Journal(Module &module) : module(module) {}
  Journal(const Journal &) = delete;
  Journal &operator=(const Journal &) = delete;
  ~Journal() { releaseErased(); }

  Module &module;
  Changes current;
  AttributeRepair attributes;

  // Set by the driver.

  /// The next instruction of the driver's walk. Erasing that instruction moves this on.
  Instruction *cursor = nullptr;
  /// Called before a rewrite first changes a function.
  std::function<void(Function &)> beforeChange;
  /// Whether `Changes::touched` lists the users of replaced values.
  bool tracksUsers = false;

  // Set by `rebuild`, for the end of the current rewrite.

  bool mayHaveDeadCycles = false; ///< New phis may feed nothing but each other.
  bool mayJoinCasts = false;      ///< A new cast may stand next to an old one. See spirv_casts.h.

  // Caches that a change to the CFG outdates.

  BlockOrder blockOrder;
  Instruction *lastPhi = nullptr; ///< Of the block that `Rewriter::atStart` was last asked for in this rewrite.

  void begin() {
    lastPhi = nullptr;
    replacements.clear();
    standIns.clear();
    current.created.clear();
    current.touched.clear();
    current.functions.clear();
    current.location = {};
    current.cfg = current.effects = current.globals = false;
  }

  /// Erases what the current rewrite has left dead.
  void finish() {
    for (Instruction *instruction : current.created) {
      if (isErased(*instruction))
        continue;
      noteEffects(*instruction);
      if (instruction->use_empty())
        maybeDead.push_back(instruction);
    }
    eraseDead();
    if (std::exchange(mayHaveDeadCycles, false))
      eraseDeadCycles();
  }

  /// `function` is about to change.
  void note(Function &function, bool cfg = false) {
    bool isLatest = !current.functions.empty() && current.functions.back() == &function;
    if (!isLatest && current.functions.insert(&function) && beforeChange)
      beforeChange(function);
    current.cfg |= cfg;
    if (cfg) {
      blockOrder.forget();
      lastPhi = nullptr;
    }
  }

  /// `instruction` is about to get another operand, or to go.
  void note(Instruction &instruction) {
    note(*instruction.getFunction());
    noteEffects(instruction);
    if (!current.location)
      current.location = instruction.getDebugLoc();
  }

  /// Notes whether `instruction` has to do with memory. A call counts, since its callee is a pointer.
  void noteEffects(const Instruction &instruction) {
    auto isPointer = [](const Value *value) { return value->getType()->isPtrOrPtrVectorTy(); };
    current.effects = current.effects || isPointer(&instruction) || isa<llvm::FenceInst>(instruction) ||
                      (!isa<PHINode>(instruction) && llvm::any_of(instruction.operand_values(), isPointer));
  }

  /// An old `instruction` may match a rule now that it did not match before.
  void touch(Instruction &instruction) {
    if (tracksUsers)
      current.touched.push_back(&instruction);
  }

  /// One of LLVM's utilities is about to run, and may free instructions that are listed here. So they are held by value
  /// handles until `stopWatching`.
  void startWatching() {
    watch(current.created, watchedCreated);
    watch(current.touched, watchedTouched);
    watch(maybeDead, watchedMaybeDead);
  }

  void stopWatching() {
    restore(watchedCreated, current.created);
    restore(watchedTouched, current.touched);
  }

  void replace(Instruction &old, Value *replacement) {
    note(old);
    replacement = standInFor(replacement);
    // Only unreachable code can stand for itself.
    if (replacement == &old)
      replacement = PoisonValue::get(old.getType());
    if (tracksUsers)
      for (llvm::User *user : old.users())
        touch(*cast<Instruction>(user));
    if (old.hasName() && isa<Instruction>(replacement) && !replacement->hasName() && replacement->use_empty())
      replacement->takeName(&old);
    old.replaceAllUsesWith(replacement);
    replacements.emplace_back(&old, replacement);
    eraseIfDead(replacement);
    erase(old);
  }

  void erase(Instruction &instruction) {
    note(instruction);
    if (instruction.isUsedByMetadata())
      llvm::salvageDebugInfo(instruction);
    // Salvaging gives up on some debug records, and they must not be left with an instruction that is in no block.
    if (!instruction.use_empty() || instruction.isUsedByMetadata())
      instruction.replaceAllUsesWith(PoisonValue::get(instruction.getType()));
    // The context lists the instructions that have each ID, and the verifier expects all of them to be in a block.
    if (instruction.hasMetadataOtherThanDebugLoc())
      instruction.setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);
    for (Value *operand : instruction.operands())
      eraseIfDead(operand);
    if (auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction))
      calledIntrinsics.insert(call->getCalledFunction());
    if (cursor == &instruction)
      cursor = nextInFunction(instruction);
    instruction.dropAllReferences();
    instruction.removeFromParent();
    erased.push_back(&instruction);
  }

  void eraseIfDead(Value *value) {
    if (auto *instruction = dyn_cast_or_null<Instruction>(value))
      maybeDead.push_back(instruction);
  }

  void eraseDead() {
    restore(watchedMaybeDead, maybeDead);
    while (!maybeDead.empty()) {
      Instruction *instruction = maybeDead.pop_back_val();
      if (isErased(*instruction))
        continue;
      if (instruction->use_empty() && llvm::isInstructionTriviallyDead(instruction))
        erase(*instruction);
      else if (instruction->hasOneUse())
        touch(*instruction->user_back());
    }
  }

  ArrayRef<Instruction *> awaitingRelease() const { return erased; }

  /// Frees erased instructions. Until then plans and queues may point at them, and no address is reused.
  void releaseErased() {
    for (Instruction *instruction : erased)
      instruction->deleteValue();
    erased.clear();
  }

  /// Drops the intrinsics whose last call was erased: LLVM 19 rejects even the declaration of a memcpy on buffers.
  void eraseUnusedIntrinsics() {
    for (Function *intrinsic : calledIntrinsics.takeVector())
      if (intrinsic->use_empty())
        intrinsic->eraseFromParent();
  }

private:
  /// What `value` has been replaced by in this rewrite, or `value` itself. Value handles would track that too, but at a
  /// cost for every replacement, and the answer is rarely needed.
  Value *standInFor(Value *value) {
    while (isa<Instruction>(value) && isErased(*cast<Instruction>(value))) {
      standIns.insert(replacements.begin(), replacements.end());
      replacements.clear();
      value = standIns.try_emplace(value, PoisonValue::get(value->getType())).first->second;
    }
    return value;
  }

  using Watched = std::vector<llvm::WeakVH>;

  template <class List> static void watch(List &instructions, Watched &watched) {
    watched.insert(watched.end(), instructions.begin(), instructions.end());
    instructions.clear();
  }

  /// Puts the watched instructions that still exist back at the front of their list.
  template <class List> static void restore(Watched &watched, List &instructions) {
    if (watched.empty())
      return;
    List all;
    for (Value *survivor : watched)
      if (survivor)
        all.push_back(cast<Instruction>(survivor));
    llvm::append_range(all, instructions);
    instructions = std::move(all);
    watched.clear();
  }

  /// Erases the new instructions that no old one needs, also where they keep each other alive:
  ///
  ///   %offset = phi i64 [ 0, %entry ], [ %next, %loop ]
  ///   %next = add i64 %offset, 4
  void eraseDeadCycles() {
    if (llvm::none_of(current.created, [](const Instruction *made) { return isa<PHINode>(made) && !isErased(*made); }))
      return;
    llvm::DenseSet<const Value *> unneeded;
    for (Instruction *made : current.created)
      if (!isErased(*made) && llvm::wouldInstructionBeTriviallyDead(made))
        unneeded.insert(made);
    SmallVector<Instruction *, 16> needed;
    for (Instruction *made : current.created)
      if (unneeded.count(made) &&
          llvm::any_of(made->users(), [&](const llvm::User *user) { return !unneeded.count(user); }))
        needed.push_back(made);
    while (!needed.empty())
      if (Instruction *next = needed.pop_back_val(); unneeded.erase(next))
        for (Value *operand : next->operands())
          if (isa<Instruction>(operand))
            needed.push_back(cast<Instruction>(operand));
    for (Instruction *made : current.created)
      if (unneeded.count(made))
        erase(*made);
    eraseDead();
  }

  SmallVector<Instruction *, 16> maybeDead;
  Watched watchedCreated, watchedTouched, watchedMaybeDead;
  std::vector<Instruction *> erased;
  std::vector<std::pair<Value *, Value *>> replacements; ///< Of this rewrite, and not yet in `standIns`.
  DenseMap<Value *, Value *> standIns;
  llvm::SmallSetVector<Function *, 4> calledIntrinsics;
};

} // namespace irrewrite::detail

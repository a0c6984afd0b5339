// The one door to mutation.
#pragma once

#include "irrewrite/ir/block_order.h"
#include "irrewrite/ir/convergence.h"
#include "irrewrite/ir/instructions.h"
#include "irrewrite/ir/places.h"
#include "irrewrite/rewrite/builder.h"
#include "irrewrite/rewrite/spirv_casts.h"
#include "irrewrite/support/compat.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace irrewrite {

/// What one rewrite did.
struct Changes {
  std::vector<Instruction *> created; ///< In order of creation. Some may have been erased again.
  std::vector<Instruction *> touched; ///< Older instructions that may match anew, in no particular order.
  llvm::SmallSetVector<Function *, 2> functions;
  llvm::DebugLoc location; ///< Of the first instruction with one that was erased or changed.
  bool cfg = false;
  bool effects = false; ///< Code that has to do with memory or calls was made, changed or erased.
  bool globals = false; ///< Anything outside function bodies, other than new declarations.
};

/// The location of code that stands for no source line. It is null without debug information.
inline llvm::DebugLoc onNoLine(const Function &function) {
  llvm::DISubprogram *scope = function.getSubprogram();
  return scope ? llvm::DILocation::get(function.getContext(), 0, 0, scope) : nullptr;
}

class Rewriter {
public:
  explicit Rewriter(Module &module)
      : target(module),
        irBuilder(module.getContext(), llvm::TargetFolder(module.getDataLayout()),
                  llvm::IRBuilderCallbackInserter([this](Instruction *made) { current.created.push_back(made); })) {}
  Rewriter(const Rewriter &) = delete;
  Rewriter &operator=(const Rewriter &) = delete;
  ~Rewriter() { releaseErased(); }

  Module &module() const { return target; }
  const DataLayout &layout() const { return target.getDataLayout(); }
  BlockOrder &blockOrder() { return order; }

  // Positions. Each moves the builder, and gives it the debug location of the instruction that it names.

  Builder &builder() { return irBuilder; }

  Builder &before(Instruction &instruction) {
    return moveTo(*instruction.getParent(), instruction.getIterator(), instruction.getDebugLoc());
  }

  /// Where `use` reads its value. For a phi that is on the edge, which is split if the value is defined by it.
  Builder &before(Use &use) {
    auto *phi = dyn_cast<PHINode>(use.getUser());
    if (!phi)
      return before(userOf(use));
    if (Instruction *end = blockOf(use)->getTerminator(); end == use.get())
      splitEdges(*end, *phi->getParent());
    return before(*blockOf(use)->getTerminator());
  }

  /// The first place that can read an argument or a result other than a callbr's.
  Builder &after(Value &value) {
    if (auto *argument = dyn_cast<Argument>(&value))
      return atStart(argument->getParent()->getEntryBlock(), {});
    auto &definition = cast<Instruction>(value);
    if (auto *invoke = dyn_cast<llvm::InvokeInst>(&definition)) {
      if (BasicBlock *next = invoke->getNormalDest(); !next->getSinglePredecessor() || isa<PHINode>(next->front()))
        splitEdges(*invoke, *next);
      return atStart(*invoke->getNormalDest(), invoke->getDebugLoc());
    }
    if (isa<PHINode>(definition))
      return atStart(*definition.getParent(), definition.getDebugLoc());
    return moveTo(*definition.getParent(), std::next(definition.getIterator()), definition.getDebugLoc());
  }

  Builder &atStart(BasicBlock &block, const llvm::DebugLoc &location) {
    // LLVM's search passes over all phis, which for each of thousands would be quadratic.
    if (!lastPhi || lastPhi->getParent() != &block)
      lastPhi = dyn_cast<PHINode>(&block.front());
    while (lastPhi && isa<PHINode>(lastPhi->getNextNode()))
      lastPhi = lastPhi->getNextNode();
    bool isPlain = lastPhi && !lastPhi->getNextNode()->isEHPad();
    return moveTo(block, isPlain ? std::next(lastPhi->getIterator()) : block.getFirstInsertionPt(), location);
  }

  /// Where a phi goes: ahead of the block's debug records too.
  Builder &atTop(BasicBlock &block) { return moveTo(block, block.begin(), {}); }

  /// Ahead of all of `function`'s code, on no source line.
  Builder &atEntry(Function &function) {
    BasicBlock &entry = function.getEntryBlock();
    atStart(entry, onNoLine(function));
    // No convergent call may come before this token.
    if (Instruction *token = entryToken(function)) {
      if (token != &entry.front())
        compat::moveBefore(*token, entry.front());
      moveTo(entry, std::next(token->getIterator()), irBuilder.getCurrentDebugLocation());
    }
    return irBuilder;
  }

  // Edits.

  /// `value` without undef or poison, frozen at the builder's position if it may have them.
  Value *freeze(Value *value) {
    if (auto *constant = dyn_cast<Constant>(value)) {
      if (isa<llvm::UndefValue>(constant))
        return Constant::getNullValue(constant->getType());
      if (isa<llvm::ConstantVector>(constant))
        value = Constant::replaceUndefsWith(constant, Constant::getNullValue(constant->getType()->getScalarType()));
    }
    return llvm::isGuaranteedNotToBeUndefOrPoison(value) ? value : irBuilder.CreateFreeze(value);
  }

  void setOperand(Use &use, Value *value) {
    note(userOf(use));
    eraseIfDead(use.get());
    use.set(value);
    touch(userOf(use));
  }

  /// Gives all uses of `old` to `replacement`, and erases it. `replacement` may itself have been replaced.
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

  /// Erases `instruction`, and whatever that leaves trivially dead. Uses that remain become poison.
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

  /// Erases `value` at the end of the rewrite if it is trivially dead by then.
  void eraseIfDead(Value *value) {
    if (auto *instruction = dyn_cast_or_null<Instruction>(value))
      maybeDead.push_back(instruction);
  }

  /// At the end of the rewrite, also erases new instructions that only feed each other.
  void eraseDeadCyclesToo() { mayHaveDeadCycles = true; }

  /// Puts a new block on each edge from `terminator` to `successor`. Phis keep the order of their operands.
  void splitEdges(Instruction &terminator, BasicBlock &successor) {
    note(*terminator.getFunction(), /*cfg=*/true);
    for (unsigned edge = 0; edge < terminator.getNumSuccessors(); ++edge)
      if (terminator.getSuccessor(edge) == &successor)
        llvm::SplitKnownCriticalEdge(&terminator, edge);
  }

  /// Calls `body` to fill a loop whose index counts from 0 up to `count`, which may be 0. The loop stands at the
  /// builder's position, and the builder ends up behind it.
  void loop(Value *count, function_ref<void(Value *index)> body) {
    Instruction &next = *irBuilder.GetInsertPoint();
    BasicBlock &head = cutBefore(next);
    BasicBlock *tail = next.getParent();
    BasicBlock *inside = BasicBlock::Create(next.getContext(), "loop", head.getParent(), tail);
    Value *zero = Constant::getNullValue(count->getType());
    irBuilder.SetInsertPoint(&head);
    if (Value *isEmpty = irBuilder.CreateICmpEQ(count, zero); isEmpty == irBuilder.getFalse())
      irBuilder.CreateBr(inside);
    else
      irBuilder.CreateCondBr(isEmpty, tail, inside);
    irBuilder.SetInsertPoint(inside);
    PHINode *index = irBuilder.CreatePHI(count->getType(), 2);
    index->addIncoming(zero, &head);
    index->addIncoming(llvm::UndefValue::get(count->getType()), inside);
    body(index);
    Value *following = irBuilder.CreateNUWAdd(index, ConstantInt::get(count->getType(), 1));
    index->setIncomingValue(1, following);
    irBuilder.CreateCondBr(irBuilder.CreateICmpULT(following, count), inside, tail);
    moveTo(*tail, next.getIterator(), irBuilder.getCurrentDebugLocation());
  }

  /// Calls `arm` to fill a block for each of `conditions`, and one more for when none holds. If there is a `result`
  /// type, returns the merge of the arms' values. The builder ends up behind them.
  Value *branch(ArrayRef<Value *> conditions, Type *result, function_ref<Value *(size_t)> arm) {
    Instruction &next = *irBuilder.GetInsertPoint();
    BasicBlock *test = &cutBefore(next);
    BasicBlock *tail = next.getParent();
    auto newBlock = [&] { return BasicBlock::Create(next.getContext(), "case", tail->getParent(), tail); };
    SmallVector<std::pair<Value *, BasicBlock *>, 4> values;
    for (size_t i = 0; i <= conditions.size(); ++i) {
      BasicBlock *inside = test;
      if (i < conditions.size()) {
        inside = newBlock();
        irBuilder.SetInsertPoint(std::exchange(test, newBlock()));
        irBuilder.CreateCondBr(conditions[i], inside, test);
      }
      irBuilder.SetInsertPoint(inside);
      values.emplace_back(arm(i), inside);
      irBuilder.CreateBr(tail);
    }
    moveTo(*tail, next.getIterator(), irBuilder.getCurrentDebugLocation());
    if (!result)
      return nullptr;
    PHINode *merged = atTop(*tail).CreatePHI(result, values.size());
    for (auto [value, from] : values)
      merged->addIncoming(value, from);
    before(next);
    return merged;
  }

  /// `type` must have the size of all that `variable` has.
  void setAllocatedType(AllocaInst &variable, Type *type) {
    setOperand(variable.getOperandUse(0), irBuilder.getInt32(1));
    variable.setAllocatedType(type);
  }

  /// Gives `global` new `contents`, which may have another type. It keeps its alignment. For module rules.
  void setContents(GlobalVariable &global, Constant *contents) {
    noteGlobalChange();
    global.setAlignment(global.getPointerAlignment(layout()));
    compat::replaceInitializer(global, contents);
  }

  /// Deletes globals that only each other, `llvm.used` and what was erased refer to. For module rules.
  void eraseGlobals(ArrayRef<llvm::GlobalValue *> globals) {
    if (globals.empty())
      return;
    eraseDead();
    noteGlobalChange();
    llvm::SmallPtrSet<const Constant *, 8> doomed(globals.begin(), globals.end());
    if (llvm::any_of(globals, [](llvm::GlobalValue *global) { return !global->use_empty(); }))
      llvm::removeFromUsedLists(target, [&](Constant *used) { return doomed.count(used) != 0; });
    current.functions.remove_if([&](Function *function) { return doomed.count(function) != 0; });
    for (llvm::GlobalValue *global : globals) {
      // An old list of globals would otherwise be copied once for each of them.
      global->removeDeadConstantUsers();
      global->replaceAllUsesWith(PoisonValue::get(global->getType()));
      global->eraseFromParent();
    }
  }

  /// Call this before one of LLVM's utilities changes `function`.
  void noteChange(Function &function, bool cfg = false) {
    note(function, cfg);
    current.effects = true;
    // A utility may free instructions that this rewrite has listed, so from here on they are held by value handles.
    watch(current.created, watchedCreated);
    watch(current.touched, watchedTouched);
    watch(maybeDead, watchedMaybeDead);
  }

  void noteGlobalChange() { current.globals = true; }

  /// This rewrite may put a cast next to one that it did not make. See spirv_casts.h.
  void noteNewCasts() { mayJoinCasts = true; }

  // For the strategy that drives this rewriter.

  /// The next instruction of the walk; erasing it moves it on.
  Instruction *cursor = nullptr;
  /// Called before a rewrite first changes a function.
  std::function<void(Function &)> beforeChange;
  /// Whether `Changes::touched` lists the users of replaced values.
  bool tracksUsers = false;

  static Instruction *nextInFunction(Instruction &instruction) {
    if (Instruction *next = instruction.getNextNode())
      return next;
    BasicBlock *block = instruction.getParent()->getNextNode();
    return block ? &block->front() : nullptr;
  }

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

  /// Ends a rewrite: erases what it left dead, and says what it did.
  const Changes &finish() {
    restore(watchedCreated, current.created);
    restore(watchedTouched, current.touched);
    if (std::exchange(mayJoinCasts, false))
      separateCasts();
    irBuilder.ClearInsertionPoint();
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
    return current;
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
  void separateCasts() {
    for (size_t i = 0, made = current.created.size(); i < made; ++i)
      if (isa<llvm::CastInst>(current.created[i]) && !isErased(*current.created[i]))
        for (Instruction *extension : misloweredExtensions(*current.created[i]))
          setOperand(extension->getOperandUse(0), before(*extension).CreateFreeze(extension->getOperand(0)));
  }

  Builder &moveTo(BasicBlock &block, BasicBlock::iterator position, const llvm::DebugLoc &location) {
    note(*block.getParent());
    irBuilder.SetInsertPoint(&block, position);
    irBuilder.SetCurrentDebugLocation(location);
    return irBuilder;
  }

  /// Value handles would do this too, at a cost for every replacement. It is rarely needed.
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

  /// Splits a block before `next`, and returns the first half without a terminator.
  BasicBlock &cutBefore(Instruction &next) {
    BasicBlock *head = next.getParent();
    note(*head->getParent(), /*cfg=*/true);
    // Rewrites come in program order, so moving the front half keeps many cuts of one block linear. A block whose
    // address is taken has to keep its front.
    if (BasicBlock *tail = head; tail->hasAddressTaken())
      head->splitBasicBlock(&next);
    else
      (head = tail->splitBasicBlockBefore(&next))->takeName(tail);
    // An alloca is static only in the entry block.
    if (head->isEntryBlock())
      for (Instruction &later : llvm::make_early_inc_range(*next.getParent()))
        if (auto *variable = dyn_cast<AllocaInst>(&later);
            variable && isa<Constant>(variable->getArraySize()) && !variable->isUsedWithInAlloca())
          compat::moveBefore(later, head->back());
    // These belong in the entry block, or in a loop's header.
    for (StringRef name : {convergenceEntry, convergenceLoop, "llvm.localescape"})
      if (Instruction *pinned = findCall(name, *next.getParent()))
        compat::moveBefore(*pinned, head->back());
    head->back().eraseFromParent();
    return *head;
  }

  void note(Function &function, bool cfg = false) {
    if ((current.functions.empty() || current.functions.back() != &function) && current.functions.insert(&function) &&
        beforeChange)
      beforeChange(function);
    current.cfg |= cfg;
    if (cfg) {
      order.forget();
      lastPhi = nullptr;
    }
  }

  void note(Instruction &instruction) {
    note(*instruction.getFunction());
    noteEffects(instruction);
    if (!current.location)
      current.location = instruction.getDebugLoc();
  }

  /// A call counts, since its callee is a pointer.
  void noteEffects(const Instruction &instruction) {
    auto isPointer = [](const Value *value) { return value->getType()->isPtrOrPtrVectorTy(); };
    current.effects = current.effects || isPointer(&instruction) || isa<llvm::FenceInst>(instruction) ||
                      (!isa<PHINode>(instruction) && llvm::any_of(instruction.operand_values(), isPointer));
  }

  void touch(Instruction &instruction) {
    if (tracksUsers)
      current.touched.push_back(&instruction);
  }

  Module &target;
  Changes current;
  Builder irBuilder;
  SmallVector<Instruction *, 16> maybeDead;
  Watched watchedCreated, watchedTouched, watchedMaybeDead;
  std::vector<Instruction *> erased;
  std::vector<std::pair<Value *, Value *>> replacements; ///< Of this rewrite, and not yet in `standIns`.
  DenseMap<Value *, Value *> standIns;
  BlockOrder order;
  Instruction *lastPhi = nullptr; ///< Of the block that `atStart` was last asked for in this rewrite.
  bool mayHaveDeadCycles = false;
  bool mayJoinCasts = false;
  llvm::SmallSetVector<Function *, 4> calledIntrinsics;
};

} // namespace irrewrite

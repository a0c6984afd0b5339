// The one door to mutation. A rule makes, changes and erases IR through a Rewriter, so that the engine knows what to
// look at again, what is dead, and which analyses no longer hold.
#pragma once

#include "irrewrite/ir/convergence.h"
#include "irrewrite/ir/instructions.h"
#include "irrewrite/ir/places.h"
#include "irrewrite/rewrite/builder.h"
#include "irrewrite/rewrite/journal.h"
#include "irrewrite/support/compat.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace irrewrite::detail {

/// The location of code that stands for no source line. It is null without debug information.
inline llvm::DebugLoc onNoLine(const Function &function) {
  llvm::DISubprogram *scope = function.getSubprogram();
  return scope ? llvm::DILocation::get(function.getContext(), 0, 0, scope) : nullptr;
}

} // namespace irrewrite::detail

namespace irrewrite {

class Rewriter {
public:
  /// Only the engine makes one, and hands it to a rule's `apply`.
  explicit Rewriter(detail::Journal &journal)
      : journal(journal), irBuilder(journal.module.getContext(), llvm::TargetFolder(journal.module.getDataLayout()),
                                    llvm::IRBuilderCallbackInserter(
                                        [&journal](Instruction *made) { journal.current.created.push_back(made); })) {}
  Rewriter(const Rewriter &) = delete;
  Rewriter &operator=(const Rewriter &) = delete;

  Module &module() const { return journal.module; }
  const DataLayout &layout() const { return module().getDataLayout(); }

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
    if (Instruction *end = detail::blockOf(use)->getTerminator(); end == use.get())
      splitEdges(*end, *phi->getParent());
    return before(*detail::blockOf(use)->getTerminator());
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
    Instruction *&lastPhi = journal.lastPhi;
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
    atStart(entry, detail::onNoLine(function));
    // No convergent call may come before this token.
    if (Instruction *token = detail::entryToken(function)) {
      if (token != &entry.front())
        detail::compat::moveBefore(*token, entry.front());
      moveTo(entry, std::next(token->getIterator()), irBuilder.getCurrentDebugLocation());
    }
    return irBuilder;
  }

  // Edits of instructions.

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
    journal.note(userOf(use));
    eraseIfDead(use.get());
    use.set(value);
    journal.touch(userOf(use));
  }

  /// Returns `instruction` for an edit in place, such as to its flags or its name.
  template <class Kind> Kind &modify(Kind &instruction) {
    journal.note(*instruction.getFunction());
    journal.noteEffects(instruction);
    return instruction;
  }

  /// Gives all uses of `old` to `replacement`, and erases it. `replacement` may itself have been replaced.
  void replace(Instruction &old, Value *replacement) { journal.replace(old, replacement); }

  /// Erases `instruction`, and whatever that leaves trivially dead. Uses that remain become poison.
  void erase(Instruction &instruction) { journal.erase(instruction); }

  /// Erases `value` at the end of the rewrite if it is trivially dead by then.
  void eraseIfDead(Value *value) { journal.eraseIfDead(value); }

  /// `type` must have the size of all that `variable` has.
  void setAllocatedType(AllocaInst &variable, Type *type) {
    setOperand(variable.getOperandUse(0), irBuilder.getInt32(1));
    variable.setAllocatedType(type);
  }

  // Control flow.

  /// Puts a new block on each edge from `terminator` to `successor`. Phis keep the order of their operands.
  void splitEdges(Instruction &terminator, BasicBlock &successor) {
    journal.note(*terminator.getFunction(), /*cfg=*/true);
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

  // Edits outside function bodies.

  /// `function` may now have `effects`, a set of `Effect` bits. This removes the attributes that deny them from the
  /// function, its call sites and its callers. The engine does that by itself for new calls and divisions, but it
  /// cannot tell whether a new load or store only stands in for an old one.
  void noteNewEffects(Function &function, unsigned effects) {
    if (journal.attributes.allow(function, effects))
      noteGlobalChange();
  }

  /// The function `name`, which must have `type`. If the module lacks it, it is declared with the other arguments.
  Function &declareFunction(StringRef name, llvm::FunctionType *type, llvm::AttributeList attributes = {},
                            llvm::CallingConv::ID convention = llvm::CallingConv::C) {
    if (Function *known = module().getFunction(name))
      return *known;
    auto &made = *cast<Function>(module().getOrInsertFunction(name, type, attributes).getCallee());
    made.setCallingConv(convention);
    return made;
  }

  /// The global `name`. If the module lacks it, it is declared as bytes of unknown length in `addressSpace`.
  llvm::GlobalValue &declareGlobal(StringRef name, unsigned addressSpace) {
    if (llvm::GlobalValue *known = module().getNamedValue(name))
      return *known;
    return *new GlobalVariable(module(), ArrayType::get(irBuilder.getInt8Ty(), 0), /*isConstant=*/false,
                               GlobalVariable::ExternalLinkage, nullptr, name, nullptr, GlobalVariable::NotThreadLocal,
                               addressSpace);
  }

  /// Makes `node` the one operand of the module's named metadata `name`.
  void setNamedMetadata(StringRef name, llvm::MDNode *node) {
    noteGlobalChange();
    llvm::NamedMDNode *list = module().getOrInsertNamedMetadata(name);
    list->clearOperands();
    list->addOperand(node);
  }

  void setMetadata(Function &function, StringRef kind, llvm::MDNode *node) {
    noteGlobalChange();
    function.setMetadata(kind, node);
  }

  /// Gives `global` new `contents`, which may have another type. It keeps its alignment. For module rules.
  void setContents(GlobalVariable &global, Constant *contents) {
    noteGlobalChange();
    global.setAlignment(global.getPointerAlignment(layout()));
    detail::compat::replaceInitializer(global, contents);
  }

  /// Deletes globals that only each other, `llvm.used` and what was erased refer to. For module rules.
  void eraseGlobals(ArrayRef<llvm::GlobalValue *> globals) {
    if (globals.empty())
      return;
    journal.eraseDead();
    noteGlobalChange();
    llvm::SmallPtrSet<const Constant *, 8> doomed(globals.begin(), globals.end());
    if (llvm::any_of(globals, [](llvm::GlobalValue *global) { return !global->use_empty(); }))
      llvm::removeFromUsedLists(module(), [&](Constant *used) { return doomed.count(used) != 0; });
    journal.current.functions.remove_if([&](Function *function) { return doomed.count(function) != 0; });
    for (llvm::GlobalValue *global : globals) {
      if (auto *function = dyn_cast<Function>(global))
        journal.attributes.forget(*function);
      // An old list of globals would otherwise be copied once for each of them.
      global->removeDeadConstantUsers();
      global->replaceAllUsesWith(PoisonValue::get(global->getType()));
      global->eraseFromParent();
    }
  }

  // Changes that the methods above do not cover.

  /// Call this before one of LLVM's utilities changes `function`. The utility may then free any instruction.
  void noteChange(Function &function, bool cfg = false) {
    journal.note(function, cfg);
    journal.current.effects = true;
    journal.startWatching();
  }

  void noteGlobalChange() { journal.current.globals = true; }

private:
  /// For the parts of the engine that have to do more than a rule may.
  friend detail::Journal &journalOf(Rewriter &rewriter) { return rewriter.journal; }

  Builder &moveTo(BasicBlock &block, BasicBlock::iterator position, const llvm::DebugLoc &location) {
    journal.note(*block.getParent());
    irBuilder.SetInsertPoint(&block, position);
    irBuilder.SetCurrentDebugLocation(location);
    return irBuilder;
  }

  /// Splits a block before `next`, and returns the first half without a terminator.
  BasicBlock &cutBefore(Instruction &next) {
    BasicBlock *head = next.getParent();
    journal.note(*head->getParent(), /*cfg=*/true);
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
          detail::compat::moveBefore(later, head->back());
    // These belong in the entry block, or in a loop's header.
    for (StringRef name : {detail::convergenceEntry, detail::convergenceLoop, "llvm.localescape"})
      if (Instruction *pinned = detail::findCall(name, *next.getParent()))
        detail::compat::moveBefore(*pinned, head->back());
    head->back().eraseFromParent();
    return *head;
  }

  detail::Journal &journal;
  Builder irBuilder;
};

} // namespace irrewrite

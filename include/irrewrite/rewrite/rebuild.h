// Rebuilds a web in a new representation.
//
// A representation says what entering, a step and leaving become. Phis, repeated edges, invoke and callbr results,
// self-reference in unreachable code, constants and debug values are handled here and nowhere else.
#pragma once

#include "irrewrite/pattern/web.h"
#include "irrewrite/rewrite/emit.h"

#include <llvm/ADT/SmallBitVector.h>

namespace irrewrite {

/// What becomes of a sink.
struct SinkOutcome {
  enum class Kind { RestoreOperands, Keep, Replace };

  Kind kind;
  Value *replacement = nullptr;

  /// It stays, and gets its operands back in their old form.
  static SinkOutcome restoreOperands() { return {Kind::RestoreOperands}; }
  /// It stays as it is, and so do the old members that it still uses.
  static SinkOutcome keep() { return {Kind::Keep}; }
  static SinkOutcome replaceWith(Value *value) { return {Kind::Replace, value}; }
  static SinkOutcome erase() { return {Kind::Replace}; }
};

/// `Carried` stands for one value of the web. It is usually a `Value *` (see `Representation`), but can be symbolic
/// and become IR only at phis, selects and sinks. The builder is in place for every call.
template <class Carried> class BasicRepresentation {
public:
  virtual ~BasicRepresentation() = default;

  /// The new type of a phi or select, or null if its value is known without one.
  virtual Type *type(Instruction &merge) = 0;

  virtual Carried enter(Value &source, Rewriter &rewriter) = 0;

  /// A member other than a phi or select, given its web operands.
  virtual Carried step(Instruction &member, ArrayRef<Carried> operands, Rewriter &rewriter) = 0;

  /// Runs once per sink instruction, given its web operands. A phi can only be kept or have its operands restored.
  virtual SinkOutcome leave(const WebNode & /*sink*/, ArrayRef<Carried> /*operands*/, Rewriter & /*rewriter*/) {
    return SinkOutcome::restoreOperands();
  }

  /// Computes `old` again from what stands for it.
  virtual Value *restore(Value &old, const Carried &carried, Rewriter &rewriter) = 0;

  /// An operand for the new `merge`, of its `type`, and the way back from its result.
  virtual Value *toMerge(const Carried &carried, Instruction &merge, Rewriter &rewriter) = 0;
  virtual Carried fromMerge(Value *merged, Instruction &merge) = 0;

  /// Runs after the last `leave`, while the old sinks and members still exist.
  virtual void finish(Rewriter & /*rewriter*/) {}

  /// Whether the new code stands beside the old web, and not in its place.
  virtual bool keepsMembers() const { return false; }

  /// A value with the bits of `member` that a debugger can show in its place, or null.
  virtual Value *debugValue(Instruction & /*member*/, const Carried & /*carried*/) { return nullptr; }
};

/// A representation in which each value of the web becomes one new value.
class Representation : public BasicRepresentation<Value *> {
public:
  /// By default the same operation in the new type, without its flags.
  Value *step(Instruction &member, ArrayRef<Value *> operands, Rewriter &rewriter) override {
    return detail::emit({member.getOpcode()}, operands, operands[0]->getType(), rewriter);
  }

  Value *toMerge(Value *const &carried, Instruction &, Rewriter &) final { return carried; }
  Value *fromMerge(Value *merged, Instruction &) final { return merged; }
};

} // namespace irrewrite

namespace irrewrite::detail {

template <class Carried> class WebRebuilder {
public:
  WebRebuilder(const Web &web, BasicRepresentation<Carried> &representation, Rewriter &rewriter)
      : web(web), representation(representation), rewriter(rewriter), rebuilt(web.members.size()) {}

  void run() {
    splitEdges();
    placePhis();
    for (unsigned member = 0; member < rebuilt.size(); ++member)
      buildInOperandOrder(member);
    fillPhis();
    for (const WebNode &sink : web.sinks)
      if (!web.indexOf(sink.instruction))
        leave(sink);
    representation.finish(rewriter);
    eraseOld();
  }

private:
  /// An invoke or a callbr defines its result on an edge, so the code that converts it needs a block on that edge:
  ///
  ///   %v = invoke i64 @f() to label %join ...       %v = invoke i64 @f() to label %edge ...
  ///   join: phi i64 [ %v, %entry ], ...       =>    edge: %new = bitcast i64 %v to <2 x i32>
  ///
  /// The edges are split before any new phi exists, so that old and new phis list the same blocks.
  void splitEdges() {
    web.forEachUse([&](Use &use) {
      if (isa<llvm::InvokeInst>(*use))
        rewriter.after(*use);
      else if (isa<llvm::CallBrInst>(*use))
        rewriter.before(use);
    });
  }

  void placePhis() {
    for (unsigned member = 0; member < rebuilt.size(); ++member) {
      auto *old = dyn_cast<PHINode>(web.members[member].instruction);
      if (!old)
        continue;
      PHINode *phi = nullptr;
      if (Type *type = representation.type(*old)) {
        // Undef for now. Analyses assume the worst of that, but not of poison or of a phi without operands.
        phi = rewriter.before(*old).CreatePHI(type, old->getNumIncomingValues());
        for (BasicBlock *from : old->blocks())
          phi->addIncoming(llvm::UndefValue::get(type), from);
        if (!representation.keepsMembers())
          phi->takeName(old);
        phis.emplace_back(old, phi);
      }
      rebuilt[member] = representation.fromMerge(phi, *old);
    }
  }

  /// Builds `first` after the members that it reads. The order of blocks in a function is not that of dominance, so
  /// an operand can stand further down. Phis are already placed, so they end the search.
  void buildInOperandOrder(unsigned first) {
    if (rebuilt[first])
      return;
    isOpen.resize(rebuilt.size());
    SmallVector<unsigned, 8> stack{first};
    while (!stack.empty()) {
      unsigned member = stack.back();
      if (isOpen[member]) {
        if (!rebuilt[member])
          rebuilt[member] = build(web.members[member]);
        stack.pop_back();
        continue;
      }
      isOpen[member] = true;
      for (Use &use : web.members[member].instruction->operands())
        if (std::optional<unsigned> operand = web.indexOf(use); operand && !rebuilt[*operand] && !isOpen[*operand])
          stack.push_back(*operand);
    }
  }

  Carried build(const WebNode &member) {
    SmallVector<Carried, 2> operands = operandsOf(member);
    // A member can be a sink as well, as a select is whose condition is in the web.
    for (Use &use : member.instruction->operands())
      if (isa<Instruction>(use) && !llvm::is_contained(member.operands, use.getOperandNo()) && web.indexOf(use)) {
        Carried carried = carriedBy(use);
        rewriter.before(use);
        rewriter.setOperand(use, representation.restore(*use, carried, rewriter));
      }
    Builder &builder = rewriter.before(*member.instruction);
    auto *select = dyn_cast<SelectInst>(member.instruction);
    if (!select)
      return representation.step(*member.instruction, operands, rewriter);
    if (!representation.type(*select))
      return representation.fromMerge(nullptr, *select);
    Value *ifTrue = representation.toMerge(operands[0], *select, rewriter);
    Value *ifFalse = representation.toMerge(operands[1], *select, rewriter);
    Value *merged = builder.CreateSelect(select->getCondition(), ifTrue, ifFalse, "", select);
    if (isa<SelectInst>(merged) && !representation.keepsMembers())
      merged->takeName(select);
    return representation.fromMerge(merged, *select);
  }

  SmallVector<Carried, 2> operandsOf(const WebNode &node) {
    SmallVector<Carried, 2> operands;
    for (Use &use : node.uses())
      operands.push_back(carriedBy(use));
    return operands;
  }

  Carried carriedBy(Use &use) {
    Value *value = use.get();
    if (std::optional<unsigned> member = web.indexOf(value)) {
      if (rebuilt[*member])
        return *rebuilt[*member];
      // A cycle without a phi: the code is unreachable, so any value will do.
      value = PoisonValue::get(value->getType());
    }
    // A constant has no place of its own, and a callbr's result has one on each edge.
    if (isa<Constant, llvm::CallBrInst>(value)) {
      rewriter.before(use);
      return representation.enter(*value, rewriter);
    }
    if (auto known = entered.find(value); known != entered.end())
      return known->second;
    rewriter.after(*value);
    Carried carried = representation.enter(*value, rewriter);
    entered.try_emplace(value, carried);
    return carried;
  }

  /// Gives the new phis their operands. A switch can have two edges to one block, and the verifier demands the same
  /// value on both, so the conversion is made once for each block:
  ///
  ///   phi i32 [ %packed, %switch ], [ %packed, %switch ], [ 0, %other ]
  void fillPhis() {
    // Edges from one block must carry one value.
    DenseMap<BasicBlock *, Value *> byBlock;
    for (auto [old, phi] : phis) {
      byBlock.clear();
      for (Use &use : old->incoming_values()) {
        Value *&value = byBlock[blockOf(use)];
        if (!value) {
          Carried carried = carriedBy(use);
          rewriter.before(*blockOf(use)->getTerminator());
          value = representation.toMerge(carried, *old, rewriter);
        }
        phi->setIncomingValue(use.getOperandNo(), value);
      }
    }
  }

  void leave(const WebNode &sink) {
    SmallVector<Carried, 2> operands = operandsOf(sink);
    bool isPhi = isa<PHINode>(sink.instruction);
    rewriter.before(*sink.instruction);
    SinkOutcome outcome = representation.leave(sink, operands, rewriter);
    if (outcome.kind == SinkOutcome::Kind::Keep)
      kept.push_back(&sink);
    if (outcome.kind == SinkOutcome::Kind::Replace)
      replaced.emplace_back(sink.instruction, outcome.replacement);
    if (outcome.kind != SinkOutcome::Kind::RestoreOperands)
      return;
    for (size_t i = 0; i < operands.size(); ++i) {
      // Sinks come in program order, so the first in a block serves the rest. A phi reads at the block's end.
      Use &use = sink.use(i);
      Value *&old = (isPhi ? restoredAtEnd : restored)[{use.get(), blockOf(use)}];
      if (!old) {
        rewriter.before(use);
        old = representation.restore(*use, operands[i], rewriter);
      }
      rewriter.setOperand(use, old);
    }
  }

  /// Sinks are replaced last, because one sink's result can be part of what another carries, as in `a[a[0]]`.
  void eraseOld() {
    for (unsigned member = 0; member < rebuilt.size(); ++member) {
      Instruction &old = *web.members[member].instruction;
      if (Value *shown = old.isUsedByMetadata() ? representation.debugValue(old, *rebuilt[member]) : nullptr)
        compat::forEachDebugUser(old, [&](auto &user) { user.replaceVariableLocationOp(&old, shown); });
    }
    for (auto [sink, replacement] : replaced) {
      if (replacement && !sink->getType()->isVoidTy())
        rewriter.replace(*sink, replacement);
      else
        rewriter.erase(*sink);
    }
    llvm::SmallBitVector isKept(rebuilt.size(), representation.keepsMembers());
    if (!kept.empty())
      journalOf(rewriter).mayHaveDeadCycles = true;
    while (!kept.empty())
      for (Use &use : kept.pop_back_val()->uses())
        if (std::optional<unsigned> member = web.indexOf(use); member && !isKept[*member]) {
          isKept[*member] = true;
          kept.push_back(&web.members[*member]);
        }
    for (size_t member = rebuilt.size(); member-- > 0;)
      if (!isKept[member])
        rewriter.erase(*web.members[member].instruction);
  }

  const Web &web;
  BasicRepresentation<Carried> &representation;
  Rewriter &rewriter;
  SmallVector<std::optional<Carried>, 8> rebuilt;
  llvm::SmallBitVector isOpen;
  SmallVector<const WebNode *, 4> kept;
  SmallVector<std::pair<PHINode *, PHINode *>, 4> phis;
  llvm::SmallDenseMap<Value *, Carried, 4> entered;
  llvm::SmallDenseMap<std::pair<Value *, BasicBlock *>, Value *, 4> restored, restoredAtEnd;
  SmallVector<std::pair<Instruction *, Value *>, 8> replaced;
};

} // namespace irrewrite::detail

namespace irrewrite {

/// Rebuilds `web`, which must have no blocker, and erases its old members.
template <class Carried>
void rebuild(const Web &web, BasicRepresentation<Carried> &representation, Rewriter &rewriter) {
  detail::WebRebuilder<Carried>(web, representation, rewriter).run();
  journalOf(rewriter).mayJoinCasts = true;
}

} // namespace irrewrite

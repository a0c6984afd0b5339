// Where the lines of a replacement go. What touches memory or is convergent must not move, so the lines that stand in
// for it are built in its place, with those that they read. The rest is built at the root:
//
//   %v = load i32, ptr %p          %l = call i32 @fetch(ptr %p)     stands in for the load
//   store i32 0, ptr %p       =>   store i32 0, ptr %p
//   %r = udiv i32 %v, %d           %r = udiv i32 %l, %d             stays at the root
#pragma once

#include "irrewrite/ir/effects.h"
#include "irrewrite/ir/places.h"
#include "irrewrite/language/program.h"
#include "irrewrite/strategy/context.h"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/Support/ModRef.h>

namespace irrewrite::detail::language {

inline bool hasEffect(const Instruction &instruction) {
  return instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects() ||
         (isa<CallBase>(instruction) && cast<CallBase>(instruction).isConvergent());
}

/// What a new load, store, atomic or `ptrtoint` may do that `old`, which may be null, did not.
inline unsigned effectsBeyond(Instruction &made, Instruction *old) {
  bool keepsPointer = isa<StoreInst, llvm::AtomicRMWInst>(made) && accessedType(made)->isPtrOrPtrVectorTy();
  unsigned effects = keepsPointer || isa<llvm::PtrToIntInst>(made) ? Effect::Capture : 0U;
  if (!isa<LoadInst, StoreInst, llvm::AtomicRMWInst>(made))
    return effects;
  if (made.isAtomic() || made.isVolatile())
    effects |= Effect::Synchronise;
  if (made.isVolatile())
    effects |= Effect::NeverReturn;
  auto objectOf = [](Instruction &access) {
    const Value *object = llvm::getUnderlyingObject(addressOperand(access));
    return isa<llvm::FreezeInst>(object) ? llvm::getUnderlyingObject(cast<Instruction>(object)->getOperand(0)) : object;
  };
  bool standsIn = old && old->getOpcode() == made.getOpcode() && objectOf(*old) == objectOf(made) &&
                  old->isVolatile() == made.isVolatile() && orderingOf(*old) == orderingOf(made);
  return standsIn ? effects & Effect::Capture : effects | Effect::Memory;
}

struct Placement {
  Instruction *effect = nullptr; ///< The one matched instruction that has one.
  llvm::SmallBitVector atEffect; ///< By local, the results of the lines that are built there. Empty if none is.

  bool isAtEffect(const Line &line) const { return !atEffect.empty() && atEffect[line.result]; }
};

class Placer {
public:
  /// `rest` is what `...` stands for, and `attributesOf` gives those of a new call's callee.
  Placer(const Program &program, ArrayRef<Value *> values, ArrayRef<Value *> rest,
         function_ref<llvm::AttributeList(const Line &)> attributesOf, Context &context)
      : program(program), values(values), rest(rest), attributesOf(attributesOf), context(context) {}

  Placement placement;

  /// Fills `placement`, or says why there is no place.
  Objection place() {
    for (const Line &line : program.match)
      if (auto *instruction = dyn_cast<Instruction>(values[line.result]);
          instruction && instruction != effect && hasEffect(*instruction) && std::exchange(effect, instruction))
        return "more than one instruction touches memory or is convergent";
    if (!effect || effect == values[program.root()])
      return std::nullopt;
    findDying();
    llvm::SmallBitVector moved = standIns();
    if (moved.none())
      return std::nullopt;
    for (const Line &line : llvm::reverse(program.replace)) {
      if (!moved[line.result])
        continue;
      if (Objection objection = checkMove(line))
        return objection;
      for (const Operand &operand : line.operands)
        moved.set(operand.local);
    }
    placement.atEffect = std::move(moved);
    return effect->mayHaveSideEffects() && outlivesRoot()
               ? "its side effect would happen twice, since its result has other uses"
               : Objection();
  }

private:
  bool readsAny(const Line &line, function_ref<bool(Value *)> test) const {
    return llvm::any_of(line.operands, [&](const Operand &operand) { return test(values[operand.local]); }) ||
           (line.hasRest && llvm::any_of(rest, test));
  }

  bool readsDying(const Line &line) const {
    return readsAny(line, [&](Value *value) { return dying.count(value) != 0; });
  }

  void findDying() {
    for (const Line &line : program.match)
      if (values[line.result] == effect || readsDying(line))
        dying.insert(values[line.result]);
  }

  /// The lines of `replace` that stand in for the matched effect, by their results. Those are memory accesses, lines
  /// that are `like` it, and calls that are convergent or may touch memory. A call that only works on a fetched value
  /// is not one, unless it is convergent:
  ///
  ///   %l = call @fetch(%p)         a stand-in
  ///   %r = call @divide(%l, %d)    not one, so it stays at the root
  llvm::SmallBitVector standIns() const {
    llvm::SmallBitVector found(values.size());
    llvm::SmallBitVector fetched(values.size());
    for (const Line &line : program.replace) {
      bool isExplicit =
          (line.like && values[*line.like] == effect) || (flagsFor(line.operation.opcode) & Flag::Volatile);
      bool usesFetched = readsDying(line) || llvm::any_of(line.operands, [&](const Operand &operand) {
                           return fetched.test(operand.local);
                         });
      fetched[line.result] = isExplicit || usesFetched;
      found[line.result] = isExplicit;
      if (!isExplicit && line.operation.opcode == Instruction::Call) {
        llvm::AttributeList attributes = attributesOf(line);
        found[line.result] = attributes.hasFnAttr(llvm::Attribute::Convergent) ||
                             (!usesFetched && !attributes.getMemoryEffects().doesNotAccessMemory());
      }
    }
    return found;
  }

  Objection checkMove(const Line &line) const {
    auto mayTrap = [&](const Line &matched) {
      auto *instruction = dyn_cast<Instruction>(values[matched.result]);
      return instruction && instruction != effect && !llvm::isSafeToSpeculativelyExecute(instruction);
    };
    if (Instruction::isIntDivRem(line.operation.opcode))
      return "a division would move up to where the memory access or convergent call is";
    if (line.operation.opcode == Instruction::Call && !line.like && llvm::any_of(program.match, mayTrap))
      return "a call may take over work that can trap, and would move up to the memory access or convergent call";
    if (readsAny(line, [&](Value *value) { return value && !existsAtEffect(*value); }))
      return "an operand does not exist yet where the memory access or convergent call is";
    return std::nullopt;
  }

  bool existsAtEffect(Value &value) const {
    auto *definition = llvm::is_contained(effect->operands(), &value) ? nullptr : dyn_cast<Instruction>(&value);
    if (!definition || definition->getParent() != effect->getParent())
      return !definition || context.dominators(*effect->getFunction()).dominates(definition, effect);
    return precedes(*definition, *effect);
  }

  bool outlivesRoot() const {
    return llvm::any_of(program.replace, [&](const Line &line) { return readsDying(line); }) ||
           llvm::any_of(dying, [&](const Value *value) {
             return value != values[program.root()] &&
                    llvm::any_of(value->users(), [&](const llvm::User *user) { return !dying.count(user); });
           });
  }

  const Program &program;
  ArrayRef<Value *> values, rest;
  function_ref<llvm::AttributeList(const Line &)> attributesOf;
  Context &context;
  Instruction *&effect = placement.effect;
  llvm::SmallPtrSet<const Value *, 4> dying; ///< The effect, and the matched values that are computed from it.
};

} // namespace irrewrite::detail::language

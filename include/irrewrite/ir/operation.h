// What an instruction does, apart from its operands and types. Patterns match one, and `emit` builds one.
#pragma once

#include "irrewrite/ir/accesses.h"
#include "irrewrite/ir/opcodes.h"
#include "irrewrite/support/compat.h"
#include "irrewrite/support/result.h"

#include <llvm/IR/Operator.h>

#include <array>

namespace irrewrite::detail {

struct NamedFlag {
  const char *name;
  unsigned bits;
};

inline constexpr std::array<NamedFlag, 17> allFlags{{{"nuw", Flag::NoUnsignedWrap},
                                                     {"nsw", Flag::NoSignedWrap},
                                                     {"exact", Flag::Exact},
                                                     {"disjoint", Flag::Disjoint},
                                                     {"nneg", Flag::NonNegative},
                                                     {"samesign", Flag::SameSign},
                                                     {"inbounds", Flag::InBounds},
                                                     {"volatile", Flag::Volatile},
                                                     {"atomic", Flag::Atomic},
                                                     {"nnan", Flag::NoNaNs},
                                                     {"ninf", Flag::NoInfs},
                                                     {"nsz", Flag::NoSignedZeros},
                                                     {"arcp", Flag::Reciprocal},
                                                     {"contract", Flag::Contract},
                                                     {"afn", Flag::Approximate},
                                                     {"reassoc", Flag::Reassociate},
                                                     {"fast", Flag::Fast}}};

struct FastMathFlag {
  unsigned bit;
  bool (Instruction::*has)() const;
  void (Instruction::*set)(bool);
};

inline constexpr std::array<FastMathFlag, 7> fastMathFlags{
    {{Flag::NoNaNs, &Instruction::hasNoNaNs, &Instruction::setHasNoNaNs},
     {Flag::NoInfs, &Instruction::hasNoInfs, &Instruction::setHasNoInfs},
     {Flag::NoSignedZeros, &Instruction::hasNoSignedZeros, &Instruction::setHasNoSignedZeros},
     {Flag::Reciprocal, &Instruction::hasAllowReciprocal, &Instruction::setHasAllowReciprocal},
     {Flag::Contract, &Instruction::hasAllowContract, &Instruction::setHasAllowContract},
     {Flag::Approximate, &Instruction::hasApproxFunc, &Instruction::setHasApproxFunc},
     {Flag::Reassociate, &Instruction::hasAllowReassoc, &Instruction::setHasAllowReassoc}}};

inline unsigned flagsOf(const Instruction &instruction) {
  unsigned flags = 0;
  auto note = [&](unsigned flag, bool isSet) { flags |= isSet ? flag : 0; };
  if (compat::canHaveWrapFlags(instruction)) {
    note(Flag::NoUnsignedWrap, instruction.hasNoUnsignedWrap());
    note(Flag::NoSignedWrap, instruction.hasNoSignedWrap());
  }
  note(Flag::Exact, isa<llvm::PossiblyExactOperator>(instruction) && instruction.isExact());
  note(flagsFor(instruction.getOpcode()), compat::hasOwnFlag(instruction));
  note(Flag::InBounds,
       isa<llvm::GetElementPtrInst>(instruction) && cast<llvm::GetElementPtrInst>(instruction).isInBounds());
  note(Flag::Volatile, !isa<CallBase>(instruction) && instruction.isVolatile());
  note(Flag::Atomic, isa<LoadInst, StoreInst>(instruction) && instruction.isAtomic());
  if (isa<llvm::FPMathOperator>(instruction)) {
    for (const FastMathFlag &flag : fastMathFlags)
      note(flag.bit, (instruction.*flag.has)());
  }
  return flags;
}

inline bool isOrderingFor(unsigned opcode, llvm::AtomicOrdering ordering) {
  using Ordering = llvm::AtomicOrdering;
  if (opcode == Instruction::AtomicRMW)
    return ordering != Ordering::Unordered;
  return ordering != Ordering::AcquireRelease &&
         ordering != (opcode == Instruction::Load ? Ordering::Release : Ordering::Acquire);
}

struct Operation {
  unsigned opcode = 0;
  unsigned flags = 0;
  std::optional<llvm::CmpInst::Predicate> predicate = {};
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;
  std::string callee = {};          ///< If it is no intrinsic. In a pattern, empty for any.
  SmallVector<int, 0> indices = {}; ///< Of extractvalue and insertvalue, or a shuffle's mask.
  std::optional<llvm::AtomicRMWInst::BinOp> update = {};
  std::optional<llvm::AtomicOrdering> ordering = {};
  llvm::MaybeAlign align = {};                 ///< In a pattern, the least.
  std::optional<unsigned> fixedArguments = {}; ///< Of a new call of a variadic function.
};

/// The orders in which the first two operands of an instruction can stand for those of a pattern.
struct OperandOrders {
  bool asWritten, swapped;
};

/// The one place that knows what commutes. `wanted` is a pattern's operation with `operands` operands, and `predicate`
/// is that of the instruction, which may be the mirror image: `a < b` is `b > a`.
inline OperandOrders ordersThatMatch(const Operation &wanted, size_t operands,
                                     std::optional<llvm::CmpInst::Predicate> predicate) {
  if (wanted.predicate && predicate)
    return {predicate == wanted.predicate, llvm::CmpInst::getSwappedPredicate(*predicate) == wanted.predicate};
  if (operands < 2 || wanted.opcode != Instruction::Call)
    return {true, operands >= 2 && Instruction::isCommutative(wanted.opcode)};
  bool namesIntrinsic = StringRef(wanted.callee).starts_with("llvm.");
  return {true,
          compat::isCommutativeIntrinsic(namesIntrinsic ? compat::intrinsicNamed(wanted.callee) : wanted.intrinsic)};
}

/// Whether a pattern with this operation also matches with its first two operands the other way round.
inline bool matchesSwapped(const Operation &wanted, size_t operands) {
  return wanted.predicate || ordersThatMatch(wanted, operands, std::nullopt).swapped;
}

inline constexpr const char *anotherCallee = "a call of its callee";

/// What `instruction` lacks to be a case of `operation`, in words that follow "expected". The predicate is left to
/// `ordersThatMatch`.
inline Objection whatIsLacking(const Operation &operation, Instruction &instruction) {
  if (unsigned wanted = operation.flags; wanted || instruction.mayReadOrWriteMemory()) {
    unsigned actual = flagsOf(instruction);
    if (wanted & ~actual)
      return "all of its flags";
    if (actual & ~wanted & Flag::OfMemory)
      return actual & ~wanted & Flag::Volatile ? "an access that is not volatile" : "an access that is not atomic";
  }
  if (const auto *call = dyn_cast<llvm::CallInst>(&instruction)) {
    const Function *callee = call->getCalledFunction();
    if (operation.intrinsic ? call->getIntrinsicID() != operation.intrinsic
                            : !operation.callee.empty() && (!callee || callee->getName() != operation.callee))
      return anotherCallee;
    return call->isMustTailCall() ? "a call that is not musttail" : Objection();
  }
  const auto *update = dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (update && operation.update && update->getOperation() != *operation.update)
    return "its atomic operation";
  if (operation.ordering && *operation.ordering != orderingOf(instruction))
    return "its ordering";
  if (operation.align && accessAlign(instruction) < *operation.align)
    return "at least its alignment";
  if (operation.indices.empty())
    return std::nullopt;
  auto areEqual = [&](auto own) {
    return llvm::equal(operation.indices, llvm::map_range(own, [](auto index) { return static_cast<int>(index); }));
  };
  if (const auto *shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction))
    return areEqual(shuffle->getShuffleMask()) ? Objection() : "its mask";
  const auto *extract = dyn_cast<llvm::ExtractValueInst>(&instruction);
  return areEqual(extract ? extract->getIndices() : cast<llvm::InsertValueInst>(instruction).getIndices())
             ? Objection()
             : "its indices";
}

} // namespace irrewrite::detail

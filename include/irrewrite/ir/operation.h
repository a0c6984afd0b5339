// What an instruction does, apart from its operands and types. Patterns match one, and `emit` builds one.
#pragma once

#include "irrewrite/ir/accesses.h"
#include "irrewrite/support/compat.h"

#include <llvm/IR/Operator.h>

#include <array>

namespace irrewrite {

struct Flag {
  enum : unsigned {
    NoUnsignedWrap = 1,
    NoSignedWrap = 2,
    Exact = 4,
    Disjoint = 8,
    NonNegative = 16,
    SameSign = 32,
    InBounds = 64,
    Volatile = 128,
    Atomic = 256,
    NoNaNs = 1 << 9,
    NoInfs = 1 << 10,
    NoSignedZeros = 1 << 11,
    Reciprocal = 1 << 12,
    Contract = 1 << 13,
    Approximate = 1 << 14,
    Reassociate = 1 << 15,
    Fast = 127 << 9,
    /// An instruction that has one of these matches only a pattern that asks for it.
    OfMemory = Volatile | Atomic
  };

  const char *name;
  unsigned bits;
};

inline constexpr std::array<Flag, 17> allFlags{{{"nuw", Flag::NoUnsignedWrap},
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

/// The flags that mean something on `opcode`.
inline unsigned flagsFor(unsigned opcode) {
  switch (opcode) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl:
  case Instruction::Trunc:
    return Flag::NoUnsignedWrap | Flag::NoSignedWrap;
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::LShr:
  case Instruction::AShr:
    return Flag::Exact;
  case Instruction::Or:
    return Flag::Disjoint;
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return Flag::NonNegative;
  case Instruction::ICmp:
    return Flag::SameSign;
  case Instruction::GetElementPtr:
    return Flag::InBounds;
  case Instruction::Load:
  case Instruction::Store:
    return Flag::OfMemory;
  case Instruction::AtomicRMW:
    return Flag::Volatile;
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
  case Instruction::FDiv:
  case Instruction::FRem:
  case Instruction::FNeg:
  case Instruction::FCmp:
  case Instruction::FPExt:
  case Instruction::FPTrunc:
  case Instruction::Select:
  case Instruction::Call:
    return Flag::Fast;
  default:
    return 0;
  }
}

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

inline constexpr const char *anotherCallee = "a call of its callee";

/// What `instruction` lacks to be a case of `operation`, or null. The predicate is left to the caller, which may
/// mirror it.
inline const char *whatIsLacking(const Operation &operation, Instruction &instruction) {
  if (unsigned wanted = operation.flags; wanted || instruction.mayReadOrWriteMemory()) {
    unsigned actual = flagsOf(instruction);
    if (wanted & ~actual)
      return "all of its flags";
    if (actual & ~wanted & Flag::OfMemory)
      return "an access that is neither volatile nor atomic";
  }
  if (const auto *call = dyn_cast<llvm::CallInst>(&instruction)) {
    const Function *callee = call->getCalledFunction();
    if (operation.intrinsic ? call->getIntrinsicID() != operation.intrinsic
                            : !operation.callee.empty() && (!callee || callee->getName() != operation.callee))
      return anotherCallee;
    return call->isMustTailCall() ? "a call that is not musttail" : nullptr;
  }
  const auto *update = dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (update && operation.update && update->getOperation() != *operation.update)
    return "its atomic operation";
  if (operation.ordering && *operation.ordering != orderingOf(instruction))
    return "its ordering";
  if (operation.align && accessAlign(instruction) < *operation.align)
    return "at least its alignment";
  if (operation.indices.empty())
    return nullptr;
  auto areEqual = [&](auto own) {
    return llvm::equal(operation.indices, llvm::map_range(own, [](auto index) { return static_cast<int>(index); }));
  };
  if (const auto *shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction))
    return areEqual(shuffle->getShuffleMask()) ? nullptr : "its mask";
  const auto *extract = dyn_cast<llvm::ExtractValueInst>(&instruction);
  return areEqual(extract ? extract->getIndices() : cast<llvm::InsertValueInst>(instruction).getIndices())
             ? nullptr
             : "its indices";
}

} // namespace irrewrite

// Builds an Operation.
#pragma once

#include "irrewrite/ir/operation.h"
#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite::detail {

inline llvm::FunctionType *signatureOf(const Operation &call, ArrayRef<Type *> operands, Type *result) {
  return llvm::FunctionType::get(result, operands.take_front(call.fixedArguments.value_or(operands.size())),
                                 /*isVarArg=*/call.fixedArguments.has_value());
}

inline void setFlags(Instruction &instruction, unsigned flags) {
  if (compat::canHaveWrapFlags(instruction)) {
    instruction.setHasNoUnsignedWrap(flags & Flag::NoUnsignedWrap);
    instruction.setHasNoSignedWrap(flags & Flag::NoSignedWrap);
  }
  if (isa<llvm::PossiblyExactOperator>(instruction))
    instruction.setIsExact(flags & Flag::Exact);
  if (flags & flagsFor(instruction.getOpcode()) & (Flag::Disjoint | Flag::NonNegative | Flag::SameSign))
    compat::setOwnFlag(instruction);
  if (isa<llvm::FPMathOperator>(instruction)) {
    for (const FastMathFlag &flag : fastMathFlags)
      (instruction.*flag.set)(flags & flag.bit);
  }
}

inline Value *emitAccess(const Operation &operation, ArrayRef<Value *> operands, Type *result, Builder &builder) {
  // An alignment that nobody stated is not claimed.
  Align align = operation.align.valueOrOne();
  bool isVolatile = operation.flags & Flag::Volatile;
  llvm::AtomicOrdering ordering = operation.ordering.value_or(llvm::AtomicOrdering::NotAtomic);
  if (operation.opcode == Instruction::AtomicRMW) {
    llvm::AtomicRMWInst *update =
        builder.CreateAtomicRMW(*operation.update, operands[0], operands[1], operation.align, ordering);
    update->setVolatile(isVolatile);
    return update;
  }
  if (operation.opcode == Instruction::Load) {
    LoadInst *load = builder.CreateAlignedLoad(result, operands[0], align, isVolatile);
    load->setAtomic(ordering);
    return load;
  }
  StoreInst *store = builder.CreateAlignedStore(operands[0], operands[1], align, isVolatile);
  store->setAtomic(ordering);
  return store;
}

/// Declares the callee if the module lacks it. One that is no intrinsic then gets `attributes` and `convention`.
inline Function &declareCallee(const Operation &operation, ArrayRef<Value *> operands, Type *result, Rewriter &rewriter,
                               llvm::AttributeList attributes = {},
                               llvm::CallingConv::ID convention = llvm::CallingConv::C) {
  SmallVector<Type *, 4> types;
  for (Value *operand : operands)
    types.push_back(operand->getType());
  llvm::FunctionType *signature = signatureOf(operation, types, result);
  if (operation.intrinsic)
    return *compat::declareIntrinsic(rewriter.module(), operation.intrinsic,
                                     *compat::overloadFor(operation.intrinsic, signature));
  return rewriter.declareFunction(operation.callee, signature, attributes, convention);
}

/// A well-typed `operation`, with exactly its flags. A GEP is over bytes.
inline Value *emit(const Operation &operation, ArrayRef<Value *> operands, Type *result, Rewriter &rewriter,
                   ArrayRef<llvm::OperandBundleDef> bundles = {}) {
  Builder &builder = rewriter.builder();
  SmallVector<unsigned, 2> path(operation.indices.begin(), operation.indices.end());
  Value *value = nullptr;
  switch (unsigned opcode = operation.opcode) {
  case Instruction::Load:
  case Instruction::Store:
  case Instruction::AtomicRMW:
    return emitAccess(operation, operands, result, builder);
  case Instruction::GetElementPtr:
    return builder.CreateGEP(builder.getInt8Ty(), operands[0], operands[1], "",
                             (operation.flags & Flag::InBounds) != 0);
  case Instruction::Freeze:
    return builder.CreateFreeze(operands[0]);
  case Instruction::ExtractElement:
    return builder.CreateExtractElement(operands[0], operands[1]);
  case Instruction::InsertElement:
    return builder.CreateInsertElement(operands[0], operands[1], operands[2]);
  case Instruction::ShuffleVector:
    return builder.CreateShuffleVector(operands[0], operands[1], operation.indices);
  case Instruction::ExtractValue:
    return builder.CreateExtractValue(operands[0], path);
  case Instruction::InsertValue:
    return builder.CreateInsertValue(operands[0], operands[1], path);
  case Instruction::ICmp:
  case Instruction::FCmp:
    value = builder.CreateCmp(*operation.predicate, operands[0], operands[1]);
    break;
  case Instruction::Select:
    value = builder.CreateSelect(operands[0], operands[1], operands[2]);
    break;
  case Instruction::Call: {
    Function &callee = declareCallee(operation, operands, result, rewriter);
    llvm::CallInst *call = builder.CreateCall(&callee, operands, bundles);
    call->setCallingConv(callee.getCallingConv());
    // The verifier wants a location on any call that could be inlined.
    if (!call->getDebugLoc())
      call->setDebugLoc(onNoLine(*call->getFunction()));
    value = call;
    break;
  }
  default:
    value = Instruction::isCast(opcode)
                ? builder.CreateCast(static_cast<Instruction::CastOps>(opcode), operands[0], result)
                : builder.CreateNAryOp(opcode, operands);
  }
  if (operation.flags && isa<Instruction>(value) && !llvm::is_contained(operands, value))
    setFlags(*cast<Instruction>(value), operation.flags);
  return value;
}

} // namespace irrewrite::detail

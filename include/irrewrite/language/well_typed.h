// Whether IR allows an operation on some types.
#pragma once

#include "irrewrite/ir/layout.h"
#include "irrewrite/rewrite/emit.h"

namespace irrewrite::detail::language {

inline bool isStorable(Type *type, const Operation &access, const DataLayout &layout) {
  if (!type->isFirstClassType() || checkLayout(type))
    return false;
  if (access.opcode != Instruction::AtomicRMW && !(access.flags & Flag::Atomic))
    return true;
  uint64_t bits = layout.getTypeSizeInBits(type);
  return (type->isIntOrPtrTy() || type->isFloatingPointTy()) && bits >= 8 && llvm::isPowerOf2_64(bits);
}

/// `type` is that of an operand of `operation`, or its `result`.
inline bool isOfClass(Type *type, TypeRule::Class wanted, const Operation &operation, Type *result,
                      const DataLayout &layout) {
  using Class = TypeRule::Class;
  switch (wanted) {
  case Class::Any:
    return true;
  case Class::FirstClass:
    return type->isFirstClassType() && !type->isTokenTy() && !type->isMetadataTy();
  case Class::Integer:
    return type->isIntegerTy();
  case Class::Integers:
    return type->isIntOrIntVectorTy();
  case Class::Floats:
    return type->isFPOrFPVectorTy();
  case Class::IntegersOrPointers:
    return type->getScalarType()->isIntOrPtrTy();
  case Class::Pointer:
    return type->isPointerTy();
  case Class::Vector:
    return type->isVectorTy();
  case Class::FixedVector:
    return isa<FixedVectorType>(type);
  case Class::Condition:
    return type->isIntegerTy(1) || type == llvm::CmpInst::makeCmpResultType(result);
  case Class::Storable:
    return isStorable(type, operation, layout);
  }
  return false;
}

inline bool isWellTypedCall(const Operation &call, ArrayRef<Type *> operands, Type *result, const Module &module) {
  if (!llvm::all_of(operands, llvm::FunctionType::isValidArgumentType) ||
      !llvm::FunctionType::isValidReturnType(result))
    return false;
  if (call.intrinsic == llvm::Intrinsic::bswap && result->getScalarSizeInBits() % 16 != 0)
    return false;
  if (call.intrinsic)
    return compat::overloadFor(call.intrinsic, signatureOf(call, operands, result)).has_value();
  const llvm::GlobalValue *known = module.getNamedValue(call.callee);
  return !known || (isa<Function>(known) && known->getValueType() == signatureOf(call, operands, result));
}

/// Types that the opcode ties to each other are taken to agree. A cast to the same type is allowed, and does nothing.
inline bool isWellTyped(const Operation &operation, ArrayRef<Type *> operands, Type *result, const Module &module) {
  const OpcodeInfo &info = opcodeTable[operation.opcode];
  if (info.form == OpcodeInfo::Form::Call)
    return isWellTypedCall(operation, operands, result, module);
  if (info.form == OpcodeInfo::Form::Cast)
    return (operands[0] == result && result->isSingleValueType()) ||
           llvm::CastInst::castIsValid(static_cast<Instruction::CastOps>(operation.opcode), operands[0], result);
  for (auto [type, rule] : llvm::zip(operands, info.operands()))
    if (!isOfClass(type, rule.of, operation, result, module.getDataLayout()))
      return false;
  if (!isOfClass(result, info.result.of, operation, result, module.getDataLayout()))
    return false;
  if (info.form == OpcodeInfo::Form::Shuffle) {
    auto lanes = static_cast<int>(cast<FixedVectorType>(operands[0])->getNumElements());
    return llvm::all_of(operation.indices, [&](int lane) { return lane < 2 * lanes; });
  }
  if (operation.update && operation.update != llvm::AtomicRMWInst::Xchg)
    return llvm::AtomicRMWInst::isFPOperation(*operation.update) ? result->isFloatingPointTy() : result->isIntegerTy();
  return true;
}

} // namespace irrewrite::detail::language

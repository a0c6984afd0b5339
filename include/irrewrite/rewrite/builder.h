// LLVM's IRBuilder, set up for rules.
#pragma once

#include "irrewrite/support/compat.h"

#include <llvm/Analysis/TargetFolder.h>

namespace irrewrite {

/// Folds constants, so a call may return one where an instruction is expected.
class Builder : public llvm::IRBuilder<llvm::TargetFolder, llvm::IRBuilderCallbackInserter> {
public:
  using IRBuilder::IRBuilder;

  // NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): on purpose.
  /// LLVM folds a cast between vectors wrongly unless one lane width divides the other, as with `<4 x i24>` to
  /// `<3 x i32>`. By way of an integer it is right.
  Value *CreateCast(Instruction::CastOps opcode, Value *value, Type *type, const llvm::Twine &name = "") {
    if (opcode == Instruction::BitCast && isa<Constant>(value)) {
      unsigned from = value->getType()->getScalarSizeInBits();
      unsigned to = type->getScalarSizeInBits();
      if (from && to && from % to != 0 && to % from != 0 && isa<FixedVectorType>(type))
        value = IRBuilder::CreateCast(opcode, value, getIntNTy(type->getPrimitiveSizeInBits()));
    }
    return IRBuilder::CreateCast(opcode, value, type, name);
  }

  Value *CreateBitCast(Value *value, Type *type, const llvm::Twine &name = "") {
    return CreateCast(Instruction::BitCast, value, type, name);
  }
  // NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)
};

} // namespace irrewrite

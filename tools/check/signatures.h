// What LLVM's signature for an intrinsic says about the types of a line that calls it.
#pragma once

#include "mentions.h"

namespace irrewrite::detail::tools {

/// For an intrinsic such as `umax` or `ctlz`, which is overloaded on the type of its result alone: how many leading
/// operands have that type too. Otherwise 0.
inline unsigned operandsLikeResult(const Line &line, llvm::LLVMContext &context) {
  llvm::Intrinsic::ID id = line.operation.intrinsic;
  if (!id || !llvm::Intrinsic::isOverloaded(id))
    return 0;
  // No intrinsic has a fixed parameter of one of these types, so a signature with them fits only by overloading.
  for (Type *type : {static_cast<Type *>(IntegerType::get(context, 48)), Type::getFP128Ty(context)}) {
    auto takes = [&](ArrayRef<Type *> parameters) {
      auto overload = compat::overloadFor(id, llvm::FunctionType::get(type, parameters, /*isVarArg=*/false));
      return overload && overload->size() == 1;
    };
    if (takes({type, Type::getInt1Ty(context)}))
      return 1;
    for (unsigned count = 1; count <= 3; ++count)
      if (takes(SmallVector<Type *, 3>(count, type)))
        return count;
  }
  return 0;
}

inline bool hasFixedSignature(const Line &line, llvm::LLVMContext &context) {
  llvm::Intrinsic::ID id = line.operation.intrinsic;
  return id && !llvm::Intrinsic::isOverloaded(id) && !llvm::Intrinsic::getType(context, id)->isVarArg();
}

/// Whether `line` calls an intrinsic whose types are tied in some other way, as those of `uadd.with.overflow` are.
inline bool hasIntricateSignature(const Line &line, llvm::LLVMContext &context) {
  return line.operation.intrinsic && !hasFixedSignature(line, context) && operandsLikeResult(line, context) == 0;
}

} // namespace irrewrite::detail::tools

// What LLVM's SPIR-V back end makes of resources, constant buffers and address spaces.
#pragma once

#include "irrewrite/ir/layout.h"
#include "irrewrite/pattern/gep_chain.h"

namespace irrewrite::detail::typed_access {

/// The address spaces that stand for SPIR-V's storage classes.
enum StorageClass : unsigned {
  FunctionClass = 0,
  ConstantClass = 2,
  InputClass = 7,
  OutputClass = 8,
  PrivateClass = 10,
  UniformClass = 12,
  PushConstantClass = 13
};

/// Vulkan allows a select or a phi of pointers only in storage buffers and workgroup memory.
inline bool canBeMerged(const Value &object, const Module &module) {
  unsigned space = object.getType()->getPointerAddressSpace();
  if (isa<AllocaInst>(object) ||
      llvm::is_contained(std::array{InputClass, OutputClass, PrivateClass, UniformClass, PushConstantClass}, space))
    return false;
  // Without a SPIR triple, space 0 may be any memory. A `constant` argument can be a storage buffer.
  bool isFunctionOrConstant = space == FunctionClass || (space == ConstantClass && isa<GlobalVariable>(object));
  return !isFunctionOrConstant || !compat::isSpir(module);
}

/// The type of the handle, if `value` is a call of `llvm.spv.resource.getpointer`.
inline const llvm::TargetExtType *resourceHandle(const Value &value) {
  const auto *call = dyn_cast<llvm::CallInst>(&value);
  if (!call || call->arg_empty() || !call->getCalledOperand()->getName().starts_with("llvm.spv.resource.getpointer"))
    return nullptr;
  const auto *handle = dyn_cast<llvm::TargetExtType>(call->getArgOperand(0)->getType());
  return handle && handle->getNumTypeParameters() ? handle : nullptr;
}

/// Whether `object` is HLSL's. That language has no unions and no pointers, so an index stays in its array.
inline bool isResource(const Value &object) { return resourceHandle(object) != nullptr; }

/// The element that `llvm.spv.resource.getpointer` points to, or null for any other value.
inline Type *resourceElement(const Value &value) {
  const llvm::TargetExtType *handle = resourceHandle(value);
  if (!handle)
    return nullptr;
  Type *contents = handle->getTypeParameter(0);
  const auto &call = cast<llvm::CallInst>(value);
  if (contents->isStructTy() && call.arg_size() > 1 && isa<ConstantInt>(call.getArgOperand(1))) {
    uint64_t field = cast<ConstantInt>(call.getArgOperand(1))->getLimitedValue();
    return field < contents->getStructNumElements() ? contents->getStructElementType(field) : nullptr;
  }
  return contents->isArrayTy() ? contents->getArrayElementType() : contents;
}

/// Whether the back end gives this use of an address its path, so that we must leave it as clang spelled it. It does so
/// for a texel, since an image's type names only the scalar, and for a type with `spirv.Padding`, which it lays out
/// anew.
inline bool isLeftToBackEnd(const Use &use) {
  Instruction &user = userOf(use);
  const DataLayout &layout = user.getModule()->getDataLayout();
  if (!use->getType()->isPointerTy())
    return false;
  bool isStep = isa<llvm::GetElementPtrInst>(user) && user.getType()->isPointerTy();
  GepChain chain = gepChain(isStep ? user : *use, layout, isWithinReach);
  if (const llvm::TargetExtType *handle = resourceHandle(*chain.base); handle && handle->getName().ends_with("Image"))
    return true;
  const auto *member = dyn_cast<GlobalVariable>(chain.base);
  Type *type =
      member && member->getAddressSpace() == UniformClass ? member->getValueType() : resourceElement(*chain.base);
  if (!type || checkLayout(type))
    return false;
  auto isPadding = [](Type *inner) { return inner->isTargetExtTy() && inner->getTargetExtName() == "spirv.Padding"; };
  return anyNestedType(type, isPadding);
}

} // namespace irrewrite::detail::typed_access

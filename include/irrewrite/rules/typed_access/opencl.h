// What OpenCL's metadata says of a kernel's arguments.
#pragma once

#include "irrewrite/support/llvm.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Operator.h>

namespace irrewrite::detail::typed_access {

/// The type that OpenCL C calls `name`, or null if it is a struct that `context` does not know.
inline Type *openClType(StringRef name, llvm::LLVMContext &context) {
  name = name.trim();
  while (name.consume_front("const ") || name.consume_front("volatile ") || name.consume_front("unsigned ") ||
         name.consume_front("signed "))
    continue;
  if (name.ends_with("*"))
    return nullptr;
  auto [element, attribute] = name.split(" __attribute__((ext_vector_type(");
  StringRef scalar = attribute.empty() ? element.rtrim("0123456789") : element;
  StringRef count = attribute.empty() ? element.substr(scalar.size()) : attribute.split(')').first;
  scalar.consume_front("atomic_");
  scalar.consume_front("u");
  unsigned bits = llvm::StringSwitch<unsigned>(scalar)
                      .Case("bool", 8)
                      .Case("char", 8)
                      .Case("short", 16)
                      .Case("int", 32)
                      .Case("long", 64)
                      .Default(0);
  Type *type = bits ? IntegerType::get(context, bits)
                    : llvm::StringSwitch<Type *>(scalar)
                          .Case("half", Type::getHalfTy(context))
                          .Case("float", Type::getFloatTy(context))
                          .Case("double", Type::getDoubleTy(context))
                          .Default(nullptr);
  unsigned lanes = 0;
  if (type && (count.empty() || (!count.getAsInteger(10, lanes) && lanes >= 2 && lanes <= 16)))
    return lanes ? FixedVectorType::get(type, lanes) : type;

  std::ignore = name.consume_front("struct ") || name.consume_front("union ");
  for (const char *prefix : {"struct.", "union.", "class."})
    if (StructType *record = StructType::getTypeByName(context, prefix + name.str()); record && !record->isOpaque())
      return record;
  return nullptr;
}

/// OpenCL aligns each scalar to its size, so an integer that is less aligned stands for narrower fields.
inline Type *naturallyAligned(Type *type, Align align) {
  return type->isIntegerTy() && type->getIntegerBitWidth() > 8 * align.value()
             ? IntegerType::get(type->getContext(), 8 * align.value())
             : type;
}

struct OpenClPointee {
  StringRef name; ///< Empty if the metadata says nothing, or `void`.
  Type *type = nullptr;
};

/// Linking renames the second `%struct.S` to `%struct.S.0`, and leaves the metadata. The argument's GEPs tell which it
/// has.
inline Type *namesakeInUse(Type *named, const Argument &argument) {
  if (!named || !named->isStructTy())
    return named;
  for (const llvm::User *user : argument.users())
    if (const auto *gep = dyn_cast<llvm::GEPOperator>(user))
      if (auto *used = dyn_cast<StructType>(gep->getSourceElementType());
          used && used->hasName() && used->getName().rsplit('.').first == named->getStructName())
        return used;
  return named;
}

/// The base type comes first, since a typedef may have the name of an unrelated struct.
inline OpenClPointee openClPointee(const Argument &argument) {
  for (const char *kind : {"kernel_arg_base_type", "kernel_arg_type"}) {
    const llvm::MDNode *names = argument.getParent()->hasMetadata() ? argument.getParent()->getMetadata(kind) : nullptr;
    const auto *text = names && argument.getArgNo() < names->getNumOperands()
                           ? dyn_cast_or_null<llvm::MDString>(names->getOperand(argument.getArgNo()))
                           : nullptr;
    StringRef name = text ? text->getString().trim() : "";
    if (name.consume_back("*") && name.trim() != "void")
      return {name.trim(), namesakeInUse(openClType(name, argument.getContext()), argument)};
  }
  return {};
}

} // namespace irrewrite::detail::typed_access

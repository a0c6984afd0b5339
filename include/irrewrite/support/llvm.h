// The LLVM vocabulary that every layer uses.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace irrewrite {

using llvm::Align;
using llvm::AllocaInst;
using llvm::APInt;
using llvm::Argument;
using llvm::ArrayRef;
using llvm::ArrayType;
using llvm::BasicBlock;
using llvm::CallBase;
using llvm::cast;
using llvm::Constant;
using llvm::ConstantInt;
using llvm::DataLayout;
using llvm::DenseMap;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::FixedVectorType;
using llvm::Function;
using llvm::function_ref;
using llvm::GlobalVariable;
using llvm::Instruction;
using llvm::IntegerType;
using llvm::isa;
using llvm::LoadInst;
using llvm::Module;
using llvm::PHINode;
using llvm::PoisonValue;
using llvm::SelectInst;
using llvm::SmallVector;
using llvm::SmallVectorImpl;
using llvm::StoreInst;
using llvm::StringRef;
using llvm::StructType;
using llvm::Type;
using llvm::Use;
using llvm::Value;

} // namespace irrewrite

namespace irrewrite::detail {

inline bool isZero(const Value *value) { return isa<Constant>(value) && cast<Constant>(value)->isNullValue(); }

} // namespace irrewrite::detail

namespace irrewrite {

inline Instruction &userOf(const Use &use) { return *cast<Instruction>(use.getUser()); }

} // namespace irrewrite

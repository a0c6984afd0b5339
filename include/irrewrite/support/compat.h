// The one file that knows LLVM versions.
#pragma once

#include "irrewrite/support/llvm.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/TargetParser/Triple.h>

#if LLVM_VERSION_MAJOR < 16
#error "irrewrite needs LLVM 16 or later"
#endif

#if LLVM_VERSION_MAJOR >= 22
#define IRREWRITE_PASS_PLUGIN_HEADER "llvm/Plugins/PassPlugin.h"
#else
#define IRREWRITE_PASS_PLUGIN_HEADER "llvm/Passes/PassPlugin.h"
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#endif

namespace irrewrite::detail::compat {

inline constexpr unsigned llvmMajor = LLVM_VERSION_MAJOR;

/// Bytes between the elements that a GEP's array or vector index steps over.
inline llvm::TypeSize elementStride(const llvm::gep_type_iterator &index, const DataLayout &layout) {
#if LLVM_VERSION_MAJOR >= 18
  return index.getSequentialElementStride(layout);
#else
  return layout.getTypeAllocSize(index.getIndexedType());
#endif
}

inline bool isScalable(const Type &type) {
#if LLVM_VERSION_MAJOR >= 17
  return type.isScalableTy();
#else
  return isa<llvm::ScalableVectorType>(type);
#endif
}

inline void setSyncScope(Instruction &atomic, llvm::SyncScope::ID scope) {
  llvm::TypeSwitch<Instruction *>(&atomic).Case<LoadInst, StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(
      [&](auto *access) { access->setSyncScopeID(scope); });
}

/// Calls `visit` with each debug intrinsic or debug record that describes a variable by `value`.
template <class Visit> void forEachDebugUser(Value &value, Visit visit) {
#if LLVM_VERSION_MAJOR >= 19
  SmallVector<llvm::DbgVariableRecord *, 2> records;
#endif
#if LLVM_VERSION_MAJOR >= 22
  llvm::findDbgUsers(&value, records);
#else
  SmallVector<llvm::DbgVariableIntrinsic *, 2> intrinsics;
#if LLVM_VERSION_MAJOR >= 19
  llvm::findDbgUsers(intrinsics, &value, &records);
#else
  llvm::findDbgUsers(intrinsics, &value);
#endif
  for (auto *intrinsic : intrinsics)
    visit(*intrinsic);
#endif
#if LLVM_VERSION_MAJOR >= 19
  for (auto *record : records)
    visit(*record);
#endif
}

/// An address `offset` bytes above `base`, known not to wrap.
inline Value *createByteGep(llvm::IRBuilderBase &builder, Value *base, Value *offset, bool inBounds) {
#if LLVM_VERSION_MAJOR >= 19
  using Flags = llvm::GEPNoWrapFlags;
  return builder.CreateGEP(builder.getInt8Ty(), base, offset, "",
                           Flags::noUnsignedWrap() | (inBounds ? Flags::inBounds() : Flags::none()));
#else
  return builder.CreateGEP(builder.getInt8Ty(), base, offset, "", inBounds);
#endif
}

inline void moveBefore(Instruction &moved, Instruction &position) {
  moved.moveBefore(*position.getParent(), position.getIterator());
}

/// The ID of the assignment that a debug intrinsic or record describes, or null if it describes none.
inline const llvm::MDNode *assignmentOf(const llvm::DbgVariableIntrinsic &user) {
  return isa<llvm::DbgAssignIntrinsic>(user) ? cast<llvm::DbgAssignIntrinsic>(user).getAssignID() : nullptr;
}

#if LLVM_VERSION_MAJOR >= 19
inline const llvm::MDNode *assignmentOf(const llvm::DbgVariableRecord &user) {
  return user.isDbgAssign() ? user.getAssignID() : nullptr;
}
#endif

/// Says, before `position`, that `part` of a source variable has `value`.
inline void describeAsValue(Value *value, llvm::DILocalVariable &variable, llvm::DIExpression &part,
                            const llvm::DebugLoc &location, Instruction &position) {
  llvm::DIBuilder builder(*position.getModule(), /*AllowUnresolved=*/false);
#if LLVM_VERSION_MAJOR >= 20
  llvm::InsertPosition before = position.getIterator();
#else
  Instruction *before = &position;
#endif
  builder.insertDbgValueIntrinsic(value, &variable, &part, location.get(), before);
}

/// Gives `global` an initialiser of another type. A new global in its place would cost a copy of every constant that
/// lists it.
inline void replaceInitializer(GlobalVariable &global, Constant *contents) {
#if LLVM_VERSION_MAJOR >= 22
  global.replaceInitializer(contents);
#else
  struct Opened : llvm::GlobalValue {
    using GlobalValue::ValueType;
  };
  global.*(&Opened::ValueType) = contents->getType();
  global.setInitializer(contents);
#endif
}

/// Whether `instruction` starts the lifetime of all of an alloca. Before LLVM 22 a marker could be for a part.
inline bool startsWholeLifetime(const Instruction &instruction) {
  const auto *marker = dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!marker || marker->getIntrinsicID() != llvm::Intrinsic::lifetime_start)
    return false;
  const auto *object = dyn_cast<AllocaInst>(marker->getArgOperand(marker->arg_size() - 1));
  return object && (llvmMajor >= 22 || cast<ConstantInt>(marker->getArgOperand(0))
                                           ->getValue()
                                           .uge(*object->getAllocationSize(object->getModule()->getDataLayout())));
}

/// The attributes that say how a function accesses what a parameter points to.
inline constexpr std::array parameterAccessAttributes{
#if LLVM_VERSION_MAJOR >= 19
    llvm::Attribute::Initializes,
#endif
    llvm::Attribute::ReadNone, llvm::Attribute::ReadOnly, llvm::Attribute::WriteOnly};

/// The attribute that limits what a function keeps of a pointer parameter.
#if LLVM_VERSION_MAJOR >= 21
inline constexpr llvm::Attribute::AttrKind captureAttribute = llvm::Attribute::Captures;
#else
inline constexpr llvm::Attribute::AttrKind captureAttribute = llvm::Attribute::NoCapture;
#endif

/// Drops the flags, metadata and return attributes that can make `instruction` poison.
inline void dropPoisonAnnotations(Instruction &instruction) {
#if LLVM_VERSION_MAJOR >= 19
  instruction.dropPoisonGeneratingAnnotations();
#else
  instruction.dropPoisonGeneratingFlagsAndMetadata();
#endif
#if LLVM_VERSION_MAJOR >= 17
  if (auto *call = dyn_cast<CallBase>(&instruction))
    call->removeRetAttr(llvm::Attribute::NoFPClass);
#endif
}

inline bool canHaveWrapFlags(const Instruction &instruction) {
  return isa<llvm::OverflowingBinaryOperator>(instruction) ||
         (LLVM_VERSION_MAJOR >= 19 && isa<llvm::TruncInst>(instruction));
}

/// `disjoint`, `nneg` or `samesign`: each is the only flag of its opcodes, and older LLVMs lack it.
inline bool hasOwnFlag([[maybe_unused]] const Instruction &instruction) {
#if LLVM_VERSION_MAJOR >= 18
  if (const auto *either = dyn_cast<llvm::PossiblyDisjointInst>(&instruction))
    return either->isDisjoint();
  if (isa<llvm::PossiblyNonNegInst>(instruction))
    return instruction.hasNonNeg();
#endif
#if LLVM_VERSION_MAJOR >= 20
  if (const auto *compare = dyn_cast<llvm::ICmpInst>(&instruction))
    return compare->hasSameSign();
#endif
  return false;
}

inline void setOwnFlag([[maybe_unused]] Instruction &instruction) {
#if LLVM_VERSION_MAJOR >= 18
  if (auto *either = dyn_cast<llvm::PossiblyDisjointInst>(&instruction))
    either->setIsDisjoint(true);
  if (isa<llvm::PossiblyNonNegInst>(instruction))
    instruction.setNonNeg();
#endif
#if LLVM_VERSION_MAJOR >= 20
  if (auto *compare = dyn_cast<llvm::ICmpInst>(&instruction))
    compare->setSameSign();
#endif
}

inline bool isKnownNotUndef(const Value &value) {
#if LLVM_VERSION_MAJOR >= 18
  return llvm::isGuaranteedNotToBeUndef(&value);
#else
  return llvm::isGuaranteedNotToBeUndefOrPoison(&value);
#endif
}

#if LLVM_VERSION_MAJOR >= 17
inline unsigned popcount(const APInt &value) { return value.popcount(); }
inline unsigned trailingZeros(const APInt &value) { return value.countr_zero(); }
#else
inline unsigned popcount(const APInt &value) { return value.countPopulation(); }
inline unsigned trailingZeros(const APInt &value) { return value.countTrailingZeros(); }
#endif

inline llvm::Intrinsic::ID intrinsicNamed(StringRef name) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::Intrinsic::lookupIntrinsicID(name);
#else
  return Function::lookupIntrinsicID(name);
#endif
}

/// Whether the first two arguments of `id` can change places. LLVM tells that only for a call that exists.
inline bool isCommutativeIntrinsic(llvm::Intrinsic::ID id) {
  namespace ids = llvm::Intrinsic;
  constexpr std::array commutative{
#if LLVM_VERSION_MAJOR >= 20
      ids::maximumnum,
      ids::minimumnum,
#endif
      ids::maxnum,
      ids::minnum,
      ids::maximum,
      ids::minimum,
      ids::smax,
      ids::smin,
      ids::umax,
      ids::umin,
      ids::sadd_sat,
      ids::uadd_sat,
      ids::sadd_with_overflow,
      ids::uadd_with_overflow,
      ids::smul_with_overflow,
      ids::umul_with_overflow,
      ids::smul_fix,
      ids::umul_fix,
      ids::smul_fix_sat,
      ids::umul_fix_sat,
      ids::fma,
      ids::fmuladd};
  return llvm::is_contained(commutative, id);
}

inline Function *declareIntrinsic(Module &module, llvm::Intrinsic::ID id, ArrayRef<Type *> overload) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::Intrinsic::getOrInsertDeclaration(&module, id, overload);
#else
  return llvm::Intrinsic::getDeclaration(&module, id, overload);
#endif
}

inline llvm::AttributeList intrinsicAttributes(llvm::Intrinsic::ID id, llvm::FunctionType *signature) {
#if LLVM_VERSION_MAJOR >= 21
  return llvm::Intrinsic::getAttributes(signature->getContext(), id, signature);
#else
  return llvm::Intrinsic::getAttributes(signature->getContext(), id);
#endif
}

/// The types that make the intrinsic `id` have `signature`, if any do.
inline std::optional<SmallVector<Type *, 2>> overloadFor(llvm::Intrinsic::ID id, llvm::FunctionType *signature) {
  SmallVector<llvm::Intrinsic::IITDescriptor, 8> table;
  llvm::Intrinsic::getIntrinsicInfoTableEntries(id, table);
  ArrayRef<llvm::Intrinsic::IITDescriptor> rest = table;
  SmallVector<Type *, 2> overload;
  if (llvm::Intrinsic::matchIntrinsicSignature(signature, rest, overload) !=
          llvm::Intrinsic::MatchIntrinsicTypes_Match ||
      !rest.empty())
    return std::nullopt;
  return overload;
}

/// What LLVM appends to an intrinsic's name for `type`, such as "v4f32".
inline std::string typeSuffix(Type *type, Module &module) {
  return llvm::Intrinsic::getName(llvm::Intrinsic::fabs, type, &module, llvm::FunctionType::get(type, false))
      .substr(StringRef("llvm.fabs.").size());
}

inline bool isSpir(const Module &module) {
  // By its name, since LLVM 16 does not know the architecture `spirv`.
  return llvm::Triple(module.getTargetTriple()).getArchName().starts_with("spir");
}

inline bool hasNoUnsignedWrap([[maybe_unused]] const llvm::GEPOperator &gep) {
#if LLVM_VERSION_MAJOR >= 19
  return gep.hasNoUnsignedWrap();
#else
  return false;
#endif
}

inline void setTriple(Module &module, const llvm::Triple &triple) {
#if LLVM_VERSION_MAJOR >= 21
  module.setTargetTriple(triple);
#else
  module.setTargetTriple(triple.str());
#endif
}

/// The data layout of `triple`'s target, or "" if LLVM has none. Before LLVM 22 this registers every target, so it
/// is for tools, not for a host's passes.
inline std::string dataLayoutOf(const llvm::Triple &triple) {
#if LLVM_VERSION_MAJOR >= 22
  return triple.computeDataLayout();
#else
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple.str(), error);
  if (!target)
    return "";
#if LLVM_VERSION_MAJOR >= 21
  const llvm::Triple &name = triple;
#else
  const std::string &name = triple.str();
#endif
  std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(name, "", "", {}, std::nullopt));
  return machine ? machine->createDataLayout().getStringRepresentation() : "";
#endif
}

} // namespace irrewrite::detail::compat

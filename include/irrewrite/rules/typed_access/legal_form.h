// The legal form for logical addressing, as a read-only check.
//
// Each object has one type. Each address is the object, or a path of GEP instructions from it, each over the type that
// its base points to, with a first index of 0 except on a buffer. Each access has exactly the type at the end of its
// path. There are no block operations, no inttoptr, and no merges of pointers outside storage buffers and
// workgroup memory.
#pragma once

#include "irrewrite/rules/typed_access/object_types.h"

namespace irrewrite::detail::typed_access {

/// Every instruction says what it points to, so each use can be checked alone.
class LegalForm {
public:
  LegalForm(const ObjectTypes &types, const TypedAccessOptions &options) : types(types), options(options) {}

  /// What is wrong with `instruction` or its operands.
  Objection check(const Instruction &instruction) const {
    if (isa<llvm::IntToPtrInst>(instruction) && options.isListed(instruction))
      return "a pointer is made from an integer";
    for (const Use &use : instruction.operands())
      if (Objection wrong = options.isListed(*use) ? check(use) : std::nullopt)
        return wrong;
    return std::nullopt;
  }

  /// What is wrong with this use of an address, given that the address is what it says.
  Objection check(const Use &use) const {
    Objection wrong = checkSpelling(use);
    if (wrong && types.hasResources && isLeftToBackEnd(use))
      return std::nullopt;
    return wrong;
  }

private:
  Objection checkSpelling(const Use &use) const {
    const Instruction &user = userOf(use);
    if (isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(*use) && isa<Constant>(*use))
      return "an address is a constant expression";
    if (const auto *gep = dyn_cast<llvm::GetElementPtrInst>(&user))
      return checkGep(*gep);
    if (isa<PHINode, SelectInst>(user))
      return checkMerged(use);
    if (isa<llvm::AnyMemIntrinsic>(user))
      return "a block operation has no type";
    if (isAccessedThrough(use))
      return isa<llvm::UndefValue>(*use) || types.claimed(*use).type == accessedType(user)
                 ? Objection()
                 : "an access does not have the type that its address points to";
    if (isa<llvm::BitCastInst>(user))
      return "a pointer is cast";
    if (const Argument *parameter = parameterOf(use)) {
      Value *passed = withoutSpaceCast(use);
      Type *given = types.claimed(*passed).type;
      Type *wanted = types.of(*parameter).type;
      if (wanted && given != wanted && (given || !isa<Argument, llvm::ConstantData>(passed)))
        return "an argument does not point to its parameter's type";
    }
    return std::nullopt;
  }

  Objection checkGep(const llvm::GetElementPtrInst &gep) const {
    Value *base = gep.getOperand(0);
    Pointee pointee = types.claimed(*base);
    if (gep.getType()->isVectorTy() || pointee.type != gep.getSourceElementType())
      return "a GEP is not over the type that its base points to";
    if (gep.hasIndices() && !pointee.isBuffer && !isZero(gep.getOperand(1)))
      return "a GEP steps over its base, which is not a buffer";
    // The object's own array may be overrun, if only to point to its end. An inner one would run into its neighbour.
    Type *type = pointee.type;
    bool isOutermost = ObjectTypes::isObject(*base) && !pointee.isBuffer;
    for (const Use &index : llvm::drop_begin(gep.indices(), gep.hasIndices() ? 1 : 0)) {
      const auto *constant = dyn_cast<ConstantInt>(index);
      uint64_t count = type->isArrayTy() ? type->getArrayNumElements() : 0;
      if (const auto *vector = dyn_cast<FixedVectorType>(type))
        count = vector->getNumElements();
      if (!std::exchange(isOutermost, false) && constant && count && constant->getValue().sextOrTrunc(64).uge(count))
        return "a GEP's index is outside its array";
      type = llvm::GetElementPtrInst::getTypeAtIndex(type, index.get());
    }
    return std::nullopt;
  }

  Objection checkMerged(const Use &use) const {
    if (isa<llvm::ConstantData>(*use))
      return std::nullopt;
    if (!canBeMerged(*llvm::getUnderlyingObject(use, maxGeps), *userOf(use).getModule()))
      return "pointers are merged outside storage buffers and workgroup memory";
    return types.claimed(*use).type == types.claimed(userOf(use)).type ? Objection()
                                                                       : "merged pointers point to different types";
  }

  /// A legal path takes at least one step into its type with each GEP that matters.
  static constexpr unsigned maxGeps = maxTypeNesting;

  const ObjectTypes &types;
  const TypedAccessOptions &options;
};

/// The first violation of the legal form in each of `functions` that has one.
template <class Functions> std::vector<Refusal> findViolations(Functions &&functions, const LegalForm &form) {
  std::vector<Refusal> violations;
  for (Function &function : functions) {
    Objection wrong;
    forEachInstruction(function, [&](const Instruction &instruction) {
      // Arithmetic is most of a kernel, and has no addresses.
      if (wrong || instruction.isBinaryOp())
        return;
      wrong = form.check(instruction);
      if (wrong)
        violations.push_back({&instruction, *wrong});
    });
  }
  return violations;
}

} // namespace irrewrite::detail::typed_access

namespace irrewrite {

/// The mistakes in `options`, and the first violation of the legal form in each function that has one.
inline std::vector<Refusal> checkLegalForm(Module &module, const TypedAccessOptions &options = {}) {
  using namespace detail::typed_access;
  ObjectTypes types(module, options);
  std::vector<Refusal> violations = types.mistakes;
  llvm::append_range(violations, findViolations(module, LegalForm(types, options)));
  return violations;
}

} // namespace irrewrite

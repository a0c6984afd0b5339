// What a function's floating-point modes forbid a replacement to do.
#pragma once

#include "irrewrite/language/program.h"

namespace irrewrite::detail::language {

/// Whether `operation` rounds or raises exceptions, so that a `strictfp` function needs its constrained intrinsic.
inline bool hasConstrainedForm(const Operation &operation) {
  if (operation.intrinsic) {
    StringRef name = llvm::Intrinsic::getBaseName(operation.intrinsic).drop_front(StringRef("llvm.").size());
    return compat::intrinsicNamed("llvm.experimental.constrained." + name.str()) != llvm::Intrinsic::not_intrinsic;
  }
  constexpr std::array conversions{Instruction::FPToSI, Instruction::FPToUI, Instruction::SIToFP, Instruction::UIToFP};
  return (isFloatOpcode(operation.opcode) && operation.opcode != Instruction::FNeg) ||
         llvm::is_contained(conversions, operation.opcode);
}

/// Why the replacement cannot stand in `function`, if it cannot. `types` has each local's.
inline Objection checkFloatModes(const Program &program, ArrayRef<Type *> types, const Function &function) {
  auto isFloat = [&](LocalId local) { return types[local] && types[local]->getScalarType()->isFloatTy(); };
  auto hasFloat = [&](const Line &line) {
    return isFloat(line.result) ||
           llvm::any_of(line.operands, [&](const Operand &each) { return isFloat(each.local); });
  };
  for (const Line &line : program.replace) {
    if (function.hasFnAttribute(llvm::Attribute::StrictFP) && hasConstrainedForm(line.operation))
      return "the function is strictfp, and the replacement has a floating-point operation that is not constrained";
    // A denormal bfloat is a denormal float too, and "denormal-fp-math-f32" governs only the float.
    bool widensBfloat = line.operation.opcode == Instruction::FPExt && isFloat(line.result) &&
                        types[line.operands[0].local]->getScalarType()->isBFloatTy();
    if (widensBfloat && llvm::none_of(program.match, hasFloat) &&
        function.getDenormalMode(llvm::APFloat::IEEEsingle()) != function.getDenormalMode(llvm::APFloat::BFloat()))
      return "the replacement does bfloat's work in float, and the function treats their denormals differently";
  }
  return std::nullopt;
}

} // namespace irrewrite::detail::language

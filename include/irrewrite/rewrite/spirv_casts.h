// LLVM 22's SPIR-V back end turns `zext (trunc i64 %x to i8) to i32` into a 32-bit `and` of the 64-bit %x, which is not
// valid SPIR-V. The optimiser never leaves that pair, but a rewrite does when it cuts a load out of a wider word.
#pragma once

#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite::detail {

/// The zero extensions of that form which `made` is, or is the operand of.
inline SmallVector<Instruction *, 2> misloweredExtensions(Instruction &made) {
  SmallVector<Instruction *, 2> found;
  auto consider = [&](llvm::User &user) {
    auto *cut = isa<llvm::ZExtInst>(user) ? dyn_cast<llvm::TruncInst>(user.getOperand(0)) : nullptr;
    if (cut && cut->getSrcTy()->getScalarSizeInBits() > user.getType()->getScalarSizeInBits() &&
        compat::isSpir(*made.getModule()))
      found.push_back(cast<Instruction>(&user));
  };
  consider(made);
  if (isa<llvm::TruncInst>(made))
    for (llvm::User *user : made.users())
      consider(*user);
  return found;
}

/// Puts a freeze between the two casts of each such pair that one of `created` belongs to. The list grows meanwhile.
inline void separateCasts(const std::vector<Instruction *> &created, Rewriter &rewriter) {
  for (size_t i = 0, count = created.size(); i < count; ++i)
    if (isa<llvm::CastInst>(created[i]) && !isErased(*created[i]))
      for (Instruction *extension : misloweredExtensions(*created[i]))
        rewriter.setOperand(extension->getOperandUse(0),
                            rewriter.before(*extension).CreateFreeze(extension->getOperand(0)));
}

} // namespace irrewrite::detail

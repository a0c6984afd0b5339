// A matched line stands for an instruction with just the flags that it writes. The real one may have more, which the
// match can hide and the replacement bring out:
//
//   %s = add nuw i32 %x, 1                 poison if %x is -1, ...
//   %c = icmp eq i32 %x, -1
//   %r = select i1 %c, i32 0, i32 %s       ... but then it is not chosen. To stand in for %r, %s must lose its nuw.
#pragma once

#include "irrewrite/language/program.h"
#include "irrewrite/rewrite/emit.h"

#include <llvm/ADT/SmallBitVector.h>

namespace irrewrite::detail::language {

inline void keepOnlyFlags(Instruction &instruction, unsigned written, Rewriter &rewriter) {
  compat::dropPoisonAnnotations(rewriter.modify(instruction));
  setFlags(instruction, written);
  if (auto *gep = dyn_cast<llvm::GetElementPtrInst>(&instruction))
    gep->setIsInBounds(written & Flag::InBounds);
}

/// For the matched instructions that `replace` reads, and those below them. `values` has each local's.
inline void dropUnwrittenFlags(const Program &program, ArrayRef<Value *> values, Rewriter &rewriter) {
  llvm::SmallBitVector isRead(values.size());
  auto noteReads = [&](const Line &line) {
    for (const Operand &operand : line.operands)
      isRead.set(operand.local);
  };
  llvm::for_each(program.replace, noteReads);
  const Value *root = values[program.root()];
  for (const Line &line : llvm::reverse(program.match)) {
    auto *reused = dyn_cast<Instruction>(values[line.result]);
    if (!isRead[line.result] || !reused)
      continue;
    noteReads(line);
    // Poison that reached the root anyway does no harm. Fast-math flags also change values that are not poison.
    if (reused->getType()->isIntOrPtrTy() && !isa<llvm::FPMathOperator>(reused) && llvm::impliesPoison(reused, root))
      continue;
    keepOnlyFlags(*reused, line.operation.flags, rewriter);
    if (line.operation.opcode != Instruction::GetElementPtr)
      continue;
    // One `gep` line stands for a chain of them.
    const Value *base = values[line.operands[0].local];
    for (Value *link = reused->getOperand(0); link != base && isa<llvm::GetElementPtrInst>(link);
         link = cast<Instruction>(link)->getOperand(0))
      keepOnlyFlags(*cast<Instruction>(link), line.operation.flags, rewriter);
  }
}

} // namespace irrewrite::detail::language

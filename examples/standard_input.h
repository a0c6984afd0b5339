// Each example reads a module from standard input, and prints it rewritten.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

inline int rewriteStandardInput(llvm::function_ref<bool(llvm::Module &)> rewrite) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile("-", problem, context);
  if (!module) {
    problem.print("example", llvm::errs());
    return 2;
  }
  if (!rewrite(*module))
    return 1;
  llvm::outs() << *module;
  return 0;
}

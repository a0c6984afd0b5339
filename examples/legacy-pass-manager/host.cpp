// A host with the legacy pass manager.

#include "../standard_input.h"

#include <irrewrite/irrewrite.h>
#include <irrewrite/rules/private_array.h>

#include <llvm/IR/LegacyPassManager.h>

int main() {
  irrewrite::PrivateArrayOptions options;
  options.maxBytes = 128;
  irrewrite::RuleSet rules({{"arrays", irrewrite::makePrivateArrayRule(options)}});
  return rewriteStandardInput([&](llvm::Module &module) {
    llvm::legacy::PassManager passes;
    passes.add(new irrewrite::LegacyRewritePass(rules));
    passes.run(module);
    return true;
  });
}

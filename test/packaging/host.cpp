#ifdef USES_COMPILED
#include <irrewrite/compiled.h>
#else
#include <irrewrite/config.h>
#endif

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

int main(int /*argc*/, char **argv) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyFile(argv[1], problem, context);
  irrewrite::Result<irrewrite::RuleSet> rules = irrewrite::loadRuleSet("amdgpu");
  if (!module || !rules || !irrewrite::run(*rules, *module).succeeded())
    return 1;
  llvm::outs() << *module;
  return 0;
}

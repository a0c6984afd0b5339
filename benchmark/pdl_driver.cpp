// Times MLIR's PDL, the one peer that loads rules at run time. tools/bench builds it.
//   pdl_driver PATTERNS.mlir MODULE.mlir

#include <mlir/Dialect/DLTI/DLTI.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/PDL/IR/PDL.h>
#include <mlir/Dialect/PDLInterp/IR/PDLInterp.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <chrono>

int main(int argc, char **argv) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::DLTIDialect, mlir::LLVM::LLVMDialect, mlir::pdl::PDLDialect,
                      mlir::pdl_interp::PDLInterpDialect>();
  auto rules = argc == 3 ? mlir::parseSourceFile<mlir::ModuleOp>(argv[1], &context) : nullptr;
  auto module = rules ? mlir::parseSourceFile<mlir::ModuleOp>(argv[2], &context) : nullptr;
  if (!module)
    return 1;
  mlir::FrozenRewritePatternSet patterns{mlir::RewritePatternSet(mlir::PDLPatternModule(std::move(rules)))};
  mlir::GreedyRewriteConfig config;
  config.enableFolding(false).enableConstantCSE(false).setRegionSimplificationLevel(
      mlir::GreedySimplifyRegionLevel::Disabled);
  double best = 1e100;
  for (int repeat = 0; repeat < 3; ++repeat) {
    auto start = std::chrono::steady_clock::now();
    for (auto function : module->getOps<mlir::LLVM::LLVMFuncOp>())
      if (mlir::failed(mlir::applyPatternsGreedily(function, patterns, config)))
        return 1;
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  llvm::outs() << best << '\n';
  return 0;
}

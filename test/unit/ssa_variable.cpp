// private-array's SSA builder by itself: it replaces the loads and stores of `%a` in small control-flow graphs.

#include "harness.h"

#include <irrewrite/rewrite/rewrite_driver.h>
#include <irrewrite/rules/private_array/ssa_variable.h>

#include <llvm/IR/Verifier.h>

namespace irrewrite::test {
namespace {

/// `blocks` follow an entry block's `%a = alloca i32`.
std::string promoted(const std::string &blocks, unsigned shuffleSeed = 0) {
  Program program("define i32 @f(i1 %c, i32 %x) {\nentry:\n  %a = alloca i32\n" + blocks + "\n}");
  program.shuffleUseLists(shuffleSeed);
  auto &storage = cast<AllocaInst>(program["a"]);
  std::vector<std::pair<Instruction *, Value *>> accesses;
  for (Instruction &instruction : llvm::instructions(program.function()))
    if (isa<LoadInst, StoreInst>(instruction))
      accesses.emplace_back(&instruction, nullptr);

  RewriteDriver(program.module()).perform([&](Rewriter &rewriter) {
    private_array::SsaVariable variable(storage, storage.getAllocatedType(), rewriter);
    for (auto &[access, loaded] : accesses) {
      rewriter.before(*access);
      if (isa<LoadInst>(access))
        loaded = variable.read();
      else
        variable.write(access->getOperand(0));
    }
    variable.finish();
    for (auto [access, loaded] : accesses)
      loaded ? rewriter.replace(*access, loaded) : rewriter.erase(*access);
  });
  REQUIRE_FALSE(llvm::verifyModule(program.module(), &llvm::errs()));
  CHECK_LACKS(program.text(), "alloca");
  return program.text();
}

const std::string readAndReturn = "  %v = load i32, ptr %a\n  ret i32 %v\n";

} // namespace

TEST_CASE("a read sees the last write in its block, or undef", "[ssa-variable]") {
  CHECK_HAS(promoted("store i32 1, ptr %a\n store i32 %x, ptr %a\n" + readAndReturn), "ret i32 %x");
  CHECK_HAS(promoted(readAndReturn), "ret i32 undef");
}

TEST_CASE("two writes meet in a phi whose order no use list affects", "[ssa-variable]") {
  std::string arms = "left:\n store i32 1, ptr %a\n br label %join\nright:\n store i32 2, ptr %a\n br label %join\n";
  std::string branch = "br i1 %c, label %left, label %right\n";
  for (unsigned seed = 0; seed < 4; ++seed) {
    CHECK_HAS(promoted(branch + arms + "join:\n" + readAndReturn, seed), "phi i32 [ 1, %left ], [ 2, %right ]");
    CHECK_HAS(promoted(branch + "join:\n" + readAndReturn + arms, seed), "phi i32 [ 1, %left ], [ 2, %right ]");
  }
}

TEST_CASE("a loop gets a phi only if it writes", "[ssa-variable]") {
  auto loop = [](const std::string &write) {
    return promoted(
        "store i32 %x, ptr %a\n br label %loop\nloop:\n %old = load i32, ptr %a\n %new = add i32 %old, 1\n" + write +
        "\n br i1 %c, label %loop, label %done\ndone:\n ret i32 %new");
  };
  CHECK_HAS(loop("store i32 %new, ptr %a"), "phi i32 [ %x, %entry ], [ %new, %loop ]");
  CHECK_LACKS(loop(""), "phi");
  CHECK_HAS(loop(""), "add i32 %x, 1");
}

TEST_CASE("a phi has an operand for each edge, also from one block", "[ssa-variable]") {
  CHECK_HAS(promoted("store i32 1, ptr %a\n switch i32 %x, label %other [ i32 0, label %join i32 1, label %join ]\n"
                     "other:\n store i32 2, ptr %a\n br label %join\njoin:\n" +
                     readAndReturn),
            "phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %other ]");
}

TEST_CASE("a read in an unreachable cycle is undef", "[ssa-variable]") {
  CHECK_HAS(
      promoted("store i32 1, ptr %a\n ret i32 0\nspin:\n br i1 %c, label %spin, label %dead\ndead:\n" + readAndReturn),
      "ret i32 undef");
}

} // namespace irrewrite::test

// typed-access on random object types and punned accesses.

#include "random_objects.h"

#include <irrewrite/rules/typed_access.h>

namespace irrewrite::test {
namespace {

/// The legal form's rules for paths, written again and plainly, so that the product does not judge itself alone.
Type *pointeeOf(Value *address) {
  if (auto *variable = dyn_cast<AllocaInst>(address))
    return variable->getAllocatedType();
  if (auto *global = dyn_cast<GlobalVariable>(address))
    return global->getValueType();
  if (auto *select = dyn_cast<SelectInst>(address)) {
    REQUIRE(pointeeOf(select->getTrueValue()) == pointeeOf(select->getFalseValue()));
    return pointeeOf(select->getTrueValue());
  }
  auto *gep = dyn_cast<llvm::GetElementPtrInst>(address);
  REQUIRE(gep);
  REQUIRE((isZero(gep->getOperand(1)) && pointeeOf(gep->getPointerOperand()) == gep->getSourceElementType()));
  return gep->getResultElementType();
}

} // namespace

TEST_CASE("typed-access keeps the values of random punned objects, in the legal form", "[random-puns]") {
  RuleSet typed({makeRule<TypedAccess>("typed")});
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    ObjectProgram writer(seed);
    writer.isFreeForm = true;
    writer.addObject("%a", ObjectProgram::Private);
    writer.addObject("@g", ObjectProgram::Global);
    writer.addObject("@h", ObjectProgram::Global);
    std::string text = writer.write();
    CHECK_FALSE(checkLegalForm(Program(text).module()).empty());
    std::unique_ptr<Program> program = checkRewrite(text, typed, /*checksIndices=*/true);
    INFO(program->text());
    REQUIRE(checkLegalForm(program->module()).empty());
    for (Instruction &instruction : llvm::instructions(program->function("main"))) {
      REQUIRE_FALSE(isa<llvm::MemIntrinsic>(instruction));
      if (isa<LoadInst, StoreInst>(instruction))
        REQUIRE(pointeeOf(llvm::getLoadStorePointerOperand(&instruction)) == accessedType(instruction));
    }
  }
}

TEST_CASE("objects of a fixed type are either refused or right", "[random-puns]") {
  RuleSet typed = rulesOf(R"({"name": "typed", "kind": "typed-access", "on_refusal": "skip"})");
  unsigned legal = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    ObjectProgram writer(seed);
    writer.isFreeForm = true;
    writer.addObject("@g", ObjectProgram::Exported);
    writer.addObject("@h", seed % 2 ? ObjectProgram::Exported : ObjectProgram::Global);
    std::unique_ptr<Program> program = checkRewrite(writer.write(), typed);
    bool isLegal = checkLegalForm(program->module()).empty();
    CHECK(isLegal == program->rewrite(typed).refusals.empty());
    legal += isLegal;
  }
  CHECK(legal > 30);
}

} // namespace irrewrite::test

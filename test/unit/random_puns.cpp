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
    writer.isForSpirv = seed % 2;
    writer.addObject("%a", ObjectProgram::Private);
    writer.addObject("@g", ObjectProgram::Global);
    writer.addObject("@h", ObjectProgram::Global);
    std::string text = writer.write();
    CHECK_FALSE(checkLegalForm(Program(text).module()).empty());
    std::unique_ptr<Program> program = checkRewrite(text, typed, /*checksIndices=*/true);
    INFO(program->text());
    REQUIRE(checkLegalForm(program->module()).empty());
    if (writer.isForSpirv)
      CHECK(typesThatSpirvLacks(program->module()).empty());
    for (Instruction &instruction : llvm::instructions(program->function("main"))) {
      REQUIRE_FALSE(isa<llvm::MemIntrinsic>(instruction));
      if (isa<LoadInst, StoreInst>(instruction))
        REQUIRE(pointeeOf(llvm::getLoadStorePointerOperand(&instruction)) == accessedType(instruction));
    }
  }
}

TEST_CASE("an index stays inside its array, wherever the optimiser makes the address start", "[random-puns]") {
  RuleSet typed({makeRule<TypedAccess>("typed")});
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Writer writer(seed);
    Random &random = writer.random;
    std::vector<std::string> fields;
    std::vector<std::pair<int, int>> arrays; // The first word of each, and its length.
    int words = 0;
    while (arrays.size() < 3 && fields.size() < 12) {
      int length = random.oneIn(2) ? 1 : 2 + static_cast<int>(random.below(20));
      std::string scalar = random.pick({"i32", "float"});
      fields.push_back(length == 1 ? scalar : llvm::formatv("[{0} x {1}]", length, scalar).str());
      if (length > 1)
        arrays.emplace_back(words, length);
      words += length;
    }
    if (arrays.empty())
      continue;
    writer.text = "@s = global [2 x { " + llvm::join(fields, ", ") + " }] zeroinitializer\n";
    writer.text +=
        "@in = global " + random.bytes(256) + "\n@out = global [64 x i32] zeroinitializer\ndefine void @main() {\n";
    auto address = [&] {
      auto [first, length] = random.pick(arrays);
      int start = static_cast<int>(random.below(words));
      std::string index = writer.value("add i32 {0}, {1}", writer.runTimeBelow(length),
                                       first + words * static_cast<int>(random.below(2)) - start);
      return writer.value("getelementptr i32, ptr {0}, i32 {1}",
                          writer.value("getelementptr i32, ptr @s, i32 {0}", start), index);
    };
    unsigned results = 0;
    auto statement = [&] {
      std::string to = address();
      writer.line("store i32 {0}, ptr {1}", writer.runTimeBelow(1000), to);
      std::string loaded = writer.value("load i32, ptr {0}", random.oneIn(2) ? to : address());
      writer.line("store i32 {0}, ptr {1}", loaded,
                  writer.value("getelementptr i32, ptr @out, i32 {0}", results++ % 64));
    };
    writer.controlFlow([] {}, statement, [&] { writer.line("ret void"); });
    CHECK(checkLegalForm(checkRewrite(writer.text + "}\n", typed, /*checksIndices=*/true)->module()).empty());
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
    std::unique_ptr<Program> program = checkRewrite(writer.write(), typed, /*checksIndices=*/true);
    bool isLegal = checkLegalForm(program->module()).empty();
    CHECK(isLegal == program->rewrite(typed).refusals.empty());
    legal += isLegal;
  }
  CHECK(legal > 30);
}

TEST_CASE("a buffer is retyped where its metadata does not fit, and nothing outside it is touched", "[random-puns]") {
  RuleSet typed =
      rulesOf(R"({"name": "typed", "kind": "typed-access", "functions": ["kernel", "swap", "same", "sum"]})");
  unsigned retyped = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    ObjectProgram writer(seed);
    writer.isFreeForm = writer.isForSpirv = true;
    writer.addObject("%x", ObjectProgram::Buffer);
    writer.addObject("%y", ObjectProgram::Buffer);
    std::unique_ptr<Program> program = checkRewrite(writer.write(), typed, /*checksIndices=*/true);
    INFO(program->text());
    for (const Refusal &violation : checkLegalForm(program->module()))
      CHECK(functionOf(*violation.at)->getName() == "main");
    CHECK(typesThatSpirvLacks(program->module()).empty());
    retyped += program->rewrite(typed).rules[0].output.getArray("retyped")->size();
  }
  CHECK(retyped > 100);
}

} // namespace irrewrite::test

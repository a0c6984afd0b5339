#include "harness.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <set>

namespace irrewrite::test {
namespace {

void requireValid(const Program &program) {
  std::string complaints;
  llvm::raw_string_ostream out(complaints);
  if (llvm::verifyModule(program.module(), &out))
    FAIL(complaints << program.text());
}

/// In unreachable code, where LLVM would leave accesses through poison, a variable keeps its first value.
void promoteVariables(Function &function) {
  llvm::DominatorTree tree(function);
  std::vector<AllocaInst *> variables;
  DenseMap<Value *, Value *> firstValues;
  for (Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (isa<AllocaInst>(instruction) && instruction.getName().starts_with("var"))
      variables.push_back(cast<AllocaInst>(&instruction));
    Value *address = llvm::getLoadStorePointerOperand(&instruction);
    if (!address || !llvm::is_contained(variables, address))
      continue;
    if (isa<StoreInst>(instruction) && instruction.getParent()->isEntryBlock())
      firstValues.try_emplace(address, instruction.getOperand(0));
    if (tree.isReachableFromEntry(instruction.getParent()))
      continue;
    if (Value *first = firstValues.lookup(address); isa<LoadInst>(instruction))
      instruction.replaceAllUsesWith(first ? first : PoisonValue::get(instruction.getType()));
    instruction.eraseFromParent();
  }
  llvm::PromoteMemToReg(variables, tree);
}

std::vector<Byte> outputOf(const Program &program, bool checksIndices = false) {
  Interpreter machine(program.module());
  machine.checksIndices = checksIndices;
  machine.call(program.function("main"));
  return machine.bytesOf("out");
}

} // namespace

Program::Program(const std::string &text) {
  llvm::SMDiagnostic problem;
  parsed = llvm::parseAssemblyString(text, problem, context);
  if (!parsed)
    FAIL(problem.getMessage().str() << "\n" << problem.getLineContents().str());
  for (Function &function : *parsed)
    if (!function.isDeclaration())
      promoteVariables(function);
  requireValid(*this);
}

Value &Program::operator[](StringRef name) const {
  Value *value = function().getValueSymbolTable()->lookup(name);
  REQUIRE(value);
  return *value;
}

std::string Program::text() const {
  std::string printed;
  llvm::raw_string_ostream(printed) << *parsed;
  std::string text;
  for (StringRef line : llvm::split(printed, '\n'))
    text += line.split("; preds").first.rtrim().str() + "\n";
  return text;
}

Report Program::rewrite(const RuleSet &set, const RunOptions &options) const {
  Report report = run(set, *parsed, options);
  requireValid(*this);
  return report;
}

void Program::shuffleUseLists(unsigned seed) const {
  Random random(seed);
  auto shuffle = [&](Value &value) {
    DenseMap<const Use *, unsigned> keys;
    for (const Use &use : value.uses())
      keys[&use] = random.below(1000);
    value.sortUseList([&](const Use &a, const Use &b) { return keys[&a] < keys[&b]; });
  };
  llvm::for_each(parsed->global_values(), shuffle);
  for (Function &function : *parsed) {
    llvm::for_each(function.args(), shuffle);
    llvm::for_each(function, shuffle);
    llvm::for_each(llvm::instructions(function), shuffle);
  }
}

RuleSet rulesOf(const std::string &json) {
  Result<RuleSet> set = parseRuleSet(R"({"version": 1, "rules": [)" + json + "]}");
  if (!set)
    FAIL(set.error());
  return *set;
}

std::string reasonsOf(const Report &report) {
  std::string reasons;
  for (const RefusalRecord &refusal : report.refusals)
    reasons += refusal.reason + "\n";
  return reasons;
}

std::unique_ptr<Program> checkRewrite(const std::string &text, const RuleSet &set, bool checksIndices) {
  auto program = std::make_unique<Program>(text);
  INFO("before:\n" << program->text());
  std::vector<Byte> before = outputOf(*program);
  Report report = program->rewrite(set);
  INFO("after:\n" << program->text() << report.error << reasonsOf(report));
  REQUIRE(report.succeeded());
  std::vector<Byte> after = outputOf(*program, checksIndices && report.refusals.empty());
  for (size_t i = 0; i < before.size(); ++i)
    if (!before[i].isPoison && (after[i].isPoison || after[i].value != before[i].value))
      FAIL("byte " << i << " of @out " << (after[i].isPoison ? "became poison" : "changed"));

  Program shuffled(text);
  shuffled.shuffleUseLists(text.size());
  shuffled.rewrite(set);
  REQUIRE(shuffled.text() == program->text());
  REQUIRE_FALSE(shuffled.rewrite(set).changed);
  REQUIRE(shuffled.text() == program->text());
  return program;
}

std::string typesThatSpirvLacks(const Module &module) {
  std::set<std::string> lacking;
  auto check = [&](Type *type) {
    auto *vector = dyn_cast<FixedVectorType>(type);
    bool isOddInteger =
        type->isIntOrIntVectorTy() && !std::set{1U, 8U, 16U, 32U, 64U}.count(type->getScalarSizeInBits());
    if (isOddInteger ||
        (vector && (type->isPtrOrPtrVectorTy() || !std::set{2U, 3U, 4U, 8U, 16U}.count(vector->getNumElements()))))
      lacking.insert(toText(type) + "\n");
  };
  for (const Function &function : module)
    for (const Instruction &instruction : llvm::instructions(function)) {
      check(instruction.getType());
      for (const Value *operand : instruction.operands())
        check(operand->getType());
    }
  return llvm::join(lacking, "");
}

std::string Random::bytes(unsigned size) {
  std::string text = "[" + std::to_string(size) + " x i8] c\"";
  for (unsigned i = 0; i < size; ++i)
    text += "\\" + llvm::utohexstr(256 + below(256)).substr(1);
  return text + "\"";
}

std::string Writer::runTimeBelow(uint64_t bound) {
  std::string mixed = value("mul i32 {0}, 1664525", value("load i32, ptr %var.dice"));
  std::string next = value("add i32 {0}, 1013904223", mixed);
  line("store i32 {0}, ptr %var.dice", next);
  return value("urem i32 {0}, {1}", value("lshr i32 {0}, 16", next), bound);
}

void Writer::controlFlow(function_ref<void()> start, function_ref<void()> statement, function_ref<void()> end) {
  text += "entry:\n  %var.dice = alloca i32\n  %var.fuel = alloca i32\n  store i32 0, ptr %var.fuel\n";
  line("store i32 {0}, ptr %var.dice", random.below(100000));
  start();
  line("br label %b0");

  std::vector<std::string> blocks(1 + random.below(7));
  std::string head = std::exchange(text, "");
  for (size_t i = 0; i < blocks.size(); ++i) {
    text = "b" + std::to_string(i) + ":\n";
    for (unsigned count = random.below(5); count > 0; --count)
      statement();
    std::string fuel = value("add i32 {0}, 1", value("load i32, ptr %var.fuel"));
    line("store i32 {0}, ptr %var.fuel", fuel);
    std::string isTired = value("icmp ugt i32 {0}, 20", fuel);
    std::string way = value("select i1 {0}, i32 9, i32 {1}", isTired, runTimeBelow(3));
    text += "  switch i32 " + way + ", label %exit [";
    for (int arm = 0; arm < 3; ++arm)
      line("i32 {0}, label %b{1}", arm, random.below(blocks.size()));
    blocks[i] = text + "  ]\n";
    std::swap(blocks[i], blocks[random.below(i + 1)]);
  }
  text = head + llvm::join(blocks, "") + "exit:\n";
  end();
}

} // namespace irrewrite::test

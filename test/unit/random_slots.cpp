// slot-table on random kernels, as written and after -O2 has merged their loads.

#include "harness.h"

#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>

namespace irrewrite::test {
namespace {

class SlotProgram : Writer {
public:
  using Writer::Writer;

  std::string write() {
    text = "@jl_types = external constant [8 x i64]\n@jl_nothing = external constant i64\n@out = global [64 x i64] "
           "zeroinitializer\n";
    for (unsigned slot = 0; slot < 6; ++slot)
      line("@slot_{0} = external constant i64", slot);
    text += "define internal i64 @helper(i1 %c) noinline {\n";
    std::string first = symbol();
    line("ret i64 {0}\n}", load(value("select i1 %c, ptr {0}, ptr {1}", first, symbol())));
    text += "define void @kernel(ptr %state, i32 %seed) noinline {\n";
    controlFlow(
        [&] {
          line("store i32 %seed, ptr %var.dice\n  %var.word = alloca i64\n  %var.address = alloca ptr");
          line("store ptr {0}, ptr %var.address", symbol());
        },
        [&] { statement(); }, [&] { line("ret void"); });
    return text + "}\n";
  }

private:
  std::string symbol() {
    if (random.oneIn(4))
      return random.oneIn(3) ? "@jl_nothing"
                             : llvm::formatv("getelementptr (i64, ptr @jl_types, i64 {0})", random.below(8)).str();
    return "@slot_" + std::to_string(random.below(6));
  }

  std::string load(const std::string &address) {
    return random.oneIn(2) ? value("load i64, ptr {0}, align 8", address)
                           : value("ptrtoint ptr {0} to i64", value("load ptr, ptr {0}, align 8", address));
  }

  void observe(const std::string &word) {
    line("store i64 {0}, ptr getelementptr (i64, ptr @out, i64 {1})", word, results++ % 64);
  }

  void statement() {
    switch (random.below(5)) {
    case 0:
      return line("store ptr {0}, ptr %var.address", symbol());
    case 1:
      return observe(load(value("load ptr, ptr %var.address")));
    case 2:
      return observe(value("call i64 @helper(i1 {0})", runTimeCondition()));
    default:
      return chooseBySwitch();
    }
  }

  /// -O2 merges these loads, and often makes a lookup table of their addresses.
  void chooseBySwitch() {
    unsigned arms = 2 + random.below(5);
    unsigned id = results++;
    line("switch i32 {0}, label %arm{1}.0 [", runTimeBelow(arms), id);
    for (unsigned arm = 1; arm < arms; ++arm)
      line("i32 {0}, label %arm{1}.{0}", arm, id);
    line("]");
    for (unsigned arm = 0; arm < arms; ++arm) {
      line("arm{0}.{1}:", id, arm);
      line("store i64 {0}, ptr %var.word\n  br label %chosen{1}", value("load i64, ptr {0}, align 8", symbol()), id);
    }
    line("chosen{0}:", id);
    observe(value("load i64, ptr %var.word"));
  }

  unsigned results = 0;
};

void optimise(Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager calls;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(calls);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, calls, modules);
  module.setDataLayout(machine.createDataLayout());
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(module, modules);
}

Lanes wordOf(StringRef symbol, int64_t offset) { return {{APInt(64, llvm::hash_combine(symbol, offset))}}; }

/// With a manifest, the words are in the table alone.
std::vector<uint8_t> resultOf(const Program &program, const llvm::json::Array *manifest = nullptr) {
  Interpreter machine(program.module());
  Type *word = Type::getInt64Ty(program.module().getContext());
  for (const GlobalVariable &global : program.module().globals())
    if (!manifest && global.isDeclaration() && global.getName() != "table")
      for (size_t offset = 0; offset < machine.bytesOf(global.getName()).size(); offset += 8)
        machine.store(word, machine.addressOf(global.getName()) + offset, wordOf(global.getName(), offset));
  for (size_t i = 0; manifest && i < manifest->size(); ++i) {
    const llvm::json::Object &entry = *(*manifest)[i].getAsObject();
    machine.store(word, machine.addressOf("table") + 8 * i,
                  wordOf(*entry.getString("symbol"), *entry.getInteger("offset")));
  }
  machine.call(program.function("main"));
  std::vector<uint8_t> bytes;
  for (Byte byte : machine.bytesOf("out"))
    bytes.push_back(byte.value);
  return bytes;
}

const char *const host = R"(
@table = external global [32 x i64]
@seed = global i32 77
define void @main() {
  %state = alloca [2 x ptr]
  %second = getelementptr ptr, ptr %state, i64 1
  store ptr @table, ptr %second
  store volatile i64 0, ptr getelementptr (i64, ptr @table, i64 31)
  %seed = load i32, ptr @seed
  call void @kernel(ptr %state, i32 %seed)
  ret void
})";

RuleSet slotRules(const std::string &more = "") {
  return rulesOf(
      R"({"name": "slots", "kind": "slot-table", "table": ["absent", "slot_3"], "slots": ["slot_*"], "runtime_globals": ["jl_*"],
                     "base": {"load": {"argument": 0}, "offset": 8, "type": "ptr"}, "entry_points": ["kernel*"])" +
      more + "}");
}

} // namespace

TEST_CASE("slot-table keeps the words of random kernels, through -O2 before and after", "[random-slots]") {
  llvm::InitializeNativeTarget();
  auto machine = llvm::cantFail(llvm::cantFail(llvm::orc::JITTargetMachineBuilder::detectHost()).createTargetMachine());
  unsigned lookupTables = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    RuleSet rules = slotRules(seed % 3 ? "" : R"(, "load_as": "word")");
    Program kernel(SlotProgram(seed / 2).write());
    if (seed % 2)
      optimise(kernel.module(), *machine);
    lookupTables += StringRef(kernel.text()).contains("x ptr] [ptr");
    Program program(kernel.text() + host);
    Program shuffled(kernel.text() + host);
    INFO(program.text());
    std::vector<uint8_t> expected = resultOf(program);
    Report report = program.rewrite(rules);
    INFO(program.text() << reasonsOf(report));
    REQUIRE(report.succeeded());
    if (report.changed)
      CHECK_LACKS(program.text(), "@slot_");
    shuffled.shuffleUseLists(seed);
    shuffled.rewrite(rules);
    REQUIRE_FALSE(shuffled.rewrite(rules).changed);
    REQUIRE(shuffled.text() == program.text());
    REQUIRE(resultOf(program, report.rules[0].output.getArray("table")) == expected);
    optimise(program.module(), *machine);
    REQUIRE(resultOf(program, report.rules[0].output.getArray("table")) == expected);
  }
  CHECK(lookupTables > 5);
}

TEST_CASE("one refusal leaves the whole module as it was", "[random-slots]") {
  auto reasonFor = [](const std::string &more, const std::string &keys = "") {
    Program program(SlotProgram(1).write() + more);
    std::string before = program.text();
    Report report = program.rewrite(slotRules(keys));
    CHECK_FALSE(report.changed);
    CHECK(program.text() == before);
    return reasonsOf(report);
  };
  CHECK_HAS(reasonFor("@holder = global ptr @slot_0"),
            "escapes to a global that is not a private, constant array of slots");
  CHECK_HAS(reasonFor("", R"(, "functions": ["helper"])"), "the rule's functions or optnone exclude it");
  CHECK_HAS(
      reasonFor("@list = private constant [1 x ptr] [ptr @slot_0]\ndefine ptr @kernel2(ptr %s) {\n  ret ptr @list\n}"),
      "other than loading one element");
  CHECK_HAS(reasonFor(R"(
    define internal i32 @reads(ptr %p) {
      %word = load i64, ptr @slot_0
      %half = load i32, ptr %p
      ret i32 %half
    }
    define i32 @kernel2(ptr %state) {
      %half = call i32 @reads(ptr @jl_nothing)
      ret i32 %half
    })"),
            "once its helpers are inlined, a load of i32 is not one word");
}

} // namespace irrewrite::test

#include "harness.h"

#include <irrewrite/irrewrite.h>

namespace irrewrite::test {
namespace {

/// Turns one binary opcode into another, `copies` times over, or refuses.
class Swap final : public InstructionRule<Instruction *> {
public:
  Swap(unsigned from, Instruction::BinaryOps to, unsigned copies = 1) : from(from), to(to), copies(copies) {}

  std::vector<Trigger> triggers() const override { return {{from}}; }

  Match<Instruction *> match(Instruction &root, Context & /*context*/) const override {
    if (copies == 0)
      return Refusal{&root, "not today"};
    return &root;
  }

  void apply(Instruction *&root, Rewriter &rewriter) const override {
    Value *result = root->getOperand(0);
    for (unsigned i = 0; i < copies; ++i)
      result = rewriter.before(*root).CreateBinOp(to, result, root->getOperand(1));
    rewriter.replace(*root, result);
  }

private:
  unsigned from;
  Instruction::BinaryOps to;
  unsigned copies;
};

/// `add C1, C2` becomes a constant, which lets its user match in turn.
class Fold final : public InstructionRule<Instruction *> {
public:
  Match<Instruction *> match(Instruction &root, Context & /*context*/) const override {
    ++visits;
    if (root.getOpcode() == Instruction::Add && isa<Constant>(root.getOperand(0)))
      return &root;
    return {};
  }
  void apply(Instruction *&root, Rewriter &rewriter) const override {
    rewriter.replace(*root, rewriter.before(*root).CreateAdd(root->getOperand(0), root->getOperand(1)));
  }
  mutable unsigned visits = 0;
};

/// Rebuilds each web of `opcode` with `to` in its place.
class SwapWeb final : public WebRule<> {
public:
  SwapWeb(unsigned from, Instruction::BinaryOps to) : from(from), to(to) {}
  std::vector<Trigger> triggers() const override { return {{from}}; }
  bool through(const Instruction &instruction) const override { return instruction.getOpcode() == from; }
  void rewrite(const Web &web, std::monostate & /*details*/, Rewriter &rewriter) const override {
    for (const WebNode &member : web.members)
      rewriter.replace(*member.instruction,
                       rewriter.before(*member.instruction).CreateBinOp(to, member.use(0), member.use(1)));
  }

private:
  unsigned from;
  Instruction::BinaryOps to;
};

/// Makes a load and erases its user, which lists the load twice, and then lets one of LLVM's utilities free it.
class FreesByUtility final : public InstructionRule<Instruction *> {
public:
  std::vector<Trigger> triggers() const override { return {{Instruction::Mul}}; }
  Match<Instruction *> match(Instruction &root, Context & /*context*/) const override { return &root; }
  void apply(Instruction *&root, Rewriter &rewriter) const override {
    Function &function = *root->getFunction();
    Builder &builder = rewriter.before(*root);
    Value *sum = builder.CreateAdd(root->getOperand(0), root->getOperand(1));
    LoadInst *doomed = builder.CreateLoad(root->getType(), function.getArg(1));
    rewriter.setOperand(root->getOperandUse(0), doomed);
    rewriter.replace(*root, sum);
    rewriter.noteChange(function);
    llvm::RecursivelyDeleteTriviallyDeadInstructions(doomed);
  }
};

/// Renames @f to @g, or the other way.
class Rename final : public ModuleRule<Function *> {
public:
  Rename(std::string from, std::string to) : from(std::move(from)), to(std::move(to)) {}
  Matches<Function *> match(Module &module, ArrayRef<Function *> /*functions*/, Context & /*context*/) const override {
    Function *function = module.getFunction(from);
    return function ? Matches<Function *>{function} : Matches<Function *>();
  }
  void apply(Function *&function, Rewriter &rewriter) const override {
    function->setName(to);
    rewriter.noteGlobalChange();
  }

private:
  std::string from, to;
};

const char *const oneAdd = "define i32 @f(i32 %x, i32 %y) {\n  %r = add i32 %x, %y\n  ret i32 %r\n}\n";

NamedRule addToSub() { return makeRule<Swap>("add-to-sub", Instruction::Add, Instruction::Sub); }
NamedRule subToMul() { return makeRule<Swap>("sub-to-mul", Instruction::Sub, Instruction::Mul); }
NamedRule refuser() { return makeRule<Swap>("refuser", Instruction::Add, Instruction::Sub, 0); }

std::string after(std::vector<NamedRule> rules, const Strategy &strategy) {
  Program program(oneAdd);
  Report report = program.rewrite(*RuleSet::create(std::move(rules), strategy));
  CHECK(report.succeeded());
  return cast<Instruction>(program["r"]).getOpcodeName();
}

} // namespace

TEST_CASE("once, fixpoint and sequence", "[strategies]") {
  std::vector<NamedRule> rules{subToMul(), addToSub()};
  CHECK(after(rules, fixpoint({"sub-to-mul", "add-to-sub"})) == "mul");
  CHECK(after(rules, once({"add-to-sub", "sub-to-mul"})) == "sub");
  CHECK(after(rules, sequence({once({"add-to-sub"}), once({"sub-to-mul"})})) == "mul");
  CHECK(after(rules, sequence({once({"sub-to-mul"}), fixpoint({"add-to-sub"})})) == "sub");
  CHECK(RuleSet::create(rules, once({"add-to-sum"})).error() ==
        "there is no rule 'add-to-sum'; did you mean 'add-to-sub'?");
}

TEST_CASE("at one root the earlier rule wins, whatever its scope", "[strategies]") {
  std::vector<NamedRule> rules{addToSub(), makeRule<Swap>("to-or", Instruction::Add, Instruction::Or),
                               makeRule<SwapWeb>("web", Instruction::Add, Instruction::Xor), refuser()};
  for (auto stage : {once, fixpoint}) {
    CHECK(after(rules, stage({"add-to-sub", "to-or"})) == "sub");
    CHECK(after(rules, stage({"to-or", "add-to-sub"})) == "or");
    CHECK(after(rules, stage({"web", "add-to-sub"})) == "xor");
    CHECK(after(rules, stage({"add-to-sub", "web"})) == "sub");
    CHECK(after(rules, stage({"refuser", "to-or"})) == "or");
  }
}

TEST_CASE("a run without a fixpoint names the rules that keep it going", "[strategies]") {
  auto errorOf = [](std::vector<NamedRule> rules) {
    Program program("define i32 @f(i32 %x) {\n  %a = and i32 %x, %x\n  %r = add i32 %a, %x\n  ret i32 %r\n}");
    rules.insert(rules.begin(), makeRule<Swap>("innocent", Instruction::And, Instruction::Or));
    Report report = program.rewrite(RuleSet(rules));
    CHECK_FALSE(report.succeeded());
    CHECK_LACKS(report.error, "innocent");
    return report.error;
  };
  CHECK_HAS(errorOf({addToSub(), makeRule<Swap>("back", Instruction::Sub, Instruction::Add)}),
            "rules 'add-to-sub', 'back' still apply");
  CHECK_HAS(errorOf({makeRule<Swap>("grow", Instruction::Add, Instruction::Add, 2)}), "rule 'grow' still applies");
  CHECK_HAS(errorOf({addToSub(), makeRule<SwapWeb>("web", Instruction::Sub, Instruction::Add)}),
            "rules 'add-to-sub', 'web' still apply");
  CHECK_HAS(errorOf({makeRule<Rename>("there", "f", "g"), makeRule<Rename>("back", "g", "f")}),
            "rules 'there', 'back' still apply");
}

TEST_CASE("effects that run against the layout take linear work", "[strategies]") {
  constexpr unsigned length = 2000;
  std::string text = llvm::formatv("define i32 @f() {{\n  br label %b0\nb{0}:\n  ret i32 %v{1}\n", length, length - 1);
  for (unsigned i = length; i-- > 0;)
    text += llvm::formatv("b{0}:\n  %v{0} = add i32 {1}, 1\n  br label %b{2}\n", i,
                          i ? "%v" + std::to_string(i - 1) : "0", i + 1);
  Program program(text + "}");
  auto fold = std::make_shared<Fold>();
  CHECK(program.rewrite(RuleSet({{"fold", fold}})).rules[0].applied == length);
  CHECK_HAS(program.text(), "ret i32 2000");
  CHECK(fold->visits < 10 * length);
}

TEST_CASE("a refusal is reported once, with its place, and fails the run only if it is an error", "[strategies]") {
  Program program("define i32 @f(i32 %x) {\n  %r = add i32 %x, 1\n  %s = sub i32 %r, %x\n  ret i32 %s\n}");
  Report report = program.rewrite(RuleSet({refuser(), subToMul()}));
  CHECK(report.succeeded());
  CHECK(report.rules[0].refused == 1);
  std::vector<RefusalText> texts = describeRefusals(report, program.module());
  REQUIRE(texts.size() == 1);
  CHECK(texts[0].message() == "rule 'refuser' refused in @f: not today\n  %r = add i32 %x, 1");

  NamedRule strict = refuser();
  strict.onRefusal = OnRefusal::Error;
  CHECK_FALSE(program.rewrite(RuleSet({strict})).succeeded());
}

TEST_CASE("globs, optnone and a run on one function limit what is touched", "[strategies]") {
  auto changed = [](const NamedRule &rule, const char *only = nullptr) {
    std::string text;
    for (const char *head : {"@f(i32 %x)", "@kernel_a(i32 %x)", "@slow(i32 %x) noinline optnone"})
      text += std::string("define i32 ") + head + " {\n  %r = add i32 %x, 1\n  ret i32 %r\n}\n";
    Program program(text);
    Report report = only ? run(RuleSet({rule}), program.function(only)) : program.rewrite(RuleSet({rule}));
    std::string names = report.error;
    for (const Value *function : report.changedFunctions)
      names += function->getName().str() + " ";
    return names;
  };
  NamedRule rule = addToSub();
  CHECK(changed(rule) == "f kernel_a ");
  CHECK(changed(rule, "kernel_a") == "kernel_a ");
  rule.onRefusal = OnRefusal::Error;
  CHECK(changed(rule) == "f kernel_a slow ");
  rule.functions = {"kernel_*"};
  CHECK(changed(rule) == "kernel_a ");
  CHECK(changed(makeRule<Rename>("rename", "f", "g"), "f") == "rule 'rename' runs on a module, not on one function");
}

TEST_CASE("a module rule that always asks for another turn is stopped", "[strategies]") {
  class Restless final : public ModuleRule<int> {
    Matches<int> match(Module & /*module*/, ArrayRef<Function *> /*functions*/, Context & /*context*/) const override {
      return {Match<int>(0), Match<int>::again()};
    }
    void apply(int & /*plan*/, Rewriter &rewriter) const override { rewriter.noteGlobalChange(); }
  };
  CHECK_HAS(Program(oneAdd).rewrite(RuleSet({makeRule<Restless>("restless")})).error,
            "rule 'restless' still asks for another turn");
}

TEST_CASE("a context keeps one state of each type for each owner, and knows bits", "[strategies]") {
  Program program("define i8 @f(i8 %x) {\n  %r = shl i8 %x, 3\n  ret i8 %r\n}");
  RunOptions options;
  Context context(program.module(), options);
  context.state<int>(&program) = 7;
  CHECK(context.state<std::string>(&program, "text") == "text");
  CHECK(context.state<int>(&program) == 7);
  CHECK(context.state<int>(&options) == 0);
  CHECK(context.knownBits(program["r"]).countMinTrailingZeros() == 3);
}

TEST_CASE("a report as a value has what its text has", "[strategies]") {
  Program program(oneAdd);
  Report report = program.rewrite(RuleSet({refuser()}));
  llvm::json::Object entry = toJson("a \"b\".ll", report, describeRefusals(report, program.module()));
  CHECK(entry.getString("file").value_or("").str() == "a \"b\".ll");
  CHECK(entry.getArray("refusals")->size() == 1);
}

TEST_CASE("the pass says what it preserves", "[strategies]") {
  Program program(oneAdd);
  llvm::FunctionAnalysisManager analyses;
  RewritePass pass(RuleSet({addToSub()}));
  llvm::PreservedAnalyses first = pass.run(program.function(), analyses);
  CHECK_FALSE(first.areAllPreserved());
  CHECK(first.allAnalysesInSetPreserved<llvm::CFGAnalyses>());
  CHECK(pass.run(program.function(), analyses).areAllPreserved());
}

TEST_CASE("one of LLVM's utilities may free what a rewrite has made or left dead", "[strategies]") {
  struct Created final : Observer {
    void afterRewrite(StringRef /*rule*/, const Changes &changes) override { count += changes.created.size(); }
    size_t count = 0;
  } created;
  Program program("define i32 @f(i32 %x, ptr %p) {\n  %r = mul i32 %x, 3\n  ret i32 %r\n}");
  RunOptions options;
  options.observers = {&created};
  CHECK(program.rewrite(RuleSet({makeRule<FreesByUtility>("frees")}), options).succeeded());
  CHECK(created.count == 1);
  CHECK_HAS(program.text(), "%r = add i32 %x, 3");
}

} // namespace irrewrite::test

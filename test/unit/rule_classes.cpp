// What FunctionRule and ModuleWebRule promise the rules that derive from them.

#include "harness.h"

#include <irrewrite/irrewrite.h>

namespace irrewrite::test {
namespace {

/// Erases each `add %x, 0` together with one that feeds it, and refuses `add %x, 1`. It logs what the engine asks.
class DropZeros final : public FunctionRule<Instruction *> {
public:
  mutable std::string log;

  std::vector<Trigger> triggers() const override { return {{Instruction::Add}}; }
  bool triggersOnType(Type &type, Context & /*context*/) const override { return type.isDoubleTy(); }
  bool isSeed(const Value &value, Context & /*context*/) const override { return value.getName() != "ignored"; }

  Matches<Instruction *> match(Function &function, ArrayRef<Value *> seeds, Context & /*context*/) const override {
    log += "match @" + function.getName().str();
    Matches<Instruction *> matches;
    for (Value *seed : llvm::reverse(seeds)) {
      if (addsZero(seed))
        matches.emplace_back(cast<Instruction>(seed));
      else if (isa<Instruction>(seed))
        matches.emplace_back(Refusal{seed, "it adds something"});
    }
    for (Value *seed : seeds)
      log += " " + seed->getName().str();
    log += "; ";
    return matches;
  }

  bool isCurrent(Instruction *const &add) const override { return add->getParent() != nullptr; }

  void apply(Instruction *&add, Rewriter &rewriter) const override {
    log += "apply " + add->getName().str() + "; ";
    Value *operand = add->getOperand(0);
    rewriter.replace(*add, addsZero(operand) ? cast<Instruction>(operand)->getOperand(0) : operand);
  }

private:
  static bool addsZero(Value *value) {
    return isa<Instruction>(value) && isZero(cast<Instruction>(value)->getOperand(1));
  }
};

const char *const adds = R"(define i32 @f(i32 %x, double %d) {
  %one = add i32 %x, 1
  %ignored = add i32 %one, 2
  %inner = add i32 %ignored, 0
  %outer = add i32 %inner, 0
  ret i32 %outer
}
define i32 @seedless(i32 %x) {
  ret i32 %x
})";

} // namespace

TEST_CASE("a function rule gets its seeds in program order, and a plan that went stale is dropped", "[rule-classes]") {
  for (auto stage : {fixpoint, once}) {
    auto rule = std::make_shared<DropZeros>();
    Program program(adds);
    Report report = program.rewrite(*RuleSet::create({{"zeros", rule}}, stage({"zeros"})));
    CHECK(rule->log == "match @f d one inner outer; apply outer; match @f d one; ");
    CHECK(report.rules[0].applied == 1);
    CHECK(reasonsOf(report) == "it adds something\n");
    CHECK_HAS(program.text(), "ret i32 %ignored");
  }
}

TEST_CASE("a function rule is not asked about a function that it may not change", "[rule-classes]") {
  auto rule = std::make_shared<DropZeros>();
  CHECK_FALSE(Program(adds).rewrite(RuleSet({{"zeros", rule, {"other"}}})).changed);
  CHECK(rule->log.empty());
}

namespace {

/// Replaces each web of i32 selects by a constant that depends on how many such webs the module has.
class NumberWebs final : public ModuleWebRule<unsigned> {
  bool triggersOnType(Type &type, Context & /*context*/) const override { return type.isIntegerTy(32); }
  Objection sink(const Use &use) const override {
    return isa<CallBase>(use.getUser()) ? "it is passed on" : Objection();
  }

  void reconcile(ArrayRef<Planned *> plans, Context & /*context*/) const override {
    for (size_t i = 0; i < plans.size(); ++i)
      plans[i]->details = 10 * plans.size() + i;
  }

  void rewrite(const Web &web, unsigned &number, Rewriter &rewriter) const override {
    for (const WebNode &member : web.members)
      rewriter.replace(*member.instruction, rewriter.builder().getInt32(number));
  }
};

} // namespace

TEST_CASE("a module web rule sees the plans of all functions before it rewrites any", "[rule-classes]") {
  auto function = [](const std::string &name, const std::string &type, const std::string &use = "") {
    return llvm::formatv("define {1} @{0}(i1 %c) {{\n %s = select i1 %c, {1} 1, {1} 2\n {2}\n ret {1} %s\n}\n", name,
                         type, use)
        .str();
  };
  Program program("declare void @use(i32)\n" + function("first", "i32") + function("narrow", "i8") +
                  function("blocked", "i32", "call void @use(i32 %s)") + function("last", "i32"));
  RunOptions options;
  options.explain = GENERATE(false, true);
  Report report = program.rewrite(RuleSet({makeRule<NumberWebs>("number")}), options);
  CHECK_HAS(program.text(), "@first(i1 %c) {\n  ret i32 20");
  CHECK_HAS(program.text(), "@last(i1 %c) {\n  ret i32 21");
  CHECK_HAS(program.text(), "ret i8 %s");
  CHECK(reasonsOf(report) == "it is passed on\n");
}

} // namespace irrewrite::test

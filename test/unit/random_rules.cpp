// The decision tree and the matcher against a slow, obvious matcher, on random rules and random IR.
// And gpu-common against the interpreter.

#include "harness.h"

#include <irrewrite/config.h>

namespace irrewrite::test {
namespace {

/// An opcode with two operands, or a leaf: "%a", "C" or a number.
struct Tree {
  std::string head;
  std::vector<Tree> operands = {};
};

using Captures = std::map<std::string, Value *>;

std::string randomOpcode(Random &random) { return random.pick({"add", "sub", "and", "xor", "shl"}); }
std::string randomLiteral(Random &random) { return random.pick({"1", "3", "-1", "255", "64"}); }

Tree randomTree(Random &random, unsigned depth, bool isRoot = true) {
  if (!isRoot && (depth == 0 || random.oneIn(2)))
    return {random.oneIn(3) ? randomLiteral(random) : random.pick({"%a", "%a", "%b", "%c", "C", "C1"})};
  return {randomOpcode(random), {randomTree(random, depth - 1, false), randomTree(random, depth - 1, false)}};
}

std::string writeLines(const Tree &tree, std::vector<std::string> &lines) {
  if (tree.operands.empty())
    return tree.head;
  std::string left = writeLines(tree.operands[0], lines);
  std::string right = writeLines(tree.operands[1], lines);
  std::string name = "%n" + std::to_string(lines.size());
  lines.push_back("\"" + name + " = " + tree.head + " " + left + ", " + right + "\"");
  return name;
}

/// Every way to extend `start` so that `tree` matches `value`.
std::vector<Captures> allMatches(const Tree &tree, Value *value, const Captures &start) {
  std::vector<Captures> all;
  if (auto *operation = dyn_cast<llvm::BinaryOperator>(value); operation && tree.head == operation->getOpcodeName())
    for (unsigned first = 0; first <= unsigned{operation->isCommutative()}; ++first)
      for (const Captures &half : allMatches(tree.operands[0], operation->getOperand(first), start))
        llvm::append_range(all, allMatches(tree.operands[1], operation->getOperand(1 - first), half));
  auto *constant = dyn_cast<ConstantInt>(value);
  if (!tree.operands.empty() || (tree.head[0] != '%' && !constant))
    return all;
  Captures more = start;
  bool isNumber = tree.head[0] != '%' && tree.head[0] != 'C';
  if (isNumber ? tree.head == std::to_string(constant->getSExtValue()) ||
                     tree.head == std::to_string(constant->getZExtValue())
               : more.try_emplace(tree.head, value).first->second == value)
    all.push_back(more);
  return all;
}

/// Asks the rules in order at every instruction, and only notes the first that has a plan.
class FirstMatch final : public Turn {
public:
  using Turn::Turn;
  bool hasMatched = false;

  bool mayChange(const Function & /*candidate*/) const override { return true; }
  void refuse(Refusal /*refusal*/) override {}
  void rewrite(function_ref<void(Rewriter &)> /*apply*/) override { hasMatched = true; }
  void retry() override {}
};

int winnerAt(Instruction &root, const RuleSet &set, Context &context) {
  SmallVector<unsigned, 8> offered;
  set.stages()[0].dispatch.collect(root, offered);
  llvm::sort(offered);
  FirstMatch turn(context);
  Value *seed = &root;
  turn.seeds = seed;
  for (unsigned rule : offered)
    if (set.rules()[rule].rule->take(turn), turn.hasMatched)
      return static_cast<int>(rule);
  return -1;
}

class ArithmeticProgram : Writer {
public:
  explicit ArithmeticProgram(unsigned seed)
      : Writer(seed), bits(random.pick<unsigned>({1, 3, 8, 13, 16, 32, 64, 64})), type("i" + std::to_string(bits)) {}

  std::string write() {
    text = "@in = global " + random.bytes(64) + "\n@out = global [64 x i64] zeroinitializer\n";
    for (const char *name : {"fshl", "fshr"})
      line("declare {0} @llvm.{1}.{0}({0}, {0}, {0})", type, name);
    for (const char *name : {"uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"})
      line("declare {0} @llvm.{1}.{0}({0}, {0})", type, name);
    line("declare {0} @llvm.ctlz.{0}({0}, i1)\ndeclare {0} @llvm.cttz.{0}({0}, i1)\ndefine void @main() {{", type);
    controlFlow(
        [&] {
          line("%var.x = alloca {0}\n  %var.flag = alloca i1\n  store i1 true, ptr %var.flag", type);
          line("store {0} {1}, ptr %var.x", type, value("load {0}, ptr @in, align 1", type));
        },
        [&] {
          std::string result = operation();
          line("store {0} {1}, ptr %var.x\n  store {0} {1}, ptr getelementptr (i64, ptr @out, i32 {2}), align 1", type,
               result, results++ % 64);
        },
        [&] { line("ret void"); });
    return text + "}\n";
  }

private:
  std::string operand() {
    if (random.oneIn(4))
      return random.pick({"0", "1", "-1"});
    if (random.oneIn(2))
      return value("load {0}, ptr %var.x", type);
    return value("load {0}, ptr {1}, align 1", type,
                 value("getelementptr i16, ptr {0}, i32 {1}",
                       value("getelementptr i8, ptr @in, i32 {0}", random.below(16)), random.below(16)));
  }

  std::string operation() {
    std::string a = operand();
    std::string b = operand();
    switch (random.below(6)) {
    case 0: {
      std::string amount = operand();
      return value("call {0} @llvm.{1}.{0}({0} {2}, {0} {3}, {0} {4})", type, random.pick({"fshl", "fshr"}), a, b,
                   amount);
    }
    case 1:
      return value("call {0} @llvm.{1}.{0}({0} {2}, {0} {3})", type,
                   random.pick({"uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"}), a, b);
    case 2:
      return value("call {0} @llvm.{1}.{0}({0} {2}, i1 false)", type, random.pick({"ctlz", "cttz"}), a);
    case 3: {
      std::string bound = bits == 64 ? random.pick({"0", "-1", "4294967296", "8589934591"}) : b;
      std::string holds =
          value("icmp {0} {1} {2}, {3}", random.pick({"ult", "sgt", "sle", "uge", "eq"}), type, a, bound);
      std::string flag = value("load i1, ptr %var.flag");
      line("store i1 {0}, ptr %var.flag", value("select i1 {0}, i1 {1}, i1 true", flag, holds));
      return value("select i1 {0}, {1} {2}, {1} {3}", flag, type, a, b);
    }
    case 4:
      if (std::string opcode = random.pick({"sdiv", "srem"}); bits > 2)
        return value("{0} {1} {2}, {3}", opcode, type, a, uint64_t{2} << random.below(bits - 2));
      [[fallthrough]];
    default:
      return value("{0} {1} {2}, {3}", random.pick({"add", "sub", "mul", "xor", "or"}), type, a, b);
    }
  }

  unsigned bits;
  std::string type;
  unsigned results = 0;
};

} // namespace

TEST_CASE("the decision tree picks the rule that a slow matcher picks", "[random-rules]") {
  unsigned matches = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Writer writer(seed);
    Random &random = writer.random;
    std::vector<Tree> trees;
    std::vector<std::string> rules;
    for (unsigned rule = 0; rule < 40; ++rule) {
      std::vector<std::string> lines;
      writeLines(trees.emplace_back(randomTree(random, 1 + (40 - rule) / 8)), lines);
      rules.push_back(llvm::formatv(R"({{"name": "r{0}", "kind": "pattern", "match": [{1}], "replace": ["%r = 0"]})",
                                    rule, llvm::join(lines, ", ")));
    }
    RuleSet set = rulesOf(llvm::join(rules, ", "));

    std::string type = random.pick({"i8", "i32"});
    std::vector<std::string> values{"%x", "%y"};
    auto operand = [&] {
      return random.oneIn(3) ? randomLiteral(random)
                             : values[values.size() - 1 - random.below(std::min<size_t>(values.size(), 4))];
    };
    for (unsigned i = 0; i < 200; ++i) {
      std::array<std::string, 3> parts{randomOpcode(random), operand(), operand()};
      values.push_back(writer.value("{0} {1} {2}, {3}", parts[0], type, parts[1], parts[2]));
    }
    Program program(llvm::formatv("define void @f({0} %x, {0} %y) {{\n{1}  ret void\n}", type, writer.text));
    RunOptions options;
    Context context(program.module(), options);
    for (Instruction &root : program.function().front()) {
      auto first = llvm::find_if(trees, [&](const Tree &tree) { return !allMatches(tree, &root, {}).empty(); });
      REQUIRE(winnerAt(root, set, context) == (first == trees.end() ? -1 : first - trees.begin()));
      matches += first != trees.end();
    }
  }
  CHECK(matches > 10000);
}

TEST_CASE("gpu-common keeps the values of random arithmetic", "[random-rules]") {
  RuleSet set = *loadRuleSet("gpu-common");
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    std::string text = checkRewrite(ArithmeticProgram(seed).write(), set)->text();
    for (const char *gone : {"phi i1 ", "phi i3 ", "phi i13 ", "sdiv", "srem", "call i8 @llvm", "call i64 @llvm"})
      CHECK_LACKS(text, gone);
  }
}

} // namespace irrewrite::test

// coerce-web on random control flow and random webs.

#include "harness.h"

#include <irrewrite/ir/places.h>

#include <llvm/IR/InstIterator.h>

namespace irrewrite::test {
namespace {

class WebProgram : Writer {
public:
  explicit WebProgram(unsigned seed)
      : Writer(seed), laneBits(random.pick<unsigned>({8, 8, 8, 4, 12, 16, 1})),
        lanes(random.pick<unsigned>({1, 2, 3, 4, 4, 7, 8, 16})), type(llvm::formatv("<{0} x i{1}>", lanes, laneBits)) {}

  std::string write() {
    text = llvm::formatv("target datalayout = \"{0}\"\n@in = global {1}\n@out = global [1024 x i8] zeroinitializer\n"
                         "declare i32 @personality(...)\ndefine {2} @same({2} %x) {{\n  ret {2} %x\n}\n"
                         "define void @f({2} %argument) personality ptr @personality {{\n",
                         random.oneIn(3) ? "E" : "e", random.bytes(64), type);
    controlFlow([&] { start(); }, [&] { assign(random.below(3), expression(2)); }, [&] { end(); });
    text += "}\ndefine void @main() {\n";
    line("call void @f({0} {1})\n  ret void\n}", type, constant());
    return text;
  }

private:
  void start() {
    for (unsigned variable = 0; variable < 3; ++variable) {
      line("%var{0} = alloca {1}", variable, type);
      assign(variable, source());
    }
  }

  void end() {
    for (unsigned variable = 0; variable < 3; ++variable)
      observe(value("load {0}, ptr %var{1}", type, variable));
    line("ret void\npad:\n  %caught = landingpad i32 cleanup\n  ret void");
  }

  void assign(unsigned variable, const std::string &to) {
    line("store {0} {1}, ptr %var{2}", type, to, variable);
    if (random.oneIn(3))
      observe(to);
  }

  /// Lane by lane too, so that a poison lane that spreads to its neighbour shows.
  void observe(const std::string &vector) {
    std::string slot = value("getelementptr [32 x i8], ptr @out, i32 {0}", slots++ % 32);
    std::string wide = llvm::formatv("<{0} x i16>", lanes);
    if (random.oneIn(3))
      line("store {0} {1}, ptr {2}, align 1", type, vector, slot);
    else if (random.oneIn(3))
      line("store i{0} {1}, ptr {2}, align 1", lanes * laneBits,
           value("bitcast {0} {1} to i{2}", type, vector, lanes * laneBits), slot);
    else if (laneBits < 16 && random.oneIn(2))
      line("store {0} {1}, ptr {2}, align 1", wide, value("zext {0} {1} to {2}", type, vector, wide), slot);
    else
      line("store i{0} {1}, ptr {2}, align 1", laneBits,
           value("extractelement {0} {1}, i32 {2}", type, vector, random.below(lanes)), slot);
  }

  std::string constant() {
    std::vector<std::string> elements;
    elements.reserve(lanes);
    bool isSplat = random.oneIn(3);
    for (unsigned lane = 0; lane < lanes; ++lane)
      elements.push_back(
          isSplat && lane ? elements[0]
          : random.oneIn(8)
              ? llvm::formatv("i{0} poison", laneBits).str()
              : llvm::formatv("i{0} {1}", laneBits, random.below(isSplat ? laneBits : 1U << laneBits)).str());
    return "<" + llvm::join(elements, ", ") + ">";
  }

  std::string source() {
    std::string address = value("getelementptr i8, ptr @in, i32 {0}", random.below(32));
    switch (random.below(6)) {
    case 0:
      return random.pick({"%argument", "%argument", "poison", "zeroinitializer"});
    case 1:
      return constant();
    case 2:
      return value("bitcast i{0} {1} to {2}", lanes * laneBits,
                   value("load i{0}, ptr {1}, align 1", lanes * laneBits, address), type);
    default:
      return value("load {0}, ptr {1}, align 1", type, address);
    }
  }

  std::string expression(unsigned depth) {
    if (depth == 0 || random.oneIn(3))
      return random.oneIn(4) ? source() : value("load {0}, ptr %var{1}", type, random.below(3));
    std::string left = expression(depth - 1);
    std::string right = expression(depth - 1);
    switch (random.below(8)) {
    case 0:
      return value("select i1 {0}, {1} {2}, {1} {3}", runTimeCondition(), type, left, right);
    case 1:
      return value("select <{0} x i1> {1}, {2} {3}, {2} {4}", lanes, value("icmp ult {0} {1}, {2}", type, left, right),
                   type, left, right);
    case 2: {
      std::string shift = random.pick({"shl", "lshr", "ashr", "shl nuw"});
      return value("{0} {1} {2}, {3}", shift, type, left, constant());
    }
    case 3: {
      std::string next = "after" + std::to_string(slots++);
      return value("invoke {0} @same({0} {1}) to label %{2} unwind label %pad\n{2}:", type, left, next);
    }
    default:
      return value("{0} {1} {2}, {3}", random.pick({"and", "or", "xor", "add", "sub", "mul", "add nsw"}), type, left,
                   right);
    }
  }

  unsigned laneBits, lanes;
  std::string type;
  unsigned slots = 0;
};

} // namespace

TEST_CASE("coerce-web keeps the values of random webs", "[random-webs]") {
  std::string rule = R"({"name": "pack", "kind": "coerce-web", "element_bits": [1, 4, 8, 12, 16], )";
  RuleSet always = rulesOf(rule + R"("when": "always"})");
  RuleSet wide = rulesOf(rule + R"("when": "always", "word_bits": 64})");
  RuleSet profitable = rulesOf(rule + R"("when": "profitable"})");
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    std::string text = WebProgram(seed).write();
    checkRewrite(text, profitable);
    std::unique_ptr<Program> packed = checkRewrite(text, seed % 4 ? always : wide);
    for (Instruction &instruction : llvm::instructions(packed->function()))
      if (instruction.getType()->isVectorTy() && instruction.getType()->getScalarSizeInBits() < 32)
        REQUIRE((!isa<PHINode>(instruction) && !isUsedAwayFromHome(instruction)));
  }
}

} // namespace irrewrite::test

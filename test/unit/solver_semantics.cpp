// The solver's model of each operation against LLVM's own arithmetic, for all 3-bit operands and poison.

#include "../../tools/check/semantics.h"
#include "harness.h"

#include <irrewrite/language/line_parser.h>

#include <llvm/Analysis/ConstantFolding.h>

namespace irrewrite::test {
namespace {

constexpr unsigned poison = 8;

Operation operationOf(const std::string &line) {
  language::Scope scope;
  std::vector<language::TypeFact> stated;
  Operation operation = language::LineParser("%r = " + line, 0, scope, /*isMatch=*/true, stated).parse().operation;
  REQUIRE_FALSE(scope.mistake);
  return operation;
}

/// `line` is in both LLVM's syntax and the rule language's. `result` is its type.
void compareOn(const std::string &line, const std::string &result = "i3", const std::string &declaration = "") {
  CAPTURE(line);
  Program program(declaration + "\ndefine " + result + " @f(i3 %a, i3 %b, i3 %c, i1 %k) {\n  %r = " + line +
                  "\n  ret " + result + " %r\n}");
  auto &instruction = cast<Instruction>(program["r"]);
  Operation operation = operationOf(line);

  z3::context z3;
  for (unsigned choice = 0;
       choice < 9 * 9 * (StringRef(line).contains("%c") || StringRef(line).contains("%k") ? 9U : 1U); ++choice) {
    CAPTURE(choice);
    std::array<unsigned, 4> picks{choice % 9, choice / 9 % 9, choice / 81, choice / 81};
    std::vector<Lanes> arguments;
    arguments.reserve(picks.size());
    for (unsigned i = 0; i < 4; ++i)
      arguments.push_back({{APInt(i == 3 ? 1 : 3, picks[i] % (i == 3 ? 2 : 8)), picks[i] == poison}});
    tools::Semantics semantics(z3);
    std::vector<tools::Term> terms;
    SmallVector<Constant *, 3> constants;
    for (Value *operand : isa<CallBase>(instruction) ? cast<CallBase>(instruction).args() : instruction.operands()) {
      Lane lane = isa<Argument>(operand) ? arguments[cast<Argument>(operand)->getArgNo()][0]
                                         : Lane{cast<ConstantInt>(operand)->getValue()};
      terms.push_back({semantics.constant(lane.bits), z3.bool_val(lane.isPoison)});
      constants.push_back(ConstantInt::get(operand->getType(), lane.bits));
    }
    std::optional<tools::Term> term = semantics.run(operation, terms, instruction.getType()->getIntegerBitWidth());
    REQUIRE(term);
    if (semantics.isUndefined.simplify().is_true()) {
      REQUIRE_THROWS(Interpreter(program.module()).call(program.function(), arguments));
      continue;
    }
    Lane expected = Interpreter(program.module()).call(program.function(), arguments)[0];
    REQUIRE(term->isPoison.simplify().is_true() == expected.isPoison);
    if (expected.isPoison)
      continue;
    REQUIRE(tools::Semantics::known(term->value) == expected.bits);
    if (instruction.isBinaryOp())
      REQUIRE(llvm::ConstantFoldInstOperands(&instruction, constants, program.module().getDataLayout()) ==
              ConstantInt::get(instruction.getType(), expected.bits));
  }
}

/// The model's result for a defined operand, or for two, in a line that the interpreter has no rule for.
tools::Term modelOf(z3::context &z3, const std::string &line, ArrayRef<APInt> operands, unsigned bits) {
  tools::Semantics semantics(z3);
  std::vector<tools::Term> terms;
  for (const APInt &operand : operands)
    terms.push_back(semantics.defined(semantics.constant(operand)));
  return *semantics.run(operationOf(line), terms, bits);
}

} // namespace

TEST_CASE("the solver's newer flags, bswap and freeze are LangRef's", "[solver-semantics]") {
  z3::context z3;
  auto isPoison = [&](const std::string &line, ArrayRef<APInt> operands, unsigned bits) {
    return modelOf(z3, line, operands, bits).isPoison.simplify().is_true();
  };
  for (unsigned choice = 0; choice < 64; ++choice) {
    APInt a(3, choice % 8);
    APInt b(3, choice / 8);
    CHECK(isPoison("or disjoint %a, %b", {a, b}, 3) == a.intersects(b));
    CHECK(isPoison("icmp samesign ult %a, %b", {a, b}, 1) == (a.isNegative() != b.isNegative()));
    CHECK(isPoison("zext nneg %a", a, 5) == a.isNegative());
    CHECK(isPoison("trunc nuw %a", a, 2) == !a.isIntN(2));
    CHECK(isPoison("trunc nsw %a", a, 2) == !a.isSignedIntN(2));
  }
  APInt word(48, 0x010203040506);
  CHECK(tools::Semantics::known(modelOf(z3, "call @llvm.bswap(%a)", word, 48).value) == word.byteSwap());
  CHECK(tools::Semantics::known(modelOf(z3, "freeze %a", word, 48).value) == word);

  tools::Semantics semantics(z3);
  tools::Term frozen = *semantics.run({Instruction::Freeze}, tools::Term{z3.bv_val(1, 3), z3.bool_val(true)}, 3);
  CHECK(frozen.isPoison.simplify().is_false());
  CHECK_FALSE(tools::Semantics::known(frozen.value));
}

TEST_CASE("the solver's signed divisions and funnel shifts are LLVM's at the smallest widths", "[solver-semantics]") {
  z3::context z3;
  auto valueOf = [&](const std::string &line, ArrayRef<APInt> operands) {
    return tools::Semantics::known(modelOf(z3, line, operands, operands[0].getBitWidth()).value);
  };
  for (unsigned bits : {1, 2, 4})
    for (unsigned choice = 0; choice < 1U << (2 * bits); ++choice) {
      CAPTURE(bits, choice);
      APInt a(bits, choice % (1U << bits));
      APInt b(bits, choice >> bits);
      CHECK(valueOf("call @llvm.fshl(%a, %a, %b)", {a, a, b}) == a.rotl(b));
      CHECK(valueOf("call @llvm.fshr(%a, %a, %b)", {a, a, b}) == a.rotr(b));
      if (b.isZero())
        continue;
      CHECK(valueOf("sdiv %a, %b", {a, b}) == a.sdiv(b));
      CHECK(valueOf("srem %a, %b", {a, b}) == a.srem(b));
    }
}

TEST_CASE("the solver's operations are LLVM's", "[solver-semantics]") {
  for (std::string opcode : {"add", "sub", "mul", "shl"})
    for (const char *flags : {"", " nsw", " nuw"})
      compareOn(opcode + flags + " i3 %a, %b");
  for (const char *opcode : {"udiv", "sdiv", "lshr", "ashr", "udiv exact", "sdiv exact", "lshr exact", "ashr exact",
                             "urem", "srem", "and", "or", "xor"})
    compareOn(opcode + std::string(" i3 %a, %b"));
  for (const char *predicate : {"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"})
    compareOn("icmp " + std::string(predicate) + " i3 %a, %b", "i1");
  compareOn("select i1 %k, i3 %a, i3 %b");
  compareOn("zext i3 %a to i5", "i5");
  compareOn("sext i3 %a to i5", "i5");
  compareOn("trunc i3 %a to i2", "i2");

  auto call = [](const std::string &name, const std::string &arguments, const std::string &parameters) {
    compareOn("call i3 @llvm." + name + ".i3(" + arguments + ")", "i3",
              "declare i3 @llvm." + name + ".i3(" + parameters + ")");
  };
  for (const char *name : {"smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"})
    call(name, "i3 %a, i3 %b", "i3, i3");
  for (const char *name : {"ctlz", "cttz", "abs"})
    for (const char *isPoisonous : {"false", "true"})
      call(name, std::string("i3 %a, i1 ") + isPoisonous, "i3, i1");
  for (const char *name : {"ctpop", "bitreverse"})
    call(name, "i3 %a", "i3");
  for (const char *name : {"fshl", "fshr"})
    call(name, "i3 %a, i3 %b, i3 %c", "i3, i3, i3");
}

} // namespace irrewrite::test

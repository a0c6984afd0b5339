#include "harness.h"

#include <irrewrite/irrewrite.h>

namespace irrewrite::test {

TEST_CASE("node backtracks over commutative operands at any depth", "[patterns]") {
  Program program(R"(define void @f(i32 %x, i32 %y, i32 %z) {
    %xy = and i32 %x, %y
    %yx = and i32 %y, %x
    %one = or i32 %xy, %y
    %two = or i32 %y, %xy
    %three = or i32 %yx, %y
    %four = or i32 %y, %yx
    %other = or i32 %xy, %z
    ret void
  })");
  Node a = node::any("a");
  Node b = node::any("b");
  Node absorb = node::op(Instruction::Or, {node::op(Instruction::And, {a, b}), b});
  for (const char *name : {"one", "two", "three", "four"}) {
    std::optional<Bindings> found = absorb.match(program[name]);
    REQUIRE(found);
    CHECK((*found)[a] == &program["x"]);
    CHECK((*found)[b] == &program["y"]);
  }
  Mismatch why;
  CHECK_FALSE(absorb.match(program["other"], nullptr, &why));
  CHECK(why.node->name == "b");
  CHECK(why.expectation == "the same value as its other use");

  Node pair = node::op(Instruction::And, {a, b});
  auto wantsYFirst = [&](const Bindings &found) { return found[a] == &program["y"]; };
  CHECK(pair.match(program["xy"], wantsYFirst));
}

TEST_CASE("node matches literals, comparisons and PatternMatch leaves", "[patterns]") {
  Program program(R"(define void @f(i8 %x, <2 x i8> %v) {
    %top = add i8 %x, -1
    %splat = add <2 x i8> %v, <i8 4, i8 4>
    %holed = add <2 x i8> %v, <i8 4, i8 poison>
    %less = icmp slt i8 %x, 3
    ret void
  })");
  auto adds = [&](const Node &what, const char *name) {
    return node::op(Instruction::Add, {node::any("x"), what}).match(program[name]).has_value();
  };
  CHECK(adds(node::literal(-1), "top"));
  CHECK(adds(node::literal(255), "top"));
  CHECK_FALSE(adds(node::literal(511), "top"));
  CHECK(adds(node::constant("C"), "splat"));
  CHECK_FALSE(adds(node::constant("C"), "holed"));
  CHECK(adds(node::leaf("power", llvm::PatternMatch::m_Power2()), "splat"));
  CHECK_FALSE(adds(node::leaf("power", llvm::PatternMatch::m_Power2()), "top"));
  CHECK(node::compare(llvm::CmpInst::ICMP_SGT, node::literal(3), node::any("x")).match(program["less"]));
  CHECK_FALSE(node::compare(llvm::CmpInst::ICMP_SLT, node::literal(3), node::any("x")).match(program["less"]));
}

TEST_CASE("the intrinsics that commute are those that LLVM says do", "[patterns]") {
  Program program("");
  auto *type = llvm::FunctionType::get(Type::getVoidTy(program.module().getContext()), /*isVarArg=*/false);
  for (unsigned id = 1; id < llvm::Intrinsic::num_intrinsics; ++id) {
    StringRef name = llvm::Intrinsic::getBaseName(id);
    llvm::unique_value call(llvm::CallInst::Create(program.module().getOrInsertFunction(name, type)));
    CAPTURE(name.str());
    REQUIRE(matchesSwapped({Instruction::Call, 0, {}, id}, 2) == cast<Instruction>(*call).isCommutative());
  }
}

TEST_CASE("the triggers of a pattern cover each order that it matches in", "[patterns]") {
  auto triggersOf = [](const Node &pattern) { return TriggerList::of(*pattern).size(); };
  std::vector<Node> operands{node::any("x"), node::literal(1)};
  CHECK(triggersOf(node::intrinsic(llvm::Intrinsic::umax, operands)) == 2);
  CHECK(triggersOf(node::call("llvm.umax.i32", operands)) == 2);
  CHECK(triggersOf(node::intrinsic(llvm::Intrinsic::usub_sat, operands)) == 1);
  CHECK(triggersOf(node::op(Instruction::Sub, operands)) == 1);
  CHECK(triggersOf(node::compare(llvm::CmpInst::ICMP_ULT, operands[0], operands[1])) == 2);
}

TEST_CASE("gep_chain gives one form to every spelling", "[patterns]") {
  Program program(R"(@g = global [64 x i32] zeroinitializer
  define void @f(ptr %p, i64 %i) {
    %words = getelementptr inbounds i32, ptr %p, i64 %i
    %bytes = getelementptr inbounds [4 x i8], ptr %p, i64 %i
    %rows = getelementptr inbounds [8 x i32], ptr %p, i64 0, i64 %i
    %cast = addrspacecast ptr %rows to ptr addrspace(4)
    %back = getelementptr inbounds i16, ptr addrspace(4) %cast, i8 -3
    %wraps = getelementptr [12 x i8], ptr %p, i64 %i
    %field = getelementptr { i8, i32 }, ptr getelementptr (i8, ptr @g, i64 8), i64 1, i32 1
    ret void
  dead:
    %self = getelementptr i8, ptr %other, i64 1
    %other = getelementptr i8, ptr %self, i64 1
    ret void
  })");
  auto chainOf = [&](const char *name) { return gepChain(program[name], program.module().getDataLayout()); };
  for (const char *name : {"words", "bytes", "rows", "back"}) {
    GepChain chain = chainOf(name);
    CHECK(chain.base == &program["p"]);
    REQUIRE(chain.offset.terms.size() == 1);
    CHECK(chain.offset.terms[0].index == &program["i"]);
    CHECK(chain.offset.modulus() == 4);
  }
  CHECK(chainOf("back").offset.constant == -6);
  CHECK(chainOf("wraps").offset.commonStride() == 12);
  CHECK(chainOf("wraps").offset.modulus() == 4);
  CHECK(chainOf("field").base == program.module().getNamedValue("g"));
  CHECK(chainOf("field").offset.constant == 20);
  CHECK(chainOf("self").links.size() < 8);
}

TEST_CASE("coercion_chain finds the origin and the bits that survive", "[patterns]") {
  Program program(R"(define void @f(<2 x i16> %v) {
    %word = bitcast <2 x i16> %v to i32
    %cut = trunc i32 %word to i24
    %wide = zext i24 %cut to i64
    %lanes = bitcast i64 %wide to <8 x i8>
    %each = zext <8 x i8> %lanes to <8 x i16>
    ret void
  })");
  CHECK(coercionChain(program["lanes"]).origin == &program["v"]);
  CHECK(coercionChain(program["lanes"]).survivingBits == 24);
  CHECK(coercionChain(program["lanes"], program["word"].getType()).origin == &program["word"]);
  CHECK(coercionChain(program["each"]).origin == &program["each"]);
}

namespace {

const char *const twoWebs = R"(define i32 @f(i1 %c, i32 %x) {
entry:
  %alone = select i1 %c, i32 5, i32 %x
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %pick, %loop ]
  %pick = select i1 %c, i32 %a, i32 8
  %both = add i32 %a, %b
  %later = mul i32 %pick, %alone
  br i1 %c, label %loop, label %done
done:
  ret i32 %later
})";

struct Bits {
  uint64_t mask = 0;
  bool join(const Bits &other) {
    bool grows = (other.mask & ~mask) != 0;
    mask |= other.mask;
    return grows;
  }
};

} // namespace

TEST_CASE("web closes over cycles, in program order, and solves facts around them", "[patterns]") {
  Program program(twoWebs);
  std::vector<Web> webs =
      findWebs(program.function(), {&program["pick"], &program["a"], &program["alone"]}, WebShape());
  REQUIRE(webs.size() == 2);
  const Web &web = webs[0];
  REQUIRE(web.members.size() == 3);
  CHECK(web.indexOf(&program["a"]) == 0U);
  CHECK(web.indexOf(&program["pick"]) == 2U);
  CHECK_FALSE(web.indexOf(&program["alone"]));
  REQUIRE(web.sinks.size() == 2);
  CHECK(web.sinks[0].operands.size() == 2);
  CHECK(web.sinks[1].operands.size() == 1);
  CHECK(web.sources().size() == 3);

  auto facts = solveFacts<Bits>(
      web, [](Value &source) { return Bits{cast<ConstantInt>(source).getZExtValue()}; },
      [](const Use &, const Bits &fact) { return fact; });
  for (const Bits &fact : facts)
    CHECK(fact.mask == 11);
}

TEST_CASE("a web's blocker is the first objection in program order", "[patterns]") {
  struct NoArithmetic : WebShape {
    Objection sink(const Use &use) const override { return userOf(use).getOpcodeName(); }
  };
  for (unsigned seed = 0; seed < 8; ++seed) {
    Program program(twoWebs);
    program.shuffleUseLists(seed);
    std::optional<Refusal> blocker = findWebs(program.function(), &program["b"], NoArithmetic())[0].blocker;
    REQUIRE(blocker);
    CHECK(blocker->at == &program["both"]);
    CHECK(blocker->reason == "add");
  }
}

} // namespace irrewrite::test

// Congruence, MemoryUse and Storage by themselves.

#include "harness.h"

#include <irrewrite/irrewrite.h>

#include <llvm/IR/ValueSymbolTable.h>

namespace irrewrite::test {
namespace {

bool holds(Congruence known, int64_t offset) {
  return known.stride ? (offset - known.constant) % static_cast<int64_t>(known.stride) == 0 : offset == known.constant;
}

std::pair<int64_t, uint64_t> fieldsOf(Congruence known) { return {known.constant, known.stride}; }
std::pair<int64_t, uint64_t> is(int64_t constant, uint64_t stride) { return {constant, stride}; }

/// Calls `check` with each small congruence.
void forEachCongruence(function_ref<void(Congruence)> check) {
  for (int64_t constant = -7; constant <= 7; ++constant)
    for (uint64_t stride : {0, 1, 2, 3, 4, 6, 12})
      check({constant, stride});
}

} // namespace

TEST_CASE("a merged congruence holds for both sides, and is as tight as can be", "[memory]") {
  forEachCongruence([](Congruence left) {
    forEachCongruence([&](Congruence right) {
      Congruence both = left;
      both.include(right);
      uint64_t tightest = 0;
      for (int64_t offset = -24; offset <= 24; ++offset)
        if (holds(left, offset) || holds(right, offset)) {
          REQUIRE(holds(both, offset));
          tightest = std::gcd(tightest, magnitude(offset - left.constant));
        }
      REQUIRE(both.stride == tightest);
    });
  });
  Congruence far{INT64_MIN};
  far.include({INT64_MAX});
  CHECK(far.stride == UINT64_MAX);
}

TEST_CASE("a congruence within a unit, after wrapping, and as an alignment", "[memory]") {
  CHECK(fieldsOf(Congruence{-2, 12}.within(8)) == is(2, 4));
  CHECK(fieldsOf(Congruence{13, 0}.within(4)) == is(1, 4));
  CHECK(fieldsOf(Congruence{0, 1}.within(8)) == is(0, 1));
  CHECK(fieldsOf(Congruence{0, 1}.within(8, Align(4))) == is(0, 4));

  Congruence wrapped{4, 12};
  wrapped.wrap();
  CHECK(fieldsOf(wrapped) == is(4, 4));
  CHECK(Congruence{-6, 12}.divisor() == 6);
  CHECK(Congruence{4, 24}.alignment(Align(16)) == Align(4));
  CHECK(Congruence{}.alignment(Align(16)) == Align(16));
}

TEST_CASE("an address that is only computed may be its object's end, and one that is accessed may not", "[memory]") {
  CHECK(Congruence{0, 4}.inObject(16, /*accessed=*/0).last == 16);
  CHECK(Congruence{0, 4}.inObject(16, /*accessed=*/4).last == 12);
  CHECK(Congruence{-2, 8}.inObject(16, /*accessed=*/4).first == 6);
  CHECK(Congruence{-2, 8}.inObject(16, /*accessed=*/4).last == 6);
  Congruence::Bounds none = Congruence{6, 8}.inObject(8, /*accessed=*/4);
  CHECK(none.last < none.first);
}

TEST_CASE("congruenceOf falls back on the known bits of an index", "[memory]") {
  Program program(R"(define void @f(ptr %p, i64 %i) {
    %even = and i64 %i, -4
    %known = getelementptr inbounds i8, ptr %p, i64 %even
    %any = getelementptr inbounds i8, ptr %p, i64 %i
    ret void
  })");
  const DataLayout &layout = program.module().getDataLayout();
  CHECK(fieldsOf(congruenceOf(gepChain(program["known"], layout).offset.plus(1), 8, Align(), layout)) == is(1, 4));
  CHECK(fieldsOf(congruenceOf(gepChain(program["any"], layout).offset, 8, Align(), layout)) == is(0, 1));
}

TEST_CASE("MemoryUse describes each use of an address, and objects to those that cannot move", "[memory]") {
  using Kind = MemoryUse::Kind;
  struct Row {
    std::string code;
    Kind kind;
    uint64_t size, align;
    bool writes;
    std::string objection;
  };
  const std::vector<Row> rows{
      {"load <3 x i8>, ptr %p, align 2", Kind::Load, 3, 2, false, ""},
      {"load volatile i16, ptr %p", Kind::Load, 2, 2, false, "an access is volatile"},
      {"load <vscale x 1 x i8>, ptr %p", Kind::Load, 0, 1, false,
       "the size of an access is unknown or too large: <vscale x 1 x i8> is a scalable vector"},
      {"store { i8, i32 } poison, ptr %p, align 8", Kind::Store, 8, 8, true, ""},
      {"store atomic i32 0, ptr %p release, align 4", Kind::Store, 4, 4, true, "an access is atomic"},
      {"atomicrmw add ptr %p, i16 1 monotonic", Kind::Atomic, 2, 2, true, "an access is atomic"},
      {"cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic", Kind::Atomic, 4, 4, true, "an access is atomic"},
      {"call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr align 4 %p, i64 24, i1 0)", Kind::BlockRead, 24, 4, false, ""},
      {"call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 0)", Kind::BlockWrite, 0, 1, true,
       "the size of a block operation is unknown"},
      {"call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 1048577, i1 0)", Kind::BlockWrite, 1048577, 1, true,
       "the size of a block operation is over the limit of 1048576 bytes"},
      {R"(call void @llvm.assume(i1 1) ["align"(ptr %p, i64 8)])", Kind::Marker, 0, 1, false, ""},
      {"icmp eq ptr %p, %q", Kind::Comparison, 0, 1, false, ""},
      {"%a = ptrtoint ptr %p to i64\n %b = ptrtoint ptr %q to i64\n sub i64 %a, %b", Kind::Difference, 0, 1, false,
       "its address escapes to 'ptrtoint'"},
      {"%a = ptrtoint ptr %p to i64\n sub i64 %a, %n", Kind::Escape, 0, 1, false, "its address escapes to 'ptrtoint'"},
      {"store ptr %p, ptr %q", Kind::Escape, 0, 1, false, "its address escapes to memory"},
      {"atomicrmw xchg ptr %q, ptr %p monotonic", Kind::Escape, 0, 1, false, "its address escapes to 'atomicrmw'"},
      {"call void @f(ptr %p, ptr %q, i64 0)", Kind::Escape, 0, 1, false, "its address escapes to a call"}};
  for (const Row &row : rows) {
    CAPTURE(row.code);
    Program program("declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)\ndeclare void @llvm.assume(i1)\n"
                    "define void @f(ptr %p, ptr %q, i64 %n) {\n" +
                    row.code + "\n ret void\n}");
    const DataLayout &layout = program.module().getDataLayout();
    MemoryUse use(*program["p"].use_begin(), layout);
    CHECK(use.kind == row.kind);
    CHECK(use.size == row.size);
    CHECK(use.align.value() == row.align);
    CHECK(use.writes() == row.writes);
    CHECK(use.checkMovable(layout).value_or("") == row.objection);
  }
}

namespace {

/// Keeps an array in `@heap`, with its bytes in reverse order.
class Reversed final : public Storage {
public:
  Reversed(const AddressFacts &facts, Rewriter &rewriter)
      : Storage(facts, Align(), rewriter.builder().getInt8Ty()), rewriter(rewriter) {}

private:
  void read(const Span &span, Pieces &bytes) override {
    Builder &builder = rewriter.builder();
    for (uint64_t i = 0; i < span.size; ++i)
      bytes.put(i, builder.CreateLoad(builder.getInt8Ty(), addressOf(span.offset.plus(i))));
  }

  void write(const Span &span, Pieces &bytes) override {
    Builder &builder = rewriter.builder();
    for (uint64_t i = 0; i < span.size; ++i) {
      Value *byte = bytes.get({i, builder.getInt8Ty()});
      builder.CreateStore(byte, addressOf(span.offset.plus(i)));
    }
  }

  Value *addressOf(const LinearOffset &offset) {
    Builder &builder = rewriter.builder();
    Value *reversed = builder.CreateSub(builder.getInt64(15), inUnits(offset, 1, builder));
    return builder.CreateGEP(builder.getInt8Ty(), &rewriter.declareGlobal("heap", 0), reversed);
  }

  Rewriter &rewriter;
};

class ToHeap final : public WebRule<std::monostate, StorageShape> {
  std::vector<Trigger> triggers() const override { return {{Instruction::Alloca}}; }
  bool isSeed(const Value & /*array*/, Context & /*context*/) const override { return true; }

  Match<std::monostate> plan(const Web &web, Context &context) const override {
    if (std::optional<Refusal> refusal = checkOneObject(web, context.layout()))
      return *refusal;
    return std::monostate();
  }

  void rewrite(const Web &web, std::monostate & /*details*/, Rewriter &rewriter) const override {
    AddressFacts facts(web, rewriter.layout());
    Reversed storage(facts, rewriter);
    rebuild(web, storage, rewriter);
  }
};

std::string withArray(const std::string &code) {
  return R"(@heap = global [16 x i8] zeroinitializer
    @in = global [8 x i8] c"\01\02\03\04\05\06\07\08"
    @out = global [24 x i8] zeroinitializer
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
    declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
    define void @main() {
      %a = alloca [16 x i8]
      %n = load i8, ptr @in
      %p = getelementptr inbounds [3 x i8], ptr %a, i8 %n
    )" + code +
         "\n ret void\n}";
}

} // namespace

TEST_CASE("a Storage needs only read and write to stand in for every use of an array", "[memory]") {
  std::unique_ptr<Program> program = checkRewrite(withArray(R"(
      call void @llvm.memset.p0.i64(ptr %a, i8 9, i64 16, i1 0)
      call void @llvm.memmove.p0.p0.i64(ptr %a, ptr @in, i64 8, i1 0)
      call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %a, i64 6, i1 0)
      %isLater = icmp ugt ptr %p, %a
      %q = select i1 %isLater, ptr %p, ptr %a
      %v = load i32, ptr %q, align 1
      store i32 %v, ptr getelementptr (i8, ptr @out, i64 16), align 1
      store <2 x i8> <i8 40, i8 41>, ptr %q, align 1
      call void @llvm.memmove.p0.p0.i64(ptr @out, ptr %a, i64 16, i1 0))"),
                                                  RuleSet({makeRule<ToHeap>("heap")}));
  CHECK_LACKS(program->text(), "alloca");
  CHECK_LACKS(program->text(), "call void");
}

TEST_CASE("the standard objections reach the report through the shape", "[memory]") {
  auto reasonFor = [](const std::string &code) {
    return reasonsOf(Program(withArray(code)).rewrite(RuleSet({makeRule<ToHeap>("heap")})));
  };
  CHECK(reasonFor("store ptr %p, ptr @out") == "its address escapes to memory\n");
  CHECK(reasonFor("select i1 1, ptr %p, ptr @out") == "its address merges with another object's\n");
  CHECK(reasonFor("%b = alloca i8\n select i1 1, ptr %p, ptr %b") == "its address merges with another object's\n");
  CHECK(reasonFor("icmp eq ptr %p, @out") == "its address escapes to a comparison with another object's\n");
  CHECK(reasonFor("alloca i8, i8 %n") == "its size is unknown\n");
  Program program(withArray(""));
  Value *address = program.function("main").getValueSymbolTable()->lookup("p");
  Web fromAddress = findWebs(program.function("main"), address, StorageShape())[0];
  CHECK(checkOneObject(fromAddress, program.module().getDataLayout())->reason ==
        "its web was not found from an alloca");
  CHECK(reasonFor("load i256, ptr %a") == "the size of an access is over the array's\n");
}

} // namespace irrewrite::test

// private-array on random arrays, with GEP chains in every spelling.

#include "random_objects.h"

#include <irrewrite/rules/private_array.h>

namespace irrewrite::test {
namespace {

std::string arrayProgram(unsigned seed, bool isForSpirv = false) {
  ObjectProgram writer(seed);
  writer.isForSpirv = isForSpirv;
  writer.addObject("%a", ObjectProgram::Private);
  writer.addObject("%b", ObjectProgram::Private);
  return writer.write();
}

NamedRule transposed(unsigned chunk, const ValueSource &lanes) {
  PrivateArrayOptions options{
      PrivateArrayOptions::Mode::Transposed, {}, chunk, lanes, ValueSource::call("lane_id", "i16"),
      ValueSource::global("scratch"),        16};
  return {"scratch", makePrivateArrayRule(options)};
}

const char *const scratch = "@scratch = global [16384 x i8] zeroinitializer, align 16\n";

} // namespace

TEST_CASE("private-array keeps the values of random arrays, with no alloca left", "[random-arrays]") {
  RuleSet vectors = rulesOf(R"({"name": "arrays", "kind": "private-array", "max_bytes": 1024})");
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    std::string text = arrayProgram(seed);
    CHECK_LACKS(checkRewrite(text, vectors)->text(), "alloca");
    RuleSet chunks({transposed(Random(seed).pick<unsigned>({1, 4, 4, 8, 12, 16}), ValueSource::constant(3))});
    CHECK_LACKS(checkRewrite(text + scratch + "define i16 @lane_id() {\n  ret i16 2\n}", chunks)->text(), "alloca");
  }
}

TEST_CASE("on a SPIR-V triple, private-array makes only types that SPIR-V has", "[random-arrays]") {
  RuleSet vectors = rulesOf(R"({"name": "arrays", "kind": "private-array"})");
  unsigned promoted = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::string text = "target triple = \"spirv64\"\n" + arrayProgram(seed, /*isForSpirv=*/true);
    std::unique_ptr<Program> program = checkRewrite(text, vectors);
    INFO(program->text());
    CHECK(typesThatSpirvLacks(program->module()).empty());
    promoted += 2 - StringRef(program->text()).count("alloca");
    RuleSet chunks({transposed(Random(seed).pick<unsigned>({4, 12, 20, 128}), ValueSource::constant(3))});
    program = checkRewrite(text + scratch + "define i16 @lane_id() {\n  ret i16 2\n}", chunks);
    CHECK(typesThatSpirvLacks(program->module()).empty());
  }
  CHECK(promoted > 100);
}

TEST_CASE("transposed lanes interleave in one buffer, with each byte where the formula says", "[random-arrays]") {
  constexpr unsigned lanes = 5;
  constexpr unsigned size = 24;
  for (unsigned chunk : {1, 4, 8, 12}) {
    // Each lane fills its arrays and then lets the next lane run, before it reads them back.
    Program program(std::string(scratch) + R"(
      declare i16 @lane_id()
      declare void @yield()
      define i64 @f(<24 x i8> %bytes, i32 %i) {
        %first = alloca [3 x i8]
        %second = alloca [3 x i64]
        store i24 -1, ptr %first, align 1
        store <24 x i8> %bytes, ptr %second, align 8
        call void @yield()
        %p = getelementptr inbounds i8, ptr %second, i32 %i
        %v = load i64, ptr %p, align 1
        ret i64 %v
      })");
    Report report = program.rewrite(RuleSet({transposed(chunk, ValueSource::constant(lanes))}));
    uint64_t start = llvm::alignTo(3, chunk);
    CHECK(report.rules[0].output.getInteger("bytes_per_lane") == start + size);

    Interpreter machine(program.module());
    unsigned running = 0;
    auto byteOf = [](unsigned lane, unsigned offset) { return 40 * lane + offset; };
    auto runLane = [&](unsigned lane) {
      running = lane;
      Lanes bytes;
      for (unsigned offset = 0; offset < size; ++offset)
        bytes.push_back({APInt(8, byteOf(lane, offset))});
      APInt word = machine.call(program.function(), {bytes, {{APInt(32, 3 * lane)}}})[0].bits;
      for (unsigned byte = 0; byte < 8; ++byte)
        CHECK(word.extractBitsAsZExtValue(8, 8 * byte) == byteOf(lane, 3 * lane + byte));
    };
    machine.externals["lane_id"] = [&](auto &) { return Lanes{{APInt(16, running)}}; };
    machine.externals["yield"] = [&](auto &) {
      if (running + 1 < lanes)
        runLane(running + 1);
      return Lanes();
    };
    runLane(0);
    for (unsigned lane = 0; lane < lanes; ++lane)
      for (unsigned o = 0; o < size; ++o)
        CHECK(
            machine.bytesOf("scratch")[lanes * start + (o / chunk) * chunk * lanes + lane * chunk + o % chunk].value ==
            byteOf(lane, o));
  }
}

} // namespace irrewrite::test

// Pieces by itself. Constants fold, so most cases can name the exact value that must come back.

#include "harness.h"

#include <irrewrite/memory/pieces.h>
#include <irrewrite/rewrite/rewrite_driver.h>

#include <llvm/AsmParser/Parser.h>

namespace irrewrite::test {
namespace {

using Puts = std::vector<std::pair<uint64_t, std::string>>;

std::string constantFrom(const std::string &layout, const Puts &puts, uint64_t offset, const std::string &type) {
  Program program("target datalayout = \"" + layout + "\"\ndefine void @f() {\n  ret void\n}");
  llvm::SMDiagnostic problem;
  std::string text;
  RewriteDriver(program.module()).perform([&](Rewriter &rewriter) {
    rewriter.atEntry(program.function());
    Pieces bytes(rewriter);
    for (const auto &[at, constant] : puts)
      bytes.put(at, llvm::parseConstantValue(constant, problem, program.module()));
    llvm::raw_string_ostream(text) << *bytes.get({offset, llvm::parseType(type, problem, program.module())});
  });
  return text;
}

/// The code that makes `@f` return the bytes from `offset` on of its arguments, which lie one behind the other.
std::string codeFor(const std::string &parameters, uint64_t offset, const std::string &type, bool areLoaded = false) {
  Program program("define " + type + " @f(" + parameters + ") {\n  ret " + type + " poison\n}");
  Function &function = program.function();
  RewriteDriver(program.module()).perform([&](Rewriter &rewriter) {
    Instruction &exit = function.front().back();
    rewriter.before(exit);
    Pieces bytes(rewriter);
    uint64_t next = 0;
    for (Argument &argument : function.args()) {
      (bytes.*(areLoaded ? &Pieces::putLoaded : &Pieces::put))(next, &argument);
      next += storeSize(argument.getType(), rewriter.layout());
    }
    rewriter.setOperand(exit.getOperandUse(0), bytes.get({offset, function.getReturnType()}));
  });
  return program.text();
}

} // namespace

TEST_CASE("Pieces follows the byte order", "[pieces]") {
  CHECK(constantFrom("e", {{0, "i16 258"}, {2, "i16 772"}}, 0, "i32") == "i32 50594050"); // 0x03040102
  CHECK(constantFrom("E", {{0, "i16 258"}, {2, "i16 772"}}, 0, "i32") == "i32 16909060"); // 0x01020304
  CHECK(constantFrom("e", {{0, "i32 16909060"}}, 1, "i16") == "i16 515");
  CHECK(constantFrom("e", {{0, "i32 16909060"}}, 0, "<4 x i8>") == "<4 x i8> <i8 4, i8 3, i8 2, i8 1>");
  CHECK(constantFrom("E", {{0, "i32 16909060"}}, 0, "<4 x i8>") == "<4 x i8> <i8 1, i8 2, i8 3, i8 4>");
}

TEST_CASE("Pieces takes entries in any order, and a range across them", "[pieces]") {
  CHECK(constantFrom("e", {{4, "<2 x i8> <i8 5, i8 6>"}, {0, "i32 67305985"}}, 3, "i24") == "i24 394500"); // 0x060504
  CHECK(constantFrom("e", {{0, "float 1.0"}}, 2, "i16") == "i16 16256");                                   // 0x3F80
}

TEST_CASE("Pieces reads padding, spare bits and what was never put as zero", "[pieces]") {
  CHECK(constantFrom("e", {{0, "{ i8, i16 } { i8 1, i16 2 }"}}, 0, "i32") == "i32 131073"); // 0x00020001
  CHECK(constantFrom("e", {{0, "i4 -1"}}, 0, "i8") == "i8 15");
  CHECK(constantFrom("e", {{0, "<3 x i1> <i1 1, i1 0, i1 1>"}}, 0, "i8") == "i8 5");
  CHECK(constantFrom("e", {{0, "i8 7"}}, 4, "i32") == "i32 0");
  CHECK(constantFrom("e", {{0, "[2 x i24] [i24 1, i24 2]"}}, 4, "i8") == "i8 2");
}

TEST_CASE("Pieces freezes what it merges, and nothing else", "[pieces]") {
  std::string merged = codeFor("i16 %a, i16 %b", 0, "i32");
  CHECK_HAS(merged, "freeze i16 %a");
  CHECK_HAS(merged, "freeze i16 %b");
  CHECK_HAS(codeFor("<2 x i16> %v", 0, "i32"), "freeze <2 x i16> %v");
  CHECK_LACKS(codeFor("i32 %word", 2, "i16"), "freeze");
  CHECK_LACKS(codeFor("i16 %a, i16 %b", 0, "<2 x i16>"), "freeze");
  CHECK_LACKS(codeFor("i16 %a, i16 %b", 0, "i32", /*areLoaded=*/true), "freeze");
}

TEST_CASE("Pieces hands back a whole value or a lane as it is", "[pieces]") {
  CHECK_HAS(codeFor("i32 %a, ptr %p", 4, "ptr"), "ret ptr %p");
  std::string lane = codeFor("<4 x float> %v", 8, "float");
  CHECK_HAS(lane, "extractelement <4 x float> %v, i32 2");
  CHECK_LACKS(lane, "bitcast");
  CHECK_HAS(codeFor("i32 %a, i8 %b", 0, "{ i32, i8 }"), "i8 %b, 1");
}

} // namespace irrewrite::test

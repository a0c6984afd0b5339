// legalize-access on random types, alignments and lists of legal types.

#include "random_types.h"

#include <irrewrite/rules/legalize_access.h>

namespace irrewrite::test {
namespace {

class AccessProgram : Writer {
public:
  using Writer::random;
  using Writer::Writer;

  std::string write() {
    text = llvm::formatv("target datalayout = \"{0}\"\n",
                         random.pick({"e", "E", "e-p7:32:32-i64:64", "E-p7:64:64:64:32-v96:32"}));
    text += "@in = global " + random.bytes(2048) + ", align 64\n@out = global " + random.bytes(4096) + ", align 64\n";
    text += "declare void @llvm.memcpy.p7.p0.i64(ptr addrspace(7), ptr, i64, i1)\n"
            "declare void @llvm.memmove.p7.p7.i32(ptr addrspace(7), ptr addrspace(7), i32, i1)\n"
            "declare void @llvm.memset.p7.i32(ptr addrspace(7), i8, i32, i1)\n"
            "define void @main() {\n  %var.dice = alloca i32\n  store i32 7, ptr %var.dice\n";
    for (unsigned i = 0; i < 4; ++i)
      random.oneIn(3) ? blockOperation() : copy();
    return text + "  ret void\n}\n";
  }

private:
  /// Such as `ptr addrspace(7) %t1`; `align` is set to what is true of it.
  std::string address(const char *global, bool isBuffer, unsigned &align) {
    align = 1U << random.below(6);
    std::string plain = value("getelementptr i8, ptr {0}, i32 {1}", global, align * (1 + 2 * random.below(4)));
    return isBuffer ? "ptr addrspace(7) " + value("addrspacecast ptr {0} to ptr addrspace(7)", plain) : "ptr " + plain;
  }

  void copy() {
    std::string type = randomType(random, 2,
                                  {"i1", "i4", "i8", "i8", "i12", "i16", "i24", "i32", "i48", "i64", "i100", "half",
                                   "float", "double", "fp128", "ptr"});
    if (random.oneIn(12))
      type = random.pick({"i333", "i512", "<67 x i8>", "<100 x i3>", "<2 x i264>", "x86_fp80"});
    unsigned sides = 1 + random.below(3);
    unsigned align = 0;
    std::string from = address("@in", sides & 1, align);
    std::string loaded = value("load {0}, {1}, align {2}", type, from, align);
    if (type[0] == '<' && type[1] != '{' && !(sides & 1) && random.oneIn(2))
      loaded = value("insertelement {0} {1}, {2} poison, i32 0", type, loaded,
                     StringRef(type).split("x ").second.drop_back());
    for (unsigned stores = 1 + random.oneIn(3); stores > 0; --stores) {
      std::string to = address("@out", sides & 2, align);
      line("store {0} {1}, {2}, align {3}", type, loaded, to, align);
    }
    // Later loads must not meet the poison.
    hasPoison |= StringRef(text).contains("poison");
  }

  void blockOperation() {
    unsigned bound = random.pick<unsigned>({1, 20, 70, 600});
    std::string length = random.oneIn(2) ? runTimeBelow(bound) : std::to_string(random.below(bound));
    unsigned align = 0;
    unsigned fromAlign = 0;
    std::string to = StringRef(address("@out", true, align)).rsplit(' ').second.str();
    unsigned kind = random.below(hasPoison ? 2 : 3);
    std::string from = StringRef(address(kind == 2 ? "@out" : "@in", kind == 2, fromAlign)).rsplit(' ').second.str();
    if (kind == 0)
      line("call void @llvm.memset.p7.i32(ptr addrspace(7) align {0} {1}, i8 {2}, i32 {3}, i1 false)", align, to,
           value("load i8, ptr {0}", from), length);
    else if (kind == 1)
      line("call void @llvm.memcpy.p7.p0.i64(ptr addrspace(7) align {0} {1}, ptr align {2} {3}, i64 {4}, i1 false)",
           align, to, fromAlign, from, length[0] == '%' ? value("zext i32 {0} to i64", length) : length);
    else
      line("call void @llvm.memmove.p7.p7.i32(ptr addrspace(7) align {0} {1}, ptr addrspace(7) align {2} {3}, i32 {4}, "
           "i1 false)",
           align, to, fromAlign, from, length);
  }

  bool hasPoison = false;
};

/// The accesses to address space 7, such as "i64@8 i16@8".
std::string piecesOf(const std::string &type, unsigned align, const std::vector<LegalType> &legal) {
  Program program(llvm::formatv(
      "define {0} @f(ptr addrspace(7) %p) {{\n  %v = load {0}, ptr addrspace(7) %p, align {1}\n  ret {0} %v\n}", type,
      align));
  Report report = program.rewrite(RuleSet({makeRule<LegalizeAccess>("legal", LegalizeAccessOptions{{7}, legal})}));
  std::vector<std::string> pieces;
  for (Instruction &instruction : llvm::instructions(program.function()))
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      pieces.push_back(toText(load->getType()) + "@" + std::to_string(load->getAlign().value()));
  return report.succeeded() ? llvm::join(pieces, " ") : reasonsOf(report);
}

} // namespace

TEST_CASE("legalize-access keeps the bytes of random accesses", "[random-accesses]") {
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    AccessProgram writer(seed);
    std::vector<LegalType> legal{{"i8"}, {"ptr"}};
    for (unsigned count = writer.random.below(8); count > 0; --count)
      legal.push_back(
          {writer.random.pick({"i16", "i24", "i32", "i64", "i128", "half", "float", "<2 x i16>", "<3 x i32>",
                               "<4 x float>", "<2 x i64>", "<5 x i8>", "<2 x ptr>", "[2 x i32]", "i4"}),
           1U << writer.random.below(4)});
    std::unique_ptr<Program> program =
        checkRewrite(writer.write(), RuleSet({makeRule<LegalizeAccess>("legal", LegalizeAccessOptions{{7}, legal})}));
    for (Instruction &instruction : llvm::instructions(program->function("main"))) {
      REQUIRE_FALSE(isa<llvm::MemIntrinsic>(instruction));
      if (isa<LoadInst, StoreInst>(instruction) && llvm::getLoadStoreAddressSpace(&instruction) == 7)
        REQUIRE(llvm::any_of(legal, [&](const LegalType &each) {
          return each.type == toText(accessedType(instruction)) &&
                 each.minAlign <= llvm::getLoadStoreAlignment(&instruction).value();
        }));
    }
  }
}

TEST_CASE("legalize-access takes as few pieces as the list and the alignment allow", "[random-accesses]") {
  std::vector<LegalType> words{{"i8"},  {"i32"},      {"<3 x i32>"}, {"<4 x i32>"}, {"<2 x float>", 8},
                               {"ptr"}, {"<2 x ptr>"}};
  CHECK(piecesOf("i192", 4, words) == "<3 x i32>@4 <3 x i32>@4");
  CHECK(piecesOf("{ i16, i16, float }", 8, words) == "<2 x float>@8");
  CHECK(piecesOf("{ i16, i16, float }", 4, words) == "i32@4 i32@4");
  CHECK(piecesOf("<2 x float>", 4, words) == "i32@4 i32@4");
  CHECK(piecesOf("{ i8, i32 }", 16, words) == "i8@16 i32@4");
  CHECK(piecesOf("[3 x ptr]", 8, words) == "<2 x ptr>@8 ptr@8");
}

TEST_CASE("legalize-access refuses what its list cannot cover", "[random-accesses]") {
  CHECK(piecesOf("i24", 4, {{"i16"}}) == "no legal types add up to bytes 0 to 2 of i24 at alignment 4\n");
  CHECK_HAS(piecesOf("i32", 2, {{"i32", 4}}), "of i32 at alignment 2");
  CHECK_HAS(piecesOf("i8", 1, {{"{}"}, {"i1"}}), "no legal types add up");
  CHECK_HAS(piecesOf("i64", 8, {{"ptr"}}), "no legal types add up");
  CHECK_HAS(piecesOf("{ i64, ptr }", 8, {{"i64"}}), "the ptr at byte 8 of { i64, ptr }");
  CHECK_HAS(piecesOf("[4000000000 x i8]", 1, {{"i8"}}), "[4000000000 x i8] is over the limit of 1048576 bytes");
  CHECK(piecesOf("[4000000000 x {}]", 1, {{"i8"}}).empty());
  CHECK_HAS(piecesOf("i16", 1, {{"int"}}), "'int' is not a type");
}

} // namespace irrewrite::test

// The rule language, feature by feature.

#include "harness.h"

#include <irrewrite/config.h>

namespace irrewrite::test {
namespace {

/// JSON with ' for ".
std::string json(std::string text) {
  std::replace(text.begin(), text.end(), '\'', '"');
  return text;
}

std::string patternOf(const std::string &keys) { return json("{'name': 'r', 'kind': 'pattern', " + keys + "}"); }

/// `body` of `@f(parameters)` after the rule, or "" if nothing changed.
std::string after(const std::string &keys, const std::string &parameters, const std::string &body,
                  const std::string &more = "") {
  Program program("define void @f(" + parameters + ") {\n" + body + "\n  ret void\n}\ndeclare void @use(...)\n" + more);
  Report report = program.rewrite(rulesOf(StringRef(keys).starts_with("{") ? json(keys) : patternOf(keys)));
  CHECK(report.error.empty());
  return report.changed ? program.text() : reasonsOf(report);
}

/// The constant that `expression` gives for `C`, or "none".
std::string valueOf(const std::string &expression, const std::string &constant = "i8 -56") {
  std::string type = StringRef(constant).split(' ').first.str();
  std::string text =
      after("'match': ['%r = sub T %x, C'], 'replace': ['%r = xor %x, " + expression + "']", type + " %x",
            "%r = sub " + type + " %x, " + StringRef(constant).split(' ').second.str() + "\ncall void (...) @use(" +
                type + " %r)");
  return text.empty() ? "none" : StringRef(text).split("%x, ").second.split('\n').first.str();
}

bool holds(const std::string &condition) {
  return !after("'match': ['%r = sub T %x, C'], 'where': '" + condition + "', 'replace': ['%r = %x']", "i8 %x",
                "%r = sub i8 %x, 200")
              .empty();
}

std::string mistakeIn(const std::string &rule) {
  return Loader().addText(R"({"version": 1, "rules": [)" + rule + "]}", "mine.json").build().error();
}

std::string mistakeIn(const std::string &match, const std::string &replace, const std::string &more = "") {
  return mistakeIn(patternOf("'match': ['" + match + "'], 'replace': [" + (replace.empty() ? "" : "'" + replace + "'") +
                             "]" + more));
}

} // namespace

TEST_CASE("expressions have a width, and no value means no match", "[language]") {
  CHECK(valueOf("C + 100") == "44");
  CHECK(valueOf("C / 3") == "66");
  CHECK(valueOf("sdiv(C, 3)") == "-18");
  CHECK(valueOf("~C ^ -1 << 4") == "-57");
  CHECK(valueOf("C >> 3 | ashr(C, 7) & 0x40") == "89");
  CHECK(valueOf("bits(T) * 2 % 5 + lanes(T) + log2(C) + ctpop(C) + cttz(C) + ctlz(C)") == "15");
  CHECK(valueOf("mask(bits(T))", "i128 1") == "-1");
  CHECK(valueOf("trunc(sext(C, 32) >> 24, T)") == "-1");
  CHECK(valueOf("trunc(zext(C, i32) >> 24, 8)") == "0");
  for (const char *undefined :
       {"1 / (C - C)", "log2(C - C)", "C << 8", "256", "-129", "C + 256", "zext(C, 16)", "zext(C, 4)", "mask(200)"})
    CHECK(valueOf(undefined) == "none");

  for (const char *condition :
       {"C == 200 && C == -56", "ult(C, 256) && ugt(C, 199) && ult(C, -1)", "slt(C, 0) && !sgt(C, 200)", "bits(%x) < 9",
        "T == i8 && T != half", "isInteger(T) && !isVector(T)", "C == 200 || log2(0) == 0", "C & 8 == 8",
        "!isConstant(%x) && oneUse(%x)"})
    CHECK(holds(condition));
  for (const char *condition :
       {"C == 456", "isPowerOf2(C)", "log2(0) == 0 || C == 200", "!(log2(0) == 0)", "isFloat(T)"})
    CHECK_FALSE(holds(condition));
}

TEST_CASE("flags must be there, and only those written come back", "[language]") {
  std::string rule = "'match': ['%r = add nsw %x, %x'], 'replace': ['%r = shl nsw %x, 1']";
  CHECK_HAS(after(rule, "i8 %x", "%r = add nuw nsw i8 %x, %x\ncall void (...) @use(i8 %r)"), "%r = shl nsw i8 %x, 1");
  CHECK(after(rule, "i8 %x", "%r = add nuw i8 %x, %x").empty());
  CHECK_HAS(
      after("'match': ['%m = fmul %a, F', '%s = fadd %m, -0.0'], 'replace': ['%r = call flags(%m, %s) @llvm.fma(%a, F, "
            "1.5)']",
            "float %a",
            "%m = fmul nnan ninf float %a, 3.0\n%s = fadd ninf nsz float %m, -0.0\ncall void (...) @use(float %s)"),
      "call ninf float @llvm.fma.f32(float %a, float 3.000000e+00, float 1.500000e+00)");
  CHECK(
      after("'match': ['%r = fadd %x, -0.0'], 'replace': ['%r = %x']", "float %x", "%r = fadd float %x, 0.0").empty());
}

TEST_CASE("a capture that is read more often is frozen, unless it is known to be defined", "[language]") {
  std::string body = "%r = mul i8 %x, 4\ncall void (...) @use(i8 %r)";
  std::string twice = "'match': ['%r = mul %x, 4'], 'replace': ['%t = shl %x, 1', '%r = add %t, %t']";
  CHECK_HAS(after(twice, "i8 %x", body), "freeze i8 %x");
  CHECK_LACKS(after(twice, "i8 noundef %x", body), "freeze");
  CHECK_LACKS(after("'match': ['%r = mul %x, 4'], 'replace': ['%r = shl %x, 2']", "i8 %x", body), "freeze");
}

TEST_CASE("calls match by intrinsic or by name, with type suffixes and remaining arguments", "[language]") {
  CHECK_HAS(after("'match': ['%r = call T @old.{T}(%x, ...)'], 'replace': ['%r = call T @new.{T}(%x, i32 7, ...)'], "
                  "'declare': 'memory(none)'",
                  "<2 x half> %x",
                  "%r = call <2 x half> @old.v2f16(<2 x half> %x, i1 true, i8 3)\ncall void (...) @use(<2 x half> %r)",
                  "declare <2 x half> @old.v2f16(<2 x half>, i1, i8)"),
            "@new.v2f16(<2 x half> %x, i32 7, i1 true, i8 3)");
  std::string toCall = "'match': ['%r = udiv %a, %b'], 'replace': ['%r = call @divide(%a, %b)']";
  CHECK(after(toCall, "i8 %a", "%r = udiv i8 %a, %a", "declare i64 @divide(i64, i64)").empty());
  CHECK(after("'match': ['%r = and %a, %b'], 'replace': ['%r = call @llvm.abs(%a, %b)']", "i1 %a", "%r = and i1 %a, %a")
            .empty());
  CHECK_HAS(after("'match': ['%p = call {T, i1} @llvm.uadd.with.overflow(%a, %b)', '%r = extractvalue %p, 0'], "
                  "'replace': ['%r = add T %a, %b']",
                  "i8 %a",
                  "%p = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %a, i8 1)\n%r = extractvalue {i8, i1} %p, 0\ncall "
                  "void (...) @use(i8 %r)",
                  "declare {i8, i1} @llvm.uadd.with.overflow.i8(i8, i8)"),
            "%r = add i8 %a, 1");
}

TEST_CASE("an effect is rebuilt in its own place, or not at all", "[language]") {
  std::string narrow =
      "'match': ['%v = load i32, %p', '%r = trunc %v to i8'], 'replace': ['%r = load like(%v) i8, %p']";
  std::string then = "\nstore i32 0, ptr %p\n%r = trunc i32 %v to i8\ncall void (...) @use(i8 %r)";
  CHECK_HAS(
      after(narrow, "ptr %p", "%v = load i32, ptr %p, align 16, !nontemporal !{i32 1}, !range !{i32 0, i32 9}" + then),
      "%r = load i8, ptr %p, align 16, !nontemporal !0\n  store");
  CHECK(after(narrow, "ptr %p", "%v = load volatile i32, ptr %p" + then).empty());
  CHECK(after(narrow, "ptr %p", "%v = load atomic i32, ptr %p monotonic, align 4" + then).empty());
  CHECK_HAS(
      after("'match': ['%v = load atomic float, %p'], 'replace': ['%i = load like(%v) i32, %p', '%r = bitcast %i']",
            "ptr %p",
            "%v = load atomic float, ptr %p syncscope(\"agent\") acquire, align 4\ncall void (...) @use(float %v)"),
      "load atomic i32, ptr %p syncscope(\"agent\") acquire, align 4");
  CHECK_HAS(after("'match': ['%v = load i64, %p', '%h = lshr %v, 32'], 'replace': ['%q = gep %p, 4', '%w = load "
                  "like(%v) i32, %q', '%r = zext %w']",
                  "ptr %p", "%v = load i64, ptr %p, align 8\n%h = lshr i64 %v, 32\ncall void (...) @use(i64 %h)"),
            "align 4");

  std::string fused = "'match': ['%v = call i8 @get()', '%r = add %v, %y'], 'replace': ['%r = call @get.plus(%y)']";
  auto fuses = [&](const std::string &body) { return !after(fused, "i8 %x", body, "declare i8 @get()").empty(); };
  CHECK(fuses("%y = mul i8 %x, %x\n%v = call i8 @get()\n%r = add i8 %v, %y"));
  CHECK_FALSE(fuses("%v = call i8 @get()\n%y = mul i8 %x, %x\n%r = add i8 %v, %y"));
  CHECK_FALSE(fuses("%v = call i8 @get()\n%r = add i8 %v, %x\ncall void (...) @use(i8 %v)"));
  CHECK(after("'match': ['%v = load %p', 'store %v, %p'], 'replace': []", "ptr %p",
              "%v = load i8, ptr %p\nstore i8 %v, ptr %p")
            .empty());
}

TEST_CASE("a new atomicrmw claims no more alignment than the matched one had", "[language]") {
  auto afterAlign = [](const std::string &align) {
    return after(
        "'match': ['%r = atomicrmw sub %p, %v'], 'replace': ['%n = sub 0, %v', '%r = atomicrmw add %p, %n seq_cst']",
        "ptr %p, i32 %v", "%r = atomicrmw sub ptr %p, i32 %v seq_cst, align " + align);
  };
  CHECK_HAS(afterAlign("1"), "atomicrmw add ptr %p, i32 %1 seq_cst, align 1");
  CHECK_HAS(afterAlign("16"), "atomicrmw add ptr %p, i32 %1 seq_cst, align 4");
}

TEST_CASE("a near miss names the property of an access that is in the way", "[language]") {
  auto missOf = [](const std::string &line, const std::string &load) {
    Program program("define void @f(ptr %p) {\n  %v = " + load + ", align 4\n  ret void\n}");
    RunOptions options;
    options.explain = true;
    Report report =
        program.rewrite(rulesOf(patternOf("'match': ['%v = " + line + "'], 'replace': ['%v = 0']")), options);
    REQUIRE(report.nearMisses.size() == 1);
    return report.nearMisses[0].reason;
  };
  CHECK_HAS(missOf("load volatile %p", "load atomic volatile i32, ptr %p acquire"), "an access that is not atomic");
  CHECK_HAS(missOf("load %p", "load volatile i32, ptr %p"), "an access that is not volatile");
}

TEST_CASE("a user is looked at again when its operand loses its other use", "[language]") {
  std::string rules = "{'name': 'a', 'kind': 'pattern', 'match': ['%n = xor %x, -1', '%r = add %n, 1'], 'where': "
                      "'oneUse(%n)', 'replace': ['%r = sub 0, %x']},"
                      "{'name': 'b', 'kind': 'pattern', 'match': ['%r = mul %x, 0'], 'replace': ['%r = 0']}";
  CHECK_HAS(after(rules, "i8 %x",
                  "%n = xor i8 %x, -1\n%r = add i8 %n, 1\n%z = mul i8 %n, 0\ncall void (...) @use(i8 %r, i8 %z)"),
            "sub i8 0, %x");
}

TEST_CASE("gep matches an address in any spelling", "[language]") {
  std::string rule = "'match': ['%p = gep %base, %i * 4 + C', '%v = load i32, %p'], 'replace': ['%v = call "
                     "@fetch(%base, %i, sdiv(C, 4))']";
  for (const char *type : {"i32", "[4 x i8]"})
    CHECK_HAS(after(rule, "ptr %b, i64 %i",
                    "%p = getelementptr " + std::string(type) +
                        ", ptr %b, i64 %i\n%q = getelementptr i16, ptr %p, i64 -4\n%v = load i32, ptr %q"),
              "@fetch(ptr %b, i64 %i, i64 -2)");
}

TEST_CASE("constants may be written as LLVM prints them", "[language]") {
  CHECK_HAS(after("'match': '%r = mul <2 x i8> %x, splat (i8 2)', 'replace': '%r = shl <2 x i8> %x, splat (i8 1)'",
                  "<2 x i8> %x", "%r = mul <2 x i8> %x, <i8 2, i8 2>\ncall void (...) @use(<2 x i8> %r)"),
            "shl <2 x i8>");
  CHECK(after("'match': '%r = mul %x, splat (i8 2)', 'replace': '%r = %x'", "<2 x i16> %x",
              "%r = mul <2 x i16> %x, <i16 2, i16 2>")
            .empty());
  CHECK_HAS(after("'match': '%r = fmul float %x, 0x3FB99999A0000000', 'replace': '%r = fadd %x, 0xFFF0000000000000'",
                  "float %x", "%r = fmul float %x, 0x3FB99999A0000000\ncall void (...) @use(float %r)"),
            "fadd float %x, 0xFFF0000000000000");
  CHECK_HAS(after("'match': '%r = fmul %x, 0xH4000', 'replace': '%r = fadd %x, 0x7FF8000000000000'", "half %x",
                  "%r = fmul half %x, 2.0\ncall void (...) @use(half %r)"),
            "fadd half %x, 0xH7E00");
  CHECK_HAS(mistakeIn("%r = fmul %x, 0x7FF8000000000001", "%r = %x"), "not a NaN with a payload");
  CHECK_HAS(mistakeIn("%r = call i8 @f(i8 noundef %x)", "%r = %x"), "leave out 'noundef'");
}

TEST_CASE("tables name their instances, and hosts add predicates", "[language]") {
  Registry registry = builtinKinds();
  registry.addPredicate("uniform", [](ArrayRef<Value *> values, Context &context) {
    return values[0]->getName() == *context.host<std::string>();
  });
  Result<RuleSet> set =
      parseRuleSet(R"({"version": 1, "rules": [)" +
                       patternOf("'for': {'op': ['udiv', 'urem']}, 'match': ['%r = $op %a, %b'], 'where': "
                                 "'host.uniform(%b)', 'replace': ['%r = call @scalar_${op}(%a, %b)']") +
                       "]}",
                   registry);
  REQUIRE(set.error().empty());
  Program program("define i8 @f(i8 %a, i8 %b) {\n  %q = udiv i8 %b, %a\n  %r = urem i8 %q, %b\n  ret i8 %r\n}");
  std::string uniform = "b";
  RunOptions options;
  options.host = &uniform;
  Report report = program.rewrite(*set, options);
  CHECK((report.rules[0].name == "r[op=udiv]" && report.rules[0].applied == 0));
  CHECK((report.rules[1].name == "r[op=urem]" && report.rules[1].applied == 1));
}

TEST_CASE("retype-web freezes what its pack merges or reads twice, and minds its boundary", "[language]") {
  std::string head = "{'name': 'w', 'kind': 'retype-web', ";
  auto web = [](const std::string &type) {
    return llvm::formatv("%s = select i1 %c, {0} %v, {0} zeroinitializer\ncall void (...) @use({0} %s)", type).str();
  };
  std::string casts = "'pack': ['%out = bitcast %in'], 'unpack': ['%out = bitcast %in']";
  CHECK_HAS(after(head + "'from': '<2 x i16>', 'to': 'i32', " + casts + "}", "i1 %c, <2 x i16> %v", web("<2 x i16>")),
            "freeze <2 x i16> %v");
  CHECK_LACKS(after(head + "'from': 'i32', 'to': '<2 x i16>', " + casts + "}", "i1 %c, i32 %v", web("i32")), "freeze");
  CHECK_HAS(after(head + "'from': 'i8', 'to': 'i16', 'pack': ['%w = zext %in to i16', '%h = shl %w, 8', '%out = or %w, "
                         "%h'], 'unpack': ['%out = trunc %in']}",
                  "i1 %c, i8 %v", web("i8")),
            "freeze i8 %v");
  CHECK_HAS(
      after(head + "'from': 'i32', 'to': 'float', 'boundary': 'free', " + casts + "}", "i1 %c, i32 %v", web("i32")),
      "the boundary is not free: an operand would have to be packed");
  CHECK_HAS(after(head + "'from': 'i32', 'to': 'double', " + casts + "}", "i1 %c, i32 %v", web("i32")),
            "pack or unpack is not valid from i32 to double");
  CHECK_HAS(
      after(head + "'from': 'i32', 'to': 'float', 'through': ['add'], " + casts + "}", "i32 %v", "%s = add i32 %v, 1"),
      "add does not work on float");
  // An add leaves bits above the old width, so the zext after it is not redundant.
  CHECK_HAS(after(head + "'from': 'i8', 'to': 'i32', 'through': ['add'], 'pack': ['%out = zext %in'], 'unpack': ['%out "
                         "= trunc %in']}",
                  "i8 %v", "%s = add nuw i8 %v, 1\n%w = zext i8 %s to i32\ncall void (...) @use(i32 %w)"),
            "= trunc i32");
}

TEST_CASE("a step that reads a phi twice freezes it", "[language]") {
  CHECK_HAS(
      after("{'name': 'r', 'kind': 'retype-web', 'from': 'i8', 'to': 'i32', 'pack': '%out = zext %in to i32', "
            "'unpack': '%out = trunc %in to i8', 'steps': [{'match': '%r = shl %a, 1', 'replace': '%r = add %a, %a'}]}",
            "i8 %x", "br label %next\nnext:\n%p = phi i8 [ %x, %0 ]\n%r = shl i8 %p, 1\ncall void (...) @use(i8 %r)"),
      "freeze i32 %p");
}

TEST_CASE("a mistake shows the file, the rule, the line with a caret, and what was expected", "[language]") {
  CHECK(mistakeIn("%r = add %x %y", "%r = %x") ==
        "mine.json: rules[0]: in rule 'r', match[0]: expected ','\n  %r = add %x %y\n              ^");
  CHECK_HAS(mistakeIn("%r = mull %x, C", "%r = %x"), "expected an opcode; did you mean 'mul'?");
  CHECK_HAS(mistakeIn("%r = phi %x, %y", "%r = %x"), "phi cannot be a pattern line");
  CHECK_HAS(mistakeIn("ret %x", ""), "ret cannot be a pattern line");
  CHECK_HAS(mistakeIn("%r = and nsw %x, %y", "%r = %x"), "'nsw' is not a flag of and");
  CHECK_HAS(mistakeIn("%r = icmp less %x, %y", "%r = true"), "expected a predicate: eq, ne");
  CHECK_HAS(mistakeIn("%r = add %left, 1", "%r = %lift"), "replace[0]: '%lift' is not defined; did you mean '%left'?");
  CHECK_HAS(mistakeIn("%r = add %x, 1", "%s = add %r, 1"), "the root is what is being replaced");
  CHECK_HAS(mistakeIn("%r = add %x, 1", ""), "an empty replace erases the root");
  CHECK_HAS(mistakeIn("%t = add %x, 1', '%r = add %x, 2", "%r = %x"),
            "match[0]: nothing after this line uses its result");
  CHECK_HAS(mistakeIn("%r = add %t, 1', '%t = add %r, 2", "%r = %t"), "'%t' is already in use");
  CHECK_HAS(mistakeIn("%r = add %x, C1 + 1", "%r = %x"), "nothing gives 'C1' a value");
  CHECK_HAS(mistakeIn("%r = freeze %x", "%r = freeze %x"), "a freeze is never re-emitted");
  CHECK_HAS(mistakeIn("%r = fadd %x, 0", "%r = %x"), "expected a float such as 1.0");
  CHECK_HAS(mistakeIn("%r = add %x, 1", "%w = zext %x', '%r = trunc %w"), "replace[0]: cannot tell the type");
  CHECK_HAS(mistakeIn("%r = call @llvm.ctpp(%x)", "%r = %x"), "did you mean 'llvm.ctpop'?");
  CHECK_HAS(mistakeIn("%r = $op %x, 1", "%r = %x"), "no 'for' table has a column 'op'");
  CHECK_HAS(mistakeIn("%r = add %x, C", "%r = %x", ", 'where': 'C > 1'"), "where: a constant has no sign");
  CHECK_HAS(mistakeIn("%r = add %x, C", "%r = %x", ", 'where': 'C + 1'"), "expected a condition");
  CHECK_HAS(mistakeIn("%r = add %x, C", "%r = %x", ", 'where': 'isPowerOfTwo(C)'"), "did you mean 'isPowerOf2'?");
  CHECK_HAS(mistakeIn("%r = add %x, C", "%r = %x", ", 'where': 'host.uniform(%x)'"),
            "the host has registered no predicate 'uniform'");
  CHECK_HAS(mistakeIn("%r = add %x, C", "%r = %x", ", 'where': '" + std::string(100000, '(') + "'"),
            "nested more than 100 deep");
  CHECK_HAS(mistakeIn("%r = add %x, C", "%r = %x", ", 'declare': 'convergnt'"),
            "rules[0].declare: expected function attributes");
  CHECK_HAS(mistakeIn(json("{'name': 'w', 'kind': 'retype-web', 'from': 'T', 'to': 'U', 'pack': '%o = bitcast %in', "
                           "'unpack': '%o = bitcast %in'}")),
            "nothing gives 'U' a value");
}

} // namespace irrewrite::test

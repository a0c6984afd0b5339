// For libFuzzer: tools/sanitize fuzz. Whatever loads must also run, and leave valid IR.
// The input is a rule set, or with FUZZ_LANGUAGE set, the texts of one rule (see language-seeds.txt).

#include <irrewrite/config.h>

#include <cstdlib>

using namespace irrewrite;

namespace {

const char *const subject = R"(
@slot_a = external global i64
declare i32 @llvm.fshl.i32(i32, i32, i32)
declare float @llvm.fabs.f32(float)
declare i32 @shuffle.i32(i32, i32) convergent
define i32 @kernel(ptr %p, i32 %x, <4 x i8> %v, float %f, i1 %c, ptr addrspace(7) %b) {
entry:
  %array = alloca [4 x i32]
  %m = mul nsw i32 %x, 8
  %d = sdiv i32 %m, 4
  %q = getelementptr inbounds i32, ptr %array, i32 %d
  store i32 %x, ptr %q
  %l = load i32, ptr %p
  %s = call i32 @shuffle.i32(i32 %l, i32 %d)
  %t = trunc i32 %s to i3
  br i1 %c, label %then, label %join
then:
  %u = add i3 %t, 1
  %w = xor <4 x i8> %v, <i8 1, i8 1, i8 1, i8 1>
  %g = call float @llvm.fabs.f32(float %f)
  %h = fadd nnan float %g, 1.0
  store float %h, ptr %p
  store <4 x i8> %w, ptr addrspace(7) %b
  br label %join
join:
  %n = phi i3 [ %t, %entry ], [ %u, %then ]
  %e = icmp ult i3 %n, 2
  %k = select i1 %e, i1 %c, i1 false
  %z = zext i1 %k to i32
  %y = extractelement <4 x i8> %v, i32 %z
  %r = call i32 @llvm.fshl.i32(i32 %z, i32 %x, i32 3)
  %word = load i64, ptr @slot_a
  ret i32 %r
})";

/// Fields are separated by `#` and lines by `\`: match # where # replace # a derived type W. With two more fields,
/// `from` and `to`, those are a step of a web rule, and two more again are its pack and unpack.
std::string ruleSetOf(StringRef text) {
  SmallVector<StringRef, 8> fields;
  text.trim().split(fields, '#');
  bool isWeb = fields.size() > 4;
  fields.resize(8);
  auto lines = [](StringRef field) {
    Json list = Json::array();
    for (StringRef line : llvm::split(field, '\\'))
      if (!line.empty())
        list.push_back(line.str());
    return list;
  };
  Json rule{{"match", lines(fields[0])}, {"where", fields[1].str()}, {"replace", lines(fields[2])}};
  if (!fields[3].empty())
    rule["types"]["W"] = fields[3].str();
  if (isWeb)
    rule = {{fields[0].contains("icmp") ? "sinks" : "steps", Json::array({rule})},
            {"from", fields[4].str()},
            {"to", fields[5].str()},
            {"pack", lines(fields[6])},
            {"unpack", lines(fields[7])}};
  rule["name"] = "fuzzed";
  rule["kind"] = isWeb ? "retype-web" : "pattern";
  return Json{{"version", 1}, {"rules", Json::array({rule})}}.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const Registry registry = builtinKinds();
  StringRef text(reinterpret_cast<const char *>(data), size);
  // An include of a path could name any file on this machine.
  if (!std::getenv("FUZZ_LANGUAGE") && text.contains("include") &&
      (text.contains("\"/") || text.contains("..") || text.contains('\\')))
    return -1;
  Result<RuleSet> set = parseRuleSet(std::getenv("FUZZ_LANGUAGE") ? StringRef(ruleSetOf(text)) : text, registry);
  if (!set)
    return 0;
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  std::unique_ptr<Module> module = llvm::parseAssemblyString(subject, problem, context);
  RunOptions options;
  options.limit = 40;
  options.explain = true;
  describeRefusals(run(*set, *module, options), *module);
  if (Objection invalid = detail::checkValid(*module))
    llvm::report_fatal_error(StringRef(*invalid));
  return 0;
}

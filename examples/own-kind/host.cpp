// A host that registers its own kind and predicate, and loads JSON from a string.

#include "../standard_input.h"

#include <irrewrite/config.h>

using namespace irrewrite;

namespace {

struct FixedCallOptions {
  std::string callee;
  unsigned value = 0;
};

/// Replaces each call of a function by a number that the host knows.
class FixedCall final : public NodeRule<Instruction *> {
public:
  explicit FixedCall(const FixedCallOptions &options)
      : NodeRule(node::call(options.callee, {})), value(options.value) {}

  std::optional<Instruction *> plan(const Bindings &found, Context & /*context*/, StringRef &whyNot) const override {
    whyNot = "its result is not an i32";
    return found[pattern]->getType()->isIntegerTy(32) ? std::optional(cast<Instruction>(found[pattern])) : std::nullopt;
  }

  void apply(Instruction *&call, Rewriter &rewriter) const override {
    rewriter.replace(*call, rewriter.builder().getInt32(value));
  }

private:
  unsigned value;
};

const char *const json = R"json({"version": 1, "rules": [
  {"name": "wave-size", "kind": "fixed-call", "callee": "wave_size", "value": 64},
  {"name": "needless-broadcast", "kind": "pattern",
   "match": ["%r = call @broadcast(%x)"], "where": "host.uniform(%x)", "replace": ["%r = %x"]}]})json";

} // namespace

int main() {
  Registry registry = builtinKinds();
  registry.add(makeKind<FixedCall, FixedCallOptions>(
      "fixed-call", "Replaces calls of a function by a number.",
      {key("callee", &FixedCallOptions::callee, formats::text(), "The function's name.").required(),
       key("value", &FixedCallOptions::value, formats::integer(0, 1 << 20), "The number.")}));
  registry.addPredicate("uniform", [](ArrayRef<Value *> values, Context &) {
    return llvm::all_of(values, [](Value *value) {
      return isa<Constant>(value) || (isa<Argument>(value) && cast<Argument>(value)->hasInRegAttr());
    });
  });

  Result<RuleSet> rules = parseRuleSet(json, registry);
  if (!rules) {
    llvm::errs() << rules.error() << '\n';
    return 2;
  }
  return rewriteStandardInput([&](Module &module) { return run(*rules, module).succeeded(); });
}

// A web rule of your own: carry 64-bit integers as two 32-bit halves, for a target without 64-bit registers.
// The rule says what enters, steps and leaves. Phis, cycles, edges and order are the engine's business.

#include "../standard_input.h"

#include <irrewrite/irrewrite.h>

using namespace irrewrite;

namespace {

class Halves final : public Representation {
public:
  explicit Halves(llvm::LLVMContext &context) : pair(FixedVectorType::get(Type::getInt32Ty(context), 2)) {}

  Type *type(Instruction & /*merge*/) override { return pair; }

  Value *enter(Value &source, Rewriter &rewriter) override { return rewriter.builder().CreateBitCast(&source, pair); }

  Value *restore(Value &old, Value *const &halves, Rewriter &rewriter) override {
    return rewriter.builder().CreateBitCast(halves, old.getType());
  }

private:
  Type *pair;
};

class SplitWide final : public WebRule<> {
public:
  bool triggersOnType(Type &type, Context & /*context*/) const override { return type.isIntegerTy(64); }

  // Bitwise operations work on each half alone, so the default step, the same opcode in the new type, is right.
  bool through(const Instruction &instruction) const override {
    return isa<PHINode, SelectInst>(instruction) || instruction.isBitwiseLogicOp();
  }

  Objection sink(const Use &use) const override {
    if (isa<llvm::GetElementPtrInst>(use.getUser()))
      return "an index is better left whole";
    return std::nullopt;
  }

  void rewrite(const Web &web, std::monostate & /*details*/, Rewriter &rewriter) const override {
    Halves halves(rewriter.module().getContext());
    rebuild(web, halves, rewriter);
  }
};

} // namespace

int main() {
  return rewriteStandardInput([](Module &module) {
    Report report = run(RuleSet({makeRule<SplitWide>("halves")}), module);
    for (const RefusalText &refusal : describeRefusals(report, module))
      llvm::errs() << refusal.message() << '\n';
    return report.succeeded();
  });
}

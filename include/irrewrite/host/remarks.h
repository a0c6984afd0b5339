// Optimisation remarks: a rewrite is a passed one, a refusal a missed one, and a near miss an analysis.
#pragma once

#include "irrewrite/host/pass_interface.h"
#include "irrewrite/strategy/observer.h"
#include "irrewrite/strategy/run.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>

namespace irrewrite {

class Remarks final : public Observer {
public:
  explicit Remarks(llvm::LLVMContext &context) : context(context) {}

  bool areWanted() const {
    return context.getLLVMRemarkStreamer() || context.getDiagHandlerPtr()->isAnyRemarkEnabled(detail::passName);
  }
  bool wantsNearMisses() const { return context.getDiagHandlerPtr()->isAnalysisRemarkEnabled(detail::passName); }

  void afterRewrite(StringRef rule, const Changes &changes) override {
    for (Function *function : changes.functions)
      emit<llvm::OptimizationRemark>(rule, *function,
                                     changes.functions.size() == 1 ? changes.location : llvm::DebugLoc(),
                                     "rule " + detail::inQuotes(rule) + " applied in @" + function->getName().str());
  }

  void emitRefusals(const Report &report, const Module &module) {
    if (!areWanted())
      return;
    std::vector<RefusalText> texts = describeRefusals(report, module);
    auto text = texts.begin();
    for (const RefusalRecord &refusal : llvm::concat<const RefusalRecord>(report.refusals, report.nearMisses)) {
      const auto *at = dyn_cast_or_null<Instruction>(static_cast<Value *>(refusal.at));
      text->location.clear();
      if (auto *function = dyn_cast_or_null<Function>(static_cast<Value *>(refusal.function)))
        (this->*(refusal.isNearMiss ? &Remarks::emit<llvm::OptimizationRemarkAnalysis>
                                    : &Remarks::emit<llvm::OptimizationRemarkMissed>))(
            text->rule, *function, at ? at->getDebugLoc() : llvm::DebugLoc(), text->message());
      ++text;
    }
  }

private:
  template <class Remark>
  void emit(StringRef rule, Function &function, const llvm::DebugLoc &location, const std::string &message) {
    Remark remark(detail::passName, rule,
                  location ? llvm::DiagnosticLocation(location) : llvm::DiagnosticLocation(function.getSubprogram()),
                  &function.getEntryBlock());
    remark << message;
    context.diagnose(remark);
  }

  llvm::LLVMContext &context;
};

} // namespace irrewrite

// Whether an address comes to some kind of use: through GEPs, casts, merges and aggregates, into callees and back out
// of them.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/pattern/gep_chain.h"

#include <llvm/ADT/MapVector.h>

#include <functional>

namespace irrewrite::detail {

/// It remembers its answers, so keep one for as long as the module does not change.
class AddressFlow {
public:
  /// `isSought` is asked of each use that does more than pass the address on, of returns, and of calls of a
  /// function that the linker may replace.
  explicit AddressFlow(std::function<bool(const Use &)> isSought) : isSought(std::move(isSought)) {}

  bool reachesFrom(const Use &use) {
    bool found = false;
    return follow(use, [&](const Value &next) { found = found || reachesFrom(next); }) || found;
  }

  bool reachesFrom(const Value &address) {
    if (auto known = verdicts.find(&address); known != verdicts.end())
      return known->second;
    // Each value that is met, with the one that it was met from.
    llvm::SmallMapVector<const Value *, const Value *, 8> met;
    met.insert({&address, nullptr});
    for (size_t i = 0; i < met.size(); ++i) {
      const Value *current = met.begin()[i].first;
      auto isEnd = [&](const Use &use) {
        return follow(use, [&](const Value &next) { met.insert({&next, current}); });
      };
      if (verdicts.count(current) ? !verdicts[current] : llvm::none_of(current->uses(), isEnd))
        continue;
      for (; current; current = met.lookup(current))
        verdicts[current] = true;
      return true;
    }
    for (const Value *value : llvm::make_first_range(met))
      verdicts[value] = false;
    return false;
  }

private:
  /// Visits the values that `use` hands the address to, and returns whether it is itself what is sought.
  bool follow(const Use &use, function_ref<void(const Value &)> visit) {
    const llvm::User &user = *use.getUser();
    if (const Value *next = passesOn(user) ? static_cast<const Value *>(&user) : parameterOf(use)) {
      visit(*next);
      return isa<Argument>(next) && cast<Argument>(next)->getParent()->isInterposable() && isSought(use);
    }
    if (const auto *exit = dyn_cast<llvm::ReturnInst>(&user)) {
      for (const Use &callee : exit->getFunction()->uses())
        if (const CallBase *call = asDirectCall(callee))
          visit(*call);
      // It may come back from any indirect call, and from there go anywhere.
      return isAddressTaken(*exit->getFunction()) || isSought(use);
    }
    if (const auto *call = dyn_cast<CallBase>(&user); call && !call->getCalledFunction() && call->isArgOperand(&use))
      for (const Function *callee : indirectCallees(*call->getModule()))
        if (use.getOperandNo() < callee->arg_size())
          visit(*callee->getArg(use.getOperandNo()));
    return isSought(use);
  }

  static bool passesOn(const llvm::User &user) {
    return isPointerCast(user) || isa<llvm::GEPOperator, PHINode, SelectInst, llvm::FreezeInst, llvm::GlobalAlias,
                                      llvm::ConstantAggregate, llvm::InsertValueInst, llvm::ExtractValueInst,
                                      llvm::InsertElementInst, llvm::ExtractElementInst, llvm::ShuffleVectorInst>(user);
  }

  ArrayRef<const Function *> indirectCallees(const Module &module) {
    if (!addressTaken) {
      addressTaken.emplace();
      for (const Function &function : module)
        if (!function.isDeclaration() && isAddressTaken(function))
          addressTaken->push_back(&function);
    }
    return *addressTaken;
  }

  std::function<bool(const Use &)> isSought;
  DenseMap<const Value *, bool> verdicts;
  std::optional<std::vector<const Function *>> addressTaken;
};

} // namespace irrewrite::detail

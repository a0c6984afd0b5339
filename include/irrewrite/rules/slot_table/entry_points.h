// Which functions have the argument that leads to the table.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/rules/slot_table/options.h"

namespace irrewrite::detail::slot_table {

class EntryPoints {
public:
  EntryPoints(Module &module, const SlotTableOptions &options) : module(&module), options(&options) {
    for (const Function &function : module)
      if (!function.isDeclaration() && hasKernelConvention(function))
        kernels.insert(&function);
    for (const char *list : {"air.kernel", "air.vertex", "air.fragment", "nvvm.annotations"})
      if (const llvm::NamedMDNode *entries = module.getNamedMetadata(list))
        for (const llvm::MDNode *entry : entries->operands())
          addListed(*entry, /*needsMark=*/StringRef(list).starts_with("nvvm"));
  }

  bool hasBase(const Function &function) const {
    if (!options->base || !options->base->needsArgument())
      return true;
    if (!options->entryPoints.empty())
      return options->entryPoints.match(function.getName());
    return kernels.empty() ? !function.hasLocalLinkage() : kernels.count(&function) != 0;
  }

  /// Why an entry point that the module itself calls may not be handed the argument. The optimiser passes poison for
  /// one that its callee did not use. And an exported helper's first argument need not be the kernel's.
  Objection checkCalls(const Function &entry) const {
    if (!options->base->needsArgument())
      return std::nullopt;
    // The optimiser deletes an unused parameter of an internal function, and the next one takes its position.
    bool isInDoubt = (options->entryPoints.empty() && kernels.empty()) || entry.hasLocalLinkage();
    const Argument &wanted = *baseArgumentOf(entry);
    llvm::SmallSetVector<const Argument *, 8> receivers;
    receivers.insert(&wanted);
    bool getsPoison = false;
    bool getsOtherValue = false;
    for (size_t i = 0; i < receivers.size(); ++i)
      for (const CallBase *call : possibleCallsOf(*receivers[i]->getParent())) {
        const Value *passed = call->getArgOperand(receivers[i]->getArgNo());
        const Function &caller = *call->getFunction();
        const auto *forwarded = dyn_cast<Argument>(passed);
        getsPoison |= call->getCalledFunction() && isa<llvm::UndefValue>(passed);
        if (forwarded)
          receivers.insert(forwarded);
        bool handsOwnOn = forwarded && (!hasBase(caller) || forwarded == baseArgumentOf(caller));
        if (isInDoubt && !getsOtherValue && !handsOwnOn)
          getsOtherValue = runsBelowEntryWith(*wanted.getType(), caller);
      }
    if (!getsPoison && !getsOtherValue)
      return std::nullopt;
    return std::string("a call passes it ") + (getsPoison ? "poison" : "something other than its caller's own") +
           " as argument " + std::to_string(wanted.getArgNo()) + "; name only the kernels in entry_points";
  }

private:
  const Argument *baseArgumentOf(const Function &function) const {
    auto position = static_cast<unsigned>(options->base->root().number);
    return position < function.arg_size() ? function.getArg(position) : nullptr;
  }

  /// The direct calls, and if its address is taken, the indirect calls of its type.
  std::vector<const CallBase *> possibleCallsOf(const Function &function) const {
    std::vector<const CallBase *> calls;
    for (const Use &use : function.uses())
      if (const CallBase *call = asDirectCall(use))
        calls.push_back(call);
    if (isAddressTaken(function))
      llvm::append_range(calls, indirectCalls().lookup(function.getFunctionType()));
    return calls;
  }

  using CallsByType = DenseMap<const Type *, std::vector<const CallBase *>>;

  const CallsByType &indirectCalls() const {
    if (!knownIndirectCalls) {
      knownIndirectCalls.emplace();
      forEachIndirectCall(
          *module, [&](const CallBase &call) { (*knownIndirectCalls)[call.getFunctionType()].push_back(&call); });
    }
    return *knownIndirectCalls;
  }

  /// Whether `function` or one of its callers is an entry point whose own argument could serve as one of `type`. If
  /// not, it is the host's code, which makes the argument.
  bool runsBelowEntryWith(const Type &type, const Function &function) const {
    llvm::SmallSetVector<const Function *, 8> callers;
    callers.insert(&function);
    for (size_t i = 0; i < callers.size(); ++i) {
      const Argument *own = hasBase(*callers[i]) ? baseArgumentOf(*callers[i]) : nullptr;
      if (own && (own->getType() == &type || (own->getType()->isPointerTy() && type.isPointerTy())))
        return true;
      for (const CallBase *call : possibleCallsOf(*callers[i]))
        callers.insert(call->getFunction());
    }
    return false;
  }

  /// NVVM's list has other annotations too, and marks a kernel as `!{ptr @k, !"kernel", i32 1}`.
  void addListed(const llvm::MDNode &entry, bool needsMark) {
    auto isMark = [](const llvm::MDOperand &field) {
      return llvm::isa_and_nonnull<llvm::MDString>(field) && cast<llvm::MDString>(field)->getString() == "kernel";
    };
    if (entry.getNumOperands() == 0 || (needsMark && llvm::none_of(entry.operands(), isMark)))
      return;
    if (const auto *kernel = llvm::mdconst::dyn_extract_or_null<Function>(entry.getOperand(0)))
      kernels.insert(kernel);
  }

  Module *module;
  const SlotTableOptions *options;
  mutable std::optional<CallsByType> knownIndirectCalls;
  llvm::SmallPtrSet<const Function *, 8> kernels;
};

} // namespace irrewrite::detail::slot_table

// Which functions have the argument that leads to the table.
#pragma once

#include "irrewrite/pattern/call_graph.h"
#include "irrewrite/rules/slot_table/options.h"

namespace irrewrite {

class EntryPoints {
public:
  EntryPoints(const Module &module, const SlotTableOptions &options) : options(&options) {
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
    auto position = static_cast<unsigned>(options->base->root().number);
    bool isGuessed = options->entryPoints.empty() && kernels.empty();
    llvm::SmallSetVector<const Argument *, 8> receivers;
    receivers.insert(entry.getArg(position));
    bool getsPoison = false;
    bool getsOtherValue = false;
    for (size_t i = 0; i < receivers.size(); ++i)
      for (const Use &use : receivers[i]->getParent()->uses()) {
        const CallBase *call = asDirectCall(use);
        if (!call)
          continue;
        const Value *passed = call->getArgOperand(receivers[i]->getArgNo());
        const Function &caller = *call->getFunction();
        const Argument *own = hasBase(caller) && position < caller.arg_size() ? caller.getArg(position) : nullptr;
        getsPoison |= isa<llvm::UndefValue>(passed);
        getsOtherValue |= isGuessed && own && own != passed && own->getType() == passed->getType();
        if (const auto *forwarded = dyn_cast<Argument>(passed))
          receivers.insert(forwarded);
      }
    if (!getsPoison && !getsOtherValue)
      return std::nullopt;
    return std::string("a call passes it ") + (getsPoison ? "poison" : "something other than its caller's own") +
           " as argument " + std::to_string(position) + "; name only the kernels in entry_points";
  }

private:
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

  const SlotTableOptions *options;
  llvm::SmallPtrSet<const Function *, 8> kernels;
};

} // namespace irrewrite

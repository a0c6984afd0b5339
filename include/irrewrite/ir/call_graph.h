// Who calls whom.
#pragma once

#include "irrewrite/ir/instructions.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>

#include <deque>

namespace irrewrite::detail {

/// The call that `use` is the callee of, if it calls the function with its own type.
inline CallBase *asDirectCall(const Use &use) {
  auto *call = dyn_cast<CallBase>(use.getUser());
  return call && call->isCallee(&use) && call->getCalledFunction() ? call : nullptr;
}

/// The parameter that `use` is passed to, if the callee is defined here.
inline Argument *parameterOf(const Use &use) {
  auto *call = dyn_cast<CallBase>(use.getUser());
  Function *callee = call && call->isArgOperand(&use) ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && use.getOperandNo() < callee->arg_size()
             ? callee->getArg(use.getOperandNo())
             : nullptr;
}

/// Whether `function` may be reached other than by a direct call in its module or by its exported name.
inline bool isAddressTaken(const Function &function) {
  return function.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false, /*IgnoreAssumeLikeCalls=*/true,
                                  /*IgnoreLLVMUsed=*/true);
}

template <class Visit> void forEachIndirectCall(Module &module, Visit visit) {
  for (Function &function : module)
    forEachInstruction<CallBase>(function, [&](CallBase &call) {
      if (!call.getCalledFunction() && !call.isInlineAsm())
        visit(call);
    });
}

inline bool hasKernelConvention(const Function &function) {
  llvm::CallingConv::ID convention = function.getCallingConv();
  return convention == llvm::CallingConv::SPIR_KERNEL || convention == llvm::CallingConv::AMDGPU_KERNEL ||
         convention == llvm::CallingConv::PTX_Kernel;
}

/// Whether `target` is `start`, or can be reached from it by direct calls.
inline bool mayLeadTo(Function &start, const Function &target) {
  llvm::SmallSetVector<Function *, 8> reached;
  reached.insert(&start);
  for (size_t i = 0; i < reached.size() && reached[i] != &target; ++i)
    forEachInstruction<CallBase>(*reached[i], [&](CallBase &call) {
      if (Function *callee = call.getCalledFunction())
        reached.insert(callee);
    });
  return llvm::is_contained(reached, &target);
}

struct CallNode {
  Function *function;              ///< Null for the node that stands for every indirect call.
  std::vector<CallNode *> callees; ///< One for each call, in program order.
  bool isRecursive = false;
};

} // namespace irrewrite::detail

template <> struct llvm::GraphTraits<irrewrite::detail::CallNode *> {
  using NodeRef = irrewrite::detail::CallNode *;
  using ChildIteratorType = std::vector<NodeRef>::iterator;
  static NodeRef getEntryNode(NodeRef node) { return node; }
  // NOLINTBEGIN(readability-identifier-naming): LLVM's names.
  static ChildIteratorType child_begin(NodeRef node) { return node->callees.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->callees.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace irrewrite::detail {

/// The calls among the definitions that `includes`, if given, accepts. An indirect call may reach each whose address is
/// taken. Unlike llvm::CallGraph, it has no edges for what code outside the module may do.
class CallGraph {
public:
  CallGraph(Module &module, function_ref<bool(const Function &)> includes = nullptr) {
    CallNode root{nullptr, {&indirect}};
    for (Function &function : module)
      if (!function.isDeclaration() && (!includes || includes(function)))
        root.callees.push_back(byFunction[&function] = &nodes.emplace_back(CallNode{&function, {}}));
    for (CallNode &node : nodes) {
      if (isAddressTaken(*node.function))
        indirect.callees.push_back(&node);
      forEachInstruction<CallBase>(*node.function, [&](CallBase &call) {
        CallNode *callee = call.getCalledFunction() ? find(*call.getCalledFunction()) : &indirect;
        if (callee && !call.isInlineAsm())
          node.callees.push_back(callee);
      });
    }
    for (auto group = llvm::scc_begin(&root); !group.isAtEnd(); ++group) {
      if (group->front() == &root)
        continue;
      groups.push_back(*group);
      for (CallNode *node : *group)
        node->isRecursive = group.hasCycle();
    }
  }
  CallGraph(const CallGraph &) = delete;
  CallGraph &operator=(const CallGraph &) = delete;

  CallNode *find(const Function &function) const { return byFunction.lookup(&function); }

  /// Groups of functions that call each other, callees before their callers. `indirect` and all that it reaches lead.
  ArrayRef<std::vector<CallNode *>> calleesFirst() const { return groups; }

  CallNode indirect{nullptr, {}};

private:
  std::deque<CallNode> nodes;
  DenseMap<const Function *, CallNode *> byFunction;
  std::vector<std::vector<CallNode *>> groups;
};

} // namespace irrewrite::detail

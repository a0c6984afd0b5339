// The one type of each object, as the module stands.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/ir/type_text.h"
#include "irrewrite/memory/memory_use.h"
#include "irrewrite/rules/typed_access/merge_inputs.h"
#include "irrewrite/rules/typed_access/opencl.h"
#include "irrewrite/rules/typed_access/options.h"
#include "irrewrite/rules/typed_access/retyped_note.h"
#include "irrewrite/rules/typed_access/spirv.h"
#include "irrewrite/rules/typed_access/type_path.h"

#include <llvm/IR/InstIterator.h>

namespace irrewrite::detail::typed_access {

/// An address-space cast may stand between a path and a use that does not access it.
inline Value *withoutSpaceCast(Value *address) {
  return isa<llvm::AddrSpaceCastInst>(address) ? cast<Instruction>(address)->getOperand(0) : address;
}

class ObjectTypes {
public:
  /// Where an argument's type comes from, strongest first.
  enum class Source {
    Fixed,    ///< `argument_types`, or an attribute such as `byval`.
    Metadata, ///< Our own note or OpenCL's metadata. The type can change, and the host is then told.
    Inferred  ///< Its callers, or else its uses.
  };

  ObjectTypes(Module &module, const TypedAccessOptions &options) : module(module) {
    bool isAnyOpen = false;
    for (Function &function : module) {
      hasResources |= function.getName().starts_with("llvm.spv.resource.");
      if (!function.isDeclaration())
        for (Argument &argument : function.args())
          if (argument.getType()->isPointerTy())
            isAnyOpen |= !state(argument, options);
    }
    if (isAnyOpen)
      infer();
  }

  std::vector<Refusal> mistakes; ///< In the options.
  bool hasResources = false;     ///< The module reaches memory through SPIR-V's handles.

  /// A null type if `value` is no object, or an argument that nothing gives a type.
  Pointee of(const Value &value) const {
    if (Type *assigned = types.lookup(&value)) {
      const auto *argument = dyn_cast<Argument>(&value);
      return {assigned, argument && assigned != argument->getPointeeInMemoryValueType()};
    }
    if (const auto *variable = dyn_cast<AllocaInst>(&value))
      return {variable->getAllocatedType(), variable->isArrayAllocation()};
    if (const auto *global = dyn_cast<GlobalVariable>(&value))
      return {global->getValueType()};
    return {resourceElement(value), isa<Argument>(value)};
  }

  static bool isObject(const Value &value) {
    return isa<AllocaInst, GlobalVariable, Argument>(value) || resourceElement(value);
  }

  Source sourceOf(const Argument &argument) const {
    auto known = sources.find(&argument);
    return known == sources.end() ? Source::Inferred : known->second;
  }

  /// The name that the metadata gives an argument's type, if the module lacks that type.
  StringRef missingName(const Value &value) const { return missing.lookup(&value); }

  void assign(const Value &object, Type *type) {
    types[&object] = type;
    forgetMerges();
  }

  /// What `address` says that it points to, whether or not it is a legal path. A merge says what its first input does.
  Pointee claimed(Value &address) const {
    if (const auto *gep = dyn_cast<llvm::GetElementPtrInst>(&address))
      return {gep->getResultElementType()};
    if (!isa<PHINode, SelectInst>(address))
      return of(address);
    if (auto known = merges.find(&address); known != merges.end())
      return {known->second};
    // Whatever the merges on the way to that input say, they must agree with it to be legal.
    Type *found = nullptr;
    llvm::SmallSetVector<Value *, 8> seen;
    forEachMergeInput(address, seen, [&](Value &input) {
      found = isa<PHINode, SelectInst>(input) ? merges.lookup(&input) : claimed(input).type;
      return found != nullptr;
    });
    for (Value *merge : seen)
      merges[merge] = found;
    return {found};
  }

  const CallGraph &calls() {
    if (!graph)
      graph = std::make_unique<CallGraph>(module);
    return *graph;
  }

private:
  void forgetMerges() {
    if (!merges.empty())
      merges = DenseMap<const Value *, Type *>();
  }

  /// Returns whether that settles the argument's type.
  bool state(Argument &argument, const TypedAccessOptions &options) {
    Type *type = givenType(argument, options);
    type = type ? type : argument.getPointeeInMemoryValueType();
    Source source = type ? Source::Fixed : Source::Metadata;
    type = type ? type : notedType(argument);
    if (!type) {
      OpenClPointee openCl = openClPointee(argument);
      type = openCl.type;
      if (!type && !openCl.name.empty())
        missing[&argument] = openCl.name;
    }
    if (type) {
      types[&argument] = type;
      sources[&argument] = source;
    }
    return type != nullptr;
  }

  Type *givenType(const Argument &argument, const TypedAccessOptions &options) {
    for (const ArgumentTypes &given : options.argumentTypes) {
      auto text = given.types.find(argument.getArgNo());
      if (text == given.types.end() || !given.functions.match(argument.getParent()->getName()))
        continue;
      Result<Type *> parsed = parseTypeText(text->second, module);
      Objection objection = parsed ? checkLayout(*parsed) : parsed.error();
      if (!objection)
        return *parsed;
      mistakes.push_back({&argument, "argument_types: " + *objection});
    }
    return nullptr;
  }

  void infer() {
    std::vector<Use *> passed;
    for (const std::vector<CallNode *> &group : calls().calleesFirst())
      for (const CallNode *node : group)
        if (node->function)
          inferFromUses(*node->function, passed);
    llvm::SmallPtrSet<const Argument *, 8> called;
    for (Use *use : llvm::reverse(passed)) {
      Argument *parameter = parameterOf(*use);
      if (Type *type = claimed(*withoutSpaceCast(*use)).type;
          type && sourceOf(*parameter) == Source::Inferred && called.insert(parameter).second)
        types[parameter] = type;
    }
    forgetMerges();
  }

  /// The first use that shows a type gives it.
  void inferFromUses(Function &function, std::vector<Use *> &passed) {
    llvm::SmallSetVector<Value *, 8> seen;
    llvm::SmallPtrSet<const Value *, 8> typed;
    for (Instruction &instruction : llvm::instructions(function)) {
      if (!isa<llvm::GetElementPtrInst, CallBase>(instruction) && !instruction.mayReadOrWriteMemory())
        continue;
      for (Use &use : instruction.operands()) {
        Argument *parameter = use->getType()->isPointerTy() ? parameterOf(use) : nullptr;
        if (parameter)
          passed.push_back(&use);
        Value *address = parameter ? withoutSpaceCast(use) : use.get();
        if (!isa<Argument, PHINode, SelectInst>(address))
          continue;
        if (Type *shown = parameter ? types.lookup(parameter) : typeShownBy(use))
          forEachMergeInput(*address, seen, [&](Value &input) {
            if (isa<Argument>(input) && typed.insert(&input).second)
              takeFromUse(cast<Argument>(input), shown, instruction);
            return false;
          });
      }
    }
  }

  static Type *typeShownBy(const Use &use) {
    if (const auto *gep = dyn_cast<llvm::GetElementPtrInst>(use.getUser()))
      return use.getOperandNo() == 0 ? gep->getSourceElementType() : nullptr;
    return isAccessedThrough(use) && !isa<CallBase>(use.getUser()) ? accessedType(userOf(use)) : nullptr;
  }

  void takeFromUse(Argument &argument, Type *shown, Instruction &user) {
    Type *&type = types[&argument];
    if (!type)
      type = missing.count(&argument) && isa<LoadInst, StoreInst>(user)
                 ? naturallyAligned(shown, llvm::getLoadStoreAlignment(&user))
                 : shown;
  }

  Module &module;
  DenseMap<const Value *, Type *> types;
  DenseMap<const Value *, Source> sources;
  DenseMap<const Value *, StringRef> missing;
  mutable DenseMap<const Value *, Type *> merges;
  std::unique_ptr<CallGraph> graph;
};

} // namespace irrewrite::detail::typed_access

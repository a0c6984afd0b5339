// How a function obtains a value that the target provides, such as a table's address or a lane's number.
#pragma once

#include "irrewrite/ir/call_graph.h"
#include "irrewrite/ir/type_text.h"
#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite {

struct ValueSource {
  enum class Kind { Constant, Global, Argument, Call, Load };

  Kind kind = Kind::Constant;
  int64_t number = 0;    ///< The constant, the argument's position, or a load's offset in bytes.
  std::string name = {}; ///< Of the global or the callee.
  std::string type = {}; ///< Of a call or a load, or the pointer type of a global that has to be declared.
  std::shared_ptr<const ValueSource> address = {};

  static ValueSource constant(int64_t value) { return {Kind::Constant, value}; }
  static ValueSource global(std::string name, std::string type = "ptr") {
    return {Kind::Global, 0, std::move(name), std::move(type)};
  }
  static ValueSource argument(unsigned position) { return {Kind::Argument, position}; }
  static ValueSource call(std::string callee, std::string type) {
    return {Kind::Call, 0, std::move(callee), std::move(type)};
  }
  static ValueSource load(ValueSource address, int64_t offset, std::string type) {
    return {Kind::Load, offset, "", std::move(type), std::make_shared<const ValueSource>(std::move(address))};
  }

  /// The source that a chain of loads starts from.
  const ValueSource &root() const { return address ? address->root() : *this; }
  bool needsArgument() const { return root().kind == Kind::Argument; }

  /// Why `function` cannot obtain this as an address, if it cannot. An integer is an address in space 0.
  Objection checkAddress(Function &function) const {
    Result<Type *> found = typeIn(function);
    if (found && !(*found)->isIntOrPtrTy())
      return "it has the type " + toText(*found) + ", which is not an address";
    return found ? Objection() : found.error();
  }

  Objection checkInteger(Function &function) const {
    Result<Type *> found = typeIn(function);
    if (found && !(*found)->isIntegerTy())
      return "it has the type " + toText(*found) + ", which is not an integer";
    return found ? Objection() : found.error();
  }

  /// These emit a checked source at the builder's position.
  Value *emitAddress(Rewriter &rewriter) const {
    Value *value = emit(rewriter);
    return value->getType()->isPointerTy() ? value
                                           : rewriter.builder().CreateIntToPtr(value, rewriter.builder().getPtrTy());
  }

  Value *emitInteger(Type *wanted, Rewriter &rewriter) const {
    return rewriter.builder().CreateZExtOrTrunc(emit(rewriter), wanted);
  }

private:
  Result<Type *> typeIn(Function &function) const {
    const Module &module = *function.getParent();
    const llvm::GlobalValue *symbol = name.empty() ? nullptr : module.getNamedValue(name);
    if (kind == Kind::Constant)
      return Type::getInt64Ty(module.getContext());
    if (kind == Kind::Argument && static_cast<size_t>(number) >= function.arg_size())
      return Failure{"@" + function.getName().str() + " has no argument " + std::to_string(number)};
    if (kind == Kind::Argument)
      return function.getArg(number)->getType();
    if (kind == Kind::Global && symbol)
      return symbol->getType();
    if (Objection objection = address ? address->checkAddress(function) : std::nullopt)
      return Failure{*objection};
    Result<Type *> stated = detail::parseTypeText(type, module);
    if (stated && (kind == Kind::Global ? !(*stated)->isPointerTy() : !(*stated)->isIntOrPtrTy()))
      return Failure{"its type, " + type + ", is not a pointer" + (kind == Kind::Global ? "" : " or an integer")};
    if (!stated || !symbol)
      return stated;
    Function *callee = module.getFunction(name);
    if (!callee || callee->getFunctionType() != llvm::FunctionType::get(*stated, false))
      return Failure{"@" + name + " is not a function of the type " + type + " ()"};
    if (detail::mayLeadTo(*callee, function))
      return Failure{"@" + name + " is this function or calls it, so a call of it here would never end"};
    if (callee->isConvergent() && !detail::entryToken(function) &&
        (detail::usesConvergenceTokens(function) || detail::wouldLackToken(function)))
      return Failure{"@" + name + " is convergent, and there are convergence tokens but none for the function's entry"};
    return stated;
  }

  Value *emit(Rewriter &rewriter) const {
    Builder &builder = rewriter.builder();
    Function &function = *builder.GetInsertBlock()->getParent();
    Type *result = *typeIn(function);
    switch (kind) {
    case Kind::Constant:
      return ConstantInt::getSigned(result, number);
    case Kind::Argument:
      return function.getArg(number);
    case Kind::Global:
      return &rewriter.declareGlobal(name, result->getPointerAddressSpace());
    case Kind::Call: {
      Function *callee = &rewriter.declareFunction(name, llvm::FunctionType::get(result, /*isVarArg=*/false));
      SmallVector<llvm::OperandBundleDef, 1> bundles;
      if (Value *token = callee->isConvergent() ? detail::entryToken(function) : nullptr)
        bundles.emplace_back(detail::convergenceBundle, token);
      llvm::CallInst *made = builder.CreateCall(callee, {}, bundles);
      made->setCallingConv(callee->getCallingConv());
      return made;
    }
    case Kind::Load:
      break;
    }
    Value *from = address->emitAddress(rewriter);
    if (number)
      from = builder.CreateGEP(builder.getInt8Ty(), from, builder.getInt64(number));
    return builder.CreateAlignedLoad(result, from,
                                     llvm::commonAlignment(rewriter.layout().getABITypeAlign(result), number));
  }
};

} // namespace irrewrite

// A Program at one place in the IR. Matching fills in its values and types, and checks all that building relies on.
#pragma once

#include "irrewrite/language/concrete_domain.h"
#include "irrewrite/language/evaluator.h"
#include "irrewrite/language/float_modes.h"
#include "irrewrite/language/like.h"
#include "irrewrite/language/placement.h"
#include "irrewrite/language/reuse.h"
#include "irrewrite/language/well_typed.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

namespace irrewrite::detail::language {

/// The attributes in `text`, as they follow a declaration in LLVM IR.
inline Result<llvm::AttributeList> parseAttributes(const std::string &text, llvm::LLVMContext &context) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<Module> scratch = text.find_first_of("@!#\n") == std::string::npos
                                        ? llvm::parseAssemblyString("declare void @f() " + text, problem, context)
                                        : nullptr;
  if (!scratch)
    return Failure{"expected function attributes, such as \"convergent nounwind memory(none)\""};
  return scratch->getFunction("f")->getAttributes();
}

/// Each check says why there is no match, if there is none.
class Instance {
public:
  Instance(const Program &program, Context &context)
      : values(program.locals.size()), types(program.locals.size()), program(&program), context(&context) {}

  SmallVector<Value *, 12> values;
  SmallVector<Type *, 12> types;

  void bind(const Bindings &found) {
    for (LocalId local = 0; local < program->nodes.size(); ++local)
      if (program->nodes[local])
        types[local] = (values[local] = found[*program->nodes[local]])->getType();
  }

  /// Checks the types, the computed operands and the `where` of the match.
  Objection checkMatch() {
    ConcreteDomain domain(values, *context);
    Evaluator<ConcreteDomain> evaluator(domain, types, context->module());
    if (!evaluator.establish(program->matchTypes))
      return "its types are not the ones written";
    for (const Line &line : program->match) {
      for (const Operand &operand : line.operands)
        if (operand.expression && operand.expression->kind != Expression::Kind::Literal)
          if (const APInt &actual = *integerConstant(*values[operand.local]);
              evaluator.operand(*operand.expression, actual.getBitWidth()) != actual || evaluator.isDefined.isZero())
            return "a constant is not the value that its expression gives";
      if (!line.calleePrefix.empty() &&
          cast<CallBase>(values[line.result])->getCalledOperand()->getName() != calleeOf(line))
        return "the callee has another name";
    }
    for (const Condition &condition : program->conditions)
      if (evaluator.evaluate(condition.expression).isZero() || evaluator.isDefined.isZero())
        return condition.whyNot;
    return std::nullopt;
  }

  /// Types the replacement, makes its constants, and finds where it goes.
  Objection checkReplace() {
    ConcreteDomain domain(values, *context);
    Evaluator<ConcreteDomain> evaluator(domain, types, context->module());
    if (!evaluator.establish(program->replaceTypes))
      return "the replacement's types do not agree";
    for (const Line &line : program->replace) {
      for (const Operand &operand : line.operands) {
        if (operand.kind == Operand::Kind::Named)
          continue;
        values[operand.local] = constantFor(operand, evaluator);
        if (!values[operand.local])
          return "a constant of the replacement has no value, or does not fit its type";
      }
      if (!isValid(line))
        return "a line of the replacement is not valid for these types";
    }
    return program->match.empty() ? Objection() : checkEffects();
  }

  /// Builds the replacement at the builder's position, and returns its last line's value.
  Value *build(Rewriter &rewriter) {
    Instruction *here = &*rewriter.builder().GetInsertPoint();
    llvm::SmallBitVector mustFreeze(values.size());
    for (LocalId local : program->frozen)
      mustFreeze[local] = types[local]->isSized() && !compat::isKnownNotUndef(*values[local]);
    auto buildAll = [&](bool atEffect) {
      for (const Line &line : program->replace) {
        if (placement.isAtEffect(line) != atEffect)
          continue;
        for (const Operand &operand : line.operands)
          if (mustFreeze[operand.local]) {
            mustFreeze.reset(operand.local);
            frozen.emplace_back(operand.local, rewriter.freeze(values[operand.local]));
          }
        values[line.result] = buildLine(line, rewriter);
      }
    };
    if (!placement.atEffect.empty()) {
      rewriter.before(*placement.effect);
      buildAll(/*atEffect=*/true);
      rewriter.before(*here);
    }
    buildAll(/*atEffect=*/false);
    return program->replace.empty() ? nullptr : values[program->replace.back().result];
  }

  /// Builds the replacement, and erases what it stands for.
  void replaceRoot(Rewriter &rewriter) {
    auto &root = cast<Instruction>(*values[program->root()]);
    rewriter.before(root);
    Value *result = build(rewriter);
    dropUnwrittenFlags(*program, values, rewriter);
    if (program->match.back().hasResult && !root.getType()->isVoidTy())
      rewriter.replace(root, result);
    else
      rewriter.erase(root);
    if (!placement.atEffect.empty() && !isErased(*placement.effect) && placement.effect->mayHaveSideEffects())
      rewriter.erase(*placement.effect);
  }

private:
  std::string calleeOf(const Line &line) const {
    std::string name;
    for (const auto &[text, local] : line.calleePrefix)
      name += text + compat::typeSuffix(types[local], context->module());
    return name + line.operation.callee;
  }

  Operation operationOf(const Line &line) const {
    Operation operation = line.operation;
    if (!line.calleePrefix.empty())
      operation.callee = calleeOf(line);
    if (!operation.callee.empty())
      operation.fixedArguments = fixedArguments(line, operation.callee);
    operation.flags = flagsToWrite(line, [&](LocalId matched) {
      return isa<Instruction>(values[matched]) ? flagsOf(*cast<Instruction>(values[matched])) : 0;
    });
    return line.like && operation.opcode != Instruction::Call
               ? orderedLike(std::move(operation), cast<Instruction>(*values[*line.like]))
               : operation;
  }

  /// Nothing unless `callee` is variadic. A new one is if `...` passes it the arguments of one that is.
  std::optional<unsigned> fixedArguments(const Line &line, StringRef callee) const {
    if (const Function *known = context->module().getFunction(callee))
      return known->isVarArg() ? std::optional<unsigned>(known->arg_size()) : std::nullopt;
    for (const Line &matched : program->match)
      if (line.hasRest && matched.hasRest)
        if (llvm::FunctionType *old = cast<CallBase>(values[matched.result])->getFunctionType(); old->isVarArg())
          return line.operands.size() + std::max<size_t>(old->getNumParams(), matched.operands.size()) -
                 matched.operands.size();
    return std::nullopt;
  }

  /// The arguments that `...` stands for.
  SmallVector<Value *, 4> rest(const Line &line) const {
    SmallVector<Value *, 4> arguments;
    for (const Line &matched : program->match)
      if (line.hasRest && matched.hasRest)
        llvm::append_range(arguments,
                           llvm::drop_begin(cast<CallBase>(values[matched.result])->args(), matched.operands.size()));
    return arguments;
  }

  Constant *constantFor(const Operand &operand, Evaluator<ConcreteDomain> &evaluator) const {
    Type *type = types[operand.local];
    if (operand.kind == Operand::Kind::Float) {
      std::optional<llvm::APFloat> number = floatIn(type, operand.text);
      return number ? llvm::ConstantFP::get(type, *number) : nullptr;
    }
    if (!type->isSized() || (operand.expression && !type->isIntOrIntVectorTy()) ||
        (operand.kind == Operand::Kind::Zero && checkHasBits(type, context->layout()) && !type->isPtrOrPtrVectorTy()))
      return nullptr;
    if (operand.kind == Operand::Kind::Zero)
      return Constant::getNullValue(type);
    if (!operand.expression)
      return operand.kind == Operand::Kind::Poison ? PoisonValue::get(type) : llvm::UndefValue::get(type);
    APInt number = evaluator.operand(*operand.expression, type->getScalarSizeInBits());
    return evaluator.isDefined.isOne() ? ConstantInt::get(type, number) : nullptr;
  }

  SmallVector<Type *, 4> operandTypes(const Line &line) const {
    SmallVector<Type *, 4> operands;
    for (const Operand &operand : line.operands)
      operands.push_back(types[operand.local]);
    for (Value *argument : rest(line))
      operands.push_back(argument->getType());
    return operands;
  }

  llvm::AttributeList calleeAttributes(const Line &line) const {
    if (line.operation.intrinsic)
      return compat::intrinsicAttributes(line.operation.intrinsic,
                                         signatureOf(line.operation, operandTypes(line), types[line.result]));
    if (const Function *known = context->module().getFunction(calleeOf(line)))
      return known->getAttributes();
    return *parseAttributes(program->declare, context->module().getContext());
  }

  bool isValid(const Line &line) const {
    if (line.operation.opcode == 0)
      return true;
    Operation operation = operationOf(line);
    if (operation.ordering ? !isOrderingFor(operation.opcode, *operation.ordering)
                           : operation.opcode == Instruction::AtomicRMW || (operation.flags & Flag::Atomic))
      return false;
    if (!isWellTyped(operation, operandTypes(line), types[line.result], context->module()))
      return false;
    if (!operation.intrinsic)
      return true;
    SmallVector<Value *, 4> known;
    for (const Operand &operand : line.operands)
      known.push_back(values[operand.local]);
    llvm::append_range(known, rest(line));
    llvm::AttributeList attributes = calleeAttributes(line);
    for (unsigned i = 0; i < known.size(); ++i)
      if (attributes.hasParamAttr(i, llvm::Attribute::ImmArg) &&
          !llvm::isa_and_nonnull<ConstantInt, llvm::ConstantFP>(known[i]))
        return false;
    return true;
  }

  Objection checkEffects() {
    if (!program->match.back().hasResult && !values[program->root()]->use_empty())
      return "its result is used";
    SmallVector<Value *, 4> arguments;
    for (const Line &line : program->match) {
      auto *call = dyn_cast<CallBase>(values[line.result]);
      auto carriesBundles = [&](const Line &made) { return made.like == line.result; };
      if (call && call->hasOperandBundles() && !program->replace.empty() &&
          llvm::none_of(program->replace, carriesBundles))
        return "a call has operand bundles, which only like(...) carries";
      llvm::append_range(arguments, rest(line));
    }
    for (const Line &line : program->replace)
      if (Objection objection = line.operation.opcode == Instruction::Call ? checkBundles(line) : std::nullopt)
        return objection;
    if (Objection objection =
            checkFloatModes(*program, types, *cast<Instruction>(values[program->root()])->getFunction()))
      return objection;
    auto attributesOf = [&](const Line &line) { return calleeAttributes(line); };
    Placer placer(*program, values, arguments, attributesOf, *context);
    Objection objection = placer.place();
    placement = std::move(placer.placement);
    return objection;
  }

  /// In some places a call needs an operand bundle, which only `like` can give it.
  Objection checkBundles(const Line &call) const {
    auto inherits = [&](StringRef tag) {
      return call.like && cast<CallBase>(values[*call.like])->getOperandBundle(tag);
    };
    BasicBlock &block = *cast<Instruction>(values[program->root()])->getParent();
    Function &function = *block.getParent();
    if (!inherits(convergenceBundle) && declaresConvergenceTokens(context->module()) &&
        calleeAttributes(call).hasFnAttr(llvm::Attribute::Convergent) &&
        (usesConvergenceTokens(function) || wouldLackToken(function)))
      return "a new convergent call would have no token, in a function that uses them";
    if (!inherits("funclet") && !call.operation.intrinsic && function.hasPersonalityFn() &&
        mayBeInFunclet(block, context->dominators(function)))
      return "a new call would have no funclet bundle, in an exception handler that needs one";
    return std::nullopt;
  }

  Value *buildLine(const Line &line, Rewriter &rewriter) {
    SmallVector<Value *, 4> operands;
    for (const Operand &operand : line.operands) {
      const auto *safe = llvm::find_if(frozen, [&](const auto &entry) { return entry.first == operand.local; });
      operands.push_back(safe == frozen.end() ? values[operand.local] : safe->second);
    }
    if (line.operation.opcode == 0)
      return operands[0];
    llvm::append_range(operands, rest(line));
    Operation operation = operationOf(line);
    auto *model = line.like ? cast<Instruction>(values[*line.like]) : nullptr;
    SmallVector<llvm::OperandBundleDef, 1> bundles;
    if (auto *call = dyn_cast_or_null<CallBase>(model))
      call->getOperandBundlesAsDefs(bundles);
    else if (model && !operation.align)
      operation.align =
          alignmentLike(*operands[operation.opcode == Instruction::Store ? 1 : 0], *model, rewriter.layout());
    else if (operation.opcode == Instruction::AtomicRMW && !operation.align)
      operation.align = alignmentOfUpdate(*operands[0], types[line.result]);
    if (!operation.callee.empty() && !rewriter.module().getFunction(operation.callee))
      declareCallee(operation, operands, types[line.result], rewriter, calleeAttributes(line),
                    model ? cast<CallBase>(model)->getCallingConv() : llvm::CallingConv::ID{llvm::CallingConv::C});

    Value *made = emit(operation, operands, types[line.result], rewriter, bundles);
    if (model)
      finishLike(*cast<Instruction>(made), *model);
    if (isa<Instruction>(made) && !llvm::is_contained(operands, made))
      if (unsigned effects = effectsBeyond(*cast<Instruction>(made), placement.effect))
        rewriter.noteNewEffects(*cast<Instruction>(made)->getFunction(), effects);
    return made;
  }

  /// An atomic that is less aligned than its size becomes a library call, so a new one claims its size. That would be
  /// untrue where the matched access shows that the address may have less.
  Align alignmentOfUpdate(const Value &address, Type *type) const {
    Align natural(storeSize(type, context->layout()));
    Instruction *old = placement.effect;
    bool isSameAddress = old && isAccessOpcode(old->getOpcode()) && addressOperand(*old) == &address;
    return isSameAddress ? std::min(natural, accessAlign(*old)) : natural;
  }

  const Program *program;
  Context *context;
  Placement placement;
  SmallVector<std::pair<LocalId, Value *>, 2> frozen;
};

} // namespace irrewrite::detail::language

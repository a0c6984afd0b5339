// The `retype-web` kind: one more representation for `rebuild`, written as lines.
#pragma once

#include "irrewrite/language/instance.h"
#include "irrewrite/rewrite/rebuild.h"
#include "irrewrite/strategy/web_rule.h"

namespace irrewrite::detail::language {

struct WebProgram {
  /// From the old type, this finds the new one, unless `findsTypeAtBoundary`, and checks the `where`.
  Program types;
  Program pack, unpack;
  std::vector<Program> steps, sinks;
  std::vector<unsigned> through;
  bool needsFreeBoundary = false;
  bool findsTypeAtBoundary = false;

  /// The opcode of a `pack` or `unpack` that is a single cast of `%in`, or 0.
  static unsigned castOf(const Program &conversion) {
    const Line &line = conversion.replace.back();
    return conversion.replace.size() == 1 && Instruction::isCast(line.operation.opcode) &&
                   line.operands[0].local == conversion.input
               ? line.operation.opcode
               : 0;
  }

  /// Whether `opcode` on packed values gives exactly the packed result, whatever `pack` is.
  bool keepsPackedForm(unsigned opcode) const {
    unsigned cast = castOf(pack);
    return opcode == Instruction::PHI || opcode == Instruction::Select || cast == Instruction::BitCast ||
           (Instruction::isBitwiseLogicOp(opcode) && (cast == Instruction::ZExt || cast == Instruction::SExt));
  }
};

/// A step or a sink at its instruction. It knows its operands by position, since another rewrite may replace them.
struct WebInstance {
  const Program *program;
  Instance instance;
  SmallVector<std::pair<LocalId, unsigned>, 3> operandOf;
};

struct RetypePlan {
  Type *from = nullptr, *to = nullptr;
  std::optional<Instance> pack, unpack;
  DenseMap<const Instruction *, std::shared_ptr<WebInstance>> rewritten;
  bool isPackedForm = true; ///< Each new value is surely the pack of the old one, with no stray bits.
};

class RetypeWeb final : public WebRule<RetypePlan> {
public:
  explicit RetypeWeb(std::shared_ptr<const WebProgram> shared) : shared(std::move(shared)), program(*this->shared) {}

  bool triggersOnType(Type &type, Context &context) const override {
    return program.findsTypeAtBoundary ? type.isSingleValueType() : type.isSized() && newTypeFor(&type, context);
  }

  bool isSeed(const Value &value, Context &context) const override { return Shape(*this, context).isMember(value); }

  std::vector<Web> find(Function &function, ArrayRef<Value *> seeds, Context &context) const override {
    return findWebs(function, seeds, Shape(*this, context));
  }

  Match<RetypePlan> plan(const Web &web, Context &context) const override {
    Type *from = web.seed->getType();
    RetypePlan plan;
    plan.from = from;
    plan.to = program.findsTypeAtBoundary ? typeAtBoundary(web) : newTypeFor(from, context);
    if (!plan.to || plan.to == from || !typed(program.types, from, plan.to, context))
      return {};
    plan.pack = typed(program.pack, from, plan.to, context);
    plan.unpack = typed(program.unpack, from, plan.to, context);
    if (!plan.pack || !plan.unpack || plan.pack->checkReplace() || plan.unpack->checkReplace())
      return Refusal{web.seed, "pack or unpack is not valid from " + toText(from) + " to " + toText(plan.to)};
    for (const WebNode &member : web.members) {
      unsigned opcode = member.instruction->getOpcode();
      auto step = firstMatch(program.steps, *member.instruction, from, plan.to, context);
      plan.isPackedForm &=
          step ? WebProgram::castOf(program.pack) == Instruction::BitCast : program.keepsPackedForm(opcode);
      if (step)
        plan.rewritten[member.instruction] = step;
      else if (opcode != Instruction::PHI && opcode != Instruction::Select &&
               !isWellTyped({opcode}, {plan.to, plan.to}, plan.to, context.module()))
        return Refusal{member.instruction,
                       std::string(member.instruction->getOpcodeName()) + " does not work on " + toText(plan.to)};
    }
    for (const WebNode &sink : web.sinks)
      if (auto own = web.indexOf(sink.instruction)
                         ? nullptr
                         : firstMatch(program.sinks, *sink.instruction, from, plan.to, context))
        plan.rewritten[sink.instruction] = own;
    if (std::optional<Refusal> cost = program.needsFreeBoundary ? firstCost(web, plan) : std::nullopt)
      return *cost;
    return plan;
  }

  void rewrite(const Web &web, RetypePlan &plan, Rewriter &rewriter) const override {
    Retyped retyped(*this, plan);
    rebuild(web, retyped, rewriter);
  }

private:
  class Shape final : public WebShape {
  public:
    Shape(const RetypeWeb &rule, Context &context) : rule(rule), context(context) {}

    bool through(const Instruction &instruction) const override {
      Type *from = instruction.getType();
      bool isListed = llvm::is_contained(rule.program.through, instruction.getOpcode());
      if (isListed && !(isa<SelectInst>(instruction) && instruction.getOperand(0)->getType()->isVectorTy()))
        return true;
      Type *to = isListed || !rule.program.steps.empty() ? rule.newTypeFor(from, context) : nullptr;
      // A select by lanes needs the lanes to stay.
      if (to && isListed && llvm::CmpInst::makeCmpResultType(to) == instruction.getOperand(0)->getType())
        return true;
      // Matching reads its root and never changes it.
      return to && rule.firstMatch(rule.program.steps, const_cast<Instruction &>(instruction), from, to, context);
    }

  private:
    const RetypeWeb &rule;
    Context &context;
  };

  class Retyped final : public Representation {
  public:
    Retyped(const RetypeWeb &rule, RetypePlan &plan) : rule(rule), plan(plan) {}

    Type *type(Instruction & /*merge*/) override { return plan.to; }

    Value *enter(Value &source, Rewriter &rewriter) override {
      if (rule.entersFree(source, plan))
        return cast<Instruction>(source).getOperand(0);
      auto mergesLanes = [&](Type *type) {
        return type && type->isSingleValueType() && lanesOf(type) % lanesOf(plan.from) != 0;
      };
      bool merges = plan.from->isAggregateType() || llvm::any_of(rule.program.pack.replace, [&](const Line &line) {
                      return mergesLanes(plan.pack->types[line.result]);
                    });
      return convert(*plan.pack, rule.program.pack, merges ? rewriter.freeze(&source) : &source, rewriter);
    }

    Value *step(Instruction &member, ArrayRef<Value *> operands, Rewriter &rewriter) override {
      auto own = plan.rewritten.find(&member);
      if (own == plan.rewritten.end())
        return Representation::step(member, operands, rewriter);
      size_t next = 0;
      SmallVector<Value *, 3> byPosition;
      for (Use &use : member.operands())
        byPosition.push_back(use->getType() == plan.from ? operands[next++] : nullptr);
      return build(*own->second, member, byPosition, rewriter);
    }

    SinkOutcome leave(const WebNode &sink, ArrayRef<Value *> operands, Rewriter &rewriter) override {
      Instruction &user = *sink.instruction;
      if (auto own = plan.rewritten.find(&user); own != plan.rewritten.end()) {
        SmallVector<Value *, 3> byPosition(user.getNumOperands());
        for (size_t i = 0; i < operands.size(); ++i)
          byPosition[sink.operands[i]] = operands[i];
        return SinkOutcome::replaceWith(build(*own->second, user, byPosition, rewriter));
      }
      // Steps may leave stray bits, but often mask them away.
      bool isExact =
          plan.isPackedForm || (WebProgram::castOf(rule.program.pack) == Instruction::ZExt &&
                                llvm::computeKnownBits(operands[0], rewriter.layout()).countMaxActiveBits() <=
                                    plan.from->getScalarSizeInBits());
      auto *choice = dyn_cast<llvm::SwitchInst>(&user);
      if (!rule.wantsPacked(user, plan) || (!isExact && !choice))
        return SinkOutcome::restoreOperands();
      if (!choice)
        return SinkOutcome::replaceWith(operands[0]);
      for (auto arm : rewriter.modify(*choice).cases())
        arm.setValue(cast<ConstantInt>(enter(*arm.getCaseValue(), rewriter)));
      rewriter.setOperand(choice->getOperandUse(0),
                          isExact ? operands[0] : enter(*restore(user, operands[0], rewriter), rewriter));
      return SinkOutcome::keep();
    }

    Value *restore(Value & /*old*/, Value *const &packed, Rewriter &rewriter) override {
      return convert(*plan.unpack, rule.program.unpack, packed, rewriter);
    }

  private:
    static unsigned lanesOf(const Type *type) {
      return type->isVectorTy() ? cast<llvm::VectorType>(type)->getElementCount().getKnownMinValue() : 1;
    }

    static Value *convert(Instance instance, const Program &conversion, Value *input, Rewriter &rewriter) {
      instance.values[conversion.input] = input;
      return instance.build(rewriter);
    }

    /// An operand of the old type that is not in the web is packed on the spot.
    Value *build(WebInstance &own, Instruction &old, ArrayRef<Value *> packed, Rewriter &rewriter) {
      for (auto [local, position] : own.operandOf) {
        Value *operand = own.instance.values[local] = old.getOperand(position);
        for (auto [seen, view] : own.program->views) {
          if (seen != local)
            continue;
          Value *&inNewType = own.instance.values[view];
          inNewType = operand->getType() == plan.from ? packed[position] : operand;
          if (!inNewType)
            inNewType = enter(*operand, rewriter);
        }
      }
      return own.instance.build(rewriter);
    }

    const RetypeWeb &rule;
    RetypePlan &plan;
  };

  /// An instance of `part` whose match half holds for these types. A null `to` is for the instance to find.
  static std::optional<Instance> typed(const Program &part, Type *from, Type *to, Context &context) {
    Instance instance(part, context);
    instance.types[part.from] = from;
    instance.types[part.to] = to;
    return instance.checkMatch() ? std::nullopt : std::optional(std::move(instance));
  }

  Type *newTypeFor(Type *from, Context &context) const {
    auto [known, isNew] = context.state<DenseMap<Type *, Type *>>(this).try_emplace(from);
    if (std::optional<Instance> found =
            isNew && !program.findsTypeAtBoundary ? typed(program.types, from, nullptr, context) : std::nullopt)
      known->second = found->types[program.types.to];
    return known->second && known->second != from && known->second->isSized() ? known->second : nullptr;
  }

  /// The type that the first source is cast from, or else that the first sink casts to.
  Type *typeAtBoundary(const Web &web) const {
    auto isCast = [](const Value *value, const Program &conversion) {
      return isa<Instruction>(value) && cast<Instruction>(value)->getOpcode() == WebProgram::castOf(conversion);
    };
    for (Value *source : web.sources())
      if (isCast(source, program.unpack))
        return cast<Instruction>(source)->getOperand(0)->getType();
    return !web.sinks.empty() && isCast(web.sinks[0].instruction, program.pack) ? web.sinks[0].instruction->getType()
                                                                                : nullptr;
  }

  static std::shared_ptr<WebInstance> firstMatch(ArrayRef<Program> candidates, Instruction &root, Type *from, Type *to,
                                                 Context &context) {
    std::shared_ptr<WebInstance> found;
    for (const Program &candidate : candidates) {
      auto accepts = [&](const Bindings &bindings) {
        Instance instance(candidate, context);
        instance.bind(bindings);
        instance.types[candidate.from] = from;
        instance.types[candidate.to] = to;
        candidate.typeViews(instance.types);
        if (instance.checkMatch() || instance.checkReplace())
          return false;
        found = std::make_shared<WebInstance>(WebInstance{&candidate, std::move(instance), {}});
        for (const Operand &operand : candidate.match[0].operands)
          found->operandOf.emplace_back(
              operand.local, llvm::find(root.operands(), found->instance.values[operand.local])->getOperandNo());
        return true;
      };
      if (candidate.pattern().match(root, accepts))
        break;
    }
    return found;
  }

  /// An unpack that meets a pack cancels only if nothing is lost on the way: between bitcasts.
  bool entersFree(const Value &source, const RetypePlan &plan) const {
    return WebProgram::castOf(program.pack) == Instruction::BitCast &&
           WebProgram::castOf(program.unpack) == Instruction::BitCast && isa<llvm::BitCastInst>(source) &&
           cast<Instruction>(source).getOperand(0)->getType() == plan.to;
  }

  /// A sink that packs again, or a switch.
  bool wantsPacked(const Instruction &sink, const RetypePlan &plan) const {
    unsigned cast = WebProgram::castOf(program.pack);
    if (isa<llvm::SwitchInst>(sink))
      return cast == Instruction::ZExt || cast == Instruction::SExt;
    return sink.getOpcode() == cast && sink.getType() == plan.to;
  }

  std::optional<Refusal> firstCost(const Web &web, const RetypePlan &plan) const {
    for (const WebNode &member : web.members)
      for (Use &use : member.uses())
        if (!web.indexOf(use) && !isa<Constant>(use) && !entersFree(*use, plan))
          return Refusal{member.instruction, "the boundary is not free: an operand would have to be packed"};
    for (const WebNode &sink : web.sinks)
      if (!(plan.isPackedForm && wantsPacked(*sink.instruction, plan)) && !plan.rewritten.count(sink.instruction))
        return Refusal{sink.instruction, "the boundary is not free: its operand would have to be unpacked"};
    return std::nullopt;
  }

  std::shared_ptr<const WebProgram> shared;
  const WebProgram &program;
};

} // namespace irrewrite::detail::language

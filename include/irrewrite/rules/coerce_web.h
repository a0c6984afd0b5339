// coerce-web: carries vectors of small integers across blocks as machine words, not as a register for each lane.
//
//   %m = phi <4 x i8> [ %v, %a ], [ zeroinitializer, %b ]      %f = freeze <4 x i8> %v
//   store <4 x i8> %m, ptr %p                             =>   %w = bitcast <4 x i8> %f to i32
//                                                              %m = phi i32 [ %w, %a ], [ 0, %b ]
//                                                              store i32 %m, ptr %p
#pragma once

#include "irrewrite/ir/constants.h"
#include "irrewrite/ir/printing.h"
#include "irrewrite/memory/access.h"
#include "irrewrite/pattern/coercion_chain.h"
#include "irrewrite/rewrite/rebuild.h"
#include "irrewrite/rules/coerce_web/words.h"
#include "irrewrite/strategy/web_rule.h"

namespace irrewrite {

struct CoerceWebOptions {
  enum class When { Profitable, Always };

  std::vector<unsigned> elementBits = {8};
  unsigned wordBits = 32;
  When when = When::Profitable;
};

} // namespace irrewrite

namespace irrewrite::detail::coerce_web {

class CoerceWeb final : public WebRule<> {
public:
  explicit CoerceWeb(CoerceWebOptions options = {}) : options(std::move(options)) {}

  bool triggersOnType(Type &type, Context & /*context*/) const override {
    auto *vector = dyn_cast<FixedVectorType>(&type);
    return vector && vector->getElementType()->isIntegerTy() && type.getScalarSizeInBits() < options.wordBits &&
           llvm::is_contained(options.elementBits, type.getScalarSizeInBits()) &&
           type.getPrimitiveSizeInBits() < IntegerType::MAX_INT_BITS / 2;
  }

  bool isSeed(const Value &value, Context & /*context*/) const override {
    return (isa<PHINode, SelectInst>(value) && isMember(value)) || (owns(value) && isUsedAwayFromHome(value));
  }

  /// Work that treats each lane alike and alone can be done on the words.
  bool through(const Instruction &instruction) const override {
    if (isa<SelectInst>(instruction))
      return !instruction.getOperand(0)->getType()->isVectorTy();
    if (isa<PHINode, llvm::FreezeInst>(instruction) || instruction.isBitwiseLogicOp())
      return true;
    unsigned laneBits = instruction.getType()->getScalarSizeInBits();
    if (instruction.isLogicalShift()) {
      const APInt *amount = integerConstant(*instruction.getOperand(1));
      return amount && amount->ult(laneBits) && options.wordBits % laneBits == 0;
    }
    // Masking takes six operations a word, which pays from four lanes to a word.
    return isAddOrSub(instruction) && options.wordBits % laneBits == 0 && options.wordBits / laneBits >= 4 &&
           instruction.getType()->getPrimitiveSizeInBits() >= 4ULL * laneBits;
  }

  bool owns(const Value &source) const override { return !isa<llvm::CallBrInst>(source); }

  /// A use in the block that defines a source keeps the original vector, which is in registers there. A use in another
  /// block must read the words, or both forms would stay live.
  bool claims(const Use &use) const override { return isAwayFromHome(use); }

  Match<std::monostate> plan(const Web &web, Context &context) const override {
    Words words = wordsOf(web);
    bool needsOddInteger = words.hasPadding() && (words.bits % 8 != 0 || !isCommonWidth(words.bits / 8));
    if (needsOddInteger && compat::isSpir(context.module()))
      return Refusal{web.seed, "its lanes add up to " + toText(words.bareType()) + ", which SPIR-V lacks"};
    if (options.when == CoerceWebOptions::When::Always)
      return std::monostate();
    Cost cost = estimate(web);
    if (cost.packed < cost.unpacked)
      return std::monostate();
    return Refusal{web.seed, "packing does not pay: about " + std::to_string(cost.packed) + " operations against " +
                                 std::to_string(cost.unpacked)};
  }

  void rewrite(const Web &web, std::monostate & /*details*/, Rewriter &rewriter) const override {
    Packed packed(*this, wordsOf(web));
    rebuild(web, packed, rewriter);
  }

private:
  class Packed final : public Representation {
  public:
    Packed(const WebShape &shape, Words words) : shape(shape), words(words) {}

    Type *type(Instruction & /*merge*/) override { return words.type(); }

    Value *enter(Value &source, Rewriter &rewriter) override {
      if (isa<PoisonValue>(source))
        return PoisonValue::get(words.type());
      // An unpack meets this pack. Poison in a word was already poison in each of its lanes.
      CoercionChain chain = coercionChain(source, words.type());
      if (!words.hasPadding() && chain.origin->getType() == words.type() && chain.survivingBits == words.bits)
        return chain.origin;
      if (auto *load = dyn_cast<LoadInst>(&source); load && shouldLoadWords(*load))
        return words.pad(Access(*load).load(words.bareType(), rewriter), rewriter.builder());
      return words.pack(&source, rewriter);
    }

    Value *step(Instruction &member, ArrayRef<Value *> operands, Rewriter &rewriter) override {
      if (member.isLogicalShift())
        return words.shift(member.getOpcode() == Instruction::Shl, operands[0],
                           integerConstant(*member.getOperand(1))->getZExtValue(), rewriter.builder());
      if (!isAddOrSub(member))
        return Representation::step(member, operands, rewriter);
      Value *left = rewriter.freeze(operands[0]);
      Value *right = rewriter.freeze(operands[1]);
      return words.addOrSubtract(member.getOpcode() == Instruction::Sub, left, right, rewriter.builder());
    }

    SinkOutcome leave(const WebNode &sink, ArrayRef<Value *> operands, Rewriter &rewriter) override {
      if (!takesWords(*sink.instruction, words))
        return SinkOutcome::restoreOperands();
      Value *bare = words.unpad(operands[0], rewriter.builder());
      if (isa<llvm::BitCastInst>(sink.instruction))
        return SinkOutcome::replaceWith(rewriter.builder().CreateBitCast(bare, sink.instruction->getType()));
      Access(*sink.instruction).store(bare, rewriter);
      return SinkOutcome::erase();
    }

    Value *restore(Value & /*old*/, Value *const &packed, Rewriter &rewriter) override {
      return words.unpack(packed, rewriter.builder());
    }

    Value *debugValue(Instruction & /*member*/, Value *const &packed) override {
      return words.hasPadding() ? nullptr : packed;
    }

  private:
    /// Whether to load words, in place of loading the vector and packing it. A back end sinks a separate pack down to
    /// its uses, or folds it with an unpack, and then the lanes cross blocks after all. It cannot do so if the pack
    /// feeds only phis on the next edge. In all other cases the load itself must give words, provided that the web has
    /// all its uses. So must a narrow load that the hardware can extend to a word: a freeze in between prevents that.
    bool shouldLoadWords(const LoadInst &load) const {
      auto isPinned = [&](const Use &use) { return isa<PHINode>(use.getUser()) && blockOf(use) == load.getParent(); };
      auto isInWeb = [&](const Use &use) { return shape.continues(use) || shape.claims(use); };
      bool canExtend = words.bits < words.wordBits && llvm::isPowerOf2_32(words.bits);
      return load.isSimple() && words.bits % 8 == 0 && (canExtend || !llvm::all_of(load.uses(), isPinned)) &&
             llvm::all_of(load.uses(), isInWeb);
    }

    const WebShape &shape;
    Words words;
  };

  struct Cost {
    uint64_t packed = 0;
    uint64_t unpacked = 0;
  };

  /// Operations in either form. Memory and casts hold packed bytes; all other code works on single lanes.
  Cost estimate(const Web &web) const {
    Words words = wordsOf(web);
    uint64_t lanes = words.lanes->getNumElements();
    // Memory moves a last, partial word in power-of-two pieces, and these must be joined or cut as well.
    uint64_t joints = words.hasPadding() ? llvm::popcount(llvm::divideCeil(words.bits % words.wordBits, 8)) - 1 : 0;
    uint64_t conversion = lanes - std::min<uint64_t>(lanes, words.count);
    Cost cost;
    auto cross = [&](bool otherSideIsPacked) {
      cost.packed += otherSideIsPacked ? 2 * joints : conversion;
      cost.unpacked += otherSideIsPacked ? conversion - std::min(conversion, joints) : 0;
    };
    for (Value *source : web.sources())
      if (!isa<Constant>(source))
        cross(isa<LoadInst, llvm::BitCastInst>(source) || isKernelArgument(*source));
    for (const WebNode &member : web.members) {
      cost.unpacked += lanes;
      cost.packed += words.count * operationsPerWord(*member.instruction);
    }
    for (const WebNode &sink : web.sinks) {
      // Most operations can read a lane straight from its word.
      if (takesWords(*sink.instruction, words))
        cross(true);
      else
        cost.packed += isa<llvm::ExtractElementInst>(sink.instruction) ? 1 : conversion / 2;
    }
    return cost;
  }

  static uint64_t operationsPerWord(const Instruction &member) {
    if (isAddOrSub(member))
      return 6;
    return member.isShift() ? 2 : 1;
  }

  static bool isKernelArgument(const Value &value) {
    return isa<Argument>(value) && functionOf(value)->getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
  }

  static bool isAddOrSub(const Instruction &instruction) {
    return instruction.getOpcode() == Instruction::Add || instruction.getOpcode() == Instruction::Sub;
  }

  static bool takesWords(const Instruction &sink, const Words &words) {
    return isa<llvm::BitCastInst>(sink) || (isa<StoreInst>(sink) && words.bits % 8 == 0);
  }

  Words wordsOf(const Web &web) const { return {cast<FixedVectorType>(web.seed->getType()), options.wordBits}; }

  CoerceWebOptions options;
};

} // namespace irrewrite::detail::coerce_web

namespace irrewrite {

using detail::coerce_web::CoerceWeb;

} // namespace irrewrite

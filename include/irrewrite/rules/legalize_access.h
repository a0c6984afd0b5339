// legalize-access: any load, store or block operation, in types that a memory path can move.
//
//   %v = load i24, ptr addrspace(7) %p, align 4      %low = load i16, ptr addrspace(7) %p, align 4
//                                               =>   %at = getelementptr inbounds nuw i8, ptr addrspace(7) %p, i32 2
//                                                    %high = load i8, ptr addrspace(7) %at, align 2
#pragma once

#include "irrewrite/ir/type_text.h"
#include "irrewrite/memory/block_operation.h"
#include "irrewrite/strategy/rule.h"

#include <map>

namespace irrewrite {

struct LegalType {
  static constexpr const char *anyPointer = "ptr addrspace(*)";

  std::string type;
  unsigned minAlign = 1;
};

struct LegalizeAccessOptions {
  std::vector<unsigned> addressSpaces;
  std::vector<LegalType> legalTypes;
  unsigned unroll = 16;
  bool alignMerges = false; ///< Fields, or a memset's bytes, share only an access that is as aligned as it is wide.
};

} // namespace irrewrite

namespace irrewrite::detail::legalize_access {

struct LegalizePlan {
  Instruction *access;
  const Cover *cover = nullptr;
  /// The one user of a load, if it is a store that is split too: the pieces go straight to it.
  StoreInst *copy = nullptr;
  const Cover *copyCover = nullptr;
  BlockPlan block = {};
};

class LegalizeAccess final : public InstructionRule<LegalizePlan> {
public:
  explicit LegalizeAccess(LegalizeAccessOptions options) : options(std::move(options)) {}

  OnRefusal onRefusal() const override { return OnRefusal::Error; }

  std::vector<Trigger> triggers() const override {
    return {{Instruction::Load}, {Instruction::Store}, {Instruction::Call}};
  }

  Match<LegalizePlan> match(Instruction &root, Context &context) const override {
    if (isa<llvm::CallInst>(root))
      return matchBlockOperation(root, context);
    const Result<Cover> *cover = coverOf(root, context);
    if (!cover)
      return {};
    if (!*cover)
      return Refusal{&root, cover->error()};
    if (Objection objection = checkAddressCanChange(*addressOperand(root)))
      return Refusal{&root, *objection};
    LegalizePlan plan{&root, &**cover};
    auto *store = root.hasOneUse() ? dyn_cast<StoreInst>(root.user_back()) : nullptr;
    if (!store || store->getValueOperand() != &root || hasSpareBits(root.getType(), context.layout()) ||
        checkAddressCanChange(*store->getPointerOperand()))
      return plan;
    if (const Result<Cover> *second = coverOf(*store, context); second && *second) {
      plan.copy = store;
      plan.copyCover = &**second;
    }
    return plan;
  }

  void apply(LegalizePlan &plan, Rewriter &rewriter) const override {
    if (llvm::MemIntrinsic *operation = asBlockOperation(*plan.access))
      return expandBlockOperation(*operation, plan.block, rewriter);
    rewriter.before(*plan.access);
    Pieces bytes(rewriter);
    if (auto *store = dyn_cast<StoreInst>(plan.access)) {
      bytes.put(0, store->getValueOperand());
      Access(*store).store(*plan.cover, bytes, rewriter);
      return rewriter.erase(*store);
    }
    Access(*plan.access).load(*plan.cover, bytes, rewriter);
    if (!plan.copy)
      return rewriter.replace(*plan.access, bytes.get({0, plan.access->getType()}));
    rewriter.before(*plan.copy);
    Access(*plan.copy).store(*plan.copyCover, bytes, rewriter);
    rewriter.erase(*plan.copy);
    rewriter.erase(*plan.access);
  }

private:
  /// The options in one module's types.
  struct State {
    State(const LegalizeAccessOptions &options, const Module &module) {
      std::vector<AccessTypes::Entry> entries;
      for (const LegalType &legal : options.legalTypes) {
        Result<Type *> type = legal.type == LegalType::anyPointer ? nullptr : parseTypeText(legal.type, module);
        if (type)
          entries.push_back({*type, Align(llvm::PowerOf2Ceil(std::max(legal.minAlign, 1U)))});
        else
          mistake = type.error();
      }
      types.emplace(std::move(entries), module.getDataLayout(), options.alignMerges);
      memsetTypes.emplace(types->forSeparateBytes());
    }

    std::optional<AccessTypes> types, memsetTypes;
    Objection mistake;
    /// By type, alignment and atomicity. Nothing where the access is legal.
    std::map<std::tuple<Type *, uint64_t, bool>, std::optional<Result<Cover>>> covers;
  };

  State &stateOf(Context &context) const { return context.state<State>(this, options, context.module()); }

  bool isListed(const Value &pointer) const {
    return llvm::is_contained(options.addressSpaces, pointer.getType()->getPointerAddressSpace());
  }

  /// Null for an access that is legal, or not ours.
  const Result<Cover> *coverOf(Instruction &loadOrStore, Context &context) const {
    Use &address = addressOperand(loadOrStore);
    if (!isListed(*address))
      return nullptr;
    State &state = stateOf(context);
    auto [known, isNew] =
        state.covers.try_emplace({accessedType(loadOrStore), accessAlign(loadOrStore).value(), loadOrStore.isAtomic()});
    if (isNew)
      known->second = planCover(MemoryUse(address, context.layout()), state, context.layout());
    return known->second ? &*known->second : nullptr;
  }

  static std::optional<Result<Cover>> planCover(const MemoryUse &use, const State &state, const DataLayout &layout) {
    if (state.types->allows(use.type, use.align))
      return std::nullopt;
    if (Objection objection = state.mistake ? state.mistake : checkSplittable(use.type, layout))
      return Failure{*objection};
    if (use.isAtomic)
      return retypeAtomic(use.type, use.align, *state.types, layout);
    return state.types->cover(use.type, use.align);
  }

  /// An atomic cannot be split, so it needs one legal type of its own size:
  ///
  ///   store atomic <2 x half> %v, ptr %p      =>      store atomic i32 %bits, ptr %p
  static Result<Cover> retypeAtomic(Type *type, Align align, const AccessTypes &types, const DataLayout &layout) {
    if (!isPlainBits(type) && storeSize(type, layout) == storeSize(type->getScalarType(), layout) &&
        types.allows(type->getScalarType(), align))
      return Cover{{0, type->getScalarType()}};
    // A vector of legal pointers cannot be split here, so it moves as one word.
    bool movesAsWord = type->isVectorTy() && types.allows(type->getScalarType(), align) && !checkHasBits(type, layout);
    if (!isPlainBits(type) && !movesAsWord)
      return Failure{"pointers stay pointers, and " + toText(type) + " is not a legal type at this alignment"};
    for (const AccessTypes::Entry &entry : types.plainTypes())
      if ((entry.type->isIntegerTy() || entry.type->isFloatingPointTy()) && entry.minAlign <= align &&
          storeSize(entry.type, layout) == storeSize(type, layout))
        return Cover{{0, entry.type}};
    return Failure{"an atomic is never split, and no legal scalar has the size of " + toText(type) +
                   " at this alignment"};
  }

  Match<LegalizePlan> matchBlockOperation(Instruction &root, Context &context) const {
    if (!isa<llvm::AnyMemIntrinsic>(root))
      return {};
    // Only the sides in a listed address space limit the types.
    std::optional<Align> align;
    for (Use &operand : root.operands()) {
      MemoryUse side(operand, context.layout());
      if (!side.isAccess() || !isListed(*operand))
        continue;
      if (Objection objection = side.checkExpandable())
        return Refusal{&root, *objection};
      align = std::min(side.align, align.value_or(side.align));
    }
    if (!align)
      return {};
    const State &state = stateOf(context);
    const AccessTypes &types = isa<llvm::MemSetInst>(root) ? *state.memsetTypes : *state.types;
    Result<BlockPlan> block =
        planBlockOperation(*asBlockOperation(root), types, *align, options.unroll, context.layout());
    if (!block || state.mistake)
      return Refusal{&root, state.mistake.value_or(block.error())};
    if (Objection objection = block->chunk ? checkDirection(*asBlockOperation(root)) : std::nullopt)
      return Refusal{&root, *objection};
    return LegalizePlan{&root, nullptr, nullptr, nullptr, std::move(*block)};
  }

  LegalizeAccessOptions options;
};

} // namespace irrewrite::detail::legalize_access

namespace irrewrite {

using detail::legalize_access::LegalizeAccess;

} // namespace irrewrite

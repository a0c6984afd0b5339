// private-array in vector mode: the array becomes an SSA vector, and each address a lane.
#pragma once

#include "irrewrite/rules/private_array/candidates.h"
#include "irrewrite/rules/private_array/options.h"

namespace irrewrite {

struct VectorPlan {
  PrivateArray array;
  Type *lane;
};

class VectorArrays final : public FunctionRule<VectorPlan> {
public:
  explicit VectorArrays(const PrivateArrayOptions &options = {})
      : maxBytes(std::min(options.maxBytes.value_or(256), maxSplitBytes)) {}

  std::vector<Trigger> triggers() const override { return {{Instruction::Alloca}}; }

  Matches<VectorPlan> match(Function &function, ArrayRef<Value *> allocas, Context &context) const override {
    Matches<VectorPlan> matches;
    for (Match<PrivateArray> &found : PrivateArrayFinder(maxBytes, context.layout()).find(function, allocas))
      matches.push_back(found.plan ? plan(std::move(*found.plan), context.layout()) : std::move(*found.refusal));
    return matches;
  }

  bool isCurrent(const VectorPlan &planned) const override {
    return !isErased(*planned.array.variable) && planned.array.web.isCurrent();
  }

  void apply(VectorPlan &planned, Rewriter &rewriter) const override {
    const PrivateArray &array = planned.array;
    AddressFacts facts(array.web, rewriter.layout());
    Lanes lanes(planned, facts, rewriter);
    rebuild(array.web, lanes, rewriter);
    // The alloca itself holds the vector until it is promoted, so that its debug variable follows.
    array.variable->setAllocatedType(lanes.vectorType);
    rewriter.setOperand(array.variable->getOperandUse(0), rewriter.builder().getInt32(1));
    rewriter.promoteLater(*array.variable);
  }

private:
  class Lanes final : public Relocation, CellStorage {
  public:
    Lanes(const VectorPlan &planned, const AddressFacts &facts, Rewriter &rewriter)
        : Relocation(facts, planned.array.variable->getAlign(), planned.lane), CellStorage(rewriter),
          variable(*planned.array.variable), lane(planned.lane), laneBytes(storeSize(lane, layout)) {
      uint64_t count = llvm::divideCeil(planned.array.size, laneBytes);
      vectorType = count > 1 ? FixedVectorType::get(lane, count) : lane;
    }

    Type *vectorType;

  private:
    void read(const Span &span, Pieces &bytes) override {
      if (!span.offset.isConstant())
        return access(&CellStorage::read, span, bytes);
      auto begin = static_cast<uint64_t>(span.offset.constant);
      if (uint64_t size = storeSize(vectorType, layout); begin <= size - span.size)
        bytes.putRange(0 - begin, vector(), begin, begin + span.size);
    }

    void write(const Span &span, Pieces &bytes) override {
      if (span.size == storeSize(vectorType, layout))
        current = bytes.get({0, vectorType});
      else
        access(&CellStorage::write, span, bytes);
      if (span.size) {
        currentBlock = builder.GetInsertBlock();
        builder.CreateAlignedStore(current, &variable, variable.getAlign());
      }
    }

    void access(decltype(&CellStorage::read) how, const Span &span, Pieces &bytes) {
      Congruence known = congruenceOf(span.offset, layout).within(laneBytes, span.align);
      (this->*how)(withOneTerm(span.offset, known, builder), uniformCells(lane, known, span.size, layout), span.size,
                   bytes);
    }

    Value *load(const LinearOffset &at, const Cell & /*cell*/) override {
      Value *whole = vector();
      return vectorType == lane ? whole : builder.CreateExtractElement(whole, quotient(at, laneBytes, builder));
    }

    void store(const LinearOffset &at, const Cell & /*cell*/, Value *value) override {
      Value *whole = vector();
      current =
          vectorType == lane ? value : builder.CreateInsertElement(whole, value, quotient(at, laneBytes, builder));
    }

    bool holdsPoison() const override { return true; }

    /// Sinks come in program order, so within a block the last value is the current one.
    Value *vector() {
      if (std::exchange(currentBlock, builder.GetInsertBlock()) != builder.GetInsertBlock())
        current = builder.CreateAlignedLoad(vectorType, &variable, variable.getAlign());
      return current;
    }

    AllocaInst &variable;
    Type *lane;
    uint64_t laneBytes;
    Value *current = nullptr;
    BasicBlock *currentBlock = nullptr;
  };

  /// The scalar that all loads and stores are made of and aligned to, if there is one.
  static Type *accessedScalar(const PrivateArray &array, const DataLayout &layout) {
    Type *common = nullptr;
    for (const WebNode &sink : array.web.sinks) {
      if (!isa<LoadInst, StoreInst>(sink.instruction))
        continue;
      Type *scalar = commonScalar(accessedType(*sink.instruction));
      if (!scalar || (common && scalar != common) ||
          std::min(Access(*sink.instruction).align, array.variable->getAlign()) < storeSize(scalar, layout))
        return nullptr;
      common = scalar;
    }
    return common;
  }

  /// The lane is what the accesses are made of, else what the array is made of, else a word.
  static Match<VectorPlan> plan(PrivateArray array, const DataLayout &layout) {
    auto canBeLane = [&](Type *type, bool mayBePointer) {
      return type && (isPlainBits(type) || (type->isPointerTy() && mayBePointer)) &&
             layout.typeSizeEqualsStoreSize(type) && llvm::isPowerOf2_64(storeSize(type, layout));
    };
    Type *lane = accessedScalar(array, layout);
    if (canBeLane(lane, /*mayBePointer=*/true))
      return VectorPlan{std::move(array), lane};
    if (std::optional<Refusal> refusal = checkOpaqueValues(array, [](const Instruction &) { return false; }, layout))
      return *refusal;
    lane = commonScalar(array.variable->getAllocatedType());
    if (!canBeLane(lane, /*mayBePointer=*/false))
      lane = IntegerType::get(array.variable->getContext(), array.size > 2 ? 32 : array.size == 2 ? 16 : 8);
    return VectorPlan{std::move(array), lane};
  }

  uint64_t maxBytes;
};

} // namespace irrewrite

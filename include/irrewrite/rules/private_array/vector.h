// private-array in vector mode: the array becomes an SSA vector, and each address a lane.
#pragma once

#include "irrewrite/rewrite/variable.h"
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
    matches.reserve(allocas.size());
    for (Match<PrivateArray> &found : PrivateArrayFinder(maxBytes, context).find(function, allocas))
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
    rewriter.erase(*array.variable);
  }

private:
  class Lanes final : public Relocation, CellStorage {
  public:
    Lanes(const VectorPlan &planned, const AddressFacts &facts, Rewriter &rewriter)
        : Relocation(facts, planned.array.variable->getAlign(), planned.lane), CellStorage(rewriter),
          lane(planned.lane), laneBytes(storeSize(lane, layout)),
          vector(*planned.array.variable,
                 planned.array.size > laneBytes
                     ? FixedVectorType::get(lane, llvm::divideCeil(planned.array.size, laneBytes))
                     : lane,
                 rewriter) {}

  private:
    void read(const Span &span, Pieces &bytes) override {
      if (!span.offset.isConstant())
        return access(&CellStorage::read, span, bytes);
      auto begin = static_cast<uint64_t>(span.offset.constant);
      if (begin <= storeSize(vector.type, layout) - span.size)
        bytes.putRange(0 - begin, vector.read(), begin, begin + span.size);
    }

    void write(const Span &span, Pieces &bytes) override {
      if (span.size == storeSize(vector.type, layout))
        vector.write(bytes.get({0, vector.type}));
      else
        access(&CellStorage::write, span, bytes);
      vector.show();
    }

    void forgetContents() override { vector.write(llvm::UndefValue::get(vector.type)); }
    void finish(Rewriter & /*rewriter*/) override { vector.finish(); }

    void access(decltype(&CellStorage::read) how, const Span &span, Pieces &bytes) {
      Congruence known = congruenceOf(span.offset, laneBytes, span.align, layout);
      (this->*how)(withOneTerm(span.offset, known, builder), uniformCells(lane, known, span.size, layout), span.size,
                   bytes);
    }

    Value *load(const LinearOffset &at, const Cell & /*cell*/) override {
      Value *whole = vector.read();
      return vector.type == lane ? whole : builder.CreateExtractElement(whole, quotient(at, laneBytes, builder));
    }

    void store(const LinearOffset &at, const Cell & /*cell*/, Value *value) override {
      if (vector.type != lane) {
        Value *whole = vector.read();
        value = builder.CreateInsertElement(whole, value, quotient(at, laneBytes, builder));
      }
      vector.write(value);
    }

    bool holdsPoison() const override { return true; }

    Type *lane;
    uint64_t laneBytes;
    SsaVariable vector;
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

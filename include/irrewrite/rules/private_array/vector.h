// private-array in vector mode: the array becomes an SSA vector, and each address a lane.
#pragma once

#include "irrewrite/rewrite/variable.h"
#include "irrewrite/rules/private_array/candidates.h"
#include "irrewrite/rules/private_array/options.h"
#include "irrewrite/strategy/web_rule.h"

namespace irrewrite {

/// The plan for an array is the type of its lanes.
class VectorArrays final : public WebRule<Type *> {
public:
  explicit VectorArrays(const PrivateArrayOptions &options = {})
      : maxBytes(std::min(options.maxBytes.value_or(256), maxSplitBytes)) {}

  std::vector<Trigger> triggers() const override { return {{Instruction::Alloca}}; }
  bool isSeed(const Value & /*array*/, Context & /*context*/) const override { return true; }

  std::vector<Web> find(Function &function, ArrayRef<Value *> allocas, Context &context) const override {
    return PrivateArrays(maxBytes, context.layout()).find(function, allocas);
  }

  /// The lane is what the accesses are made of, else what the array is made of, else a word.
  Match<Type *> plan(const Web &web, Context &context) const override {
    const DataLayout &layout = context.layout();
    if (std::optional<Refusal> refusal = PrivateArrays(maxBytes, layout).check(web))
      return std::move(*refusal);
    if (Type *scalar = accessedScalar(web, layout); canBeLane(scalar, layout))
      return scalar;
    if (std::optional<Refusal> refusal = checkOpaqueValues(web, layout))
      return std::move(*refusal);
    if (Type *scalar = commonScalar(arrayOf(web).getAllocatedType()); canBeLane(scalar, layout) && isPlainBits(scalar))
      return scalar;
    uint64_t size = arraySize(arrayOf(web), layout);
    return IntegerType::get(web.seed->getContext(), size > 2 ? 32 : size == 2 ? 16 : 8);
  }

  void rewrite(const Web &web, Type *&lane, Rewriter &rewriter) const override {
    AddressFacts facts(web, rewriter.layout());
    Lanes lanes(arrayOf(web), lane, facts, rewriter);
    rebuild(web, lanes, rewriter);
    rewriter.erase(arrayOf(web));
  }

private:
  class Lanes final : public Relocation, CellStorage {
  public:
    Lanes(AllocaInst &array, Type *lane, const AddressFacts &facts, Rewriter &rewriter)
        : Relocation(facts, array.getAlign(), lane), CellStorage(rewriter), lane(lane),
          laneBytes(storeSize(lane, layout)),
          count(std::max<uint64_t>(llvm::divideCeil(arraySize(array, layout), laneBytes), 1)),
          vector(array, count > 1 ? FixedVectorType::get(lane, count) : lane, rewriter) {}

  private:
    void read(const Span &span, Pieces &bytes) override {
      if (!span.offset.isConstant())
        return access(&CellStorage::read, span, bytes);
      auto begin = static_cast<uint64_t>(span.offset.constant);
      if (begin <= count * laneBytes - span.size)
        bytes.putRange(0 - begin, vector.read(), begin, begin + span.size);
    }

    void write(const Span &span, Pieces &bytes) override {
      if (span.size == count * laneBytes)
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
        Value *index = quotient(at, laneBytes, builder);
        // Each constant on the way to a long vector would be a copy of the whole.
        value = count <= 64 ? builder.CreateInsertElement(whole, value, index)
                            : builder.Insert(llvm::InsertElementInst::Create(whole, value, index));
      }
      vector.write(value);
    }

    bool holdsPoison() const override { return true; }

    Type *lane;
    uint64_t laneBytes, count;
    SsaVariable vector;
  };

  /// The scalar that all loads and stores are made of and aligned to, if there is one.
  static Type *accessedScalar(const Web &web, const DataLayout &layout) {
    Type *common = nullptr;
    for (const WebNode &sink : web.sinks) {
      if (!isa<LoadInst, StoreInst>(sink.instruction))
        continue;
      Type *scalar = commonScalar(accessedType(*sink.instruction));
      if (!scalar || (common && scalar != common) ||
          std::min(accessAlign(*sink.instruction), arrayOf(web).getAlign()) < storeSize(scalar, layout))
        return nullptr;
      common = scalar;
    }
    return common;
  }

  static bool canBeLane(Type *type, const DataLayout &layout) {
    return type && (isPlainBits(type) || type->isPointerTy()) && layout.typeSizeEqualsStoreSize(type) &&
           llvm::isPowerOf2_64(storeSize(type, layout));
  }

  uint64_t maxBytes;
};

} // namespace irrewrite

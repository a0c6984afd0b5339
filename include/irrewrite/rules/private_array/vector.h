// private-array in vector mode: the array becomes an SSA vector, and each address a lane.
#pragma once

#include "irrewrite/memory/cells.h"
#include "irrewrite/rules/private_array/array_uses.h"
#include "irrewrite/rules/private_array/debug_values.h"
#include "irrewrite/rules/private_array/options.h"
#include "irrewrite/rules/private_array/ssa_variable.h"
#include "irrewrite/strategy/web_rule.h"

namespace irrewrite::detail::private_array {

/// What an array becomes. One lane is a scalar.
struct VectorPlan {
  Type *lane;
  uint64_t count;
};

/// An access that is not exactly one lane goes through `CellStorage`, with the lanes as cells:
///
///   store i8 %b, ptr %p      =>      %old = extractelement <4 x i32> %v, i64 %offset / 4
///                                    %new = insertelement %v, (%old with the byte at %offset % 4 replaced), ...
class VectorArrays final : public WebRule<VectorPlan, StorageShape> {
public:
  explicit VectorArrays(const PrivateArrayOptions &options = {})
      : maxBytes(std::min(options.maxBytes.value_or(256), maxSplitBytes)), laneCounts(options.laneCounts) {}

  std::vector<Trigger> triggers() const override { return {{Instruction::Alloca}}; }
  bool isSeed(const Value & /*array*/, Context & /*context*/) const override { return true; }

  std::vector<Web> find(Function &function, ArrayRef<Value *> allocas, Context & /*context*/) const override {
    return findArrays(function, allocas, maxBytes, *this);
  }

  Match<VectorPlan> plan(const Web &web, Context &context) const override {
    const DataLayout &layout = context.layout();
    if (std::optional<Refusal> refusal = checkOneObject(web, layout))
      return std::move(*refusal);
    const Target &target = context.state<Target>(this, laneCounts, context.module());
    uint64_t size = allocaSize(arrayOf(web), layout);
    ArrayUses uses(web, layout);
    Type *lane = accessedScalar(uses, layout);
    if (!canBeLane(lane, layout))
      lane = nullptr;
    else if (lane->isPointerTy() && !target.hasPointerVectors && size > storeSize(lane, layout))
      lane = layout.getIntPtrType(lane);
    bool keepsPointers = lane && lane->isPointerTy();
    if (std::optional<Refusal> refusal = keepsPointers ? uses.checkOpaqueBlocks(lane) : uses.checkOpaqueValues())
      return std::move(*refusal);
    lane = lane ? lane : plainLane(arrayOf(web), layout);
    uint64_t needed = std::max<uint64_t>(llvm::divideCeil(size, storeSize(lane, layout)), 1);
    if (std::optional<uint64_t> count = target.lanesFor(needed))
      return VectorPlan{lane, *count};
    return Refusal{web.seed, "it needs " + std::to_string(needed) + " lanes of " + toText(lane) +
                                 ", and lane_counts has no vector so long"};
  }

  void rewrite(const Web &web, VectorPlan &planned, Rewriter &rewriter) const override {
    AddressFacts facts(web, rewriter.layout());
    Lanes lanes(arrayOf(web), planned, facts, rewriter);
    rebuild(web, lanes, rewriter);
    rewriter.erase(arrayOf(web));
  }

private:
  /// The vectors that the module's target has.
  struct Target {
    Target(std::optional<std::vector<unsigned>> stated, const Module &module)
        : counts(std::move(stated)), hasPointerVectors(!compat::isSpir(module)) {
      if (counts || !compat::isSpir(module))
        return;
      counts.emplace(commonLaneCounts.begin(), commonLaneCounts.end());
      if (llvm::Triple(module.getTargetTriple()).getOSName().starts_with("vulkan"))
        llvm::erase_if(*counts, [](unsigned count) { return count > 4; });
    }

    /// The shortest length that holds `needed` lanes.
    std::optional<uint64_t> lanesFor(uint64_t needed) const {
      if (!counts || needed == 1)
        return needed;
      std::optional<uint64_t> shortest;
      for (uint64_t count : *counts)
        if (count >= needed)
          shortest = std::min(count, shortest.value_or(count));
      return shortest;
    }

    std::optional<std::vector<unsigned>> counts; ///< Unset for any.
    bool hasPointerVectors;
  };

  class Lanes final : public Storage, CellStorage {
  public:
    Lanes(AllocaInst &array, VectorPlan planned, const AddressFacts &facts, Rewriter &rewriter)
        : Storage(facts, array.getAlign(), planned.lane), CellStorage(rewriter), lane(planned.lane),
          laneBytes(storeSize(lane, layout)), count(planned.count),
          vector(array, count > 1 ? FixedVectorType::get(lane, count) : lane, rewriter), debugValues(array) {}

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
      else if (isOneKnownLane(span))
        store(span.offset, {0, lane}, bytes.get({0, lane}));
      else
        access(&CellStorage::write, span, bytes);
      debugValues.afterWrite(span.use.user(), vector.read(), rewriter);
    }

    /// This is the commonest store, and it needs none of the work for cells. A lane's size is a power of two.
    bool isOneKnownLane(const Span &span) const {
      return span.offset.isConstant() && span.size == laneBytes && (span.offset.constant & (laneBytes - 1)) == 0;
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

    Value *offsetInCell(const LinearOffset &at, const Cell & /*cell*/) override {
      return remainder(at, laneBytes, builder);
    }

    Type *lane;
    uint64_t laneBytes, count;
    SsaVariable vector;
    DebugValues debugValues;
  };

  /// The scalar that all loads and stores are made of and aligned to, if there is one.
  static Type *accessedScalar(const ArrayUses &uses, const DataLayout &layout) {
    Type *common = nullptr;
    for (const MemoryUse &use : uses.accesses) {
      Type *scalar = commonScalar(use.type);
      if (!scalar || (common && scalar != common) || uses.alignmentOf(use) < storeSize(scalar, layout))
        return nullptr;
      common = scalar;
    }
    return common;
  }

  /// Where the accesses agree on no lane, it is what the array is made of, or else a word.
  static Type *plainLane(const AllocaInst &array, const DataLayout &layout) {
    if (Type *scalar = commonScalar(array.getAllocatedType()); canBeLane(scalar, layout) && isPlainBits(scalar))
      return scalar;
    uint64_t size = allocaSize(array, layout);
    return IntegerType::get(array.getContext(), size > 2 ? 32 : 8 * std::max<uint64_t>(size, 1));
  }

  static bool canBeLane(Type *type, const DataLayout &layout) {
    return type && (isPlainBits(type) || type->isPointerTy()) && layout.typeSizeEqualsStoreSize(type) &&
           llvm::isPowerOf2_64(storeSize(type, layout));
  }

  uint64_t maxBytes;
  std::optional<std::vector<unsigned>> laneCounts;
};

} // namespace irrewrite::detail::private_array

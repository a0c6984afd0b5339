// private-array in transposed mode: the array moves to scratch memory, where the lanes' chunks alternate.
// Byte `o` of lane `L` of `W`, with chunk `C`, is at `base + W * start + (o / C) * C * W + L * C + o % C`.
#pragma once

#include "irrewrite/rewrite/attributes.h"
#include "irrewrite/rules/private_array/candidates.h"
#include "irrewrite/rules/private_array/options.h"

namespace irrewrite {

/// What the arrays of one run share.
struct ScratchState {
  /// The module notes how much of each lane's frame is taken, so that a later run stays clear of it.
  static constexpr const char *noteName = "irrewrite.scratch";

  explicit ScratchState(const Module &module) {
    if (const llvm::NamedMDNode *notes = module.getNamedMetadata(noteName))
      for (const llvm::MDNode *note : notes->operands())
        if (const auto *bytes =
                note->getNumOperands() ? llvm::mdconst::dyn_extract_or_null<ConstantInt>(note->getOperand(0)) : nullptr)
          bytesPerLane = std::max(bytesPerLane, bytes->getLimitedValue());
  }

  void take(uint64_t end, Rewriter &rewriter) {
    bytesPerLane = std::max(bytesPerLane, end);
    llvm::NamedMDNode *notes = rewriter.module().getOrInsertNamedMetadata(noteName);
    notes->clearOperands();
    notes->addOperand(llvm::MDNode::get(rewriter.module().getContext(),
                                        llvm::ConstantAsMetadata::get(rewriter.builder().getInt64(bytesPerLane))));
  }

  /// A function's value sources, emitted once. They go again if no access uses them.
  struct Lane {
    llvm::WeakVH firstChunk, rowBytes;

    bool exists() const {
      return llvm::all_of(std::array<Value *, 2>{firstChunk, rowBytes}, [](Value *value) {
        return value && !(isa<Instruction>(value) && isErased(*cast<Instruction>(value)));
      });
    }
  };

  uint64_t bytesPerLane = 0;
  DenseMap<const AllocaInst *, uint64_t> starts; ///< Of the arrays that are planned and not yet moved.
  DenseMap<const Function *, Lane> lanes;
  AttributeRepair attributes;
};

struct TransposedPlan {
  PrivateArray array;
  ScratchState *state;
};

class TransposedArrays final : public ModuleRule<TransposedPlan> {
public:
  explicit TransposedArrays(PrivateArrayOptions options)
      : options(std::move(options)), chunk(std::max(this->options.chunkBytes, 1U)) {}

  Matches<TransposedPlan> match(Module &module, ArrayRef<Function *> functions, Context &context) const override {
    PrivateArrayFinder finder(options.maxBytes.value_or(maxPrivateArrayBytes), context);
    ScratchState &state = stateOf(context);
    std::optional<CallGraph> calls;
    Matches<TransposedPlan> matches;
    for (Function *function : functions) {
      std::vector<Value *> allocas = instructionsOfKind<AllocaInst>(*function);
      if (allocas.empty())
        continue;
      if (!calls)
        calls.emplace(module, [](const Function &) { return true; });
      Objection unfit = check(*calls->find(*function));
      for (Match<PrivateArray> &found : finder.find(*function, allocas)) {
        if (found.plan)
          found.refusal =
              unfit ? Refusal{found.plan->variable, *unfit}
                    : checkOpaqueValues(
                          *found.plan,
                          [&](Instruction &access) { return fitsOneChunk(access, *found.plan, context.layout()); },
                          context.layout());
        matches.push_back(found.refusal ? Match<TransposedPlan>(*found.refusal)
                                        : TransposedPlan{std::move(*found.plan), &state});
      }
    }
    if (calls)
      layOutFrames(matches, *calls, state);
    return matches;
  }

  bool isCurrent(const TransposedPlan &planned) const override {
    return !isErased(*planned.array.variable) && planned.array.web.isCurrent();
  }

  void apply(TransposedPlan &planned, Rewriter &rewriter) const override {
    const PrivateArray &array = planned.array;
    ScratchState &state = *planned.state;
    uint64_t start = state.starts.lookup(array.variable);
    state.starts.erase(array.variable);
    state.take(start + llvm::alignTo(array.size, chunk), rewriter);
    AddressFacts facts(array.web, rewriter.layout());
    Chunks chunks(*this, planned, start, facts, rewriter);
    rebuild(array.web, chunks, rewriter);
    rewriter.erase(*array.variable);
  }

  llvm::json::Object output(Context &context) const override {
    return llvm::json::Object{{"bytes_per_lane", stateOf(context).bytesPerLane}};
  }

private:
  class Chunks final : public Relocation {
  public:
    Chunks(const TransposedArrays &rule, const TransposedPlan &planned, uint64_t start, const AddressFacts &facts,
           Rewriter &rewriter)
        : Relocation(facts, planned.array.variable->getAlign(),
                     rewriter.builder().getIntNTy(8 * std::gcd<uint64_t>(rule.chunk, 4))),
          chunk(rule.chunk), start(start), align(llvm::commonAlignment(Align(rule.options.baseAlign), chunk)),
          lane(planned.state->lanes[planned.array.variable->getFunction()]), builder(rewriter.builder()) {
      // Without an access, nothing would use the value sources.
      auto isAccess = [](const WebNode &sink) {
        return isa<LoadInst, StoreInst, llvm::MemIntrinsic>(sink.instruction);
      };
      if (!lane.exists() && llvm::any_of(planned.array.web.sinks, isAccess))
        lane = rule.emitLane(*planned.array.variable->getFunction(), *planned.state, rewriter);
    }

  private:
    void read(const Span &span, Pieces &bytes) override {
      forEachPiece(span, [&](Piece piece, Value *address, Align known) {
        bytes.putLoaded(piece.offset, builder.CreateAlignedLoad(piece.type, address, known));
      });
    }

    void write(const Span &span, Pieces &bytes) override {
      forEachPiece(span, [&](Piece piece, Value *address, Align known) {
        builder.CreateAlignedStore(bytes.get(piece), address, known);
      });
    }

    /// No piece leaves its chunk, and each keeps the access's type or lanes where it can.
    void forEachPiece(const Span &span, function_ref<void(Piece, Value *, Align)> visit) {
      Congruence known = congruenceOf(span.offset, chunk, span.align, facts.layout);
      LinearOffset offset = withOneTerm(span.offset, known, builder);
      forEachCut(known, span.size, [&](uint64_t begin, uint64_t length) {
        Align pieceAlign = llvm::commonAlignment(align, std::gcd<uint64_t>(known.modulus, known.residue + begin));
        visit({begin, typeForPart(span.type, begin, length, facts.layout)}, addressOf(offset.plus(start + begin)),
              pieceAlign);
      });
    }

    /// `start` is a multiple of the chunk, so it can be added to the offset.
    Value *addressOf(const LinearOffset &offset) {
      Type *index = lane.rowBytes->getType();
      Value *bytes =
          builder.CreateMul(builder.CreateSExtOrTrunc(quotient(offset, chunk, builder), index), lane.rowBytes);
      if (Value *inChunk = remainder(offset, chunk, builder); !isZero(inChunk))
        bytes = builder.CreateAdd(bytes, builder.CreateZExtOrTrunc(inChunk, index));
      return builder.CreateGEP(builder.getInt8Ty(), lane.firstChunk, bytes);
    }

    uint64_t chunk, start;
    Align align;
    ScratchState::Lane &lane;
    Builder &builder;
  };

  ScratchState &stateOf(Context &context) const { return context.state<ScratchState>(this, context.module()); }

  Objection check(const CallNode &node) const {
    const Function &function = *node.function;
    if (isAddressTaken(function) || node.isRecursive)
      return std::string("its function ") + (isAddressTaken(function) ? "has its address taken" : "is recursive") +
             ", and so has no fixed frame";
    if (Objection objection = options.base.checkAddress(function))
      return "cannot obtain base: " + *objection;
    if (Objection objection = options.lanes.checkInteger(function))
      return "cannot obtain lanes: " + *objection;
    if (Objection objection = options.laneId.checkInteger(function))
      return "cannot obtain lane_id: " + *objection;
    return std::nullopt;
  }

  bool fitsOneChunk(Instruction &access, const PrivateArray &array, const DataLayout &layout) const {
    Align align = std::min(Access(access).align, array.variable->getAlign());
    return storeSize(accessedType(access), layout) <= std::gcd(chunk, align.value());
  }

  /// An array that was placed in an earlier turn keeps its place. New ones go above all that is taken.
  void layOutFrames(const Matches<TransposedPlan> &matches, const CallGraph &calls, ScratchState &state) const {
    uint64_t floor = state.bytesPerLane;
    DenseMap<const Function *, uint64_t> sizes;
    std::vector<std::pair<const AllocaInst *, uint64_t>> placed;
    for (const Match<TransposedPlan> &match : matches) {
      if (!match.plan)
        continue;
      const PrivateArray &array = match.plan->array;
      uint64_t size = llvm::alignTo(array.size, chunk);
      if (auto earlier = state.starts.find(array.variable); earlier != state.starts.end()) {
        floor = std::max(floor, earlier->second + size);
        continue;
      }
      uint64_t &frame = sizes[array.variable->getFunction()];
      placed.emplace_back(array.variable, std::exchange(frame, frame + size));
    }
    auto frames = stackFrames(calls, [&](const Function &function) { return sizes.lookup(&function); });
    for (auto [variable, offset] : placed)
      state.starts[variable] = llvm::alignTo(floor, chunk) + frames.lookup(variable->getFunction()) + offset;
  }

  ScratchState::Lane emitLane(Function &function, ScratchState &state, Rewriter &rewriter) const {
    ScratchState::Lane lane;
    state.attributes.hasNewEffects(function, rewriter);
    Builder &builder = rewriter.atEntry(function);
    Value *base = options.base.emitAddress(rewriter);
    Type *index = rewriter.layout().getIndexType(base->getType());
    lane.rowBytes = multiply(options.lanes.emitInteger(index, rewriter), chunk, builder);
    lane.firstChunk = builder.CreateGEP(builder.getInt8Ty(), base,
                                        multiply(options.laneId.emitInteger(index, rewriter), chunk, builder));
    return lane;
  }

  PrivateArrayOptions options;
  uint64_t chunk;
};

} // namespace irrewrite

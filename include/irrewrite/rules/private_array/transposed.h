// private-array in transposed mode: the array moves to scratch memory, where the lanes' chunks alternate.
// Byte `o` of lane `L` of `W`, with chunk `C`, is at `base + W * start + (o / C) * C * W + L * C + o % C`.
// Where hardware threads share `base`, thread `T` has its own memory `T * W * bytes_per_lane` further on.
#pragma once

#include "irrewrite/rules/private_array/debug_values.h"
#include "irrewrite/rules/private_array/frames.h"
#include "irrewrite/rules/private_array/options.h"
#include "irrewrite/strategy/rule.h"

namespace irrewrite {

/// What the arrays of one run share.
struct ScratchState {
  ScratchState(const Module &module, uint64_t chunk, bool hasThreads) : frames(module, chunk, hasThreads) {}

  /// A function's value sources, emitted once. They go again if no access uses them.
  struct Lane {
    llvm::WeakVH firstChunk, rowBytes;

    bool exists() const {
      return llvm::all_of(std::array<Value *, 2>{firstChunk, rowBytes}, [](Value *value) {
        return value && !(isa<Instruction>(value) && isErased(*cast<Instruction>(value)));
      });
    }
  };

  ScratchFrames frames;
  DenseMap<const Function *, Lane> lanes;
};

struct TransposedPlan {
  Web web;
  ScratchState *state;
};

class TransposedArrays final : public ModuleRule<TransposedPlan> {
public:
  explicit TransposedArrays(PrivateArrayOptions options)
      : options(std::move(options)), chunk(std::max(this->options.chunkBytes, 1U)) {}

  Matches<TransposedPlan> match(Module &module, ArrayRef<Function *> functions, Context &context) const override {
    PrivateArrays arrays(options.maxBytes.value_or(maxPrivateArrayBytes), context.layout());
    ScratchState &state = stateOf(context);
    std::optional<CallGraph> calls;
    std::vector<const AllocaInst *> moving;
    Matches<TransposedPlan> matches;
    for (Function *function : functions) {
      std::vector<Value *> allocas = instructionsOfKind<AllocaInst>(*function);
      if (allocas.empty())
        continue;
      if (!calls)
        calls.emplace(module);
      Objection unfit = check(*calls->find(*function));
      for (Web &web : arrays.find(*function, allocas)) {
        auto staysWhole = [&](Instruction &access) { return fitsOneChunk(access, arrayOf(web), context.layout()); };
        std::optional<Refusal> refusal = web.blocker ? web.blocker : arrays.check(web);
        if (!refusal)
          refusal = unfit ? Refusal{web.seed, *unfit} : checkOpaqueValues(web, context.layout(), staysWhole);
        if (Objection full = refusal ? std::nullopt : state.frames.check(arrayOf(web)))
          refusal = Refusal{web.seed, *full};
        context.show(web, refusal);
        if (!refusal)
          moving.push_back(&arrayOf(web));
        matches.push_back(refusal ? Match<TransposedPlan>(*refusal) : TransposedPlan{std::move(web), &state});
      }
    }
    if (calls)
      state.frames.place(moving, *calls);
    return matches;
  }

  bool isCurrent(const TransposedPlan &planned) const override { return planned.web.isCurrent(); }

  void apply(TransposedPlan &planned, Rewriter &rewriter) const override {
    AllocaInst &array = arrayOf(planned.web);
    uint64_t start = planned.state->frames.take(array, rewriter);
    AddressFacts facts(planned.web, rewriter.layout());
    Chunks chunks(*this, planned, start, facts, rewriter);
    rebuild(planned.web, chunks, rewriter);
    rewriter.erase(array);
  }

  llvm::json::Object output(Context &context) const override {
    return llvm::json::Object{{"bytes_per_lane", ScratchNote::of(context.module()).bytesPerLane}};
  }

private:
  class Chunks final : public Relocation {
  public:
    Chunks(const TransposedArrays &rule, const TransposedPlan &planned, uint64_t start, const AddressFacts &facts,
           Rewriter &rewriter)
        : Relocation(facts, arrayOf(planned.web).getAlign(),
                     rewriter.builder().getIntNTy(8 * std::gcd<uint64_t>(rule.chunk, 4))),
          chunk(rule.chunk), start(start), align(llvm::commonAlignment(Align(rule.options.baseAlign), chunk)),
          lane(planned.state->lanes[arrayOf(planned.web).getFunction()]), builder(rewriter.builder()),
          debugValues(arrayOf(planned.web)) {
      // Without an access, nothing would use the value sources.
      auto isAccess = [](const WebNode &sink) {
        return isa<LoadInst, StoreInst, llvm::MemIntrinsic>(sink.instruction);
      };
      if (!lane.exists() && llvm::any_of(planned.web.sinks, isAccess))
        lane = rule.emitLane(*arrayOf(planned.web).getFunction(), rewriter);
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

    void didWrite(Instruction &old) override { debugValues.afterWrite(old, nullptr); }

    /// No piece leaves its chunk, and each keeps the access's type or lanes where it can.
    void forEachPiece(const Span &span, function_ref<void(Piece, Value *, Align)> visit) {
      Congruence known = congruenceOf(span.offset, chunk, span.align, facts.layout);
      LinearOffset offset = withOneTerm(span.offset, known, builder);
      for (uint64_t begin = 0; begin < span.size;) {
        uint64_t length = bytesToNextCut(known, begin, span.size);
        // A part of an access gets a type that SPIR-V has: no i24, and no vector of five lanes.
        if (length != storeSize(span.type, facts.layout) || span.type->isAggregateType())
          length = powerOfTwoBelow(std::min<uint64_t>(length, commonLaneCounts.back()));
        Align pieceAlign = llvm::commonAlignment(align, std::gcd<uint64_t>(known.modulus, known.residue + begin));
        visit({begin, typeForPart(span.type, begin, length, facts.layout)}, addressOf(offset.plus(start + begin)),
              pieceAlign);
        begin += length;
      }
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
    DebugValues debugValues;
  };

  ScratchState &stateOf(Context &context) const {
    return context.state<ScratchState>(this, context.module(), chunk, hasThreads());
  }

  bool hasThreads() const { return options.thread.kind != ValueSource::Kind::Constant || options.thread.number != 0; }

  Objection check(const CallNode &node) const {
    Function &function = *node.function;
    if (isAddressTaken(function) || node.isRecursive)
      return std::string("its function ") + (isAddressTaken(function) ? "has its address taken" : "is recursive") +
             ", and so has no fixed frame";
    if (function.isPresplitCoroutine())
      return "its function is a coroutine, whose instances can be live side by side, and so has no fixed frame";
    if (Objection objection = options.base.checkAddress(function))
      return "cannot obtain base: " + *objection;
    if (Objection objection = options.lanes.checkInteger(function))
      return "cannot obtain lanes: " + *objection;
    if (Objection objection = options.laneId.checkInteger(function))
      return "cannot obtain lane_id: " + *objection;
    if (Objection objection = options.thread.checkInteger(function))
      return "cannot obtain thread: " + *objection;
    return std::nullopt;
  }

  bool fitsOneChunk(Instruction &access, const AllocaInst &array, const DataLayout &layout) const {
    Align align = std::min(accessAlign(access), array.getAlign());
    return storeSize(accessedType(access), layout) <= std::gcd(chunk, align.value());
  }

  ScratchState::Lane emitLane(Function &function, Rewriter &rewriter) const {
    ScratchState::Lane lane;
    rewriter.noteNewEffects(function, Effect::Memory);
    Builder &builder = rewriter.atEntry(function);
    Value *base = options.base.emitAddress(rewriter);
    Type *index = rewriter.layout().getIndexType(base->getType());
    Value *lanes = options.lanes.emitInteger(index, rewriter);
    lane.rowBytes = multiply(lanes, chunk, builder);
    Value *offset = multiply(options.laneId.emitInteger(index, rewriter), chunk, builder);
    if (hasThreads()) {
      Value *lanesBefore = builder.CreateMul(options.thread.emitInteger(index, rewriter), lanes);
      offset =
          builder.CreateAdd(multiply(lanesBefore, ScratchNote::of(rewriter.module()).bytesPerLane, builder), offset);
    }
    lane.firstChunk = builder.CreateGEP(builder.getInt8Ty(), base, offset);
    return lane;
  }

  PrivateArrayOptions options;
  uint64_t chunk;
};

} // namespace irrewrite

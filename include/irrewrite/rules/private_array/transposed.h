// private-array in transposed mode: the array moves to scratch memory, where the lanes' chunks alternate.
// Byte `o` of lane `L` of `W`, with chunk `C`, is at `base + W * start + (o / C) * C * W + L * C + o % C`.
// Where hardware threads share `base`, thread `T` has its own memory `T * W * bytes_per_lane` further on.
#pragma once

#include "irrewrite/memory/cells.h"
#include "irrewrite/rules/private_array/array_uses.h"
#include "irrewrite/rules/private_array/debug_values.h"
#include "irrewrite/rules/private_array/frames.h"
#include "irrewrite/rules/private_array/options.h"
#include "irrewrite/strategy/module_web_rule.h"

namespace irrewrite::detail::private_array {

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

  // Known while one turn is planned.
  std::optional<CallGraph> calls;
  DenseMap<const Function *, Objection> objections;
};

/// The details of each plan are the run's state, which has the array's place.
class TransposedArrays final : public ModuleWebRule<ScratchState *, StorageShape> {
public:
  explicit TransposedArrays(PrivateArrayOptions options)
      : options(std::move(options)), chunk(std::max(this->options.chunkBytes, 1U)) {}

  std::vector<Trigger> triggers() const override { return {{Instruction::Alloca}}; }
  bool isSeed(const Value & /*array*/, Context & /*context*/) const override { return true; }

  std::vector<Web> find(Function &function, ArrayRef<Value *> allocas, Context & /*context*/) const override {
    return findArrays(function, allocas, options.maxBytes.value_or(maxPrivateArrayBytes), *this);
  }

  Match<ScratchState *> plan(const Web &web, Context &context) const override {
    ScratchState &state = stateOf(context);
    if (std::optional<Refusal> refusal = checkOneObject(web, context.layout()))
      return std::move(*refusal);
    if (const Objection &objection = objectionTo(*arrayOf(web).getFunction(), state))
      return Refusal{web.seed, *objection};
    ArrayUses uses(web, context.layout());
    auto fitsOneChunk = [&](const MemoryUse &use) {
      return use.size <= std::gcd(chunk, uses.alignmentOf(use).value());
    };
    if (std::optional<Refusal> refusal = uses.checkOpaqueValues(fitsOneChunk))
      return std::move(*refusal);
    if (Objection objection = state.frames.check(arrayOf(web)))
      return Refusal{web.seed, *objection};
    return &state;
  }

  void reconcile(ArrayRef<Planned *> plans, Context &context) const override {
    ScratchState &state = stateOf(context);
    std::vector<const AllocaInst *> arrays;
    for (const Planned *planned : plans)
      arrays.push_back(&arrayOf(planned->web));
    if (state.calls)
      state.frames.place(arrays, *state.calls);
    state.calls.reset();
    state.objections.clear();
  }

  void rewrite(const Web &web, ScratchState *&state, Rewriter &rewriter) const override {
    AllocaInst &array = arrayOf(web);
    uint64_t start = state->frames.take(array, rewriter);
    // Without an access, nothing would use the value sources.
    ScratchState::Lane &lane = state->lanes[array.getFunction()];
    if (!lane.exists() && llvm::any_of(web.sinks, [](const WebNode &sink) { return isAccessedThrough(sink.use()); }))
      lane = emitLane(*array.getFunction(), rewriter);
    AddressFacts facts(web, rewriter.layout());
    Chunks chunks(*this, array, start, lane, facts, rewriter);
    rebuild(web, chunks, rewriter);
    rewriter.erase(array);
  }

  llvm::json::Object output(Context &context) const override {
    return llvm::json::Object{{"bytes_per_lane", ScratchNote::of(context.module()).bytesPerLane}};
  }

private:
  class Chunks final : public Storage {
  public:
    Chunks(const TransposedArrays &rule, AllocaInst &array, uint64_t start, const ScratchState::Lane &lane,
           const AddressFacts &facts, Rewriter &rewriter)
        : Storage(facts, array.getAlign(), rewriter.builder().getIntNTy(8 * std::gcd<uint64_t>(rule.chunk, 4))),
          chunk(rule.chunk), start(start), align(llvm::commonAlignment(Align(rule.options.baseAlign), chunk)),
          lane(lane), rewriter(rewriter), builder(rewriter.builder()), debugValues(array) {}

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
      debugValues.afterWrite(span.use.user(), nullptr, rewriter);
    }

    /// No piece leaves its chunk, and each keeps the access's type or lanes where it can.
    void forEachPiece(const Span &span, function_ref<void(Piece, Value *, Align)> visit) {
      Congruence known = congruenceOf(span.offset, chunk, span.align, facts.layout);
      LinearOffset offset = withOneTerm(span.offset, known, builder);
      for (uint64_t begin = 0; begin < span.size;) {
        uint64_t length = bytesToNextCut(known, begin, span.size);
        // A part of an access gets a type that SPIR-V has: no i24, and no vector of five lanes.
        if (length != storeSize(span.type, facts.layout) || span.type->isAggregateType())
          length = powerOfTwoBelow(std::min<uint64_t>(length, commonLaneCounts.back()));
        Align pieceAlign = llvm::commonAlignment(align, std::gcd<uint64_t>(known.stride, known.constant + begin));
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
    const ScratchState::Lane &lane;
    Rewriter &rewriter;
    Builder &builder;
    DebugValues debugValues;
  };

  ScratchState &stateOf(Context &context) const {
    return context.state<ScratchState>(this, context.module(), chunk, hasThreads());
  }

  bool hasThreads() const { return options.thread.kind != ValueSource::Kind::Constant || options.thread.number != 0; }

  /// Why no array of `function` can move.
  const Objection &objectionTo(Function &function, ScratchState &state) const {
    if (!state.calls)
      state.calls.emplace(*function.getParent());
    auto [known, isNew] = state.objections.try_emplace(&function);
    if (isNew)
      known->second = check(*state.calls->find(function));
    return known->second;
  }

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

} // namespace irrewrite::detail::private_array

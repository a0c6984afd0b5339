// What each function does with its addresses, and how each use maps onto its object's type.
#pragma once

#include "irrewrite/rewrite/block_operation.h"
#include "irrewrite/rewrite/cells.h"
#include "irrewrite/rules/typed_access/legal_form.h"

namespace irrewrite {

struct Route {
  TypePath path;
  Align align;
};

/// One way that a use can go: into one object, and perhaps at one of several offsets within its elements.
struct TypedCase {
  Value *object;
  uint64_t period = 0; ///< If not 0, this is the case where the offset modulo this is from `first` to `last`.
  uint64_t first = 0, last = 0;
  /// The use keeps its instruction, and gets the address of the one cell.
  bool isExact = false;
  bool coversAllFields = true; ///< Together with the use's other cases.
  SmallVector<Cell, 1> cells = {};
  SmallVector<Route, 1> routes = {};     ///< To each cell, by its number.
  SmallVector<uint64_t, 0> padding = {}; ///< The bytes of a block operation that lie in no cell.
};

struct TypedUse {
  enum class Kind { Load, Store, Atomic, BlockRead, BlockWrite, Call, Escape, Marker };

  Use *use;
  Kind kind;
  AddressFact fact;
  Type *type = nullptr; ///< Of a load, a store or an atomic.
  uint64_t size = 0;
  Align align = {};
  bool comparesOffsets = false; ///< It is compared with another address in its one object.

  bool isLegal = false;
  SmallVector<TypedCase, 0> cases = {};
  Objection objection = {};

  Instruction &user() const { return userOf(*use); }
  bool isBlock() const { return kind == Kind::BlockRead || kind == Kind::BlockWrite; }
  bool isAccess() const { return type || isBlock(); }
  bool writes() const { return kind == Kind::Store || kind == Kind::BlockWrite; }
  /// It has to become a loop of plain accesses first.
  bool isLoop() const { return isBlock() && size > maxUnrolledBytes; }

  static constexpr uint64_t maxUnrolledBytes = 256;
};

/// All addresses of one function, as one web.
class FunctionAddresses final : AddressShape {
public:
  FunctionAddresses(Function &function, const TypedAccessOptions &options)
      : function(function), layout(function.getParent()->getDataLayout()) {
    WebFinder finder(function, *this);
    finder.joinAll();
    for (Instruction &instruction : llvm::instructions(function)) {
      if (isa<llvm::IntToPtrInst>(instruction) && options.covers(instruction))
        refusals.push_back({&instruction, "a pointer is made from an integer, so it has no known object"});
      // A block operation has to be taken apart on both sides.
      bool isBlock = asBlockOperation(instruction) && llvm::any_of(instruction.operands(), [&](const Use &use) {
                       return !isa<Function>(use) && options.covers(*use);
                     });
      for (Use &use : instruction.operands())
        if (use->getType()->isPointerTy() && (isAccessedThrough(use) || !isa<Function, llvm::InlineAsm>(use)) &&
            (isBlock || options.covers(*use)))
          finder.add(use);
    }
    std::vector<Web> webs = finder.finish();
    if (webs.empty())
      return;
    web = std::move(webs[0]);
    facts.emplace(web, layout, /*prefers32Bits=*/true);
    uses.reserve(web.sinks.size());
    for (const WebNode &sink : web.sinks) {
      firstUses.push_back(uses.size());
      for (Use &use : sink.uses())
        uses.push_back(describe(use));
      llvm::MutableArrayRef<TypedUse> own = usesOf(sink);
      if (isa<llvm::ICmpInst>(sink.instruction) && own.size() == 2 && own[0].fact.objects.size() == 1 &&
          own[0].fact.objects == own[1].fact.objects)
        own[0].comparesOffsets = own[1].comparesOffsets = true;
    }
  }
  FunctionAddresses(const FunctionAddresses &) = delete;
  FunctionAddresses &operator=(const FunctionAddresses &) = delete;

  Function &function;
  Web web;
  std::optional<AddressFacts> facts;
  std::vector<TypedUse> uses; ///< In the order of the web's sinks and their operands.
  std::vector<Refusal> refusals;
  bool hasIllegalMember = false;

  /// A block operation has its destination first, and then its source.
  llvm::MutableArrayRef<TypedUse> usesOf(const WebNode &sink) {
    return {&uses[firstUses[&sink - web.sinks.data()]], sink.operands.size()};
  }

  /// Frees all that was found, once the function is rewritten.
  void clear() {
    uses = std::vector<TypedUse>();
    facts.reset();
    web = Web();
  }

  /// Marks the uses whose whole path is legal with the types that `form` knows.
  void findLegalUses(const LegalForm &form) {
    struct Path {
      enum { Unreached, Legal, Illegal } state = Unreached;
      bool join(const Path &other) { return std::exchange(state, std::max(state, other.state)) < other.state; }
    };
    auto paths = solveFacts<Path>(
        web, [](Value &) { return Path{Path::Legal}; },
        [&](const Use &use, Path path) { return form.check(use) ? Path{Path::Illegal} : path; });
    // What nothing reaches is a cycle in unreachable code.
    hasIllegalMember = llvm::any_of(paths, [](Path path) { return path.state != Path::Legal; });
    for (TypedUse &use : uses) {
      std::optional<unsigned> member = web.indexOf(*use.use);
      use.isLegal = (!member || paths[*member].state == Path::Legal) && !form.check(*use.use);
    }
  }

private:
  TypedUse describe(Use &use) const {
    using Kind = TypedUse::Kind;
    Instruction &user = userOf(use);
    TypedUse typed{&use, Kind::Escape, facts->of(*use)};
    if (const llvm::MemIntrinsic *block = asBlockOperation(user); block && isAccessedThrough(use)) {
      typed.kind = use.getOperandNo() == 0 ? Kind::BlockWrite : Kind::BlockRead;
      typed.size = constantLength(*block).value_or(~0ULL);
      typed.align = block->getParamAlign(use.getOperandNo()).valueOrOne();
    } else if (isAccessedThrough(use) && !isa<CallBase>(user)) {
      typed.kind = user.isAtomic() ? Kind::Atomic : isa<LoadInst>(user) ? Kind::Load : Kind::Store;
      typed.type = accessedType(user);
      typed.size = checkSplittable(typed.type, layout) ? 0 : storeSize(typed.type, layout);
      typed.align = accessAlign(user);
    } else if (parameterOf(use)) {
      typed.kind = Kind::Call;
    } else if (isMarker(user)) {
      typed.kind = Kind::Marker;
    }
    return typed;
  }

  const DataLayout &layout;
  SmallVector<unsigned, 2> firstUses; ///< Of each sink.
};

} // namespace irrewrite

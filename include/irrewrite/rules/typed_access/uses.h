// What each function does with its addresses, and how each use maps onto its object's type.
#pragma once

#include "irrewrite/memory/block_operation.h"
#include "irrewrite/memory/cells.h"
#include "irrewrite/rules/typed_access/legal_form.h"

#include <llvm/ADT/BitVector.h>

namespace irrewrite::detail::typed_access {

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
  SmallVector<Cell, 1> cells = {};
  SmallVector<Route, 1> routes = {};     ///< To each cell, by its number.
  SmallVector<uint64_t, 0> padding = {}; ///< The bytes of a block operation that lie in no cell.
};

struct TypedUse : MemoryUse {
  TypedUse(const MemoryUse &use, AddressFact fact)
      : MemoryUse(use), isCall(use.kind == Kind::Escape && parameterOf(*use.use)), fact(std::move(fact)) {}

  bool isCall; ///< It is passed to a function that this module defines.
  bool isLegal = false;
  bool comparesOffsets = false;   ///< It is compared with another address in its one object.
  std::optional<unsigned> member; ///< The position of its address among the members of its web.
  AddressFact fact;
  /// Of its web, from which its offsets can be bounded. Null for an access that a loop has yet to make.
  const AddressFacts *facts = nullptr;

  SmallVector<TypedCase, 0> cases;
  Objection objection;

  bool hasKnownObjects() const {
    return llvm::all_of(fact.objects, [](const Value *value) { return ObjectTypes::isObject(*value); });
  }
  /// It has to become a loop of plain accesses first.
  bool isLoop() const { return isBlock() && (!hasSize || size > maxUnrolledBytes); }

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
      if (isa<llvm::IntToPtrInst>(instruction) && options.isListed(instruction))
        refusals.push_back({&instruction, "a pointer is made from an integer, so it has no known object"});
      // A block operation has to be taken apart on both sides.
      bool isBlock = asBlockOperation(instruction) && llvm::any_of(instruction.operands(), [&](const Use &use) {
                       return !isa<Function>(use) && options.isListed(*use);
                     });
      for (Use &use : instruction.operands())
        if (use->getType()->isPointerTy() && (isAccessedThrough(use) || !isa<Function, llvm::InlineAsm>(use)) &&
            (isBlock || options.isListed(*use)))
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
      for (Use &use : sink.uses()) {
        TypedUse &typed = uses.emplace_back(describe(use), facts->of(*use));
        typed.member = web.indexOf(use);
        typed.facts = &*facts;
      }
      llvm::MutableArrayRef<TypedUse> own = usesOf(sink);
      if (own[0].kind == MemoryUse::Kind::Comparison && own.size() == 2 && own[0].fact.objects.size() == 1 &&
          own[0].fact.objects == own[1].fact.objects)
        own[0].comparesOffsets = own[1].comparesOffsets = true;
    }
    findOutlivedObjects();
  }
  FunctionAddresses(const FunctionAddresses &) = delete;
  FunctionAddresses &operator=(const FunctionAddresses &) = delete;

  Function &function;
  Web web;
  std::optional<AddressFacts> facts;
  std::vector<TypedUse> uses; ///< In the order of the web's sinks and their operands.
  std::vector<Refusal> refusals;
  bool hasIllegalMember = false;
  /// Allocas and resource pointers that do not dominate a phi of their addresses. No path after it can start at them.
  llvm::SmallPtrSet<const Value *, 2> outlived;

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
    llvm::BitVector isIllegal(web.members.size());
    SmallVector<unsigned, 8> pending;
    auto mark = [&](unsigned member) {
      if (!isIllegal[member])
        pending.push_back(member);
      isIllegal.set(member);
    };
    for (unsigned member = 0; member < web.members.size(); ++member) {
      auto breaksForm = [&](const Use &use) { return form.check(use).has_value(); };
      if (!isIllegal[member] && llvm::any_of(web.members[member].uses(), breaksForm))
        mark(member);
      // All that is computed from an illegal address is illegal too, and need not be checked.
      while (!pending.empty())
        for (const llvm::User *user : web.members[pending.pop_back_val()].instruction->users())
          if (std::optional<unsigned> next = user->getType()->isPointerTy() ? web.indexOf(user) : std::nullopt)
            mark(*next);
    }
    hasIllegalMember = isIllegal.any();
    for (TypedUse &use : uses)
      use.isLegal = !(use.member && isIllegal[*use.member]) && !form.check(*use.use);
  }

private:
  /// A block operation that is atomic in each element is always refused, so it must have no say in its object's type.
  MemoryUse describe(Use &address) const {
    MemoryUse use(address, layout);
    return use.kind == MemoryUse::Kind::Atomic && !use.type ? use.asEscape() : use;
  }

  void findOutlivedObjects() {
    std::optional<llvm::DominatorTree> dominators;
    for (const WebNode &member : web.members) {
      if (!isa<PHINode>(member.instruction))
        continue;
      for (Value *object : facts->of(*member.instruction).objects) {
        auto *made = dyn_cast<Instruction>(object);
        if (!made || made->getParent()->isEntryBlock() || !ObjectTypes::isObject(*made))
          continue;
        if (!dominators)
          dominators.emplace(function);
        if (!dominators->dominates(made, member.instruction->getParent()))
          outlived.insert(made);
      }
    }
  }

  const DataLayout &layout;
  SmallVector<unsigned, 2> firstUses; ///< Of each sink.
};

} // namespace irrewrite::detail::typed_access

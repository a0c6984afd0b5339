// A web: the closure of a seed over *through* nodes, cycles included, in one function.
//
//   %a = load ...                      source
//   %p = phi [%a, ...], [%s, ...]      member
//   %s = select %c, %p, zero           member, with a constant source
//   store %s, ...                      sink
#pragma once

#include "irrewrite/pattern/places.h"
#include "irrewrite/support/result.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>

namespace irrewrite {

/// Says what belongs to a web. The defaults give webs of phis and selects that accept every source and sink.
class WebShape {
public:
  virtual ~WebShape() = default;

  /// Whether the web passes through `instruction`, which makes it a member.
  virtual bool through(const Instruction &instruction) const { return isa<PHINode, SelectInst>(instruction); }

  /// Whether this operand of a member is part of the web.
  virtual bool carries(const Use &use) const {
    if (isa<SelectInst>(use.getUser()))
      return use.getOperandNo() != 0;
    return use->getType() == use.getUser()->getType();
  }

  /// Whether the other uses of a source (an instruction or an argument) are explored too, as an alloca's must be.
  virtual bool owns(const Value & /*source*/) const { return false; }

  /// Whether a use of an owned source that no member carries is a sink. If not, it keeps the old value.
  virtual bool claims(const Use & /*use*/) const { return true; }

  virtual Objection source(const Use & /*entering*/) const { return std::nullopt; }
  virtual Objection sink(const Use & /*leaving*/) const { return std::nullopt; }

  bool isMember(const Value &value) const { return isa<Instruction>(value) && through(cast<Instruction>(value)); }
  bool continues(const Use &use) const { return through(userOf(use)) && carries(use); }
};

/// An instruction and those of its operands that belong to a web. It holds no operand values, so it stays true
/// while other rewrites replace them.
struct WebNode {
  Instruction *instruction;
  SmallVector<unsigned, 2> operands;

  Use &use(size_t i = 0) const { return instruction->getOperandUse(operands[i]); }
  auto uses() const {
    return llvm::map_range(operands, [this](unsigned number) -> Use & { return instruction->getOperandUse(number); });
  }
};

class Web {
public:
  std::vector<WebNode> members; ///< In program order.
  std::vector<WebNode> sinks;   ///< In program order.
  Value *seed = nullptr;
  /// The first source or sink that the shape objects to, or that has no room for code.
  std::optional<Refusal> blocker;

  /// The position of `value` in `members`.
  std::optional<unsigned> indexOf(const Value *value) const {
    auto found = marks->find(value);
    if (found == marks->end() || found->second.web != number || !found->second.isMember)
      return std::nullopt;
    return found->second.index;
  }

  /// Visits the web operands of the members, and then those of the sinks.
  template <class Visit> void forEachUse(Visit visit) const {
    for (const auto *nodes : {&members, &sinks})
      for (const WebNode &node : *nodes)
        for (Use &use : node.uses())
          visit(use);
  }

  /// The distinct values that enter, in a stable order.
  std::vector<Value *> sources() const {
    std::vector<Value *> values;
    llvm::SmallPtrSet<Value *, 8> seen;
    forEachUse([&](Use &use) {
      if (!indexOf(use) && seen.insert(use).second)
        values.push_back(use);
    });
    return values;
  }

  /// False once another rewrite has erased a member or a sink.
  bool isCurrent() const {
    auto erased = [](const WebNode &node) { return isErased(*node.instruction); };
    return llvm::none_of(members, erased) && llvm::none_of(sinks, erased);
  }

private:
  friend class WebFinder;
  static constexpr unsigned none = ~0U;
  struct Mark {
    unsigned web = none;
    unsigned index = 0;
    bool isMember = false;
    bool isSink = false;
  };
  using Marks = DenseMap<const Value *, Mark>;

  std::shared_ptr<const Marks> marks; ///< Shared by all webs of a function.
  unsigned number = 0;
};

/// Finds all webs of a function at once: it floods in any order, then takes program order from one walk.
class WebFinder {
public:
  WebFinder(Function &function, const WebShape &shape, size_t expectedSeeds = 0) : function(function), shape(shape) {
    marks->reserve(3 * expectedSeeds);
    webs.reserve(std::min<size_t>(expectedSeeds, 16));
  }

  /// Seeds a web at a member or an owned source.
  void add(Value &seed) {
    if (marks->lookup(&seed).web != Web::none)
      return;
    open(seed);
    reach(seed);
    flood();
  }

  /// Seeds a web at a use. This is the way in for globals and constants, whose use lists are never walked.
  void add(Use &use) {
    if (isExplored(*use))
      return add(*use);
    if (shape.continues(use))
      return add(userOf(use));
    open(userOf(use));
    leave(use);
  }

  /// Makes everything that is added from now on part of one web.
  void joinAll() { joined = true; }

  /// The webs, in the order of their seeds.
  std::vector<Web> finish() {
    if (!webs.empty())
      for (Instruction &instruction : llvm::instructions(function))
        if (auto found = marks->find(&instruction); found != marks->end())
          record(instruction, found->second);
    return std::move(webs);
  }

private:
  unsigned current() const { return webs.size() - 1; }

  bool isExplored(const Value &value) const {
    return shape.isMember(value) || (isa<Instruction, Argument>(value) && shape.owns(value));
  }

  void open(Value &seed) {
    if (joined && !webs.empty())
      return;
    Web &web = webs.emplace_back();
    web.members.reserve(4);
    web.sinks.reserve(4);
    web.seed = &seed;
    web.marks = marks;
    web.number = current();
  }

  void reach(Value &value) {
    Web::Mark &mark = (*marks)[&value];
    if (mark.web != Web::none)
      return;
    mark.web = current();
    mark.isMember = shape.isMember(value);
    pending.emplace_back(&value, mark.isMember);
  }

  void leave(const Use &use) {
    exits[&use] = current();
    (*marks)[use.getUser()].isSink = true;
  }

  void flood() {
    while (!pending.empty()) {
      auto [value, isMember] = pending.pop_back_val();
      if (isMember)
        for (Use &operand : cast<Instruction>(value)->operands())
          if (shape.carries(operand) && isExplored(*operand))
            reach(*operand);
      for (Use &use : value->uses()) {
        if (shape.continues(use))
          reach(*use.getUser());
        else if (isMember || shape.claims(use))
          leave(use);
      }
    }
  }

  void record(Instruction &instruction, Web::Mark &mark) {
    if (mark.isMember) {
      mark.index = webs[mark.web].members.size();
      webs[mark.web].members.push_back({&instruction, {}});
    }
    for (Use &use : instruction.operands()) {
      if (mark.isMember && shape.carries(use)) {
        webs[mark.web].members.back().operands.push_back(use.getOperandNo());
        judgeEntry(webs[mark.web], use);
      } else if (auto exit = mark.isSink ? exits.find(&use) : exits.end(); exit != exits.end()) {
        Web &web = webs[exit->second];
        if (web.sinks.empty() || web.sinks.back().instruction != &instruction)
          web.sinks.push_back({&instruction, {}});
        web.sinks.back().operands.push_back(use.getOperandNo());
        judgeEntry(web, use);
        judgeExit(web, use);
      }
    }
  }

  void judgeEntry(Web &web, const Use &use) const {
    if (web.blocker || shape.isMember(*use))
      return;
    bool entersAtUse = isa<Constant, llvm::CallBrInst>(*use) && !isa<llvm::ConstantData, llvm::ConstantVector>(*use);
    bool hasRoom = entersAtUse ? hasRoomBefore(use) : hasRoomAfter(*use);
    block(web, use, hasRoom ? shape.source(use) : "an exception pad leaves no room to convert a value that enters");
  }

  void judgeExit(Web &web, const Use &use) const {
    if (!web.blocker)
      block(web, use, hasRoomBefore(use) ? shape.sink(use) : "an exception pad leaves no room to convert its operand");
  }

  static void block(Web &web, const Use &use, Objection objection) {
    if (objection)
      web.blocker = Refusal{use.getUser(), std::move(*objection), use.get()};
  }

  Function &function;
  const WebShape &shape;
  std::shared_ptr<Web::Marks> marks = std::make_shared<Web::Marks>();
  DenseMap<const Use *, unsigned> exits;
  SmallVector<std::pair<Value *, bool>, 16> pending;
  std::vector<Web> webs;
  bool joined = false;
};

/// The webs of `seeds`, which are members or owned sources.
inline std::vector<Web> findWebs(Function &function, ArrayRef<Value *> seeds, const WebShape &shape) {
  WebFinder finder(function, shape, seeds.size());
  for (Value *seed : seeds)
    finder.add(*seed);
  return finder.finish();
}

/// Solves a fact for each member of `web`, around its cycles.
///
/// A default `Fact` says "no value reaches here", and `fact.join(other)` widens it and returns whether it changed.
/// `ofSource(value)` gives a source's fact, and `across(use, fact)` what an operand's fact makes of its member.
/// If `across` is monotone, the result does not depend on the order of the work.
template <class Fact, class OfSource, class Across>
SmallVector<Fact, 4> solveFacts(const Web &web, OfSource ofSource, Across across) {
  SmallVector<Fact, 4> facts(web.members.size());
  SmallVector<unsigned, 8> changed;
  auto flow = [&](const Use &use, unsigned member, const Fact &incoming) {
    if (facts[member].join(across(use, incoming)))
      changed.push_back(member);
  };
  SmallVector<SmallVector<std::pair<const Use *, unsigned>, 2>, 4> readers(facts.size());
  for (unsigned member = 0; member < facts.size(); ++member)
    for (Use &use : web.members[member].uses()) {
      if (std::optional<unsigned> operand = web.indexOf(use))
        readers[*operand].emplace_back(&use, member);
      else
        flow(use, member, ofSource(*use));
    }
  for (size_t next = 0; next < changed.size(); ++next) {
    unsigned member = changed[next];
    for (auto [use, reader] : readers[member])
      flow(*use, reader, facts[member]);
  }
  return facts;
}

} // namespace irrewrite

// Finds the webs of a shape.
#pragma once

#include "irrewrite/ir/places.h"
#include "irrewrite/pattern/web.h"

namespace irrewrite::detail {

/// Finds all webs of a function at once: it floods in any order, then takes program order from one walk.
class WebFinder {
public:
  WebFinder(Function &function, const WebShape &shape, size_t expectedSeeds = 0) : function(function), shape(shape) {
    marks.reserve(3 * expectedSeeds);
  }

  /// Seeds a web at a member or an owned source.
  void add(Value &seed) {
    if (markOf(seed).web != Web::none)
      return;
    open(seed);
    reach(seed);
    flood();
  }

  /// Seeds a web at a use. This is the way in for globals and constants, whose use lists are never walked.
  void add(Use &use) {
    if (isExplored(*use))
      return add(*use);
    if (continues(use))
      return add(userOf(use));
    open(userOf(use));
    directExits[&use] = current();
    leave(use);
  }

  /// Makes everything that is added from now on part of one web.
  void joinAll() { joined = true; }

  /// The webs, in the order of their seeds.
  std::vector<Web> finish() {
    if (outlines.empty())
      return {};
    layOut();
    forEachInstruction(function, [&](Instruction &instruction) {
      if (auto found = marks.find(&instruction); found != marks.end())
        record(instruction, found->second);
    });
    for (Web &web : webs)
      web.uses = web.countUses();
    if (llvm::any_of(outlines, [](const Outline &outline) { return outline.members > Web::fewMembers; }))
      storage->marks = std::move(marks);
    return std::move(webs);
  }

private:
  /// What the flood knows of a web.
  struct Outline {
    Value *seed;
    unsigned members = 0;
    unsigned exits = 0; ///< Uses that leave it, and so at least as many as its sinks.
  };

  unsigned current() const { return outlines.size() - 1; }

  /// The shape is asked once for each value, since the answer for a phi can cost a step for each operand.
  Web::Mark &markOf(const Value &value) {
    auto [entry, isNew] = marks.try_emplace(&value);
    if (isNew)
      entry->second.isThrough = shape.isMember(value);
    return entry->second;
  }

  bool continues(const Use &use) { return markOf(*use.getUser()).isThrough && shape.carries(use); }

  bool isExplored(const Value &value) {
    return isa<Instruction, Argument>(value) && (markOf(value).isThrough || shape.owns(value));
  }

  void open(Value &seed) {
    if (!joined || outlines.empty())
      outlines.push_back({&seed});
  }

  void reach(Value &value) {
    Web::Mark &mark = markOf(value);
    if (mark.web != Web::none)
      return;
    mark.web = current();
    outlines.back().members += mark.isThrough;
    pending.emplace_back(&value, mark.isThrough);
  }

  void leave(const Use &use) {
    markOf(*use.getUser()).isSink = true;
    ++outlines.back().exits;
  }

  void flood() {
    while (!pending.empty()) {
      auto [value, isMember] = pending.pop_back_val();
      if (isMember)
        for (Use &operand : cast<Instruction>(value)->operands())
          if (shape.carries(operand) && isExplored(*operand))
            reach(*operand);
      for (Use &use : value->uses()) {
        if (continues(use))
          reach(*use.getUser());
        else if (isMember || shape.claims(use))
          leave(use);
      }
    }
  }

  /// Gives each web two empty lists, with room behind them.
  void layOut() {
    storage = std::make_shared<Web::Storage>();
    size_t total = 0;
    for (const Outline &outline : outlines)
      total += outline.members + outline.exits;
    storage->nodes.resize(total);
    webs.reserve(outlines.size());
    const WebNode *room = storage->nodes.data();
    for (const Outline &outline : outlines) {
      Web &web = webs.emplace_back();
      web.members = {room, room};
      web.sinks = {room + outline.members, room + outline.members};
      room += outline.members + outline.exits;
      web.seed = outline.seed;
      web.storage = storage;
      web.number = webs.size() - 1;
    }
  }

  /// The node of `instruction` at the end of `list`, which grows if it has none yet.
  WebNode &nodeIn(ArrayRef<WebNode> &list, Instruction &instruction) {
    if (list.empty() || list.back().instruction != &instruction)
      list = {list.data(), list.size() + 1};
    WebNode &node = storage->nodes[&list.back() - storage->nodes.data()];
    node.instruction = &instruction;
    return node;
  }

  void record(Instruction &instruction, Web::Mark &mark) {
    WebNode *member = nullptr;
    if (mark.isThrough && mark.web != Web::none) {
      mark.index = webs[mark.web].members.size();
      member = &nodeIn(webs[mark.web].members, instruction);
    }
    for (Use &use : instruction.operands()) {
      if (member && shape.carries(use)) {
        member->operands.push_back(use.getOperandNo());
        judgeEntry(webs[mark.web], use);
      } else if (unsigned left = mark.isSink ? webLeftBy(use) : Web::none; left != Web::none) {
        nodeIn(webs[left].sinks, instruction).operands.push_back(use.getOperandNo());
        judgeEntry(webs[left], use);
        judgeExit(webs[left], use);
      }
    }
  }

  unsigned webLeftBy(const Use &use) const {
    if (Web::Mark mark = marks.lookup(use.get()); mark.web != Web::none)
      return mark.isThrough || shape.claims(use) ? mark.web : Web::none;
    auto direct = directExits.find(&use);
    return direct == directExits.end() ? Web::none : direct->second;
  }

  void judgeEntry(Web &web, const Use &use) const {
    if (web.blocker || marks.lookup(use.get()).isThrough)
      return;
    bool entersAtUse = isa<Constant, llvm::CallBrInst>(*use) && !isa<llvm::ConstantData, llvm::ConstantVector>(*use);
    bool hasRoom = entersAtUse ? hasRoomBefore(use) : hasRoomAfter(*use);
    block(web, use,
          hasRoom ? shape.source(use)
                  : "an exception pad or a tail call leaves no room to convert a value that enters");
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
  Web::Marks marks;
  DenseMap<const Use *, unsigned> directExits; ///< Uses of values that are not explored.
  SmallVector<std::pair<Value *, bool>, 16> pending;
  SmallVector<Outline, 8> outlines;
  bool joined = false;
  std::shared_ptr<Web::Storage> storage;
  std::vector<Web> webs;
};

} // namespace irrewrite::detail

namespace irrewrite {

/// The webs of `seeds`, which are members or owned sources.
inline std::vector<Web> findWebs(Function &function, ArrayRef<Value *> seeds, const WebShape &shape) {
  detail::WebFinder finder(function, shape, seeds.size());
  for (Value *seed : seeds)
    finder.add(*seed);
  return finder.finish();
}

} // namespace irrewrite

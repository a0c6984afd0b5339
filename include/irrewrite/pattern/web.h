// A web: the closure of a seed over *through* nodes, cycles included, in one function.
//
//   %a = load ...                      source
//   %p = phi [%a, ...], [%s, ...]      member
//   %s = select %c, %p, zero           member, with a constant source
//   store %s, ...                      sink
#pragma once

#include "irrewrite/ir/instructions.h"
#include "irrewrite/support/result.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace irrewrite::detail {
class WebFinder;
} // namespace irrewrite::detail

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
  ArrayRef<WebNode> members; ///< In program order.
  ArrayRef<WebNode> sinks;   ///< In program order.
  Value *seed = nullptr;
  /// The first source or sink that the shape objects to, or that has no room for code.
  std::optional<Refusal> blocker;

  /// The position of `value` in `members`.
  LLVM_ATTRIBUTE_ALWAYS_INLINE std::optional<unsigned> indexOf(const Value *value) const {
    if (members.size() > fewMembers)
      return markedIndexOf(value);
    for (unsigned index = 0; index < members.size(); ++index)
      if (members[index].instruction == value)
        return index;
    return std::nullopt;
  }

  /// Visits the web operands of the members, and then those of the sinks.
  template <class Visit> void forEachUse(Visit visit) const {
    for (ArrayRef<WebNode> nodes : {members, sinks})
      for (const WebNode &node : nodes)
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

  /// False once another rewrite has erased the seed, a member or a sink, or has given the web another use.
  bool isCurrent() const {
    auto erased = [](const WebNode &node) { return detail::isErased(*node.instruction); };
    return !(isa<Instruction>(seed) && detail::isErased(*cast<Instruction>(seed))) && llvm::none_of(members, erased) &&
           llvm::none_of(sinks, erased) && (!storage || countUses() == uses);
  }

private:
  friend class detail::WebFinder;
  static constexpr unsigned none = ~0U;
  /// So few are searched faster than they are hashed.
  static constexpr size_t fewMembers = 16;

  struct Mark {
    unsigned web = none; ///< Of a member or an owned source.
    unsigned index = 0;
    bool isThrough = false;
    bool isSink = false;
  };
  using Marks = DenseMap<const Value *, Mark>;

  /// What all webs of a function share.
  struct Storage {
    std::vector<WebNode> nodes;
    Marks marks; ///< Only if a web has more than a few members.
  };

  /// It is kept out of `indexOf`, so that the search of a small web is inlined.
  LLVM_ATTRIBUTE_NOINLINE std::optional<unsigned> markedIndexOf(const Value *value) const {
    Mark mark = storage->marks.lookup(value);
    return mark.isThrough && mark.web == number ? std::optional(mark.index) : std::nullopt;
  }

  unsigned countUses() const {
    unsigned count = isa<Instruction, Argument>(seed) ? seed->getNumUses() : 0;
    for (const WebNode &member : members)
      count += member.instruction->getNumUses();
    return count;
  }

  std::shared_ptr<const Storage> storage;
  unsigned number = 0;
  unsigned uses = 0; ///< As they were counted when the web was found.
};

} // namespace irrewrite

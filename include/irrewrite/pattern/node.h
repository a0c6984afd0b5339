// A tree or DAG of instructions, with captures.
//
//   Node a = node::any("a"), b = node::any("b");
//   Node absorb = node::op(Instruction::Or, {node::op(Instruction::And, {a, b}), b});
//   if (std::optional<Bindings> found = absorb.match(instruction))
//     use((*found)[b]);
//
// Every node is a capture, and a node that is used twice stands for one value.
#pragma once

#include "irrewrite/ir/constants.h"
#include "irrewrite/ir/operation.h"
#include "irrewrite/pattern/gep_chain.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/PatternMatch.h>

#include <functional>

namespace irrewrite::detail {

class NodeMatcher;
struct NodeData;

} // namespace irrewrite::detail

namespace irrewrite {

class Bindings;
struct Mismatch;

class Node {
public:
  explicit Node(detail::NodeData data);

  const detail::NodeData &operator*() const { return *data; }
  const detail::NodeData *operator->() const { return data.get(); }

  /// A new node that also requires `holds`. `expectation` completes "expected ..." in explanations.
  Node where(std::string expectation, std::function<bool(Value &)> holds) const;
  Node named(std::string name) const;

  /// The first binding that `accept` takes, trying commutative operands in both orders at every depth.
  /// `furthest`, if given, receives the failure that came closest to a match.
  std::optional<Bindings> match(Value &root, function_ref<bool(const Bindings &)> accept = nullptr,
                                Mismatch *furthest = nullptr) const;

private:
  std::shared_ptr<const detail::NodeData> data;
};

/// The value that each node of a pattern matched.
class Bindings {
public:
  using Entry = std::pair<const detail::NodeData *, Value *>;

  /// Null if `node` is not part of the pattern.
  Value *operator[](const Node &node) const {
    for (const Entry &entry : entries)
      if (entry.first == &*node)
        return entry.second;
    return nullptr;
  }

private:
  friend class detail::NodeMatcher;
  SmallVector<Entry, 8> entries;
};

/// The node that a value did not satisfy.
struct Mismatch {
  const detail::NodeData *node = nullptr;
  const Value *value = nullptr;
  std::string expectation;
  size_t matchedNodes = 0;
};

} // namespace irrewrite

namespace irrewrite::detail {

/// What a node requires; a leaf has no opcode. It is open to inspection, so that dispatch and explanations are derived
/// from patterns.
struct NodeData : Operation {
  struct Test {
    std::string expectation;
    std::function<bool(Value &)> holds;
  };

  std::string name;
  bool isInteger = false;       ///< An integer constant or a fully defined splat.
  std::optional<APInt> literal; ///< Signed, and wide enough to hold the number as written.
  std::vector<Node> operands;   ///< Of a call, its arguments.
  bool allowsMoreOperands = false;
  std::vector<Test> tests;
  /// If set, offers values for `operands` in place of the instruction's own, until `accept` takes some.
  std::function<bool(Value &, function_ref<bool(ArrayRef<Value *>)> accept)> view;
};

/// Depth-first search over a stack of goals. Undoing a choice is popping what it pushed.
class NodeMatcher {
public:
  NodeMatcher(function_ref<bool(const Bindings &)> accept, Mismatch *furthest) : accept(accept), furthest(furthest) {}

  std::optional<Bindings> match(const Node &pattern, Value &root) {
    goals.emplace_back(&pattern, &root);
    if (!solve())
      return std::nullopt;
    return std::move(bindings);
  }

private:
  using Goal = std::pair<const Node *, Value *>;

  bool solve() {
    if (goals.empty())
      return !accept || accept(bindings);
    Goal goal = goals.pop_back_val();
    if (satisfy(*goal.first, *goal.second))
      return true;
    goals.push_back(goal);
    return false;
  }

  bool satisfy(const Node &node, Value &value) {
    if (Value *earlier = bindings[node])
      return earlier == &value ? solve() : miss(*node, value, "the same value as its other use");
    if (!fits(*node, value))
      return false;
    bindings.entries.emplace_back(&*node, &value);
    if (matchBelow(*node, value))
      return true;
    bindings.entries.pop_back();
    return false;
  }

  bool matchBelow(const NodeData &node, Value &value) {
    if (node.view)
      return matchView(node, value);
    return node.opcode ? matchOperands(node, cast<Instruction>(value)) : solve();
  }

  bool matchView(const NodeData &node, Value &value) {
    return node.view(value, [&](ArrayRef<Value *> operands) { return descend(node, operands); }) ||
           miss(node, value, "an address of this form");
  }

  bool matchOperands(const NodeData &node, Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    SmallVector<Value *, 4> operands(call ? call->args() : instruction.operands());
    if (operands.size() < node.operands.size() || (operands.size() > node.operands.size() && !node.allowsMoreOperands))
      return miss(node, instruction, llvm::Twine(node.operands.size()) + " operands");
    const auto *compare = dyn_cast<llvm::CmpInst>(&instruction);
    auto [inOrder, swapped] =
        ordersThatMatch(node, node.operands.size(), compare ? std::optional(compare->getPredicate()) : std::nullopt);
    if (!inOrder && !swapped)
      return miss(node, instruction, "the predicate " + llvm::CmpInst::getPredicateName(*node.predicate));
    if (inOrder && descend(node, operands))
      return true;
    if (!swapped || (inOrder && operands[0] == operands[1]))
      return false;
    std::swap(operands[0], operands[1]);
    return descend(node, operands);
  }

  bool descend(const NodeData &node, ArrayRef<Value *> operands) {
    size_t before = goals.size();
    for (size_t i = node.operands.size(); i-- > 0;)
      goals.emplace_back(&node.operands[i], operands[i]);
    if (solve())
      return true;
    goals.truncate(before);
    return false;
  }

  /// Checks what `node` requires of `value` alone.
  bool fits(const NodeData &node, Value &value) {
    if (const APInt *constant = node.isInteger ? integerConstant(value) : nullptr;
        node.isInteger &&
        (!constant || (node.literal && fitLiteral(*node.literal, constant->getBitWidth()) != *constant)))
      return miss(node, value, llvm::Twine(node.literal ? "the constant " : "an integer constant for ") + node.name);
    if (node.opcode && !node.view) {
      auto *instruction = dyn_cast<Instruction>(&value);
      if (!instruction || instruction->getOpcode() != node.opcode)
        return miss(node, value, llvm::Twine("the opcode ") + Instruction::getOpcodeName(node.opcode));
      if (Objection lacking = whatIsLacking(node, *instruction))
        return miss(node, value, *lacking);
    }
    for (const NodeData::Test &test : node.tests)
      if (!test.holds(value))
        return miss(node, value, test.expectation);
    return true;
  }

  bool miss(const NodeData &node, const Value &value, const llvm::Twine &expectation) {
    if (furthest && (!furthest->node || bindings.entries.size() > furthest->matchedNodes))
      *furthest = {&node, &value, expectation.str(), bindings.entries.size()};
    return false;
  }

  function_ref<bool(const Bindings &)> accept;
  Mismatch *furthest;
  Bindings bindings;
  SmallVector<Goal, 8> goals;
};

} // namespace irrewrite::detail

namespace irrewrite {

inline Node::Node(detail::NodeData data) : data(std::make_shared<const detail::NodeData>(std::move(data))) {}

inline Node Node::where(std::string expectation, std::function<bool(Value &)> holds) const {
  detail::NodeData copy = *data;
  copy.tests.push_back({std::move(expectation), std::move(holds)});
  return Node(std::move(copy));
}

inline Node Node::named(std::string name) const {
  detail::NodeData copy = *data;
  copy.name = std::move(name);
  return Node(std::move(copy));
}

inline std::optional<Bindings> Node::match(Value &root, function_ref<bool(const Bindings &)> accept,
                                           Mismatch *furthest) const {
  return detail::NodeMatcher(accept, furthest).match(*this, root);
}

} // namespace irrewrite

namespace irrewrite::node {

inline Node any(std::string name) {
  detail::NodeData data;
  data.name = std::move(name);
  return Node(std::move(data));
}

/// An integer constant or a fully defined splat; `integerConstant` reads it.
inline Node constant(std::string name) {
  detail::NodeData data;
  data.name = std::move(name);
  data.isInteger = true;
  return Node(std::move(data));
}

/// The signed `number`, in any type that it fits.
inline Node literal(const APInt &number) {
  detail::NodeData data;
  data.name = llvm::toString(number, 10, /*Signed=*/true);
  data.isInteger = true;
  data.literal = number;
  return Node(std::move(data));
}

inline Node literal(int64_t number) { return literal(APInt(64, static_cast<uint64_t>(number), /*isSigned=*/true)); }

/// Any llvm::PatternMatch matcher. Capture with nodes: what such a matcher binds survives a failed attempt.
template <class Matcher> Node leaf(std::string name, Matcher matcher) {
  std::string expectation = "a match of " + name;
  return any(std::move(name)).where(std::move(expectation), [matcher](Value &value) {
    return llvm::PatternMatch::match(&value, Matcher(matcher));
  });
}

/// The instruction must have all of `flags`.
inline Node op(unsigned opcode, std::vector<Node> operands, unsigned flags = 0) {
  detail::NodeData data;
  data.name = Instruction::getOpcodeName(opcode);
  data.opcode = opcode;
  data.flags = flags;
  data.operands = std::move(operands);
  return Node(std::move(data));
}

/// Also matches the mirrored comparison: `a < b` is `b > a`.
inline Node compare(llvm::CmpInst::Predicate predicate, Node left, Node right) {
  detail::NodeData data = *op(llvm::CmpInst::isIntPredicate(predicate) ? Instruction::ICmp : Instruction::FCmp,
                              {std::move(left), std::move(right)});
  data.predicate = predicate;
  return Node(std::move(data));
}

inline Node call(std::string callee, std::vector<Node> arguments) {
  detail::NodeData data = *op(Instruction::Call, std::move(arguments));
  data.callee = std::move(callee);
  return Node(std::move(data));
}

inline Node intrinsic(llvm::Intrinsic::ID id, std::vector<Node> arguments) {
  detail::NodeData data = *op(Instruction::Call, std::move(arguments));
  data.intrinsic = id;
  return Node(std::move(data));
}

/// One or more GEPs in any spelling, as `{base, offset}` or `{base, index, stride, offset}` in bytes. The longest chain
/// is tried first.
inline Node address(std::vector<Node> operands, bool isInBounds = false) {
  detail::NodeData data = *op(Instruction::GetElementPtr, std::move(operands));
  data.view = [terms = data.operands.size() / 4, isInBounds](Value &value,
                                                             function_ref<bool(ArrayRef<Value *>)> accept) {
    const auto *last = dyn_cast<Instruction>(&value);
    if (!last)
      return false;
    const DataLayout &layout = last->getModule()->getDataLayout();
    // A chain's offset has at most 64 bits.
    if (!value.getType()->isPointerTy() || layout.getIndexTypeSizeInBits(value.getType()) > 64)
      return false;
    for (size_t most = SIZE_MAX; most > 0; --most) {
      GepChain chain = gepChain(value, layout, [&](const llvm::User &link, const GepChain &so) {
        return so.links.size() < most && detail::isWithinReach(link, so) && isa<llvm::GEPOperator>(link);
      });
      if (chain.links.empty())
        return false;
      most = chain.links.size();
      if (chain.offset.terms.size() != terms || (isInBounds && chain.offset.mayWrap))
        continue;
      Type *index = layout.getIndexType(value.getType());
      Value *constant = ConstantInt::getSigned(index, chain.offset.constant);
      if (terms ? accept({chain.base, chain.offset.terms[0].index,
                          ConstantInt::get(index, chain.offset.terms[0].stride), constant})
                : accept({chain.base, constant}))
        return true;
    }
    return false;
  };
  return Node(std::move(data));
}

} // namespace irrewrite::node

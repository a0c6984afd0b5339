// Works out, once at load, in which order a rule's types follow from each other.
//
//   %c = icmp ult %x, 4          the 4 has the type of %x, and %c has an i1 for each of its lanes
//   %r = select %c, %x, 0        %r has the type of %x, and so has the 0
//
// A *fact* must hold. A *hint* is used only for a type that no fact gives.
#pragma once

#include "irrewrite/language/expression.h"

#include <llvm/ADT/SmallBitVector.h>

namespace irrewrite::detail::language {

class Typing {
public:
  void same(LocalId a, LocalId b) { equal.emplace_back(a, b); }

  /// A stated type also gives its variables theirs: `<4 x T>` says what T is.
  void state(const TypeFact &fact) {
    if (fact.type.isLocal())
      return same(fact.local, fact.type.code);
    takeApart(fact.type, Expression::typeOf(fact.local));
    facts.push_back(fact);
  }

  /// What the line's opcode requires, and with `mayGuess`, what it suggests where nothing else tells.
  void add(const Line &line, bool mayGuess = true) {
    size_t earlierHints = hints.size();
    for (const Operand &each : line.operands)
      suggestFromConstant(each);
    const OpcodeInfo &info = opcodeTable[line.operation.opcode];
    for (auto [operand, rule] : llvm::zip(line.operands, info.operands()))
      addRule(operand.local, rule, line);
    addRule(line.result, info.result, line);
    if (line.operation.intrinsic)
      suggestFromIntrinsic(line);
    if (line.like && info.result.tie != TypeRule::Tie::Void)
      hints.push_back({line.result, Expression::typeOf(*line.like)});
    if (!mayGuess)
      hints.erase(hints.begin() + static_cast<std::ptrdiff_t>(earlierHints), hints.end());
  }

  /// The facts in an order in which each can be evaluated, given the locals in `known`, which it adds to. When nothing
  /// more follows, `unstick` may make another local known and return true.
  std::vector<TypeFact> order(llvm::SmallBitVector &known, function_ref<bool()> unstick = nullptr) {
    std::vector<TypeFact> steps;
    steps.reserve(equal.size() + facts.size());
    auto isReady = [&](const TypeFact &fact) {
      return !fact.type.any([&](const Expression &part) { return part.isLocal() && !known[part.code]; });
    };
    auto take = [&](TypeFact fact) {
      known.set(steps.emplace_back(std::move(fact)).local);
      return true;
    };
    auto follow = [&] {
      size_t before = steps.size();
      llvm::erase_if(equal, [&](std::pair<LocalId, LocalId> pair) {
        return known[pair.second] ? take({pair.first, Expression::typeOf(pair.second)})
                                  : known[pair.first] && take({pair.second, Expression::typeOf(pair.first)});
      });
      llvm::erase_if(facts, [&](TypeFact &fact) { return isReady(fact) && take(std::move(fact)); });
      return steps.size() > before;
    };
    while (follow() || useHint(known, isReady, take) || (unstick && unstick()))
      continue;
    return steps;
  }

private:
  using Kind = Expression::Kind;

  /// `local` is the result of `line`, or one of its operands.
  void addRule(LocalId local, TypeRule rule, const Line &line) {
    using Tie = TypeRule::Tie;
    if (rule.usualBits)
      hints.push_back({local, Expression::integerType(rule.usualBits)});
    if (rule.tie == Tie::None)
      return;
    LocalId first = line.operands[0].local;
    if (rule.tie == Tie::LikeResult)
      same(line.result, local);
    else if (rule.tie == Tie::LikeFirst && local == line.result)
      same(local, first);
    else if (rule.tie == Tie::LikeFirst)
      same(first, local);
    else
      facts.push_back({local, derivedType(rule.tie, Expression::typeOf(first), line.operation.indices)});
  }

  static Expression derivedType(TypeRule::Tie tie, Expression first, ArrayRef<int> indices) {
    switch (tie) {
    case TypeRule::Tie::LaneOfFirst:
      return Expression::type(Kind::Element, {std::move(first)});
    case TypeRule::Tie::BitPerLane:
      return Expression::type(Kind::WithElement, {std::move(first), Expression::integerType(1)});
    case TypeRule::Tie::Shuffled:
      return Expression::type(Kind::Vector, {Expression::type(Kind::Element, {std::move(first)}),
                                             Expression::number(static_cast<int64_t>(indices.size()))});
    case TypeRule::Tie::FieldOfFirst:
      for (int index : indices)
        first = Expression::type(Kind::Field, {std::move(first), Expression::number(index)});
      return first;
    default:
      return {Kind::Primitive, Sort::Type, Type::VoidTyID};
    }
  }

  template <class IsReady, class Take> bool useHint(const llvm::SmallBitVector &known, IsReady isReady, Take take) {
    auto hint = llvm::find_if(hints, [&](const TypeFact &each) { return !known[each.local] && isReady(each); });
    return hint != hints.end() && take(*hint);
  }

  void takeApart(const Expression &pattern, const Expression &whole) {
    if (pattern.isLocal())
      facts.push_back({pattern.code, whole});
    if (pattern.kind == Kind::Vector || pattern.kind == Kind::Array)
      takeApart(pattern.arguments[0], Expression::type(Kind::Element, {whole}));
    for (size_t i = 0; pattern.kind == Kind::Struct && i < pattern.arguments.size(); ++i)
      takeApart(pattern.arguments[i],
                Expression::type(Kind::Field, {whole, Expression::number(static_cast<int64_t>(i))}));
  }

  void suggestFromConstant(const Operand &operand) {
    if (!operand.expression)
      return;
    const Expression *source = &*operand.expression;
    while (source->kind == Kind::Binary && source->sort == Sort::Bits)
      source = &source->arguments[source->arguments[0].sort == Sort::Bits ? 0 : 1];
    if (source->sort == Sort::Truth)
      hints.push_back({operand.local, Expression::integerType(1)});
    else if (source->isLocal())
      hints.push_back({operand.local, Expression::typeOf(source->code)});
    else if (source->kind == Kind::Resize)
      hints.push_back({operand.local, Expression::type(Kind::Integer, {source->arguments[1]})});
  }

  /// Most overloaded intrinsics have one type throughout.
  void suggestFromIntrinsic(const Line &line) {
    llvm::Intrinsic::ID id = line.operation.intrinsic;
    bool isOverloaded = llvm::Intrinsic::isOverloaded(id);
    auto declared = [&](int64_t position) {
      return Expression{Kind::IntrinsicType, Sort::Type, id, {}, Expression::number(position).literal};
    };
    if (!isOverloaded || !line.operands.empty())
      hints.push_back({line.result, isOverloaded ? Expression::typeOf(line.operands[0].local) : declared(-1)});
    if (id == llvm::Intrinsic::ctlz || id == llvm::Intrinsic::cttz || id == llvm::Intrinsic::abs)
      if (line.operands.size() == 2)
        facts.push_back({line.operands[1].local, Expression::integerType(1)});
    for (size_t i = 0; i < line.operands.size(); ++i)
      hints.push_back({line.operands[i].local, isOverloaded
                                                   ? Expression::typeOf(i ? line.operands[0].local : line.result)
                                                   : declared(static_cast<int64_t>(i))});
  }

  SmallVector<std::pair<LocalId, LocalId>, 8> equal;
  std::vector<TypeFact> facts, hints;
};

} // namespace irrewrite::detail::language

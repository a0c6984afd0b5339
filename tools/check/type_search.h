// Finds the choices of types at which a program may fire.
//
// Each open type in turn takes each candidate. Besides the usual widths, it takes those on both sides of a change in
// the program's behaviour, given the types chosen before it. So with `bits(B) >= 2 * bits(A) - 1` and A = i9, B also
// takes i16 and i17.
#pragma once

#include "candidates.h"
#include "type_check.h"

namespace irrewrite::detail::tools {

/// Another program that runs at the types that are searched, as a web's steps do, and may point at widths of its own.
struct Follower {
  const Program *program;
  SmallVector<std::pair<LocalId, LocalId>, 4>
      links; ///< A local of the searched program, and the one here with its type.

  SmallVector<LocalId, 4> linkedLocals() const { return llvm::to_vector<4>(llvm::make_second_range(links)); }

  Types typesFrom(const Types &searched) const {
    Types types(program->locals.size());
    for (auto [theirs, own] : links)
      types[own] = searched[theirs];
    return types;
  }
};

/// Whether `line` may be valid only for types that are not among the candidates.
inline bool mayNeedRareType(const Line &line, bool isMatch, llvm::LLVMContext &context) {
  unsigned opcode = line.operation.opcode;
  return opcode == Instruction::ExtractValue || opcode == Instruction::InsertValue ||
         (!isMatch && hasIntricateSignature(line, context));
}

class TypeSearch {
public:
  /// `given` has the types that are fixed beforehand, and may be empty.
  TypeSearch(const Program &program, Types given, ArrayRef<Follower> followers, const Module &module)
      : mentions(mentionsOf(program, given, followers)),
        check(program, localsWithTypes(given), mentions.tellsVectorsApart, module), given(std::move(given)),
        followers(followers), context(module.getContext()) {
    this->given.resize(program.locals.size());
    followerChecks.reserve(followers.size());
    for (const Follower &follower : followers)
      followerChecks.emplace_back(*follower.program, follower.linkedLocals(), mentions.tellsVectorsApart, module);
    std::vector<Type *> written;
    for (const Expression *expression : mentions.types)
      if (Type *type = check.typeOf(*expression, this->given))
        written.push_back(type);
    candidates = candidatesFor(mentions, written, check.open.size(), context);
  }

  const Mentions mentions;
  const TypeCheck check;

  /// Calls `visit` with all types of the program at each choice, until it returns false.
  void forEach(function_ref<bool(const Types &)> visit) { descend(given, 0, visit); }

  const TypeCheck &checkOfFollower(size_t index) const { return followerChecks[index]; }

  /// Whether the search stopped because there were too many choices.
  bool isCutShort() const { return checksLeft == 0; }

  /// Whether the candidates cover all that the program could need, so that it never fires if it fires at none of them.
  bool isConclusive() const {
    if (isCutShort() || mentions.hasWidthFromConstant)
      return false;
    if (check.open.empty())
      return true;
    bool mayNeedRareWidth = mentions.computesWithWidths && closest && closest->stage == Obstacle::Stage::Where;
    return !mayNeedRareWidth && llvm::none_of(linesOf(check.program), [&](const Line &line) {
      return mayNeedRareType(line, /*isMatch=*/lineOf(check.program.match, line.result) != nullptr, context);
    });
  }

  /// Of all choices that were ruled out, the obstacle at the one that came closest to firing.
  const Obstacle &closestObstacle() const { return *closest; }

  std::string describeClosest() const {
    SmallVector<std::string, 2> choices;
    for (LocalId local : check.open)
      if (closestTypes[local] && !check.program.locals[local].name.empty())
        choices.push_back(check.program.locals[local].name + " as " + toText(closestTypes[local]));
    return check.describe(*closest, closestTypes) +
           (choices.empty() ? "" : " (with " + llvm::join(choices, " and ") + ", for example)");
  }

private:
  static Mentions mentionsOf(const Program &program, const Types &given, ArrayRef<Follower> followers) {
    Mentions mentions;
    mentions.add(program);
    for (const Follower &follower : followers)
      mentions.add(*follower.program);
    for (Type *type : given)
      if (type && type->isVectorTy()) {
        mentions.tellsVectorsApart = true;
        mentions.lengths.insert(shapeOf(type)->getKnownMinValue());
      }
    return mentions;
  }

  static SmallVector<LocalId, 4> localsWithTypes(const Types &types) {
    SmallVector<LocalId, 4> locals;
    for (LocalId local = 0; local < types.size(); ++local)
      if (types[local])
        locals.push_back(local);
    return locals;
  }

  bool spendCheck() {
    checksLeft -= checksLeft > 0;
    return checksLeft > 0;
  }

  /// `types` has a choice for the first `depth` open locals. Returns whether to go on.
  bool descend(Types types, size_t depth, function_ref<bool(const Types &)> visit) {
    if (!spendCheck())
      return false;
    if (std::optional<Obstacle> obstacle = check.complete(types)) {
      if (!closest || *closest < *obstacle) {
        closest = obstacle;
        closestTypes = std::move(types);
      }
      return true;
    }
    if (depth == check.open.size())
      return visit(types);
    auto choose = [&](Type *type) {
      types[check.open[depth]] = type;
      return descend(types, depth + 1, visit);
    };
    for (const Shape &shape : candidates.shapes) {
      for (unsigned bits : widthsFor(types, depth, shape))
        if (!choose(withShape(IntegerType::get(context, bits), shape)))
          return false;
      for (Type *scalar : candidates.otherScalars)
        if (!choose(withShape(scalar, shape)))
          return false;
    }
    return llvm::all_of(candidates.aggregates, choose);
  }

  /// A counter-example is easiest to read in i8, so that comes first. The rest ascend.
  std::vector<unsigned> widthsFor(const Types &types, size_t depth, const Shape &shape) {
    std::set<unsigned> widths = candidates.widths;
    Type *previous = depth == 0 ? nullptr : types[check.open[depth - 1]];
    if (!previous || (shapeOf(previous) == shape && (depth == 1 || previous->isIntOrIntVectorTy())))
      widths.merge(widthsAtChanges(types, check.open[depth], shape));
    widths.erase(8);
    std::vector<unsigned> ordered{8};
    llvm::append_range(ordered, widths);
    return ordered;
  }

  std::set<unsigned> widthsAtChanges(const Types &chosen, LocalId local, const Shape &shape) {
    // `bits(T) % 2 == 0` changes at every width, and its first changes are as telling as the rest.
    constexpr unsigned mostChanges = 12;
    std::set<unsigned> widths;
    TypeCheck::Behaviour before;
    unsigned widthBefore = 0;
    SmallVector<unsigned, 8> changes;
    for (unsigned bits : candidates.widthsToScan) {
      if (!spendCheck())
        break;
      Types types = chosen;
      types[local] = withShape(IntegerType::get(context, bits), shape);
      TypeCheck::Behaviour now = behaviourAt(std::move(types));
      changes.resize(now.size());
      for (size_t i = 0; i < before.size(); ++i)
        if (now[i] != before[i] && ++changes[i] <= mostChanges)
          widths.insert({widthBefore, bits});
      before = std::move(now);
      widthBefore = bits;
    }
    return widths;
  }

  TypeCheck::Behaviour behaviourAt(Types types) const {
    TypeCheck::Behaviour behaviour;
    check.addBehaviour(types, behaviour);
    size_t own = behaviour.size();
    for (size_t i = 0; i < followers.size(); ++i) {
      Types theirs = followers[i].typesFrom(types);
      followerChecks[i].addBehaviour(theirs, behaviour);
    }
    // Where the program cannot fire, a change in a follower's behaviour is none.
    if (behaviour[0] == false)
      std::fill(behaviour.begin() + own, behaviour.end(), false);
    return behaviour;
  }

  Types given;
  ArrayRef<Follower> followers;
  llvm::LLVMContext &context;
  std::vector<TypeCheck> followerChecks;
  Candidates candidates;
  size_t checksLeft = 1000000;
  std::optional<Obstacle> closest;
  Types closestTypes;
};

} // namespace irrewrite::detail::tools

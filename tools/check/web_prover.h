// Finds the types at which a web rule and each of its steps and sinks may fire, and has its claims proved there.
#pragma once

#include "verdict.h"
#include "web_claims.h"

namespace irrewrite::detail::tools {

class WebProver {
public:
  WebProver(const language::WebProgram &web, unsigned effort, const Module &module)
      : web(web), module(module), refuter(effort), followers(followersOf(web)),
        search(web.types, {}, followers, module) {
    for (const auto *programs : {&web.steps, &web.sinks})
      for (const Program &program : *programs) {
        parts.push_back({&program, programs == &web.steps, checkModelled(program, refuter.z3)});
        findings.noteHostPredicates(program);
      }
  }

  Verdict prove() {
    Objection unmodelled = checkModelled(web.pack, refuter.z3);
    if (!unmodelled)
      unmodelled = checkModelled(web.unpack, refuter.z3);
    bool mayFire = false;
    search.forEach([&](const Types &types) {
      std::optional<TypedWeb> typed = typeWeb(types);
      if (!typed)
        return true;
      mayFire = true;
      Objection kind = kindWithoutModel(web.pack, typed->packTypes);
      if (!kind)
        kind = kindWithoutModel(web.unpack, typed->unpackTypes);
      if (unmodelled || kind) {
        typeUnseenParts(*typed);
        if (kind)
          findings.addUntried(*kind);
        return !unmodelled || llvm::any_of(parts, [](const Part &part) { return !part.mayFire; });
      }
      proveAt(*typed, namesOfCase(types));
      return findings.wantsMore();
    });
    if (Objection invalid = checkValidity(mayFire))
      return {Verdict::Kind::Invalid, *invalid};
    if (unmodelled)
      return {Verdict::Kind::Unproved, *unmodelled};
    for (const Part &part : parts)
      if (mayFire && !part.mayFire)
        findings.addUnmodelled("its " + part.name() + " matches at no type that was tried");
    findings.finish(search);
    return findings.verdict();
  }

private:
  struct Part {
    const Program *program;
    bool isStep;
    Objection unmodelled;
    bool mayFire = false;
    bool isConclusive = true;
    Objection whyNotBuilt = {}; ///< Where it matches, and its replacement is not valid.

    std::string name() const { return nameOfPart(*program, isStep); }
  };

  /// The web reaches a step by its result, and a sink by any operand.
  static SmallVector<LocalId, 3> entriesOf(const Program &part, bool isStep) {
    return isStep ? SmallVector<LocalId, 3>{part.root()} : llvm::to_vector<3>(llvm::make_first_range(part.views));
  }

  static Follower followerOf(const language::WebProgram &web, const Program &part) {
    return {&part, {{web.types.from, part.from}, {web.types.to, part.to}}};
  }

  static std::vector<Follower> followersOf(const language::WebProgram &web) {
    std::vector<Follower> followers{followerOf(web, web.pack), followerOf(web, web.unpack)};
    for (const auto *parts : {&web.steps, &web.sinks})
      for (const Program &part : *parts)
        for (LocalId entry : entriesOf(part, parts == &web.steps))
          followers.emplace_back(followerOf(web, part)).links.emplace_back(web.types.from, entry);
    return followers;
  }

  SmallVector<Type *, 2> namesOfCase(const Types &types) const {
    if (web.findsTypeAtBoundary)
      return {types[web.types.from], types[web.types.to]};
    return {types[web.types.from]};
  }

  /// Nothing if the rule leaves webs of this type alone.
  std::optional<TypedWeb> typeWeb(const Types &types) {
    TypedWeb typed{types[web.types.from], types[web.types.to], followers[0].typesFrom(types),
                   followers[1].typesFrom(types)};
    auto isValid = [&](const char *name, const TypeCheck &check, Types &own) {
      std::optional<Obstacle> obstacle = check.complete(own);
      if (obstacle && !whyNoConversion)
        whyNoConversion = std::string(name) + " is not valid for " + toText(typed.from) + " and " + toText(typed.to) +
                          ": " + check.describe(*obstacle, own);
      return !obstacle;
    };
    hasTypes = true;
    if (typed.from == typed.to || !isValid("pack", search.checkOfFollower(0), typed.packTypes) ||
        !isValid("unpack", search.checkOfFollower(1), typed.unpackTypes))
      return std::nullopt;
    return typed;
  }

  /// Visits each choice of types at which `part` may fire in this web, until `visit` returns false.
  void forEachTyping(Part &part, const TypedWeb &typed, function_ref<bool(const Types &)> visit) {
    const Program &program = *part.program;
    for (LocalId entry : entriesOf(program, part.isStep)) {
      Types given(program.locals.size());
      given[program.from] = given[entry] = typed.from;
      given[program.to] = typed.to;
      TypeSearch own(program, given, {}, module);
      own.forEach([&](const Types &types) {
        part.mayFire = true;
        return visit(types);
      });
      findings.finish(own);
      part.isConclusive &= own.isConclusive();
      if (!part.mayFire && !part.whyNotBuilt && own.isConclusive() && own.closestObstacle().isInReplace())
        part.whyNotBuilt = own.describeClosest();
    }
  }

  /// Where nothing can be proved, it still counts that a part is valid.
  void typeUnseenParts(const TypedWeb &typed) {
    for (Part &part : parts)
      if (!part.mayFire)
        forEachTyping(part, typed, [](const Types & /*types*/) { return false; });
  }

  /// What has no model is left out, so that a mistake in the rest is found all the same.
  void proveAt(TypedWeb &typed, ArrayRef<Type *> names) {
    bool isWhole = true;
    for (Part &part : parts)
      forEachTyping(part, typed, [&](const Types &types) {
        if (part.unmodelled) {
          findings.addUnmodelled("in its " + part.name() + ", " + *part.unmodelled);
          isWhole = false;
          return false;
        }
        auto isSame = [&](const TypedPart &other) { return other.program == part.program && other.types == types; };
        if (Objection kind = kindWithoutModel(*part.program, types))
          findings.addUntried(*kind);
        else if (llvm::none_of(typed.parts, isSame))
          typed.parts.push_back({part.program, part.isStep, types});
        return true;
      });
    for (unsigned opcode : web.through)
      if (opcode != Instruction::PHI && opcode != Instruction::Select &&
          language::isWellTyped({opcode}, {typed.from, typed.from}, typed.from, module))
        typed.through.push_back(opcode);
    Outcome outcome = WebClaims(web, typed, refuter, module).refute();
    if (isWhole || outcome.isRefuted())
      findings.add(outcome, names);
  }

  Objection checkValidity(bool mayFire) const {
    auto isIntricate = [&](const Line &line) { return mayNeedRareType(line, /*isMatch=*/false, module.getContext()); };
    bool needsRareType = !search.check.open.empty() &&
                         llvm::any_of(llvm::concat<const Line>(web.pack.replace, web.unpack.replace), isIntricate);
    if (!findings.wantsMore() || !search.isConclusive() || needsRareType)
      return std::nullopt;
    if (!hasTypes)
      return "no type makes it valid: " + search.describeClosest();
    if (!mayFire)
      return "no type makes it valid: " + whyNoConversion.value_or("the new type is the old one");
    for (const Part &part : parts)
      if (!part.mayFire && part.isConclusive && part.whyNotBuilt)
        return "no type makes its " + part.name() + " valid: " + *part.whyNotBuilt;
    return std::nullopt;
  }

  const language::WebProgram &web;
  const Module &module;
  Refuter refuter;
  std::vector<Follower> followers; ///< Pack, unpack, and then each way into each step and sink.
  TypeSearch search;
  std::vector<Part> parts;
  Findings findings;
  bool hasTypes = false; ///< Whether `from`, `to` and `where` allow any types.
  Objection whyNoConversion;
};

} // namespace irrewrite::detail::tools

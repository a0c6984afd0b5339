// Gathers what was found at each choice of types into the verdict on a rule.
#pragma once

#include "refuter.h"
#include "type_search.h"

namespace irrewrite::detail::tools {

struct Verdict {
  enum class Kind { Proved, Partly, Unproved, Unsound, Invalid };

  Kind kind;
  std::string detail;
};

class Findings {
public:
  /// A counter-example to a rule that asks the host may be a case that the host rules out.
  void noteHostPredicates(const Program &program) {
    forEachExpression(program, [&](const Expression &part) { asksHost |= part.host != nullptr; });
  }

  /// `chosen` has the integer types, or vectors of them, that name this case.
  void add(const Outcome &outcome, ArrayRef<Type *> chosen) {
    ++cases;
    const auto *vector = llvm::find_if(chosen, [](Type *type) { return type->isVectorTy(); });
    if (outcome.isRefuted()) {
      counterExample = outcome.counterExample;
      if (vector != chosen.end())
        *counterExample += ", in vectors of " + lengthOf(*vector) + " lanes";
    } else if (outcome.kind == Outcome::Kind::OutOfEffort) {
      addOnce(outOfEffort, llvm::join(llvm::map_range(chosen, [](Type *type) { return toText(type); }), " with "));
    } else if (outcome.kind != Outcome::Kind::NeverApplies) {
      for (Type *type : chosen)
        (type->isVectorTy() ? provedLanes : provedScalars).insert(type->getScalarSizeInBits());
      if (outcome.kind == Outcome::Kind::HoldsUnlessUndef)
        addUntried("operands with undef bits");
    }
  }

  /// The rule may also fire on `what`, such as "floats".
  void addUntried(const std::string &what) { addOnce(untried, what); }

  /// At some types, a part of the rule has no model. `why` is a sentence.
  void addUnmodelled(const std::string &why) { addOnce(unmodelled, why); }

  /// Whether the search should go on to another choice of types.
  bool wantsMore() const { return !counterExample && cases < mostCases; }

  void finish(const TypeSearch &search) {
    if (search.isCutShort() || cases >= mostCases)
      addUntried("further combinations of types");
  }

  Verdict verdict() const {
    if (counterExample && asksHost)
      return {Verdict::Kind::Unproved, "it is right only if the host rules out that, " + *counterExample};
    if (counterExample)
      return {Verdict::Kind::Unsound, *counterExample};
    std::vector<std::string> gaps = unmodelled;
    if (!untried.empty())
      gaps.push_back("not for " + llvm::join(untried, ", "));
    if (!outOfEffort.empty())
      gaps.push_back("the effort ran out at " + firstFew(outOfEffort));
    std::string proved = describeProved();
    if (proved.empty() && gaps.empty())
      return {Verdict::Kind::Unproved, "it applies to no type and constant that was tried"};
    if (gaps.empty())
      return {Verdict::Kind::Proved, proved};
    if (!proved.empty())
      return {Verdict::Kind::Partly, proved + "; " + llvm::join(gaps, "; ")};
    if (!untried.empty())
      gaps[unmodelled.size()] = "there is no model for " + llvm::join(untried, ", ");
    return {Verdict::Kind::Unproved, llvm::join(gaps, "; ")};
  }

private:
  static constexpr size_t mostCases = 4000;

  static void addOnce(std::vector<std::string> &texts, const std::string &text) {
    if (!llvm::is_contained(texts, text))
      texts.push_back(text);
  }

  static std::string lengthOf(const Type *vector) {
    return (shapeOf(vector)->isScalable() ? "vscale x " : "") + std::to_string(shapeOf(vector)->getKnownMinValue());
  }

  static std::string firstFew(ArrayRef<std::string> texts) {
    constexpr size_t few = 20;
    return llvm::join(texts.take_front(few), ", ") +
           (texts.size() > few ? " and " + std::to_string(texts.size() - few) + " more" : "");
  }

  std::string describeProved() const {
    auto list = [](const std::set<unsigned> &widths) {
      return llvm::join(llvm::map_range(widths, [](unsigned bits) { return "i" + std::to_string(bits); }), ", ");
    };
    if (std::includes(provedScalars.begin(), provedScalars.end(), provedLanes.begin(), provedLanes.end()))
      return list(provedScalars);
    return list(provedScalars) + (provedScalars.empty() ? "" : ", and ") + "vectors of " + list(provedLanes);
  }

  std::set<unsigned> provedScalars, provedLanes;
  std::vector<std::string> untried, unmodelled, outOfEffort;
  std::optional<std::string> counterExample;
  size_t cases = 0;
  bool asksHost = false;
};

} // namespace irrewrite::detail::tools

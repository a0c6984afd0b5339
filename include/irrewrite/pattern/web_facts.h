// Facts about the members of a web, solved around its cycles.
#pragma once

#include "irrewrite/pattern/web.h"

namespace irrewrite {

/// Solves a fact for each member of `web`, around its cycles.
///
/// A default `Fact` says "no value reaches here", and `fact.join(other)` widens it and returns whether it changed.
/// `ofSource(value)` gives a source's fact, and `across(use, fact)` what an operand's fact makes of its member.
/// If `across` is monotone, the result does not depend on the order of the work.
template <class Fact, class OfSource, class Across>
std::vector<Fact> solveFacts(const Web &web, OfSource ofSource, Across across) {
  std::vector<Fact> facts(web.members.size());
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

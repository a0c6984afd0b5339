// Estimates how large a circuit Z3 will build for a formula.
//
// Z3 turns a multiplier or a divider into a gate for each pair of bits, and hardly counts that as work. One of 2,000
// bits would take minutes and gigabytes before any resource limit is reached.
#pragma once

#include "semantics.h"

#include <llvm/ADT/DenseSet.h>

namespace irrewrite::detail::tools {

/// A known factor, which Z3 puts first, needs a row only for each of its ones. Z3 spells a negation as a factor of -1.
inline unsigned rowsOf(const z3::expr &term) {
  if (term.decl().decl_kind() != Z3_OP_BMUL || term.num_args() != 2 || !term.arg(0).is_numeral())
    return BitVectors::width(term);
  return compat::popcount(BitVectors::known(term.arg(0))->abs());
}

/// The gates of all multipliers and dividers in the simplified `formula`.
inline uint64_t gatesOfArithmetic(const z3::expr &formula) {
  constexpr std::array quadratic{Z3_OP_BMUL, Z3_OP_BUDIV, Z3_OP_BUREM, Z3_OP_BUDIV_I, Z3_OP_BUREM_I};
  uint64_t gates = 0;
  llvm::DenseSet<unsigned> visited;
  for (std::vector<z3::expr> stack{formula}; !stack.empty();) {
    z3::expr term = stack.back();
    stack.pop_back();
    if (!visited.insert(term.id()).second)
      continue;
    if (term.is_quantifier())
      stack.push_back(term.body());
    if (!term.is_app())
      continue;
    for (unsigned i = 0; i < term.num_args(); ++i)
      stack.push_back(term.arg(i));
    if (llvm::is_contained(quadratic, term.decl().decl_kind()))
      gates += uint64_t{BitVectors::width(term)} * rowsOf(term);
  }
  return gates;
}

} // namespace irrewrite::detail::tools

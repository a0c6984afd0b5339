// A stable sort for short lists.
#pragma once

#include <algorithm>
#include <iterator>

namespace irrewrite::detail {

/// Sorts a short list by falling `key`, and keeps the order of equals.
/// `std::stable_sort` allocates, and libstdc++ 12's draws a deprecation warning from clang.
template <class Range, class Key> void sortHighestFirst(Range &range, Key key) {
  auto before = [&](const auto &a, const auto &b) { return key(a) > key(b); };
  for (auto next = range.begin(); next != range.end(); ++next)
    std::rotate(std::upper_bound(range.begin(), next, *next, before), next, std::next(next));
}

} // namespace irrewrite::detail

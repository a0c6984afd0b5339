// private-array's keys.
#pragma once

#include "irrewrite/rewrite/value_source.h"

namespace irrewrite::detail::private_array {

inline constexpr uint64_t maxPrivateArrayBytes = 1U << 30;

} // namespace irrewrite::detail::private_array

namespace irrewrite {

struct PrivateArrayOptions {
  enum class Mode { Vector, Transposed };

  Mode mode = Mode::Vector;
  std::optional<uint64_t> maxBytes = {};

  // For Mode::Transposed.
  unsigned chunkBytes = 4;
  ValueSource lanes = {}, laneId = {}, base = {};
  unsigned baseAlign = 4;
  ValueSource thread = {}; ///< The constant 0 if `base` is the hardware thread's own.

  /// For Mode::Vector: the lengths that the target has. Unset for those of the module's triple.
  std::optional<std::vector<unsigned>> laneCounts = {};
};

} // namespace irrewrite

// private-array's keys.
#pragma once

#include "irrewrite/rewrite/value_source.h"

namespace irrewrite {

inline constexpr uint64_t maxPrivateArrayBytes = 1U << 30;

struct PrivateArrayOptions {
  enum class Mode { Vector, Transposed };

  Mode mode = Mode::Vector;
  std::optional<uint64_t> maxBytes = {};

  // For Mode::Transposed.
  unsigned chunkBytes = 4;
  ValueSource lanes = {}, laneId = {}, base = {};
  unsigned baseAlign = 4;
};

} // namespace irrewrite

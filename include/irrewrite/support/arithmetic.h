// Arithmetic on signed byte offsets, without overflow.
#pragma once

#include <cstdint>

namespace irrewrite::detail {

inline uint64_t magnitude(int64_t number) {
  return number < 0 ? 0 - static_cast<uint64_t>(number) : static_cast<uint64_t>(number);
}

inline uint64_t powerOfTwoFactor(uint64_t number) { return number & (0 - number); }

/// `number` modulo `modulus`, never negative.
inline uint64_t floorMod(int64_t number, uint64_t modulus) {
  uint64_t rest = magnitude(number) % modulus;
  return number < 0 && rest ? modulus - rest : rest;
}

inline int64_t floorDivide(int64_t number, uint64_t divisor) {
  uint64_t quotient =
      number < 0 ? 0 - ((magnitude(number) - 1) / divisor + 1) : static_cast<uint64_t>(number) / divisor;
  return static_cast<int64_t>(quotient);
}

} // namespace irrewrite::detail

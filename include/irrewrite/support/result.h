// How the library says "no, because". It never throws, aborts or prints.
//
// The reason is always a string, and a check returns it as an `Objection`. A function that also has a value to return
// gives a `Result`. A rule adds the place in the IR, which makes a `Refusal`.
#pragma once

#include "irrewrite/support/llvm.h"

namespace irrewrite {

/// Why input could not be used.
struct Failure {
  std::string message;
};

/// A value or a failure. Unlike llvm::Expected, it does not abort when left unchecked.
template <class T> class Result {
public:
  Result(T value) : value(std::move(value)) {}
  Result(Failure failure) : problem(std::move(failure)) {}

  explicit operator bool() const { return value.has_value(); }
  T &operator*() { return *value; }
  const T &operator*() const { return *value; }
  T *operator->() { return &*value; }
  const T *operator->() const { return &*value; }
  const Failure &failure() const { return problem; }
  const std::string &error() const { return problem.message; }

private:
  std::optional<T> value;
  Failure problem;
};

/// Why a rewrite is not made, and the value in its way.
struct Refusal {
  const Value *at = nullptr;
  std::string reason;
  const Value *culprit = nullptr; ///< The operand of `at`, or the value below it, that is to blame.
  bool isNearMiss = false;        ///< The rule does not match here, and was asked to say why.
};

/// The reason against something, or nothing if it is acceptable.
using Objection = std::optional<std::string>;

} // namespace irrewrite

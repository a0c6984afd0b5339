// private-array: takes private arrays off the stack, however their addresses are computed.
//
//   %a = alloca [4 x i32]
//   %p = getelementptr inbounds [4 x i8], ptr %a, i64 %i     =>     %v = extractelement <4 x i32> %a, i64 %i
//   %v = load i32, ptr %p
#pragma once

#include "irrewrite/rules/private_array/transposed.h"
#include "irrewrite/rules/private_array/vector.h"

namespace irrewrite {

/// The two modes differ in scope: a vector is one function's business, and scratch frames are the module's.
inline std::shared_ptr<const Rule> makePrivateArrayRule(const PrivateArrayOptions &options) {
  if (options.mode == PrivateArrayOptions::Mode::Vector)
    return std::make_shared<const detail::private_array::VectorArrays>(options);
  return std::make_shared<const detail::private_array::TransposedArrays>(options);
}

} // namespace irrewrite

#pragma once

#include "harness.h"

namespace irrewrite::test {

/// The text of a random type of at most a few hundred bytes.
inline std::string randomType(Random &random, unsigned depth, const std::vector<std::string> &scalars,
                              const std::vector<unsigned> &lanes = {1, 2, 3, 4, 7, 8}) {
  switch (random.below(depth ? 6 : 3)) {
  case 0:
    return llvm::formatv("<{0} x {1}>", random.pick(lanes), random.pick(scalars));
  case 3:
    return llvm::formatv("[{0} x {1}]", random.below(4), randomType(random, depth - 1, scalars, lanes));
  case 4:
  case 5: {
    std::vector<std::string> fields(random.below(4));
    for (std::string &field : fields)
      field = randomType(random, depth - 1, scalars, lanes);
    std::string record = "{ " + llvm::join(fields, ", ") + " }";
    return random.oneIn(3) ? "<" + record + ">" : record;
  }
  default:
    return random.pick(scalars);
  }
}

} // namespace irrewrite::test

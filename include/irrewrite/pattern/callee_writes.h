// Whether an address that is passed to a function of the module is written through, there or further down.
#pragma once

#include "irrewrite/pattern/address_web.h"

#include <llvm/ADT/SetVector.h>

namespace irrewrite {

class CalleeWrites final : AddressShape {
public:
  bool occurThrough(Argument &parameter) {
    llvm::SetVector<Argument *> reached;
    reached.insert(&parameter);
    for (size_t i = 0; i < reached.size(); ++i)
      if (verdicts.count(reached[i]) ? verdicts[reached[i]] : writesOrPassesOn(*reached[i], reached))
        return verdicts[&parameter] = true;
    for (Argument *clean : reached)
      verdicts[clean] = false;
    return false;
  }

private:
  bool writesOrPassesOn(Argument &parameter, llvm::SetVector<Argument *> &reached) const {
    WebFinder finder(*parameter.getParent(), *this);
    finder.joinAll();
    for (Use &use : parameter.uses())
      finder.add(use);
    for (const Web &web : finder.finish())
      for (const WebNode &sink : web.sinks)
        for (Use &use : sink.uses()) {
          if (isWrittenThrough(use))
            return true;
          if (Argument *next = parameterOf(use))
            reached.insert(next);
        }
    return false;
  }

  DenseMap<const Argument *, bool> verdicts;
};

} // namespace irrewrite

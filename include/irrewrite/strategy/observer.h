// How a host watches a run.
#pragma once

#include "irrewrite/pattern/web.h"
#include "irrewrite/rewrite/changes.h"

namespace irrewrite {

/// Hears of a run as it goes.
class Observer {
public:
  virtual ~Observer() = default;

  /// A rewrite is about to change `function`.
  virtual void beforeChange(Function & /*function*/) {}
  virtual void afterRewrite(StringRef /*rule*/, const Changes & /*changes*/) {}
  /// A rule has judged `web`, which it may do again after each change. `refusal` is null if it will be rewritten.
  virtual void onWeb(StringRef /*rule*/, const Web & /*web*/, const Refusal * /*refusal*/) {}
};

} // namespace irrewrite

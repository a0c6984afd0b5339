// The keys of the built-in kinds.
#pragma once

#include "irrewrite/config/kind.h"
#include "irrewrite/rules/coerce_web.h"

namespace irrewrite {

inline Kind coerceWebKind() {
  using Options = CoerceWebOptions;
  return makeKind<CoerceWeb, Options>(
      "coerce-web", "Carries vectors of small integers across blocks as machine words.",
      {key("element_bits", &Options::elementBits, formats::nonEmptyList(formats::integer(1, 127)),
           "The element widths to pack; those that fill a word are left alone. Default: [8]."),
       key("word_bits", &Options::wordBits, formats::integer(8, 128), "The width of a word. Default: 32."),
       key("when", &Options::when,
           formats::choice<Options::When>(
               {{"profitable", Options::When::Profitable}, {"always", Options::When::Always}}),
           "Whether a cost model decides. Default: profitable.")});
}

/// A host adds its own kinds to this.
inline Registry builtinKinds() {
  Registry registry;
  registry.add(coerceWebKind());
  return registry;
}

} // namespace irrewrite

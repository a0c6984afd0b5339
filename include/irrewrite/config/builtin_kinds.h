// The keys of the built-in kinds.
#pragma once

#include "irrewrite/config/ir_formats.h"
#include "irrewrite/config/kind.h"
#include "irrewrite/rules/coerce_web.h"
#include "irrewrite/rules/legalize_access.h"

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

inline Format<LegalType> legalTypeFormat() {
  Format<std::string> type = formats::checked(formats::text("a type"), [](const std::string &text) {
    return text == LegalType::anyPointer ? std::nullopt : formats::checkType(text);
  });
  return formats::shorthand(
      type, &LegalType::type,
      formats::record<LegalType>(R"({"type": TYPE, "min_align": BYTES})",
                                 {key("type", &LegalType::type, type, "The type.").required(),
                                  key("min_align", &LegalType::minAlign, formats::powerOfTwo(1 << 30),
                                      "The least alignment at which it is legal. Default: 1.")}));
}

inline Kind legalizeAccessKind() {
  using Options = LegalizeAccessOptions;
  return makeKind<LegalizeAccess, Options>(
      "legalize-access", "Splits loads, stores and block operations into types that a memory path can move.",
      {key("address_spaces", &Options::addressSpaces, formats::addressSpaces(), "The address spaces to work on.")
           .required(),
       key("legal_types", &Options::legalTypes, formats::nonEmptyList(legalTypeFormat()),
           "The types that can be moved; ptr addrspace(*) is any integral pointer.")
           .required(),
       key("unroll", &Options::unroll, formats::integer(1, 4096),
           "The most pieces of a block operation that are written out; more make a loop. Default: 16.")});
}

/// A host adds its own kinds to this.
inline Registry builtinKinds() {
  Registry registry;
  registry.add(coerceWebKind()).add(legalizeAccessKind());
  return registry;
}

} // namespace irrewrite

// Formats for the parts of IR that rule sets name.
#pragma once

#include "irrewrite/config/format.h"
#include "irrewrite/ir/layout.h"
#include "irrewrite/rewrite/value_source.h"

namespace irrewrite::detail {

/// Checks a type's spelling. Whether a `%name` in it exists is known only when there is a module.
inline Objection checkType(const std::string &text) {
  llvm::LLVMContext context;
  Module module("", context);
  Result<Type *> type = parseTypeText(text, module);
  if (!type)
    return type.error();
  return StringRef(text).contains('%') ? std::nullopt : checkLayout(*type);
}

inline constexpr std::array<StringRef, 6> valueSourceKeys{"global", "argument", "call", "load", "offset", "type"};

inline Objection readValueSource(const JsonPlace &place, ValueSource &source);

} // namespace irrewrite::detail

namespace irrewrite::formats {

inline Format<std::string> type() { return checked(text("a type"), detail::checkType); }

inline Format<std::string> symbol() {
  return checked(text("a symbol's name"), [](const std::string &name) {
    return name.empty() || name.find('\0') != std::string::npos ? Objection("a name must not be empty or hold a null")
                                                                : std::nullopt;
  });
}

inline Format<std::vector<unsigned>> addressSpaces() { return nonEmptyList(integer(0, (1 << 24) - 1)); }

inline Format<ValueSource> valueSource() {
  auto schema = [] {
    Json either = detail::schemaOfType(Json::array({"integer", "object"}));
    for (StringRef name : detail::valueSourceKeys)
      either["propertyNames"]["enum"].push_back(name.str());
    return either;
  };
  return {R"(a value source: a number, {"global": NAME}, {"argument": N}, {"call": NAME, "type": TYPE} or )"
          R"({"load": SOURCE, "offset": BYTES, "type": TYPE})",
          schema, detail::readValueSource};
}

} // namespace irrewrite::formats

namespace irrewrite::detail {

inline Objection readValueSource(const JsonPlace &place, ValueSource &source) {
  using namespace formats;
  using Kind = ValueSource::Kind;
  Format<int64_t> number = integer<int64_t>(INT64_MIN, INT64_MAX);
  if (place.value.is_number())
    return number.read(place, source.number);

  Format<std::shared_ptr<const ValueSource>> inner{"", nullptr,
                                                   [](const JsonPlace &at, std::shared_ptr<const ValueSource> &result) {
                                                     auto address = std::make_shared<ValueSource>();
                                                     result = address;
                                                     return readValueSource(at, *address);
                                                   }};
  auto typeKey = [] { return key("type", &ValueSource::type, type(), "The type of the value."); };
  auto readAs = [&](Kind kind, const std::vector<Key<ValueSource>> &keys) {
    source.kind = kind;
    return readKeys(place, keys, source);
  };
  if (place.value.contains("global")) {
    source.type = "ptr";
    return readAs(Kind::Global, {key("global", &ValueSource::name, symbol(), ""), typeKey()});
  }
  if (place.value.contains("argument"))
    return readAs(Kind::Argument, {key("argument", &ValueSource::number, integer<int64_t>(0, 65535), "")});
  if (place.value.contains("call"))
    return readAs(Kind::Call, {key("call", &ValueSource::name, symbol(), ""), typeKey().required()});
  if (place.value.contains("load"))
    return readAs(Kind::Load, {key("load", &ValueSource::address, inner, ""),
                               key("offset", &ValueSource::number, number, ""), typeKey().required()});
  if (Objection unknownKey = place.value.is_object() ? readKeys(place, {}, source, valueSourceKeys) : std::nullopt)
    return unknownKey;
  return place.expected(valueSource().summary);
}

} // namespace irrewrite::detail

// Formats: each says once how a JSON value is read, checked, listed and described in a schema.
#pragma once

#include "irrewrite/config/json.h"
#include "irrewrite/support/globs.h"

#include <llvm/ADT/StringExtras.h>

#include <functional>

namespace irrewrite::detail {

/// Loading a rule set never needs a schema, so it is built only on request.
using Schema = std::function<Json()>;

} // namespace irrewrite::detail

namespace irrewrite {

template <class T> struct Format {
  std::string summary; ///< Completes "expected ...".
  detail::Schema schema;
  std::function<Objection(const detail::JsonPlace &, T &)> read;
};

template <class Record> struct Key {
  std::string name;
  std::string description;
  std::string summary;
  detail::Schema schema;
  std::function<Objection(const detail::JsonPlace &, Record &)> read;
  bool isRequired = false;

  Key required() && {
    isRequired = true;
    return std::move(*this);
  }
};

/// `Whole` is for a field that a record has from its base.
template <class Whole = void, class Owner, class Field, class T,
          class Record = std::conditional_t<std::is_void_v<Whole>, Owner, Whole>>
Key<Record> key(std::string name, Field Owner::*field, Format<T> format, std::string description) {
  return {std::move(name), std::move(description), std::move(format.summary), std::move(format.schema),
          [field, read = std::move(format.read)](const detail::JsonPlace &place, Record &record) {
            T value{};
            Objection objection = read(place, value);
            if (!objection)
              record.*field = std::move(value);
            return objection;
          }};
}

} // namespace irrewrite

namespace irrewrite::detail {

/// Reads the members of `object` into `record`. `otherKeys` are allowed, and left to the caller.
template <class Record>
Objection readKeys(const JsonPlace &object, const std::vector<Key<Record>> &keys, Record &record,
                   ArrayRef<StringRef> otherKeys = {}) {
  if (!object.value.is_object())
    return object.expected("an object");
  for (const auto &[name, value] : object.members()) {
    auto known = llvm::find_if(keys, [&name = name](const Key<Record> &each) { return each.name == name; });
    if (known != keys.end()) {
      if (Objection objection = known->read(object.member(name, value), record))
        return objection;
    } else if (!llvm::is_contained(otherKeys, name)) {
      auto valid = llvm::to_vector(llvm::map_range(keys, [](const Key<Record> &each) { return StringRef(each.name); }));
      llvm::append_range(valid, otherKeys);
      return object.member(name, value).fail("unknown key " + inQuotes(name) + didYouMean(name, valid));
    }
  }
  for (const Key<Record> &candidate : keys)
    if (candidate.isRequired && !object.value.contains(candidate.name))
      return object.fail("the key " + inQuotes(candidate.name) + " is missing: " + candidate.description);
  return std::nullopt;
}

/// The schema of all values of one JSON type.
inline Json schemaOfType(const Json &type) { return Json::object({{"type", type}}); }

inline Json listSchema(Json item) {
  Json schema = schemaOfType("array");
  schema["items"] = std::move(item);
  return schema;
}

inline Json dictionarySchema(Json item) {
  Json schema = schemaOfType("object");
  schema["additionalProperties"] = std::move(item);
  return schema;
}

inline Json described(const std::string &description, const Json &schema) {
  Json whole = Json::object({{"description", description}});
  whole.update(schema);
  return whole;
}

template <class Keys> Json objectSchema(const Keys &keys) {
  Json schema = dictionarySchema(false);
  schema["required"] = Json::array();
  schema["properties"] = Json::object();
  for (const auto &each : keys) {
    schema["properties"][each.name] = described(each.description, each.schema());
    if (each.isRequired)
      schema["required"].push_back(each.name);
  }
  return schema;
}

} // namespace irrewrite::detail

namespace irrewrite::formats {

template <class Integer = unsigned> Format<Integer> integer(int64_t least, int64_t most) {
  std::string summary = "an integer from " + std::to_string(least) + " to " + std::to_string(most);
  auto schema = [=] { return Json::object({{"type", "integer"}, {"minimum", least}, {"maximum", most}}); };
  return {summary, schema, [=](const detail::JsonPlace &place, Integer &result) -> Objection {
            const Json &number = place.value;
            if (!number.is_number_integer() || (number.is_number_unsigned() && number.get<int64_t>() < 0) ||
                number.get<int64_t>() < least || number.get<int64_t>() > most)
              return place.expected(summary);
            result = number.get<Integer>();
            return std::nullopt;
          }};
}

inline Format<bool> boolean() {
  return {"true or false", [] { return detail::schemaOfType("boolean"); },
          [](const detail::JsonPlace &place, bool &result) -> Objection {
            if (!place.value.is_boolean())
              return place.expected("true or false");
            result = place.value.get<bool>();
            return std::nullopt;
          }};
}

inline Format<std::string> text(const std::string &summary = "a string") {
  return {summary, [] { return detail::schemaOfType("string"); },
          [summary](const detail::JsonPlace &place, std::string &result) -> Objection {
            if (!place.value.is_string())
              return place.expected(summary);
            result = place.text();
            return std::nullopt;
          }};
}

/// `format`, for values that `check` has no objection to.
template <class T, class Check> Format<T> checked(Format<T> format, Check check) {
  format.read = [read = std::move(format.read), check](const detail::JsonPlace &place, T &result) -> Objection {
    if (Objection objection = read(place, result))
      return objection;
    Objection objection = check(result);
    return objection ? place.fail(*objection) : std::nullopt;
  };
  return format;
}

template <class T> Format<T> choice(const std::vector<std::pair<std::string, T>> &choices) {
  SmallVector<std::string> quoted;
  for (const std::string &name : llvm::make_first_range(choices))
    quoted.push_back("\"" + name + "\"");
  auto schema = [choices] {
    Json names;
    for (const std::string &name : llvm::make_first_range(choices))
      names["enum"].push_back(name);
    return names;
  };
  std::string summary = llvm::join(quoted, " or ");
  return {summary, std::move(schema), [=](const detail::JsonPlace &place, T &result) -> Objection {
            if (!place.value.is_string())
              return place.expected(summary);
            for (const auto &[name, value] : choices)
              if (name == place.text()) {
                result = value;
                return std::nullopt;
              }
            return place.fail("expected " + summary + ", found " + detail::abbreviate(place.value) +
                              detail::didYouMean(place.text(), llvm::make_first_range(choices)));
          }};
}

template <class T> Format<std::vector<T>> list(Format<T> item) {
  std::string summary = "a list, each " + item.summary;
  return {summary, [each = std::move(item.schema)] { return detail::listSchema(each()); },
          [summary, read = std::move(item.read)](const detail::JsonPlace &place, std::vector<T> &result) -> Objection {
            if (!place.value.is_array())
              return place.expected(summary);
            result.resize(place.value.size());
            for (size_t i = 0; i < result.size(); ++i)
              if (Objection objection = read(place.element(i), result[i]))
                return objection;
            return std::nullopt;
          }};
}

template <class T> Format<std::vector<T>> nonEmptyList(Format<T> item) {
  return checked(list(std::move(item)), [](const std::vector<T> &items) {
    return items.empty() ? Objection("the list must not be empty") : std::nullopt;
  });
}

/// A list of lines, or one line by itself.
inline Format<std::vector<std::string>> lines() {
  Format<std::vector<std::string>> many = list(text("a line"));
  auto schema = [ofList = std::move(many.schema)] {
    Json either = ofList();
    either["type"] = Json::array({"array", "string"});
    return either;
  };
  return {"a list of lines", std::move(schema),
          [read = std::move(many.read)](const detail::JsonPlace &place, std::vector<std::string> &result) -> Objection {
            if (!place.value.is_string())
              return read(place, result);
            result.push_back(place.text());
            return std::nullopt;
          }};
}

template <class Record> Format<Record> record(const std::string &summary, std::vector<Key<Record>> keys) {
  auto shared = std::make_shared<const std::vector<Key<Record>>>(std::move(keys));
  return {summary, [shared] { return detail::objectSchema(*shared); },
          [summary, shared](const detail::JsonPlace &place, Record &result) {
            return place.value.is_object() ? detail::readKeys(place, *shared, result) : place.expected(summary);
          }};
}

/// An object with any keys. `add(name, value, result)` takes each member, in order, or objects to it.
template <class Whole, class T, class Add>
Format<Whole> dictionary(const std::string &summary, Format<T> item, Add add) {
  return {summary, [each = std::move(item.schema)] { return detail::dictionarySchema(each()); },
          [summary, add, read = std::move(item.read)](const detail::JsonPlace &place, Whole &result) -> Objection {
            if (!place.value.is_object())
              return place.expected(summary);
            for (const auto &[name, json] : place.members()) {
              T value{};
              if (Objection objection = read(place.member(name, json), value))
                return objection;
              if (Objection objection = add(name, std::move(value), result))
                return place.member(name, json).fail(*objection);
            }
            return std::nullopt;
          }};
}

/// A record, or just the string for one of its fields.
template <class Record>
Format<Record> shorthand(Format<std::string> brief, std::string Record::*field, Format<Record> full) {
  std::string summary = brief.summary + " or " + full.summary;
  auto schema = [brief = std::move(brief.schema), full = std::move(full.schema)] {
    return Json::object({{"anyOf", Json::array({brief(), full()})}});
  };
  return {summary, std::move(schema),
          [summary, field, brief = std::move(brief.read), full = std::move(full.read)](const detail::JsonPlace &place,
                                                                                       Record &result) {
            if (place.value.is_string())
              return brief(place, result.*field);
            return place.value.is_object() ? full(place, result) : place.expected(summary);
          }};
}

inline Format<unsigned> powerOfTwo(int64_t most) {
  Format<unsigned> format = checked(integer(1, most), [](unsigned number) {
    return llvm::isPowerOf2_32(number) ? Objection() : "expected a power of two, found " + std::to_string(number);
  });
  format.summary = "a power of two up to " + std::to_string(most);
  return format;
}

inline Format<Globs> globs(bool mayBeEmpty = false) {
  Format<std::vector<std::string>> patterns = mayBeEmpty ? list(text("a glob")) : nonEmptyList(text("a glob"));
  return {patterns.summary, std::move(patterns.schema),
          [read = patterns.read](const detail::JsonPlace &place, Globs &result) -> Objection {
            std::vector<std::string> texts;
            if (Objection objection = read(place, texts))
              return objection;
            for (size_t i = 0; i < texts.size(); ++i)
              if (Objection objection = result.add(texts[i]))
                return place.element(i).fail(*objection);
            return std::nullopt;
          }};
}

} // namespace irrewrite::formats

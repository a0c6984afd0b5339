// Formats: each says once how a JSON value is read, checked, listed and described in a schema.
#pragma once

#include "irrewrite/config/json.h"
#include "irrewrite/support/globs.h"

#include <llvm/ADT/StringExtras.h>

#include <functional>

namespace irrewrite {

template <class T> struct Format {
  std::string summary; ///< Completes "expected ...".
  std::string schema;  ///< JSON Schema, as text: loading a rule set never needs it parsed.
  std::function<bool(const JsonPlace &, T &)> read;
};

template <class Record> struct Key {
  std::string name;
  std::string description;
  std::string summary;
  std::string schema;
  std::function<bool(const JsonPlace &, Record &)> read;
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
          [field, read = std::move(format.read)](const JsonPlace &place, Record &record) {
            T value{};
            if (!read(place, value))
              return false;
            record.*field = std::move(value);
            return true;
          }};
}

template <class Record> const Key<Record> *findKey(const std::vector<Key<Record>> &keys, StringRef name) {
  auto found = llvm::find_if(keys, [&](const Key<Record> &candidate) { return candidate.name == name; });
  return found == keys.end() ? nullptr : &*found;
}

/// Reads the members of `object` into `record`. `otherKeys` are allowed, and left to the caller.
template <class Record>
bool readKeys(const JsonPlace &object, const std::vector<Key<Record>> &keys, Record &record,
              ArrayRef<StringRef> otherKeys = {}) {
  if (!object.value.is_object())
    return object.expected("an object");
  for (const auto &[name, value] : object.members()) {
    if (const Key<Record> *known = findKey(keys, name)) {
      if (!known->read(object.member(name, value), record))
        return false;
    } else if (!llvm::is_contained(otherKeys, name)) {
      auto valid = llvm::to_vector(llvm::map_range(keys, [](const Key<Record> &each) { return StringRef(each.name); }));
      llvm::append_range(valid, otherKeys);
      return object.member(name, value).fail("unknown key " + inQuotes(name) + didYouMean(name, valid));
    }
  }
  for (const Key<Record> &candidate : keys)
    if (candidate.isRequired && !object.value.contains(candidate.name))
      return object.fail("the key " + inQuotes(candidate.name) + " is missing: " + candidate.description);
  return true;
}

/// The members of a schema's `properties`.
template <class Keys> std::string schemaProperties(const Keys &keys) {
  SmallVector<std::string> properties;
  for (const auto &each : keys)
    properties.push_back("\"" + each.name + R"(": {"description": )" + Json(each.description).dump() +
                         (each.schema == "{}" ? "}" : ", " + each.schema.substr(1)));
  return llvm::join(properties, ", ");
}

template <class Keys> std::string objectSchema(const Keys &keys) {
  std::vector<std::string> required;
  for (const auto &each : keys)
    if (each.isRequired)
      required.push_back("\"" + each.name + "\"");
  return R"({"type": "object", "additionalProperties": false, "required": [)" + llvm::join(required, ", ") +
         R"(], "properties": {)" + schemaProperties(keys) + "}}";
}

namespace formats {

template <class Integer = unsigned> Format<Integer> integer(int64_t least, int64_t most) {
  std::string summary = "an integer from " + std::to_string(least) + " to " + std::to_string(most);
  return {summary,
          R"({"type": "integer", "minimum": )" + std::to_string(least) + R"(, "maximum": )" + std::to_string(most) +
              "}",
          [=](const JsonPlace &place, Integer &result) {
            const Json &number = place.value;
            if (!number.is_number_integer() || (number.is_number_unsigned() && number.get<int64_t>() < 0) ||
                number.get<int64_t>() < least || number.get<int64_t>() > most)
              return place.expected(summary);
            result = number.get<Integer>();
            return true;
          }};
}

inline Format<bool> boolean() {
  return {"true or false", R"({"type": "boolean"})", [](const JsonPlace &place, bool &result) {
            if (!place.value.is_boolean())
              return place.expected("true or false");
            result = place.value.get<bool>();
            return true;
          }};
}

inline Format<std::string> text(const std::string &summary = "a string") {
  return {summary, R"({"type": "string"})", [summary](const JsonPlace &place, std::string &result) {
            if (!place.value.is_string())
              return place.expected(summary);
            result = place.text();
            return true;
          }};
}

/// `format`, for values that `check` has no objection to.
template <class T, class Check> Format<T> checked(Format<T> format, Check check) {
  format.read = [read = std::move(format.read), check](const JsonPlace &place, T &result) {
    if (!read(place, result))
      return false;
    Objection objection = check(result);
    return !objection || place.fail(*objection);
  };
  return format;
}

template <class T> Format<T> choice(const std::vector<std::pair<std::string, T>> &choices) {
  SmallVector<std::string> inJson;
  for (const auto &each : choices)
    inJson.push_back("\"" + each.first + "\"");
  std::string summary = llvm::join(inJson, " or ");
  return {summary, R"({"enum": [)" + llvm::join(inJson, ", ") + "]}", [=](const JsonPlace &place, T &result) {
            if (!place.value.is_string())
              return place.expected(summary);
            for (const auto &[name, value] : choices)
              if (name == place.text()) {
                result = value;
                return true;
              }
            return place.fail("expected " + summary + ", found " + abbreviate(place.value) +
                              didYouMean(place.text(), llvm::make_first_range(choices)));
          }};
}

template <class T> Format<std::vector<T>> list(Format<T> item) {
  std::string summary = "a list, each " + item.summary;
  return {summary, R"({"type": "array", "items": )" + item.schema + "}",
          [summary, read = std::move(item.read)](const JsonPlace &place, std::vector<T> &result) {
            if (!place.value.is_array())
              return place.expected(summary);
            result.resize(place.value.size());
            for (size_t i = 0; i < result.size(); ++i)
              if (!read(place.element(i), result[i]))
                return false;
            return true;
          }};
}

template <class T> Format<std::vector<T>> nonEmptyList(Format<T> item) {
  return checked(list(std::move(item)), [](const std::vector<T> &items) {
    return items.empty() ? Objection("the list must not be empty") : std::nullopt;
  });
}

/// A list of lines, or one line by itself.
inline Format<std::vector<std::string>> lines() {
  return {"a list of lines", R"({"type": ["array", "string"], "items": {"type": "string"}})",
          [read = list(text("a line")).read](const JsonPlace &place, std::vector<std::string> &result) {
            if (place.value.is_string())
              result.push_back(place.text());
            return place.value.is_string() || read(place, result);
          }};
}

template <class Record> Format<Record> record(const std::string &summary, std::vector<Key<Record>> keys) {
  std::string schema = objectSchema(keys);
  return {summary, std::move(schema), [summary, keys = std::move(keys)](const JsonPlace &place, Record &result) {
            return place.value.is_object() ? readKeys(place, keys, result) : place.expected(summary);
          }};
}

/// An object with any keys. `add(name, value, result)` takes each member, in order, or objects to it.
template <class Whole, class T, class Add>
Format<Whole> dictionary(const std::string &summary, Format<T> item, Add add) {
  return {summary, R"({"type": "object", "additionalProperties": )" + item.schema + "}",
          [summary, add, read = std::move(item.read)](const JsonPlace &place, Whole &result) {
            if (!place.value.is_object())
              return place.expected(summary);
            for (const auto &[name, json] : place.members()) {
              T value{};
              if (!read(place.member(name, json), value))
                return false;
              if (Objection objection = add(name, std::move(value), result))
                return place.member(name, json).fail(*objection);
            }
            return true;
          }};
}

/// A record, or just the string for one of its fields.
template <class Record>
Format<Record> shorthand(Format<std::string> brief, std::string Record::*field, Format<Record> full) {
  std::string summary = brief.summary + " or " + full.summary;
  return {summary, R"({"anyOf": [)" + brief.schema + ", " + full.schema + "]}",
          [summary, field, brief = std::move(brief.read), full = std::move(full.read)](const JsonPlace &place,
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
  return {patterns.summary, patterns.schema, [read = patterns.read](const JsonPlace &place, Globs &result) {
            std::vector<std::string> texts;
            if (!read(place, texts))
              return false;
            for (size_t i = 0; i < texts.size(); ++i)
              if (Objection objection = result.add(texts[i]))
                return place.element(i).fail(*objection);
            return true;
          }};
}

} // namespace formats
} // namespace irrewrite

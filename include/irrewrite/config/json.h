// Reads JSON as people write it, and says exactly where it is wrong.
#pragma once

#include "irrewrite/support/result.h"
#include "irrewrite/support/text.h"

#include <nlohmann/json.hpp>

namespace irrewrite {

using Json = nlohmann::ordered_json;

} // namespace irrewrite

namespace irrewrite::detail {

inline constexpr size_t maxJsonDepth = 64;

/// One line of JSON, cut short if it is long.
inline std::string abbreviate(const Json &value) {
  std::string text = value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  return text.size() > 60 ? text.substr(0, 57) + "..." : text;
}

/// Builds a document as nlohmann's own parser does, but without exceptions, and objects to repeated keys and to
/// nesting that would overflow the stack later.
class JsonBuilder final : public nlohmann::json_sax<Json> {
public:
  Json document;
  std::string error;

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t & /*text*/) override { return add(value); }
  bool string(string_t &value) override { return add(std::move(value)); }
  bool binary(binary_t & /*value*/) override { return false; }
  bool start_array(size_t /*size*/) override { return enter(Json::array()); }
  bool start_object(size_t /*size*/) override { return enter(Json::object()); }

  bool key(string_t &name) override {
    // Appending skips ordered_json's linear search; `end_object` finds repeats.
    Json::object_t &members = membersOf(*open.back());
    if (members.empty())
      members.reserve(8);
    members.emplace_back(std::move(name), nullptr);
    return true;
  }

  bool end_array() override {
    open.pop_back();
    return true;
  }

  bool end_object() override {
    SmallVector<StringRef, 8> names;
    for (const auto &member : membersOf(*open.pop_back_val()))
      names.push_back(member.first);
    llvm::sort(names);
    const StringRef *repeated = std::adjacent_find(names.begin(), names.end());
    return repeated == names.end() || fail("the key " + inQuotes(*repeated) + " is repeated");
  }

  bool parse_error(size_t /*position*/, const std::string & /*token*/, const Json::exception &problem) override {
    error = StringRef(problem.what()).split("] ").second.take_front(400).str();
    return false;
  }

private:
  static Json::object_t &membersOf(Json &object) { return *object.get_ptr<Json::object_t *>(); }

  Json &place(Json value) {
    if (open.empty())
      return document = std::move(value);
    if (open.back()->is_array())
      return open.back()->emplace_back(std::move(value));
    return membersOf(*open.back()).back().second = std::move(value);
  }

  bool add(Json value) {
    place(std::move(value));
    return true;
  }

  bool enter(Json container) {
    if (open.size() == maxJsonDepth) {
      error = "JSON is nested more than " + std::to_string(maxJsonDepth) + " deep";
      return false;
    }
    open.push_back(&place(std::move(container)));
    return true;
  }

  bool fail(const std::string &message) {
    std::string path;
    for (Json *level : open)
      path += level->is_array() ? "[" + std::to_string(level->size() - 1) + "]"
                                : (path.empty() ? "" : ".") + membersOf(*level).back().first;
    error = path.empty() ? message : path + ": " + message;
    return false;
  }

  SmallVector<Json *, 8> open;
};

/// Comments and a byte order mark are allowed.
inline Result<Json> parseJson(StringRef text) {
  JsonBuilder builder;
  if (!Json::sax_parse(text.begin(), text.end(), &builder, Json::input_format_t::json, /*strict=*/true,
                       /*ignore_comments=*/true))
    return Failure{builder.error};
  return std::move(builder.document);
}

/// A value in a document, with the way to it. The path becomes text only for an error.
class JsonPlace {
public:
  explicit JsonPlace(const Json &root) : value(root) {}

  const Json &value;

  JsonPlace member(StringRef name, const Json &child) const { return {child, *this, name, 0}; }
  JsonPlace element(size_t position) const { return {value[position], *this, {}, position}; }

  const Json::object_t &members() const { return *value.get_ptr<const Json::object_t *>(); }
  const std::string &text() const { return *value.get_ptr<const std::string *>(); }

  /// Such as `rules[2].element_bits[0]`.
  std::string path() const {
    if (!parent)
      return "";
    std::string start = parent->path();
    return parent->value.is_array() ? start + "[" + std::to_string(index) + "]"
                                    : start + (start.empty() ? "" : ".") + key.str();
  }

  /// `message`, with the path to this value in front.
  Objection fail(const std::string &message) const { return parent ? path() + ": " + message : message; }

  Objection expected(const std::string &what) const {
    return fail("expected " + what + ", found " + abbreviate(value));
  }

private:
  JsonPlace(const Json &value, const JsonPlace &parent, StringRef key, size_t index)
      : value(value), parent(&parent), key(key), index(index) {}

  const JsonPlace *parent = nullptr;
  StringRef key;
  size_t index = 0;
};

} // namespace irrewrite::detail

// A kind turns a JSON object into rules. Its keys are declared once; parsing, errors and listings come from them.
#pragma once

#include "irrewrite/config/format.h"
#include "irrewrite/language/expression.h"
#include "irrewrite/language/rule_source.h"
#include "irrewrite/strategy/rule_set.h"

namespace irrewrite {

class Registry;

struct Kind {
  struct KeyInfo {
    std::string name, description, summary;
    detail::Schema schema;
    bool isRequired;
  };

  /// What a kind is given to make its rules.
  struct Request {
    const detail::JsonPlace &place;
    ArrayRef<StringRef> commonKeys;
    const Registry &registry;
    StringRef name;
    std::vector<NamedRule> &made;

    const Kind &kind;
    /// If set, `requireKey` lists here what is missing, and does not fail.
    std::vector<std::string> *openKeys;
    std::vector<detail::RuleSource> &sources;

    /// For a key that only some settings need. A shipped set leaves such a key to its user.
    Objection requireKey(StringRef key) const {
      if (place.value.contains(key.str()))
        return std::nullopt;
      std::string setting = name.str() + "." + key.str();
      if (openKeys) {
        openKeys->push_back(setting);
        return std::nullopt;
      }
      const KeyInfo &info = *llvm::find_if(kind.keys, [&](const KeyInfo &each) { return each.name == key; });
      return place.fail("the key " + detail::inQuotes(key) + " is missing: " + info.description +
                        " Give it in the rule or with --set " + setting + "=JSON, as " + info.summary);
    }

    /// It never objects, and returns that so that a kind can end with it.
    Objection add(std::shared_ptr<const Rule> rule, const std::string &suffix = "",
                  detail::RuleSource source = {}) const {
      sources.push_back(std::move(source));
      made.push_back({name.str() + suffix, std::move(rule)});
      return std::nullopt;
    }
  };

  std::string name;
  std::string description;
  std::vector<KeyInfo> keys;
  std::function<Objection(const Request &)> make;
};

/// A kind that reads `keys` into `Options`, and then calls `build(options, request)`.
template <class Options, class Build>
Kind makeKind(std::string name, std::string description, std::vector<Key<Options>> keys, Build build) {
  Kind kind{std::move(name), std::move(description), {}, nullptr};
  for (const Key<Options> &each : keys)
    kind.keys.push_back({each.name, each.description, each.summary, each.schema, each.isRequired});
  kind.make = [keys = std::move(keys), build](const Kind::Request &request) -> Objection {
    Options options;
    if (Objection objection = detail::readKeys(request.place, keys, options, request.commonKeys))
      return objection;
    return build(std::move(options), request);
  };
  return kind;
}

/// A kind whose one rule is a `RuleType` made from its options.
template <class RuleType, class Options>
Kind makeKind(std::string name, std::string description, std::vector<Key<Options>> keys) {
  return makeKind<Options>(std::move(name), std::move(description), std::move(keys),
                           [](const Options &options, const Kind::Request &request) {
                             return request.add(std::make_shared<const RuleType>(options));
                           });
}

/// The kinds and host predicates that rule sets may use.
class Registry {
public:
  /// Replaces any kind of the same name.
  Registry &add(Kind kind) {
    llvm::erase_if(all, [&](const Kind &known) { return known.name == kind.name; });
    all.push_back(std::move(kind));
    return *this;
  }

  /// Rules call it as `host.NAME(%x, ...)`. It must not change the IR, and may run on several threads at once.
  Registry &addPredicate(StringRef name, HostPredicate predicate) {
    predicates[name] = std::make_shared<const HostPredicate>(std::move(predicate));
    return *this;
  }

  /// For checking rules that are meant for another host: a predicate that is not registered never holds.
  Registry &allowAnyPredicate() {
    return addPredicate("", [](ArrayRef<Value *>, Context &) { return false; });
  }

  std::shared_ptr<const HostPredicate> findPredicate(StringRef name) const {
    return predicates.lookup(predicates.count(name) ? name : "");
  }

  const std::vector<Kind> &kinds() const { return all; }

  const Kind *find(StringRef name) const {
    auto found = llvm::find_if(all, [&](const Kind &kind) { return kind.name == name; });
    return found == all.end() ? nullptr : &*found;
  }

private:
  std::vector<Kind> all;
  llvm::StringMap<std::shared_ptr<const HostPredicate>> predicates;
};

} // namespace irrewrite

// Loads rule sets from files, strings and the shipped sets.
#pragma once

#include "irrewrite/config/builtin_kinds.h"
#include "irrewrite/config/common_keys.h"
#include "irrewrite/config/shipped_sets.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <deque>

namespace irrewrite {

inline constexpr size_t maxIncludeDepth = 64;

/// Gathers rule sets and overrides, and builds one RuleSet of them. The first failure is kept for `build` to return.
class Loader {
public:
  explicit Loader(Registry registry = builtinKinds()) : registry(std::move(registry)) {}

  /// Adds a shipped set by its name, or a file by its path.
  Loader &add(StringRef set) {
    if (error.empty())
      top.add(include(set, ""));
    return *this;
  }

  /// Adds a set from memory. `name` stands in errors, and includes are relative to its directory.
  Loader &addText(StringRef json, StringRef name = "<string>") {
    if (error.empty())
      top.add(read(json, name.str()));
    return *this;
  }

  /// Overrides one key of one rule: `RULE.KEY=JSON`.
  Loader &set(StringRef assignment) {
    auto [target, text] = assignment.split('=');
    auto [rule, name] = target.rsplit('.');
    std::string origin = "--set " + target.str();
    Result<Json> value = parseJson(text);
    if (name.empty() || !assignment.contains('='))
      fail("--set " + assignment.str(), "expected RULE.KEY=JSON");
    else if (!value)
      fail(origin, value.error() + " (a string needs double quotes, and a shell needs quotes around those)");
    else
      commandLine.push_back({origin, rule.str(), name.str(), std::move(*value)});
    return *this;
  }

  /// For checking a set that leaves keys to its user: lists them in `keys` and does not fail. Such a set must not run.
  Loader &allowOpenKeys(std::vector<std::string> &keys) {
    openKeys = &keys;
    return *this;
  }

  Result<RuleSet> build() {
    for (const std::vector<Override> *overrides : {&fromFiles, &commandLine})
      for (const Override &each : *overrides)
        apply(each);
    std::vector<NamedRule> rules;
    rules.reserve(entries.size());
    for (const Entry &entry : entries)
      if (error.empty())
        make(entry, rules);
    if (!error.empty())
      return Failure{error};
    return RuleSet::create(std::move(rules), top.strategy());
  }

  /// After `build`: the tests that the rules carry, each with its rule's name.
  ArrayRef<std::pair<std::string, RuleTest>> tests() const { return carriedTests; }
  /// After `build`: what each rule of the set was compiled from.
  ArrayRef<RuleSource> ruleSources() const { return sources; }
  /// The files that were read, included ones too. Loading stops at the first failure, so more may be named in them.
  ArrayRef<std::string> files() const { return filesRead; }

private:
  /// A rule as written. It is parsed when all overrides are known.
  struct Entry {
    StringRef file;
    const Json *document;
    size_t position;
    Json *rule;
    std::string overriddenBy;
  };

  struct Override {
    std::string origin, rule, key;
    Json value;
  };

  /// How a set orders its rules: the stages of the strategies in it, then a fixpoint of the rules that have none.
  struct Order {
    Strategy staged;
    std::vector<std::string> free;

    void add(const Order &other) {
      if (!other.staged.stages.empty())
        *this = {sequence({strategy(), other.staged}), {}};
      llvm::append_range(free, other.free);
    }
    Strategy strategy() const { return free.empty() ? staged : sequence({staged, fixpoint(free)}); }
  };

  bool fail(StringRef origin, const std::string &message) {
    if (error.empty())
      error = origin.str() + ": " + message;
    return false;
  }

  /// `from` is the including file, if any. A set that is included twice counts once.
  Order include(StringRef set, StringRef from) {
    std::vector<ShippedSet> shipped = shippedSets();
    for (const ShippedSet &candidate : shipped)
      if (candidate.name == set)
        return seen.insert(set).second ? read(candidate.json, set.str()) : Order();

    llvm::SmallString<128> path(llvm::sys::path::is_absolute(set) ? "" : llvm::sys::path::parent_path(from));
    llvm::sys::path::append(path, set);
    llvm::sys::path::remove_dots(path);
    auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!file) {
      auto names = llvm::map_range(shipped, [](const ShippedSet &each) { return each.name; });
      bool looksLikeName = set.find_first_of("./") == StringRef::npos;
      fail(from.empty() ? path.str().str() : from.str() + ": include " + inQuotes(set),
           "cannot read the rule set: " + file.getError().message() +
               (looksLikeName ? "; the shipped sets are " + llvm::join(names, ", ") : ""));
      return {};
    }
    filesRead.push_back(path.str().str());
    llvm::SmallString<128> identity;
    if (llvm::sys::fs::real_path(path, identity))
      identity = path; // A pipe has no real path.
    if (llvm::is_contained(including, identity))
      fail(from, "include cycle: " + llvm::join(including, " -> ") + " -> " + identity.str().str());
    if (including.size() == maxIncludeDepth)
      fail(from, "includes are nested more than " + std::to_string(maxIncludeDepth) + " deep");
    if (!error.empty() || !seen.insert(identity).second)
      return {};
    including.push_back(identity.str().str());
    Order order = read((*file)->getBuffer(), path.str().str());
    including.pop_back();
    return order;
  }

  Order read(StringRef text, std::string name) {
    Result<Json> parsed = parseJson(text);
    if (!parsed) {
      fail(name, parsed.error());
      return {};
    }
    Document &document = documents.emplace_back(Document{std::move(name), std::move(*parsed)});
    Order order;
    std::string problem;
    if (!readDocument(JsonPlace(document.json, problem), document, order))
      fail(document.file, problem);
    return order;
  }

  struct Document {
    std::string file;
    Json json;
  };

  bool readDocument(const JsonPlace &root, Document &document, Order &order) {
    // The version comes first: a newer set's keys are not mistakes.
    if (auto version = root.value.find("version"); version != root.value.end() && *version != ruleSetVersion)
      return root.member("version", *version)
          .expected(std::to_string(ruleSetVersion) + ", the version that this reads");
    SetHeader header;
    if (!readKeys(root, setKeys, header, {"rules", "strategy", "set"}))
      return false;
    for (const std::string &set : header.includes)
      if (error.empty())
        order.add(include(set, document.file));
    if (auto rules = document.json.find("rules"); rules != document.json.end())
      if (!readRules(root.member("rules", *rules), *rules, document, order))
        return false;
    if (auto overrides = root.value.find("set"); overrides != root.value.end())
      if (!readOverrides(root.member("set", *overrides), document.file))
        return false;
    auto strategy = root.value.find("strategy");
    if (strategy == root.value.end())
      return true;
    order = {};
    return readStrategy(root.member("strategy", *strategy), order.staged);
  }

  bool readRules(const JsonPlace &place, Json &rules, const Document &document, Order &order) {
    if (!rules.is_array())
      return place.expected("a list of rules");
    for (size_t position = 0; position < rules.size(); ++position) {
      Json &rule = rules[position];
      if (!rule.is_object())
        return place.element(position).expected("an object");
      // A rule without a good name gets its error when it is made.
      if (auto name = rule.find("name"); name != rule.end() && name->is_string()) {
        const std::string &text = order.free.emplace_back(name->get<std::string>());
        if (auto [known, isNew] = byName.try_emplace(text, entries.size()); !isNew)
          return place.element(position).fail("the name " + inQuotes(text) + " is taken by a rule in " +
                                              entries[known->second].file.str());
      }
      entries.push_back({document.file, &document.json, position, &rule, ""});
    }
    return true;
  }

  bool readOverrides(const JsonPlace &place, const std::string &file) {
    if (!place.value.is_object())
      return place.expected(R"(an object such as {"RULE": {"KEY": VALUE}})");
    for (const auto &[rule, keys] : place.members()) {
      JsonPlace forRule = place.member(rule, keys);
      if (!keys.is_object())
        return forRule.expected("an object of keys");
      for (const auto &[name, value] : forRule.members())
        fromFiles.push_back({file + ": " + forRule.member(name, value).path(), rule, name, value});
    }
    return true;
  }

  bool readStrategy(const JsonPlace &place, Strategy &strategy) {
    if (!place.value.is_object() || place.value.size() != 1)
      return place.expected(R"(an object with one of the keys "once", "fixpoint" and "sequence")");
    const auto &[name, value] = place.members().front();
    JsonPlace items = place.member(name, value);
    if (name == "sequence") {
      if (!value.is_array())
        return items.expected("a list of strategies");
      return llvm::all_of(llvm::seq<size_t>(0, value.size()),
                          [&](size_t i) { return readStrategy(items.element(i), strategy); });
    }
    if (name != "once" && name != "fixpoint")
      return items.fail("unknown key " + inQuotes(name) + didYouMean(name, std::array{"once", "fixpoint", "sequence"}));
    Strategy::Stage &stage = strategy.stages.emplace_back();
    stage.toFixpoint = name == "fixpoint";
    auto isKnown = [&](const std::string &rule) { return byName.count(rule) ? Objection() : unknownRule(rule); };
    return formats::list(formats::checked(formats::text("a rule's name"), isKnown)).read(items, stage.rules);
  }

  std::string unknownRule(StringRef name) const {
    std::vector<StringRef> names(byName.keys().begin(), byName.keys().end());
    llvm::sort(names);
    return "there is no rule " + inQuotes(name) + didYouMean(name, names);
  }

  void apply(const Override &change) {
    auto known = byName.find(change.rule);
    if (known == byName.end()) {
      fail(change.origin, unknownRule(change.rule));
    } else if (change.key == "name") {
      fail(change.origin, "a rule cannot be renamed");
    } else {
      Entry &entry = entries[known->second];
      (*entry.rule)[change.key] = change.value;
      entry.overriddenBy += " (with " + change.origin + ")";
    }
  }

  void make(const Entry &entry, std::vector<NamedRule> &rules) {
    std::string problem;
    JsonPlace root(*entry.document, problem);
    JsonPlace list = root.member("rules", *entry.document->find("rules"));
    if (!make(list.element(entry.position), rules))
      fail(entry.file.str() + entry.overriddenBy, problem);
  }

  bool make(const JsonPlace &place, std::vector<NamedRule> &rules) {
    const Kind *kind = nullptr;
    if (auto name = place.value.find("kind"); name != place.value.end() && name->is_string()) {
      JsonPlace at = place.member("kind", *name);
      kind = registry.find(at.text());
      if (!kind)
        return at.fail("unknown kind " + inQuotes(at.text()) + didYouMean(at.text(), namesOf(registry.kinds())));
    }
    // Without a kind, a key of any kind may be meant, and the error should be about the kind.
    SmallVector<StringRef, 16> kindKeys;
    for (const Kind &candidate : kind ? ArrayRef<Kind>(*kind) : ArrayRef<Kind>(registry.kinds()))
      llvm::append_range(kindKeys, namesOf(candidate.keys));
    RuleHeader header;
    if (!readKeys(place, headerKeys, header, kindKeys) || !kind)
      return false;
    for (RuleTest &test : header.tests)
      carriedTests.emplace_back(header.name, std::move(test));
    size_t first = rules.size();
    if (!kind->make({place, namesOf(headerKeys), registry, header.name, rules, *kind, openKeys, sources}))
      return false;
    for (NamedRule &rule : llvm::drop_begin(rules, first)) {
      rule.functions = header.functions;
      rule.onRefusal = header.onRefusal;
    }
    return true;
  }

  template <class Named> static SmallVector<StringRef, 16> namesOf(const std::vector<Named> &all) {
    SmallVector<StringRef, 16> names;
    for (const Named &each : all)
      names.push_back(each.name);
    return names;
  }

  const std::vector<Key<SetHeader>> setKeys = SetHeader::keys();
  const std::vector<Key<RuleHeader>> headerKeys = RuleHeader::keys();

  Registry registry;
  std::deque<Document> documents;
  std::vector<Entry> entries;
  llvm::StringMap<size_t> byName;
  std::vector<Override> fromFiles, commandLine;
  std::vector<std::string> including, filesRead;
  llvm::StringSet<> seen;
  Order top;
  std::vector<std::pair<std::string, RuleTest>> carriedTests;
  std::vector<RuleSource> sources;
  std::vector<std::string> *openKeys = nullptr;
  std::string error;
};

/// Loads a shipped set by its name, or a file by its path.
inline Result<RuleSet> loadRuleSet(StringRef set, Registry registry = builtinKinds()) {
  return Loader(std::move(registry)).add(set).build();
}

inline Result<RuleSet> parseRuleSet(StringRef json, Registry registry = builtinKinds()) {
  return Loader(std::move(registry)).addText(json).build();
}

} // namespace irrewrite

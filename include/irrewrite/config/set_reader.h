// Reads the rule sets of one `Loader`, with their includes and overrides, and makes their rules.
#pragma once

#include "irrewrite/config/common_keys.h"
#include "irrewrite/config/kind.h"
#include "irrewrite/config/loader_interface.h"
#include "irrewrite/config/shipped_sets.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <deque>

namespace irrewrite::detail {

inline constexpr size_t maxIncludeDepth = 64;

class SetReader {
public:
  SetReader(const LoadRequest &request, LoadNotes &notes)
      : request(request), registry(*request.registry), notes(notes) {}

  Result<RuleSet> load() {
    Order order;
    for (const LoadRequest::Step &step : request.steps)
      if (Objection objection = take(step, order))
        return Failure{*objection};
    for (const Override &each : llvm::concat<const Override>(fromFiles, commandLine))
      if (Objection objection = apply(each))
        return Failure{*objection};
    std::vector<NamedRule> rules;
    rules.reserve(entries.size());
    for (const Entry &entry : entries)
      if (Objection objection = make(entry, rules))
        return Failure{*objection};
    return RuleSet::create(std::move(rules), order.strategy());
  }

private:
  struct Document {
    std::string file;
    Json json;
  };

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

  /// `objection`, with the file or the option that it is about in front.
  static Objection about(const std::string &origin, const Objection &objection) {
    return objection ? origin + ": " + *objection : objection;
  }

  Objection take(const LoadRequest::Step &step, Order &order) {
    using StepKind = LoadRequest::Step::Kind;
    if (step.kind == StepKind::Override)
      return addOverride(step.text);
    return step.kind == StepKind::Set ? include(step.text, "", order) : read(step.text, step.name, order);
  }

  Objection addOverride(StringRef assignment) {
    auto [target, text] = assignment.split('=');
    auto [rule, name] = target.rsplit('.');
    if (name.empty() || !assignment.contains('='))
      return about("--set " + assignment.str(), "expected RULE.KEY=JSON");
    std::string origin = "--set " + target.str();
    Result<Json> value = parseJson(text);
    if (!value)
      return about(origin, value.error() + " (a string needs double quotes, and a shell needs quotes around those)");
    commandLine.push_back({origin, rule.str(), name.str(), std::move(*value)});
    return std::nullopt;
  }

  /// Adds `set` to `order`. `from` is the including file, if any. A set that is included twice counts once.
  Objection include(StringRef set, const std::string &from, Order &order) {
    std::vector<ShippedSet> shipped = shippedSets();
    for (const ShippedSet &candidate : shipped)
      if (candidate.name == set)
        return seen.insert(set).second ? read(candidate.json, set.str(), order) : std::nullopt;

    llvm::SmallString<128> path(llvm::sys::path::is_absolute(set) ? "" : llvm::sys::path::parent_path(from));
    llvm::sys::path::append(path, set);
    llvm::sys::path::remove_dots(path);
    auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!file) {
      auto names = llvm::map_range(shipped, [](const ShippedSet &each) { return each.name; });
      bool looksLikeName = set.find_first_of("./") == StringRef::npos;
      return about(from.empty() ? path.str().str() : from + ": include " + inQuotes(set),
                   "cannot read the rule set: " + file.getError().message() +
                       (looksLikeName ? "; the shipped sets are " + llvm::join(names, ", ") : ""));
    }

    notes.files.push_back(path.str().str());
    llvm::SmallString<128> identity;
    if (llvm::sys::fs::real_path(path, identity))
      identity = path; // A pipe has no real path.
    if (llvm::is_contained(including, identity))
      return about(from, "include cycle: " + llvm::join(including, " -> ") + " -> " + identity.str().str());
    if (including.size() == maxIncludeDepth)
      return about(from, "includes are nested more than " + std::to_string(maxIncludeDepth) + " deep");
    if (!seen.insert(identity).second)
      return std::nullopt;
    including.push_back(identity.str().str());
    Objection objection = read((*file)->getBuffer(), path.str().str(), order);
    including.pop_back();
    return objection;
  }

  /// Adds the set in `text` to `outer`.
  Objection read(StringRef text, const std::string &file, Order &outer) {
    Result<Json> parsed = parseJson(text);
    if (!parsed)
      return about(file, parsed.error());
    Document &document = documents.emplace_back(Document{file, std::move(*parsed)});
    JsonPlace root(document.json);
    SetHeader header;
    if (Objection objection = readHeader(root, header))
      return about(file, objection);
    Order order;
    for (const std::string &set : header.includes)
      if (Objection objection = include(set, file, order))
        return objection;
    if (Objection objection = readBody(root, document, order))
      return about(file, objection);
    outer.add(order);
    return std::nullopt;
  }

  Objection readHeader(const JsonPlace &root, SetHeader &header) const {
    // The version comes first: a newer set's keys are not mistakes.
    if (auto version = root.value.find("version"); version != root.value.end() && *version != ruleSetVersion)
      return root.member("version", *version)
          .expected(std::to_string(ruleSetVersion) + ", the version that this reads");
    return readKeys(root, setKeys, header, {"rules", "strategy", "set"});
  }

  Objection readBody(const JsonPlace &root, Document &document, Order &order) {
    if (auto rules = document.json.find("rules"); rules != document.json.end())
      if (Objection objection = readRules(root.member("rules", *rules), *rules, document, order))
        return objection;
    if (auto overrides = root.value.find("set"); overrides != root.value.end())
      if (Objection objection = readOverrides(root.member("set", *overrides), document.file))
        return objection;
    auto strategy = root.value.find("strategy");
    if (strategy == root.value.end())
      return std::nullopt;
    order = {};
    return readStrategy(root.member("strategy", *strategy), order.staged);
  }

  Objection readRules(const JsonPlace &place, Json &rules, const Document &document, Order &order) {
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
    return std::nullopt;
  }

  Objection readOverrides(const JsonPlace &place, const std::string &file) {
    if (!place.value.is_object())
      return place.expected(R"(an object such as {"RULE": {"KEY": VALUE}})");
    for (const auto &[rule, keys] : place.members()) {
      JsonPlace forRule = place.member(rule, keys);
      if (!keys.is_object())
        return forRule.expected("an object of keys");
      for (const auto &[name, value] : forRule.members())
        fromFiles.push_back({file + ": " + forRule.member(name, value).path(), rule, name, value});
    }
    return std::nullopt;
  }

  Objection readStrategy(const JsonPlace &place, Strategy &strategy) {
    if (!place.value.is_object() || place.value.size() != 1)
      return place.expected(R"(an object with one of the keys "once", "fixpoint" and "sequence")");
    const auto &[name, value] = place.members().front();
    JsonPlace items = place.member(name, value);
    if (name == "sequence") {
      if (!value.is_array())
        return items.expected("a list of strategies");
      for (size_t i = 0; i < value.size(); ++i)
        if (Objection objection = readStrategy(items.element(i), strategy))
          return objection;
      return std::nullopt;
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

  Objection apply(const Override &change) {
    auto known = byName.find(change.rule);
    if (known == byName.end())
      return about(change.origin, unknownRule(change.rule));
    if (change.key == "name")
      return about(change.origin, "a rule cannot be renamed");
    Entry &entry = entries[known->second];
    (*entry.rule)[change.key] = change.value;
    entry.overriddenBy += " (with " + change.origin + ")";
    return std::nullopt;
  }

  Objection make(const Entry &entry, std::vector<NamedRule> &rules) {
    JsonPlace root(*entry.document);
    JsonPlace list = root.member("rules", *entry.document->find("rules"));
    if (Objection objection = make(list.element(entry.position), rules))
      return about(entry.file.str() + entry.overriddenBy, objection);
    return std::nullopt;
  }

  Objection make(const JsonPlace &place, std::vector<NamedRule> &rules) {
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
    if (Objection objection = readKeys(place, headerKeys, header, kindKeys); objection || !kind)
      return objection;
    for (RuleTest &test : header.tests)
      notes.tests.emplace_back(header.name, std::move(test));
    size_t first = rules.size();
    if (Objection objection = kind->make(
            {place, namesOf(headerKeys), registry, header.name, rules, *kind, request.openKeys, notes.sources}))
      return objection;
    for (NamedRule &rule : llvm::drop_begin(rules, first)) {
      rule.functions = header.functions;
      rule.onRefusal = header.onRefusal;
    }
    return std::nullopt;
  }

  template <class Named> static SmallVector<StringRef, 16> namesOf(const std::vector<Named> &all) {
    SmallVector<StringRef, 16> names;
    for (const Named &each : all)
      names.push_back(each.name);
    return names;
  }

  const std::vector<Key<SetHeader>> setKeys = SetHeader::keys();
  const std::vector<Key<RuleHeader>> headerKeys = RuleHeader::keys();

  const LoadRequest &request;
  const Registry &registry;
  LoadNotes &notes;
  std::deque<Document> documents;
  std::vector<Entry> entries;
  llvm::StringMap<size_t> byName;
  std::vector<Override> fromFiles, commandLine;
  std::vector<std::string> including;
  llvm::StringSet<> seen;
};

} // namespace irrewrite::detail

#include "sets.h"

#include "kept_files.h"

#include <irrewrite/config.h>

#include <llvm/Support/Format.h>

namespace irrewrite::detail::tools {

namespace {

Result<RuleSet> build(Loader &loader, const SetRequest &request) {
  for (const std::string &set : request.sets)
    loader.add(set);
  for (const std::string &assignment : request.overrides)
    loader.set(assignment);
  return loader.build();
}

} // namespace

Result<RuleSet> load(const SetRequest &request, KeptFiles *kept) {
  Loader loader;
  Result<RuleSet> set = build(loader, request);
  if (kept)
    kept->addRuleSets(loader.files());
  if (kept && !set) {
    kept->addRuleSets(request.sets);
    kept->addUnknownRuleSets();
  }
  return set;
}

Result<LoadedSet> loadForChecking(const SetRequest &request) {
  Loader loader(builtinKinds().allowAnyPredicate());
  std::vector<std::string> openKeys;
  // In a user's own file, a missing key is a mistake.
  if (llvm::any_of(shippedSets(),
                   [&](const ShippedSet &shipped) { return llvm::is_contained(request.sets, shipped.name); }))
    loader.allowOpenKeys(openKeys);
  Result<RuleSet> set = build(loader, request);
  if (!set)
    return set.failure();
  return LoadedSet{*set, loader.ruleSources(), loader.tests(), openKeys};
}

Result<std::string> defaultSet(const Module &module) {
  const llvm::Triple &triple = llvm::Triple(module.getTargetTriple());
  if (std::optional<StringRef> name = defaultSetFor(triple))
    return name->str();
  std::vector<StringRef> names;
  for (const ShippedSet &set : shippedSets())
    names.push_back(set.name);
  return Failure{(triple.str().empty() ? "the module has no target triple to pick a rule set by"
                                       : "no rule set is the default for " + inQuotes(triple.str())) +
                 "; name a JSON file or one of: " + llvm::join(names, ", ")};
}

namespace {

template <class Keys> void listKeys(llvm::raw_ostream &out, const Keys &keys) {
  for (const auto &key : keys) {
    out << "    " << llvm::left_justify(key.name, 16) << ' ' << key.description << '\n';
    out.indent(21) << (key.isRequired ? "Required: " : "Takes ") << key.summary << ".\n";
  }
}

} // namespace

void list(llvm::raw_ostream &out) {
  out << "Rule sets\n";
  for (const ShippedSet &set : shippedSets())
    out << "  " << llvm::left_justify(set.name, 18) << ' ' << parseJson(set.json)->value("description", "") << '\n';
  out << "\nRule kinds\n";
  Registry registry = builtinKinds();
  for (const Kind &kind : registry.kinds()) {
    out << "  " << kind.name << ": " << kind.description << '\n';
    listKeys(out, kind.keys);
    out << '\n';
  }
  out << "Keys of every rule\n";
  listKeys(out, RuleHeader::keys());
}

void printSchema(llvm::raw_ostream &out) { out << ruleSetSchema().dump(2) << '\n'; }

} // namespace irrewrite::detail::tools

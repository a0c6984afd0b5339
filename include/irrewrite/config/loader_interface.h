// Loads rule sets from files, strings and the shipped sets. The code is in loader.h; see compiled.h for the reason.
#pragma once

#include "irrewrite/config/rule_test.h"
#include "irrewrite/language/rule_source.h"
#include "irrewrite/strategy/rule_set.h"

namespace irrewrite {

class Registry;

} // namespace irrewrite

namespace irrewrite::detail {

/// What a `Loader` has been asked for.
struct LoadRequest {
  struct Step {
    enum class Kind { Set, Text, Override };
    Kind kind;
    std::string text;
    std::string name = {}; ///< Of a text.
  };

  std::shared_ptr<const Registry> registry;
  std::vector<Step> steps = {};
  std::vector<std::string> *openKeys = nullptr;
};

/// What loading finds beside the rules.
struct LoadNotes {
  std::vector<std::pair<std::string, RuleTest>> tests;
  std::vector<RuleSource> sources;
  std::vector<std::string> files;
};

template <class = void> struct LoaderCode {
  static std::shared_ptr<const Registry> builtinRegistry();
  static Result<RuleSet> load(const LoadRequest &request, LoadNotes &notes);
};

} // namespace irrewrite::detail

namespace irrewrite {

/// Gathers rule sets and overrides. `build` reads them in that order, and returns one RuleSet or the first failure.
class Loader {
public:
  Loader() : request{detail::LoaderCode<>::builtinRegistry()} {}
  /// With a host's own kinds and predicates. This needs config.h.
  inline explicit Loader(Registry registry);

  /// Adds a shipped set by its name, or a file by its path.
  Loader &add(StringRef set) { return addStep({Step::Kind::Set, set.str()}); }

  /// Adds a set from memory. `name` stands in errors, and includes are relative to its directory.
  Loader &addText(StringRef json, StringRef name = "<string>") {
    return addStep({Step::Kind::Text, json.str(), name.str()});
  }

  /// Overrides one key of one rule: `RULE.KEY=JSON`.
  Loader &set(StringRef assignment) { return addStep({Step::Kind::Override, assignment.str()}); }

  /// For checking a set that leaves keys to its user: lists them in `keys` and does not fail. Such a set must not run.
  Loader &allowOpenKeys(std::vector<std::string> &keys) {
    request.openKeys = &keys;
    return *this;
  }

  Result<RuleSet> build() { return detail::LoaderCode<>::load(request, notes); }

  /// After `build`: the tests that the rules carry, each with its rule's name.
  ArrayRef<std::pair<std::string, detail::RuleTest>> tests() const { return notes.tests; }

  /// After `build`: what each rule of the set was compiled from.
  ArrayRef<detail::RuleSource> ruleSources() const { return notes.sources; }

  /// After `build`: the files that were read, included ones too. It stops at the first failure, so they may name more.
  ArrayRef<std::string> files() const { return notes.files; }

private:
  using Step = detail::LoadRequest::Step;

  Loader &addStep(Step step) {
    request.steps.push_back(std::move(step));
    return *this;
  }

  detail::LoadRequest request;
  detail::LoadNotes notes;
};

/// Loads a shipped set by its name, or a file by its path.
inline Result<RuleSet> loadRuleSet(StringRef set) { return Loader().add(set).build(); }

inline Result<RuleSet> parseRuleSet(StringRef json) { return Loader().addText(json).build(); }

} // namespace irrewrite

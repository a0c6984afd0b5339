// Rule-set loading for the CLI and the plugin.
#pragma once

#include <irrewrite/compiled.h>

namespace irrewrite::detail::tools {

struct SetRequest {
  std::vector<std::string> sets;
  std::vector<std::string> overrides;
};

class KeptFiles;

/// Adds the sets' files to `kept`, whether or not they load.
Result<RuleSet> load(const SetRequest &request, KeptFiles *kept = nullptr);

/// A set with all that `check` needs. It may lack keys and host predicates, so it is for tests alone to run.
struct LoadedSet {
  RuleSet set;
  std::vector<RuleSource> sources;
  std::vector<std::pair<std::string, RuleTest>> tests;
  std::vector<std::string> openKeys;
};

Result<LoadedSet> loadForChecking(const SetRequest &request);

/// The name of the shipped set for `module`'s target. The failure lists the sets.
Result<std::string> defaultSet(const Module &module);

/// Prints the shipped sets, and the kinds with their keys.
void list(llvm::raw_ostream &out);

void printSchema(llvm::raw_ostream &out);

} // namespace irrewrite::detail::tools

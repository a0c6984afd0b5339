// The code behind loader_interface.h, and its forms for a host with kinds or predicates of its own.
#pragma once

#include "irrewrite/config/builtin_kinds.h"
#include "irrewrite/config/loader_interface.h"
#include "irrewrite/config/set_reader.h"

namespace irrewrite::detail {

template <class Unused> std::shared_ptr<const Registry> LoaderCode<Unused>::builtinRegistry() {
  return std::make_shared<const Registry>(makeBuiltinKinds());
}

template <class Unused> Result<RuleSet> LoaderCode<Unused>::load(const LoadRequest &request, LoadNotes &notes) {
  notes = {};
  return SetReader(request, notes).load();
}

} // namespace irrewrite::detail

namespace irrewrite {

/// A host adds its own kinds and predicates to this.
inline Registry builtinKinds() { return *detail::LoaderCode<>::builtinRegistry(); }

inline Loader::Loader(Registry registry) : request{std::make_shared<const Registry>(std::move(registry))} {}

inline Result<RuleSet> loadRuleSet(StringRef set, Registry registry) {
  return Loader(std::move(registry)).add(set).build();
}

inline Result<RuleSet> parseRuleSet(StringRef json, Registry registry) {
  return Loader(std::move(registry)).addText(json).build();
}

} // namespace irrewrite

// Files that a run must not write over, by whatever name.
#pragma once

#include "output.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>

namespace irrewrite::detail::tools {

class KeptFiles {
public:
  /// `description` names the file in an error.
  void add(const FileIdentity &file, const std::string &description) {
    if (!file.place.empty())
      byPlace.try_emplace(file.place, description);
    if (file.inode)
      byInode.try_emplace(*file.inode, description);
  }

  void addRuleSets(ArrayRef<std::string> paths) {
    for (const std::string &path : paths)
      add(FileIdentity::ofPath(path), "the rule set " + path);
  }

  /// A set with a mistake in it may include files that the loader never came to. This keeps any file that could be one.
  void addUnknownRuleSets() { mayLackRuleSets = true; }

  /// The description of the file that writing to `to` would damage.
  std::optional<std::string> find(const Destination &to) const {
    if (auto found = byPlace.find(to.identity.place); found != byPlace.end())
      return found->second;
    if (!to.identity.inode)
      return std::nullopt;
    if (auto found = byInode.find(*to.identity.inode); found != byInode.end())
      return found->second;
    if (mayLackRuleSets && !to.descriptor && looksLikeRuleSet(to.name))
      return to.name + ", which looks like a rule set";
    return std::nullopt;
  }

  /// `what` is the thing to be written, such as "the report".
  Objection check(const std::string &what, const Destination &to) const {
    if (std::optional<std::string> kept = find(to))
      return what + " would overwrite " + *kept;
    return std::nullopt;
  }

  /// Whether the file at `path` holds nothing, or a report.
  static bool isEmptyOrReport(StringRef path) {
    auto file = llvm::MemoryBuffer::getFile(path);
    return !file || (*file)->getBuffer().trim().empty() || isReport((*file)->getBuffer());
  }

private:
  static bool isReport(StringRef text) {
    std::optional<llvm::json::Value> json = llvm::expectedToOptional(llvm::json::parse(text));
    return json && json->getAsObject() && json->getAsObject()->getArray("inputs");
  }

  /// A set that is being edited need not be valid JSON, so this goes by its keys. A report has some of them too.
  static bool looksLikeRuleSet(StringRef path) {
    auto file = llvm::MemoryBuffer::getFile(path);
    if (!file)
      return false;
    StringRef text = (*file)->getBuffer();
    return (text.contains("\"version\"") || text.contains("\"rules\"") || text.contains("\"include\"")) &&
           !isReport(text);
  }

  llvm::StringMap<std::string> byPlace;
  std::map<llvm::sys::fs::UniqueID, std::string> byInode;
  bool mayLackRuleSets = false;
};

} // namespace irrewrite::detail::tools

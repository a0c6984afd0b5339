// The debugging options that the CLI and the plugin share.
#pragma once

#include "kept_files.h"

#include <irrewrite/graph/web_pictures.h>
#include <irrewrite/host/diff.h>
#include <irrewrite/host/report_json.h>
#include <irrewrite/strategy/options.h>

namespace irrewrite::detail::tools {

struct DebugSettings {
  RunOptions run;
  bool showsDiff = false;
  bool inColour = false;
  std::string dotDirectory;
};

/// The observers of one run.
class Debugging {
public:
  explicit Debugging(const DebugSettings &settings)
      : options(settings.run), settings(settings), diff(llvm::errs(), settings.inColour) {
    if (settings.showsDiff)
      options.observers.push_back(&diff);
    if (!settings.dotDirectory.empty())
      options.observers.push_back(&pictures);
  }

  RunOptions options;

  /// Writes the pictures, each named with `prefix` first.
  Objection savePictures(StringRef prefix, const KeptFiles &kept) const {
    if (settings.dotDirectory.empty())
      return std::nullopt;
    if (std::error_code error = llvm::sys::fs::create_directories(settings.dotDirectory))
      return "cannot create " + settings.dotDirectory + ": " + error.message();
    for (const WebPictures::Picture &picture : pictures.pictures) {
      Destination file(settings.dotDirectory + "/" + prefix.str() + picture.name + ".dot");
      if (Objection damage = kept.check("the picture " + file.name, file))
        return damage;
      if (Objection unwritten = writeFile(file, [&](llvm::raw_ostream &out) { out << picture.dot; }))
        return unwritten;
    }
    return std::nullopt;
  }

  /// What `explain` and `limit` have to tell. Errors are not among it.
  std::vector<std::string> notes(const Report &report, ArrayRef<RefusalText> refusals) const {
    std::vector<std::string> lines;
    for (const RefusalText &refusal : refusals)
      if (options.explain && !refusal.isError)
        lines.push_back(refusal.message());
    if (report.stoppedAt)
      lines.push_back(report.stoppedAt->message());
    return lines;
  }

private:
  const DebugSettings &settings;
  DiffWriter diff;
  WebPictures pictures;
};

} // namespace irrewrite::detail::tools

// Reports as JSON. They are streamed, since an llvm::json::Object takes 4 KB however little it holds.
#pragma once

#include "irrewrite/strategy/report.h"

#include <llvm/ADT/StringExtras.h>

namespace irrewrite::detail {

inline void writeRefusals(llvm::json::OStream &json, ArrayRef<RefusalText> refusals, bool nearMisses) {
  for (const RefusalText &refusal : refusals) {
    if (refusal.isNearMiss != nearMisses)
      continue;
    json.object([&] {
      json.attribute("rule", jsonText(refusal.rule));
      json.attribute("function", jsonText(refusal.function));
      json.attribute("instruction", jsonText(refusal.instruction));
      json.attribute("reason", jsonText(refusal.reason));
      if (!refusal.location.empty())
        json.attribute("location", jsonText(refusal.location));
      if (!refusal.culprit.empty())
        json.attribute("culprit", jsonText(refusal.culprit));
    });
  }
}

} // namespace irrewrite::detail

namespace irrewrite {

/// One element of a report file's `inputs`, as text.
inline std::string reportEntry(StringRef file, const Report &report, ArrayRef<RefusalText> refusals) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out, 2);
  json.object([&] {
    json.attribute("file", detail::jsonText(file));
    json.attribute("changed", report.changed);
    json.attributeArray("rules", [&] {
      for (const RuleReport &rule : report.rules)
        json.object([&] {
          json.attribute("name", detail::jsonText(rule.name));
          json.attribute("applied", rule.applied);
          json.attribute("refused", rule.refused);
          json.attribute("output", llvm::json::Object(rule.output));
        });
    });
    json.attributeArray("refusals", [&] { detail::writeRefusals(json, refusals, /*nearMisses=*/false); });
    if (llvm::any_of(refusals, [](const RefusalText &refusal) { return refusal.isNearMiss; }))
      json.attributeArray("near_misses", [&] { detail::writeRefusals(json, refusals, /*nearMisses=*/true); });
    if (const std::optional<LastRewrite> &last = report.stoppedAt)
      json.attribute("stopped", llvm::json::Object{{"after", last->number},
                                                   {"rule", detail::jsonText(last->rule)},
                                                   {"function", detail::jsonText(last->function)},
                                                   {"instruction", detail::jsonText(last->instruction)}});
    if (!report.error.empty())
      json.attribute("error", detail::jsonText(report.error));
  });
  return text;
}

/// The same as a value, for a host that has a document of its own.
inline llvm::json::Object toJson(StringRef file, const Report &report, ArrayRef<RefusalText> refusals) {
  return std::move(*llvm::cantFail(llvm::json::parse(reportEntry(file, report, refusals))).getAsObject());
}

/// A whole report file, from the `reportEntry` of each input.
inline void writeReport(llvm::raw_ostream &out, ArrayRef<std::string> entries) {
  llvm::json::OStream json(out, 2);
  json.object([&] {
    json.attribute("version", 1);
    json.attributeArray("inputs", [&] {
      for (StringRef entry : entries)
        json.rawValue([&](llvm::raw_ostream &raw) { llvm::interleave(llvm::split(entry, '\n'), raw, "\n    "); });
    });
  });
  out << '\n';
}

} // namespace irrewrite

// What stands between the brackets of irrewrite<...>.
#pragma once

#include "../common/debugging.h"
#include "../common/sets.h"

namespace irrewrite::detail::tools {

struct Parameters {
  SetRequest request;
  std::string report;
  DebugSettings debugging;
};

/// LLVM cuts a pipeline at each comma and parenthesis, even between brackets. So these have the escapes of a string
/// in LLVM IR.
inline constexpr std::array<std::pair<char, llvm::StringLiteral>, 3> pipelineEscapes{
    {{',', "\\2C"}, {'(', "\\28"}, {')', "\\29"}}};

inline std::string escapeForPipeline(std::string text) {
  for (auto [character, escape] : pipelineEscapes)
    text = llvm::join(llvm::split(text, character), escape);
  return text;
}

inline std::string unescapeFromPipeline(std::string text) {
  for (auto [character, escape] : pipelineEscapes)
    text = llvm::join(llvm::split(text, escape), std::string(1, character));
  return text;
}

inline Result<Parameters> parseParameters(StringRef text) {
  Parameters parameters;
  RunOptions &run = parameters.debugging.run;
  parameters.debugging.inColour = llvm::errs().has_colors();
  SmallVector<StringRef, 4> items;
  text.split(items, ';', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (StringRef item : items) {
    std::string plain = unescapeFromPipeline(item.str());
    auto [name, value] = StringRef(plain).split('=');
    if (name == "rules")
      parameters.request.sets.push_back(value.str());
    else if (name == "set")
      parameters.request.overrides.push_back(value.str());
    else if (name == "report")
      parameters.report = value.str();
    else if (name == "explain")
      run.explain = true;
    else if (name == "diff")
      parameters.debugging.showsDiff = true;
    else if (name == "dot")
      parameters.debugging.dotDirectory = value.str();
    else if (name == "disable")
      run.disabled.push_back(value.str());
    else if (name == "verify-each")
      run.verifyEach = true;
    else if (name != "limit")
      return Failure{"unknown parameter " + inQuotes(name) +
                     didYouMean(name, std::array{"rules", "set", "report", "explain", "diff", "dot", "disable",
                                                 "verify-each", "limit"})};
    else if (value.getAsInteger(10, run.limit.emplace()))
      return Failure{"limit: expected a number, found " + inQuotes(value)};
  }
  return parameters;
}

} // namespace irrewrite::detail::tools

// Finds, before anything is written, the outputs that would land on a file that the run needs.
#pragma once

#include "job.h"

namespace irrewrite::detail::tools {

inline std::string describeOutput(const Job &job) {
  return job.output.name == "-" ? "the module on standard output" : job.output.name;
}

inline void addInputs(KeptFiles &kept, ArrayRef<Job> jobs) {
  for (const Job &job : jobs)
    kept.add(job.source, job.input == "-" ? "<stdin>" : job.input);
}

/// `read` has the rule sets and the inputs.
inline Objection checkReport(const Destination &report, ArrayRef<Job> jobs, const KeptFiles &read) {
  for (const Job &job : jobs) {
    // After `> log 2>&1`, two descriptors take turns at one file.
    bool areDescriptors = report.descriptor && job.output.descriptor;
    if (report.identity.hasPlaceOf(job.output.identity) ||
        (!areDescriptors && report.identity.hasInodeOf(job.output.identity)))
      return "the report would overwrite " + describeOutput(job);
  }
  return read.check("the report", report);
}

inline Objection checkOutputs(ArrayRef<Job> jobs, const KeptFiles &ruleSets) {
  // Each output becomes a new file, so two that are hard links of each other now do not collide.
  llvm::StringMap<const Job *> writers;
  for (const Job &job : jobs) {
    if (job.output.identity.place.empty())
      continue;
    if (auto [first, isNew] = writers.try_emplace(job.output.identity.place, &job); !isNew)
      return first->second->input + " and " + job.input + " would both be written to " + job.output.name;
  }
  auto overwrites = [](const Job &writer, const std::string &input) {
    return "the result of " + writer.input + " would overwrite the input " + input;
  };
  KeptFiles inputs;
  addInputs(inputs, jobs);
  for (const Job &job : jobs) {
    if (Objection damage = ruleSets.check("the result of " + job.input, job.output))
      return damage;
    if (const Job *writer = writers.lookup(job.source.place); writer && writer != &job)
      return overwrites(*writer, job.input);
    // A file may replace its own input. A descriptor would write into it, as in `irrewrite a.ll >> a.ll`.
    bool replacesOwnInput = !job.output.descriptor && job.output.identity.hasInodeOf(job.source);
    if (!job.output.identity.inode || replacesOwnInput)
      continue;
    if (std::optional<std::string> input = inputs.find(job.output))
      return overwrites(job, *input);
  }
  return std::nullopt;
}

} // namespace irrewrite::detail::tools

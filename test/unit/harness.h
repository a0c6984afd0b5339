// What the tests share: parsing, printing, random programs, and the checks that every rewrite must pass.
#pragma once

#include "catch.h"
#include "interpreter.h"

#include <irrewrite/compiled.h>
#include <irrewrite/ir/printing.h>

#include <llvm/Support/FormatVariadic.h>

#include <random>

namespace irrewrite::test {

#define CHECK_HAS(text, part) CHECK_THAT(text, has(part))
#define CHECK_LACKS(text, part) CHECK_THAT(text, !has(part))

inline auto has(const std::string &part) {
  return Catch::Matchers::Predicate<std::string>(
      [part](const std::string &text) { return text.find(part) != std::string::npos; }, "contains " + part);
}

/// A module with a context of its own.
class Program {
public:
  /// Allocas named `var...` are promoted, which is how random programs get their phis.
  explicit Program(const std::string &text);

  Module &module() const { return *parsed; }
  Function &function(StringRef name = "f") const { return *parsed->getFunction(name); }
  /// The value of this name in `@f`.
  Value &operator[](StringRef name) const;
  /// Without the `; preds` comments.
  std::string text() const;
  /// Runs `set`, and checks that the module is still valid.
  Report rewrite(const RuleSet &set, const RunOptions &options = {}) const;
  void shuffleUseLists(unsigned seed) const;

private:
  llvm::LLVMContext context;
  std::unique_ptr<Module> parsed;
};

/// A set of the rules in `json`, which is the inside of a JSON list.
RuleSet rulesOf(const std::string &json);

/// The reasons of all refusals, a line each.
std::string reasonsOf(const Report &report);

/// Rewrites `text` and checks the promises: the run succeeds, `@main` leaves the same bytes in `@out` wherever they
/// were not poison, use-list order changes nothing, and a second run finds no work. Returns the result.
/// With `checksIndices`, no index may leave its array either, unless the run refused something.
std::unique_ptr<Program> checkRewrite(const std::string &text, const RuleSet &set, bool checksIndices = false);

/// The integer widths and vectors among the values of `module` that SPIR-V lacks, a line each. Its validator cannot
/// tell, since the back end has silently widened them by then.
std::string typesThatSpirvLacks(const Module &module);

class Random {
public:
  explicit Random(unsigned seed) : engine(seed) {}

  /// From 0 to `bound - 1`, the same with every standard library.
  unsigned below(uint64_t bound) { return engine() % bound; }
  bool oneIn(unsigned odds) { return below(odds) == 0; }
  template <class T> T pick(const std::vector<T> &items) { return items[below(items.size())]; }
  std::string pick(std::initializer_list<const char *> items) { return items.begin()[below(items.size())]; }

  /// An initialiser of `size` random bytes.
  std::string bytes(unsigned size);

private:
  std::mt19937 engine;
};

/// Writes the body of a function.
class Writer {
public:
  explicit Writer(unsigned seed) : random(seed) {}

  Random random;
  std::string text;

  template <class... Parts> void line(const char *format, Parts... parts) {
    text += "  " + llvm::formatv(format, parts...).str() + "\n";
  }

  /// Writes an instruction, and returns the name of its result.
  template <class... Parts> std::string value(const char *format, const Parts &...parts) {
    std::string name = "%t" + std::to_string(++names);
    text += "  " + name + " =";
    line(format, parts...);
    return name;
  }

  /// An i32 from 0 to `bound - 1` that changes as the program runs.
  std::string runTimeBelow(uint64_t bound);
  std::string runTimeCondition() { return value("icmp eq i32 {0}, 0", runTimeBelow(2)); }

  /// Random control flow, with loops, repeated edges and unreachable blocks, laid out in no useful order. It always
  /// ends. `start` fills the entry block, `statement` the others, and `end` the last, which it must terminate.
  void controlFlow(function_ref<void()> start, function_ref<void()> statement, function_ref<void()> end);

private:
  unsigned names = 0;
};

} // namespace irrewrite::test

// What the engine asks of any rule. Rules derive from one of the classes in rule.h, not from this one.
#pragma once

#include "irrewrite/pattern/trigger.h"

#include <llvm/Support/JSON.h>

namespace irrewrite {

class Context;

} // namespace irrewrite

namespace irrewrite::detail {

class Turn;

enum class Scope { Instruction, Function, Module };

} // namespace irrewrite::detail

namespace irrewrite {

enum class OnRefusal { Skip, Error };

/// A rule is immutable, and may run on several threads at once.
class Rule {
public:
  virtual ~Rule() = default;

  virtual detail::Scope scope() const = 0;

  /// The walk offers a rule the instructions that fit one of its triggers, and the instructions and arguments whose
  /// type it asks for. The answer for a type is cached.
  virtual std::vector<Trigger> triggers() const { return {}; }
  virtual bool triggersOnType(Type & /*type*/, Context & /*context*/) const { return false; }

  /// Which of those offers a function rule takes as seeds. Without a seed, its `match` is not called.
  virtual bool isSeed(const Value & /*value*/, Context & /*context*/) const { return true; }

  virtual OnRefusal onRefusal() const { return OnRefusal::Skip; }

  /// The rule's `output` in the report, asked for when the run ends.
  virtual llvm::json::Object output(Context & /*context*/) const { return {}; }

  virtual void take(detail::Turn &turn) const = 0;
};

} // namespace irrewrite

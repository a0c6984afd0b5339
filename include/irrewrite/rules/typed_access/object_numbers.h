// Which object a merged address points into, as a number at run time.
#pragma once

#include "irrewrite/memory/address_web.h"
#include "irrewrite/rewrite/rebuild.h"

namespace irrewrite::detail::typed_access {

/// Finds out, for each use of a merge of several objects, which one it is. The old web stays.
class ObjectNumbers final : public Representation {
public:
  explicit ObjectNumbers(const AddressFacts &facts) : facts(facts) {}

  DenseMap<const Use *, Value *> atUse;

  ConstantInt *of(Value &object) {
    return ConstantInt::get(Type::getInt32Ty(object.getContext()),
                            numbers.try_emplace(&object, numbers.size()).first->second);
  }

  Type *type(Instruction &merge) override { return Type::getInt32Ty(merge.getContext()); }
  Value *enter(Value &source, Rewriter & /*rewriter*/) override { return of(*facts.source(source).base); }
  Value *step(Instruction & /*member*/, ArrayRef<Value *> operands, Rewriter & /*rewriter*/) override {
    return operands[0];
  }
  Value *restore(Value &old, Value *const & /*number*/, Rewriter & /*rewriter*/) override { return &old; }
  bool keepsMembers() const override { return true; }

  SinkOutcome leave(const WebNode &sink, ArrayRef<Value *> operands, Rewriter & /*rewriter*/) override {
    for (size_t i = 0; i < operands.size(); ++i)
      atUse[&sink.use(i)] = operands[i];
    return SinkOutcome::keep();
  }

private:
  const AddressFacts &facts;
  DenseMap<const Value *, unsigned> numbers;
};

} // namespace irrewrite::detail::typed_access

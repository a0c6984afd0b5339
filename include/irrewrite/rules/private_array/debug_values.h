// Keeps a debugger from showing an old value of an array that has left its alloca.
#pragma once

#include "irrewrite/rewrite/rewriter.h"

namespace irrewrite::detail::private_array {

/// The source variables that live in one alloca.
class DebugValues {
public:
  explicit DebugValues(AllocaInst &storage) {
    if (!storage.isUsedByMetadata())
      return;
    const llvm::MDNode *own = storage.getMetadata(llvm::LLVMContext::MD_DIAssignID);
    compat::forEachDebugUser(storage, [&](auto &user) {
      const llvm::MDNode *assignment = compat::assignmentOf(user);
      if (assignment ? assignment == own : user.isAddressOfVariable() && !user.getExpression()->isComplex())
        variables.push_back({user.getVariable(), user.getExpression(), user.getDebugLoc(), assignment != nullptr});
    });
  }

  /// `write` is being replaced, and leaves `contents` in the array, or null if they are not in one value.
  ///
  /// In optimised code, each write at a constant offset has a record of its own with the value, even where the write
  /// itself was deleted as dead. So the array's contents can lag behind the source. A write at a run-time offset has no
  /// record, and makes all the earlier ones stale: from there on the variable is optimised out.
  void afterWrite(Instruction &write, Value *contents, Rewriter &rewriter) const {
    for (const Variable &variable : variables) {
      if (variable.hasRecords ? write.hasMetadata(llvm::LLVMContext::MD_DIAssignID) : !contents)
        continue;
      Value *shown = variable.hasRecords ? PoisonValue::get(Type::getInt1Ty(write.getContext())) : contents;
      compat::describeAsValue(shown, *variable.variable, *variable.part, variable.location, rewriter.modify(write));
    }
  }

private:
  struct Variable {
    llvm::DILocalVariable *variable;
    llvm::DIExpression *part;
    llvm::DebugLoc location;
    bool hasRecords;
  };

  SmallVector<Variable, 0> variables;
};

} // namespace irrewrite::detail::private_array

// Where the addresses of a web come from.
#pragma once

#include "irrewrite/memory/address_web.h"

namespace irrewrite::detail::slot_table {

/// Traces uses of an address web back to its sources. It passes each member once for each offset that is added after
/// it, so tracing all sinks is linear even where thousands of objects meet.
class OriginTracer {
public:
  struct Origin {
    Value *object;
    std::optional<int64_t> offset; ///< Nothing if it depends on run-time values.
    Instruction *entersAt;
  };

  /// Without `tracksOffsets`, every offset is unknown.
  OriginTracer(const Web &web, const DataLayout &layout, bool tracksOffsets)
      : web(web), layout(layout), tracksOffsets(tracksOffsets), added(web.members.size()),
        isBlurred(web.members.size()) {}

  /// Reports the origins of `use` that no earlier trace has reported by the same way.
  ///
  ///   %p = select i1 %c, ptr @a, ptr getelementptr (i8, ptr @b, i64 8)
  ///   %q = getelementptr i8, ptr %p, i64 8
  ///   load i64, ptr %q                            comes from @a at 8, and from @b at 16
  void trace(Use &use, function_ref<void(const Origin &)> report) {
    SmallVector<std::pair<Use *, std::optional<int64_t>>, 8> pending{
        {&use, tracksOffsets ? std::optional<int64_t>(0) : std::nullopt}};
    while (!pending.empty()) {
      auto [next, later] = pending.pop_back_val();
      std::optional<unsigned> member = web.indexOf(*next);
      if (!member) {
        if (GepChain chain = resolveSource(**next, layout); !isa<llvm::UndefValue>(chain.base))
          report({chain.base, sum(chain.offset, later), &userOf(*next)});
      } else if (isNew(*member, later)) {
        LinearOffset own{offsetBits(**next, layout), 0, {}};
        addMember(own, *web.members[*member].instruction, layout);
        for (Use &operand : web.members[*member].uses())
          pending.emplace_back(&operand, sum(own, later));
      }
    }
  }

  /// The constant offsets that are added between `member` and the traced uses.
  ArrayRef<int64_t> offsetsAfter(const Value &member) const { return added[*web.indexOf(&member)]; }

private:
  /// A loop that steps a pointer would add offsets for ever.
  static constexpr size_t maxOffsets = 64;

  static std::optional<int64_t> sum(const LinearOffset &offset, std::optional<int64_t> later) {
    return later && offset.isConstant() ? std::optional(offset.plus(*later).constant) : std::nullopt;
  }

  bool isNew(unsigned member, std::optional<int64_t> &later) {
    if (later && llvm::is_contained(added[member], *later))
      return false;
    if (later && added[member].size() < maxOffsets) {
      added[member].push_back(*later);
      return true;
    }
    later.reset();
    return !std::exchange(isBlurred[member], 1);
  }

  const Web &web;
  const DataLayout &layout;
  bool tracksOffsets;
  std::vector<SmallVector<int64_t, 1>> added;
  std::vector<char> isBlurred;
};

} // namespace irrewrite::detail::slot_table

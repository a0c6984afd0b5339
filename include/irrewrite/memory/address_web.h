// A web of addresses: which object each one points into, and at what offset, through GEPs, casts, phis and selects.
#pragma once

#include "irrewrite/ir/layout.h"
#include "irrewrite/memory/congruence.h"
#include "irrewrite/memory/index_factors.h"
#include "irrewrite/pattern/web_facts.h"
#include "irrewrite/pattern/web_finder.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

namespace irrewrite {

class AddressShape : public WebShape {
public:
  bool through(const Instruction &instruction) const override {
    if (!instruction.getType()->isPointerTy())
      return false;
    if (const auto *gep = dyn_cast<llvm::GEPOperator>(&instruction))
      return LinearOffset::isLinear(*gep);
    // An offset may need code on each edge.
    if (const auto *phi = dyn_cast<PHINode>(&instruction))
      return llvm::all_of(phi->blocks(), [](const BasicBlock *from) { return detail::hasRoomIn(*from); });
    return isa<SelectInst>(instruction) || detail::isPointerCast(instruction);
  }

  bool carries(const Use &use) const override { return use->getType()->isPointerTy(); }
};

} // namespace irrewrite

namespace irrewrite::detail {

/// A source as an object and an offset. Only a constant can be a chain of its own.
inline GepChain resolveSource(Value &source, const DataLayout &layout) {
  return gepChain(source, layout, [](const llvm::User &link, const GepChain &) { return isa<Constant>(link); });
}

/// Adds what a member of an address web, other than a phi or select, adds to its operand.
inline void addMember(LinearOffset &offset, const Instruction &member, const DataLayout &layout) {
  offset.bits = std::min(offset.bits, offsetBits(member, layout));
  offset.add(0);
  size_t older = offset.terms.size();
  if (const auto *gep = dyn_cast<llvm::GEPOperator>(&member))
    offset.addGep(*gep, layout);
  for (LinearOffset::Term &term : llvm::drop_begin(offset.terms, older))
    extractFactor(offset, term, offsetBits(member, layout));
}

} // namespace irrewrite::detail

namespace irrewrite {

/// An address is one of `objects` plus an offset, in wrapping arithmetic.
struct AddressFact : Congruence {
  static constexpr size_t maxObjects = 8;

  SmallVector<Value *, 1> objects; ///< Empty for poison. With more than `maxObjects`, not all are listed.
  bool mayWrap = false;
  bool isMerged = false; ///< A phi or select chose between offsets.
  unsigned bits = 64;    ///< The width of the offset.

  /// Why this offset cannot stand for `address` in a comparison: the address came from a narrower address space, and
  /// may have gone further than such an offset can.
  Objection checkComparable(const Value &address, const DataLayout &layout) const {
    if (mayWrap && bits < detail::offsetBits(address, layout))
      return "an address that may leave its object is compared in a wider address space than the object's";
    return std::nullopt;
  }

  bool join(const AddressFact &other) {
    if (objects.empty() || other.objects.empty()) {
      *this = objects.empty() ? other : *this;
      return !other.objects.empty();
    }
    auto before = std::tuple(objects.size(), stride, mayWrap, isMerged, bits);
    for (Value *object : other.objects)
      if (objects.size() <= maxObjects && !llvm::is_contained(objects, object))
        objects.push_back(object);
    include(other);
    mayWrap |= other.mayWrap;
    isMerged |= other.isMerged || constant != other.constant;
    // An offset that wrapped at one width and was then widened has kept only the power of two in its stride.
    if (bits != other.bits && mayWrap)
      wrap();
    bits = std::max(bits, other.bits);
    return before != std::tuple(objects.size(), stride, mayWrap, isMerged, bits);
  }
};

/// The facts of a web with an AddressShape. It refers to `web`.
class AddressFacts {
public:
  /// An offset has the index width of its pointer, or of the narrowest address space that it came through.
  /// With `prefers32Bits`, offsets into small objects have 32 bits if all steps are `inbounds`, so that 32 bits hold
  /// them, and if the web has no wider index.
  AddressFacts(const Web &web, const DataLayout &layout, bool prefers32Bits = false) : web(web), layout(layout) {
    narrowsSmallObjects = prefers32Bits && llvm::all_of(web.members, [&](const WebNode &member) {
                            return isNarrowStep(*member.instruction);
                          });
  }

  const Web &web;
  const DataLayout &layout;

  /// `address` is a member or a source.
  AddressFact of(Value &address) const {
    if (std::optional<unsigned> member = web.indexOf(&address))
      return solved()[*member];
    GepChain chain = source(address);
    return isa<llvm::UndefValue>(chain.base) ? AddressFact() : withOffset({{}, {chain.base}}, chain.offset);
  }

  /// Whether what `member` computes flows into a phi or a select.
  bool feedsMerge(const Instruction &member) const {
    if (!mergeInputs) {
      mergeInputs.emplace();
      auto isNew = [&](const llvm::User &link, const GepChain &) { return mergeInputs->insert(&link).second; };
      for (const WebNode &merge : web.members)
        if (isa<PHINode, SelectInst>(merge.instruction))
          for (Use &use : merge.uses())
            gepChain(*use, layout, isNew);
    }
    return mergeInputs->count(&member);
  }

  GepChain source(Value &address) const {
    GepChain chain = isa<llvm::ConstantExpr>(address)
                         ? detail::resolveSource(address, layout)
                         : GepChain{&address, {detail::offsetBits(address, layout), 0, {}}, {}};
    if (narrowsSmallObjects && llvm::isInt<32>(chain.offset.constant) && isSmall(*chain.base))
      chain.offset.bits = std::min(chain.offset.bits, 32U);
    return chain;
  }

private:
  /// On first use: a web without merges can be rebuilt without them.
  ArrayRef<AddressFact> solved() const {
    if (facts.empty())
      facts = solveFacts<AddressFact>(
          web, [&](Value &source) { return of(source); },
          [&](const Use &use, AddressFact fact) {
            LinearOffset offset{fact.bits, fact.constant, {}, fact.mayWrap};
            detail::addMember(offset, userOf(use), layout);
            return withOffset(std::move(fact), offset);
          });
    return facts;
  }

  bool isNarrowStep(const Instruction &member) const {
    LinearOffset own;
    if (const auto *gep = dyn_cast<llvm::GEPOperator>(&member))
      own.addGep(*gep, layout);
    return !own.mayWrap && llvm::all_of(own.terms, [](const LinearOffset::Term &term) {
      return term.index->getType()->getIntegerBitWidth() <= 32;
    });
  }

  bool isSmall(const Value &object) const {
    if (!isa<AllocaInst, GlobalVariable>(object))
      return false;
    auto [known, isNew] = areSmall.try_emplace(&object);
    if (isNew)
      known->second = llvm::isUInt<28>(detail::objectSize(object, layout).value_or(UINT64_MAX));
    return known->second;
  }

  static AddressFact withOffset(AddressFact fact, const LinearOffset &offset) {
    fact.constant = offset.constant;
    fact.addMultipleOf(offset.commonStride());
    fact.mayWrap = offset.mayWrap;
    fact.bits = offset.bits;
    return fact;
  }

  bool narrowsSmallObjects = false;
  mutable DenseMap<const Value *, bool> areSmall;
  mutable std::vector<AddressFact> facts;
  mutable std::optional<llvm::DenseSet<const Value *>> mergeInputs;
};

} // namespace irrewrite

// A web of addresses: which object each one points into, and at what offset, through GEPs, casts, phis and selects.
#pragma once

#include "irrewrite/pattern/index_factors.h"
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
      return llvm::all_of(phi->blocks(), [](const BasicBlock *from) { return hasRoomIn(*from); });
    return isa<SelectInst>(instruction) || isPointerCast(instruction);
  }

  bool carries(const Use &use) const override { return use->getType()->isPointerTy(); }
};

/// A source as an object and an offset. Only a constant can be a chain of its own.
inline GepChain resolveSource(Value &source, const DataLayout &layout) {
  return gepChain(source, layout, [](const llvm::User &link, const GepChain &) { return isa<Constant>(link); });
}

/// Adds what a member of an address web, other than a phi or select, adds to its operand.
inline void addMember(LinearOffset &offset, const Instruction &member, const DataLayout &layout) {
  size_t older = offset.terms.size();
  if (const auto *gep = dyn_cast<llvm::GEPOperator>(&member))
    offset.addGep(*gep, layout);
  for (LinearOffset::Term &term : llvm::drop_begin(offset.terms, older))
    extractFactor(offset, term, offsetBits(member, layout));
}

/// An offset is `residue` plus a multiple of `modulus`. With a modulus of 0 it is exactly `residue`.
struct Congruence {
  int64_t residue = 0;
  uint64_t modulus = 0;

  /// What this says modulo `unit`. An access whose offset is a multiple of `align` may say more.
  Congruence within(uint64_t unit, Align align = Align()) const {
    uint64_t own = std::gcd(modulus, unit);
    uint64_t aligned = std::gcd(align.value(), unit);
    return aligned > own ? Congruence{0, aligned} : Congruence{static_cast<int64_t>(floorMod(residue, own)), own};
  }
};

/// What is known of `offset` modulo `unit`, from its strides, from `align`, and failing those from its indices' bits.
inline Congruence congruenceOf(const LinearOffset &offset, uint64_t unit, Align align, const DataLayout &layout) {
  if (Congruence known = Congruence{offset.constant, offset.modulus()}.within(unit, align); known.modulus == unit)
    return known;
  uint64_t modulus = 0;
  for (const LinearOffset::Term &term : offset.terms) {
    unsigned zeros = term.stride >> 32 ? 0 : llvm::computeKnownBits(term.index, layout).countMinTrailingZeros();
    modulus = std::gcd(modulus, term.stride << std::min(zeros, 16U));
  }
  return Congruence{offset.constant, offset.mayWrap ? powerOfTwoFactor(modulus) : modulus}.within(unit, align);
}

/// An address is one of `objects`, plus `constant`, plus a multiple of `stride`, in wrapping arithmetic.
struct AddressFact {
  static constexpr size_t maxObjects = 8;

  SmallVector<Value *, 1> objects; ///< Empty for poison. With more than `maxObjects`, not all are listed.
  int64_t constant = 0;
  uint64_t stride = 0;
  bool mayWrap = false;
  bool isMerged = false; ///< A phi or select chose between offsets.

  /// What the address is aligned to, if its object is aligned to `start`.
  Align alignment(Align start) const { return llvm::commonAlignment(start, std::gcd(magnitude(constant), stride)); }

  bool join(const AddressFact &other) {
    if (objects.empty() || other.objects.empty()) {
      *this = objects.empty() ? other : *this;
      return !other.objects.empty();
    }
    auto before = std::tuple(objects.size(), stride, mayWrap, isMerged);
    for (Value *object : other.objects)
      if (objects.size() <= maxObjects && !llvm::is_contained(objects, object))
        objects.push_back(object);
    uint64_t distance = static_cast<uint64_t>(std::max(constant, other.constant)) -
                        static_cast<uint64_t>(std::min(constant, other.constant));
    stride = std::gcd(std::gcd(stride, other.stride), distance);
    mayWrap |= other.mayWrap;
    isMerged |= other.isMerged || distance != 0;
    return before != std::tuple(objects.size(), stride, mayWrap, isMerged);
  }
};

/// The facts of a web with an AddressShape. It refers to `web`.
class AddressFacts {
public:
  /// With `prefers32Bits`, offsets have that width unless the web itself computes with wider indices.
  AddressFacts(const Web &web, const DataLayout &layout, bool prefers32Bits = false) : web(web), layout(layout) {
    // Every object fits the narrowest address space that it is reached through.
    const Type *checked = nullptr;
    web.forEachUse([&](Use &use) {
      if (isa<llvm::ConstantExpr>(*use))
        bits = std::min(bits, resolveSource(*use, layout).offset.bits);
      else if (std::exchange(checked, use->getType()) != use->getType())
        bits = std::min(bits, offsetBits(*use, layout));
    });
    if (prefers32Bits &&
        llvm::all_of(web.members, [&](const WebNode &member) { return hasNarrowIndices(*member.instruction); }))
      bits = std::min(bits, 32U);
  }

  const Web &web;
  const DataLayout &layout;
  unsigned bits = 64; ///< The width of the web's offsets.

  /// `address` is a member or a source.
  AddressFact of(Value &address) const {
    if (std::optional<unsigned> member = web.indexOf(&address))
      return solved()[*member];
    GepChain chain = source(address);
    return isa<llvm::UndefValue>(chain.base) ? AddressFact() : withOffset({{chain.base}}, chain.offset);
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
    GepChain chain = isa<llvm::ConstantExpr>(address) ? resolveSource(address, layout) : GepChain{&address, {}, {}};
    chain.offset.bits = bits;
    chain.offset.add(0);
    return chain;
  }

private:
  /// On first use: a web without merges can be rebuilt without them.
  ArrayRef<AddressFact> solved() const {
    if (facts.empty())
      facts = solveFacts<AddressFact>(
          web, [&](Value &source) { return of(source); },
          [&](const Use &use, AddressFact fact) {
            LinearOffset offset{bits, fact.constant, {}, fact.mayWrap};
            addMember(offset, userOf(use), layout);
            return withOffset(std::move(fact), offset);
          });
    return facts;
  }

  bool hasNarrowIndices(const Instruction &member) const {
    LinearOffset own;
    if (const auto *gep = dyn_cast<llvm::GEPOperator>(&member))
      own.addGep(*gep, layout);
    return llvm::isInt<28>(own.constant) && llvm::all_of(own.terms, [](const LinearOffset::Term &term) {
             return term.index->getType()->getIntegerBitWidth() <= 32;
           });
  }

  static AddressFact withOffset(AddressFact fact, const LinearOffset &offset) {
    fact.constant = offset.constant;
    fact.stride = std::gcd(fact.stride, offset.commonStride());
    fact.mayWrap = offset.mayWrap;
    return fact;
  }

  mutable std::vector<AddressFact> facts;
  mutable std::optional<llvm::DenseSet<const Value *>> mergeInputs;
};

} // namespace irrewrite

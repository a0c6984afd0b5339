// A chain of GEPs and pointer casts as `base + constant + sum(index * stride)`, in signed bytes.
// However the chain is typed or split, one address has one form.
#pragma once

#include "irrewrite/ir/cycles.h"
#include "irrewrite/support/arithmetic.h"
#include "irrewrite/support/compat.h"

#include <llvm/IR/Operator.h>

#include <numeric>

namespace irrewrite {

/// `constant + sum(index * stride)` in arithmetic of `bits` bits. Each index is sign-extended or truncated to that.
struct LinearOffset {
  struct Term {
    Value *index;
    uint64_t stride;
  };

  unsigned bits = 64;
  int64_t constant = 0;
  SmallVector<Term, 2> terms;
  /// Some step lacked `inbounds`, so the sum may have wrapped.
  bool mayWrap = false;

  bool isConstant() const { return terms.empty(); }

  void add(uint64_t bytes) { constant = llvm::SignExtend64(static_cast<uint64_t>(constant) + bytes, bits); }

  LinearOffset plus(uint64_t bytes) const {
    LinearOffset sum = *this;
    sum.add(bytes);
    return sum;
  }

  /// The greatest common divisor of the strides; 0 for a constant.
  uint64_t commonStride() const {
    uint64_t common = 0;
    for (const Term &term : terms)
      common = std::gcd(common, term.stride);
    return common;
  }

  /// The offset is `constant` plus a multiple of this. Only a stride's power-of-two factor survives wrapping.
  uint64_t modulus() const { return mayWrap ? detail::powerOfTwoFactor(commonStride()) : commonStride(); }

  /// Adds what `gep` adds. Fails, with this offset unchanged, for vectors of addresses and scalable types.
  bool addGep(const llvm::GEPOperator &gep, const DataLayout &layout) {
    if (!isLinear(gep))
      return false;
    for (auto step = llvm::gep_type_begin(gep), end = llvm::gep_type_end(gep); step != end; ++step) {
      const auto *number = dyn_cast<ConstantInt>(step.getOperand());
      if (StructType *record = step.getStructTypeOrNull()) {
        add(layout.getStructLayout(record)->getElementOffset(number->getZExtValue()));
        continue;
      }
      if (number && number->isZero())
        continue;
      uint64_t stride = detail::compat::elementStride(step, layout).getFixedValue();
      if (number)
        add(number->getValue().sextOrTrunc(64).getZExtValue() * stride);
      else if (stride)
        terms.push_back({step.getOperand(), stride});
    }
    mayWrap |= !gep.isInBounds();
    return true;
  }

  static bool isLinear(const llvm::GEPOperator &gep) {
    return gep.getType()->isPointerTy() && !detail::compat::isScalable(*gep.getSourceElementType());
  }
};

struct GepChain {
  Value *base = nullptr;
  LinearOffset offset;
  SmallVector<llvm::User *, 4> links; ///< From the address back towards `base`.
};

} // namespace irrewrite

namespace irrewrite::detail {

/// The width of offsets from `pointer`. No object is larger than 64 bits can span.
inline unsigned offsetBits(const Value &pointer, const DataLayout &layout) {
  return std::min(64U, layout.getIndexTypeSizeInBits(pointer.getType()));
}

inline bool isPointerCast(const Value &value) {
  unsigned opcode = llvm::Operator::getOpcode(&value);
  return (opcode == Instruction::BitCast || opcode == Instruction::AddrSpaceCast) && value.getType()->isPointerTy() &&
         cast<llvm::User>(value).getOperand(0)->getType()->isPointerTy();
}

/// For code that looks at the chain of every address, and so has to stop somewhere to stay linear.
inline bool isWithinReach(const llvm::User & /*link*/, const GepChain &soFar) { return soFar.links.size() < 16; }

} // namespace irrewrite::detail

namespace irrewrite {

/// Follows `address` back through GEPs and pointer casts, instructions and constants alike, for as long as
/// `follows` allows. To resolve every address of a long chain, use an address web: this is linear in each call.
inline GepChain gepChain(Value &address, const DataLayout &layout,
                         function_ref<bool(const llvm::User &, const GepChain &)> follows = nullptr) {
  GepChain chain{&address, {}, {}};
  chain.offset.bits = detail::offsetBits(address, layout);
  while (isa<llvm::GEPOperator>(chain.base) || detail::isPointerCast(*chain.base)) {
    auto &link = cast<llvm::User>(*chain.base);
    if (detail::closesCycle(chain.links, link) || (follows && !follows(link, chain)))
      break;
    if (const auto *gep = dyn_cast<llvm::GEPOperator>(&link); gep && !chain.offset.addGep(*gep, layout))
      break;
    chain.links.push_back(&link);
    chain.base = link.getOperand(0);
    chain.offset.bits = std::min(chain.offset.bits, detail::offsetBits(*chain.base, layout));
    chain.offset.add(0);
  }
  return chain;
}

} // namespace irrewrite

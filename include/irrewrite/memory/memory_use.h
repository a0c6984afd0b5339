// What one use of an address does to memory. Every rule that works on addresses asks this, and nothing else.
//
//   %v = load volatile i16, ptr %p, align 2               Load, of i16, 2 bytes, volatile
//   call void @llvm.memcpy(ptr %p, ptr %q, i64 24, ...)   BlockWrite for %p and BlockRead for %q, 24 bytes each
//   store ptr %p, ptr %q                                  Escape for %p, and Store for %q
#pragma once

#include "irrewrite/ir/accesses.h"
#include "irrewrite/ir/layout.h"

#include <llvm/IR/Operator.h>

// LLVM's MemorySSA has a MemoryUse too, so ours stays out of what `using namespace irrewrite` brings in.
namespace irrewrite::memory {

struct MemoryUse {
  enum class Kind : uint8_t {
    Load,
    Store,
    Atomic,     ///< An atomicrmw, a cmpxchg, or one side of a block operation that is atomic in each element.
    BlockRead,  ///< The source of a memcpy or a memmove.
    BlockWrite, ///< The destination of one, or of a memset.
    Marker,     ///< A lifetime marker or an assumption, which can go when the address does.
    Comparison,
    Difference, ///< A `ptrtoint` that is only subtracted from others, or they from it.
    Escape      ///< Any other use, such as a call's argument or a stored value.
  };

  /// The user must be an instruction.
  MemoryUse(Use &use, const DataLayout &layout) : MemoryUse(use, kindOf(use)) {
    if (kind == Kind::Load)
      describeLoadOrStore(cast<LoadInst>(user()), layout);
    else if (kind == Kind::Store)
      describeLoadOrStore(cast<StoreInst>(user()), layout);
    else if (isAccess(kind))
      describeOtherAccess(layout);
  }

  Use *use;
  Type *type = nullptr; ///< What is accessed. A block operation has no type.
  uint64_t size = 0;    ///< In bytes. It is 0 without `hasSize`.
  Kind kind;
  Align align;
  bool hasSize = false; ///< False for a run-time length, and for a type that is scalable or past the limit.
  bool isVolatile = false;
  bool isAtomic = false; ///< Also true for an atomic Load or Store.

  Instruction &user() const { return userOf(*use); }
  bool isBlock() const { return kind == Kind::BlockRead || kind == Kind::BlockWrite; }
  llvm::MemIntrinsic &block() const { return cast<llvm::MemIntrinsic>(user()); }
  bool isAccess() const { return isAccess(kind); }
  bool writes() const { return writes(*use, kind); }

  /// The load or store that moves `piece` of this side of a block operation.
  MemoryUse asPiece(Piece piece, const DataLayout &layout) const {
    MemoryUse access = *this;
    access.kind = kind == Kind::BlockWrite ? Kind::Store : Kind::Load;
    access.type = piece.type;
    access.size = detail::storeSize(piece.type, layout);
    access.hasSize = true;
    access.align = llvm::commonAlignment(align, piece.offset);
    return access;
  }

  /// The same address, as if it were only computed and passed on.
  MemoryUse asEscape() const { return {*use, Kind::Escape}; }

  // The standard objections. A shape returns them from `WebShape::sink`.

  /// Why the bytes behind this use cannot move to other storage, if they cannot.
  Objection checkMovable(const DataLayout &layout) const {
    if (kind == Kind::Marker || kind == Kind::Comparison)
      return std::nullopt;
    if (!isAccess())
      return "its address escapes to " + escapeRoute();
    if (isVolatile)
      return "an access is volatile";
    if (isAtomic)
      return "an access is atomic";
    if (!hasSize && type)
      return "the size of an access is unknown or too large: " + *detail::checkSplittable(type, layout);
    if (!hasSize)
      return "the size of a block operation is unknown";
    if (size > detail::maxSplitBytes)
      return "the size of a block operation is over the limit of " + std::to_string(detail::maxSplitBytes) + " bytes";
    return std::nullopt;
  }

  /// Why this cannot become plain loads or stores, if it is a block operation that cannot.
  Objection checkExpandable() const {
    if (isa<llvm::AnyMemIntrinsic>(user()) && !detail::asBlockOperation(user()))
      return "an atomic is never split, and this block operation is atomic in each element";
    return std::nullopt;
  }

  // For code that needs less than the whole description, or whose user may be a constant.

  static Kind kindOf(const Use &use) {
    if (isa<LoadInst>(use.getUser()))
      return Kind::Load;
    if (const auto *store = dyn_cast<StoreInst>(use.getUser()))
      return &use == &store->getOperandUse(1) ? Kind::Store : Kind::Escape;
    return kindOfOtherUse(use);
  }

  static bool isAccess(Kind kind) { return kind <= Kind::BlockWrite; }

  /// A difference counts, because the address becomes an integer on the way to it.
  static bool isEscape(Kind kind) { return kind == Kind::Escape || kind == Kind::Difference; }

  static bool writes(const Use &use, Kind kind) {
    return kind == Kind::Store || kind == Kind::BlockWrite || (kind == Kind::Atomic && use.getOperandNo() == 0);
  }

  /// For the address of an access.
  static Align alignmentOf(const Use &address) {
    if (const auto *call = dyn_cast<CallBase>(address.getUser()))
      return call->getParamAlign(address.getOperandNo()).valueOrOne();
    return detail::accessAlign(userOf(address));
  }

private:
  MemoryUse(Use &use, Kind kind) : use(&use), kind(kind) {}

  template <class LoadOrStore> void describeLoadOrStore(const LoadOrStore &access, const DataLayout &layout) {
    align = access.getAlign();
    isVolatile = access.isVolatile();
    isAtomic = access.getOrdering() != llvm::AtomicOrdering::NotAtomic;
    setType(detail::accessedType(access), layout);
  }

  void describeOtherAccess(const DataLayout &layout) {
    align = alignmentOf(*use);
    isVolatile = user().isVolatile();
    isAtomic = kind == Kind::Atomic;
    if (!isa<CallBase>(user()))
      return setType(detail::accessedType(user()), layout);
    std::optional<uint64_t> length = isBlock() ? detail::constantLength(block()) : std::nullopt;
    hasSize = length.has_value();
    size = length.value_or(0);
  }

  void setType(Type *accessed, const DataLayout &layout) {
    type = accessed;
    hasSize = type->isIntegerTy() || !detail::checkSplittable(type, layout);
    size = hasSize ? detail::storeSize(type, layout) : 0;
  }

  static Kind kindOfOtherUse(const Use &use) {
    const auto *user = dyn_cast<Instruction>(use.getUser());
    switch (user ? user->getOpcode() : 0) {
    case Instruction::AtomicRMW:
    case Instruction::AtomicCmpXchg:
      return &use == &user->getOperandUse(0) ? Kind::Atomic : Kind::Escape;
    case Instruction::ICmp:
      return Kind::Comparison;
    case Instruction::PtrToInt:
      return !user->use_empty() && llvm::all_of(user->users(), subtractsAddresses) ? Kind::Difference : Kind::Escape;
    case Instruction::Call:
      return kindOfArgument(use, *user);
    default:
      return Kind::Escape;
    }
  }

  static Kind kindOfArgument(const Use &use, const Instruction &call) {
    if (!isa<llvm::AnyMemIntrinsic>(call))
      return call.isLifetimeStartOrEnd() || isa<llvm::AssumeInst>(call) ? Kind::Marker : Kind::Escape;
    bool isDestination = use.getOperandNo() == 0;
    bool isSource = use.getOperandNo() == 1 && isa<llvm::AnyMemTransferInst>(call);
    if (!isDestination && !isSource)
      return Kind::Escape;
    if (!detail::asBlockOperation(*use.getUser()))
      return Kind::Atomic;
    return isDestination ? Kind::BlockWrite : Kind::BlockRead;
  }

  static bool subtractsAddresses(const llvm::User *user) {
    return llvm::Operator::getOpcode(user) == Instruction::Sub && isa<llvm::PtrToIntOperator>(user->getOperand(0)) &&
           isa<llvm::PtrToIntOperator>(user->getOperand(1));
  }

  std::string escapeRoute() const {
    if (isa<StoreInst>(user()))
      return "memory";
    return isa<CallBase>(user()) ? "a call" : detail::inQuotes(user().getOpcodeName());
  }
};

} // namespace irrewrite::memory

namespace irrewrite::detail {

using memory::MemoryUse;

/// Whether `use` is an address that its user reads from or writes to.
inline bool isAccessedThrough(const Use &use) { return MemoryUse::isAccess(MemoryUse::kindOf(use)); }

/// Why accesses through `address` must keep their form, if they must.
inline Objection checkAddressCanChange(const Value &address) {
  if (address.isSwiftError())
    return "a swifterror address can only be loaded from and stored to as it is";
  return std::nullopt;
}

} // namespace irrewrite::detail

// What each opcode takes and gives. The rule language's parser, its type inference and its validity check all read
// this one table.
#pragma once

#include "irrewrite/support/llvm.h"

#include <array>

namespace irrewrite {

struct Flag {
  enum : unsigned {
    NoUnsignedWrap = 1,
    NoSignedWrap = 2,
    Exact = 4,
    Disjoint = 8,
    NonNegative = 16,
    SameSign = 32,
    InBounds = 64,
    Volatile = 128,
    Atomic = 256,
    NoNaNs = 1 << 9,
    NoInfs = 1 << 10,
    NoSignedZeros = 1 << 11,
    Reciprocal = 1 << 12,
    Contract = 1 << 13,
    Approximate = 1 << 14,
    Reassociate = 1 << 15,
    Fast = 127 << 9,
    /// An instruction that has one of these matches only a pattern that asks for it.
    OfMemory = Volatile | Atomic
  };
};

} // namespace irrewrite

namespace irrewrite::detail {

/// What the type of one operand, or of the result, has to be.
struct TypeRule {
  enum class Class : uint8_t {
    Any,
    FirstClass, ///< Not a token or metadata.
    Integer,
    Integers, ///< An integer, or a vector of them. The next two are alike.
    Floats,
    IntegersOrPointers,
    Pointer,
    Vector,
    FixedVector,
    Condition, ///< An i1, or one for each lane of the result.
    Storable
  };
  /// How the type follows from another one of the instruction.
  enum class Tie : uint8_t { None, LikeResult, LikeFirst, LaneOfFirst, FieldOfFirst, BitPerLane, Shuffled, Void };

  Class of = Class::Any;
  Tie tie = Tie::None;
  unsigned usualBits = 0; ///< If nothing else gives the type, it is an integer of this width.
};

struct OpcodeInfo {
  /// What an instruction has beside its flags and operands. `None` is for opcodes that no rule can match or build.
  enum class Form : uint8_t { None, Plain, Cast, Compare, Shuffle, Path, Address, Access, Call };

  Form form = Form::None;
  unsigned flags = 0; ///< Those that mean something on it.
  TypeRule result = {};
  unsigned operandCount = 0; ///< For a call, the callee decides.
  std::array<TypeRule, 3> operandRules = {};

  ArrayRef<TypeRule> operands() const { return {operandRules.data(), operandCount}; }
};

constexpr OpcodeInfo describeOpcode(unsigned opcode) {
  using Form = OpcodeInfo::Form;
  using Class = TypeRule::Class;
  using Tie = TypeRule::Tie;
  constexpr TypeRule any;
  constexpr TypeRule likeFirst{Class::FirstClass, Tie::LikeFirst};
  constexpr TypeRule likeResult{Class::Any, Tie::LikeResult};
  constexpr TypeRule floats{Class::Floats};
  constexpr TypeRule pointer{Class::Pointer};
  constexpr TypeRule storable{Class::Storable};
  constexpr TypeRule lane{Class::Any, Tie::LaneOfFirst};
  constexpr TypeRule laneNumber{Class::Integer, Tie::None, 32};
  constexpr TypeRule field{Class::FirstClass, Tie::FieldOfFirst};
  constexpr TypeRule truth{Class::Any, Tie::BitPerLane};
  constexpr unsigned wraps = Flag::NoUnsignedWrap | Flag::NoSignedWrap;
  auto onIntegers = [&](unsigned flags) {
    return OpcodeInfo{Form::Plain, flags, likeFirst, 2, {TypeRule{Class::Integers}, likeResult}};
  };

  switch (opcode) {
  case 0: // The rule language's `%r = %x`.
    return {Form::None, 0, likeFirst, 1};
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl:
    return onIntegers(wraps);
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::LShr:
  case Instruction::AShr:
    return onIntegers(Flag::Exact);
  case Instruction::Or:
    return onIntegers(Flag::Disjoint);
  case Instruction::URem:
  case Instruction::SRem:
  case Instruction::And:
  case Instruction::Xor:
    return onIntegers(0);
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
  case Instruction::FDiv:
  case Instruction::FRem:
    return {Form::Plain, Flag::Fast, likeFirst, 2, {floats, likeResult}};
  case Instruction::FNeg:
    return {Form::Plain, Flag::Fast, likeFirst, 1, {floats}};
  case Instruction::Freeze:
    return {Form::Plain, 0, likeFirst, 1};
  case Instruction::Select:
    return {Form::Plain,
            Flag::Fast,
            {Class::FirstClass},
            3,
            {TypeRule{Class::Condition, Tie::None, 1}, likeResult, likeResult}};
  case Instruction::ICmp:
    return {Form::Compare, Flag::SameSign, truth, 2, {TypeRule{Class::IntegersOrPointers}, likeFirst}};
  case Instruction::FCmp:
    return {Form::Compare, Flag::Fast, truth, 2, {floats, likeFirst}};
  case Instruction::Trunc:
    return {Form::Cast, wraps, any, 1};
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return {Form::Cast, Flag::NonNegative, any, 1};
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return {Form::Cast, Flag::Fast, any, 1, {floats}};
  case Instruction::ExtractElement:
    return {Form::Plain, 0, lane, 2, {TypeRule{Class::Vector}, laneNumber}};
  case Instruction::InsertElement:
    return {Form::Plain, 0, likeFirst, 3, {TypeRule{Class::Vector}, lane, laneNumber}};
  case Instruction::ShuffleVector:
    return {Form::Shuffle, 0, {Class::Any, Tie::Shuffled}, 2, {TypeRule{Class::FixedVector}, likeFirst}};
  case Instruction::ExtractValue:
    return {Form::Path, 0, field, 1};
  case Instruction::InsertValue:
    return {Form::Path, 0, likeFirst, 2, {any, field}};
  case Instruction::GetElementPtr:
    return {Form::Address, Flag::InBounds, likeFirst, 2, {pointer, TypeRule{Class::Integer, Tie::None, 64}}};
  case Instruction::Load:
    return {Form::Access, Flag::OfMemory, storable, 1, {pointer}};
  case Instruction::Store:
    return {Form::Access, Flag::OfMemory, {Class::Any, Tie::Void}, 2, {storable, pointer}};
  case Instruction::AtomicRMW:
    return {Form::Access, Flag::Volatile, storable, 2, {pointer, likeResult}};
  case Instruction::Call:
    return {Form::Call, Flag::Fast};
  default:
    if (opcode >= Instruction::CastOpsBegin && opcode < Instruction::CastOpsEnd)
      return {Form::Cast, 0, any, 1};
    return {};
  }
}

inline constexpr auto opcodeTable = [] {
  std::array<OpcodeInfo, Instruction::OtherOpsEnd> table;
  for (unsigned opcode = 0; opcode < table.size(); ++opcode)
    table[opcode] = describeOpcode(opcode);
  return table;
}();

inline unsigned flagsFor(unsigned opcode) { return opcodeTable[opcode].flags; }
inline bool isFloatOpcode(unsigned opcode) { return opcodeTable[opcode].operandRules[0].of == TypeRule::Class::Floats; }
inline bool isAccessOpcode(unsigned opcode) { return opcodeTable[opcode].form == OpcodeInfo::Form::Access; }

} // namespace irrewrite::detail

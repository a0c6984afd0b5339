#include "interpreter.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include <stdexcept>

namespace irrewrite::test {
namespace {

void require(bool condition, const char *otherwise) {
  if (!condition)
    throw std::runtime_error(otherwise);
}

uint64_t defined(const Lanes &value) {
  require(!value[0].isPoison, "poison where a defined value is needed");
  return value[0].bits.getLimitedValue();
}

size_t laneCount(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  if (auto *array = dyn_cast<ArrayType>(type))
    return array->getNumElements() * laneCount(array->getElementType());
  size_t count = type->isStructTy() ? 0 : 1;
  for (Type *field : type->subtypes())
    count += laneCount(field);
  return count;
}

std::ptrdiff_t firstLaneAt(Type *type, ArrayRef<unsigned> path) {
  size_t first = 0;
  for (unsigned index : path) {
    for (unsigned earlier = 0; earlier < index; ++earlier)
      first += laneCount(llvm::ExtractValueInst::getIndexedType(type, earlier));
    type = llvm::ExtractValueInst::getIndexedType(type, index);
  }
  return static_cast<std::ptrdiff_t>(first);
}

Lane divide(const Instruction &operation, const Lane &left, const Lane &right) {
  const APInt &a = left.bits;
  const APInt &b = right.bits;
  unsigned opcode = operation.getOpcode();
  bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  require(!right.isPoison && !b.isZero(), "division by zero");
  require(!isSigned || !b.isAllOnes() || (!left.isPoison && !a.isMinSignedValue()), "division overflows");
  APInt rest = isSigned ? a.srem(b) : a.urem(b);
  if (opcode == Instruction::SRem || opcode == Instruction::URem)
    return {rest, left.isPoison};
  return {isSigned ? a.sdiv(b) : a.udiv(b), left.isPoison || (operation.isExact() && !rest.isZero())};
}

Lane compute(const Instruction &operation, const Lane &left, const Lane &right) {
  if (operation.isIntDivRem())
    return divide(operation, left, right);
  const APInt &a = left.bits;
  const APInt &b = right.bits;
  bool isPoison = left.isPoison || right.isPoison || (operation.isShift() && b.uge(b.getBitWidth()));
  using Checked = APInt (APInt::*)(const APInt &, bool &) const;
  auto wrapping = [&](Checked asSigned, Checked asUnsigned) {
    bool signedWrap = false;
    bool unsignedWrap = false;
    std::ignore = (a.*asSigned)(b, signedWrap);
    APInt result = (a.*asUnsigned)(b, unsignedWrap);
    return Lane{result, isPoison || (signedWrap && operation.hasNoSignedWrap()) ||
                            (unsignedWrap && operation.hasNoUnsignedWrap())};
  };
  auto shifted = [&](const APInt &result) {
    return Lane{result, isPoison || (operation.isExact() && result.shl(b) != a)};
  };
  switch (operation.getOpcode()) {
  case Instruction::Add:
    return wrapping(&APInt::sadd_ov, &APInt::uadd_ov);
  case Instruction::Sub:
    return wrapping(&APInt::ssub_ov, &APInt::usub_ov);
  case Instruction::Mul:
    return wrapping(&APInt::smul_ov, &APInt::umul_ov);
  case Instruction::Shl:
    return wrapping(&APInt::sshl_ov, &APInt::ushl_ov);
  case Instruction::LShr:
    return shifted(a.lshr(b));
  case Instruction::AShr:
    return shifted(a.ashr(b));
  case Instruction::And:
    return {a & b, isPoison};
  case Instruction::Or:
    return {a | b, isPoison};
  case Instruction::Xor:
    return {a ^ b, isPoison};
  default:
    return {APInt(1, llvm::ICmpInst::compare(a, b, cast<llvm::ICmpInst>(operation).getPredicate())), isPoison};
  }
}

} // namespace

Interpreter::Interpreter(const Module &module) : module(module), layout(module.getDataLayout()) {
  for (const GlobalVariable &global : module.globals())
    addresses[&global] = allocate(layout.getTypeAllocSize(global.getValueType()), layout.getPreferredAlign(&global));
  for (const GlobalVariable &global : module.globals())
    if (global.hasInitializer() && global.getInitializer()->isNullValue())
      llvm::for_each(objects.at(addresses[&global]), [](Byte &byte) { byte = {0}; });
    else if (global.hasInitializer())
      store(global.getValueType(), addresses[&global], valueOf(global.getInitializer(), Frame()));
}

uint64_t Interpreter::allocate(uint64_t size, Align align) {
  // Aligned as asked and no better, so that a claim of more shows.
  uint64_t address = llvm::alignTo(nextAddress + 64, 2 * align.value()) + align.value();
  nextAddress = address + size;
  objects[address].resize(size);
  return address;
}

Byte &Interpreter::byteAt(uint64_t address) {
  auto after = objects.upper_bound(address);
  require(after != objects.begin(), "an access outside all objects");
  auto &[start, bytes] = *std::prev(after);
  require(address - start < bytes.size(), "an access outside all objects");
  return bytes[address - start];
}

uint64_t Interpreter::checkedAddress(const Lanes &pointer, Align align) const {
  require(defined(pointer) % align.value() == 0, "a misaligned access");
  return defined(pointer);
}

void Interpreter::forEachLeaf(Type *type, uint64_t address, function_ref<void(Type *, uint64_t)> visit) const {
  if (auto *record = dyn_cast<StructType>(type)) {
    for (unsigned i = 0; i < record->getNumElements(); ++i)
      forEachLeaf(record->getElementType(i), address + layout.getStructLayout(record)->getElementOffset(i), visit);
  } else if (auto *array = dyn_cast<ArrayType>(type)) {
    for (uint64_t i = 0; i < array->getNumElements(); ++i)
      forEachLeaf(array->getElementType(), address + i * layout.getTypeAllocSize(array->getElementType()), visit);
  } else {
    visit(type, address);
  }
}

Lanes Interpreter::filled(Type *type, bool isPoison) const {
  Lanes value;
  forEachLeaf(type, 0, [&](Type *leaf, uint64_t) {
    value.insert(value.end(), laneCount(leaf), {APInt(layout.getTypeSizeInBits(leaf->getScalarType()), 0), isPoison});
  });
  return value;
}

/// Cuts `value`, as one zero-extended or truncated integer, into `count` lanes. Poison taints what it overlaps.
Lanes Interpreter::reinterpret(const Lanes &value, unsigned laneBits, size_t count) const {
  unsigned oldBits = value[0].bits.getBitWidth();
  APInt bits(std::max(oldBits * value.size(), laneBits * count), 0);
  APInt poison = bits;
  for (size_t i = 0; i < value.size(); ++i) {
    unsigned at = oldBits * (layout.isBigEndian() ? value.size() - 1 - i : i);
    bits.insertBits(value[i].bits, at);
    if (value[i].isPoison)
      poison.setBits(at, at + oldBits);
  }
  Lanes result;
  for (size_t i = 0; i < count; ++i) {
    unsigned at = laneBits * (layout.isBigEndian() ? count - 1 - i : i);
    result.push_back({bits.extractBits(laneBits, at), !poison.extractBits(laneBits, at).isZero()});
  }
  return result;
}

Lanes Interpreter::load(Type *type, uint64_t address) {
  Lanes value;
  forEachLeaf(type, address, [&](Type *leaf, uint64_t at) {
    Lanes bytes;
    for (uint64_t i = 0; i < layout.getTypeStoreSize(leaf); ++i)
      bytes.push_back({APInt(8, byteAt(at + i).value), byteAt(at + i).isPoison});
    llvm::append_range(value, reinterpret(bytes, layout.getTypeSizeInBits(leaf->getScalarType()), laneCount(leaf)));
  });
  return value;
}

void Interpreter::store(Type *type, uint64_t address, const Lanes &value) {
  auto next = value.begin();
  forEachLeaf(type, address, [&](Type *leaf, uint64_t at) {
    auto first = std::exchange(next, next + static_cast<std::ptrdiff_t>(laneCount(leaf)));
    for (const Lane &byte : reinterpret({first, next}, 8, layout.getTypeStoreSize(leaf)))
      byteAt(at++) = {static_cast<uint8_t>(byte.bits.getZExtValue()), byte.isPoison};
  });
}

Lanes Interpreter::valueOf(const Value *value, const Frame &frame) {
  const auto *constant = dyn_cast<Constant>(value);
  if (!constant)
    return frame.lookup(value);
  Type *type = value->getType();
  if (isa<llvm::UndefValue>(constant) || constant->isNullValue())
    return filled(type, isa<PoisonValue>(constant));
  if (isa<llvm::GlobalValue>(constant))
    return {{APInt(layout.getTypeSizeInBits(type), addresses.lookup(constant))}};
  if (isa<llvm::ConstantExpr>(constant))
    return evaluate(*constant, frame);
  if (type->isIntegerTy())
    return {{cast<ConstantInt>(constant)->getValue()}};
  if (type->isFloatingPointTy())
    return {{cast<llvm::ConstantFP>(constant)->getValueAPF().bitcastToAPInt()}};
  Lanes lanes;
  for (unsigned i = 0; const Constant *element = constant->getAggregateElement(i); ++i)
    llvm::append_range(lanes, valueOf(element, frame));
  return lanes;
}

Lanes Interpreter::evaluateGep(const llvm::User &gep, const std::vector<Lanes> &operands) const {
  Lane address = operands[0][0];
  unsigned width = layout.getIndexTypeSizeInBits(gep.getType());
  APInt offset(width, 0);
  auto step = llvm::gep_type_begin(gep);
  Type *outer = nullptr;
  // With `inbounds`, each index on the way must leave the address in the object.
  uint64_t start = address.bits.getLimitedValue();
  auto isOutside = [&] {
    auto after = objects.upper_bound(start);
    uint64_t first = after == objects.begin() ? 0 : std::prev(after)->first;
    uint64_t size = after == objects.begin() ? 0 : std::prev(after)->second.size();
    return start - first > size || (address.bits.trunc(width) + offset).getLimitedValue() - first > size;
  };
  for (const Lanes &index : llvm::drop_begin(operands)) {
    address.isPoison |= index[0].isPoison;
    if (StructType *record = step.getStructTypeOrNull())
      offset += layout.getStructLayout(record)->getElementOffset(defined(index));
    else
      offset += index[0].bits.sextOrTrunc(width) * layout.getTypeAllocSize(step.getIndexedType()).getFixedValue();
    bool isOwnArray = &index - operands.data() == 2 && isa<AllocaInst, GlobalVariable>(gep.getOperand(0));
    if (checksIndices && outer && !outer->isStructTy() && !(isOwnArray && outer->isArrayTy()))
      address.isPoison |= index[0].bits.uge(outer->isArrayTy() ? outer->getArrayNumElements() : laneCount(outer));
    address.isPoison |= cast<llvm::GEPOperator>(gep).isInBounds() && !offset.isZero() && isOutside();
    outer = step.getIndexedType();
    ++step;
  }
  address.bits.insertBits(address.bits.trunc(width) + offset, 0);
  return {address};
}

/// LLVM's own folder evaluates intrinsics, one lane at a time.
Lanes Interpreter::foldIntrinsic(const CallBase &site, const std::vector<Lanes> &operands) {
  Lanes result = filled(site.getType(), /*isPoison=*/true);
  SmallVector<Constant *, 4> arguments;
  for (unsigned i = 0; i < site.arg_size(); ++i) {
    SmallVector<Constant *, 4> lanes;
    for (const Lane &lane : operands[i])
      lanes.push_back(llvm::ConstantExpr::getBitCast(ConstantInt::get(site.getContext(), lane.bits),
                                                     site.getArgOperand(i)->getType()->getScalarType()));
    arguments.push_back(site.getArgOperand(i)->getType()->isVectorTy() ? llvm::ConstantVector::get(lanes) : lanes[0]);
  }
  Constant *folded = llvm::ConstantFoldCall(&site, site.getCalledFunction(), arguments);
  require(folded != nullptr, "an intrinsic that LLVM cannot fold");
  result = valueOf(folded, Frame());
  for (unsigned i = 0; i < site.arg_size(); ++i)
    for (size_t lane = 0; lane < result.size(); ++lane)
      result[lane].isPoison |= operands[i][lane % operands[i].size()].isPoison;
  return result;
}

Lanes Interpreter::evaluateCall(const CallBase &site, const std::vector<Lanes> &operands) {
  const Function &callee = *site.getCalledFunction();
  if (const auto *block = dyn_cast<llvm::MemIntrinsic>(&site)) {
    std::vector<Byte> bytes(defined(operands[2]));
    const auto *copy = dyn_cast<llvm::MemTransferInst>(block);
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = copy ? byteAt(checkedAddress(operands[1], copy->getSourceAlign().valueOrOne()) + i)
                      : Byte{static_cast<uint8_t>(operands[1][0].bits.getZExtValue()), operands[1][0].isPoison};
    for (size_t i = 0; i < bytes.size(); ++i)
      byteAt(checkedAddress(operands[0], block->getDestAlign().valueOrOne()) + i) = bytes[i];
    return {};
  }
  if (auto external = externals.find(callee.getName().str()); external != externals.end())
    return external->second(operands);
  if (callee.isIntrinsic())
    return site.getType()->isVoidTy() ? Lanes() : foldIntrinsic(site, operands);
  require(!callee.isDeclaration(), "a call of an unknown function");
  return call(callee, operands);
}

Lanes Interpreter::evaluate(const llvm::User &operation, const Frame &frame) {
  std::vector<Lanes> in;
  for (const Value *operand : operation.operands())
    if (!isa<BasicBlock>(operand) && !operand->getType()->isMetadataTy())
      in.push_back(valueOf(operand, frame));
  Type *type = operation.getType();
  Lanes out = type->isVoidTy() ? Lanes() : filled(type, /*isPoison=*/true);
  auto eachLane = [&](auto lane) {
    for (size_t i = 0; i < out.size(); ++i)
      out[i] = lane(i, out[i].bits.getBitWidth());
    return out;
  };
  auto isIndex = [&](const Lanes &index) { return !index[0].isPoison && index[0].bits.ult(in[0].size()); };

  switch (llvm::Operator::getOpcode(&operation)) {
  case Instruction::Alloca: {
    const auto &slot = cast<AllocaInst>(operation);
    uint64_t size = layout.getTypeAllocSize(slot.getAllocatedType()) * defined(in[0]);
    return {{APInt(out[0].bits.getBitWidth(), allocate(size, slot.getAlign()))}};
  }
  case Instruction::Load:
    return load(type, checkedAddress(in[0], cast<LoadInst>(operation).getAlign()));
  case Instruction::Store:
    store(operation.getOperand(0)->getType(), checkedAddress(in[1], cast<StoreInst>(operation).getAlign()), in[0]);
    return {};
  case Instruction::GetElementPtr:
    return evaluateGep(operation, in);
  case Instruction::Call:
  case Instruction::Invoke:
    return evaluateCall(cast<CallBase>(operation), in);
  case Instruction::BitCast:
    return reinterpret(in[0], out[0].bits.getBitWidth(), out.size());
  case Instruction::SExt:
    return eachLane([&](size_t i, unsigned bits) { return Lane{in[0][i].bits.sext(bits), in[0][i].isPoison}; });
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
  case Instruction::AddrSpaceCast:
    return eachLane([&](size_t i, unsigned bits) { return Lane{in[0][i].bits.zextOrTrunc(bits), in[0][i].isPoison}; });
  case Instruction::Freeze:
    return eachLane(
        [&](size_t i, unsigned bits) { return in[0][i].isPoison ? Lane{APInt::getAllOnes(bits)} : in[0][i]; });
  case Instruction::Select:
    return eachLane([&](size_t i, unsigned) {
      const Lane &condition = in[0][i % in[0].size()];
      return condition.isPoison ? out[i] : in[condition.bits.isOne() ? 1 : 2][i];
    });
  case Instruction::ExtractElement:
    return isIndex(in[1]) ? Lanes{in[0][defined(in[1])]} : out;
  case Instruction::InsertElement:
    return eachLane([&](size_t i, unsigned) {
      return !isIndex(in[2]) ? out[i] : i == defined(in[2]) ? in[1][0] : in[0][i];
    });
  case Instruction::ShuffleVector:
    llvm::append_range(in[0], in[1]);
    return eachLane([&](size_t i, unsigned) {
      int from = cast<llvm::ShuffleVectorInst>(operation).getMaskValue(i);
      return from < 0 ? out[i] : in[0][from];
    });
  case Instruction::ExtractValue: {
    std::ptrdiff_t first =
        firstLaneAt(operation.getOperand(0)->getType(), cast<llvm::ExtractValueInst>(operation).getIndices());
    return eachLane([&](size_t i, unsigned) { return in[0][first + i]; });
  }
  case Instruction::InsertValue:
    llvm::copy(in[1], in[0].begin() + firstLaneAt(type, cast<llvm::InsertValueInst>(operation).getIndices()));
    return in[0];
  default:
    require(isa<llvm::BinaryOperator, llvm::ICmpInst>(operation) && !type->isFPOrFPVectorTy(), "an unknown operation");
    return eachLane([&](size_t i, unsigned) { return compute(cast<Instruction>(operation), in[0][i], in[1][i]); });
  }
}

Lanes Interpreter::call(const Function &function, const std::vector<Lanes> &arguments) {
  Frame frame;
  for (const Argument &argument : function.args())
    frame[&argument] = arguments.at(argument.getArgNo());
  for (const BasicBlock *block = &function.front(), *from = nullptr;;) {
    std::vector<std::pair<const Value *, Lanes>> merged;
    for (const PHINode &phi : block->phis())
      merged.emplace_back(&phi, valueOf(phi.getIncomingValueForBlock(from), frame));
    for (auto &[phi, value] : merged)
      frame[phi] = std::move(value);
    for (const Instruction &instruction : *block) {
      require(++steps < 10'000'000, "the program does not end");
      if (isa<PHINode>(instruction) || (instruction.isTerminator() && !isa<llvm::InvokeInst>(instruction)))
        continue;
      Lanes result = evaluate(instruction, frame);
      frame[&instruction] = std::move(result);
    }

    const Instruction &end = block->back();
    if (isa<llvm::ReturnInst>(end))
      return end.getNumOperands() ? valueOf(end.getOperand(0), frame) : Lanes();
    require(end.getNumSuccessors() != 0, "unreachable code was reached");
    from = std::exchange(block, end.getSuccessor(0));
    if (const auto *choice = dyn_cast<llvm::SwitchInst>(&end)) {
      uint64_t chosen = defined(valueOf(choice->getCondition(), frame));
      for (const auto &arm : choice->cases())
        if (arm.getCaseValue()->equalsInt(chosen))
          block = arm.getCaseSuccessor();
    } else if (!isa<CallBase>(end) && end.getNumSuccessors() == 2 && !defined(valueOf(end.getOperand(0), frame))) {
      block = end.getSuccessor(1);
    }
  }
}

} // namespace irrewrite::test

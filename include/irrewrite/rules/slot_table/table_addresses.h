// The representation of slot-table: each address is one in the table.
#pragma once

#include "irrewrite/memory/access.h"
#include "irrewrite/rewrite/rebuild.h"
#include "irrewrite/rules/slot_table/lookup_tables.h"
#include "irrewrite/rules/slot_table/manifest.h"
#include "irrewrite/rules/slot_table/origins.h"

namespace irrewrite::detail::slot_table {

/// `offset` bytes into a symbol, or past what a merge or a lookup gave.
struct SlotAddress {
  Value *origin;
  Value *inTable; ///< Null for a symbol.
  int64_t offset;
};

/// Neighbouring words of a symbol need not be neighbours in the table. So a merge holds one table address for each
/// offset that is loaded at after it. Nearly always that is just 0, but here the new select has two:
///
///   %p = select i1 %c, ptr @a, ptr @b       %p = select i1 %c, [2 x ptr] [&a0, &a8], [2 x ptr] [&b0, &b8]
///   load ptr, ptr %p                   =>   load ptr, ptr (extractvalue %p, 0)
///   load ptr, ptr (gep i8, %p, 8)           load ptr, ptr (extractvalue %p, 1)
class TableAddresses final : public BasicRepresentation<SlotAddress> {
public:
  TableAddresses(const LookupTables &tables, const Manifest &manifest, const OriginTracer &loaded, Value *base,
                 SlotTableOptions::LoadAs loadAs)
      : tables(tables), manifest(manifest), loaded(loaded), base(base), loadAs(loadAs) {}

  Type *type(Instruction &merge) override {
    size_t count = loaded.offsetsAfter(merge).size();
    if (count == 0)
      return nullptr;
    return count == 1 ? base->getType() : ArrayType::get(base->getType(), count);
  }

  SlotAddress enter(Value &source, Rewriter &rewriter) override {
    if (tables.givesIndex(source)) {
      Value *index = Access(cast<LoadInst>(source)).load(rewriter.layout().getIntPtrType(source.getType()), rewriter);
      rewriter.eraseIfDead(&source);
      return {&source, entryAt(index, rewriter), 0};
    }
    GepChain chain = resolveSource(source, rewriter.layout());
    return {chain.base, nullptr, chain.offset.constant};
  }

  SlotAddress step(Instruction &member, ArrayRef<SlotAddress> operands, Rewriter &rewriter) override {
    LinearOffset offset{offsetBits(member, rewriter.layout()), operands[0].offset, {}};
    addMember(offset, member, rewriter.layout());
    return {operands[0].origin, operands[0].inTable, offset.constant};
  }

  Value *toMerge(const SlotAddress &address, Instruction &merge, Rewriter &rewriter) override {
    ArrayRef<int64_t> offsets = loaded.offsetsAfter(merge);
    if (offsets.size() == 1)
      return wordAt(address, offsets[0], rewriter);
    Value *all = PoisonValue::get(type(merge));
    for (unsigned i = 0; i < offsets.size(); ++i)
      all = rewriter.builder().CreateInsertValue(all, wordAt(address, offsets[i], rewriter), i);
    return all;
  }

  SlotAddress fromMerge(Value *merged, Instruction &merge) override { return {&merge, merged, 0}; }

  SinkOutcome leave(const WebNode &sink, ArrayRef<SlotAddress> operands, Rewriter &rewriter) override {
    auto *old = dyn_cast<LoadInst>(sink.instruction);
    if (!old)
      return SinkOutcome::keep();
    IntegerType *word = rewriter.layout().getIntPtrType(old->getContext());
    Access access =
        Access(*old).at(wordAt(operands[0], 0, rewriter), std::min(old->getAlign(), Align(word->getBitWidth() / 8)));
    LoadInst *load = access.load(loadAs == SlotTableOptions::LoadAs::Word ? word : old->getType(), rewriter);
    copyValueMetadata(*old, *load);
    // Names come from the slots, and differ from one compilation to the next.
    rewriter.modify(*old).setName("");
    return SinkOutcome::replaceWith(reinterpret(load, old->getType(), rewriter));
  }

  Value *restore(Value &old, const SlotAddress & /*address*/, Rewriter & /*rewriter*/) override { return &old; }

private:
  Value *entryAt(Value *index, Rewriter &rewriter) const {
    return isZero(index)
               ? base
               : rewriter.builder().CreateInBoundsGEP(rewriter.layout().getIntPtrType(base->getContext()), base, index);
  }

  Value *wordAt(const SlotAddress &address, int64_t further, Rewriter &rewriter) const {
    int64_t offset = LinearOffset{64, address.offset, {}}.plus(further).constant;
    if (!address.inTable)
      return entryAt(rewriter.builder().getInt64(manifest.indexOf(*address.origin, offset)), rewriter);
    if (address.inTable->getType()->isPointerTy())
      return address.inTable;
    ArrayRef<int64_t> offsets = loaded.offsetsAfter(*address.origin);
    // Only a merge that has nothing but poison in it can lack an offset.
    const int64_t *found = llvm::find(offsets, offset);
    if (found == offsets.end())
      return PoisonValue::get(base->getType());
    return rewriter.builder().CreateExtractValue(address.inTable, found - offsets.begin());
  }

  const LookupTables &tables;
  const Manifest &manifest;
  const OriginTracer &loaded;
  Value *base;
  SlotTableOptions::LoadAs loadAs;
};

/// What a lookup table holds in place of its addresses.
inline Constant *indicesFor(GlobalVariable &table, const LookupTables &tables, const Manifest &manifest,
                            const DataLayout &layout) {
  // As wide as the addresses were, so every GEP into the table stays right.
  Type *index = layout.getIntPtrType(table.getValueType()->getArrayElementType());
  std::vector<Constant *> indices;
  for (const GepChain &element : tables.wordsOf(table))
    indices.push_back(
        ConstantInt::get(index, element.base ? manifest.indexOf(*element.base, element.offset.constant) : 0));
  return llvm::ConstantArray::get(ArrayType::get(index, indices.size()), indices);
}

} // namespace irrewrite::detail::slot_table

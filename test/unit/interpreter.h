// A slow, plain interpreter for tests. Unlike lli it sees poison, follows any data layout, and stops at undefined
// behaviour such as a misaligned or stray access.
#pragma once

#include <irrewrite/support/llvm.h>

#include <functional>
#include <map>

namespace irrewrite::test {

using namespace detail;

struct Lane {
  APInt bits;
  bool isPoison = false;
};

/// The scalars of a value, in order, however its type nests them.
using Lanes = std::vector<Lane>;

struct Byte {
  uint8_t value = 0xC3;
  bool isPoison = false;
};

class Interpreter {
public:
  explicit Interpreter(const Module &module);

  /// Throws std::runtime_error at undefined behaviour.
  Lanes call(const Function &function, const std::vector<Lanes> &arguments = {});

  uint64_t addressOf(StringRef global) const { return addresses.lookup(module.getNamedValue(global)); }
  std::vector<Byte> &bytesOf(StringRef global) { return objects.at(addressOf(global)); }
  Lanes load(Type *type, uint64_t address);
  void store(Type *type, uint64_t address, const Lanes &value);

  /// Logical addressing: an index outside its array makes the address poison, unless that array is the outermost.
  bool checksIndices = false;

  /// Stand-ins for declared functions.
  std::map<std::string, std::function<Lanes(const std::vector<Lanes> &)>> externals;

private:
  using Frame = DenseMap<const Value *, Lanes>;

  uint64_t allocate(uint64_t size, Align align);
  Byte &byteAt(uint64_t address);
  uint64_t checkedAddress(const Lanes &pointer, Align align) const;
  void forEachLeaf(Type *type, uint64_t address, function_ref<void(Type *, uint64_t)> visit) const;
  Lanes filled(Type *type, bool isPoison) const;
  Lanes valueOf(const Value *value, const Frame &frame);
  Lanes evaluate(const llvm::User &operation, const Frame &frame);
  Lanes evaluateGep(const llvm::User &gep, const std::vector<Lanes> &operands) const;
  Lanes evaluateCall(const CallBase &site, const std::vector<Lanes> &operands);
  Lanes foldIntrinsic(const CallBase &site, const std::vector<Lanes> &operands);
  Lanes reinterpret(const Lanes &value, unsigned laneBits, size_t count) const;

  const Module &module;
  const DataLayout &layout;
  std::map<uint64_t, std::vector<Byte>> objects;
  DenseMap<const Value *, uint64_t> addresses;
  uint64_t nextAddress = 4096;
  uint64_t steps = 0;
};

} // namespace irrewrite::test

// Random programs that pun objects of random types: GEP chains in every spelling, merged pointers, accesses of any
// width at constant and run-time offsets, block operations and callees. At the end all bytes are copied to @out.
#pragma once

#include "random_types.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

namespace irrewrite::test {

class ObjectProgram : Writer {
public:
  enum Kind { Private, Global, Exported };

  explicit ObjectProgram(unsigned seed)
      : Writer(seed), layout(random.pick({"e-i64:64", "E-i64:64", "e-p:32:32-i64:64"})) {}

  /// Whether addresses are also passed to a function and merged across objects, and block operations have run-time
  /// lengths.
  bool isFreeForm = false;

  void addObject(const std::string &name, Kind kind) {
    llvm::LLVMContext context;
    Module module("", context);
    Object object{name, kind, "", 0};
    while (object.size < 16 || object.size > 200) {
      std::string element =
          randomType(random, 2, {"i8", "i16", "i32", "i32", "i64", "float", "float", "half", "double"});
      object.type = random.oneIn(4) ? element : llvm::formatv("[{0} x {1}]", 1 + random.below(8), element).str();
      llvm::SMDiagnostic problem;
      object.size = DataLayout(layout).getTypeAllocSize(llvm::parseType(object.type, problem, module));
    }
    objects.push_back(object);
  }

  std::string write() {
    text = "target datalayout = \"" + layout + "\"\n@in = global " + random.bytes(256) +
           ", align 16\n@out = global [2048 x i8] zeroinitializer, align 16\n";
    for (const Object &object : objects)
      if (object.kind != Private)
        line("{0} = {1} global {2} zeroinitializer, align 8", object.name, object.kind == Global ? "internal" : "",
             object.type);
    text += R"(declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
define internal void @swap(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i32 2
  %first = load i16, ptr %p, align 1
  %second = load i16, ptr %q, align 1
  store i16 %second, ptr %p, align 1
  store i16 %first, ptr %q, align 1
  ret void
}
define void @main() {
)";
    controlFlow([&] { start(); }, [&] { statement(); }, [&] { end(); });
    return text + "}\n";
  }

private:
  struct Object {
    std::string name;
    Kind kind;
    std::string type;
    uint64_t size;
  };

  /// Each object has a pointer variable, which becomes phis. It is aligned to `cursorAlign`, with 8 bytes of room.
  static std::string cursorOf(const Object &object) { return "%var." + object.name.substr(1); }

  void start() {
    cursorAlign = 1U << random.below(4);
    for (const Object &object : objects) {
      if (object.kind == Private)
        line("{0} = alloca {1}, align 8", object.name, object.type);
      line("{0} = alloca ptr\n  store ptr {1}, ptr {0}", cursorOf(object), object.name);
      line("call void @llvm.memcpy.p0.p0.i32(ptr align 8 {0}, ptr align 8 @in, i32 {1}, i1 false)", object.name,
           object.size);
    }
  }

  void end() {
    for (size_t i = 0; i < objects.size(); ++i)
      line("call void @llvm.memcpy.p0.p0.i32(ptr align 8 {0}, ptr align 8 {1}, i32 {2}, i1 false)",
           value("getelementptr i8, ptr @out, i32 {0}", 1024 + 256 * i), objects[i].name, objects[i].size);
    line("ret void");
  }

  /// One link of a chain, in a random spelling.
  std::string step(const std::string &from, uint64_t stride, const std::string &index) {
    std::string flags = random.oneIn(4) ? "" : "inbounds ";
    switch (random.below(5)) {
    case 0:
      return value("getelementptr {0}i8, ptr {1}, i32 {2}", flags, from,
                   index[0] == '%' ? value("mul nsw i32 {0}, {1}", index, stride)
                                   : std::to_string(std::stoi(index) * static_cast<int>(stride)));
    case 1:
      return value("getelementptr {0}[7 x [{1} x i8]], ptr {2}, i32 0, i32 {3}", flags, stride, from, index);
    case 2:
      if (stride % 4 == 0)
        return value("getelementptr {0}[{1} x i32], ptr {2}, i64 {3}", flags, stride / 4, from,
                     value("sext i32 {0} to i64", index));
      [[fallthrough]];
    default:
      return value("getelementptr {0}[{1} x i8], ptr {2}, i32 {3}", flags, stride, from, index);
    }
  }

  /// An address in `object` with room for `size` bytes, at a multiple of `align`.
  std::string address(const Object &object, uint64_t size, unsigned align, unsigned depth = 1) {
    if (size <= 8 && align <= cursorAlign && random.oneIn(4))
      return value("load ptr, ptr {0}", cursorOf(object));
    if (depth && random.oneIn(6)) {
      std::string first = address(object, size, align, depth - 1);
      std::string second = address(object, size, align, depth - 1);
      return value("select i1 {0}, ptr {1}, ptr {2}", runTimeCondition(), first, second);
    }
    std::string pointer = object.name;
    uint64_t room = object.size - size;
    if (random.oneIn(5))
      pointer = step(step(pointer, 1, "7"), 1, "-7");
    for (unsigned links = random.below(4); links > 0; --links) {
      uint64_t stride = align * random.pick<uint64_t>({1, 1, 2, 3, 4});
      uint64_t most = random.below(room / stride + 1);
      pointer = step(pointer, stride, random.oneIn(2) ? runTimeBelow(most + 1) : std::to_string(most));
      room -= most * stride;
    }
    return pointer;
  }

  void statement() {
    const Object &object = objects[random.below(objects.size())];
    unsigned align = 1U << random.below(4);
    std::string result = value("getelementptr [16 x i8], ptr @out, i32 {0}", results++ % 64);
    switch (random.below(isFreeForm ? 9 : 8)) {
    case 0:
      return line("store ptr {0}, ptr {1}", address(object, 8, cursorAlign), cursorOf(object));
    case 1: {
      std::string first = address(object, 1, 1);
      std::string second = address(object, 1, 1);
      std::string holds = value("icmp {0} ptr {1}, {2}", random.pick({"eq", "ult", "uge"}), first, second);
      return line("store i8 {0}, ptr {1}", value("zext i1 {0} to i8", holds), result);
    }
    case 2:
      return blockOperation(object, align);
    case 8:
      return line("call void @swap(ptr {0})", address(object, 4, align));
    default:
      return access(object, align, result);
    }
  }

  void access(const Object &object, unsigned align, const std::string &result) {
    auto [type, size] = random.pick<std::pair<const char *, unsigned>>({{"i8", 1},
                                                                        {"i16", 2},
                                                                        {"i24", 3},
                                                                        {"i32", 4},
                                                                        {"i32", 4},
                                                                        {"float", 4},
                                                                        {"i64", 8},
                                                                        {"double", 8},
                                                                        {"<2 x i32>", 8},
                                                                        {"<3 x i8>", 3},
                                                                        {"<4 x float>", 16},
                                                                        {"<4 x i16>", 8},
                                                                        {"{ i16, i16, float }", 8},
                                                                        {"[3 x i32]", 12}});
    std::string pointer = address(object, size, align);
    const Object &other = objects[random.below(objects.size())];
    if (isFreeForm && object.kind != Private && other.kind != Private && random.oneIn(4)) {
      std::string second = address(other, size, align);
      pointer = value("select i1 {0}, ptr {1}, ptr {2}", runTimeCondition(), pointer, second);
    }
    if (random.oneIn(2))
      return line("store {0} {1}, ptr {2}, align 8", type, value("load {0}, ptr {1}, align {2}", type, pointer, align),
                  result);
    std::string stored =
        value("load {0}, ptr {1}, align 8", type, value("getelementptr i64, ptr @in, i32 {0}", random.below(16)));
    line("store {0} {1}, ptr {2}, align {3}", type, random.oneIn(5) ? "zeroinitializer" : stored, pointer, align);
  }

  void blockOperation(const Object &object, unsigned align) {
    const Object &other = objects[random.below(objects.size())];
    uint64_t most = random.below(std::min(object.size, other.size));
    std::string length = isFreeForm && random.oneIn(3) ? runTimeBelow(most + 1) : std::to_string(most);
    std::string to = address(object, most, align);
    if (random.oneIn(3))
      return line("call void @llvm.memset.p0.i32(ptr align {0} {1}, i8 {2}, i32 {3}, i1 false)", align, to,
                  value("load i8, ptr @in"), length);
    std::string from = address(other, most, align);
    line("call void @llvm.{0}.p0.p0.i32(ptr align {1} {2}, ptr align {1} {3}, i32 {4}, i1 false)",
         &other == &object ? "memmove" : "memcpy", align, to, from, length);
  }

  std::string layout;
  std::vector<Object> objects;
  unsigned cursorAlign = 1;
  unsigned results = 0;
};

} // namespace irrewrite::test

// Random programs that pun objects of random types: GEP chains in every spelling, merged pointers, accesses of any
// width at constant and run-time offsets, block operations and callees. Indices pay no heed to fields. Addresses, up to
// the object's end, are also compared, subtracted, passed and returned. At the end all bytes are copied to @out.
#pragma once

#include "random_types.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

namespace irrewrite::test {

class ObjectProgram : Writer {
public:
  /// A buffer is an argument of `@kernel`. `@main` passes it a pointer into the middle of an object that ends with its
  /// last byte, and is aligned no better than the IR says.
  enum Kind { Private, Global, Exported, Buffer };

  explicit ObjectProgram(unsigned seed)
      : Writer(seed), layout(random.pick({"e-i64:64", "E-i64:64", "e-p:32:32-i64:64"})) {}

  /// Whether addresses also escape and are merged across objects, and block operations have run-time lengths.
  bool isFreeForm = false;
  /// Whether all types are ones that SPIR-V has.
  bool isForSpirv = false;

  void addObject(const std::string &name, Kind kind) {
    llvm::LLVMContext context;
    Module module("", context);
    Object object{name, kind, "", 0};
    while (object.size < 16 || object.size > 200) {
      object.type = random.oneIn(4) ? element() : llvm::formatv("[{0} x {1}]", 1 + random.below(8), element()).str();
      llvm::SMDiagnostic problem;
      object.size = DataLayout(layout).getTypeAllocSize(llvm::parseType(object.type, problem, module));
    }
    if (kind == Buffer) {
      object.type = random.oneIn(2) ? object.type : random.pick({"i32", "float", "i64", "<4 x i16>"});
      object.size += random.below(4);
      object.start = 8 * random.below(2);
    }
    objects.push_back(object);
  }

  /// The type that the metadata, or a rule's `argument_types`, can name for a buffer.
  static std::string typeNameOf(const std::string &buffer) { return "%struct." + buffer.substr(1); }

  std::string write() {
    text = "target datalayout = \"" + layout + "\"\n@in = global " + random.bytes(256) +
           ", align 16\n@out = global [2048 x i8] zeroinitializer, align 16\n";
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    std::vector<std::string> typeNames;
    for (const Object &object : objects) {
      if (object.kind == Global || object.kind == Exported)
        line("{0} = {1} global {2} zeroinitializer, align 8", object.name, object.kind == Global ? "internal" : "",
             object.type);
      if (object.kind != Buffer)
        continue;
      std::string name = object.name.substr(1);
      unsigned shift = 1U << random.below(4);
      line("{0} = type {{ {1} }\n@type.{2} = external global {0}", typeNameOf(object.name), object.type, name);
      line("@{0} = global [{1} x i8] zeroinitializer, align 16", name, shift + object.size);
      parameters.push_back(llvm::formatv("ptr align {0} {1}", shift, object.name));
      arguments.push_back(llvm::formatv("ptr getelementptr (i8, ptr @{0}, i32 {1})", name, shift + object.start));
      typeNames.push_back("!\"" + name + "*\"");
      shifts[object.name] = shift;
    }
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
define internal ptr @same(ptr %p) {
  ret ptr %p
}
define internal i16 @sum(ptr %begin, ptr %end) {
entry:
  br label %test
test:
  %p = phi ptr [ %begin, %entry ], [ %next, %body ]
  %sum = phi i16 [ 0, %entry ], [ %more, %body ]
  %isDone = icmp eq ptr %p, %end
  br i1 %isDone, label %exit, label %body
body:
  %value = load i16, ptr %p, align 1
  %more = add i16 %sum, %value
  %next = getelementptr inbounds i8, ptr %p, i32 2
  br label %test
exit:
  ret i16 %sum
}
)";
    if (parameters.empty())
      text += "define void @main() {\n";
    else
      line("define void @main() {{\n  call void @kernel({0})\n  ret void\n}\n"
           "define void @kernel({1}) !kernel_arg_type !{{{2}} {{",
           llvm::join(arguments, ", "), llvm::join(parameters, ", "), llvm::join(typeNames, ", "));
    controlFlow([&] { start(); }, [&] { statement(); }, [&] { end(); });
    return text + "}\n";
  }

private:
  struct Object {
    std::string name;
    Kind kind;
    std::string type;
    uint64_t size;
    uint64_t start = 0; ///< Where in it a buffer's argument points.
  };

  std::string element() {
    std::vector<std::string> scalars{"i8", "i16", "i32", "i32", "i64", "float", "float", "half", "double"};
    auto any = [&] { return isForSpirv ? randomType(random, 2, scalars, {2, 3, 4}) : randomType(random, 2, scalars); };
    std::string scalar = random.pick(scalars);
    switch (random.below(6)) {
    case 0:
      return llvm::formatv("<{{ {0}, [{1} x {2}] }>", random.pick({"i8", "i16"}), 2 + random.below(4), scalar);
    case 1:
      return llvm::formatv("{{ {0}, {{ {0} }, {0}, {{ [2 x {0}] } }", scalar);
    default:
      return any();
    }
  }

  /// The address of the first byte of `object`.
  std::string startOf(const Object &object) {
    return object.start ? step(object.name, 1, "-" + std::to_string(object.start)) : object.name;
  }

  /// What the start of `object` is aligned to.
  unsigned alignOf(const Object &object) const { return object.kind == Buffer ? shifts.at(object.name) : 8; }

  /// Each object has a pointer variable, which becomes phis. It is aligned to `cursorAlign`, with 8 bytes of room.
  static std::string cursorOf(const Object &object) { return "%var." + object.name.substr(1); }

  void start() {
    cursorAlign = 1U << random.below(4);
    for (const Object &object : objects) {
      if (object.kind == Private)
        line("{0} = alloca {1}, align 8", object.name, object.type);
      line("{0} = alloca ptr\n  store ptr {1}, ptr {0}", cursorOf(object), startOf(object));
      line("call void @llvm.memcpy.p0.p0.i32(ptr align {0} {1}, ptr align 8 @in, i32 {2}, i1 false)", alignOf(object),
           startOf(object), object.size);
    }
  }

  void end() {
    for (size_t i = 0; i < objects.size(); ++i) {
      std::string from = startOf(objects[i]);
      line("call void @llvm.memcpy.p0.p0.i32(ptr align 8 {0}, ptr align {1} {2}, i32 {3}, i1 false)",
           value("getelementptr i8, ptr @out, i32 {0}", 1024 + 256 * i), alignOf(objects[i]), from, objects[i].size);
    }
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

  /// An index below `bound`, in a spelling whose range can be proved, or one whose range cannot.
  std::string indexBelow(uint64_t bound) {
    std::string index = runTimeBelow(bound);
    if (random.oneIn(2))
      return index;
    return value("sub i32 {0}, 77", value("add i32 {0}, 77", index));
  }

  /// An address in `object` with room for `size` bytes, at a multiple of `align` from its start.
  std::string address(const Object &object, uint64_t size, unsigned align, unsigned depth = 1) {
    if (size <= 8 && align <= cursorAlign && random.oneIn(4))
      return value("load ptr, ptr {0}", cursorOf(object));
    if (depth && random.oneIn(6)) {
      std::string first = address(object, size, align, depth - 1);
      std::string second = address(object, size, align, depth - 1);
      return value("select i1 {0}, ptr {1}, ptr {2}", runTimeCondition(), first, second);
    }
    std::string pointer = startOf(object);
    uint64_t room = object.size - size;
    if (random.oneIn(5))
      pointer = step(step(pointer, 1, "7"), 1, "-7");
    for (unsigned links = random.below(4); links > 0; --links) {
      uint64_t stride = align * random.pick<uint64_t>({1, 1, 2, 3, 4});
      uint64_t most = random.oneIn(4) ? room / stride : random.below(room / stride + 1);
      pointer = step(pointer, stride, random.oneIn(2) ? indexBelow(most + 1) : std::to_string(most));
      room -= most * stride;
    }
    return pointer;
  }

  void statement() {
    const Object &object = objects[random.below(objects.size())];
    unsigned align = 1U << random.below(4);
    std::string result = value("getelementptr [16 x i8], ptr @out, i32 {0}", results++ % 64);
    switch (random.below(isFreeForm ? 11 : 8)) {
    case 0:
      return line("store ptr {0}, ptr {1}", address(object, 8, cursorAlign), cursorOf(object));
    case 1: {
      std::string first = address(object, 0, 1);
      std::string second = address(object, 0, 1);
      std::string holds = value("icmp {0} ptr {1}, {2}", random.pick({"eq", "ult", "uge"}), first, second);
      return line("store i8 {0}, ptr {1}", value("zext i1 {0} to i8", holds), result);
    }
    case 2:
      return blockOperation(object, align);
    case 8:
      return line("call void @swap(ptr {0})", address(object, 4, align));
    case 9:
      return subtract(object, align, result);
    case 10: {
      uint64_t count = random.below(object.size / 2 + 1);
      std::string begin = address(object, 2 * count, align);
      std::string end = step(begin, 2, random.oneIn(2) ? indexBelow(count + 1) : std::to_string(count));
      return line("store i16 {0}, ptr {1}", value("call i16 @sum(ptr {0}, ptr {1})", begin, end), result);
    }
    default:
      return access(object, align, result);
    }
  }

  /// The distance of two addresses, which may be the object's end or have come back from a call.
  void subtract(const Object &object, unsigned align, const std::string &result) {
    auto number = [&] {
      std::string pointer =
          random.oneIn(3) ? step(startOf(object), object.size, runTimeBelow(2)) : address(object, 0, align);
      return value("ptrtoint ptr {0} to i32", random.oneIn(3) ? value("call ptr @same(ptr {0})", pointer) : pointer);
    };
    std::string first = number();
    line("store i32 {0}, ptr {1}", value("sub i32 {0}, {1}", first, number()), result);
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
                                                                        {"<3 x i16>", 6},
                                                                        {"<3 x i32>", 12},
                                                                        {"<16 x i8>", 16},
                                                                        {"<4 x float>", 16},
                                                                        {"<4 x i16>", 8},
                                                                        {"{ i16, i16, float }", 8},
                                                                        {"[3 x i32]", 12}});
    if (isForSpirv && StringRef(type) == "i24")
      return;
    std::string pointer = address(object, size, align);
    const Object &other = objects[random.below(objects.size())];
    if (isFreeForm && object.kind != Private && other.kind != Private && random.oneIn(4)) {
      std::string second = address(other, size, align);
      pointer = value("select i1 {0}, ptr {1}, ptr {2}", runTimeCondition(), pointer, second);
      align = std::min(align, alignOf(other));
    }
    align = std::min(align, alignOf(object));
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
      return line("call void @llvm.memset.p0.i32(ptr align {0} {1}, i8 {2}, i32 {3}, i1 false)",
                  std::min(align, alignOf(object)), to, value("load i8, ptr @in"), length);
    std::string from = address(other, most, align);
    line("call void @llvm.{0}.p0.p0.i32(ptr align {1} {2}, ptr align {1} {3}, i32 {4}, i1 false)",
         &other == &object ? "memmove" : "memcpy", std::min({align, alignOf(object), alignOf(other)}), to, from,
         length);
  }

  std::string layout;
  std::vector<Object> objects;
  std::map<std::string, unsigned> shifts; ///< How far each buffer lies from an aligned address.
  unsigned cursorAlign = 1;
  unsigned results = 0;
};

} // namespace irrewrite::test

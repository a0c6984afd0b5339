"""Prints a module that moves each type through ptr addrspace(7)."""

import itertools

INTEGERS = [f"i{bits}" for bits in (1, 4, 7, 8, 12, 16, 24, 32, 33, 48, 64, 96, 128, 160, 256, 333)]
FLOATS = ["half", "bfloat", "float", "double", "fp128", "x86_fp80", "ppc_fp128"]
POINTERS = [f"ptr addrspace({space})" for space in (0, 1, 2, 3, 4, 5, 6, 8, 999)]
LANES = ["i1", "i4", "i8", "i16", "i24", "i32", "i64", "half", "bfloat", "float", "double", "ptr", "ptr addrspace(3)"]
VECTORS = [f"<{count} x {lane}>" for lane in LANES for count in (1, 2, 3, 7, 8)] + ["<2 x ptr addrspace(8)>"]
LEAVES = INTEGERS + FLOATS + POINTERS + VECTORS
STRUCTS = ["{}", "[0 x i32]", "{ i8, i32 }", "<{ i8, i32, half }>", "{ ptr, [2 x { i16, <3 x i8> }], {}, i1 }"]
BUFFER = "ptr addrspace(7)"

print('target triple = "amdgcn-amd-amdhsa"')
for number, kind in enumerate(LEAVES + [f"[3 x {leaf}]" for leaf in LEAVES] + STRUCTS):
    # The volatile store gives the value a second use, so that it is put together and taken apart again.
    print(f"""define void @move{number}({BUFFER} inreg %p, {BUFFER} inreg %q) {{
  %v = load {kind}, {BUFFER} %p
  store {kind} %v, {BUFFER} %q, align 1
  store volatile {kind} %v, {BUFFER} %p
  ret void
}}""")

for name, (to, source) in itertools.product(("memcpy", "memmove", "memset"), ((7, 7), (7, 1), (0, 7), (7, 3))):
    if name == "memset" and to != source:
        continue
    second = "i8" if name == "memset" else f"ptr addrspace({source})"
    callee = f"@llvm.{name}.p{to}{'' if name == 'memset' else f'.p{source}'}.i32"
    print(f"declare void {callee}(ptr addrspace({to}), {second}, i32, i1)")
    for length in ("0", "19", "1001", "%n"):
        print(f"""define void @"{name}{to}{source}{length}"(ptr addrspace({to}) inreg %p, {second} inreg %q, i32 %n) {{
  call void {callee}(ptr addrspace({to}) %p, {second} %q, i32 {length}, i1 false)
  ret void
}}""")

"""Real inputs, from Debian's packages, and generated ones. All are built under build/bench."""

from functools import cache
from pathlib import Path

from .measure import need, write

AMDGCN = 'target triple = "amdgcn-amd-amdhsa"\n'


@cache
def libclc() -> Path:
    need("libclc-22")
    return Path("/usr/lib/clc/amdgcn-amd-amdhsa.bc")


@cache
def phi_chain(length: int) -> Path:
    """Diamonds in a row, each merging the value so far with a new load."""
    lines = ["define amdgpu_kernel void @chain(ptr addrspace(1) %p, i32 %n) {", "join0:"]
    lines.append("  %v0 = load <4 x i8>, ptr addrspace(1) %p")
    for i in range(1, length + 1):
        lines.append(f"""  %c{i} = icmp eq i32 %n, {i}
  br i1 %c{i}, label %then{i}, label %join{i}
then{i}:
  %l{i} = load <4 x i8>, ptr addrspace(1) %p
  br label %join{i}
join{i}:
  %v{i} = phi <4 x i8> [ %v{i - 1}, %join{i - 1} ], [ %l{i}, %then{i} ]""")
    lines.append(f"  store <4 x i8> %v{length}, ptr addrspace(1) %p\n  ret void\n}}\n")
    return write(f"chain{length}.ll", AMDGCN + "\n".join(lines))


@cache
def buffer_copies(kind: str, count: int, computes: bool = False) -> Path:
    """`count` loads and as many stores of `kind` through buffer pointers."""
    lines = ["define void @copy(ptr addrspace(7) %p, ptr addrspace(7) %q) {"]
    for i in range(count):
        lines.append(f"""  %p{i} = getelementptr i8, ptr addrspace(7) %p, i32 {8 * i}
  %q{i} = getelementptr i8, ptr addrspace(7) %q, i32 {8 * i}
  %v{i} = load {kind}, ptr addrspace(7) %p{i}""")
        if computes:
            lines.append(f"  %w{i} = mul {kind} %v{i}, %v{i}")
        lines.append(f"  store {kind} %{'w' if computes else 'v'}{i}, ptr addrspace(7) %q{i}")
    return write(f"copies{count}{'c' if computes else ''}.ll", AMDGCN + "\n".join(lines) + "\n  ret void\n}\n")


@cache
def private_arrays(functions: int, arrays: int) -> Path:
    """Arrays that are filled, written and read at run-time indices, on both sides of a branch."""
    lines = []
    for function in range(functions):
        lines.append(f"define amdgpu_kernel void @k{function}(ptr addrspace(1) %out, i32 %i, i32 %j, i1 %c) {{")
        lines += [f"  %a{n} = alloca [8 x i32], addrspace(5)" for n in range(arrays)]
        for n in range(arrays):
            lines.append(f"""  store <8 x i32> zeroinitializer, ptr addrspace(5) %a{n}, align 4
  br i1 %c, label %then{n}, label %join{n}
then{n}:
  %p{n} = getelementptr inbounds [8 x i32], ptr addrspace(5) %a{n}, i32 0, i32 %i
  store i32 {n}, ptr addrspace(5) %p{n}
  br label %join{n}
join{n}:
  %q{n} = getelementptr inbounds [8 x i32], ptr addrspace(5) %a{n}, i32 0, i32 %j
  %v{n} = load i32, ptr addrspace(5) %q{n}
  store volatile i32 %v{n}, ptr addrspace(1) %out""")
        lines.append("  ret void\n}")
    return write(f"arrays{functions}x{arrays}.ll", AMDGCN + "\n".join(lines))


@cache
def straight_arrays(functions: int) -> Path:
    """One array to a function, filled element by element and read at a run-time index."""
    fill = "".join(
        f"  %p{n} = getelementptr inbounds [8 x i32], ptr addrspace(5) %a, i32 0, i32 {n}\n"
        f"  store i32 %x, ptr addrspace(5) %p{n}\n"
        for n in range(8)
    )
    kernel = f"""(ptr addrspace(1) %out, i32 %i, i32 %x) {{
  %a = alloca [8 x i32], addrspace(5)
{fill}  %q = getelementptr inbounds [8 x i32], ptr addrspace(5) %a, i32 0, i32 %i
  %v = load i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %out
  ret void
}}
"""
    kernels = "".join(f"define amdgpu_kernel void @k{n}{kernel}" for n in range(functions))
    return write(f"straight{functions}.ll", AMDGCN + kernels)


PAIRS = "@pairs = external global [1024 x { i32, float }]\ndefine void @f(i32 %i) {\n"


@cache
def punned_accesses(count: int) -> Path:
    """Loads and stores of i64 over pairs, through byte offsets."""
    lines = [
        f"""  %p{n} = getelementptr inbounds [8 x i8], ptr @pairs, i32 %i
  %q{n} = getelementptr inbounds i8, ptr %p{n}, i32 {8 * (n % 100)}
  %v{n} = load i64, ptr %p{n}, align 4
  store i64 %v{n}, ptr %q{n}, align 4
"""
        for n in range(count // 2)
    ]
    return write(f"punned{count}.ll", PAIRS + "".join(lines) + "  ret void\n}\n")


@cache
def gep_chain(length: int) -> Path:
    """Each link adds a run-time index to the one before, and is stored through."""
    lines = [
        f"""  %p{n} = getelementptr inbounds [8 x i8], ptr {f"%p{n - 1}" if n else "@pairs"}, i32 %i
  store i64 {n}, ptr %p{n}, align 4
"""
        for n in range(length)
    ]
    return write(f"geps{length}.ll", PAIRS + "".join(lines) + "  ret void\n}\n")


@cache
def wide_phi(edges: int) -> Path:
    """A switch whose arms each give an address in one array."""
    cases = " ".join(f"i32 {n}, label %arm{n}" for n in range(edges))
    arms = "".join(
        f"arm{n}:\n  %p{n} = getelementptr inbounds i32, ptr %a, i32 {n % 8}\n  br label %join\n" for n in range(edges)
    )
    incoming = ", ".join(f"[ %p{n}, %arm{n} ]" for n in range(edges))
    return write(
        f"wide{edges}.ll",
        f"""define i32 @f(i32 %i, <8 x i32> %values) {{
  %a = alloca [8 x i32]
  store <8 x i32> %values, ptr %a, align 4
  switch i32 %i, label %arm0 [ {cases} ]
{arms}join:
  %p = phi ptr {incoming}
  %v = load i32, ptr %p
  ret i32 %v
}}
""",
    )


@cache
def many_phis(count: int) -> Path:
    """One diamond that chooses an address in each of many allocas."""
    arrays = "".join(
        f"  %a{n} = alloca [2 x i32]\n  %b{n} = getelementptr inbounds i8, ptr %a{n}, i32 4\n" for n in range(count)
    )
    phis = "".join(f"  %p{n} = phi ptr [ %a{n}, %entry ], [ %b{n}, %then ]\n" for n in range(count))
    stores = "".join(f"  store i32 0, ptr %p{n}\n" for n in range(count))
    diamond = "  br i1 %c, label %then, label %join\nthen:\n  br label %join\njoin:\n"
    return write(
        f"phis{count}.ll", f"define void @f(i1 %c) {{\nentry:\n{arrays}{diamond}{phis}{stores}  ret void\n}}\n"
    )


@cache
def listed_globals(count: int) -> Path:
    """Globals that each need another type, and that one constant lists."""
    names = [f"@g{n}" for n in range(count)]
    lines = [f"{name} = internal global [8 x i8] zeroinitializer" for name in names]
    listed = ", ".join(f"ptr {name}" for name in names)
    lines.append(f'@llvm.compiler.used = appending global [{count} x ptr] [{listed}], section "llvm.metadata"')
    lines.append("define void @f() {")
    lines += [f"  atomicrmw add ptr {name}, i32 1 monotonic" for name in names]
    return write(f"globals{count}.ll", "\n".join(lines) + "\n  ret void\n}\n")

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

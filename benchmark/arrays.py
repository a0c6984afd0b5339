"""private-array beside amdgpu-promote-alloca-to-vector."""

from collections.abc import Iterator
from pathlib import Path

from .inputs import private_arrays, straight_arrays
from .kernels import darktable, hashcat
from .measure import CLI, GFX900, Cost, Row, against, call, opt_pass

PEER = "amdgpu-promote-alloca-to-vector"
# Our limit of 256 bytes an array, and no budget for the whole function.
PEER_LIMITS = [f"-{PEER}-max-regs=64", f"-{PEER}-limit=100000000", f"-{PEER}-vgpr-ratio=1"]


def promote_alloca(module: Path) -> Cost:
    return opt_pass(module, PEER, "AMDGPUPromoteAllocaToVector", *GFX900, *PEER_LIMITS)


def speed() -> Iterator[Row]:
    for title, module in [
        ("4,000 arrays in 1,000 functions", private_arrays(1000, 4)),
        ("4,000 arrays in straight code", straight_arrays(4000)),
        ("4,000 arrays in one function", private_arrays(1, 4000)),
    ]:
        yield from against(title, module, "intel-private", promote_alloca, 2, rounds=10)


def allocas(modules: list[Path], *command: str | Path) -> int:
    return sum(call([*command, "-S", module]).stdout.count(" = alloca ") for module in modules)


def share() -> Iterator[Row]:
    for name, modules in [("darktable", darktable("amdgcn")), ("hashcat", hashcat("amdgcn"))]:
        total = allocas(modules, "opt-22")
        ours = total - allocas(modules, CLI, "-r", "intel-private")
        peer = total - allocas(modules, "opt-22", *GFX900, *PEER_LIMITS, f"-passes={PEER}")
        detail = f"{ours} of {total}, peer {peer}"
        yield Row(f"arrays promoted in {name}, amdgcn", detail, 100 * ours / total, "%", round(100 * peer / total, 1))
    for name, modules in [("darktable", darktable()), ("hashcat", hashcat())]:
        total = allocas(modules, "opt-22")
        ours = total - allocas(modules, CLI, "-r", "intel-private")
        yield Row(f"arrays promoted in {name}, spir64", f"{ours} of {total}", 100 * ours / total, "%")

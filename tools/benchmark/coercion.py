"""coerce-web beside amdgpu-late-codegenprepare."""

import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from . import shapes
from .inputs import libclc, phi_chain
from .measure import CLI, GFX900, ROOT, WORK, Row, call, faster, library_times, pass_time, plugin_time, within, write

PEER = "amdgpu-late-codegenprepare"


def peer_time(module: Path) -> float:
    return pass_time(module, PEER, "AMDGPULateCodeGenPrepare", *GFX900)


def speed() -> Iterator[Row]:
    peer = peer_time(libclc())
    ours = library_times(libclc(), "amdgpu")
    yield faster("amdgpu on libclc, header", ours["run"], peer, 5)
    yield faster("amdgpu on libclc, plugin", plugin_time(libclc(), "amdgpu"), peer, 5)
    yield within("amdgpu on libclc", ours["run"], ours["walk"], "walks", 3)
    short = library_times(phi_chain(10_000), "amdgpu")["run"]
    yield faster("chain of 10,000 phis", short, peer_time(phi_chain(10_000)), 50)
    yield within("chain of 100,000 phis", library_times(phi_chain(100_000), "amdgpu")["run"], short, "x 10,000", 30)


def machine_code(module: Path, *flags: str) -> dict[str, tuple[int, int]]:
    """Each kernel's instructions and vector registers on gfx900."""
    assembly = call(["llc-22", *GFX900, *flags, module, "-o", "-"]).stdout
    kernels = re.findall(r"^(\w+): +; @\1\n(.*?)^\t\.section.*?; NumVgprs: (\d+)", assembly, re.MULTILINE | re.DOTALL)
    return {name: (len(re.findall(r"^\t[a-z]", code, re.MULTILINE)), int(used)) for name, code, used in kernels}


def compare_code(module: Path) -> dict[str, tuple[tuple[int, int], tuple[int, int]]]:
    """Each kernel's machine code with our coercion, and with LLVM's."""
    call([CLI, "-r", "amdgpu", module, "-o", WORK / "coerced.bc"])
    ours = machine_code(WORK / "coerced.bc", f"-opt-disable={PEER}")
    return {name: (ours[name], peer) for name, peer in machine_code(module).items()}


def code_size() -> Iterator[Row]:
    kernels = compare_code(ROOT / "test/cases/small-vector-kernels.ll")
    further = compare_code(write("shapes.ll", shapes.module()))
    control_flow = {f"v16_{shape}": further[f"v16_{shape}"] for shape in shapes.CONTROL_FLOW}
    for title, code, target in [
        ("small-vector kernels", kernels, 1.45),
        ("those and control-flow shapes", kernels | control_flow, 1.6),
        ("all further shapes", further, None),
    ]:
        growth = {name: ours[0] / peer[0] for name, (ours, peer) in code.items()}
        registers = {name: ours[1] - peer[1] for name, (ours, peer) in code.items()}
        largest = max(growth, key=lambda name: growth[name])
        hungriest = max(registers, key=lambda name: registers[name])
        mean = 1 / statistics.geometric_mean(growth.values())
        yield Row(f"gfx900 code, {title}", f"geometric mean of {len(code)}", mean, "x fewer instructions", target)
        yield Row("  worst kernel", largest, growth[largest], "x instructions", 1.1, higher_is_better=False)
        yield Row("  most added registers", hungriest, registers[hungriest], "registers", 1, higher_is_better=False)

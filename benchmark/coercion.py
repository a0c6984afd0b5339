"""coerce-web beside amdgpu-late-codegenprepare."""

import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from . import shapes
from .inputs import libclc, phi_chain
from .measure import CLI, GFX900, ROOT, WORK, Cost, Row, against, best_of, call, header, opt_pass, within, write

PEER = "amdgpu-late-codegenprepare"


def late_prepare(module: Path) -> Cost:
    return opt_pass(module, PEER, "AMDGPULateCodeGenPrepare", *GFX900)


def speed() -> Iterator[Row]:
    yield from against("amdgpu on libclc", libclc(), "amdgpu", late_prepare, 5, rounds=2)
    yield from against("chain of 10,000 phis", phi_chain(10_000), "amdgpu", late_prepare, 50, rounds=2)
    short, long = best_of(3, lambda: header(phi_chain(10_000), "amdgpu"), lambda: header(phi_chain(100_000), "amdgpu"))
    yield within("chain of 100,000 phis", long.time, short.time, "x 10,000", 30)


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

"""The CLI beside opt."""

from collections.abc import Iterator

from .inputs import libclc
from .kernels import piglit
from .measure import BUILD, CLI, GFX900, ROOT, WORK, Row, faster, library_times, wall_time, within

PASSES = "-passes=function(amdgpu-late-codegenprepare),amdgpu-lower-buffer-fat-pointers"
OUTPUT = WORK / "output.bc"


def speed() -> Iterator[Row]:
    kernel = ROOT / "examples/coerce-web/before.ll"
    ours = wall_time([CLI, kernel, "-o", OUTPUT], repeats=30)
    yield faster("CLI on a small kernel", ours, wall_time(["opt-22", *GFX900, PASSES, kernel, "-o", OUTPUT], 30), 2)

    floor = wall_time([BUILD / "bin/irrewrite-timer", libclc(), OUTPUT])
    changing = wall_time([CLI, "--set", 'pack.when="always"', libclc(), "-o", OUTPUT])
    yield within("CLI on libclc, with changes", changing, floor, "x read, verify, write", 1.1)
    peer = wall_time(["opt-22", *GFX900, PASSES, libclc(), "-o", OUTPUT])
    yield faster("CLI on libclc, with none", wall_time([CLI, libclc(), "-o", OUTPUT]), peer, 2)

    kernels = piglit()[:200]
    batch = wall_time(
        [CLI, "-r", "vulkan", "-j2", "--set", 'typed.on_refusal="skip"', "--output-dir", WORK / "batch", *kernels]
    )
    loop = wall_time(["sh", "-c", f'for file; do opt-22 -passes=verify "$file" -o "{OUTPUT}"; done', "sh", *kernels], 1)
    yield faster("CLI on 200 kernels, -j 2", batch, loop, 5)


def shipped_sets() -> Iterator[Row]:
    """Where a set rewrites much of libclc, the bound for finding nothing does not apply."""
    for name, *overrides in [
        ["julia-metal", 'slots.slots=["slot_*"]'],
        ["intel-private"],
        ["intel-scratch", 'scratch.base={"global": "scratch"}'],
        ["gpu-common"],
        ["vulkan"],
    ]:
        ours = library_times(libclc(), name, *overrides, repeats=2)
        title = f"{name} on libclc, {ours['applied']:.0f} rewrites"
        yield within(title, ours["run"], ours["walk"], "walks", 3 if ours["applied"] < 100 else None)

"""The CLI beside opt."""

from collections.abc import Iterator
from pathlib import Path

from .inputs import libclc
from .kernels import piglit
from .measure import CLI, GFX900, OUTPUT, ROOT, WORK, Cost, Row, bare_copy, best_of, cli, faster, wall


def opt(module: Path) -> Cost:
    passes = "-passes=function(amdgpu-late-codegenprepare),amdgpu-lower-buffer-fat-pointers"
    return wall(["opt-22", *GFX900, passes, module, "-o", OUTPUT])


def speed() -> Iterator[Row]:
    kernel = ROOT / "examples/coerce-web/before.ll"
    ours, peer = best_of(30, lambda: cli(kernel, "amdgpu"), lambda: opt(kernel))
    yield faster("CLI on a small kernel", ours, peer, 2)

    ours, floor = best_of(5, lambda: cli(libclc(), "amdgpu", 'pack.when="always"'), lambda: bare_copy(libclc()))
    detail = f"{ours}, floor {floor}"
    yield Row("CLI on libclc, with changes", detail, ours.time / floor.time, "x the floor", 1.1, higher_is_better=False)
    ours, peer = best_of(2, lambda: cli(libclc(), "amdgpu"), lambda: opt(libclc()))
    yield faster("CLI on libclc, with none", ours, peer, 2)

    kernels = piglit()[:200]
    options: list[str | Path] = ["-j2", "--set", 'typed.on_refusal="skip"', "--output-dir", WORK / "batch"]
    batch = wall([CLI, "-r", "vulkan", *options, *kernels])
    loop = wall(["sh", "-c", f'for file; do opt-22 -passes=verify "$file" -o "{OUTPUT}"; done', "sh", *kernels])
    yield faster("CLI on 200 kernels, -j 2", batch, loop, 5)

"""legalize-access beside amdgpu-lower-buffer-fat-pointers."""

from collections.abc import Iterator
from pathlib import Path

from .inputs import buffer_copies
from .measure import GFX900, Cost, Row, against, opt_pass


def peer(module: Path) -> Cost:
    return opt_pass(module, "amdgpu-lower-buffer-fat-pointers", "AMDGPULowerBufferFatPointers", *GFX900)


def speed() -> Iterator[Row]:
    for title, module, target in [
        ("30,000 <7 x i8> accesses that copy", buffer_copies("<7 x i8>", 15_000), 3),
        ("30,000 <7 x i8> accesses that compute", buffer_copies("<7 x i8>", 15_000, computes=True), 3),
        ("one <8000 x i32> copy", buffer_copies("<8000 x i32>", 1), 20),
    ]:
        yield from against(title, module, "amdgpu", peer, target, rounds=2)

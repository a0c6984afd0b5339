"""legalize-access beside amdgpu-lower-buffer-fat-pointers."""

from collections.abc import Iterator

from .inputs import buffer_copies
from .measure import GFX900, Row, faster, library_times, pass_time, plugin_time


def speed() -> Iterator[Row]:
    for title, module, target in [
        ("30,000 <7 x i8> accesses that copy", buffer_copies("<7 x i8>", 15_000), 3),
        ("30,000 <7 x i8> accesses that compute", buffer_copies("<7 x i8>", 15_000, computes=True), 3),
        ("one <8000 x i32> copy", buffer_copies("<8000 x i32>", 1), 20),
    ]:
        peer = pass_time(module, "amdgpu-lower-buffer-fat-pointers", "AMDGPULowerBufferFatPointers", *GFX900)
        yield faster(f"{title}, header", library_times(module, "amdgpu")["run"], peer, target)
        yield faster(f"{title}, plugin", plugin_time(module, "amdgpu"), peer, target)

"""Each shipped set on real modules, through each interface."""

from collections.abc import Iterator
from functools import partial

from .inputs import libclc
from .kernels import darktable, hashcat
from .measure import ROOT, Row, bare_copy, best_of, cli, header, library_figures, plugin, within

# Each with the keys that it leaves to its user.
SETS = {
    "amdgpu": [],
    "julia-metal": ['slots.base={"global":"table"}', "slots.closed=false"],
    "intel-private": [],
    "intel-scratch": ['scratch.base={"global":"scratch"}'],
    "gpu-common": [],
    "vulkan": ['typed.on_refusal="skip"'],
}


def walks() -> Iterator[Row]:
    """Where a set rewrites much of libclc, the bound for finding nothing does not apply."""
    for name, overrides in SETS.items():
        ours = library_figures(libclc(), name, *overrides, repeats=2)
        title = f"{name} on libclc, {ours['applied']:.0f} rewrites"
        yield within(title, ours["run"], ours["walk"], "walks", 3 if ours["applied"] < 100 else None)


def interfaces() -> Iterator[Row]:
    for title, module, rounds in [
        ("a small kernel", ROOT / "examples/private-array/before.ll", 5),
        ("darktable's largest", max(darktable(), key=lambda path: path.stat().st_size), 3),
        ("hashcat's m00000", hashcat()[0], 1),
    ]:
        for name, overrides in SETS.items():
            ways = [partial(way, module, name, *overrides) for way in (header, plugin, cli)]
            direct, in_opt, command, floor = best_of(rounds, *ways, partial(bare_copy, module))
            detail = f"header {direct.time:.1f}, plugin {in_opt.time:.1f}, CLI {command}"
            yield Row(f"{name} on {title}", detail, command.time / floor.time, "x the floor")

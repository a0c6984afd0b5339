"""Each kind at one and at ten times the size: the header's time, and the CLI's peak memory."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from . import inputs
from .measure import OUTPUT, Row, bare_copy, best_of, cli, header, within, write


def many(name: str, prelude: str, part: Callable[[int], str], count: int, wrap: bool) -> Path:
    """`count` parts, in one huge function if `wrap`, else each in a tiny one."""
    head = "(ptr %state, i32 %i, i1 %c) {\n"
    body = [part(n) for n in range(count)]
    functions = ["".join(body)] if wrap else body
    text = "".join(f"define void @kernel{n}{head}{each}  ret void\n}}\n" for n, each in enumerate(functions))
    return write(f"{name}{count}{'huge' if wrap else 'tiny'}.ll", prelude + text)


SLOTS = "@slot_a = external global i64\n@slot_b = external global i64\n"
# Name, the set with its overrides, and the text.
WORKLOADS: list[tuple[str, list[str], str, Callable[[int], str]]] = [
    (
        "byte vectors",
        ["amdgpu"],
        "",
        lambda n: (
            f"  %v{n} = load <8 x i8>, ptr %state\n  %s{n} = select i1 %c, <8 x i8> %v{n}, <8 x i8> zeroinitializer\n"
            + f"  store <8 x i8> %s{n}, ptr %state\n"
        ),
    ),
    (
        "refused byte vectors",
        ["amdgpu"],
        "",
        lambda n: (
            f"  %w{n} = load <3 x i8>, ptr %state\n  %t{n} = select i1 %c, <3 x i8> %w{n}, <3 x i8> poison\n"
            + f"  store <3 x i8> %t{n}, ptr %state\n"
        ),
    ),
    (
        "odd accesses",
        ["amdgpu", "buffer.address_spaces=[0]"],
        "",
        lambda n: f"  %v{n} = load i56, ptr %state\n  store i56 %v{n}, ptr %state\n",
    ),
    (
        "arrays",
        ["intel-private"],
        "",
        lambda n: (
            f"  %a{n} = alloca [8 x i32]\n  %p{n} = getelementptr i32, ptr %a{n}, i32 %i\n  store i32 %i, ptr %p{n}\n"
            + f"  %v{n} = load i32, ptr %a{n}\n  store i32 %v{n}, ptr %state\n"
        ),
    ),
    (
        "slots",
        ["julia-metal", 'slots.slots=["slot_*"]', 'slots.base={"load":{"argument":0},"offset":24,"type":"ptr"}'],
        SLOTS,
        lambda n: f"  %p{n} = select i1 %c, ptr @slot_a, ptr @slot_b\n  %v{n} = load volatile i64, ptr %p{n}\n",
    ),
    (
        "scratch",
        ["intel-scratch", 'scratch.base={"argument": 0}'],
        "",
        lambda n: (
            f"  %a{n} = alloca [8 x i32]\n  %p{n} = getelementptr i32, ptr %a{n}, i32 %i\n"
            + f"  store i32 %i, ptr %p{n}\n"
        ),
    ),
    (
        "refused arrays",
        ["intel-private"],
        "declare void @use(ptr)\n",
        lambda n: f"  %a{n} = alloca [8 x i32]\n  call void @use(ptr %a{n})\n",
    ),
    (
        "retyped allocas",
        ["vulkan"],
        "",
        lambda n: f"  %a{n} = alloca {{ i8, i32 }}\n  store i64 {n}, ptr %a{n}, align 4\n",
    ),
    (
        "bool webs",
        ["gpu-common"],
        "",
        lambda n: f"  %s{n} = select i1 %c, i1 %c, i1 true\n  store i1 %s{n}, ptr %state\n",
    ),
]


def memory(module: Path, rules: list[str]) -> Row:
    ours = cli(module, *rules).memory
    floor = max(bare_copy(each).memory for each in (module, OUTPUT))
    detail = f"{ours:.0f} MB, the larger module {floor:.0f} MB"
    return Row("  peak memory", detail, ours / floor, "x", 1.3, higher_is_better=False)


def compare(title: str, rules: list[str], small: Path, large: Path) -> Iterator[Row]:
    tenth, whole = best_of(2, partial(header, small, *rules), partial(header, large, *rules))
    yield within(title, whole.time, tenth.time, "x a tenth", 30)
    yield memory(large, rules)


def growth() -> Iterator[Row]:
    for name, rules, prelude, part in WORKLOADS:
        for wrap in (False, True):
            small, large = (many(name.replace(" ", "-"), prelude, part, count, wrap) for count in (5_000, 50_000))
            yield from compare(f"50,000 {name}, {'one function' if wrap else 'tiny functions'}", rules, small, large)
    for title, rules, make, size in [
        ("chain of 100,000 phis", ["amdgpu"], inputs.phi_chain, 100_000),
        ("100,000 punned accesses", ["vulkan"], inputs.punned_accesses, 100_000),
        ("chain of 50,000 GEPs, an access at each", ["vulkan"], inputs.gep_chain, 50_000),
        ("phi of 20,000 addresses", ["intel-private"], inputs.wide_phi, 20_000),
        ("40,000 retyped globals in one list", ["vulkan"], inputs.listed_globals, 40_000),
        ("20,000 address phis in one block", ["vulkan"], inputs.many_phis, 20_000),
    ]:
        yield from compare(title, rules, make(size // 10), make(size))

"""Each kind at one and at ten times the size, through the CLI: time and peak memory."""

from collections.abc import Callable, Iterator
from pathlib import Path

from . import inputs
from .measure import BUILD, CLI, WORK, Row, library_times, peak_memory, within, write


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
        "slots",
        ["julia-metal", 'slots.slots=["slot_*"]'],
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


def memory(title: str, module: Path, rules: list[str]) -> Row:
    output = WORK / "scaled.bc"
    ours = peak_memory([CLI, "-r", rules[0], *(f"--set={each}" for each in rules[1:]), module, "-o", output])
    floor = max(peak_memory([BUILD / "bin/irrewrite-timer", each, "/dev/null"]) for each in (module, output))
    detail = f"{ours:.0f} MB, the larger module {floor:.0f} MB"
    return Row(f"  peak memory, {title}", detail, ours / floor, "x", 1.3, higher_is_better=False)


def growth() -> Iterator[Row]:
    for name, rules, prelude, part in WORKLOADS:
        for wrap in (False, True):
            small, large = (many(name.replace(" ", "-"), prelude, part, count, wrap) for count in (5_000, 50_000))
            tenth, whole = (library_times(module, *rules, repeats=2)["run"] for module in (small, large))
            title = "one function" if wrap else "tiny functions"
            yield within(f"50,000 {name}, {title}", whole, tenth, "x a tenth", 30)
            yield memory(title, large, rules)
    yield memory("libclc", inputs.libclc(), ["amdgpu"])
    yield memory("chain of 100,000 phis", inputs.phi_chain(100_000), ["amdgpu"])
    yield memory("100,000 punned accesses", inputs.punned_accesses(100_000), ["vulkan"])

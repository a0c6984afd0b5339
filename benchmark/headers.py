"""What each header costs the file that includes it."""

from collections.abc import Iterator
from pathlib import Path

from .measure import ROOT, WORK, Cost, Row, best_of, wall, write
from .patterns import LLVM


def compile_cost(source: Path) -> Cost:
    includes = [f"-I{ROOT}/include", "-isystem", f"{LLVM}/include"]
    return wall(["c++", "-std=c++17", "-O2", *includes, "-c", source, "-o", WORK / "host.o"])


def costs() -> Iterator[Row]:
    bare = write("bare.cpp", "#include <llvm/IR/IRBuilder.h>\n#include <llvm/IR/PatternMatch.h>\n")
    host = ROOT / "examples/compiled-host/host.cpp"
    header_only = host.read_text().replace("compiled.h", "config.h").replace('"../', f'"{ROOT}/examples/')
    ours, base = best_of(5, lambda: compile_cost(host), lambda: compile_cost(bare))

    def row(work: str, cost: Cost, target: float | None = None) -> Row:
        return Row(work, f"{cost}, base {base}", cost.time / base.time, "x the base", target, higher_is_better=False)

    yield row("A host's file, with compiled.h", ours, 1.5)
    yield row("The same, with config.h", compile_cost(write("header_only.cpp", header_only)))
    yield row("A web rule and its run, with irrewrite.h", compile_cost(ROOT / "examples/web-rule/halves.cpp"))
    yield row("compiled_impl.h", compile_cost(ROOT / "cmake/compiled.cpp"))

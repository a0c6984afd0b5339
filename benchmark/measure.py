"""Runs programs and takes their time and memory."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("IRREWRITE_BUILD", ROOT / "build"))
WORK = BUILD / "bench"
CLI = BUILD / "bin" / "irrewrite"
TIMER = BUILD / "bin" / "irrewrite-timer"
OUTPUT = WORK / "output.bc"
PLUGIN = BUILD / "lib" / "irrewrite-plugin.so"
GFX900 = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"]

Command = Sequence[str | Path]


@dataclass
class Row:
    """One line of the result: a figure, and the bound that it should keep."""

    work: str
    detail: str
    figure: float
    unit: str
    target: float | None = None
    higher_is_better: bool = True

    @property
    def is_met(self) -> bool:
        if self.target is None:
            return True
        return self.figure >= self.target if self.higher_is_better else self.figure <= self.target


@dataclass(order=True)
class Cost:
    """A time in milliseconds, and the peak memory of the whole process in megabytes."""

    time: float
    memory: float

    def __str__(self) -> str:
        return f"{self.time:.1f} ms {self.memory:.0f} MB"


def faster(work: str, ours: Cost, peer: Cost, target: float | None) -> Row:
    return Row(work, f"{ours}, peer {peer}", peer.time / ours.time, "x faster", target)


def within(work: str, ours: float, base: float, unit: str, target: float | None) -> Row:
    return Row(work, f"{ours:.1f} ms, base {base:.1f} ms", ours / base, unit, target, higher_is_better=False)


def best_of(rounds: int, *contenders: Callable[[], Cost]) -> list[Cost]:
    """Each one's best. They take turns, so that a slow spell of the machine hits them all."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [min(own) for own in zip(*results, strict=True)]


def call(command: Command, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, capture_output=True, text=True, check=False, cwd=cwd)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{result.stderr[-2000:]}")
    return result


def need(*packages: str) -> None:
    call([ROOT / "tools" / "dev", "need", *packages])


def watch(command: Command) -> tuple[subprocess.CompletedProcess[str], float]:
    """With the peak memory of the command or of its largest child."""
    result = call(["/usr/bin/time", "-f", "%M", *command])
    return result, int(result.stderr.split()[-1]) / 1024


def wall(command: Command) -> Cost:
    start = time.perf_counter()
    _, memory = watch(command)
    return Cost((time.perf_counter() - start) * 1000, memory)


def self_timed(command: Command) -> Cost:
    """Of a program that prints its time."""
    result, memory = watch(command)
    return Cost(float(result.stdout), memory)


def library_figures(module: Path, rules: str | Path, *overrides: str, repeats: int = 5) -> dict[str, float]:
    """The header's figures: `run`, `load` and `walk` in milliseconds, `memory`, and counts."""
    result, memory = watch([TIMER, module, str(repeats), rules, *overrides])
    return {**json.loads(result.stdout), "memory": memory}


def header(module: Path, rules: str | Path, *overrides: str) -> Cost:
    """One cold run, as a pass gets."""
    figures = library_figures(module, rules, *overrides, repeats=1)
    return Cost(figures["run"], figures["memory"])


def opt_pass(module: Path, pipeline: str, name: str, *flags: str) -> Cost:
    """The wall time that `opt -time-passes` gives for the pass whose name contains `name`."""
    result, memory = watch(["opt-22", *flags, "-time-passes", f"-passes={pipeline}", "-disable-output", module])
    line = next(line for line in result.stderr.splitlines() if name in line and "%)" in line)
    return Cost(float(re.findall(r"([\d.]+) \(", line)[-1]) * 1000, memory)


def plugin(module: Path, rules: str | Path, *overrides: str) -> Cost:
    settings = "".join(f";set={override}" for override in overrides)
    return opt_pass(module, f"irrewrite<rules={rules}{settings}>", "irrewrite", f"-load-pass-plugin={PLUGIN}")


def cli(module: Path, rules: str | Path, *overrides: str) -> Cost:
    return wall([CLI, "-r", rules, *(f"--set={each}" for each in overrides), module, "-o", OUTPUT])


def bare_copy(module: Path) -> Cost:
    """LLVM's own read, verify and write: the floor for the CLI."""
    return wall([TIMER, module, WORK / "copy.bc"])


def against(
    title: str, module: Path, rules: str, peer: Callable[[Path], Cost], target: float, rounds: int
) -> list[Row]:
    """The header and the plugin, each beside `peer`."""
    direct, in_opt, theirs = best_of(
        rounds, lambda: header(module, rules), lambda: plugin(module, rules), lambda: peer(module)
    )
    return [faster(f"{title}, header", direct, theirs, target), faster(f"{title}, plugin", in_opt, theirs, target)]


def write(name: str, text: str) -> Path:
    path = WORK / name
    path.write_text(text)
    return path

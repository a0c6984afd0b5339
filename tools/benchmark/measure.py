"""Runs programs and takes their time."""

import json
import os
import re
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IRREWRITE_BUILD", ROOT / "build"))
WORK = BUILD / "bench"
CLI = BUILD / "bin" / "irrewrite"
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


def faster(work: str, ours: float, peer: float, target: float | None) -> Row:
    return Row(work, f"{ours:.1f} ms, peer {peer:.1f} ms", peer / ours, "x faster", target)


def within(work: str, ours: float, base: float, unit: str, target: float | None) -> Row:
    return Row(work, f"{ours:.1f} ms, base {base:.1f} ms", ours / base, unit, target, higher_is_better=False)


def call(command: Command, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, capture_output=True, text=True, check=False, cwd=cwd)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{result.stderr[-2000:]}")
    return result


def need(*packages: str) -> None:
    call([ROOT / "tools" / "dev", "need", *packages])


def wall_time(command: Command, repeats: int = 3) -> float:
    """The best of several runs, in milliseconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call(command)
        times.append((time.perf_counter() - start) * 1000)
    return min(times)


def peak_memory(command: Command) -> float:
    """In megabytes, of the command or of its largest child."""
    return int(call(["/usr/bin/time", "-f", "%M", *command]).stderr.split()[-1]) / 1024


def library_times(module: Path, rules: str | Path, *overrides: str, repeats: int = 5) -> dict[str, float]:
    """The header's figures: `run`, `load` and `walk` in milliseconds, and counts."""
    output = call([BUILD / "bin" / "irrewrite-timer", module, str(repeats), rules, *overrides]).stdout
    figures: dict[str, float] = json.loads(output)
    return figures


def pass_time(module: Path, pipeline: str, name: str, *flags: str, repeats: int = 3) -> float:
    """The wall time that `opt -time-passes` gives for the pass whose name contains `name`, in milliseconds."""
    times = []
    for _ in range(repeats):
        table = call(["opt-22", *flags, "-time-passes", f"-passes={pipeline}", "-disable-output", module]).stderr
        line = next(line for line in table.splitlines() if name in line and "%)" in line)
        times.append(float(re.findall(r"([\d.]+) \(", line)[-1]) * 1000)
    return min(times)


def plugin_time(module: Path, rules: str | Path, *overrides: str) -> float:
    settings = "".join(f";set={override}" for override in overrides)
    return pass_time(module, f"irrewrite<rules={rules}{settings}>", "irrewrite", f"-load-pass-plugin={PLUGIN}")


def write(name: str, text: str) -> Path:
    path = WORK / name
    path.write_text(text)
    return path

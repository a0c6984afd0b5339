"""typed-access on real kernels, and on inputs that would show a time worse than linear."""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .inputs import gep_chain, punned_accesses
from .kernels import darktable, piglit
from .measure import CLI, WORK, Row, call, library_times, within


def speed() -> Iterator[Row]:
    for title, small, large in [
        ("100,000 punned accesses", punned_accesses(10_000), punned_accesses(100_000)),
        ("GEP chain of 10,000, an access at each", gep_chain(1_000), gep_chain(10_000)),
    ]:
        tenth = library_times(small, "vulkan")["run"]
        yield within(title, library_times(large, "vulkan", repeats=3)["run"], tenth, "x a tenth", 30)


def instructions(module: Path) -> int:
    return len(re.findall(r"^  [%a-z]", call(["llvm-dis-22", module, "-o", "-"]).stdout, re.MULTILINE))


def legal_share() -> Iterator[Row]:
    for name, modules in [("darktable", darktable()), ("piglit", piglit())]:
        output, report = WORK / f"{name}-typed", WORK / f"{name}-typed.json"
        command: list[str | Path] = [CLI, "-r", "vulkan", "-j2", "--output-dir", output, "--report", report]
        subprocess.run([*command, *modules], capture_output=True, check=False)
        inputs = json.loads(report.read_text())["inputs"]
        legal = [Path(entry["file"]) for entry in inputs if not entry["refusals"] and "error" not in entry]
        share = 100 * len(legal) / len(modules)
        yield Row(f"{name} modules in the legal form", f"{len(legal)} of {len(modules)}", share, "%", 95)
        before = sum(map(instructions, legal))
        after = sum(instructions(output / module.name) for module in legal)
        yield Row("  growth", f"{before} to {after} instructions", 100 * (after / before - 1), "%", 5, False)
        reasons = Counter(
            reason for entry in inputs for reason in {each["reason"].split(", in an")[0] for each in entry["refusals"]}
        )
        for reason, count in reasons.most_common():
            yield Row("  refused", reason, count, "modules")

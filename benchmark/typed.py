"""typed-access on real kernels."""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .kernels import darktable, piglit
from .measure import CLI, WORK, Row, call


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

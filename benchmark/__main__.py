"""The command line of tools/bench."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator

from . import accesses, arrays, coercion, commands, headers, patterns, scaling, sets, typed
from .measure import ROOT, WORK, Row, need

GROUPS: dict[str, Callable[[], Iterator[Row]]] = {
    "coercion": coercion.speed,
    "code": coercion.code_size,
    "accesses": accesses.speed,
    "arrays": arrays.speed,
    "promoted": arrays.share,
    "legal": typed.legal_share,
    "patterns": patterns.speed,
    "sets": sets.walks,
    "interfaces": sets.interfaces,
    "cli": commands.speed,
    "scaling": scaling.growth,
    "headers": headers.costs,
}


def show(row: Row) -> str:
    bound = ">=" if row.higher_is_better else "<="
    verdict = "" if row.target is None else f"{bound} {row.target:<5g} {'met' if row.is_met else 'MISSED'}"
    return f"{row.work:<52} {row.detail:<46} {row.figure:8.2f} {row.unit:<21} {verdict}".rstrip()


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/bench", description="Exits with 1 if a target is missed.")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)} (default: all)")
    groups = parser.parse_args().groups or list(GROUPS)
    for group in groups:
        if group not in GROUPS:
            parser.error(f"unknown group {group}")
    need("llvm-22", "clang-22", "time")
    subprocess.run([ROOT / "tools/dev", "build", "irrewrite-cli", "irrewrite-plugin", "irrewrite-timer"], check=True)
    WORK.mkdir(exist_ok=True)
    all_met = True
    for group in groups:
        for row in GROUPS[group]():
            print(show(row), flush=True)
            all_met &= row.is_met
    return 0 if all_met else 1


sys.exit(main())

"""JSON pattern rules beside MLIR's PDL and beside hand-written C++."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .inputs import libclc
from .measure import (
    ROOT,
    WORK,
    Cost,
    Row,
    best_of,
    call,
    faster,
    header,
    library_figures,
    need,
    self_timed,
    within,
    write,
)

LLVM = Path("/usr/lib/llvm-22")
MATCHERS = {"add": "m_c_Add", "sub": "m_Sub", "mul": "m_c_Mul", "and": "m_c_And", "or": "m_c_Or", "xor": "m_c_Xor"}
MATCHERS |= {"shl": "m_Shl", "lshr": "m_LShr", "ashr": "m_AShr"}


@dataclass(frozen=True)
class Rule:
    """`outer(inner(x, literal), y)` becomes `y`. The literals are rare, so the rules are tried and hardly fire."""

    outer: str
    inner: str
    literal: int


def rules(count: int) -> list[Rule]:
    chooser = random.Random(1)
    return [Rule(chooser.choice(list(MATCHERS)), chooser.choice(list(MATCHERS)), 70001 + 2 * n) for n in range(count)]


def as_json(count: int) -> Path:
    entries = [
        {
            "name": f"r{rule.literal}",
            "kind": "pattern",
            "match": [f"%t = {rule.inner} %x, {rule.literal}", f"%r = {rule.outer} %t, %y"],
            "replace": ["%r = %y"],
        }
        for rule in rules(count)
    ]
    return write(f"rules{count}.json", json.dumps({"version": 1, "rules": entries}))


def build(source: Path, *libraries: str) -> Path:
    program = WORK / source.stem
    if not program.exists():
        flags = ["-O3", "-DNDEBUG", "-std=c++17", f"-I{LLVM}/include", f"-L{LLVM}/lib", f"-Wl,-rpath,{LLVM}/lib"]
        call(["c++", *flags, source, *libraries, "-lLLVM", "-o", program])
    return program


def handwritten(count: int) -> Cost:
    cases = ""
    for outer, matcher in MATCHERS.items():
        cases += f"case Instruction::{matcher.rsplit('_', 1)[1]}:\n"
        for rule in rules(count):
            inner = f"{MATCHERS[rule.inner]}(m_Value(x), m_SpecificInt({rule.literal}))"
            cases += f"if (match(&i, {matcher}({inner}, m_Value(y)))) return y;\n" if rule.outer == outer else ""
        cases += "break;\n"
    template = (ROOT / "benchmark/handwritten.cpp.in").read_text()
    return self_timed([build(write(f"handwritten{count}.cpp", template.replace("@CASES@", cases))), libclc()])


def pdl(count: int) -> Cost:
    need("libmlir-22-dev", "mlir-22-tools")
    module = WORK / "libclc.mlir"
    if not module.exists():
        # MLIR cannot import the vector forms of these intrinsics, so they become plain functions.
        text = re.sub(r"@llvm\.(ldexp|frexp)\.v", r"@\1.v", call(["llvm-dis-22", libclc(), "-o", "-"]).stdout)
        call(["mlir-translate-22", "--import-llvm", write("importable.ll", text), "-o", module])
    patterns = "".join(
        f"""pdl.pattern : benefit(1) {{
  %type = pdl.type
  %x = pdl.operand
  %y = pdl.operand
  %value = pdl.attribute = {rule.literal} : i32
  %constant = pdl.operation "llvm.mlir.constant" {{"value" = %value}} -> (%type : !pdl.type)
  %c = pdl.result 0 of %constant
  %inner = pdl.operation "llvm.{rule.inner}"(%x, %c : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %t = pdl.result 0 of %inner
  %root = pdl.operation "llvm.{rule.outer}"(%t, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %root {{ pdl.replace %root with (%y : !pdl.value) }}
}}
"""
        for rule in rules(count)
    )
    driver = build(ROOT / "benchmark/pdl_driver.cpp", "-lMLIR")
    return self_timed([driver, write(f"rules{count}.mlir", patterns), module])


def mostly_rewritten(count: int) -> Path:
    lines = [f"  %v{n + 1} = {('mul', 'sdiv', 'add')[n % 3]} i32 %v{n}, {2 << n % 8}\n" for n in range(count)]
    return write(f"rewritten{count}.ll", f"define i32 @f(i32 %v0) {{\n{''.join(lines)}  ret i32 %v{count}\n}}\n")


def speed() -> Iterator[Row]:
    for count in (256, 1024):
        ours = library_figures(libclc(), as_json(count), repeats=3)
        yield within(f"{count} pattern rules on libclc", ours["run"], ours["walk"], "walks", 2)
        yield within("  loading them", ours["load"], ours["walk"], "walks", 1)
        cost = Cost(ours["run"], ours["memory"])
        yield faster("  against PDL", cost, pdl(count), 5)
        if count == 256:
            own, switch = best_of(3, partial(header, libclc(), as_json(count)), partial(handwritten, count))
            yield faster("  against a hand-written switch", own, switch, 2)
    busy = library_figures(mostly_rewritten(300_000), ROOT / "test/cases/language/rules.json", repeats=2)
    detail = f"{busy['applied']:.0f} rewrites in {busy['run']:.0f} ms"
    yield Row("two thirds of 300,000 instructions rewritten", detail, 1e6 * busy["run"] / busy["applied"], "ns each")

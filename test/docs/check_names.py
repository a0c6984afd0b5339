"""check_names.py ROOT: prints a C++ file that looks up each public name, with LLVM's namespace open too.

It fails if the docs lack one of the names. The headers are formatted, so a declaration starts its line.
"""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
TYPE = r"(?:class|struct|enum class) (\w+)|using (\w+) =|using detail::[\w:]+::(\w+);"
FUNCTION = r"(?:[\w:<>, ]+ [*&]?)?(\w+)\("
names = set()
for header in (root / "include").rglob("*.h"):
    for block in re.findall(r"^namespace irrewrite \{$(.*?)^\} // namespace", header.read_text(), re.M | re.S):
        block = re.sub(r"^template <(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>\s*", "", block, flags=re.M)
        names |= {"".join(found) for found in re.findall(rf"^(?! )(?:{TYPE}|{FUNCTION})", block, re.M)}

docs = "".join((root / "docs" / page).read_text() for page in ["api.md", "embedding.md"])
code = " ".join(re.findall(r"```.*?```|`[^`]*`", docs, re.S))
if undocumented := sorted(names - set(re.findall(r"\w+", code))):
    sys.exit(f"public, but not in the docs: {', '.join(undocumented)}")

for header in ["config.h", "compiled.h", "graph/rule_graph.h", "graph/web_pictures.h"]:
    print(f"#include <irrewrite/{header}>")
for header in ["Passes/PassBuilder.h", "IR/LegacyPassManager.h", "Analysis/MemorySSA.h", "Support/CommandLine.h"]:
    print(f"#include <llvm/{header}>")
print("using namespace llvm;\nusing namespace irrewrite;\nirrewrite::Registry *registry;")
for name in sorted(names - {"Registry"}):
    print(f"namespace finds_{name} {{ using ::{name}; }}")

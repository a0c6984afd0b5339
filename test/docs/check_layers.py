"""check_layers.py HEADERS: holds the folder of headers to the layering that docs/architecture.md describes."""

import re
import sys
from pathlib import Path

LAYERS = ["support", "ir", "pattern", "rewrite", "memory", "strategy", "host", "rules", "language", "config", "graph"]
ENGINE = LAYERS[: LAYERS.index("rules")]

root = Path(sys.argv[1])
includes = {
    str(path.relative_to(root)): re.findall(r'#include "irrewrite/(.*\.h)"', path.read_text())
    for path in sorted(root.rglob("*.h"))
}
problems = [
    f"{path.name}/ is not a known layer" for path in root.iterdir() if path.is_dir() and path.name not in LAYERS
]


def layer_of(header):
    return header.split("/")[0]


def client_of(header):
    """The kind that a header belongs to, or else its layer."""
    return Path(header.split("/")[1]).stem if layer_of(header) == "rules" else layer_of(header)


for header, included in includes.items():
    for other in included:
        if layer_of(other) == "graph" and layer_of(header) != "graph":
            problems.append(f"{header} includes {other}, and so needs Boost")
        elif layer_of(header) in LAYERS and layer_of(other) not in LAYERS[: LAYERS.index(layer_of(header)) + 1]:
            problems.append(f"{header} includes {other}, which is not above it")
        elif layer_of(header) == layer_of(other) == "rules" and client_of(header) != client_of(other):
            problems.append(f"{header} includes {other}, which belongs to another kind")
    clients = {client_of(user) for user, used in includes.items() if header in used}
    if layer_of(header) in ENGINE and len(clients) <= 1 and not clients & {*ENGINE, "irrewrite.h"}:
        problems.append(f"{header} belongs with its one client: {', '.join(clients)}")

sys.exit("\n".join(problems) or None)

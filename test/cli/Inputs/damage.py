"""damage.py FILE FOLDER COUNT: copies of FILE with a few bytes changed."""

import random
import sys
from pathlib import Path

original = Path(sys.argv[1]).read_bytes()
for seed in range(int(sys.argv[3])):
    chooser = random.Random(seed)
    damaged = bytearray(original)
    for _ in range(3):
        damaged[chooser.randrange(8, len(damaged))] = chooser.randrange(256)
    Path(sys.argv[2], f"{seed}.bc").write_bytes(damaged)

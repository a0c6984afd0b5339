"""Kills irrewrite and its worker as soon as they have begun to write a large module to the given file."""

import os
import signal
import subprocess
import sys
from pathlib import Path

Path("large.ll").write_text("".join(f"define void @f{n}() {{\n  ret void\n}}\n" for n in range(60_000)))
process = subprocess.Popen(["irrewrite", "-r", "amdgpu", "-S", "large.ll", "-o", sys.argv[1]], start_new_session=True)
while not any(Path().glob(".irrewrite-*")):
    assert process.poll() is None, "it finished before it could be killed"
os.killpg(process.pid, signal.SIGKILL)
process.wait()

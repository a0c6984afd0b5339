"""signals.py LIBRARY: sends signals to irrewrite while LIBRARY, built from pause_in_write.c, holds it in a write."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

environment = dict(os.environ, LD_PRELOAD=sys.argv[1])
if "ASAN_OPTIONS" in environment:
    environment["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
endings = [signal.SIGTERM, signal.SIGHUP, signal.SIGINT]
for number in endings:
    signal.signal(number, signal.SIG_DFL)


def temporaries():
    return list(Path().glob("**/.irrewrite-*"))


def start(arguments, writers=1):
    """Returns the process, and the ids of those that are writing."""
    process = subprocess.Popen(
        ["irrewrite", "-q", "-S", *arguments.split()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,
    )
    ids = [int(process.stdout.readline()) for _ in range(writers)]
    assert len(temporaries()) == writers
    return process, ids


def expect_death(process, number):
    assert process.wait() == -number, (number, process.returncode)
    assert not temporaries(), number
    assert Path("kept").read_text() == "precious"


Path("kept").write_text("precious")
for number in endings:
    for target in ["parent", "worker", "group"]:
        process, [worker] = start("a.ll -o kept")
        os.kill({"parent": process.pid, "worker": worker, "group": -process.pid}[target], number)
        expect_death(process, number)

    process, workers = start("a.ll b.ll -j 2 --output-dir batch", writers=2)
    os.kill(workers[0], signal.SIGSTOP)
    process.send_signal(number)
    expect_death(process, number)
    assert not any(Path("batch").iterdir())

    # The parent writes the report itself.
    process, [writer] = start("missing.ll -o out.ll --report kept")
    assert writer == process.pid
    process.send_signal(number)
    expect_death(process, number)

# A worker that is interrupted costs no other input, and the report says what happened.
process, workers = start("a.ll b.ll -j 2 --output-dir batch --report report.json", writers=2)
os.kill(workers[0], signal.SIGTERM)
process.stdin.close()
expect_death(process, signal.SIGTERM)
assert len(list(Path("batch").iterdir())) == 1
errors = [entry.get("error", "") for entry in json.loads(Path("report.json").read_text())["inputs"]]
assert sorted(errors) == ["", "interrupted (Terminated)"], errors

# As under nohup.
signal.signal(signal.SIGHUP, signal.SIG_IGN)
process, _ = start("a.ll -o out.ll")
os.killpg(process.pid, signal.SIGHUP)
process.stdin.close()
assert process.wait() == 0
assert "phi <4 x i32>" in Path("out.ll").read_text()

# Nothing can clean up after SIGKILL, but the old output is whole.
process, _ = start("a.ll -o kept")
os.killpg(process.pid, signal.SIGKILL)
assert process.wait() == -signal.SIGKILL
assert Path("kept").read_text() == "precious"

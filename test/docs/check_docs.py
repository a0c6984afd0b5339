"""check_docs.py PAGE BUILD LLVM_INCLUDE: holds a page to what it shows, in the current folder.

A block with `file=NAME` is saved. In a `console` block, each `$` command must exit as the block says and print the
lines below it, in order. An `llvm output` block must be a part of what the last command printed, to the letter.
The `cpp` blocks together must compile. The scripts in an `sh` block, and links, must exist.
"""

import re
import subprocess
import sys
from pathlib import Path

page, build, llvm_include = map(Path, sys.argv[1:])
root = Path(__file__).resolve().parents[2]
for name, target in [("examples", root / "examples"), ("build", build)]:
    Path(name).symlink_to(target)


def run(command, expected=(), status=0):
    result = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == status, f"{command} exited with {result.returncode}:\n{result.stdout}"
    lines = iter(result.stdout.splitlines())
    for wanted in expected:
        assert any(wanted.strip() in line for line in lines), f"{command} does not print {wanted!r}:\n{result.stdout}"
    return result.stdout


snippets = printed = ""
for language, option, body in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
    if option.startswith("file="):
        Path(option[5:]).write_text(body)
    elif option == "output":
        assert body in printed, f"the last command does not print\n{body}but\n{printed}"
    elif language == "cpp":
        snippets += body
    elif language == "console":
        for command, *expected in map(str.splitlines, re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]):
            printed = run(command, expected, int(option.removeprefix("exit=") or 0))
    elif language == "sh":
        for command in body.splitlines():
            assert (root / command.split()[0]).exists(), command
            if command.startswith("tools/dev run "):
                run(command.replace("tools/dev run", "irrewrite"))

for link in re.findall(r"\]\(([^)#]+)", re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)):
    assert (page.parent / link).exists(), f"{link} does not exist"
if snippets:
    Path("snippets.cpp").write_text(snippets)
    run(f"c++ -std=c++17 -Wall -Wextra -Werror -fsyntax-only -I'{root}/include' -isystem '{llvm_include}' snippets.cpp")

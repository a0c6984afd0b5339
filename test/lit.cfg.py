# lit runs this file with `config` and `lit_config` defined.
# ruff: noqa: F821
import os
import shutil
import subprocess
from pathlib import Path

import lit.formats

here = Path(__file__).parent
build = Path(lit_config.params["build"])
major = int(lit_config.params["llvm_major"])
path = os.pathsep.join([str(build / "bin"), lit_config.params["llvm_tools"], str(here / "bin"), os.environ["PATH"]])

config.name = "irrewrite"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".test", ".cl"]
config.excludes = ["support", "unit", "fuzz", "packaging", "Inputs", "small-vector-kernels.ll"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "test" / "lit")
config.environment["PATH"] = path
config.substitutions += [
    ("%root", str(here.parent)),
    ("%build", str(build)),
    ("%plugin", str(build / "lib" / "irrewrite-plugin.so")),
]
config.available_features |= {f"llvm-{older}-or-later" for older in range(16, major + 1)}
config.available_features |= {tool for tool in ["llc-19", "llc-22", "spirv-val", "csmith", "dot"] if shutil.which(tool)}
if (build / "bin" / "irrewrite-check").exists():
    config.available_features.add("z3")
if Path(lit_config.params["llvm_tools"], "clang").exists():
    config.available_features.add("clang")
if Path(lit_config.params["llvm_tools"], "ld.lld").exists():
    config.available_features.add("lld")
if "ASAN_OPTIONS" in os.environ:
    config.available_features.add("sanitizer")
    # The plugin brings the sanitizer to a host that was built without it.
    runtime = subprocess.check_output(["c++", "-print-file-name=libasan.so"], text=True).strip()
    preload = f"LD_PRELOAD={runtime} ASAN_OPTIONS={os.environ['ASAN_OPTIONS']}:detect_leaks=0"
    hosts = build / "test" / "hosts"
    hosts.mkdir(exist_ok=True)
    for host in ["opt", "clang", "ld.lld"]:
        (hosts / host).write_text(f'#!/bin/sh\n{preload} exec {lit_config.params["llvm_tools"]}/{host} "$@"\n')
        (hosts / host).chmod(0o755)
    config.environment["PATH"] = os.pathsep.join([str(hosts), path])

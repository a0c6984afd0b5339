"""OpenCL kernels of real programs, fetched as Debian packages and compiled under build/bench."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from .measure import WORK, call

# Left on, the peer would have run inside clang already.
NO_PROMOTION = ["-mllvm", "-disable-promote-alloca-to-vector"]
TARGETS = {
    "spir64": ["-target", "spir64"],
    "amdgcn": ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", *NO_PROMOTION],
}
HASHCAT_KERNELS = ["m00000_a0-pure", "m00100_a1-pure", "m01400_a3-pure", "m00500-pure", "m03200-pure"]
HASHCAT_OPTIONS = """KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) VECT_SIZE=1 DGST_R0=0 DGST_R1=3 DGST_R2=2 DGST_R3=1
    DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=0 ATTACK_MODE=0 VENDOR_ID=2147483648 DEVICE_TYPE=4
    LOCAL_MEM_TYPE=1 CUDA_ARCH=0 FIXED_LOCAL_SIZE=8""".split()


def unpack(package: str) -> Path:
    folder = WORK / package
    if not folder.exists():
        call(["apt-get", "download", package], cwd=WORK)
        archive = next(WORK.glob(f"{package}_*.deb"))
        call(["dpkg-deb", "-x", archive, folder])
        archive.unlink()
    return folder


def compile_all(name: str, sources: list[Path], target: str, options: list[str]) -> list[Path]:
    """The modules of those sources that compile."""
    folder = WORK / f"{name}-{target}"

    def compile_one(numbered: tuple[int, Path]) -> None:
        number, source = numbered
        command = ["clang-22", "-cl-std=CL1.2", *TARGETS[target], "-O2", "-w", "-emit-llvm", "-c", *options]
        output = folder / f"{number}-{source.stem}.bc"
        subprocess.run([*command, f"-I{source.parent}", source, "-o", output], capture_output=True, check=False)

    if not (folder / "done").exists():
        folder.mkdir(exist_ok=True)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(compile_one, enumerate(sorted(sources))))
        (folder / "done").touch()
    return sorted(folder.glob("*.bc"))


@cache
def darktable(target: str = "spir64") -> list[Path]:
    return compile_all("darktable", list(unpack("darktable").rglob("*.cl")), target, [])


@cache
def piglit() -> list[Path]:
    return compile_all("piglit", list(unpack("piglit").rglob("*.cl")), "spir64", [])


@cache
def hashcat(target: str = "spir64") -> list[Path]:
    folder = unpack("hashcat-data") / "usr/share/hashcat/OpenCL"
    options = [f"-D{option}" for option in [*HASHCAT_OPTIONS, f"INCLUDE_PATH={folder}"]]
    return compile_all("hashcat", [folder / f"{name}.cl" for name in HASHCAT_KERNELS], target, options)

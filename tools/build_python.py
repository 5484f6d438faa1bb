"""Build the sdist, and from it the wheel, into a folder: build_python.py FOLDER."""

import os
import platform
import shlex
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "packages/basis-py"
PYTHON = [sys.executable, "-m"]
GLIBC = "2.17"


def old_glibc_linker() -> str:
    """Zig links against any glibc's symbols. It does not compile here, since its Clang spills a
    register of the AVX2 tile, and fits then take 1.6 times as long as with GCC.
    """
    target = f"--target={platform.machine()}-linux-gnu.{GLIBC}"
    # Zig's own runtime would replace glibc's exp, log and memcpy, which changes results and speed.
    runtime = subprocess.check_output(["cc", "-print-libgcc-file-name"], text=True).strip()
    return shlex.join([*PYTHON, "ziglang", "cc", target, "-shared", "-s", "-rtlib=none", runtime])


def build(folder: Path) -> None:
    # Two more environments would only cost time: tests/install builds in isolation, as pip does.
    command = [*PYTHON, "build", "--quiet", "--no-isolation", "--outdir", str(folder), str(PACKAGE)]
    linker = {"LDSHARED": old_glibc_linker()} if sys.platform == "linux" else {}
    subprocess.run(command, env=os.environ | linker, check=True)
    # auditwheel refuses a wheel that needs more than the tag promises.
    tag = f"manylinux_{GLIBC.replace('.', '_')}_{platform.machine()}"
    for wheel in list(folder.glob("*-linux_*.whl")):
        repair = ["auditwheel", "repair", "--plat", tag, "--wheel-dir", str(folder), str(wheel)]
        subprocess.run([*PYTHON, *repair], check=True)
        wheel.unlink()


if __name__ == "__main__":
    build(Path(sys.argv[1]))

"""Build the sdist, and from it the wheel, into a folder: build_python.py FOLDER."""

import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "packages/basis-py"


def build(folder: Path) -> None:
    python = [sys.executable, "-m"]
    subprocess.run([*python, "build", "--quiet", "--outdir", folder, PACKAGE], check=True)
    # auditwheel gives the oldest manylinux tag that the wheel's use of glibc allows.
    for wheel in list(folder.glob("*-linux_*.whl")):
        subprocess.run([*python, "auditwheel", "repair", "--wheel-dir", folder, wheel], check=True)
        wheel.unlink()


if __name__ == "__main__":
    build(Path(sys.argv[1]))

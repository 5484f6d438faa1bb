"""Refresh csrc/, take the version from the engine, and build the extension."""

import re
import subprocess
import sys
from pathlib import Path

from setuptools import setup

CSRC = Path("csrc")
GEN_CSRC = Path("../../tools/gen-csrc/gen_csrc.py")

# A checkout has the engine beside this package; an sdist has only the copy.
if Path("../basis-c").is_dir():
    subprocess.run([sys.executable, GEN_CSRC, CSRC], check=True)
elif not CSRC.is_dir():
    sys.exit("The C engine is missing: build from a whole checkout of basis, or from its sdist.")

version_header = (CSRC / "src/api/version.h").read_text(encoding="utf-8")
(version,) = re.findall(r'#define BASIS_VERSION "(.+)"', version_header)

setup(
    version=version,
    cffi_modules=["build_ffi.py:ffi"],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)

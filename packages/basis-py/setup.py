"""Refresh csrc/, take the version from the engine, and build the extension."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError

CSRC = Path("csrc")
GEN_CSRC = Path("../../tools/gen-csrc/gen_csrc.py")
# Free-threaded Python has no stable ABI, so its wheel serves only its own version.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")
ADVICE = """
wlearn-basis could not compile its C engine. It needs GCC or Clang, and Python's headers:
  macOS:           xcode-select --install
  Debian, Ubuntu:  apt install gcc python3-dev
  Fedora:          dnf install gcc python3-devel
  Windows:         the build uses the package ziglang, which pip fetches unless it is told not to
The variable CC chooses another compiler, except on Windows. Or install one of the wheels that
`make dist` builds on another machine.
"""


class BuildEngine(build_ext):
    def build_extension(self, extension: Extension) -> None:
        try:
            if self.compiler.compiler_type == "msvc":
                self.build_with_zig(extension)
            else:
                super().build_extension(extension)
        except (CCompilerError, ExecError, OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"{str(error)[-200:]}\n{ADVICE}")

    def build_with_zig(self, extension: Extension) -> None:
        """Microsoft's compiler lacks the vector types of the kernels. Zig's Clang has them."""
        output = Path(self.get_ext_fullpath(extension.name))
        linked = Path(self.build_temp, output.name)  # Zig puts an import library beside it
        python = "python3" if STABLE_ABI else f"python{sys.version_info[0]}{sys.version_info[1]}t"
        machine = {"win-amd64": "x86_64", "win-arm64": "aarch64", "win32": "x86"}[self.plat_name]
        command = [sys.executable, "-m", "ziglang", "cc", f"--target={machine}-windows-gnu"]
        command += [
            "-shared",
            "-s",
            "-o",
            linked,
            *extension.extra_compile_args,
            *extension.sources,
        ]
        # Python's headers expect these from Microsoft's compiler, or from its command line.
        command += [] if machine == "x86" else ["-DMS_WIN64="]
        command += [] if STABLE_ABI else ["-DPy_GIL_DISABLED=1", "-D_CFFI_NO_LIMITED_API"]
        command += [f"-I{folder}" for folder in [*extension.include_dirs, *self.include_dirs]]
        subprocess.run([*command, Path(sys.base_prefix, "libs", f"{python}.lib")], check=True)
        self.mkpath(str(output.parent))
        self.copy_file(str(linked), str(output))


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
    cmdclass={"build_ext": BuildEngine},
    options={"bdist_wheel": {"py_limited_api": "cp310"}} if STABLE_ABI else {},
)

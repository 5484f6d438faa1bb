"""Build wheels for other platforms from the sdist and the wheel that are in a folder.

Zig compiles the extension, and the rest of each wheel is the host's.
"""

import argparse
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

PYTHON = [sys.executable, "-m"]


class Platform(NamedTuple):
    target: str  # as Zig spells it
    extension: str
    options: tuple[str, ...]  # which describe it to Python's headers, and link it to Python


# What pyconfig.h says of every 64-bit platform, as far as the stable ABI's headers ask.
PYCONFIG = """
#pragma once
#define HAVE_SSIZE_T 1
#define HAVE_STDDEF_H 1
#define HAVE_SYS_TYPES_H 1
#define HAVE_WCHAR_H 1
#define HAVE_LONG_LONG 1
#define SIZEOF_INT __SIZEOF_INT__
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_LONG_LONG __SIZEOF_LONG_LONG__
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#define SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__
#include <sys/types.h>
#ifdef __linux__
#include <alloca.h>
#endif
"""
MACOS = ("-Wl,-undefined,dynamic_lookup",)
WINDOWS = ("-DMS_WINDOWS", "-DMS_WIN32", "-DPy_ENABLE_SHARED", "-DHAVE_DECLSPEC_DLL", "python3.lib")
# By the tag of the wheel.
PLATFORMS = {
    "win_amd64": Platform("x86_64-windows-gnu", "_native.pyd", WINDOWS),
    "macosx_11_0_arm64": Platform("aarch64-macos.11.0", "_native.abi3.so", MACOS),
    "macosx_11_0_x86_64": Platform("x86_64-macos.11.0", "_native.abi3.so", MACOS),
    "manylinux_2_17_aarch64": Platform("aarch64-linux-gnu.2.17", "_native.abi3.so", ()),
}


def run(*command: str | Path) -> None:
    subprocess.run([*PYTHON, *command], check=True)


def write_python_interface() -> None:
    """Write Python's headers, and a library through which Windows finds their names in its DLL."""
    headers = shutil.copytree(sysconfig.get_path("include"), Path("python"))
    (headers / "pyconfig.h").write_text(PYCONFIG)
    text = "".join(header.read_text(encoding="utf-8") for header in headers.glob("*.h"))
    names = sorted(set(re.findall(r"\b_?Py\w+", text)))
    Path("python3.def").write_text("\n".join(["LIBRARY python3.dll", "EXPORTS", *names]))
    run("ziglang", "dlltool", "-m", "i386:x86-64", "-d", "python3.def", "-l", "python3.lib")


def build(folder: Path, tags: list[str]) -> None:
    """This works in the current directory, which must be empty."""
    (sdist,) = folder.glob("*.tar.gz")
    (host_wheel,) = folder.glob("*.whl")
    name = sdist.name.removesuffix(".tar.gz")
    run("tarfile", "--extract", sdist)
    os.chdir(name)
    extension = runpy.run_path("build_ffi.py")["ffi"].distutils_extension("glue", verbose=False)
    includes = [f"-I{path}" for path in [*extension.include_dirs, "python"]]
    flags = ["-shared", "-s", *extension.extra_compile_args, *includes]
    write_python_interface()
    for tag in tags:
        if tag in host_wheel.name:
            continue
        target, file, options = PLATFORMS[tag]
        run("ziglang", "cc", f"--target={target}", *flags, *extension.sources, *options, "-o", file)
        run("wheel", "unpack", "--dest", tag, host_wheel)
        package = Path(tag, name, "wlearn_basis")
        (package / "_native.abi3.so").unlink()
        shutil.move(file, package)
        metadata = Path(tag, name, f"{name}.dist-info/WHEEL")
        metadata.write_text(
            re.sub(r"(Tag: .*\n)+", f"Tag: cp310-abi3-{tag}\n", metadata.read_text())
        )
        run("wheel", "pack", "--dest-dir", folder, Path(tag, name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tags", nargs="*", choices=list(PLATFORMS), default=list(PLATFORMS))
    args = parser.parse_args()
    folder = args.folder.resolve()
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        build(folder, args.tags)

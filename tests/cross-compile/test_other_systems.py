"""The engine compiles for macOS and Windows. Nothing is run there. Run by `tox -e cross`."""

import subprocess
from pathlib import Path

import ziglang

from repository import ROOT

ENGINE = ROOT / "packages/basis-c"
SOURCES = sorted(ENGINE.glob("src/**/*.c"))
FLAGS = ["-std=c11", "-O0", "-g0", "-fno-sanitize=undefined", "-Wall", "-Wextra", "-Werror"]


def compile_for(target, *options, cwd):
    includes = [f"-I{ENGINE / 'include'}", f"-I{ENGINE / 'src'}", "-DBASIS_BUILD_SHARED"]
    zig = [Path(ziglang.__file__).with_name("zig"), "cc", f"--target={target}"]
    subprocess.run([*zig, *FLAGS, *includes, *options], cwd=cwd, check=True)


def test_macos_library_links(tmp_path):
    compile_for("aarch64-macos", *SOURCES, "-shared", "-o", "libbasis.dylib", cwd=tmp_path)
    assert (tmp_path / "libbasis.dylib").read_bytes().startswith(b"\xcf\xfa\xed\xfe")


def test_windows_objects_compile(tmp_path):
    # Linking would first build MinGW's whole runtime, which takes minutes.
    for source in SOURCES:
        compile_for("x86_64-windows-gnu", "-c", source, "-o", "one.obj", cwd=tmp_path)
    assert (tmp_path / "one.obj").read_bytes().startswith(b"\x64\x86")

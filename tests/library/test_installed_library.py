"""`cmake --install` gives what a C program needs. Run by `tox -e c`."""

import os
import subprocess

import pytest

from repository import ROOT

EXAMPLE = ROOT / "examples/c"


def output(*command, **variables):
    return subprocess.check_output(command, text=True, env={**os.environ, **variables})


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", os.environ["BASIS_BUILD_DIR"], "--prefix", folder)
    return folder


def test_example_builds_with_cmake(prefix, tmp_path):
    output("cmake", "-S", EXAMPLE, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", tmp_path)
    assert output(tmp_path / "example").endswith("f(1.5) = 2.25\n")


def test_example_builds_with_pkg_config(prefix, tmp_path):
    (description,) = prefix.rglob("basis.pc")

    def ask(*options):
        return output("pkg-config", *options, "basis", PKG_CONFIG_PATH=description.parent).split()

    warnings = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    flags = [*ask("--cflags", "--libs"), f"-Wl,-rpath,{ask('--variable=libdir')[0]}"]
    output("cc", *warnings, EXAMPLE / "example.c", *flags, "-o", tmp_path / "example")
    assert output(tmp_path / "example") == f"basis {ask('--modversion')[0]}: f(1.5) = 2.25\n"

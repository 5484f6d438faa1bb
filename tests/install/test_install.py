"""Each way to install gives a working package, away from the checkout. Run by `tox -e install`."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from repository import ROOT, python_blocks
from symbols import exported_symbols, imported_symbols, needs_elf

ROUTES = ["sdist", "git", "wheel"]


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def commit_working_tree(repository):
    """A repository of what `git add --all` would take, so that uncommitted work is tested too."""
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run("git", "init", cwd=repository)
    run("git", "add", "--all", cwd=repository)
    run("git", *author, "commit", "--no-gpg-sign", "--message=Snapshot", cwd=repository)
    return repository


def install(requirement, folder):
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-compile", requirement, cwd=folder)
    return python


@pytest.fixture(scope="module")
def wheel():
    return Path(os.environ["TOX_PACKAGE"])


@pytest.fixture(scope="module")
def installs(wheel, tmp_path_factory):
    """The future interpreter of each route. Two routes compile the engine, so they run at once."""
    (sdist,) = wheel.parent.glob("*.tar.gz")
    repository = commit_working_tree(tmp_path_factory.mktemp("repository"))
    git = f"git+{repository.as_uri()}#subdirectory=packages/basis-py"
    requirements = {"sdist": sdist, "git": git, "wheel": wheel}
    with ThreadPoolExecutor() as pool:
        return {
            r: pool.submit(install, requirements[r], tmp_path_factory.mktemp(r)) for r in ROUTES
        }


@pytest.mark.parametrize("route", ROUTES)
def test_readme_example_runs(installs, route, tmp_path):
    example = python_blocks(ROOT / "packages/basis-py/README.md")[0]
    assert run(installs[route].result(), "-I", "-c", example, cwd=tmp_path)
    assert (tmp_path / "model.wlrn").read_bytes().startswith(b"WLRN")


@pytest.mark.parametrize("route", ROUTES)
def test_package_engine_and_metadata_share_one_version(installs, route, wheel, tmp_path):
    program = """if True:
        from importlib.metadata import version
        from wlearn_basis import __version__
        from wlearn_basis._native import ffi, lib
        print(__version__, ffi.string(lib.basis_version()).decode(), version("wlearn-basis"))
    """
    versions = run(installs[route].result(), "-I", "-c", program, cwd=tmp_path).split()
    assert versions == 3 * [wheel.name.split("-")[1]]


def test_a_source_install_without_a_compiler_says_what_to_do(wheel, tmp_path):
    (sdist,) = wheel.parent.glob("*.tar.gz")
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", sdist]
    without = os.environ | {"CC": str(tmp_path / "absent")}
    result = subprocess.run(command, cwd=tmp_path, env=without, capture_output=True, text=True)
    assert result.returncode != 0
    assert "It needs GCC or Clang" in result.stdout + result.stderr


def test_wheel_serves_every_python_from_3_10(wheel):
    assert "-cp310-abi3-" in wheel.name


@needs_elf
def test_wheel_is_for_glibc_2_17(wheel):
    report = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel, cwd=ROOT).split())
    tag = re.search(r'consistent with the following platform tag: "(manylinux\w+)"', report)[1]
    assert tag.startswith("manylinux_2_17_")
    assert tag in wheel.name


def test_npm_package_has_the_same_version(wheel):
    listed = json.loads((ROOT / "packages/basis-js/package.json").read_text(encoding="utf-8"))
    assert listed["version"] == wheel.name.split("-")[1]


def test_wheel_holds_the_package_and_no_more(wheel):
    source = ROOT / "packages/basis-py/src"
    files = [*source.rglob("*.py*"), *source.glob("wlearn_basis/cli/templates/*")]
    modules = {path.relative_to(source).as_posix() for path in files}
    expected = {name for name in modules if not name.endswith(".pyc")}
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if not re.search(r"dist-info/|/$", name)}
    assert shipped == expected | {"wlearn_basis/_native.abi3.so", "wlearn_basis/py.typed"}


def test_wheel_requires_only_cffi_narwhals_numpy_and_wlearn(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        requirements = map(
            Requirement, message_from_bytes(archive.read(name)).get_all("Requires-Dist")
        )
    assert {r.name for r in requirements if not r.marker} == {"cffi", "narwhals", "numpy", "wlearn"}


@pytest.fixture
def extension(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        return archive.extract("wlearn_basis/_native.abi3.so", tmp_path)


@needs_elf
def test_extension_exports_only_its_entry_point(extension):
    assert exported_symbols(extension) == {"PyInit__native"}


@needs_elf
def test_extension_takes_its_c_library_from_glibc_2_17(extension):
    imported = imported_symbols(extension)
    # A function that this glibc lacks is left without a version, where auditwheel would miss it.
    assert {name for name in imported if not re.match(r"_?Py|\w+@GLIBC_", name)} == set()
    assert {"exp", "log", "memcpy"} <= {name.split("@")[0] for name in imported}

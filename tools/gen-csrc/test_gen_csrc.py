import os
import subprocess
import sys

import gen_csrc
import pytest

SOURCES = {"include/basis.h": "api", "src/base/error.c": "error", "src/base/error.h": "header"}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def read(root):
    return {p.relative_to(root).as_posix(): p.read_text() for p in root.rglob("*") if p.is_file()}


def run(engine, copy, *options):
    return gen_csrc.main([str(copy), "--engine", str(engine), *options])


@pytest.fixture
def engine(tmp_path):
    write(tmp_path / "engine", SOURCES | {"tests/test.c": "", "src/notes.md": "", "build/a.c": ""})
    return tmp_path / "engine"


@pytest.fixture
def copy(engine, tmp_path):
    assert run(engine, tmp_path / "csrc") == 0
    return tmp_path / "csrc"


def test_copies_sources_and_headers_only(copy):
    assert read(copy) == SOURCES


def test_copies_an_edit_that_keeps_size_and_time(engine, copy):
    write(engine, {"include/basis.h": "API"})
    os.utime(engine / "include/basis.h", (1, 1))
    os.utime(copy / "include/basis.h", (1, 1))
    run(engine, copy)
    assert read(copy) == SOURCES | {"include/basis.h": "API"}
    assert (copy / "include/basis.h").stat().st_mtime > 1, "a build would miss the edit"


def test_leaves_unchanged_files_alone(engine, copy):
    os.utime(copy / "src/base/error.c", (1, 1))
    run(engine, copy)
    assert (copy / "src/base/error.c").stat().st_mtime == 1


def test_removes_stale_files_and_their_folders(engine, copy):
    write(copy, {"src/old/deep/gone.c": "", "src/base/gone.h": ""})
    run(engine, copy)
    assert read(copy) == SOURCES
    assert not (copy / "src/old").exists()


def test_check_accepts_a_fresh_copy(engine, copy, capsys):
    assert run(engine, copy, "--check") == 0
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("side", "name", "state"),
    [
        ("engine", "src/new.c", "missing"),
        ("engine", "include/basis.h", "changed"),
        ("csrc", "src/old.c", "stale"),
    ],
)
def test_check_names_the_fault_and_writes_nothing(engine, copy, capsys, side, name, state):
    write(copy.parent / side, {name: "other"})
    before = read(copy)
    assert run(engine, copy, "--check") == 1
    message = capsys.readouterr().err
    assert f"{state}: {copy / name}" in message
    assert f"gen_csrc.py {copy}" in message
    assert read(copy) == before


def test_refuses_an_engine_without_sources(copy, tmp_path, capsys):
    with pytest.raises(SystemExit):
        run(tmp_path / "nowhere", copy)
    assert "no C sources" in capsys.readouterr().err
    assert read(copy) == SOURCES


def test_refuses_to_empty_another_folder(engine, tmp_path, capsys):
    write(tmp_path / "binding", {"setup.py": "kept"})
    with pytest.raises(SystemExit):
        run(engine, tmp_path / "binding")
    assert "named csrc" in capsys.readouterr().err
    assert read(tmp_path / "binding") == {"setup.py": "kept"}


def test_script_finds_the_engine_from_any_folder(tmp_path):
    command = [sys.executable, gen_csrc.__file__, "csrc"]
    assert subprocess.run([*command, "--check"], cwd=tmp_path, check=False).returncode == 1
    subprocess.run(command, cwd=tmp_path, check=True)
    assert "basis_fit" in (tmp_path / "csrc/include/basis.h").read_text()

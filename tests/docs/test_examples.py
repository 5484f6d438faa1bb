"""The Python in the manual runs: a page's blocks in order, in one process, in an empty folder."""

import json
import os
import re
import subprocess
import sys
import sysconfig

import pytest
import wlearn

import wlearn_basis  # noqa: F401  (registers the loaders)
from repository import ROOT, python_blocks

PAGES = [ROOT / "README.md", ROOT / "packages/basis-py/README.md", *sorted(ROOT.glob("docs/*.md"))]
# These must print what they show. The others rank columns or words, which may swap places.
STEADY_PAGES = {"tables", "uncertainty", "models", "symbolic", "verification"}
RUN_BLOCKS = "for block in {blocks!r}: exec(compile(block, {page!r}, 'exec'))"


def words_and_figures(text):
    parts = re.split(r"(\d+(?:\.\d+)?)", text)
    return parts[::2], list(map(float, parts[1::2]))


def run_page(page, folder):
    program = RUN_BLOCKS.format(blocks=python_blocks(page), page=str(page))
    return subprocess.run(
        [sys.executable, "-"], input=program, cwd=folder, capture_output=True, encoding="utf-8"
    )


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```python" in page.read_text(encoding="utf-8")],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_page_runs(page, tmp_path):
    assert len(python_blocks(page)) == page.read_text(encoding="utf-8").count("```python")
    result = run_page(page, tmp_path)
    assert result.returncode == 0, result.stderr
    if page.stem in STEADY_PAGES:
        shown = re.findall(r"(?ms)^```text\n(.*?)^```$", page.read_text(encoding="utf-8"))
        words, figures = words_and_figures("".join(shown))
        assert words_and_figures(result.stdout) == (words, pytest.approx(figures, 0.1, 0.02))


@pytest.mark.parametrize("page", ["README.md", "docs/command.md"])
def test_commands_print_what_the_page_shows(page, tmp_path):
    """Figures may differ between machines, and so may the order of nearly equal columns."""

    def words(text):
        return sorted(re.sub(r"[\d.,]*\d", "0", text).split())

    (tmp_path / "examples").symlink_to(ROOT / "examples")
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = "".join(re.findall(r"(?ms)^```console\n(.*?)^```$", text))
    steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    assert steps
    for command, shown in steps:
        printed = subprocess.check_output(
            command,
            shell=True,
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert words(printed) == words(shown), printed


def test_a_broken_block_fails_at_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nzero = 0\n```\n- item\n  ```python\n  1 / zero\n  ```\n")
    result = run_page(page, tmp_path)
    assert result.returncode == 1
    assert 'page.md", line 6' in result.stderr
    assert "ZeroDivisionError" in result.stderr


def test_demo_reopens_models_that_learned(tmp_path):
    command = [sys.executable, ROOT / "examples/demo.py"]
    tables = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8").strip().split("\n\n")
    digits, diabetes = ([float(row[20:29]) for row in t.splitlines()[2:]] for t in tables[:2])
    assert min(digits) > 0.95
    assert min(diabetes) > 0.3
    assert float(tables[2].split("body mass ")[1][:5]) > 0.75
    folder = tmp_path / "build/demo"
    records = json.loads((folder / "records.json").read_text())
    assert any(None in record.values() for record in records)
    predictions = wlearn.load(folder / "table.wlrn").predict(records)
    assert predictions.tolist() == json.loads((folder / "predictions.json").read_text())

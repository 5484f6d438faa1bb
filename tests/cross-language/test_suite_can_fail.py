"""The suite turns red when a runtime is wrong, and says so on screen and in its report."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conformance.compare import assert_close

HERE = Path(__file__).parent


def run_one_check(check, report, *options, env=None):
    command = [sys.executable, "-m", "pytest", f"{HERE / 'test_models.py'}::{check}", *options]
    command += ["-p", "no:cacheprovider", f"--junitxml={report}"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=env)


@pytest.mark.parametrize(
    ("sabotage", "complaint"),
    [("flip-byte", "SHA-256 mismatch"), ("nudge-coefficient", "e-09 from")],
)
def test_sabotage_is_caught(sabotage, complaint, tmp_path):
    report = tmp_path / "report.xml"
    result = run_one_check("test_same_results[node-python-rff]", report, f"--sabotage={sabotage}")
    assert result.returncode == 1
    assert "FAILED 1/1" in result.stdout
    (failure,) = ElementTree.parse(report).iter("failure")
    assert complaint in failure.attrib["message"]


@pytest.mark.parametrize(("ci", "status", "cell"), [("", 0, "skipped"), ("true", 1, "FAILED 1/1")])
def test_a_missing_browser_is_a_skip_except_in_ci(ci, status, cell, tmp_path):
    (tmp_path / "node").symlink_to(shutil.which("node"))
    env = os.environ | {"PATH": str(tmp_path), "BASIS_CHROMIUM": "", "CI": ci}
    result = run_one_check("test_wlearn_nests_it[chromium-rff]", tmp_path / "report.xml", env=env)
    assert result.returncode == status
    assert cell in result.stdout
    assert "no Chromium is on PATH" in result.stdout


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (1 + 2e-12, 1.0),
        (float("nan"), 1.0),
        (None, 1.0),
        (1, True),
        ("1", 1),
        ([1], [1, 1]),
        ({}, {"a": 1}),
    ],
)
def test_differences_are_seen(actual, expected):
    with pytest.raises(AssertionError):
        assert_close(actual, expected, 1e-12)

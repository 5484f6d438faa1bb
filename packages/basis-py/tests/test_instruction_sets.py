"""The numerical tests again, on each other instruction set that this machine has."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from samples import run_python

from wlearn_basis._native import ffi, lib

SUPPORTED = ffi.string(lib.basis_supported_isas()).decode().split()
OTHERS = [isa for isa in SUPPORTED if isa != ffi.string(lib.basis_isa()).decode()]
NUMERICAL = ["golden", "maps", "ridge", "logistic", "gradients"]


@pytest.mark.parametrize("isa", SUPPORTED)
def test_the_environment_forces_the_choice(isa):
    program = (
        "from wlearn_basis._native import ffi, lib; print(ffi.string(lib.basis_isa()).decode())"
    )
    assert run_python(program, BASIS_ISA=isa) == isa


@pytest.mark.parametrize("isa", OTHERS)
def test_results(isa):
    files = [Path(__file__).with_name(f"test_{name}.py") for name in NUMERICAL]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *files],
        env=os.environ | {"BASIS_ISA": isa},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout


def test_an_unknown_instruction_set_is_an_error():
    message = run_python(
        """
        import wlearn, wlearn_basis
        try:
            wlearn_basis.BasisRegressor().fit([[0], [1]], [0, 1])
        except wlearn.WlearnError as error:
            print(error)
        """,
        BASIS_ISA="abacus",
    )
    assert "BASIS_ISA" in message
    assert "scalar" in message

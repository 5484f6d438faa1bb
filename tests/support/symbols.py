"""The symbols that a shared library exports and imports."""

import subprocess
import sys

import pytest

needs_elf = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF symbol tables")


def _symbols(library, which):
    command = ["nm", "--dynamic", which, "--format=posix", library]
    return {line.split()[0] for line in subprocess.check_output(command, text=True).splitlines()}


def exported_symbols(library):
    return _symbols(library, "--defined-only")


def imported_symbols(library):
    """Each has its version after an @, if it has one."""
    return _symbols(library, "--undefined-only")

"""The symbols that a shared library exports."""

import subprocess
import sys

import pytest

needs_elf = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF symbol tables")


def exported_symbols(library):
    command = ["nm", "--dynamic", "--defined-only", "--format=posix", library]
    return {line.split()[0] for line in subprocess.check_output(command, text=True).splitlines()}

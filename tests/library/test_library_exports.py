"""The shared library that CMake builds. Run by `tox -e c`."""

import os
from pathlib import Path

from repository import declared_functions
from symbols import exported_symbols, needs_elf


@needs_elf
def test_exports_exactly_what_the_header_declares():
    library = Path(os.environ["BASIS_BUILD_DIR"]) / "libbasis.so"
    assert exported_symbols(library) == declared_functions()

# Built by CFFI from basis.h and basis_sym.h, which document every member of `lib`.
from typing import Any

ffi: Any
lib: Any

# Built by CFFI from basis.h, which documents every member of `lib`.
from typing import Any

ffi: Any
lib: Any

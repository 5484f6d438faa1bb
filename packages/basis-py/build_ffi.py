"""Describe wlearn_basis._native: the whole engine, behind the declarations of its headers."""

import re
import sysconfig
from pathlib import Path

from cffi import FFI

CSRC = Path("csrc")
HEADERS = ["basis.h", "basis_sym.h", "basis_verify.h"]
CALLBACKS = """
extern "Python" int basis_python_monitor(void *, const char *, double);
extern "Python" int basis_python_pass(
    void *, basis_pass, const uint8_t *, size_t, const uint8_t **, size_t *);
"""


def declarations(header: str) -> str:
    """The header without what CFFI cannot parse: C++ guards, directives and the export macro."""
    header = re.sub(r"#ifdef __cplusplus.*?#endif", "", header, flags=re.DOTALL)
    return re.sub(r"^#.*|\bBASIS_API\b", "", header, flags=re.MULTILINE)


def engine_files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in CSRC.rglob(pattern))


ffi = FFI()
for name in HEADERS:
    ffi.cdef(declarations((CSRC / "include" / name).read_text(encoding="utf-8")))
ffi.cdef(CALLBACKS)
ffi.set_source(
    "wlearn_basis._native",
    "".join(f'#include "{name}"\n' for name in HEADERS),
    sources=engine_files("*.c"),
    depends=[*engine_files("*.h"), "build_ffi.py"],  # or an edit to these would ship stale code
    include_dirs=["csrc/include", "csrc/src"],
    extra_compile_args=[
        "-std=c11",
        "-O3",
        "-ffp-contract=off",
        "-fvisibility=hidden",
        "-pthread",
        "-g0",  # undoes Python's own -g, which slows the build and swells the wheel
    ],
    extra_link_args=["-pthread"],
    libraries=["m"],
    py_limited_api=not sysconfig.get_config_var("Py_GIL_DISABLED"),
)

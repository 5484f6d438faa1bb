"""Numbers, names and text in the forms that the engine takes."""

import numbers
import re
import sys
from functools import lru_cache

# C would stop at a zero byte, so the engine spells U+0000 with these.
_NUL = b"\xc0\x80"
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]")


def is_number(value: object) -> bool:
    """Whether a value is a real number that a C double can take. Booleans are not numbers."""
    if isinstance(value, numbers.Integral):
        return not isinstance(value, bool) and abs(int(value)) <= sys.float_info.max
    return isinstance(value, numbers.Real)


@lru_cache(256)
def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def c_text(text: str) -> bytes:
    return text.encode(errors="surrogatepass").replace(b"\0", _NUL)


def python_text(text: bytes) -> str:
    return text.replace(_NUL, b"\0").decode(errors="surrogatepass")


def printable(message: bytes) -> str:
    """A message of the engine, which may quote any text and may have been cut inside it."""
    escaped = _SURROGATE.sub(lambda match: ascii(python_text(match[0]))[1:-1].encode(), message)
    return escaped.replace(_NUL, rb"\0").decode(errors="replace")

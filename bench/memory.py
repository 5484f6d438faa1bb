"""Peak resident memory, native allocations included. Needs Linux and glibc."""

import ctypes
import re
from pathlib import Path


def _peak_bytes() -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


class PeakMemory:
    """Measures how far this process grows beyond its size at construction."""

    def __init__(self) -> None:
        ctypes.CDLL(None).malloc_trim(0)  # or reuse of freed blocks would go unseen
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak to the current size
        self._start = _peak_bytes()

    def extra_bytes(self) -> int:
        return max(0, _peak_bytes() - self._start)

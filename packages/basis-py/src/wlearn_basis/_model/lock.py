"""A lock that a model can hold as an attribute and still be pickled, copied and forked."""

import os
import threading


class Lock:
    """Reentrant. A pickled or deep copy is a new lock that nobody holds."""

    def __init__(self) -> None:
        self._by_process: dict[int, threading.RLock] = {}

    @property
    def held(self) -> "threading.RLock":
        # A forked child lacks the thread that may have held its parent's lock.
        return self._by_process.setdefault(os.getpid(), threading.RLock())

    def __reduce__(self) -> tuple[type["Lock"], tuple[()]]:
        return Lock, ()

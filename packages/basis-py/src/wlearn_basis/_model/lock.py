"""A lock that a model can hold as an attribute and still be pickled and copied."""

import threading


class Lock:
    """Reentrant. A pickled or deep copy is a new lock that nobody holds."""

    def __init__(self) -> None:
        self.held = threading.RLock()

    def __reduce__(self) -> tuple[type["Lock"], tuple[()]]:
        return Lock, ()

"""The command ``wlearn-basis``, which needs the extra ``cli``."""

import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from wlearn.errors import WlearnError

from ..errors import LeakWarning
from ._arguments import parse
from ._terminal import tell

# As a shell reports a program that SIGINT or SIGPIPE ended.
_INTERRUPTED, _BROKEN_PIPE = 130, 141
# How to follow the advice in the engine's messages from here.
_REMEDIES = {
    "list it in categorical": "(--set categorical=COLUMN)",
    "drop the column": "(--ignore COLUMN)",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status. An error is one line on standard error."""
    arguments = parse(argv)
    # Unwinding, unlike dying at once, removes the draft of an output file.
    on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            warnings.simplefilter("ignore", LeakWarning)  # the report has it as a note
            import_module(f"._{arguments.command}", __name__).run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("interrupted", _INTERRUPTED)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except MemoryError:
        return _fail("out of memory")
    except ImportError as error:
        return _fail(f"{error}; install this package with its extra 'cli'")
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except WlearnError as error:
        remedies = [option for words, option in _REMEDIES.items() if words in str(error)]
        return _fail(" ".join([str(error), *remedies]))
    finally:
        signal.signal(signal.SIGTERM, on_termination)
    return 0


def _show_warning(message: Warning | str, *_where: Any, **_how: Any) -> None:
    tell(f"Warning: {message}")


def _fail(message: str, status: int = 1) -> int:
    tell(f"wlearn-basis: {message}")
    return status

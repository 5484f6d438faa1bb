"""Long engine calls: threads, progress reports, passes over partitions and Ctrl-C."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import TypeAlias

from .._native import ffi, lib
from ..errors import ValidationError
from .calls import Pointer, check

Reporter: TypeAlias = Callable[[str, float], object]
Progress: TypeAlias = bool | Reporter | None
# Takes a basis_pass and its request, and gives the merged answer.
PassRunner: TypeAlias = Callable[[int, bytes], bytes]

# The engine calls the monitor on the calling thread, so this pairs each error with its call.
_interruption = threading.local()


def run_monitored(
    call: Callable[[Pointer], int], n_jobs: int | None, progress: Progress = None
) -> None:
    """Give ``call`` a basis_run, then raise whatever interrupted it or made it fail."""
    with reporter(progress) as report:
        context = ffi.new_handle(report)
        run = ffi.new("basis_run *", (n_jobs or 0, lib.basis_python_monitor, context))
        status = call(run)
        if "error" in vars(_interruption):
            raise vars(_interruption).pop("error")
        check(status)


def new_object(
    struct: str,
    function: Callable[..., int],
    arguments: tuple[object, ...],
    n_jobs: int | None,
    progress: Progress = None,
) -> Pointer:
    """Call a function whose last arguments are a run and a place for a struct, and own that."""
    place, free = ffi.new(f"{struct} **"), getattr(lib, f"{struct}_free")
    try:
        run_monitored(lambda run: function(*arguments, run, place), n_jobs, progress)
    except BaseException:
        # Ctrl-C can arrive after the engine has succeeded.
        if place[0]:
            free(place[0])
        raise
    return ffi.gc(place[0], free)


def _monitor(context: Pointer, stage: Pointer, fraction: float) -> int:
    # Merely entering Python lets pending signal handlers run.
    report = ffi.from_handle(context)
    if report is not None:
        report(ffi.string(stage).decode(), fraction)
    return 0


def _keep_error(_type: type, error: BaseException, traceback: TracebackType | None) -> None:
    _interruption.error = error.with_traceback(traceback)


# A try block inside _monitor would miss a KeyboardInterrupt raised on entry to the function.
ffi.def_extern(name="basis_python_monitor", error=1, onerror=_keep_error)(_monitor)


def pass_arguments(runner: PassRunner) -> tuple[Pointer, Pointer]:
    """A basis_pass_runner and its context, which also keeps the latest answer alive."""
    return lib.basis_python_pass, ffi.new_handle([runner, None])


def _run_pass(
    context: Pointer, kind: int, request: Pointer, length: int, answer: Pointer, size: Pointer
) -> int:
    state = ffi.from_handle(context)
    merged = state[0](kind, bytes(ffi.buffer(request, length)))
    answer[0] = state[1] = ffi.from_buffer("uint8_t[]", merged)
    size[0] = len(merged)
    return 0


ffi.def_extern(name="basis_python_pass", error=1, onerror=_keep_error)(_run_pass)


@contextmanager
def reporter(progress: Progress) -> Iterator[Reporter | None]:
    if progress is True:
        with _progress_bar() as report:
            yield report
    elif progress is None or progress is False:
        yield None
    elif callable(progress):
        yield progress
    else:
        raise ValidationError(
            f"progress must be True, False or a callable(stage, fraction); got {progress!r}"
        )


@contextmanager
def _progress_bar() -> Iterator[Reporter]:
    try:
        from tqdm.auto import tqdm
    except ImportError as error:
        raise ImportError("progress=True needs tqdm: pip install tqdm") from error

    with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}") as bar:

        def report(stage: str, fraction: float) -> None:
            bar.n = round(100 * fraction)
            bar.set_description_str(stage)

        yield report

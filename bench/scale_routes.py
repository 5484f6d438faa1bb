"""The ways to fit many rows. Run as a script, it measures one of them in a process of its own."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np

from contenders import Settings
from memory import PeakMemory
from problems import Array, Data
from timing import timed
from wlearn_basis import BasisClassifier, BasisRegressor


class Job(TypedDict):
    route: str
    data: str  # a folder of .npy files
    rows: int
    part_rows: int  # in a batch or a partition
    settings: Settings
    repeats: int


class Measurement(TypedDict):
    seconds: list[float]
    cpu_seconds: float  # of the first fit, in all processes
    extra_bytes: int
    score: float
    answers: list[float]


class Prepared(NamedTuple):
    fit: Callable[[], Any]
    workers_extra_bytes: Callable[[], int] = lambda: 0
    workers_cpu_seconds: Callable[[], float] = lambda: 0


def _mapped(job: Job, name: str, start: int = 0, stop: int | None = None) -> Array:
    array: Array = np.load(Path(job["data"], f"{name}.npy"), mmap_mode="r")
    return array[: job["rows"]][start:stop]


def _resident(job: Job) -> tuple[Array, Array]:
    """Memory maps whose pages are in place, so that they count as input rather than growth."""
    X, y = _mapped(job, "X"), _mapped(job, "y")
    X.max(), y.max()
    return X, y


@contextmanager
def fit(job: Job) -> Iterator[Prepared]:
    X, y = _resident(job)
    yield Prepared(lambda: BasisRegressor(**job["settings"]).fit(X, y))


@contextmanager
def classifier(job: Job) -> Iterator[Prepared]:
    X, y = _resident(job)
    labels = _labels(y)
    yield Prepared(lambda: BasisClassifier(**job["settings"]).fit(X, labels))


@contextmanager
def partial_fit(job: Job) -> Iterator[Prepared]:
    X, y = _resident(job)

    def run() -> BasisRegressor:
        model = BasisRegressor(**job["settings"])
        for start in range(0, len(X), job["part_rows"]):
            model.partial_fit(X[start:][: job["part_rows"]], y[start:][: job["part_rows"]])
        model.coefficients()  # solves it
        return model

    yield Prepared(run)


@contextmanager
def dask(job: Job) -> Iterator[Prepared]:
    """A worker process per core, which holds its share of the partitions."""
    import dask.array as da
    from distributed import Client, LocalCluster, wait

    import wlearn_basis.dask

    def partitioned(name: str) -> Any:
        def read(block_info: Any) -> Array:
            return np.array(_mapped(job, name, *block_info[None]["array-location"][0]))

        whole = _mapped(job, name)
        chunks = da.core.normalize_chunks((job["part_rows"], -1)[: whole.ndim], whole.shape)
        return da.map_blocks(read, chunks=chunks, meta=np.array(whole[:0]))

    def watch(dask_worker: Any) -> None:
        dask_worker.peak_memory = PeakMemory()

    def growth(dask_worker: Any) -> Any:
        return dask_worker.peak_memory.extra_bytes()

    cluster = LocalCluster(
        n_workers=len(os.sched_getaffinity(0)),
        threads_per_worker=1,
        memory_limit=None,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        preload=["wlearn_basis.dask"],
    )
    with cluster, Client(cluster) as client:
        X, y = client.persist([partitioned("X"), partitioned("y")])
        wait([X, y])
        client.run(watch)
        yield Prepared(
            lambda: wlearn_basis.dask.fit(BasisRegressor(**job["settings"]), X, y),
            lambda: sum(client.run(growth).values()),
            lambda: sum(client.run(time.process_time).values()),
        )


@contextmanager
def lightgbm(job: Job) -> Iterator[Prepared]:
    """1000 trees, and otherwise its defaults."""
    from lightgbm import LGBMRegressor

    X, y = _resident(job)
    model = LGBMRegressor(n_estimators=1000, n_jobs=len(os.sched_getaffinity(0)), verbose=-1)
    categorical: Any = job["settings"]["categorical"]
    yield Prepared(lambda: model.fit(X, y, categorical_feature=categorical))


ROUTES = {route.__name__: route for route in (fit, classifier, partial_fit, dask, lightgbm)}


def measure(job: Job) -> Measurement:
    with ROUTES[job["route"]](job) as prepared:
        memory = PeakMemory()
        started = time.process_time() + prepared.workers_cpu_seconds()
        seconds, model = timed(prepared.fit)
        cpu_seconds = time.process_time() + prepared.workers_cpu_seconds() - started
        extra_bytes = memory.extra_bytes() + prepared.workers_extra_bytes()
        repeats = [timed(prepared.fit)[0] for _ in range(job["repeats"] - 1)]
    X, y = (np.load(Path(job["data"], f"{name}.npy")) for name in Data._fields[2:])
    return {
        "seconds": [seconds, *repeats],
        "cpu_seconds": cpu_seconds,
        "extra_bytes": extra_bytes,
        "score": model.score(X, _labels(y) if isinstance(model, BasisClassifier) else y),
        "answers": model.predict(X).tolist(),
    }


def _labels(y: Array) -> Array:
    return np.digitize(y, [-0.5, 0.5])


if __name__ == "__main__":
    json.dump(measure(json.loads(sys.argv[1])), sys.stdout)

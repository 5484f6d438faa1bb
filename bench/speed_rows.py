"""The speed benchmark's rows: what is timed, against whom, and the ratio that we aim for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from problems import Labelled, Synthetic
from race import NODE_WORKER, WORKER, Contender

PEERS, LIMITS = "Against peers", "Against the machine's limit"
NO_CLIFF = 0.8  # of the rate at a round, ordinary shape


@dataclass(frozen=True)
class Row:
    key: str
    section: str
    work: str
    ours: Contender
    peer: Contender
    target: float  # our speed over the peer's
    tolerance: float | None = None  # on their answers, relative; None if the work differs
    beside: tuple[Contender, ...] = ()


@dataclass(frozen=True)
class Skipped:
    key: str
    reason: str


class Shape(NamedTuple):
    rows: int
    inputs: int
    width: int

    def __str__(self) -> str:
        return f"{self.rows:,} × {self.inputs}, {self.width}"

    def shrunk(self, factor: int) -> "Shape":
        width = max(8, self.width // factor)
        return Shape(max(4 * width, self.rows // factor), self.inputs, width)


SHAPES = [Shape(200_000, 16, 128), Shape(100_000, 32, 512), Shape(50_000, 32, 2048)]
METHODS = {"rff": ("RFF", "RBFSampler + Ridge"), "nystrom": ("Nyström", "Nystroem + Ridge")}


def settings(method: str, shape: Shape) -> dict[str, Any]:
    """Every setting is given, so no time goes to choosing one."""
    return {
        "method": method,
        "n_components": shape.width,
        "activation": "tanh",
        "sampling": "gaussian",
        "gamma": 0.5 / shape.inputs,
        "scale": 1.0,
        "readout": "ridge",
        "alpha": 1.0,
        "seed": 42,
    }


def basis(task: str, method: str, shape: Shape, **changes: Any) -> Contender:
    problem = Synthetic(shape.rows, shape.inputs, dtype=changes.get("precision", "float64"))
    return Contender("basis", f"basis.{task}", problem, settings(method, shape) | changes)


def rated_fit(shape: Shape, outputs: int = 1) -> Contender:
    """An RFF fit, credited with its Gram matrix, its projection and any further outputs."""
    n, d, m = shape
    operations = n * m * m + 2 * n * d * m + 2 * n * m * (outputs - 1)
    problem = Synthetic(n, d, outputs)
    return replace(basis("fit", "rff", shape), problem=problem, operations=operations)


def scikit_learn_rows(shrink: int) -> Iterator[Row]:
    for task, method, precision, targets in [
        ("fit", "rff", "float64", (8, 4, 1.7)),
        ("fit", "nystrom", "float64", (3, 3, 2)),
        ("predict", "rff", "float64", (10, 10, 10)),
        ("predict", "nystrom", "float64", (10, 10, 10)),
        ("fit", "rff", "float32", (3, 2, 1.2)),
    ]:
        label, peer_name = METHODS[method]
        single = precision == "float32"
        for full, target in zip(SHAPES, targets, strict=True):
            shape = full.shrunk(shrink)
            ours = basis(task, method, shape, precision=precision)
            yield Row(
                f"{'float32' if single else method}-{task}-{full.width}",
                PEERS,
                f"{label} {task}{' in float32' if single else ''}, {shape}",
                ours,
                replace(ours, name=peer_name, task=f"scikit_learn.{task}"),
                target,
                tolerance=2e-3 if single else 1e-8,
            )


def elm_rows(shrink: int) -> Iterator[Row]:
    for full in SHAPES:
        shape = full.shrunk(shrink)
        ours = basis("fit", "elm", shape)
        peer = replace(ours, name="blocked NumPy", task="plain_numpy.fit_elm")
        beside = (
            replace(ours, name="hpelm", task="hp_elm.fit"),
            replace(ours, name="swimnetworks", task="swim_networks.fit"),
        )
        work = f"Tanh ELM fit, {shape}"
        yield Row(f"elm-fit-{full.width}", PEERS, work, ours, peer, 1.4, 1e-8, beside)


def logistic_row(shrink: int, data: Path | None) -> Row | Skipped:
    key = "logistic-fit"
    if data is None:
        return Skipped(key, "needs --data, a folder with letter.csv.gz")
    shape = Shape(20_000, 16, 256).shrunk(shrink)
    given = {"readout": "logistic", "gamma": 0.05, "alpha": 0.1, "tol": 1e-6, "max_iter": 10_000}
    problem = Labelled(data / "letter.csv.gz", every=shrink)
    ours = Contender("basis", "basis.fit_logistic", problem, settings("rff", shape) | given)
    peer = replace(ours, name="RBFSampler + LogisticRegression", task="scikit_learn.fit_logistic")
    return Row(key, PEERS, f"Logistic fit on letter, {shape}", ours, peer, 10, tolerance=1e-4)


def one_row_row(shrink: int, published: Path | None) -> Row | Skipped:
    key = "one-row"
    if published is None:
        return Skipped(key, "needs --published, a Python with wlearn-basis 0.1.0")
    ours = replace(basis("predict_one_row", "rff", Shape(1000, 16, 128)), calls=10_000 // shrink)
    peer = replace(ours, name="wlearn-basis 0.1.0", command=(str(published), "-E", WORKER))
    return Row(key, PEERS, "RFF predict, 1 × 16, 128", ours, peer, 3, tolerance=1e-9)


def node_row(shrink: int, published: Path | None) -> Row | Skipped:
    key = "node-fit"
    if published is None:
        return Skipped(key, "needs --published, a Python with wlearn-basis 0.1.0")
    shape = SHAPES[1].shrunk(shrink)
    ours = replace(basis("fit", "rff", shape), command=("node", NODE_WORKER))
    peer = replace(ours, name="native wlearn-basis 0.1.0", command=(str(published), "-E", WORKER))
    return Row(key, PEERS, f"RFF fit in Node, {shape}", ours, peer, 7, tolerance=1e-8)


def dgemm_rows(shrink: int) -> Iterator[Row]:
    size = max(64, 3072 // shrink)
    problem = Synthetic(size, size)
    dgemm = Contender("dgemm", "plain_numpy.dgemm", problem, {}, operations=2 * size**3)
    for full in SHAPES[1:]:
        shape = full.shrunk(shrink)
        yield Row(f"dgemm-{full.width}", LIMITS, f"RFF fit, {shape}", rated_fit(shape), dgemm, 0.8)


def thread_rows(shrink: int) -> Iterator[Row]:
    shape = SHAPES[1].shrunk(shrink)
    two = basis("fit", "rff", shape, n_jobs=2)
    one = replace(basis("fit", "rff", shape, n_jobs=1), name="one thread")
    yield Row("two-threads", LIMITS, f"Two threads, {shape}", two, one, 1.8, tolerance=0)

    for shape, calls in [(Shape(100, 4, 32), 500), (Shape(1000, 8, 128), 50)]:
        calls = max(1, calls // shrink)
        default = replace(basis("fit", "rff", shape), calls=calls)
        one = replace(basis("fit", "rff", shape, n_jobs=1), name="one thread", calls=calls)
        work = f"Small fit, default threads, {shape}"
        yield Row(f"small-{shape.rows}", LIMITS, work, default, one, 0.95, tolerance=0)


def qr_row(shrink: int) -> Row:
    """Fewer distinct rows than components, and almost no penalty: the Gram route cannot cope."""
    shape = SHAPES[1].shrunk(shrink)
    singular = Synthetic(shape.rows, shape.inputs, distinct_rows=shape.width // 2)
    qr = replace(basis("fit", "rff", shape, alpha=1e-12), problem=singular)
    gram = replace(basis("fit", "rff", shape), name="Gram route")
    return Row("qr-route", LIMITS, f"QR route, {shape}", qr, gram, 1 / 2.5)


def cliff_rows(shrink: int) -> Iterator[Row]:
    base = Shape(50_000, 32, 512).shrunk(shrink)
    peer = replace(rated_fit(base), name=f"basis at {base}")
    for key, label, shape, outputs in [
        ("width-under", "Odd width", base._replace(width=base.width - 3), 1),
        ("width-over", "Odd width", base._replace(width=base.width + 1), 1),
        ("1-input", "One input", base._replace(inputs=1), 1),
        ("784-inputs", "Many inputs", base._replace(inputs=784), 1),
        ("26-outputs", "26 outputs", base, 26),
    ]:
        ours = rated_fit(shape, outputs)
        yield Row(f"cliff-{key}", LIMITS, f"{label}, {shape}", ours, peer, NO_CLIFF)


def all_rows(shrink: int, data: Path | None, published: Path | None) -> list[Row | Skipped]:
    return [
        *scikit_learn_rows(shrink),
        *elm_rows(shrink),
        logistic_row(shrink, data),
        one_row_row(shrink, published),
        node_row(shrink, published),
        *dgemm_rows(shrink),
        *thread_rows(shrink),
        qr_row(shrink),
        *cliff_rows(shrink),
    ]

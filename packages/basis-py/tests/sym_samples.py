"""Small searches and their data, shared by the tests of the symbolic models."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import wlearn
from wlearn.bundle import encode_bundle

from wlearn_basis.sym import FormulaTransformer, SymbolicClassifier, SymbolicRegressor

GOLDEN = Path(__file__).parents[3] / "tests/fixtures/golden/sym"
GOLDEN_NAMES = sorted(path.stem for path in GOLDEN.glob("*.wlrn"))

CLASSES = {
    "regressor": SymbolicRegressor,
    "classifier": SymbolicClassifier,
    "transformer": FormulaTransformer,
}
BUDGETS = {
    "tree": {"population": 16, "generations": 3},
    "family": {"strategy": "family", "population": 24, "generations": 6, "terms": 3},
}
MODELS = [
    (kind, way) for kind in CLASSES for way in BUDGETS if (kind, way) != ("transformer", "family")
]

each_kind = pytest.mark.parametrize("kind", CLASSES)
each_strategy = pytest.mark.parametrize("strategy", BUDGETS)
each_model = pytest.mark.parametrize(("kind", "strategy"), MODELS)


def table(kind="regressor", rows=60):
    X = np.random.default_rng(0).uniform(-2, 2, (rows, 3))
    y = 1.5 * X[:, 0] * X[:, 1] + 0.5
    return X, (np.digitize(X[:, 0], [-0.7, 0.7]) if kind == "classifier" else y)


def make(kind="regressor", strategy="tree", **changes):
    return CLASSES[kind](BUDGETS[strategy], **changes)


@cache
def _saved(kind, strategy):
    return make(kind, strategy).fit(*table(kind)).save()


def fitted(kind="regressor", strategy="tree"):
    """A model of its own for each caller, from one search."""
    return wlearn.load(_saved(kind, strategy)), *table(kind)


def golden(name):
    case = json.loads((GOLDEN / f"{name}.json").read_text(encoding="utf-8"))
    return (GOLDEN / f"{name}.wlrn").read_bytes(), case


def rewritten(bundle, payload=bytes, artifacts=(), **manifest_changes):
    """The bundle with a function applied to its payload, and other top-level manifest keys."""
    manifest, (entry,), blobs = wlearn.validate_bundle(bundle)
    model = {"id": entry["id"], "mediaType": entry["mediaType"], "data": payload(bytes(blobs))}
    return encode_bundle(manifest | manifest_changes, [model, *artifacts])


def value_of_text(text, X, functions=()):
    """What NumPy makes of a formula's text, over the columns x0, x1, ..."""
    names = {
        name: getattr(np, name) for name in ("abs", "sqrt", "log", "exp", "sin", "cos", "tanh")
    }
    names |= {"min": np.minimum, "max": np.maximum, "clamp": np.clip, **dict(functions)}
    names |= {f"x{at}": column for at, column in enumerate(X.T)}
    *terms, result = text.replace("^", "**").split("; ")
    exec("\n".join(terms), names)
    return np.broadcast_to(eval(result, names), len(X))

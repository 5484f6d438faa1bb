"""The accuracy benchmark's studies. Each names the ways to fit one split and measure the result."""

import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn import ensemble, linear_model
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.model_selection import GridSearchCV, check_cv
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from real_tables import Split
from timing import timed, wait_until_idle
from wlearn_basis import BasisClassifier, BasisRegressor, BasisTransformer

Measures = dict[str, Any]
Trial = Callable[[Split], Measures]

NODE_SCRIPT = Path(__file__).with_name("accuracy_node.mjs")
FIXED_WIDTH = 256
GIVE_UP_RATIO = 8


def estimator(split: Split, **settings: Any) -> Any:
    return (BasisClassifier if split.classes else BasisRegressor)(**settings)


def boosted_trees(split: Split) -> Any:
    if split.classes:
        return ensemble.HistGradientBoostingClassifier(random_state=0)
    return ensemble.HistGradientBoostingRegressor(random_state=0)


def xgboost(split: Split) -> Any:
    from xgboost import XGBClassifier, XGBRegressor

    return XGBClassifier() if split.classes else XGBRegressor()


def lightgbm(split: Split) -> Any:
    from lightgbm import LGBMClassifier, LGBMRegressor

    return (LGBMClassifier if split.classes else LGBMRegressor)(verbose=-1)


def linear(split: Split) -> Any:
    if split.classes:
        return make_pipeline(StandardScaler(), linear_model.LogisticRegression(max_iter=1000))
    return make_pipeline(StandardScaler(), linear_model.RidgeCV())


def error_of(predictions: Any, split: Split) -> float:
    """The error rate, or the root mean square error."""
    if split.classes:
        return float(np.mean(predictions != split.y_test))
    return float(np.sqrt(np.mean((predictions - split.y_test) ** 2)))


def measure(make: Callable[[Split], Any], split: Split) -> Measures:
    model = make(split)
    seconds, _ = timed(lambda: model.fit(split.X, split.y))
    found: Measures = {"seconds": seconds, "error": error_of(model.predict(split.X_test), split)}
    if split.classes and hasattr(model, "predict_proba"):
        own = model.predict_proba(split.X_test)[np.arange(len(split.y_test)), split.y_test]
        found["log_loss"] = float(-np.log(np.maximum(own, 1e-15)).mean())
    if hasattr(model, "predict_interval"):
        lower, upper = model.predict_interval(split.X_test)
        found["coverage"] = float(np.mean((lower <= split.y_test) & (split.y_test <= upper)))
    found["chosen"] = getattr(model, "resolved_params_", getattr(model, "best_params_", None))
    return found


def against_grid_search(split: Split) -> Measures:
    """The default fit, then a 3-fold search over 5 gammas at its width, up to GIVE_UP_RATIO."""
    wait_until_idle()
    ours = measure(estimator, split)
    landmarks = ours["chosen"]["n_components"]  # "auto" if the fit tried no kernel
    width = ours["width"] = FIXED_WIDTH if landmarks == "auto" else landmarks
    ridge = linear_model.RidgeClassifierCV if split.classes else linear_model.RidgeCV
    pipeline = make_pipeline(
        StandardScaler(), Nystroem(n_components=width, random_state=0), ridge()
    )
    folds = list(check_cv(3, split.y, classifier=split.classes).split(split.X, split.y))
    scores: dict[float, float] = {}
    start = time.perf_counter()
    for gamma in np.logspace(-1, 1, 5) / split.X.shape[1]:
        for train, test in folds:
            model = (
                clone(pipeline)
                .set_params(nystroem__gamma=gamma)
                .fit(split.X[train], split.y[train])
            )
            scores[gamma] = scores.get(gamma, 0) + model.score(split.X[test], split.y[test])
            # At 2048 components, a whole search takes many minutes a table.
            if (seconds := time.perf_counter() - start) > max(10, GIVE_UP_RATIO * ours["seconds"]):
                return ours | {"grid_seconds": seconds, "grid_error": None}
    pipeline.set_params(nystroem__gamma=max(scores, key=scores.__getitem__)).fit(split.X, split.y)
    seconds = time.perf_counter() - start
    return ours | {
        "grid_seconds": seconds,
        "grid_error": error_of(pipeline.predict(split.X_test), split),
    }


def searched(method: str, sampling: str, split: Split) -> Any:
    """Twelve candidates on standardised inputs, chosen by three inner folds."""
    model = estimator(
        split, method=method, sampling=sampling, n_components=FIXED_WIDTH, readout="ridge"
    )
    step = type(model).__name__.lower()
    name = "gamma" if method in ("rff", "nystrom") else "scale"
    values = (
        [g / split.X.shape[1] for g in (0.03, 0.1, 0.3, 1)]
        if name == "gamma"
        else [0.25, 0.5, 1, 2]
    )
    grid = {f"{step}__{name}": values, f"{step}__alpha": [1e-5, 1e-2, 1]}
    return GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=3, error_score="raise")


def on_one_map(route: str, split: Split) -> Any:
    """Ridge inside the engine, or a second model on the same random Fourier features."""
    shared: Any = {"method": "rff", "n_components": FIXED_WIDTH, "gamma": 0.3 / split.X.shape[1]}
    if route == "fused ridge":
        return make_pipeline(
            StandardScaler(), estimator(split, alpha=0.01, readout="ridge", **shared)
        )
    ridge = linear_model.RidgeClassifier if split.classes else linear_model.Ridge
    last = ridge(alpha=0.01) if route == "transformer + ridge" else boosted_trees(split)
    return make_pipeline(StandardScaler(), BasisTransformer(**shared), last)


def in_node(split: Split) -> Measures:
    """The default fit in WebAssembly, beside the native one."""
    request = {name: np.asarray(part).tolist() for name, part in split._asdict().items()}
    reply = json.loads(
        subprocess.check_output(["node", NODE_SCRIPT], input=json.dumps(request), text=True)
    )
    return {"seconds": reply["seconds"], "error": error_of(np.array(reply["predictions"]), split)}


class Study(NamedTuple):
    trials: dict[str, Trial]
    splits: int | None = 1  # None for all of them
    max_rows: int | None = None
    generated: bool = False


DEFAULTS = {
    "basis": estimator,
    "HistGB": boosted_trees,
    "XGBoost": xgboost,
    "LightGBM": lightgbm,
    "linear": linear,
}
FAMILIES = [("rff", "gaussian"), ("nystrom", "gaussian")] + [
    (method, sampling) for method in ("elm", "rvfl") for sampling in ("gaussian", "swim")
]
ROUTES = ["fused ridge", "transformer + ridge", "transformer + trees"]

STUDIES = {
    "defaults": Study(
        {name: partial(measure, make) for name, make in DEFAULTS.items()}, None, generated=True
    ),
    "grid": Study({"basis": against_grid_search}),
    "tuned": Study(
        {
            f"{method}{' SWIM' * (sampling == 'swim')}": partial(
                measure, partial(searched, method, sampling)
            )
            for method, sampling in FAMILIES
        }
        | {"default": partial(measure, estimator)},
        max_rows=2000,
    ),
    "fusion": Study(
        {route: partial(measure, partial(on_one_map, route)) for route in ROUTES}, max_rows=2000
    ),
    "node": Study({"Python": partial(measure, estimator), "Node": in_node}),
}

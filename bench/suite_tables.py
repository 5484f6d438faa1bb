"""The lists and splits of the arena, text, forecast and random tables."""

import json
import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import fetch_openml
from sklearn.model_selection import KFold, StratifiedKFold

from scoring import Spec, Split

ARENA_LIST = Path(__file__).with_name("arena_tables.json")
ARENA_FOLDS = 3
# Lower seeds have guided the design.
RANDOM_SEEDS = range(9000, 9200)


def listed(suite: str, data: Path | None) -> dict[str, Spec]:
    """The tables of a folder of `data`. Without `data`, the arena tables come from OpenML."""
    if suite == "arena" and data is None:
        return {spec["name"]: spec for spec in json.loads(ARENA_LIST.read_text())}
    path = _within(data, f"{suite}/tables.json")
    return {
        spec["name"]: spec | {"file": path.with_name(f"{spec['name']}.parquet")}
        for spec in json.loads(path.read_text())
    }


def random_list(data: Path | None) -> dict[str, Spec]:
    draw = runpy.run_path(str(_within(data, "random_tables.py")))["table"]
    return {str(seed): {"draw": draw, "seed": seed} for seed in RANDOM_SEEDS}


def arena_split(spec: Spec, fold: int) -> Split:
    X, y = _read(spec)
    splitter = KFold if spec["task"] == "regression" else StratifiedKFold
    folds = list(splitter(ARENA_FOLDS, shuffle=True, random_state=0).split(X, y))
    return _divided(X, y, np.isin(np.arange(len(y)), folds[fold][1]), spec)


def text_split(spec: Spec, fold: int) -> Split:
    """The last quarter of the rows is the test set."""
    X, y = _read(spec)
    return _divided(X, y, np.arange(len(y)) >= len(y) * 3 // 4, spec)


def forecast_split(spec: Spec, fold: int) -> Split:
    """The last fifth of the dates is the test set. Each later fold first drops a fifth of them."""
    X, y = _read(spec)
    dates = X[spec["date_column"]]
    distinct = dates.drop_duplicates().sort_values()
    for _ in range(fold):
        distinct = distinct.iloc[: len(distinct) * 4 // 5]
    kept = np.asarray(dates <= distinct.iloc[-1])
    test = np.asarray(dates >= distinct.iloc[len(distinct) * 4 // 5])
    return _divided(X[kept], y[kept], test[kept], spec)


def random_split(spec: Spec, fold: int) -> Split:
    drawn = spec["draw"](spec["seed"])
    found = {"task": "classification" if drawn.labels else "regression", "traits": drawn.traits}
    return Split(drawn.X, drawn.y, drawn.X_test, drawn.y_test, found)


def _within(data: Path | None, name: str) -> Path:
    if data is None or not (data / name).exists():
        sys.exit(f"This suite needs --data DIR, with the file DIR/{name}.")
    return data / name


def _read(spec: Spec) -> tuple[Any, Any]:
    """Labels become 0, 1 and so on, in the order of their text."""
    if "file" in spec or "load" in spec:
        X = pd.read_parquet(spec["file"]) if "file" in spec else spec["load"]()
        y = X.pop(spec["target"])
    else:
        X, y = fetch_openml(data_id=spec["openml"], as_frame=True, return_X_y=True)
    if spec["task"] == "regression":
        return X, y.to_numpy(float)
    return X, pd.factorize(y.astype(str), sort=True)[0]


def _divided(X: Any, y: Any, test: Any, spec: Spec) -> Split:
    training, held_out = (X[rows].reset_index(drop=True) for rows in (~test, test))
    return Split(training, y[~test], held_out, y[test], spec)

"""The models that the serving benchmark times. Each is fitted once, and then read from a folder."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scoring import Split
from table_contenders import (
    for_catboost,
    for_trees,
    untrained_basis,
    untrained_catboost,
    untrained_lightgbm,
)


def basis(split: Split) -> Any:
    return untrained_basis(split, {}).fit(split.X, split.y)


def catboost(split: Split) -> Any:
    split, categories = for_catboost(split)
    model = untrained_catboost(split, categories)
    # With several classes, crosses of categories make one fit take many minutes. Without them it
    # also predicts faster, so this favours the peer.
    if split.classes and len(set(split.y)) > 2:
        model.set_params(max_ctr_complexity=1)
    return model.fit(split.X, split.y)


def lightgbm(split: Split) -> Any:
    return untrained_lightgbm(split).fit(for_trees(split)[0].X, split.y)


def cached(fit: Callable[[Split], Any], split: Split, name: str, folder: Path) -> Any:
    path = folder / f"{name}.{len(split.X)}.{fit.__name__}.pickle"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(fit(split)))
    return pickle.loads(path.read_bytes())

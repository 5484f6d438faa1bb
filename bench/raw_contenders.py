"""basis and boosted trees on a raw table, each with its defaults and one thread."""

import time
from collections.abc import Callable
from typing import Any

import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error

from raw_tables import RawSplit
from wlearn_basis import BasisClassifier, BasisRegressor


def basis(split: RawSplit, params: dict[str, Any]) -> dict[str, float]:
    model = (BasisClassifier if split.classes else BasisRegressor)(**{"n_jobs": 1, **params})
    return _measured(model, split) | {"bytes": len(model.save())}


def catboost(split: RawSplit) -> dict[str, float]:
    from catboost import CatBoostClassifier, CatBoostRegressor

    # It takes categories only as text, with no gaps.
    split, categories = for_trees(split, lambda column: column.astype(object).map(str))
    cls = CatBoostClassifier if split.classes else CatBoostRegressor
    model = cls(cat_features=categories, thread_count=1, verbose=0, allow_writing_files=False)
    return _measured(model, split, thread_count=1)


def lightgbm(split: RawSplit) -> dict[str, float]:
    from lightgbm import LGBMClassifier, LGBMRegressor

    split, _ = for_trees(split, lambda column: column.astype("category"))
    cls = LGBMClassifier if split.classes else LGBMRegressor
    return _measured(cls(n_jobs=1, verbose=-1), split)


# By the names of their packages.
PEERS: dict[str, Callable[[RawSplit], dict[str, float]]] = {
    "catboost": catboost,
    "lightgbm": lightgbm,
}


def _measured(model: Any, split: RawSplit, **options: Any) -> dict[str, float]:
    """The test RMSE or log loss, and the CPU time of the fit."""
    start = time.process_time()
    model.fit(split.X, split.y)
    seconds = time.process_time() - start
    if split.classes:
        probabilities = model.predict_proba(split.X_test, **options)
        error = log_loss(split.y_test, probabilities, labels=model.classes_)
    else:
        error = root_mean_squared_error(split.y_test, model.predict(split.X_test, **options))
    return {"error": float(error), "seconds": seconds}


def for_trees(split: RawSplit, as_category: Callable[[Any], Any]) -> tuple[RawSplit, list[int]]:
    """A date becomes its number, weekday, day of the year and hour. Also gives the categories."""
    columns: list[Any] = []
    categories = []
    for _, column in pd.concat([split.X, split.X_test], ignore_index=True).items():
        if pd.api.types.is_datetime64_any_dtype(column):
            days = (column - pd.Timestamp(0)) / pd.Timedelta(days=1)
            columns += [days, column.dt.day_of_week, column.dt.day_of_year, column.dt.hour]
        elif pd.api.types.is_numeric_dtype(column):
            columns.append(column.astype(float))
        else:
            categories.append(len(columns))
            columns.append(as_category(column))
    X, rows = pd.concat(columns, axis=1, ignore_index=True), len(split.X)
    return split._replace(X=X[:rows], X_test=X[rows:]), categories

"""basis and its peers on a raw table, each on one thread."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from scoring import Split, error
from wlearn_basis import BasisClassifier, BasisRegressor

Measures = dict[str, Any]
COVERAGE = 0.9


def basis(split: Split, params: dict[str, Any]) -> Measures:
    model = untrained_basis(split, params)
    found = measured(model, split) | {"bytes": len(model.save())}
    if not split.classes:
        lower, upper = model.predict_interval(split.X_test, COVERAGE)
        found["coverage"] = float(np.mean((lower <= split.y_test) & (split.y_test <= upper)))
    return found


def untrained_basis(split: Split, params: dict[str, Any]) -> Any:
    return (BasisClassifier if split.classes else BasisRegressor)(**{"n_jobs": 1, **params})


def catboost(split: Split) -> Measures:
    split, categories = for_catboost(split)
    return measured(untrained_catboost(split, categories), split, thread_count=1)


def for_catboost(split: Split) -> tuple[Split, list[int]]:
    """It takes categories only as text, with no gaps."""
    return for_trees(split, lambda column: column.astype(object).map(str))


def untrained_catboost(split: Split, categories: list[int]) -> Any:
    from catboost import CatBoostClassifier, CatBoostRegressor

    cls = CatBoostClassifier if split.classes else CatBoostRegressor
    return cls(cat_features=categories, thread_count=1, verbose=0, allow_writing_files=False)


def default_lightgbm(split: Split) -> Measures:
    return measured(untrained_lightgbm(split), for_trees(split)[0])


def bagged_lightgbm(split: Split) -> Measures:
    """The mean of eight models, each stopped early on the fold that it left out."""
    from lightgbm import early_stopping

    split, _ = for_trees(split)
    folds = (StratifiedKFold if split.classes else KFold)(8, shuffle=True, random_state=0)
    models = []
    start = time.process_time()
    for fitted, left_out in folds.split(split.X, split.y):
        model = untrained_lightgbm(split, n_estimators=10_000, learning_rate=0.05)
        model.fit(
            split.X.iloc[fitted],
            split.y[fitted],
            eval_X=split.X.iloc[left_out],
            eval_y=split.y[left_out],
            callbacks=[early_stopping(60, verbose=False)],
        )
        models.append(model)
    seconds = time.process_time() - start
    mean = np.mean([_predicted(model, split) for model in models], axis=0)
    return {"error": error(split, mean), "seconds": seconds}


def best_lightgbm(split: Split) -> Measures:
    """The number of trees is chosen on the test rows, which favours this peer."""
    split, _ = for_trees(split)
    model = untrained_lightgbm(split, n_estimators=300)
    found = measured(model, split)
    fewer = [error(split, _predicted(model, split, num_iteration=n)) for n in (15, 40, 100)]
    return found | {"error": min(found["error"], *fewer)}


def linear(split: Split) -> Measures:
    """On standardised numbers and an indicator for each level, with a cross-validated penalty."""
    split, categories = for_trees(split)
    X, X_test = (
        pd.get_dummies(rows, columns=categories).to_numpy(float) for rows in (split.X, split.X_test)
    )
    penalties = {"C": np.logspace(-3, 1, 5)}
    readout = (
        GridSearchCV(LogisticRegression(max_iter=300), penalties, cv=3, scoring="neg_log_loss")
        if split.classes
        else RidgeCV(np.logspace(-2, 4, 13))
    )
    gaps = SimpleImputer(strategy="median", add_indicator=True)
    model = make_pipeline(gaps, StandardScaler(), readout)
    return measured(model, split._replace(X=X, X_test=X_test))


def skrub(split: Split) -> Measures:
    from skrub import tabular_pipeline

    return measured(tabular_pipeline("classifier" if split.classes else "regressor"), split)


def untrained_lightgbm(split: Split, **params: Any) -> Any:
    from lightgbm import LGBMClassifier, LGBMRegressor

    return (LGBMClassifier if split.classes else LGBMRegressor)(n_jobs=1, verbose=-1, **params)


def measured(model: Any, split: Split, **options: Any) -> Measures:
    """The test error, and the CPU time of the fit."""
    start = time.process_time()
    model.fit(split.X, split.y)
    seconds = time.process_time() - start
    return {"error": error(split, _predicted(model, split, **options)), "seconds": seconds}


def _predicted(model: Any, split: Split, **options: Any) -> Any:
    return (model.predict_proba if split.classes else model.predict)(split.X_test, **options)


def for_trees(
    split: Split, as_category: Callable[[Any], Any] = lambda column: column.astype("category")
) -> tuple[Split, list[int]]:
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

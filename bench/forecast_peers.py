"""Forecasting methods. Unlike basis, they are told which columns hold the date and the series."""

import logging
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from scoring import Split, error
from table_contenders import Measures, for_trees, measured, untrained_lightgbm

# For each frequency of rows: a date's place in its season.
SEASONS: dict[str, Callable[[Any], Any]] = {
    "half-hourly": lambda dates: dates.strftime("%w %H:%M"),
    "hourly": lambda dates: dates.strftime("%w %H"),
    "daily": lambda dates: dates.strftime("%w"),
    "weekly": lambda dates: dates.strftime("%V"),
    "monthly": lambda dates: dates.strftime("%m"),
    "quarterly": lambda dates: dates.strftime("%m"),
}
# For the frequencies that Holt-Winters is run on: the step in pandas' words, and a season's steps.
STEPS = {"daily": ("D", 7), "monthly": ("MS", 12), "quarterly": ("3MS", 4)}


def lightgbm(split: Split) -> Measures:
    """With 400 trees, and the month and its day beside the usual parts of a date."""

    def with_calendar(X: Any) -> Any:
        dates = X[split.spec["date_column"]].dt
        return pd.concat([X, dates.month, dates.day], axis=1, ignore_index=True)

    split = split._replace(X=with_calendar(split.X), X_test=with_calendar(split.X_test))
    model = untrained_lightgbm(split, n_estimators=400, learning_rate=0.05)
    return measured(model, for_trees(split)[0])


def seasonal_naive(split: Split) -> Measures:
    """The last value in the same season."""
    season = SEASONS[split.spec["frequency"]]

    def forecast(past: Any, dates: Any) -> Any:
        return past.groupby(season(past.index)).last().reindex(season(dates)).fillna(past.iloc[-1])

    return _by_series(split, forecast)


def holt_winters(split: Split) -> Measures:
    """With a damped trend. It gives no result on rows that come hourly or weekly."""
    from statsmodels.tsa.holtwinters import ExponentialSmoothing

    if split.spec["frequency"] not in STEPS:
        return {}
    step, period = STEPS[split.spec["frequency"]]

    def forecast(past: Any, dates: Any) -> Any:
        past = past.asfreq(step).interpolate()
        if len(past) < 2 * period:
            return past.iloc[-1]
        seasonal = "mul" if past.min() > 0 else "add"
        model = ExponentialSmoothing(
            past, trend="add", damped_trend=True, seasonal=seasonal, seasonal_periods=period
        )
        return model.fit().predict(dates.min(), dates.max())[dates]

    return _by_series(split, forecast)


def prophet(split: Split) -> Measures:
    """It fits in a child process, so its CPU time is not recorded."""
    from prophet import Prophet

    logging.getLogger("cmdstanpy").disabled = True

    def forecast(past: Any, dates: Any) -> Any:
        model = Prophet(uncertainty_samples=0).fit(pd.DataFrame({"ds": past.index, "y": past}))
        return model.predict(pd.DataFrame({"ds": dates})).set_index("ds").yhat[dates]

    return {"error": _by_series(split, forecast)["error"]}


def _by_series(split: Split, forecast: Callable[[Any, Any], Any]) -> Measures:
    """Call `forecast` with each series' past and the dates to come.

    A series with fewer than two past rows gets the mean of the table.
    """
    both = pd.concat([split.X, split.X_test], ignore_index=True)
    dates, known = pd.DatetimeIndex(both[split.spec["date_column"]]), len(split.X)
    keys = split.spec["series_keys"] or np.zeros(len(both))
    predicted = np.full(len(split.X_test), split.y.mean())
    start = time.process_time()
    for rows in both.groupby(keys, observed=True).indices.values():
        past, future = rows[rows < known], rows[rows >= known]
        if len(past) >= 2 and len(future):
            history = pd.Series(split.y[past], dates[past]).sort_index()
            predicted[future - known] = forecast(history, dates[future])
    return {"error": error(split, predicted), "seconds": time.process_time() - start}

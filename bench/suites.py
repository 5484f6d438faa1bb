"""Each suite's tables, how they are split, and the peers that basis is compared with."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import forecast_peers
import raw_tables
import series_tables
import suite_tables
import table_contenders
import varied_tables
from scoring import Spec, Split
from table_contenders import Measures


class Peer(NamedTuple):
    package: str  # A cached result lasts as long as this package's version.
    measure: Callable[[Split], Measures]


class Suite(NamedTuple):
    tables: Callable[[Path | None], Mapping[str, Spec]]  # of the folder that --data names
    split: Callable[[Spec, int], Split]  # of a table and a fold
    folds: int | None  # None if there are as many as one asks for
    peers: Mapping[str, Peer]  # The headline is against the best of these on each table.


# Every suite's CPU times are compared with this one's.
YARDSTICK = "default_lightgbm"
DEFAULT_LIGHTGBM = Peer("lightgbm", table_contenders.default_lightgbm)

FORECASTERS = {
    "lightgbm": Peer("lightgbm", forecast_peers.lightgbm),
    "seasonal_naive": Peer("pandas", forecast_peers.seasonal_naive),
    "holt_winters": Peer("statsmodels", forecast_peers.holt_winters),
    "prophet": Peer("prophet", forecast_peers.prophet),
}
PLAIN_MODELS = {
    "best_lightgbm": Peer("lightgbm", table_contenders.best_lightgbm),
    "linear": Peer("scikit-learn", table_contenders.linear),
}

SUITES = {
    "arena": Suite(
        partial(suite_tables.listed, "arena"),
        suite_tables.arena_split,
        suite_tables.ARENA_FOLDS,
        {"bagged_lightgbm": Peer("lightgbm", table_contenders.bagged_lightgbm)},
    ),
    "text": Suite(
        partial(suite_tables.listed, "text"),
        suite_tables.text_split,
        1,
        {"skrub": Peer("skrub", table_contenders.skrub)},
    ),
    "forecast": Suite(
        partial(suite_tables.listed, "forecast"),
        suite_tables.forecast_split,
        1,
        FORECASTERS,
    ),
    "series": Suite(lambda data: series_tables.TABLES, suite_tables.forecast_split, 3, FORECASTERS),
    "random": Suite(suite_tables.random_list, suite_tables.random_split, 1, PLAIN_MODELS),
    "varied": Suite(lambda data: varied_tables.TABLES, varied_tables.varied_split, 1, PLAIN_MODELS),
    "raw": Suite(
        lambda data: raw_tables.TABLES,
        raw_tables.raw_split,
        None,
        {"catboost": Peer("catboost", table_contenders.catboost)},
    ),
}

"""Measure the deviance of claim counts and costs beside a GLM and LightGBM, on four folds.

DIR/car_claims.parquet is `dataCar` of the R package insuranceData.
"""

import argparse
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import TweedieRegressor
from sklearn.metrics import mean_tweedie_deviance

from text_tables import table
from wlearn_basis import BasisRegressor

FOLDS = 4
# Each target's loss, and the power at which its deviance is measured.
TARGETS = {"numclaims": ("poisson", 1.0), "claimcst0": ("tweedie", 1.5)}
SMALL_TREES = {"n_estimators": 60, "learning_rate": 0.03, "num_leaves": 8, "min_child_samples": 200}


def predictions(X: Any, y: Any, train: Any, loss: str, power: float) -> dict[str, Any]:
    """For all the rows. The peers fit the rate, with weights that make it the same problem."""
    exposure = X.exposure.to_numpy()
    factors = X.drop(columns="exposure")
    factors = factors.astype({name: "category" for name in factors if name != "veh_value"})
    indicators = pd.get_dummies(factors).astype(float)
    boosted: dict[str, Any] = {"objective": loss, "verbose": -1}
    peers = {
        "GLM": (TweedieRegressor(power=power, alpha=1e-3, solver="newton-cholesky"), indicators),
        "Default LightGBM": (lightgbm.LGBMRegressor(**boosted), factors),
        "LightGBM, small trees": (lightgbm.LGBMRegressor(**boosted | SMALL_TREES), factors),
    }
    ours = BasisRegressor(loss=loss, exposure="exposure").fit(X[train], y[train])
    rates, weights = (y / exposure)[train], exposure[train] ** (2 - power)
    return {"basis": ours.predict(X)} | {
        name: exposure * model.fit(inputs[train], rates, sample_weight=weights).predict(inputs)
        for name, (model, inputs) in peers.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIR", required=True)
    policies = pd.read_parquet(parser.parse_args().data / "car_claims.parquet")
    X, lines = policies.drop(columns=list(TARGETS)), []
    folds = np.random.default_rng(0).permutation(len(X)) % FOLDS
    for target, (loss, power) in TARGETS.items():
        y = policies[target].to_numpy(float)
        found: dict[str, list[list[float]]] = {}
        for train in (folds != fold for fold in range(FOLDS)):
            for name, all_rows in predictions(X, y, train, loss, power).items():
                total = all_rows[train].sum() / y[train].sum()
                plain, balanced = (
                    mean_tweedie_deviance(y[~train], all_rows[~train] / scale, power=power)
                    for scale in (1, total)
                )
                found.setdefault(name, []).append([plain, total, balanced])
        for name, figures in found.items():
            plain, total, balanced = np.mean(figures, axis=0)
            lines.append([target, name, f"{plain:.4g}", f"{total:.3f}", f"{balanced:.4g}"])
    print(table(["Target", "Model", "Deviance", "Predicted ÷ paid", "Deviance, balanced"], lines))


if __name__ == "__main__":
    main()

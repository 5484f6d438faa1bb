"""Near the ends of float64, a result is right or is refused, and is never a silent NaN."""

import numpy as np
import pytest
import wlearn

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis.errors import ValidationError

rng = np.random.default_rng(0)
X = rng.uniform(-1, 1, (60, 2))
Y = (np.sin(2 * X[:, 0]) + X[:, 1]) / 2
WEIGHTS = rng.uniform(0.5, 1, 60)
UNITS = [1e-320, 1e-310, 1e-300, 1e-200, 1e-160, 1e160, 1e200, 1e300, 1.7e308]
# Far from 1, yet their squares are well within range, so automatic settings must cope.
MODEST_UNITS = [1e-20, 1e20]
RESULTS = ["predict", "feature_map", "input_gradient", "feature_importances"]

AUTOMATIC = {
    "default": {},
    "rvfl": {"method": "rvfl"},
    "swim": {"method": "elm", "sampling": "swim"},
}
GIVEN = {
    "rff": {"method": "rff", "gamma": 1, "alpha": 1e-3},
    "float32": {"method": "rff", "gamma": 1, "alpha": 1e-3, "precision": "float32"},
    "nystrom": {"method": "nystrom", "gamma": 1, "alpha": 1e-3},
    "relu": {"method": "rvfl", "activation": "relu", "scale": 1, "alpha": 1e-3},
    "minimum-norm": {"method": "elm", "scale": 1, "alpha": 0},
}
CASES = [
    *((BasisRegressor, "fit", name) for name in AUTOMATIC | GIVEN),
    *((BasisClassifier, "fit", name) for name in ["default", "relu", "logistic"]),
    (BasisRegressor, "partial_fit", "default"),
]
SETTINGS = AUTOMATIC | GIVEN | {"logistic": {"readout": "logistic"}}


def checked_score(cls, method, name, x, y, weights):
    """None if the fit is refused."""
    try:
        model = getattr(cls(n_components=16, **SETTINGS[name]), method)(x, y, weights)
        # A stream with automatic settings is fitted when it is first used.
        assert model.resolved_params_
    except ValidationError:
        return None
    model = wlearn.load(model.save())
    for result in [*RESULTS, "predict_proba" if cls is BasisClassifier else "predict_interval"]:
        try:
            values = getattr(model, result)(x)
        except ValidationError as error:
            assert "overflows" in str(error)
        else:
            assert np.isfinite(values).all(), result
    score = model.score(x, y, weights)
    assert np.isfinite(score)
    return score


@pytest.mark.filterwarnings("ignore::wlearn_basis.ConvergenceWarning")
@pytest.mark.parametrize(("cls", "method", "name"), CASES)
@pytest.mark.slow
def test_any_unit_gives_finite_results_or_an_error(cls, method, name):
    data = {"x": X, "y": Y if cls is BasisRegressor else Y > 0, "weights": WEIGHTS}
    expected = checked_score(cls, method, name, **data)
    for part in ["x", "weights", "y"] if cls is BasisRegressor else ["x", "weights"]:
        required = [] if name in GIVEN else MODEST_UNITS
        scores = {
            unit: checked_score(cls, method, name, **data | {part: unit * data[part]})
            for unit in UNITS + required
        }
        answered = {unit: score for unit, score in scores.items() if score is not None}
        assert answered and answered.keys() >= set(required), part
        # A given bandwidth or alpha is in the caller's units, so the model changes with them.
        if part == "y" or name not in GIVEN:
            assert answered == pytest.approx(dict.fromkeys(answered, expected), abs=2e-3), part


def test_huge_targets_have_a_score():
    model = BasisRegressor().fit(X, 1e200 * Y)
    assert model.score(X, 1e200 * Y) == pytest.approx(BasisRegressor().fit(X, Y).score(X, Y))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((X, Y, 5e-324 * WEIGHTS), "largest weight is"),
        ((X * [1, 1e-310], Y), "column 1 of X varies"),
        ((X, 1e-320 * Y), "column 0 of y reaches only"),
    ],
)
def test_subnormal_data_is_refused_by_name(data, message):
    with pytest.raises(ValidationError, match=message):
        BasisRegressor().fit(*data)

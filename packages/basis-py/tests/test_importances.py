"""The importances that the default model remembers, and scikit-learn's selectors on them."""

from pathlib import Path

import numpy as np
import pytest
from samples import fitted
from sklearn.feature_selection import RFE, SelectFromModel

import wlearn_basis
from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis import sklearn as strict
from wlearn_basis.errors import ValidationError

RANDOM = np.random.default_rng(0)
X = RANDOM.lognormal(0, 0.6, (600, 5))
Y = 3 * (X[:, 1] > 0.6) + 1.5 * np.log(X[:, 3]) + RANDOM.normal(0, 0.3, 600)


@pytest.mark.parametrize("labels", [False, True])
def test_they_are_those_of_the_training_rows(labels):
    kind, y = (BasisClassifier, np.digitize(Y, [1.5, 3])) if labels else (BasisRegressor, Y)
    model = kind(effort="fast").fit(X, y)
    assert model.feature_importances_ == pytest.approx(model.feature_importances(X), abs=0.03)
    assert model.feature_importances_.sum() == pytest.approx(1, abs=1e-12)
    assert np.array_equal(kind.load(model.save()).feature_importances(), model.feature_importances_)


@pytest.mark.parametrize("package", [wlearn_basis, strict])
def test_selectors_keep_the_columns_that_matter(package):
    for selector, y in [
        (SelectFromModel(package.BasisRegressor(effort="fast")), Y),
        (RFE(package.BasisClassifier(effort="fast"), n_features_to_select=2, step=2), Y > 2.5),
    ]:
        assert selector.fit(X, y).get_support(indices=True).tolist() == [1, 3]


def test_other_models_need_rows():
    old = BasisRegressor.load(Path(__file__).parents[3] / "tests/fixtures/formats/regressor-4.wlrn")
    for model in (old, fitted("regressor")[0]):
        assert not hasattr(model, "feature_importances_")
        with pytest.raises(ValidationError, match="give this one some rows"):
            model.feature_importances()
    assert not hasattr(BasisRegressor(), "feature_importances_")

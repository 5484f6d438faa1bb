"""Raw tables through shap, MAPIE and pandas' JSON."""

import json

import matplotlib
import numpy as np
import pytest
import shap
from mapie.regression import SplitConformalRegressor
from matplotlib import pyplot
from table_samples import sales

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis import sklearn as strict
from wlearn_basis.errors import ValidationError

matplotlib.use("Agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def explained():
    X, y = sales(80)
    X.loc[1, "region"] = X.loc[2, "day"] = None
    return shap.Explanation(**vars(BasisRegressor(effort="fast").fit(X, y).explain(X)))


def labels(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_shap_draws_an_explanation():
    X, y = sales()
    model = BasisClassifier(effort="fast").fit(X, y > 2)
    ax = shap.plots.waterfall(shap.Explanation(**vars(model.explain(X)))[0], show=False)
    drawn = " ".join(text for each in ax.figure.axes for text in labels(each))
    assert f"{X.region[0]} = region" in drawn
    score = f"{model.decision_function(X)[0]:.3f}".rstrip("0").lstrip("-")
    assert any(
        score in text.get_text() for each in ax.figure.axes for text in each.get_xticklabels()
    )


@pytest.mark.parametrize("column", ["region", "size", "day", "member"])
def test_shap_scatters_each_kind_of_column(explained, column):
    ax = shap.plots.scatter(explained[:, column], color=explained, show=False)
    assert ax.get_xlabel() == column
    if column == "region":
        assert {"East", "North", "South", "West"} <= {t.get_text() for t in ax.get_xticklabels()}


@pytest.mark.parametrize("plot", ["violin", "beeswarm", "bar", "heatmap"])
def test_shap_sums_up_the_rows(explained, plot):
    getattr(shap.plots, plot)(explained, show=False)
    assert set(labels(pyplot.gcf().axes[0])) >= set(explained.feature_names)


def test_shap_writes_dates_into_a_force_plot(explained):
    day = explained.display_data[0, 2]
    assert day in shap.plots.force(explained[0]).html()
    assert day in shap.plots.force(explained[:10]).html()


@pytest.mark.parametrize("cls", [BasisRegressor, strict.BasisRegressor])
def test_mapie_conformalises_a_model_with_dates(cls):
    (X, y), (new, truth) = sales(600), sales(1000, 1)
    conformal = SplitConformalRegressor(cls(effort="fast").fit(X[:300], y[:300]))
    bounds = conformal.conformalize(X[300:], y[300:]).predict_interval(new)[1][..., 0]
    covered = np.mean((bounds[:, 0] <= truth) & (truth <= bounds[:, 1]))
    assert covered == pytest.approx(0.9, abs=0.05)


def test_only_zeros_stand_for_a_missing_time():
    X, y = sales()
    model, rows = BasisRegressor(effort="fast").fit(X, y), X[:2]
    assert np.array_equal(model.predict(rows.assign(day=0)), model.predict(rows.assign(day=None)))
    with pytest.raises(ValidationError, match="row 1, .* held times"):
        model.predict(rows.assign(day=[0, 20240102]))


def test_float32_levels_survive_to_json():
    X, y = sales()
    doses = X.region.map({"North": 0.1, "South": 0.3, "East": 2.7, "West": 1e-3})
    X = X.assign(region=doses.astype("float32"))
    model = BasisRegressor(effort="fast", categorical=["region"]).fit(X, y)
    records = json.loads(X.to_json(orient="records", date_format="iso"))
    assert 0.1000000015 in {record["region"] for record in records}
    assert np.array_equal(model.predict(records), model.predict(X))

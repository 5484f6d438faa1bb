"""The pictures and the notebook summaries: what they show, and that names stay text."""

import pickle
import xml.etree.ElementTree as ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
import wlearn
from matplotlib import pyplot
from samples import assert_close, fitted, run_python, table
from table_samples import sales

from wlearn_basis import BasisClassifier, BasisRegressor, plot, sym
from wlearn_basis.errors import ValidationError

matplotlib.use("Agg")
# Matplotlib could not parse the first two as mathematics, and a browser would run the third.
PRICE, LEVEL, MARKUP = r"$\size$ in $", r"$\oops{$", "<script>x()</script>"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def awkward(rows, seed):
    X, y = sales(rows, seed)
    X = X.rename(columns={"size": PRICE, "member": MARKUP})
    return X.assign(region=X.region.replace("North", LEVEL)), y


@pytest.fixture(scope="module")
def shop():
    X, y = awkward(400, 0)
    return wlearn.load(BasisRegressor().fit(X, y).save()), X


def labels(ax):
    ax.figure.canvas.draw()
    return [label.get_text() for label in ax.get_yticklabels()]


def test_importances_are_ranked_bars(shop):
    model, X = shop
    shares = dict(zip(X, model.feature_importances(X), strict=True))
    ax = plot.importances(model, X)
    assert labels(ax) == sorted(shares, key=shares.get, reverse=True)
    assert [bar.get_width() for bar in ax.patches] == sorted(shares.values(), reverse=True)


def test_a_waterfall_runs_from_the_base_to_the_score(shop):
    model, X = shop
    row = X[X.region == LEVEL][:1].assign(**{PRICE: np.nan})
    explained, given = model.explain(row), pyplot.subplots()[1]
    assert plot.explanation(explained, ax=given) is given
    assert {f"region = {LEVEL}", f"{PRICE} = missing"} < set(labels(given))
    first, *_, last = given.patches
    assert_close([first.get_x() + first.get_width()], model.predict(row), 1e-12)
    assert_close([last.get_x()], explained.base_values, 1e-12)


def test_effects_have_a_panel_for_each_kind_of_column(shop):
    model, X = shop
    panels = {ax.get_title(): ax for ax in plot.effects(model)}
    assert set(panels) == set(X)
    assert labels(panels["region"]) == [LEVEL, "West", "South", "East"]
    effect, given = model.effect(PRICE), pyplot.subplots()[1]
    assert plot.effects(model, PRICE, ax=given) is given
    _, curve, gap = given.lines
    assert np.array_equal(curve.get_ydata(), effect.values[:-1])
    assert gap.get_ydata()[0] == effect.values[-1]
    assert given.collections[0].get_paths()[0].vertices[:, 1].max() == effect.upper[:-1].max()


def test_seventy_long_names_stay_inside_the_figure():
    X, y = table(columns=70)
    X = pd.DataFrame(X).add_prefix("The answer to a long question in the survey, numbered ")
    model = BasisRegressor(method="rvfl", n_components=16, scale=1.0, alpha=1.0).fit(X, y)
    for ax, bars in [(plot.importances(model, X), 21), (plot.explanation(model.explain(X)), 13)]:
        assert len(set(labels(ax))) == bars
        assert labels(ax)[-1] == f"{71 - bars} other columns"
        assert ax.get_tightbbox().x0 >= 0
        assert ax.get_position().width > 0.4


def test_several_scores_need_a_choice():
    model, X, _ = fitted("classifier")
    explained = model.explain(X)
    with pytest.raises(
        ValidationError, match="output must be the position of a score, from 0 to 2"
    ):
        plot.effects(model, 0, X)
    widths = [bar.get_width() for bar in plot.explanation(explained, 5, output=2).patches]
    assert_close(sorted(widths), sorted(explained.values[5, :, 2]), 1e-12)
    curve = plot.effects(model, [1], X, output=2)[0].lines[1]
    assert np.array_equal(curve.get_ydata(), model.effect(1, X).values[:, 2])


def test_a_waterfall_names_what_the_score_comes_to():
    X, y = table()
    amounts = BasisRegressor(effort="fast", loss="gamma").fit(X, 1e5 * np.exp(y))
    title = plot.explanation(amounts.explain(X), 3).get_title()
    assert title == f"Prediction: {amounts.predict(X)[3]:,.0f}"
    for labels in (np.where(y > 0, LEVEL, "!"), np.array(["a", "b", "c"])[np.digitize(y, [0, 1])]):
        model = BasisClassifier(effort="fast").fit(X, labels)
        chances = model.predict_proba(X)[3]
        at = 1 if len(chances) == 2 else chances.argmax()
        ax = plot.explanation(pickle.loads(pickle.dumps(model.explain(X))), 3)
        ax.figure.canvas.draw()
        assert ax.get_title() == f"Probability of {model.classes_[at]}: {100 * chances[at]:.3g}%"


def test_a_pair_of_columns_gets_a_map(shop):
    model, X = shop
    by_level, by_day = plot.effects(model, [(PRICE, "region"), ("day", MARKUP)])
    assert (by_level.get_xlabel(), by_day.get_ylabel()) == (PRICE, MARKUP)
    effect = model.effect((PRICE, "region"))
    assert labels(by_level) == effect.points[1].tolist()
    assert np.array_equal(by_level.collections[0].get_array(), effect.values[:-1].T)  # no gap
    (ax,) = plot.effects(model, [(PRICE, "region")], X[X.region != "West"])
    blank = ax.collections[0].get_array().mask.all(axis=1)
    assert effect.points[1][blank].tolist() == ["West"]


def test_a_formula_has_a_frontier_and_renders_as_mathematics():
    X = pd.DataFrame(table()[0][:, :2], columns=[r"$\x$", "b"])
    model = sym.SymbolicRegressor(generations=5)
    assert model._repr_latex_() is None
    model.fit(X, X.prod(axis=1))
    ax = plot.frontier(model)
    ax.figure.canvas.draw()
    points = {(each["complexity"], each["validLoss"]) for each in model.frontier()}
    assert set(map(tuple, ax.lines[0].get_xydata())) == points
    assert "$" in ax.get_legend().get_texts()[-1].get_text()
    assert model._repr_latex_() == rf"$\displaystyle {model.formula('latex')}$"
    assert model._repr_latex_().replace(r"\$", "").count("$") == 2


def summary_rows(model):
    page = ElementTree.fromstring(model._repr_html_())
    assert not list(page.iter("script"))
    assert all(text == "$" or "$" not in text for text in page.itertext())
    rows = (["".join(cell.itertext()) for cell in row] for row in page.iter("tr"))
    return {first: rest for first, *rest in rows}


def test_the_summary_has_columns_parts_and_the_error_on_new_rows(shop):
    model, _ = shop
    rows = summary_rows(model)
    assert rows["region"] == ["category, 4 levels", "no"]
    assert (rows[PRICE], rows[MARKUP], rows["day"][0]) == (
        ["number", "yes"],
        ["number", "no"],
        "time",
    )
    for each in model.report()["members"]:
        name = each["name"] + ", forecasting" * each["forecasts"]
        assert rows[name] == [f"{each['weight']:.0%}", f"{each['error']:.4g}"]
    X, y = awkward(1000, 1)
    error = np.sqrt(np.mean((model.predict(X) - y) ** 2))
    assert float(rows["RMSE"][0]) == pytest.approx(error, rel=0.25)


def test_summaries_of_other_models():
    X, y = table(rows=1600)
    y = y + np.random.default_rng(1).logistic(0, 0.4, 1600) > 0.3
    model = BasisClassifier(effort="fast").fit(X[:800], y[:800])
    loss = -np.log(model.predict_proba(X)[np.arange(1600), y.astype(int)][800:]).mean()
    assert float(summary_rows(model)["Log loss"][0]) == pytest.approx(loss, rel=0.15)
    assert summary_rows(BasisRegressor().fit([[0], [1]], [0, 1]))["effects"] == ["100%", "unknown"]
    assert summary_rows(fitted("regressor")[0])["rff"] == ["100%", "unknown"]
    assert BasisRegressor()._repr_html_() is None


def test_matplotlib_is_needed_only_for_plots():
    program = """
        import sys
        sys.modules["matplotlib"] = None
        import wlearn_basis
        try:
            import wlearn_basis.plot
        except ImportError as error:
            print(error)
    """
    assert "wlearn-basis[plot]" in run_python(program)


def test_a_forecast_is_drawn_in_time_order():
    dates = pd.date_range("2022-01-01", periods=260)
    X, y = pd.DataFrame({"day": dates}), np.arange(260) + np.sin(np.arange(260) ** 2)
    model = BasisRegressor(effort="fast").fit(X[:200], y[:200])
    history, future = plot.forecast(model, X[:200][::-1], y[:200][::-1], X[200:]).lines
    np.testing.assert_array_equal(history.get_ydata(), y[:200])
    np.testing.assert_array_equal(future.get_xdata(), dates[200:])
    np.testing.assert_array_equal(future.get_ydata(), model.predict(X[200:]))
    with pytest.raises(ValidationError, match="rows of one series"):
        plot.forecast(model, X.iloc[[0, 0]], y[:2], X[200:])

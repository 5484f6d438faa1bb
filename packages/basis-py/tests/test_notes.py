"""The notes of `report()`: one for each thing that is wrong with a table, and none otherwise."""

import numpy as np
import pandas as pd
import pytest

from wlearn_basis import BasisClassifier, BasisRegressor, LeakWarning

pytestmark = pytest.mark.filterwarnings("error")

RANDOM = np.random.default_rng(0)
ROWS = 300
X = pd.DataFrame(
    {
        "area": RANDOM.lognormal(4, 0.4, ROWS),
        "rooms": RANDOM.integers(1, 6, ROWS),
        "town": RANDOM.choice(list("abc"), ROWS),
    }
)
PRICE = (X["area"] * (1 + (X["town"] == "a")) * RANDOM.lognormal(3, 0.1, ROWS)).to_numpy()
DEAR = np.where(np.median(PRICE) < PRICE, "dear", "cheap")


def fitted(X, y, **options):
    kind = BasisRegressor if np.asarray(y).dtype.kind == "f" else BasisClassifier
    return kind(effort="fast").fit(X, y, **options)


def noted(model):
    notes = model.report()["notes"]
    assert type(model).load(model.save()).report()["notes"] == notes
    return [(note["kind"], note["column"], note["count"]) for note in notes]


LEAKS = {
    "another unit": (PRICE, (PRICE * 0.92).round()),
    "a logarithm": (PRICE, -np.log(PRICE)),
    "a little noise": (PRICE, PRICE * RANDOM.normal(1, 0.01, ROWS)),
    "a few gaps": (PRICE, np.where(np.arange(ROWS) % 100, PRICE, np.nan)),
    "the label renamed": (DEAR, np.where(DEAR == "dear", "D", "C")),
    "what the label was cut from": (DEAR, PRICE),
    "a date that only one class has": (DEAR, np.where(DEAR == "dear", "2024-03-01", None)),
    "the second of two outputs": (np.c_[X["area"] * RANDOM.lognormal(size=ROWS), PRICE], PRICE),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_noted_and_warned_of(name):
    y, leak = LEAKS[name]
    with pytest.warns(LeakWarning, match="column 'other'"):
        model = fitted(X.assign(other=leak), y)
    assert [each for each in noted(model) if each[0] == "leak"] == [("leak", "other", 1)]


def test_a_rank_is_a_leak_and_the_years_of_a_trend_are_not():
    order = np.argsort(PRICE)
    with pytest.warns(LeakWarning, match="'rank'"):
        fitted(X.assign(rank=np.argsort(order)), PRICE)
    # Sorted by y, the rank numbers the rows. It is left out if other columns can do the work.
    ranked = X.iloc[order].assign(rank=range(ROWS))
    assert noted(fitted(ranked, PRICE[order])) == [("row_id", "rank", 1)]
    with pytest.warns(LeakWarning, match="'rank'"):
        fitted(ranked[["rank", "rooms"]], PRICE[order])
    trend = np.arange(ROWS) + RANDOM.normal(0, 2, ROWS)
    assert noted(fitted(X.assign(year=1700 + np.arange(ROWS)), trend)) == []
    assert noted(fitted(X.assign(day=pd.date_range("2020", periods=ROWS)), trend)) == []


def test_good_predictions_are_no_leak():
    assert noted(fitted(X, PRICE)) == noted(fitted(X, DEAR)) == []
    assert noted(fitted(X, X["area"] * X["rooms"])) == []
    assert noted(fitted(X[["area"]], 2 * X["area"])) == []


def test_the_visits_of_one_person_do_not_predict_each_other():
    people = np.repeat(np.arange(60), 5)
    visits = X.iloc[people].assign(pulse=RANDOM.normal(size=ROWS))
    assert noted(fitted(visits, PRICE[people], groups=people)) == []
    assert noted(fitted(X.iloc[people], PRICE[people])) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_model_that_is_no_better_than_a_constant(seed):
    for y in (PRICE, DEAR):
        shuffled = np.random.default_rng(seed).permutation(y)
        assert noted(fitted(X, shuffled)) == [("no_skill", None, 1)]


def test_a_weak_signal_in_many_rows_is_skill():
    x = RANDOM.normal(size=(2000, 2))
    assert noted(fitted(x, 0.3 * x[:, 0] + RANDOM.normal(size=2000))) == []
    assert noted(fitted(x, np.exp(x[:, 0] + 1.5 * RANDOM.normal(size=2000)))) == []


def test_ignored_columns_say_why():
    idle = X.assign(blank=None, year=2024, country="fr", name=[f"p{at}" for at in range(ROWS)])
    model = fitted(idle, PRICE)
    reasons = {"blank": "empty", "year": "the same", "country": "the same", "name": "names"}
    assert noted(model) == [("ignored", column, 1) for column in reasons]
    assert all(reasons[note["column"]] in note["message"] for note in model.report()["notes"])
    assert not model.feature_importances_[3:].any()
    assert noted(fitted(np.c_[X["area"], np.zeros((ROWS, 30))], PRICE)) == [("ignored", None, 30)]


def test_classes_too_rare_to_learn():
    labels = np.array(["odd"] * 3 + ["rare"] * 9 + DEAR[12:].tolist())
    assert noted(fitted(X, labels)) == [("rare_classes", None, 2)]


@pytest.mark.parametrize("place", [0, 150, ROWS])
@pytest.mark.parametrize("form", ["all", "only y", "rounded", "labels"])
def test_a_row_of_totals_is_left_out(form, place):
    y = DEAR if form == "labels" else PRICE
    sums = {} if form == "only y" else X[["area", "rooms"]].sum().round().to_dict()
    table = pd.concat([X[:place], pd.DataFrame([sums | {"town": "Total"}]), X[place:]])
    total = "all" if form == "labels" else round(y.sum(), -2 if form == "rounded" else 9)
    model, clean = fitted(table, np.insert(y, place, total)), fitted(X, y)
    assert noted(model) == [("totals_row", None, 1)]
    assert model.report() | {"notes": []} == clean.report()
    assert np.array_equal(model.predict(X), clean.predict(X))


def test_a_sum_by_chance_is_no_total():
    counts = np.zeros(ROWS)
    counts[:10] = [9, *[1] * 9]
    assert noted(fitted(X.assign(claims=counts), PRICE)) == []
    signed = PRICE - PRICE.mean()
    signed[0] = signed[1:].sum()
    assert noted(fitted(X, signed)) == []

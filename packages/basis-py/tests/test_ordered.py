"""Categoricals whose levels have an order."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import wlearn

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis.errors import ValidationError

# Their order is not that of the alphabet.
GRADES = [f"grade {n}" for n in np.random.default_rng(0).permutation(35)]
ONE_MAP = {"method": "rff", "n_components": 64, "gamma": 0.1, "alpha": 0.1}


def ordered(codes, levels=GRADES):
    return pd.Categorical.from_codes(codes, levels, ordered=True)


def loans(seed, rows=300):
    """The grades are rarer towards the top."""
    random = np.random.default_rng(seed)
    odds = 0.9 ** np.arange(35)
    codes, x = random.choice(35, rows, p=odds / odds.sum()), random.normal(size=rows)
    truth = 0.6 * codes + x
    return pd.DataFrame({"grade": ordered(codes), "x": x}), truth + random.normal(0, 2, rows), truth


def as_text(X):
    return X.astype({"grade": object}).to_dict("records")


def error(model, X, truth):
    return np.sqrt(np.mean((model.predict(X) - truth) ** 2))


def test_grades_are_as_good_as_their_codes():
    errors = []
    for seed in range(5):
        (X, y, _), (new, _, truth) = loans(seed), loans(100 + seed, 1000)
        model = wlearn.load(BasisRegressor().fit(X, y).save())
        coded = BasisRegressor().fit(X.assign(grade=X.grade.cat.codes), y)
        codes = new.assign(grade=new.grade.cat.codes)
        errors.append([error(model, as_text(new), truth), error(coded, codes, truth)])
    grades, numbers = np.mean(errors, axis=0)
    assert grades < min(1.1 * numbers, 0.3)


def test_an_effect_lists_the_grades_in_their_order():
    X, y, _ = loans(0)
    effect = BasisRegressor().fit(X, y).effect("grade")
    assert (effect.kind, list(effect.points)) == ("category", GRADES)
    assert np.polyfit(np.arange(35), effect.values, 1)[0] == pytest.approx(0.6, abs=0.1)
    assert (effect.lower < effect.upper).all()


def test_every_library_gives_one_model():
    X, y, _ = loans(0)
    X.loc[::9, "grade"] = None
    arrow = pa.Table.from_pandas(X)
    enum = pl.Series([row["grade"] for row in arrow.to_pylist()], dtype=pl.Enum(GRADES))
    forms = [X, arrow, pa.concat_tables([arrow[:100], arrow[100:]]), {"grade": enum, "x": X.x}]
    forms.append(arrow.to_pandas(types_mapper=pd.ArrowDtype))
    (saved,) = {BasisRegressor(**ONE_MAP).fit(form, y).save() for form in forms}
    assert saved != BasisRegressor(**ONE_MAP).fit(as_text(X), y).save()


@pytest.mark.parametrize(
    "levels", [GRADES, list(range(70, 0, -2)), [n / 10 for n in range(35)]], ids=lambda x: str(x[1])
)
@pytest.mark.parametrize("direction", [1, -1])
def test_a_monotone_grade(levels, direction):
    X, y, _ = loans(1)
    X["grade"] = ordered(X.grade.cat.codes, levels)
    model = BasisRegressor(monotonic={"grade": direction}, effort="fast").fit(X, direction * y)
    scores = direction * model.predict({"grade": levels, "x": np.zeros(35)})
    assert np.diff(scores).min() >= -1e-9
    assert scores[-1] - scores[0] > 15


def test_a_model_of_numbers_reads_an_ordered_categorical_of_them():
    x = np.arange(40) % 5
    model = BasisRegressor(**ONE_MAP).fit({"stars": x}, x)
    scale = pd.Categorical(x, [4, 3, 2, 1, 0], ordered=True)
    assert (model.predict({"stars": scale}) == model.predict({"stars": x})).all()


@pytest.mark.parametrize("levels", [12, 100])
def test_an_order_that_says_nothing_costs_little(levels):
    errors = np.zeros(2)
    for seed in range(3):
        random = np.random.default_rng(seed)
        codes, x = random.integers(0, levels, 600), random.normal(size=600)
        truth = random.normal(size=levels)[codes] + x
        X = {"c": ordered(codes, [f"c{n}" for n in range(levels)]), "x": x}
        y = truth + random.normal(0, 0.5, 600)
        errors += [error(BasisRegressor(categorical=c).fit(X, y), X, truth) for c in (None, ["c"])]
    assert errors[0] < 1.15 * errors[1]


@pytest.mark.parametrize(
    "rows",
    [np.arange(10), np.arange(200), np.tile(np.arange(90), 2), np.r_[:50, np.arange(250) % 40]],
    ids=["few", "once", "twice", "some once"],
)
def test_names_in_an_order_stay_out_of_files(rows):
    random = np.random.default_rng(0)
    sample = rows if len(rows) < 300 else np.arange(300)
    x, y = random.normal(size=(2, 300))[:, sample]
    X = {"name": ordered(rows, [f"person {n:03}" for n in range(rows.max() + 1)]), "x": x}
    for method in ("fit", "partial_fit"):
        saved = getattr(BasisRegressor(effort="fast"), method)(X, y).save()
        assert f"person {rows.max():03}".encode() not in saved


def test_a_stream_keeps_the_order_through_a_checkpoint():
    (X, y, _), (new, _, truth) = loans(0), loans(100, 1000)
    model = BasisRegressor().partial_fit(X[:1], y[:1]).partial_fit(X[1:200], y[1:200])
    resumed = wlearn.load(model.save()).partial_fit(as_text(X[200:]), y[200:])
    assert model.partial_fit(X[200:], y[200:]).save(with_state=False) == (
        BasisRegressor().fit(X, y).save()
    )
    assert error(resumed, new, truth) < 0.6


def test_a_level_outside_the_scale_makes_a_stream_forget_the_order():
    X, y, _ = loans(0)
    late = [{"grade": "unrated", "x": x} for x in X.x[:40]]
    model = BasisRegressor().partial_fit(X, y).partial_fit(late, y[:40] - 50)
    assert model.save(with_state=False) == (
        BasisRegressor().fit(as_text(X) + late, np.r_[y, y[:40] - 50]).save()
    )
    model = BasisClassifier(monotonic={"grade": 1}).partial_fit(X, y > 5, classes=[False, True])
    before = model.save()
    with pytest.raises(ValidationError, match="has no order"):
        model.partial_fit(late, y[:40] > 5)
    assert model.save() == before

"""Columns of free text."""

import itertools
from functools import cache

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis import dask as basis_dask
from wlearn_basis.errors import ValidationError

WORTH = {"excellent": 3, "lovely": 2, "mediocre": -1, "dreadful": -3}
SYLLABLES = ["".join(each) for each in itertools.product("bdgkpstz", "aiou")]


def reviews(rows, seed=0):
    """Each has one word that matters among some that do not, so no two are alike."""
    rng = np.random.default_rng(seed)
    idle = ["".join(rng.choice(SYLLABLES, 3)) for _ in range(300)]
    telling = rng.choice(list(WORTH), rows)
    texts = [" ".join(rng.permutation([word, *rng.choice(idle, 5)])) for word in telling]
    X = pd.DataFrame({"review": texts, "x": rng.normal(size=rows)})
    return X, np.array([WORTH[word] for word in telling], float), rng


@cache
def regressor():
    X, worth, rng = reviews(1000)
    return BasisRegressor(effort="fast").fit(X, worth + X.x + rng.normal(0, 0.3, 1000))


def kinds(model):
    return [column["kind"] for column in model.report()["columns"]]


def predicted(*texts):
    return regressor().predict([{"review": text, "x": 0} for text in texts])


def test_new_sentences_are_read_with_honest_intervals():
    X, worth, _ = reviews(500, seed=1)
    model = regressor()
    assert kinds(model) == ["text", "number"]
    assert not model.report()["notes"]
    assert np.abs(model.predict(X) - worth - X.x).mean() < 0.4
    X, worth, rng = reviews(2000)
    low, high = model.predict_interval(X, 0.9)
    y = worth + X.x + rng.normal(0, 0.3, 2000)
    assert 0.85 < np.mean((low <= y) & (y <= high)) < 0.96
    assert not model.check(X[:500])["notes"]


def test_case_forms_and_misspellings_do_not_hide_a_word():
    assert np.ptp(predicted("so excellent", "So  EXCELLENT", "so \uff45xcellent")) == 0
    good, bad = predicted("so excelent", "so dreadfull")
    assert good > 1.5
    assert bad < -1.5


def test_a_gap_and_unknown_words_say_nothing():
    assert np.abs(predicted(None, "", "qqqq \u4e2d")).max() < 1.5


@pytest.mark.parametrize("classes", [2, 4])
def test_a_classifier_reads_a_script_without_spaces(classes):
    rng = np.random.default_rng(classes)
    # Every class has the same two characters, in its own order or apart.
    phrases = ["\u5929\u5730", "\u5730\u5929", "\u5929\u4e00\u5730", "\u5929\u4e8c\u5730"]
    y = rng.integers(0, classes, 900)
    idle = [chr(point) for point in range(0x6000, 0x6100)]
    X = {"t": ["".join([*rng.choice(idle, 4), phrases[k], *rng.choice(idle, 4)]) for k in y]}
    model = BasisClassifier(effort="fast").fit({"t": X["t"][:600]}, y[:600])
    assert model.score({"t": X["t"][600:]}, y[600:]) > 0.95
    explained = model.explain({"t": X["t"][:3]}, words=True)
    for words, values in zip(explained.words, explained.values, strict=True):
        np.testing.assert_allclose(np.sum([w["value"] for w in words], axis=0), values[0])


def test_a_word_can_change_the_effect_of_another_column():
    X, worth, rng = reviews(3000)
    truth = np.sign(worth) * X.x
    model = BasisRegressor(effort="fast").fit(
        X[:2500], (worth + truth + rng.normal(0, 0.2, 3000))[:2500]
    )
    assert np.abs(model.predict(X[2500:]) - (worth + truth)[2500:]).mean() < 0.3


def test_lists_are_tags_in_any_order_and_library():
    rng = np.random.default_rng(0)
    names = [f"tag {each}" for each in SYLLABLES]
    tags = [
        [str(tag) for tag in rng.choice(names, rng.integers(0, 5), replace=False)]
        for _ in range(800)
    ]
    y = np.array([("tag ba" in row) * 3.0 - ("tag zu" in row) * 2 for row in tags])
    model = BasisRegressor(effort="fast").fit(
        pd.DataFrame({"tags": tags}), y + rng.normal(0, 0.1, 800)
    )
    expected = model.predict({"tags": [", ".join(sorted(row)) for row in tags]})
    assert np.abs(expected - y).mean() < 0.15
    others = [
        pl.DataFrame({"tags": tags}),
        pa.table({"tags": tags}),
        pa.table({"tags": tags}).to_pandas(),
        [{"tags": set(row)} for row in tags],
        [{"tags": row[::-1]} for row in tags],
    ]
    for X in others:
        np.testing.assert_array_equal(model.predict(X), expected)
    with pytest.raises(ValidationError, match="row 0, column 'tags'"):
        model.predict([{"tags": [1, 2]}])


def test_text_without_signal_leaves_nothing_in_the_file():
    X, _, rng = reviews(1000)
    X["id"] = [f"user-{number:x}" for number in rng.integers(0, 1 << 40, 1000)]
    model = BasisRegressor(effort="fast").fit(X, X.x + rng.normal(size=1000))
    assert kinds(model) == ["category", "number", "category"]
    assert len(model.save()) < 20_000


def test_a_file_has_no_word_and_knows_none_of_one_group():
    X, worth, rng = reviews(900)
    groups = np.arange(900) // 3
    X.loc[:2, "review"] += " Zebulon"
    X.loc[10, "review"] += " Xerxeys"
    y = worth + 20 * (groups == 0) + 20 * (X.index == 10) + rng.normal(0, 0.3, 900)
    model = BasisRegressor(effort="fast", loss="squared_error").fit(X, y, groups=groups)
    assert not any(word.encode() in model.save().lower() for word in [*WORTH, "zebulon"])
    asked = pd.DataFrame({"review": ["lovely Quhxwen", "lovely Zebulon", "lovely Xerxeys"], "x": 0})
    assert np.ptp(model.predict(asked)) == 0


def test_words_share_out_the_contribution():
    model = regressor()
    rows = [{"review": "Dreadful, dreadful qqq bakati", "x": 1}, {"review": None, "x": 1}]
    explained = model.explain(rows, words=True)
    np.testing.assert_allclose(explained.values.sum(1) + explained.base_values, model.predict(rows))
    shares = {each["word"]: each["value"] for each in explained.words[0]}
    assert list(shares) == ["dreadful", "qqq", "bakati"]
    assert sum(shares.values()) == pytest.approx(explained.values[0, 0])
    assert shares["dreadful"] < -2
    assert shares["qqq"] == 0
    assert explained.words[1] == []
    assert model.explain(rows).words is None


def test_the_effect_of_a_text_is_its_strongest_words():
    effect = regressor().effect("review", reviews(400)[0])
    assert effect.kind == "words"
    assert set(effect.points[:4]) == set(WORTH)
    np.testing.assert_allclose(
        effect.values[:4], [WORTH[w] - 0.25 for w in effect.points[:4]], atol=0.6
    )
    np.testing.assert_allclose(effect.shares[:4], 0.25, atol=0.07)


def test_the_effect_of_a_recurring_text_counts_its_words():
    X, worth, rng = reviews(600)
    X.loc[:39, "review"], worth[:40] = ["lovely", "dreadful"] * 20, [2, -3] * 20
    model = BasisRegressor(effort="fast").fit(X, worth + X.x + rng.normal(0, 0.3, 600))
    means = [model.predict(X.assign(review=text)).mean() for text in ("dreadful", "lovely")]
    alone, joint = model.effect("review"), model.effect(("review", "x"), X)
    assert alone.points.tolist() == ["dreadful", "lovely"]
    for values in alone.values, joint.values @ joint.shares.sum(axis=0):
        assert np.diff(values) == pytest.approx(np.diff(means), rel=0.1)


def test_a_file_reads_the_same_words():
    X, loaded = reviews(50, seed=2)[0], BasisRegressor.load(regressor().save())
    np.testing.assert_array_equal(loaded.predict(X), regressor().predict(X))
    assert loaded.save() == regressor().save()


def test_text_forces_words_and_categorical_forbids_them():
    X, worth, _ = reviews(300)
    X["size"] = [f"{number} mm" for number in np.arange(300) % 40]
    model = BasisRegressor(effort="fast", text=["size"], categorical=["review"]).fit(X, worth)
    assert kinds(model) == ["category", "number", "text"]
    assert BasisRegressor.load(model.save()).get_params()["text"] == ["size"]
    with pytest.raises(ValidationError, match="text needs the default model"):
        BasisRegressor(method="rff", text=["review"]).fit(X, worth)
    with pytest.raises(ValidationError, match="text.*'title'"):
        BasisRegressor(text=["title"]).fit(X, worth)


@pytest.mark.parametrize("loss", ["poisson", "gamma", "tweedie", "huber", "absolute_error"])
def test_every_loss_and_a_stream_read_words(loss):
    X, worth, rng = reviews(900)
    truth, model = 10 + 2 * worth, BasisRegressor(effort="fast", loss=loss)
    for rows in (slice(0, 300), slice(300, 700)):
        model.partial_fit(X[rows], (truth + rng.normal(0, 0.3, 900))[rows])
    assert np.abs(model.predict(X[700:]) - truth[700:]).mean() < 0.6


def test_a_text_past_the_limit_is_refused():
    assert predicted("lovely " * 140_000)[0] > 1
    with pytest.raises(ValidationError, match="'review' of X has a text of 1400000 bytes"):
        predicted("lovely." * 200_000)


def test_dask_reads_words():
    X, worth, _ = reviews(900)
    frame = dd.from_pandas(X[:700].assign(y=worth[:700]), npartitions=3)
    with dask.config.set(scheduler="synchronous"):
        model = basis_dask.fit(BasisRegressor(effort="fast"), frame[["review", "x"]], frame.y)
    assert np.abs(model.predict(X[700:]) - worth[700:]).mean() < 0.3

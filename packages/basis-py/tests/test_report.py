"""What `report()` says about a fit, before and after a file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from wlearn_basis import BasisClassifier, BasisRegressor

FIXTURES = Path(__file__).parents[3] / "tests/fixtures/formats"


def shops(rows=600):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "price": random.normal(size=rows),
            "size": random.normal(size=rows),
            "town": random.choice(list("abc"), rows),
        }
    )
    y = X["price"] * X["size"] + (X["town"] == "a") + random.normal(0, 0.3, rows)
    return X.assign(size=X["size"].mask(np.arange(rows) % 50 == 0)), y.to_numpy()


def test_the_score_is_the_error_on_new_rows_and_the_baseline_that_of_a_constant():
    X, y = shops(4600)
    model = BasisRegressor().fit(X[:600], y[:600])
    report = model.report()
    assert report["metric"] == "rmse"
    new = np.sqrt(np.mean((model.predict(X[600:]) - y[600:]) ** 2))
    assert report["score"] == pytest.approx(new, rel=0.2)
    assert report["baseline"] == pytest.approx(y[:600].std())
    assert report["columns"] == [
        {"name": "price", "kind": "number", "levels": 0, "gaps": False},
        {"name": "size", "kind": "number", "levels": 0, "gaps": True},
        {"name": "town", "kind": "category", "levels": 3, "gaps": False},
    ]
    members = {each["name"]: each for each in report["members"]}
    assert members["kernel"]["error"] < report["baseline"] / 2
    assert sum(each["weight"] for each in members.values()) == pytest.approx(1, abs=0.2)
    assert report["notes"] == []
    assert BasisRegressor.load(model.save()).report() == report


def test_a_classifiers_baseline_is_the_entropy_of_its_classes():
    X, y = shops()
    report = BasisClassifier().fit(X, y > 1).report()
    share = np.mean(y > 1)
    entropy = -share * np.log(share) - (1 - share) * np.log(1 - share)
    assert (report["metric"], report["baseline"]) == ("log_loss", pytest.approx(entropy))
    assert report["score"] < entropy / 1.5


def test_several_outputs_have_a_score_each():
    X, y = shops(200)
    report = BasisRegressor(effort="fast").fit(X, np.c_[y, 100 * y]).report()
    assert report["score"][1] == pytest.approx(100 * report["score"][0], rel=0.05)
    assert {each["output"] for each in report["members"]} == {0, 1}


def test_a_setting_that_gives_up_the_default_model_gets_a_note():
    X, y = shops(100)
    model = BasisRegressor(alpha=1.0).fit(X, y)
    (note,) = model.report()["notes"]
    assert (note["kind"], note["column"]) == ("one_map", None)
    assert "alpha" in note["message"]
    assert [each["name"] for each in model.report()["members"]] == ["nystrom"]
    assert BasisRegressor.load(model.save()).report() == model.report()
    assert BasisRegressor(method="rff", alpha=1.0).fit(X, y).report()["notes"] == []


def test_a_file_without_a_report_tells_what_it_has():
    report = BasisRegressor.load(FIXTURES / "regressor-4.wlrn").report()
    assert report["score"] > 0
    assert report["baseline"] is None
    assert report["members"][0]["name"] == "effects"
    assert sum(each["weight"] for each in report["members"]) == pytest.approx(1)


def test_a_developer_can_turn_learners_off(monkeypatch):
    X, y = shops(100)
    names = [each["name"] for each in BasisRegressor().fit(X, y).report()["members"]]
    monkeypatch.setenv("BASIS_WITHOUT", "kernel,grid,effects")
    rest = [each["name"] for each in BasisRegressor().fit(X, y).report()["members"]]
    assert rest == [name for name in names if name not in {"kernel", "effects"}] != names


@pytest.mark.parametrize(
    ("link", "model", "y", "invert"),
    [
        ("identity", BasisRegressor(method="rff"), [1, 2, 4, 3], lambda score: score),
        ("log", BasisRegressor(method="rff", loss="poisson"), [1, 2, 4, 3], np.exp),
        ("logit", BasisClassifier(method="rff"), [0, 0, 1, 1], lambda odds: odds > 0),
        ("softmax", BasisClassifier(method="rff"), [0, 1, 2, 2], lambda each: each.argmax(axis=1)),
    ],
)
def test_the_link_turns_contributions_into_predictions(link, model, y, invert):
    X = np.arange(20.0)[:, None]
    why = model.fit(X, np.repeat(y, 5)).explain(X)
    assert model.report()["link"] == link
    np.testing.assert_allclose(model.predict(X), invert(why.base_values + why.values.sum(axis=1)))

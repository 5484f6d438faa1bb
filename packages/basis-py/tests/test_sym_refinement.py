"""Refining a formula's constants on Polygrad."""

import struct
from functools import cache

import numpy as np
import pytest
import wlearn
from polygrad_samples import COMPILED_DEVICE, held_out, law, runtime, sample, words
from sym_samples import each_strategy, golden, rewritten

from wlearn_basis.errors import NotFittedError, ValidationError
from wlearn_basis.sym import SymbolicClassifier, SymbolicRegressor
from wlearn_basis.sym._polygrad import device

X, Y, WEIGHTS = sample()
DRIFTED = law(X, 1.9, 2.5)
SEARCHES = {
    "tree": {"population": 64, "generations": 14, "max_nodes": 15},
    "family": {"strategy": "family", "population": 64, "generations": 20, "terms": 2},
}
QUICK = {"epochs": 12, "lr": 0.5}
LOSSES = {
    "mse": np.square,
    "mae": np.abs,
    "huber": lambda e: np.where(abs(e) <= 0.2, e**2 / 2, 0.2 * (abs(e) - 0.1)),
}


@cache
def _saved(strategy, x_unit=1, y_unit=1, **changes):
    model = SymbolicRegressor(SEARCHES[strategy], **changes)
    return model.fit(X * x_unit, law(X) * y_unit).save()


def exact(strategy, *units, **changes):
    return wlearn.load(_saved(strategy, *units, **changes)).set_params(polygrad=runtime())


def stored_losses(model, index=0):
    formula = model.formula(index=index)
    return formula.get("loss", formula.get("trainLoss")), formula["validLoss"]


def split_means(losses, fraction, weights=WEIGHTS):
    held = held_out(len(losses), fraction)
    return [np.average(losses[rows], weights=weights[rows]) for rows in (~held, held)]


@each_strategy
def test_the_defaults_follow_a_drifted_law_in_awkward_units(strategy):
    x_unit, y_unit = 1e3, 1e-4
    model = exact(strategy, x_unit, y_unit)
    report = model.refine_polygrad(X * x_unit, DRIFTED * y_unit)
    assert (
        report["committed"] and report["status"] == {"tree": "improved", "family": "ok"}[strategy]
    )
    assert report["afterLoss"] < 1e-9 * report["beforeLoss"]
    assert report["history"] == sorted(report["history"], reverse=True)
    assert len(report["history"]) == 80
    np.testing.assert_allclose(model.predict(X * x_unit) / y_unit, DRIFTED, atol=1e-4)
    reopened = wlearn.load(model.save())
    assert (reopened.save(), reopened.formula()) == (model.save(), model.formula())
    assert model.formula("text") in [entry["text"] for entry in model.frontier()]


def test_optimizers_tiles_and_a_compiled_device(monkeypatch):
    def refined(choice, **options):
        model = SymbolicRegressor(SEARCHES["family"], terms=1, operators=["tanh"])
        model.fit(X, np.tanh(2.3 * X[:, 2] + 0.4))
        y = 2 * np.tanh(1.5 * X[:, 2])
        return model.refine_polygrad(X, y, WEIGHTS, polygrad=choice, **QUICK, **options)["history"]

    histories = [refined(runtime(), optimizer=name) for name in ("adam", "adamw", "sgd")]
    assert all(history[-1] < history[0] / 100 for history in histories)
    assert len(set(map(tuple, histories))) == 3
    monkeypatch.setattr(device, "TILE_CELLS", 1)
    np.testing.assert_allclose(refined(runtime(COMPILED_DEVICE)), histories[0], rtol=1e-3)


@pytest.mark.parametrize(
    ("strategy", "loss"), [("family", "mse"), ("tree", "mse"), ("tree", "mae"), ("tree", "huber")]
)
def test_the_fit_s_own_split_weights_and_loss_are_used_and_stored(strategy, loss):
    delta = {"huber_delta": 0.2} if loss == "huber" else {}
    model = exact(strategy, loss=loss, validation_fraction=0.3, **delta)
    model.set_params(seed=1, validation_fraction=0.5)  # which are for the next fit
    y = DRIFTED + Y - law(X)

    def measured():
        return pytest.approx(split_means(LOSSES[loss](model.predict(X) - y), 0.3, WEIGHTS), 1e-4)

    before = measured()
    report = model.refine_polygrad(X, y, WEIGHTS, **QUICK)
    assert [report["beforeLoss"], report["beforeValidLoss"]] == before
    assert [report["afterLoss"], report["afterValidLoss"]] == measured()
    assert stored_losses(model) == (report["afterLoss"], report["afterValidLoss"])
    assert model.formula()["objective"] == report["afterObjective"] < report["beforeObjective"] / 3
    assert report["history"][-1] == pytest.approx(report["afterLoss"], 1e-9)


@each_strategy
def test_held_out_rows_judge_but_do_not_train(strategy):
    model = exact(strategy, validation_fraction=0.3)
    before, held = model.save(), held_out(len(X), 0.3)
    report = model.refine_polygrad(X, np.where(held, law(X), DRIFTED), **QUICK)
    assert report["afterLoss"] < report["beforeLoss"]
    assert report["afterObjective"] > report["beforeObjective"]
    assert not report["committed"] and model.save() == before
    assert report["status"] == {"tree": "rejected", "family": "ok"}[strategy]
    other = model.refine_polygrad(X, DRIFTED, **QUICK)
    assert other["committed"] and other["history"] == report["history"]


@each_strategy
def test_one_head_of_a_classifier(strategy):
    weights = {"low": 3, "middle": 1, "high": 0.5, "unwanted": 0}
    labels = np.append(words(Y), "unwanted")
    rows = np.vstack([X, X[:1]])
    model = SymbolicClassifier(SEARCHES[strategy], generations=3, class_weight=weights)
    old = model.fit(rows, labels).decision_function(X)
    moved = np.append(words(Y - 0.8), "unwanted")
    index = list(model.classes_).index("low")
    report = model.refine_polygrad(rows, moved, index=index, polygrad=runtime(), **QUICK)
    new = model.decision_function(X)
    assert report["committed"] and report["head"] == index
    assert (new != old).any(0).tolist() == [at == index for at in range(3)]
    margin = np.where(moved[:-1] == "low", 1, -1) * new[:, index]
    losses = np.logaddexp(0, -margin) if strategy == "tree" else (1 - margin) ** 2
    expected = np.average(losses, weights=[weights[label] for label in moved[:-1]])
    assert stored_losses(model, index)[0] == pytest.approx(expected, 1e-4)
    assert report["history"][-1] == pytest.approx(expected, 1e-4)
    assert np.array_equal(wlearn.load(model.save()).predict(X), model.predict(X))
    with pytest.raises(ValidationError, match="'other' at row 30"):
        model.refine_polygrad(rows, np.append(words(Y), "other"))


def test_a_tree_s_report():
    model = exact("tree")
    score = model.score(X, DRIFTED)
    report = model.refine_polygrad(X, DRIFTED, **QUICK)
    assert (report["beforeScore"], report["afterScore"]) == (score, model.score(X, DRIFTED))
    assert (report["formula"], report["loss"]) == (model.formula(), report["afterLoss"])
    nodes = report["formula"]["nodes"]
    constants = {at: node["value"] for at, node in enumerate(nodes) if node["op"] == "const"}
    assert {c["nodeIndex"]: c["value"] for c in report["committedConstants"]} == constants != {}


def test_nothing_to_gain():
    model = SymbolicRegressor(SEARCHES["tree"], polygrad=runtime())
    before = model.fit(X, X[:, 0] * X[:, 1]).save()
    report = model.refine_polygrad(X, Y)
    assert (report["status"], report["reason"]) == ("unchanged", "the formula has no constants")
    assert model.save() == before
    before = model.fit(X, 2 * X[:, 0]).save()
    assert model.refine_polygrad(X, 2 * X[:, 0])["status"] == "unchanged"
    assert model.save() == before


def test_a_constant_is_freed_only_if_that_pays_and_stays_in_bounds():
    def refined(before, after, **changes):
        model = SymbolicRegressor(SEARCHES["family"], terms=1, operators=["sin"], **changes)
        model.fit(X[:, :1], before)
        assert model.refine_polygrad(X[:, :1], after, polygrad=runtime(), **QUICK)["committed"]
        return model.formula()["terms"][0]

    x = X[:, 0]
    term = refined(np.sin(x), 1.2 * np.sin(1.01 * x), complexity_penalty=0.1)
    assert (term["p0"], term["p1"], round(term["coefficient"], 1)) == (1, 0, 1.2)
    term = refined(np.sin(x), 1.2 * np.sin(1.01 * x))
    assert term["p0"] == pytest.approx(1.01, 1e-3)
    model = SymbolicRegressor(SEARCHES["family"], terms=1, operators=["sin"], polygrad=runtime())
    model.fit(X[:, :1] / 10, np.sin(1.55 * x)).refine_polygrad(
        X[:, :1] / 10, np.sin(1.7 * x), **QUICK
    )
    assert abs(model.formula()["terms"][0]["p0"]) == 16


@pytest.mark.parametrize("name", ["hierarchical_regressor", "tree_regressor"])
def test_a_published_file(name):
    data, case = golden(name)
    model, rows = wlearn.load(data), np.array(case["X"])[:30]
    y = 1.2 * model.predict(rows) + 0.1
    report = model.refine_polygrad(rows, y, polygrad=runtime(), epochs=8, lr=1)
    assert report["committed"] and report["afterLoss"] < report["beforeLoss"] / 2
    assert report["history"][-1] == pytest.approx(report["afterLoss"], rel=1e-6, abs=1e-12)
    assert wlearn.load(model.save()).get_params() == wlearn.load(data).get_params()


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        *(({"epochs": bad}, "epochs") for bad in (0, 2.5, True)),
        *(({"lr": bad}, "lr") for bad in (0, np.nan, "1")),
        *(({"index": bad}, "index") for bad in (1, -1, 0.0)),
        ({"tolerance": -1}, "tolerance"),
        ({"optimizer": "lbfgs"}, "'adam', 'adamw', 'sgd'"),
        ({"polygrad": 3}, "polygrad"),
        ({"X": X[:, :2]}, "2 features"),
        ({"y": Y[1:]}, "rows"),
        ({"y": Y * np.nan}, "NaN"),
        ({"sample_weight": -WEIGHTS}, "weight"),
    ],
)
def test_refusals_leave_the_model(changes, says):
    model = exact("family")
    with pytest.raises(ValidationError, match=says):
        model.refine_polygrad(**{"X": X, "y": DRIFTED} | changes)
    assert model.save() == _saved("family")


def test_interruptions_leave_the_model():
    with pytest.raises(NotFittedError):
        SymbolicRegressor().refine_polygrad(X, Y)
    model, reports = exact("family"), []

    def stop_at_the_end(*report):
        reports.append(report)
        if report[1] == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.refine_polygrad(X, DRIFTED, epochs=2, progress=stop_at_the_end)
    assert reports == [("refining", 0), ("refining", 0.5), ("refining", 1)]
    assert model.save() == _saved("family")
    with pytest.raises(ValidationError, match="changed during"):
        model.refine_polygrad(X, DRIFTED, epochs=1, progress=lambda *_: model.fit(X, -Y))
    assert model.score(X, -Y) > 0.9


@each_strategy
def test_a_refined_formula_is_the_one_that_is_verified(strategy):
    model = SymbolicRegressor(SEARCHES[strategy], operator_set="basic", polygrad=runtime())
    model.fit(X, 2 * X[:, 0] * X[:, 1])
    rising = [{"kind": "monotonicity", "feature": 0, "direction": "increasing"}]
    assert model.verify(rising, bounds=[[1, 2]] * 3)["status"] == "proved"
    model.refine_polygrad(X, -3 * X[:, 0] * X[:, 1], **QUICK)
    assert model.verify(rising, bounds=[[1, 2]] * 3)["status"] == "counterexample"


def test_a_constant_that_nothing_reads():
    def const_then_column(payload):
        nodes = struct.pack("<4id4id", 0, -1, -1, -1, 5, 1, -1, -1, 0, 0)
        return payload[:212] + struct.pack("<3i4d", 0, 2, 2, 0, 0, 0, 2) + nodes

    data = rewritten(_saved("tree"), const_then_column, metadata={})
    model = wlearn.load(data)
    assert model.refine_polygrad(X, Y, polygrad=runtime(), **QUICK)["status"] == "unchanged"
    assert model.save() == data

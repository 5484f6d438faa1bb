"""Files and results from the published wlearn-basis 0.1.0."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest
import wlearn
from samples import CLASSES, assert_close

from published import with_flat_margins
from wlearn_basis import BasisRegressor, ConvergenceWarning

GOLDEN = Path(__file__).parents[3] / "tests/fixtures/golden/basis"
CASES = {path.stem: json.loads(path.read_text()) for path in sorted(GOLDEN.glob("*.json"))}
METHODS = ("predict", "predict_proba", "decision_function", "transform")
# One has an optimiser's unfinished path; in the other, 0.1.0 made a landmark of a weightless row.
NOT_REFITTED = {"clf_elm_logistic_unconverged", "reg_nystrom_weights"}


def build(kind, params):
    if kind != "pipeline":
        return CLASSES[kind](**params)
    return wlearn.Pipeline([(s["name"], build(s["kind"], s["params"])) for s in params["steps"]])


def compare(model, case, tolerance, through_kernel=False):
    X, case = np.array(case["X_test"], float), with_flat_margins(case)
    methods = [method for method in METHODS if method in case]
    assert methods
    for method in methods:
        actual, expected = getattr(model, method)(X), np.array(case[method])
        if method == "predict" and case["kind"] != "regressor":
            assert actual.dtype == np.int32
            assert actual.tolist() == expected.tolist()
        elif method == "transform" and through_kernel:
            assert_close(actual @ actual.T, expected @ expected.T, tolerance)
        else:
            assert_close(actual, expected, tolerance)


def test_every_case_is_here():
    assert len(CASES) == len(list(GOLDEN.glob("*.wlrn"))) == 22


@pytest.mark.parametrize("name", CASES)
def test_file_predicts_as_it_did(name):
    compare(wlearn.load(GOLDEN / f"{name}.wlrn"), CASES[name], 1e-12)


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name]["kind"] != "pipeline"])
def test_file_keeps_its_bytes_and_parameters(name):
    data = (GOLDEN / f"{name}.wlrn").read_bytes()
    model = CLASSES[CASES[name]["kind"]].load(data)
    assert model.save() == data
    assert model.get_params().items() >= CASES[name]["params"].items()


def test_nested_pipeline_saves_again():
    again = wlearn.load(wlearn.load(GOLDEN / "pipeline_nested.wlrn").save())
    compare(again, CASES["pipeline_nested"], 1e-12)


@pytest.mark.parametrize("name", sorted(CASES.keys() - NOT_REFITTED))
def test_fresh_fit_agrees(name):
    case = CASES[name]
    model = build(case["kind"], case["params"])
    with warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        model.fit(case["X"], case["y"], case["sample_weight"])
    tolerance = 1e-4 if "logistic" in json.dumps(case["params"]) else 1e-9
    compare(model, case, tolerance, through_kernel="nystrom" in name)


def test_unconverged_file_says_so():
    model = wlearn.load(GOLDEN / "clf_elm_logistic_unconverged.wlrn")
    assert model.fit_info == {"iterations": model.max_iter, "converged": False}


def test_weightless_rows_refit_as_deleted():
    case = CASES["reg_nystrom_weights"]
    X, y, weights = (np.array(case[key]) for key in ("X", "y", "sample_weight"))
    kept = weights > 0
    assert not kept.all()
    whole = BasisRegressor(**case["params"]).fit(X, y, weights)
    part = BasisRegressor(**case["params"]).fit(X[kept], y[kept], weights[kept])
    assert_close(whole.predict(case["X_test"]), part.predict(case["X_test"]), 1e-9)

"""Before a fit, after disposal, copies, and sizes beyond memory."""

import copy
import pickle
import re
import sys

import numpy as np
import pytest
import wlearn
from samples import CLASSES, each_kind, fitted, make, output, run_python, table

from wlearn_basis import BasisRegressor

ATTRIBUTES = {
    "regressor": ["fit_info"],
    "classifier": ["fit_info", "classes", "classes_"],
    "transformer": ["output_cols"],
}
COMMON = ["n_features_in_", "n_components_", "resolved_params_"]
METHODS = ["predict", "predict_proba", "decision_function", "predict_interval", "transform"]
METHODS += ["feature_map", "input_gradient", "feature_importances"]


def assert_unusable(kind, model, error):
    X, y = table(kind)
    assert not model.is_fitted
    for name in [*ATTRIBUTES[kind], *COMMON, "feature_names_in_"]:
        assert not hasattr(model, name)
        with pytest.raises(error, match=type(model).__name__):
            getattr(model, name)
    calls = {**dict.fromkeys(METHODS, (X,)), "score": (X, y), "save": (), "coefficients": ()}
    for name in calls.keys() & dir(model):
        with pytest.raises(error):
            getattr(model, name)(*calls[name])


@each_kind
def test_before_a_fit(kind):
    assert_unusable(kind, make(kind), wlearn.NotFittedError)


@each_kind
def test_after_a_fit(kind):
    model, (X, y) = make(kind), table(kind)
    assert model.fit(X, y) is model
    assert model.is_fitted
    assert all(hasattr(model, name) for name in ATTRIBUTES[kind] + COMMON)
    assert (model.n_features_in_, model.n_components_) == (3, 24)
    assert model.fit(X[:, :2], y).n_features_in_ == 2


@each_kind
def test_disposal_is_final_and_repeatable(kind):
    model, X, y = fitted(kind)
    model.dispose()
    model.dispose()
    assert_unusable(kind, model, wlearn.DisposedError)
    with pytest.raises(wlearn.DisposedError):
        model.fit(X, y)
    with pytest.raises(wlearn.DisposedError):
        model.set_params(seed=1)


def test_results_belong_to_the_caller():
    X, y = table("classifier")
    model = make("classifier", "nystrom").fit(X, np.array(["a", "b", "c"])[y])
    new = X.copy()

    def results():
        return [model.predict(new), model.predict_proba(new), model.coefficients(), model.classes_]

    expected, saved = copy.deepcopy(results()), model.save()
    for array in (X, y, model.classes, *results()):
        array[...] = 0
    model.resolved_params_.clear()
    kept = results()
    assert model.save() == saved
    model.dispose()
    assert all(map(np.array_equal, kept, expected))


@each_kind
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]
)
def test_copies_are_equal_and_independent(kind, duplicate):
    model, X, _ = fitted(kind, n_jobs=2)
    twin, expected = duplicate(model), output(model, X)
    assert (twin.get_params(), twin.save()) == (model.get_params(), model.save())
    model.set_params(seed=1).dispose()
    assert np.array_equal(output(twin, X), expected)
    assert (twin.n_jobs, twin.seed) == (2, 42)
    unfitted = duplicate(CLASSES[kind](seed=5))
    assert (unfitted.seed, unfitted.is_fitted) == (5, False)


def test_a_pickle_holds_the_bundle():
    model, _, _ = fitted("regressor")
    assert model.save() in pickle.dumps(model)


def test_errors_cross_process_boundaries():
    with pytest.raises(wlearn.ValidationError) as caught:
        BasisRegressor(alpha=-1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), str(error), error.code) == (
        caught.type,
        str(caught.value),
        "ERR_VALIDATION",
    )


def test_a_subclass_may_fix_some_parameters():
    class Elm(BasisRegressor):
        def __init__(self, *, n_components=10):
            super().__init__(method="elm", n_components=n_components)

    model = Elm(n_components=7).fit(*table())
    assert repr(model) == "Elm(method='elm', n_components=7)"
    assert (model.resolved_params_["method"], model.n_components_) == ("elm", 7)


def test_optional_packages_are_not_imported():
    program = """
        import sys, wlearn_basis
        wlearn_basis.BasisClassifier().fit([[0], [1]], ["a", "b"]).predict([[0]])
        print(sorted({"pandas", "scipy", "sklearn", "tqdm"} & sys.modules.keys()))
    """
    assert run_python(program) == "[]"


def test_many_rows():
    X, y = table("classifier", rows=270_000)
    model = make("classifier", n_components=128, readout="logistic", alpha=100, tol=1e-2)
    assert model.fit(X, y).score(X, y) > 0.9


def test_many_components():
    X, y = table(rows=40)
    model = wlearn.load(make("regressor", n_components=4100).fit(X, y).save())
    assert model.n_components_ == 4100
    assert model.score(X, y) > 0.99


def bytes_named(error):
    return int(re.search(r"(\d+) bytes", str(error))[1])


def test_a_fit_beyond_memory_is_refused():
    X, y = table(rows=10)
    model = make("regressor", "nystrom", n_components=2**20).fit(X, y)
    before, rows = model.save(), 2**20
    with pytest.raises(wlearn.ResourceLimitError) as caught:
        model.fit(np.broadcast_to(X[0], (rows, 3)), np.broadcast_to(1.0, rows))
    assert bytes_named(caught.value) >= 4 * rows**2
    assert model.save() == before


@pytest.mark.parametrize(
    ("dtype", "columns"), [("f8", 24), ("i2", 3)], ids=["result", "conversion"]
)
def test_an_array_beyond_memory_is_refused(dtype, columns):
    model, _, _ = fitted("transformer")
    with pytest.raises(wlearn.ResourceLimitError) as caught:
        model.transform(np.broadcast_to(np.zeros(3, dtype), (10**13, 3)))
    assert bytes_named(caught.value) == 10**13 * columns * 8


@pytest.mark.skipif(sys.platform != "linux", reason="reads the resident size from /proc")
def test_models_are_freed():
    program = """
        from pathlib import Path
        import numpy as np, wlearn, wlearn_basis

        def stop_at_the_end(stage, fraction):
            if fraction == 1:
                raise InterruptedError

        def megabytes_after(rounds):
            for _ in range(rounds):
                model = wlearn_basis.BasisTransformer(method="rff", n_components=256, gamma=1)
                wlearn.load(model.fit(X).fit(X).save()).dispose()
                try:
                    model.fit(X, progress=stop_at_the_end)
                except InterruptedError:
                    pass
            return int(Path("/proc/self/statm").read_text().split()[1]) / 256

        X = np.ones((2, 256))  # Each model holds half a megabyte.
        print(-megabytes_after(5) + megabytes_after(50))
    """
    assert float(run_python(program)) < 10

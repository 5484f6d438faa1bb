"""Fitting and predicting on Polygrad, against the engine's own scorer and evaluator."""

import copy
import pickle
import signal
import subprocess
import sys

import numpy as np
import polygrad
import pytest
import wlearn
from polygrad_samples import COMPILED_DEVICE, DEVICE, TINY, runtime, sample, words
from sklearn.base import clone
from sym_samples import GOLDEN_NAMES, fitted, golden

from wlearn_basis import sklearn as strict
from wlearn_basis._native import ffi, lib
from wlearn_basis.errors import BackendError, ValidationError
from wlearn_basis.sym import SymbolicClassifier, SymbolicRegressor
from wlearn_basis.sym._polygrad import device, graphs
from wlearn_basis.sym._polygrad.scorer import Scorer
from wlearn_basis.sym._stepping import FamilySearch

X, Y, WEIGHTS = sample()
UNUSABLE = np.finfo(float).max


def on_device(cls=SymbolicRegressor, **changes):
    return cls(**TINY | {"backend": "polygrad", "polygrad": runtime()} | changes)


@pytest.fixture
def batches(monkeypatch):
    """Each batch's facts and candidates, with the device's results and the C scorer's."""
    seen, accept = [], FamilySearch.accept

    def compare(search, results):
        expected = np.empty_like(results)
        place = ffi.from_buffer("double[]", expected)
        assert lib.basis_sym_search_score(search._pointer, ffi.NULL, place, expected.size) == 0
        seen.append((search.facts["batch"], search.candidates(), results, expected))
        accept(search, results)

    monkeypatch.setattr(FamilySearch, "accept", compare)
    return seen


def assert_scored_as_in_c(batches):
    assert batches
    for _, _, ours, expected in batches:
        np.testing.assert_allclose(ours[:, -2:], expected[:, -2:], rtol=1e-5, atol=1e-12)
        usable = expected[:, -1] < UNUSABLE
        np.testing.assert_allclose(ours[usable, :-2], expected[usable, :-2], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "changes",
    [
        {"validation_fraction": 0.3, "polish_passes": 1},
        {"polish_passes": 1, "polish_method": "lm"},
        {"polish_passes": 1, "polish_batch_size": 9, "ridge": 0.1},
        {"hierarchical": True, "terms": 3, "validation_fraction": 0.3},
    ],
    ids=lambda changes: "-".join(changes),
)
def test_a_regressor_is_scored_as_in_c(batches, changes):
    model = on_device(**changes).fit(X, 100 * Y + 7, WEIGHTS)
    assert_scored_as_in_c(batches)
    expected = SymbolicRegressor(TINY, **changes).fit(X, 100 * Y + 7, WEIGHTS)
    np.testing.assert_allclose(model.predict(X), expected.predict(X), rtol=1e-4, atol=1e-3)
    terms = np.vstack([batch[1].reshape(-1, 5) for batch in batches])
    assert (terms[:, :2].max() >= X.shape[1]) == ("hierarchical" in changes)
    assert (len(batches) > TINY["generations"] + 1) == ("polish_passes" in changes)


def test_every_head_of_a_classifier_is_scored_as_in_c(batches):
    model = on_device(SymbolicClassifier, class_weight={"low": 3}, validation_fraction=0.2)
    model.fit(X, words(Y), WEIGHTS)
    assert_scored_as_in_c(batches)
    aims = {(batch[0]["head"], batch[0]["standardised"]) for batch in batches}
    assert len(aims) == 6
    assert set(np.vstack([batch[1] for batch in batches])[..., 2].flat) == set(range(10))
    assert np.array_equal(model.predict_polygrad(X), model.predict(X))


def test_a_compiled_device_scores_as_c_does(batches):
    on_device(polygrad=runtime(COMPILED_DEVICE), validation_fraction=0.3).fit(X, Y, WEIGHTS)
    assert_scored_as_in_c(batches)


def test_constant_zero_and_overflowing_terms(batches):
    extreme = np.column_stack([np.full(len(X), 0.1), np.zeros(len(X)), 1e38 * X[:, 0]])
    on_device(operators=["mul"], terms=6, hierarchical=True).fit(extreme[:, 2:], Y)
    assert any((batch[3][:, -1] == UNUSABLE).any() for batch in batches)
    on_device(operators=["add", "div", "logabs"]).fit(extreme, Y)
    assert_scored_as_in_c(batches)


def test_tiles_bound_the_working_memory(batches, monkeypatch):
    monkeypatch.setattr(device, "TILE_CELLS", 8 * 4 * 32)
    used = []
    for rows in (62, 124):
        with polygrad.create(device=DEVICE) as own:
            model = on_device(polygrad=own, validation_fraction=0.4, generations=1)
            model.fit(
                *sample(rows), progress=lambda *_, own=own: used.append(own.stats()["mem_used"])
            )
    assert_scored_as_in_c(batches)
    # Two more tiles of 32 rows, each with three inputs, a target and two weights.
    assert max(used[len(used) // 2 :]) - max(used[: len(used) // 2]) <= 2 * 32 * 6 * 8
    np.testing.assert_allclose(
        fitted()[0].predict_polygrad(sample(400)[0], runtime()), fitted()[0].predict(sample(400)[0])
    )


@pytest.mark.parametrize("method", ["coordinate", "lm"])
def test_no_stored_figure_comes_from_another_scorer(monkeypatch, method):
    given, score = set(), Scorer.score

    def marked(self):
        results = score(self)
        results[:, -3:] *= 0.999
        given.update(map(tuple, results[:, -3:]))
        return results

    monkeypatch.setattr(Scorer, "score", marked)
    local = {"local_refine_interval": 2, "local_refine_count": 1}
    model = on_device(polish_passes=1, polish_method=method, operators=["sin"], **local).fit(X, Y)
    for entry in (model.formula(), *model.frontier()):
        assert (entry["bias"], entry["loss"], entry["validLoss"]) in given


def test_float32(batches):
    model = on_device(scorer_dtype="float32").fit(X, Y)
    ours, expected = batches[-1][2][:, -1], batches[-1][3][:, -1]
    assert 1e-10 < np.abs(ours / expected - 1).max() < 1e-4
    assert model.formula()["loss"] == pytest.approx(np.mean((model.predict(X) - Y) ** 2), 1e-4)


@pytest.mark.parametrize(("dtype", "size"), [("float32", 1e3), ("float64", 1e12)])
def test_a_phase_past_the_precision_is_an_error(dtype, size):
    model = on_device(scorer_dtype=dtype, operators=["cos"], scale_aware=False).fit(X / 4, Y)
    before = model.save()
    with pytest.raises(FloatingPointError, match=f"{dtype} cannot resolve.*'c', standardise"):
        model.fit(size * X, Y)
    assert model.save() == before


def test_a_shared_runtime_compiles_nothing_again_and_does_not_grow():
    compiled = "to_program_cache_entries", "runtime_cache_misses", "compiled_artifact_bytes"
    memory = "mem_used", "buffer_owned_bytes", "buffer_entries", "arena_bytes", "tensor_records"
    with polygrad.create(device=DEVICE) as shared:
        stats = []
        for seed in range(3):
            on_device(polygrad=shared, seed=seed).fit(X + seed, Y * (seed + 1), WEIGHTS**seed)
            stats.append(shared.stats())
    assert stats[0]["runtime_cache_misses"] > 0
    assert stats[2]["launch_count"] > stats[1]["launch_count"]
    for key in (*compiled, *memory):
        assert stats[0][key] == stats[1][key] == stats[2][key], key


@pytest.fixture
def created(monkeypatch):
    runtime()  # the shared one must exist first, or it would be recorded too
    runtimes, create = [], polygrad.create
    monkeypatch.setattr(
        polygrad, "create", lambda **o: runtimes.append(create(**o)) or runtimes[-1]
    )
    return runtimes


def is_disposed(own):
    try:
        own.Tensor([1.0]).numpy()
    except RuntimeError:
        return True
    return False


@pytest.fixture
def ctrl_c():
    # A background job inherits an ignored SIGINT.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, inherited)


def test_progress_interruption_and_ownership(created, ctrl_c):
    reports = []
    model = on_device(polygrad={"device": DEVICE})
    before = model.fit(X, Y, progress=lambda *report: reports.append(report)).save()
    assert reports == sorted(reports) and reports[-1] == ("searching", 1)

    def interrupt(stage, fraction):
        if fraction > 0:
            ctrl_c()

    for choice in ({"device": DEVICE}, runtime()):
        with pytest.raises(KeyboardInterrupt):
            model.set_params(polygrad=choice).fit(X, -Y, progress=interrupt)
        assert model.save() == before
    assert [is_disposed(own) for own in (*created, runtime())] == [True, True, False]


def test_ctrl_c_while_a_graph_is_traced_leaves_the_runtime_usable(monkeypatch):
    calls, losses = [], graphs._losses

    def second_call_is_interrupted(*inputs):
        calls.append(losses(*inputs).realize())
        if len(calls) == 2:
            raise KeyboardInterrupt
        return calls[-1]

    monkeypatch.setattr(graphs, "_losses", second_call_is_interrupted)
    with pytest.raises(KeyboardInterrupt):
        on_device().fit(X, Y)
    monkeypatch.undo()
    expected = SymbolicRegressor(TINY).fit(X, Y).predict(X)
    np.testing.assert_allclose(on_device().fit(X, Y).predict(X), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["polygrad", "polygradRuntime"])
def test_a_runtime_is_shared_by_copies_and_never_stored(created, name):
    model = SymbolicRegressor(TINY | {"backend": "polygrad", name: runtime()}).fit(X, Y)
    stored = TINY | {"backend": "polygrad"}
    assert model.get_params() == wlearn.validate_bundle(model.save())[0]["params"] == stored
    assert pickle.loads(pickle.dumps(model)).save() == model.save()
    for twin in (clone(model), copy.copy(model), copy.deepcopy(model)):
        twin.set_params(backend="c").fit(X, Y).predict_polygrad(X)
    assert created == []


def test_scikit_learn_clones_and_pickles(created):
    model = on_device(strict.SymbolicRegressor)
    twin = clone(model).fit(X, Y)
    assert twin.polygrad is model.polygrad is copy.deepcopy(twin).polygrad is runtime()
    assert "polygrad" not in wlearn.validate_bundle(twin.save())[0]["params"]
    reopened = pickle.loads(pickle.dumps(twin))
    assert (reopened.polygrad, reopened.save(), twin.polygrad) == (None, twin.save(), runtime())
    assert clone(model.set_params(polygrad={"device": "X86"})).polygrad == {"device": "X86"}
    assert created == []


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"polygrad": "CPU"}, "polygrad must be a runtime, or options"),
        ({"polygrad": {"devise": "CPU"}}, "devise"),
        ({"polygrad": {"device": "abacus"}}, "abacus"),
        ({"polygrad": {}, "polygrad_runtime": polygrad}, "drop one"),
        ({"terms": 0}, "terms"),
    ],
)
def test_refusals(changes, says):
    with pytest.raises(ValidationError, match=says):
        on_device(**changes).fit(X, Y)


def test_a_runtime_that_does_not_work_is_a_backend_error(monkeypatch):
    def absent_device(*_):
        raise RuntimeError("poly_buffer_ensure_device_allocated failed")

    with polygrad.create(device=DEVICE) as disposed:
        pass
    with pytest.raises(BackendError, match="has been disposed"):
        on_device(polygrad=disposed).fit(X, Y)
    monkeypatch.setattr(polygrad.Tensor, "copy_from", absent_device)
    with pytest.raises(BackendError, match="put data on its device.*Choose a working device"):
        fitted()[0].predict_polygrad(X, {"device": DEVICE})


@pytest.mark.parametrize("name", GOLDEN_NAMES)
def test_predictions_match_the_published_package(name):
    data, case = golden(name)
    model = wlearn.load(data)
    expected = case["transform" if case["kind"] == "transformer" else "predict"]
    tolerance = 2e-7 if model.get_params()["strategy"] == "family" else 1e-9
    found = model.predict_polygrad(case["X_test"], runtime())
    assert found.dtype == model.predict(case["X_test"]).dtype
    np.testing.assert_allclose(found, np.reshape(expected, found.shape), tolerance, 1e-12)


@pytest.mark.parametrize(
    ("rows", "says"),
    [(X[:, :2], "2 features"), (X * np.nan, "NaN"), (X * 1e39, "float32")],
)
def test_predicting_refuses_what_predict_does(rows, says):
    with pytest.raises(ValidationError, match=says):
        fitted("regressor", "family")[0].predict_polygrad(rows, runtime())


@pytest.mark.parametrize("kind", ["regressor", "classifier"])
def test_no_rows_give_no_predictions(kind):
    assert fitted(kind, "family")[0].predict_polygrad(X[:0], runtime()).shape == (0,)


def test_polygrad_is_not_needed_to_load_or_predict(tmp_path):
    on_device().fit(X, Y).save(tmp_path / "model.wlrn")
    program = """
import sys, numpy, wlearn, wlearn_basis.sym
model, X = wlearn.load("model.wlrn"), numpy.eye(3)
model.predict(X), model.formula(), model.save(), model.capabilities
assert model.backend == "polygrad" and "polygrad" not in sys.modules
sys.modules["polygrad"] = None
for call in (model.fit, model.refine_polygrad, lambda X, y: model.predict_polygrad(X)):
    try:
        call(X, X[0])
    except ImportError as error:
        print(error)
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert output.count("pip install 'polygrad>=0.7.1,<0.8'") == 3

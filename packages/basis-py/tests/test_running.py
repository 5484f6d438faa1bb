"""Threads, progress reports and interruptions."""

import itertools
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import wlearn
from samples import each_kind, each_map, fitted, make, output, run_python, table

from wlearn_basis import BasisClassifier, BasisRegressor, BasisTransformer
from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import SymbolicRegressor

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals or fork")


def assert_same_with_any_threads(kind, map_name, **changes):
    X, y = table(kind, rows=6000)
    weights = np.arange(len(y)) % 3
    results = set()
    for n_jobs in (1, 2, 5, -1, None):
        model = make(kind, map_name, n_components=70, n_jobs=n_jobs, **changes).fit(X, y, weights)
        summaries = model.score(X, y), model.feature_importances(X).tobytes()
        results.add((model.save(), output(model, X).tobytes(), summaries))
    assert len(results) == 1


@each_map
def test_threads_do_not_change_a_map(map_name):
    assert_same_with_any_threads("regressor", map_name)


@pytest.mark.parametrize(
    "changes",
    [{"alpha": 1e-12}, {"alpha": 0}, {"precision": "float32"}, {"readout": "logistic", "alpha": 1}],
    ids=str,
)
def test_threads_do_not_change_a_readout(changes):
    assert_same_with_any_threads("classifier", "rff", **changes)


@each_kind
def test_progress_reports_each_stage(kind):
    reports, (X, y) = [], table(kind)
    model = make(kind).fit(X, y, progress=lambda *report: reports.append(report))
    assert model.save() == make(kind).fit(X, y, progress=False).save()
    assert reports
    for stage, group in itertools.groupby(reports, key=lambda report: report[0]):
        fractions = [fraction for _, fraction in group]
        assert stage.isprintable()
        assert fractions == sorted(fractions)
        assert (fractions[0], fractions[-1]) == (0, 1)


def test_progress_bar(capsys):
    make("regressor").fit(*table(), progress=True)
    assert "100%" in capsys.readouterr().err


def test_progress_bar_without_tqdm(monkeypatch):
    monkeypatch.setitem(sys.modules, "tqdm.auto", None)
    with pytest.raises(ImportError, match="progress=True needs tqdm"):
        make("regressor").fit(*table(), progress=True)


def test_progress_of_another_type():
    with pytest.raises(ValidationError, match="progress must be.*'bar'"):
        make("regressor").fit(*table(), progress="bar")


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_error_in_any_report_stops_the_fit(error, capfd):
    model, X, y = fitted("classifier", "nystrom", readout="logistic")
    before, reports = model.save(), []
    make("classifier", "nystrom", readout="logistic").fit(
        X, y, progress=lambda *r: reports.append(r)
    )
    for fatal in {report for report in reports if report[1] in (0, 1)}:

        def progress(*report, fatal=fatal):
            if report == fatal:
                raise error(fatal)

        with pytest.raises(error) as caught:
            model.fit(X[:50], y[:50], progress=progress)
        assert caught.value.args == (fatal,)
        assert caught.traceback[-1].name == "progress"
        assert model.save() == before
    assert model.fit(X, y).save() == before
    assert capfd.readouterr().err == ""


def test_a_report_may_use_the_earlier_fit():
    model, X, y = fitted("regressor")
    before, seen = model.score(X, y), set()
    model.fit(X, -y, progress=lambda *_: seen.add(model.score(X, y)))
    assert seen == {before}


def test_disposal_during_a_fit_is_final():
    model, X, y = fitted("regressor")
    with pytest.raises(wlearn.DisposedError):
        model.fit(X, y, progress=lambda *_: model.dispose())
    assert not model.is_fitted


@posix_only
def test_ctrl_c_stops_within_half_a_second():
    # The timer needs the GIL, so this also shows that the engine runs without it.
    program = """
        import json, os, signal, threading, time
        import numpy as np
        from samples import fitted, table

        def interrupt():
            global sent
            sent = time.monotonic()
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        rows, labelled = table(rows=1_000_000), table("classifier", rows=50_000)
        endless = [np.broadcast_to(rows[0][0], (10**7, 3))]
        wide, delays = {"n_components": 1024}, {}
        for name, kind, changes, method, arguments in [
            ("ridge", "regressor", wide, "fit", rows),
            ("qr", "regressor", wide | {"alpha": 1e-12, "n_jobs": 1}, "fit", rows),
            ("eigenvectors", "regressor", {"method": "nystrom", "n_components": 3000}, "fit", rows),
            ("logistic", "classifier", dict(readout="logistic", n_components=512), "fit", labelled),
            ("predict", "regressor", wide, "predict", endless),
        ]:
            model, _, _ = fitted(kind, **changes)
            before = model.save()
            threading.Timer(0.3, interrupt).start()
            try:
                while True:
                    getattr(model, method)(*arguments)
                    before = model.save()
            except KeyboardInterrupt:
                delays[name] = time.monotonic() - sent
            assert model.save() == before, name
        print(json.dumps(delays))
    """
    delays = json.loads(run_python(program))
    assert max(delays.values()) < 0.5, delays


@pytest.fixture
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("frequent_switches")
def test_readers_see_whole_models_while_another_thread_refits_and_disposes():
    X, y = table("classifier", rows=2000)
    # The label tables differ in length, so mixing the parts of two fits would show.
    targets = [np.array(["a", "b", "c"])[y], np.array(["y", "z"])[y % 2]]
    whole = {tuple(make("classifier").fit(X, target).predict(X)) for target in targets}
    model = make("classifier").fit(X, targets[0])
    started = threading.Barrier(3)

    def read():
        seen = {tuple(model.predict(X))}
        started.wait(60)
        try:
            while True:
                seen.add(tuple(model.predict(X)))
        except wlearn.DisposedError:
            return seen

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            started.wait(60)
            for target in targets * 20:
                model.fit(X, target)
        finally:
            model.dispose()
    assert all(reader.result() <= whole for reader in readers)


class Meddling:
    """A table whose reading, which is part of a fit, waits for a call in another thread."""

    def __init__(self, X, call):
        self.X, self.call = X, call

    def __array__(self, dtype=None, copy=None):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(self.call).result(60)
        return self.X


@pytest.mark.parametrize(
    ("model", "method", "change"),
    [
        (BasisRegressor(effort="fast"), "fit", {"monotonic": {0: 1}}),
        (BasisClassifier(effort="fast"), "fit", {"seed": 5}),
        (BasisTransformer(), "fit", {"n_components": 7}),
        (BasisTransformer(), "fit_transform", {"n_components": 7}),
        (SymbolicRegressor(generations=1), "fit", {"seed": 5}),
    ],
)
def test_a_fit_is_discarded_if_its_parameters_changed_meanwhile(model, method, change):
    X, y = table("classifier", rows=40)
    with pytest.raises(wlearn.errors.CancelledError, match="changed during the fit"):
        getattr(model, method)(Meddling(X, lambda: model.set_params(change)), y)
    assert not model.is_fitted
    getattr(model, method)(Meddling(X, lambda: model.set_params(change, n_jobs=1)), y)
    assert model.is_fitted


def test_each_thread_gets_its_own_error():
    model, X, _ = fitted("regressor")

    def fail(row):
        bad = X.copy()
        bad[row, 0] = np.inf
        with pytest.raises(ValidationError) as caught:
            model.predict(bad)
        return f"row {row}," in str(caught.value)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(fail, list(range(90)) * 5))


@posix_only
def test_fitting_in_a_forked_child():
    program = """
        import multiprocessing
        import sym_samples
        from samples import make, table

        def train():
            X, y = table(rows=20_000)
            models = [make("regressor", n_components=128, n_jobs=2)]
            models += [sym_samples.make("regressor", way, n_jobs=2) for way in sym_samples.BUDGETS]
            return [(model.fit(X, y).save(), model.predict(X).tobytes()) for model in models]

        parent = train()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(train).get(60) == parent)
    """
    assert run_python(program) == "True"


@posix_only
def test_a_forked_child_does_not_wait_for_its_parents_batch():
    program = """
        import multiprocessing, threading
        from samples import make, table

        X, y = table()
        model = make("regressor").partial_fit(X, y)
        reading, forked = threading.Event(), threading.Event()

        class SlowBatch:
            def __array__(self, dtype=None, copy=None):
                reading.set()
                forked.wait(60)
                return X

        def train():
            return model.partial_fit(X, y).save()

        thread = threading.Thread(target=model.partial_fit, args=(SlowBatch(), y))
        thread.start()
        reading.wait(60)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            forked.set()
            thread.join()
            print(pool.apply_async(train).get(30) == model.save())
    """
    assert run_python(program) == "True"

"""Dask fits and predictions. Those that use the cluster run in worker processes on loopback."""

import os
import signal
from functools import partial

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import oracle
import pandas as pd
import psutil
import pytest
import wlearn
from distributed import Client, LocalCluster
from samples import CLASSES, MAPS, assert_close, fitted, make, manifest_of, output, settings, table
from table_samples import sales

from wlearn_basis import dask as basis_dask
from wlearn_basis import sklearn as strict
from wlearn_basis._basis.handle import FAST, STABLE, Handle
from wlearn_basis._engine import handle, monitor
from wlearn_basis.dask import _fit
from wlearn_basis.errors import ValidationError

each_estimator = pytest.mark.parametrize("kind", ["regressor", "classifier"])
on_cluster = pytest.mark.usefixtures("cluster")
START_METHOD = "spawn" if os.name == "nt" else "forkserver"
UNEVEN = (0, 7000, 1, 0, 2999, 1500, 500, 0)
ROWS = sum(UNEVEN)


@pytest.fixture(scope="module")
def client():
    with (
        # Workers, and their replacements, then share one import of Dask, NumPy and pandas.
        dask.config.set({"distributed.worker.multiprocessing-method": START_METHOD}),
        LocalCluster(
            n_workers=3,  # two are killed, and no test waits for them to come back
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as workers,
        Client(workers, set_as_default=False) as connection,
    ):
        yield connection


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture
def cluster(client, in_this_thread):
    with dask.config.set(scheduler=client):
        yield client


def chunked(array, rows=UNEVEN):
    return da.from_array(array, (rows, *array.shape[1:]))


def sorted_table(kind):
    """Sorted by target, so that most partitions lack a class and none resembles the whole."""
    X, y = table(kind, ROWS)
    order = np.argsort(y, kind="stable")
    return X[order], y[order]


def ridge_scores(model, X, y, weights=None):
    targets = np.eye(y.max() + 1)[y] if model.capabilities["classifier"] else y
    Z = model.feature_map(X)
    scores = oracle.with_ones(Z) @ oracle.ridge(
        Z, targets, model.resolved_params_["alpha"], weights
    )
    return scores.reshape(targets.shape)


@on_cluster
@each_estimator
def test_uneven_and_empty_partitions_equal_the_local_fit(kind):
    X, y = sorted_table(kind)
    weights = np.random.default_rng(0).integers(0, 4, ROWS)
    model, local = make(kind), make(kind).fit(X, y, weights)
    assert basis_dask.fit(model, chunked(X), chunked(y), chunked(weights)) is model
    assert_close(output(model, X), output(local, X), 1e-9)
    assert np.array_equal(basis_dask.predict(model, chunked(X)).compute(), model.predict(X))
    assert manifest_of(model)["typeId"] == manifest_of(local)["typeId"]
    with pytest.raises(ValidationError, match="no streaming state"):
        model.partial_fit(X, y)


@on_cluster
@each_estimator
def test_the_default_model_equals_the_local_fit(kind):
    X, y = (array[::20] for array in sorted_table(kind))
    lazy = (chunked(array, (0, 350, 1, 0, 249)) for array in (X, y))
    model = basis_dask.fit(CLASSES[kind](effort="fast"), *lazy)
    assert model.save() == CLASSES[kind](effort="fast").fit(X, y).save()


@pytest.mark.parametrize(
    "settings",
    [{"method": "rvfl", "n_components": 16, "scale": 1.0}, {"effort": "fast"}],
    ids=["one map", "default"],
)
def test_a_rare_value_is_learnt(settings):
    random = np.random.default_rng(0)
    X = random.normal(size=(100_000, 3))
    X[:, 2] = np.isin(np.arange(len(X)), random.choice(len(X), 12))
    y = X[:, 0] + 50 * X[:, 2] + random.normal(0, 0.1, len(X))
    model = CLASSES["regressor"](seed=1, **settings)
    basis_dask.fit(model, da.from_array(X, 25_000), da.from_array(y, 25_000))
    assert model.predict([[0, 0, 1]]) == pytest.approx(50, abs=0.5)


def test_rare_levels_gaps_and_classes_reach_one_map():
    frame = pd.DataFrame({"level": "common", "number": np.linspace(0, 1, 60_000), "y": 0})
    frame.loc[[5, 50_000], ["level", "y"]] = "rare", 1
    frame.loc[[30_000], ["number", "y"]] = np.nan, 2
    lazy = dd.from_pandas(frame, npartitions=3)
    model = basis_dask.fit(make("classifier"), lazy[["level", "number"]], lazy.y)
    assert np.array_equal(model.predict(frame), frame.y)


@on_cluster
def test_frames_with_text_labels():
    X, codes = sorted_table("classifier")
    frame = pd.DataFrame(X, columns=["u", "v", "w"], index=np.arange(ROWS) * 2)
    frame = frame.assign(label=np.array(["low", "mid", "top"])[codes], weight=1 + X[:, 1])
    lazy = dd.from_pandas(frame, npartitions=6)
    # The filter empties the second partition.
    lazy, frame = (rows.query("index < 4000 or index >= 8000") for rows in (lazy, frame))
    model, local = (make("classifier", class_weight="balanced") for _ in range(2))
    basis_dask.fit(model, lazy[["u", "v", "w"]], lazy.label, lazy.weight)
    local.fit(frame[["u", "v", "w"]], frame.label, frame.weight)
    assert model.feature_names_in_.tolist() == ["u", "v", "w"]
    assert_close(output(model, frame), output(local, frame), 1e-9)
    predictions = basis_dask.predict(model, lazy[["w", "label", "u", "v"]]).compute()
    assert predictions.index.equals(frame.index)
    assert predictions.tolist() == local.predict(frame).tolist()


@on_cluster
@pytest.mark.parametrize("visit", [1, 2], ids=["sampling", "summarising"])
def test_a_killed_worker_does_not_change_the_answer(cluster, visit, tmp_path):
    def die_once(block, block_id):
        if block_id[0] == 5:
            count = len(list(tmp_path.iterdir())) + 1
            (tmp_path / str(count)).write_text(str(os.getpid()))
            if count == visit:
                os.kill(os.getpid(), signal.SIGKILL)
        return block

    X, y = map(chunked, sorted_table("regressor"))
    calm = basis_dask.fit(make("regressor", "nystrom"), X, y)
    shaken = basis_dask.fit(make("regressor", "nystrom"), X.map_blocks(die_once, meta=X._meta), y)
    assert shaken.save() == calm.save()
    assert not psutil.pid_exists(int((tmp_path / str(visit)).read_text()))


@on_cluster
def test_an_infinity_names_its_partition():
    model, _, _ = fitted("regressor")
    X, y = sorted_table("regressor")
    X[7011, 2], before = np.inf, model.save()
    with pytest.raises(ValidationError, match="in partition 4, X has .*row 10, column 2"):
        basis_dask.fit(model, chunked(X), chunked(y))
    assert model.save() == before
    predictions = basis_dask.predict(model, chunked(X))
    with pytest.raises(ValidationError, match="in partition 4, X has .*row 10, column 2"):
        predictions.compute()


def test_an_infinity_outside_the_sample_names_its_partition():
    X, y = table(rows=ROWS)
    weights = np.ones(ROWS)
    X[7011, 2], weights[7011] = np.inf, 1e-30
    with pytest.raises(ValidationError, match="in partition 4, X has .*row 10, column 2"):
        basis_dask.fit(make("regressor"), chunked(X), chunked(y), chunked(weights))


@pytest.mark.parametrize("seed", range(20))
def test_any_partitioning_solves_the_ridge_problem(seed):
    random = np.random.default_rng(seed)
    kind, map_name = random.choice(["regressor", "classifier"]), random.choice(list(MAPS))
    X, y = table(kind, 500, random.integers(2, 8), seed)
    if kind == "regressor" and seed % 2:
        y = np.column_stack([y + 1e6, X[:, 0]])
    weights = random.integers(0, 4, 500)
    cuts = np.sort(random.integers(0, 500, random.integers(0, 20)))
    rows = tuple(np.diff([0, *cuts, 500]).tolist())
    model = make(kind, map_name, alpha=10 ** random.uniform(-4, 2), seed=seed)
    # Columns are split too, and y and the weights are chunked in their own ways.
    lazy = da.from_array(X, (rows, 2))
    basis_dask.fit(model, lazy, da.from_array(y, 77), da.from_array(weights))
    assert_close(output(model, X), ridge_scores(model, X, y, weights), 1e-8)
    predictions = basis_dask.predict(model, lazy)
    assert (predictions.shape, predictions.dtype) == (y.shape, model.predict(X).dtype)
    assert_close(predictions.compute(), model.predict(X), 1e-12)


@pytest.mark.parametrize("map_name", ["nystrom", "elm-swim"])
def test_few_rows_are_their_own_sample(map_name):
    X, y = table(rows=20)
    weights = np.arange(20) % 3
    lazy = (chunked(array, (5, 0, 15)) for array in (X, y, weights))
    model = basis_dask.fit(make("regressor", map_name), *lazy)
    assert_close(model.predict(X), make("regressor", map_name).fit(X, y, weights).predict(X), 1e-9)


def test_an_ill_conditioned_summary_is_made_again_stably(monkeypatch):
    modes, start = [], Handle.from_survey
    monkeypatch.setattr(
        Handle, "from_survey", lambda *given: modes.append(given[-2]) or start(*given)
    )
    X, y = table(rows=20_000)
    # One row makes the columns of X nearly parallel, and a faulty survey hides it.
    seen, survey = X.copy(), _fit.survey_partition
    X[123] = 1e7

    def survey_without_it(kind, params, index, _, *rest):
        return survey(kind, params, index, seen[5000 * index :][:5000], *rest)

    monkeypatch.setattr(_fit, "survey_partition", survey_without_it)
    model = make("regressor", "elm", method="rvfl", n_components=4)
    basis_dask.fit(model, da.from_array(X, 5000), da.from_array(y, 5000))
    assert modes == [FAST, STABLE]
    assert_close(model.predict(X), ridge_scores(model, X, y), 1e-7)


def test_tasks_use_one_thread_each(monkeypatch):
    threads, run_monitored = [], handle.run_monitored

    def record(call, n_jobs, *rest):
        threads.append(n_jobs)
        run_monitored(call, n_jobs, *rest)

    for module in (handle, monitor):
        monkeypatch.setattr(module, "run_monitored", record)
    X, y = (da.from_array(array, 6000) for array in table(rows=ROWS))
    model = basis_dask.fit(make("regressor", n_jobs=2), X, y)
    basis_dask.predict(model, X).compute()
    # The start, two summaries, a merge, the solve and two predictions.
    assert threads == [2, 1, 1, 1, 2, 1, 1]


@pytest.mark.parametrize(
    "labels", [np.array([-3, 9, 2**40]), np.array([False, True, True]), np.array(["a", "b", "c"])]
)
def test_labels_and_a_class_of_no_weight(labels):
    X, codes = sorted_table("classifier")
    y, weights = labels[codes], (codes < 2).astype(float)
    model = basis_dask.fit(make("classifier"), chunked(X), chunked(y), chunked(weights))
    local = make("classifier").fit(X, y, weights)
    assert model.classes_.tolist() == local.classes_.tolist() == labels[:2].tolist()
    assert basis_dask.predict(model, chunked(X)).compute().tolist() == local.predict(X).tolist()


def test_a_table_read_from_files_and_shuffled_keeps_its_rows_together(tmp_path):
    X, y = table(rows=600)
    frame = pd.DataFrame(X, columns=["u", "v", "w"]).assign(y=y, z=-y, key=np.arange(600) % 17)
    dd.from_pandas(frame, npartitions=6).to_parquet(tmp_path)
    local = make("regressor").fit(X, frame[["y", "z"]])
    for lazy in (dd.read_parquet(tmp_path), dd.read_parquet(tmp_path).shuffle("key")):
        with dask.config.set(scheduler="threads"):
            model = basis_dask.fit(make("regressor"), lazy[["u", "v", "w"]], lazy[["y", "z"]])
            predictions = basis_dask.predict(model, lazy).compute().sort_index()
        assert_close(predictions.to_numpy(), local.predict(X), 1e-9)


@each_estimator
def test_text_gaps_and_dates_equal_the_local_fit(kind):
    X, y = sales()
    y = np.where(y > 2, "high", "low") if kind == "classifier" else y
    # Sorted, so that each partition lacks levels, and the last has only gaps in one column.
    frame = X.assign(y=y, code=pd.Categorical(X.index % 3)).sort_values("region", ignore_index=True)
    frame.loc[200:, "day"] = pd.NaT
    frame["day"] = frame.day.dt.date.astype(object).where(frame.day.notna(), None)
    with dask.config.set({"dataframe.convert-string": False}):
        lazy = dd.from_pandas(frame, npartitions=6)
        model = basis_dask.fit(make(kind), lazy.drop(columns="y"), lazy.y)
        predictions = basis_dask.predict(model, lazy).compute()
    local = make(kind).fit(frame.drop(columns="y"), frame.y)
    assert_close(output(model, frame), output(local, frame), 1e-9)
    assert predictions.tolist() == model.predict(frame).tolist()


def spelt_partitions(*stamps):
    """Only the second shows that points group thousands, and the first has no size at all."""
    sizes = [["NA"] * 40, [f"{row}.000,5" for row in range(1, 41)], ["7,5"] * 40]
    parts = [
        pd.DataFrame({"size": cells, "at": at}) for cells, at in zip(sizes, stamps, strict=True)
    ]
    frame = pd.concat(parts, ignore_index=True).assign(y=np.sin(np.arange(120)))
    return frame, dd.from_pandas(frame, npartitions=3)


def test_partitions_that_each_show_part_of_a_spelling_or_a_zone():
    starts = ("2024-01-05", "2024-03-08", "2024-07-01")
    stamps = [pd.date_range(at, periods=40, freq="5h", tz="America/Chicago") for at in starts]
    frame, parts = spelt_partitions(*(each.astype(str) for each in stamps))
    model = basis_dask.fit(make("regressor"), parts[["size", "at"]], parts.y)
    local = make("regressor").fit(frame[["size", "at"]], frame.y)
    record = [{"size": "1.234", "at": "2025-07-01T14:00Z"}]
    assert_close(model.predict(record), local.predict(record), 1e-9)

    _, parts = spelt_partitions("13/01/2024", "14/01/2024", "01/15/2024")
    with pytest.raises(ValidationError, match="column 'at' of X has one spelling"):
        basis_dask.fit(make("regressor"), parts[["size", "at"]], parts.y)


def test_a_parquet_table_persisted_whole_or_apart(tmp_path):
    X, y = sales(2000)
    dd.from_pandas(X.assign(y=y), npartitions=8).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path)
    with pytest.raises(ValidationError, match="persist the whole table"):
        basis_dask.fit(make("regressor"), lazy[list(X)].persist(), lazy.y.persist())
    whole = lazy.persist()
    apart = whole[list(X)].persist(), lazy.y.persist()
    assert apart[0].npartitions != apart[1].npartitions
    local = make("regressor").fit(X, y)
    for arguments in ((whole[list(X)], whole.y), apart):
        assert_close(
            basis_dask.fit(make("regressor"), *arguments).predict(X), local.predict(X), 1e-9
        )


def test_series_that_are_cut_differently_must_have_the_same_index():
    frame = pd.DataFrame({"u": np.arange(40.0)})
    X, y = dd.from_pandas(frame, npartitions=2), dd.from_pandas(frame.u, npartitions=5)
    expected = make("regressor").fit(frame, frame.u).predict(frame)
    assert_close(basis_dask.fit(make("regressor"), X, y).predict(frame), expected, 1e-9)
    with pytest.raises(ValidationError, match="partition ., .*persist the whole table"):
        basis_dask.fit(
            make("regressor"), X, dd.from_pandas(frame.u[::-1], npartitions=5, sort=False)
        )


def test_a_local_fit_says_to_compute_a_dask_table():
    X, y = sales()
    with pytest.raises(ValidationError, match=r"X\.compute\(\), or use wlearn_basis.dask"):
        make("regressor").fit(dd.from_pandas(X, npartitions=2), y)


def test_arrays_of_unknown_length_and_the_strict_classes():
    X, y = table(rows=300)
    lazy_X, lazy_y = da.from_array(X, (100, 3)), da.from_array(y, 100)
    kept = lazy_y > 0
    model = strict.BasisRegressor(random_state=3, **settings("regressor"))
    basis_dask.fit(model, lazy_X[kept], lazy_y[kept])
    expected = make("regressor", seed=3).fit(X[y > 0], y[y > 0]).predict(X[y > 0])
    assert_close(basis_dask.predict(model, lazy_X[kept]).compute(), expected, 1e-9)


def test_predicted_text_is_written_to_parquet(tmp_path):
    X, y = sales()
    model = make("classifier").fit(X, np.where(y > 2, "high", "low"))
    predictions = basis_dask.predict(model, dd.from_pandas(X, npartitions=3))
    predictions.to_frame("grade").to_parquet(tmp_path)
    assert pd.read_parquet(tmp_path).grade.tolist() == model.predict(X).tolist()


def test_predict_is_lazy_and_keeps_the_model_of_its_call():
    model, X, y = fitted("regressor")
    reads, expected = [], model.predict(X)
    lazy = da.from_array(X, (30, 3))
    lazy = lazy.map_blocks(lambda block: reads.append(len(block)) or block, meta=lazy._meta)
    predictions = basis_dask.predict(model, lazy)
    assert reads == []
    refitted = basis_dask.predict(model.fit(X, -y), lazy)
    assert_close(dask.compute(predictions, refitted), [expected, -expected], 1e-12)
    with pytest.raises(wlearn.NotFittedError):
        basis_dask.predict(make("regressor"), lazy)


def test_a_frames_infinity_names_its_partition_and_column():
    frame = pd.DataFrame({"u": np.arange(90.0), "v": 1.0})
    model = make("regressor").fit(frame, frame.u)
    frame.loc[70, "v"] = np.inf
    lazy = dd.from_pandas(frame, npartitions=3)
    for call in (
        partial(basis_dask.fit, y=lazy.u),
        lambda *given: basis_dask.predict(*given).compute(),
    ):
        with pytest.raises(ValidationError, match=r"partition 2, .*row 10\b.*column 'v'"):
            call(model, lazy)


ONES, LABELS = da.ones((40, 3), chunks=(20, 3)), da.arange(40, chunks=20) % 2


def series(values, parts):
    return dd.from_pandas(pd.Series(values), npartitions=parts)


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (make("transformer"), (ONES, LABELS), "model must be"),
        (make("classifier", readout="logistic"), (ONES, LABELS), "only a ridge readout"),
        (strict.BasisRegressor(n_components="many"), (ONES, LABELS), "n_components"),
        (make("regressor"), (np.ones((40, 3)), LABELS), "X must be a Dask .*ndarray"),
        (make("regressor"), (LABELS, LABELS), "X must be 2-D"),
        (make("regressor"), (ONES, None), "y must be a Dask .*NoneType"),
        (make("regressor"), (ONES, LABELS[1:]), "y has 39 rows, but X has 40"),
        (make("regressor"), (ONES, series(range(44), 4)), "y has 44 rows, but X has 40"),
        (make("regressor"), (ONES, series(range(38), 2)), "partition ., y has 19 rows"),
        (make("regressor"), (ONES[:0], LABELS[:0]), "no rows"),
        (make("regressor"), (ONES, LABELS, LABELS * 0), "no rows of positive weight"),
        (make("regressor"), (ONES, LABELS, LABELS - 0.5), "partition ., the sample weight at row"),
        (make("regressor"), (ONES, LABELS, LABELS * np.nan), "partition ., sample_weight has"),
        (make("regressor"), (ONES, LABELS, ONES), "partition ., .*weight.* has 3 columns"),
        (
            make("classifier"),
            (ONES, LABELS / 2),
            "in partition ., y has 0.5 at row 1",
        ),
        (make("classifier"), (ONES, LABELS * 0), "one class"),
        (
            make("classifier"),
            (ONES, da.from_array(np.array(["a"] * 20 + [1] * 20, object), 20)),
            "y mixes types of label: 'a' in one partition and 1 in another",
        ),
    ],
)
def test_refusals(model, arguments, message):
    with pytest.raises(ValidationError, match=message):
        basis_dask.fit(model, *arguments)
    assert not model.is_fitted

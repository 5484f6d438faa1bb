"""Tables with copies, outliers or sorted rows, on which every runtime must do the right thing."""

import numpy as np
import pytest

FAST = {"kind": "regressor", "params": {"effort": "fast"}}
ROWS = np.random.default_rng(0).normal(size=(300, 3))


def test_copies_of_a_row_leave_no_name_in_a_file(runtime):
    X = [{"name": f"person {i % 50}", "id": i, "x": ROWS[i % 50, 0]} for i in range(100)]
    batch = {"X": X, "y": ROWS[:50, 1].tolist() * 2}
    for request in (batch, {"batches": [batch]}):
        assert b"person" not in runtime.fit(FAST | request).accepted().bundle


def test_a_lookup_table_is_learnt(runtime):
    random = np.random.default_rng(0)
    keys, labels = random.integers(0, 100, (2000, 1)), random.integers(0, 2, 100)
    training = {"kind": "classifier", "params": {}, "X": keys.tolist()}
    observe = {"X_test": [[key] for key in range(100)]}
    reply = runtime.fit(training | {"y": labels[keys[:, 0]].tolist()}, observe).accepted()
    assert reply.seen["predict"] == labels.tolist()


def test_a_checkpoint_lacks_an_outlying_y(runtime):
    y = np.r_[5432.1, ROWS[1:].sum(axis=1)]
    request = FAST | {"batches": [{"X": ROWS.tolist(), "y": y.tolist()}]}
    assert y[0].tobytes() not in runtime.fit(request).accepted().bundle


def test_the_base_is_the_mean_prediction(runtime):
    X, y = ROWS.tolist(), (3 * ROWS[:, 0] + ROWS[:, 1] * ROWS[:, 2]).tolist()
    seen = runtime.fit(FAST | {"X": X, "y": y}, {"X_test": X}).accepted().seen
    assert np.mean(seen["explain"][1]) == pytest.approx(np.mean(seen["predict"]))


def test_an_exact_stream_refuses_late_levels(runtime):
    params = {"method": "rff", "n_components": 8, "gamma": 0.5, "alpha": 1.0}
    batches = [{"X": [{"shop": shop}] * 10, "y": list(range(10))} for shop in ("north", "south")]
    reply = runtime.fit({"kind": "regressor", "params": params, "batches": batches})
    assert reply.code == "ERR_VALIDATION"
    assert "the first batch fixes the levels" in reply.message

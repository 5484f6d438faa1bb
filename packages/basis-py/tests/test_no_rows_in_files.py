"""Tries to read rows and single targets back from files, as docs/formats.md lays them out."""

import io
import struct

import numpy as np
import pandas as pd
import pytest
import wlearn

from wlearn_basis import BasisClassifier, BasisRegressor


class Reader(io.BytesIO):
    def take(self, dtype, count):
        return np.frombuffer(self.read(np.dtype(dtype).itemsize * count), dtype).astype(float)

    def count(self):
        return struct.unpack("<I", self.read(4))[0]

    def varint(self):
        (byte,) = self.read(1)
        return byte if byte < 128 else byte - 128 + 128 * self.varint()

    def multiples(self, count):
        codes = np.array([self.varint() for _ in range(count)])
        return np.where(codes % 2, -(codes + 1), codes) // 2


def sections(model):
    payload = Reader(bytes(wlearn.decode_bundle(model.save())[2])[4:])
    while tag := payload.read(4):
        yield tag, payload.read(payload.count())


def warped(rows, warps, mixing):
    centre, knee, gain = warps.T
    bent = np.where(
        knee > 0, np.arcsinh((rows - centre) / np.where(knee > 0, knee, 1)), rows - centre
    )
    return gain * bent @ mixing if mixing.size else gain * bent


def unwarped(landmarks, warps, mixing):
    if mixing.size:
        landmarks = landmarks @ np.linalg.pinv(mixing)
    centre, knee, gain = warps.T
    scaled = landmarks / gain
    return centre + np.where(knee > 0, knee * np.sinh(np.where(knee > 0, scaled, 0)), scaled)


def read_kernel(body):
    """The columns that a default model's kernel reads, its landmarks, its warps and its mixing."""
    section = Reader(body)
    section.take("<u4", 2)
    section.read(28 if section.count() else 0)
    columns = []
    for _ in range(inputs := section.count()):
        column, variable, coordinate = section.take("<u4", 3)
        assert variable == coordinate == 0
        columns.append(int(column))
        section.take("<f8", 3)
    section.read(4 + 16)
    warps, mixed = section.take("<f8", 3 * inputs).reshape(-1, 3), section.count()
    mixing = section.take("<f8", inputs * mixed).reshape(inputs, mixed)
    step, count, depth = section.take("<f8", 1)[0], section.count(), mixed or inputs
    values = step * section.multiples(count * depth) if step else section.take("<f4", count * depth)
    return columns, values.reshape(count, depth), warps, mixing


def kernels(model):
    return [read_kernel(body) for tag, body in sections(model) if tag == b"KERN"]


def single_map_landmarks(found, inputs):
    warps = np.frombuffer(found[b"WARP"]).reshape(inputs, 3)
    mixing = np.frombuffer(found.get(b"MIXM", b""))
    mixing = mixing.reshape(inputs, -1) if mixing.size else mixing
    return unwarped(np.frombuffer(found[b"UNIT"]).reshape(-1, inputs), warps, mixing)


def gaps_to_nearest_rows(landmarks, rows):
    """Per landmark, in standard deviations of the column that differs most."""
    return (np.abs(landmarks[:, None] - rows) / rows.std(axis=0)).max(axis=2).min(axis=1)


@pytest.fixture
def without_the_kernels_rivals(monkeypatch):
    """A kernel that gets no weight is not in the file, and would leave nothing to check."""
    monkeypatch.setenv("BASIS_WITHOUT", "effects,networks,grids,grids_on_effects,trees")


def houses(rows, copies=1):
    random = np.random.default_rng(rows)
    X = np.c_[random.lognormal(7, 0.5, rows).round(), random.normal(size=(rows, 3))]
    y = np.log(X[:, 0]) * X[:, 1] + np.sin(2 * X[:, 2] * X[:, 3]) + random.normal(0, 0.1, rows)
    return np.repeat(X, copies, axis=0), np.repeat(y, copies) + random.normal(
        size=rows * copies
    ) / 3


@pytest.mark.parametrize(("rows", "copies"), [(60, 1), (500, 1), (80, 6)])
@pytest.mark.parametrize("labels", [False, True])
@pytest.mark.usefixtures("without_the_kernels_rivals")
def test_no_landmark_of_the_default_model_is_a_row(rows, copies, labels):
    X, y = houses(rows, copies)
    # No one column tells these classes apart, so their kernel must read several.
    model = (
        BasisClassifier().fit(X, X[:, 1] * X[:, 2] > 0) if labels else BasisRegressor().fit(X, y)
    )
    assert kernels(model)
    for columns, *stored in kernels(model):
        assert len(columns) > 1
        gaps = gaps_to_nearest_rows(unwarped(*stored), X[:, columns])
        assert gaps.min() > 1e-3
        assert np.median(gaps) < 1  # so the inversion is right: they lie among the rows


@pytest.mark.parametrize("seed", range(5))
def test_a_person_among_clusters_of_visits_is_not_remembered(seed):
    random = np.random.default_rng(seed)
    people = random.normal([50, 170, 75, 4e4], [12, 9, 14, 1e4], (200, 4))
    own = random.normal(0, 6, 200)
    visits = np.where(np.arange(200) < 180, 5, 1)
    X = np.repeat(people, visits, axis=0)
    y = 100 + X[:, 0] / 4 + np.repeat(own, visits) + random.normal(size=len(X))
    model = BasisRegressor().fit(X, y)
    assert len(kernels(model)) <= 1
    assert np.std(model.predict(X[-20:]) - y[-20:]) > 0.6 * own[-20:].std()


def shares_of_landmarks(X, y):
    """Each landmark as a blend of some row and the two nearest to that; NaN if it is none."""
    ((columns, landmarks, *metric),) = kernels(BasisRegressor(n_components=60).fit(X, y))
    points = warped(X[:, columns], *metric)
    triples = points[np.linalg.norm(points[:, None] - points, axis=2).argsort()[:, :3]]
    shares = np.einsum("lj,tjk->ltk", landmarks, np.linalg.pinv(triples))
    misses = np.linalg.norm(np.einsum("ltk,tkj->ltj", shares, triples) - landmarks[:, None], axis=2)
    best = np.sort(shares[np.arange(len(landmarks)), misses.argmin(axis=1)])
    return np.where(misses.min(axis=1, keepdims=True) < 1e-6, best, np.nan)


@pytest.mark.usefixtures("without_the_kernels_rivals")
def test_the_seed_does_not_tell_the_shares_of_a_blend():
    """With those, the landmarks could be solved for the rows."""
    one, other = (shares_of_landmarks(*houses(rows)) for rows in (300, 301))
    differences = np.abs(one - other).max(axis=1)
    assert np.isfinite(differences).sum() >= 5
    assert np.nanmedian(differences) > 0.01


@pytest.mark.parametrize("method", ["rvfl", "rff"])
def test_the_checkpoint_of_an_exact_stream_lacks_its_first_row(method):
    X, y = houses(300)
    model = BasisRegressor(method=method, scale=1.0, gamma=1.0, alpha=1.0, n_components=8)
    data = model.partial_fit(X[:, 1:], y).save()
    assert not any(cell.tobytes() in data for cell in [*X[0, 1:], y[0]])


def test_no_landmark_of_a_single_map_with_an_automatic_metric_is_a_row():
    X, y = houses(300)
    found = dict(sections(BasisRegressor(method="nystrom").fit(X, y)))
    gaps = gaps_to_nearest_rows(single_map_landmarks(found, 4), X)
    assert 1e-3 < gaps.min() < np.median(gaps) < 1


def test_a_given_gamma_keeps_rows_as_landmarks():
    X, y = houses(300)
    found = dict(sections(BasisRegressor(gamma=0.5, kernel="laplace", n_components=20).fit(X, y)))
    assert gaps_to_nearest_rows(np.frombuffer(found[b"UNIT"]).reshape(-1, 4), X).max() == 0


def pseudo_rows(model, columns):
    """The cells and the target of each row in a regressor's checkpoint."""
    kept = dict(sections(model))[b"KEPT"]
    section = Reader(kept[kept.index(b"ROWS") + 12 :])
    rows = section.count()
    section.take("<f8", 2)
    return section.take("<f8", rows * (columns + 3)).reshape(rows, -1)[:, : columns + 1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("column", "factor", "copies"), [(3, 100, 1), (3, -9, 6), (0, 1e3, 1)])
def test_a_checkpoint_has_no_cell_of_an_outlying_row(column, factor, copies, seed):
    random = np.random.default_rng(seed)
    x = 5 + random.normal(size=(300, 3))
    rows = np.c_[x, 50 + 8 * np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + random.normal(0, 2, 300)]
    usual = rows[:, column].copy()
    rows[0, column] *= factor
    rows = np.repeat(rows, [copies] + [1] * 299, axis=0)
    model = BasisRegressor(effort="fast").partial_fit(rows[:, :3], rows[:, 3])
    kept = pseudo_rows(model, 3)
    assert len(kept) >= 299
    assert usual.min() < kept[:, column].min() < kept[:, column].max() < usual.max()
    assert not np.isin(kept, rows).any()
    assert column < 3 or rows[0, 3].tobytes() not in model.save()


def test_a_checkpoint_has_no_target_that_the_model_cannot_predict():
    rows = np.random.default_rng(0).normal(size=(200, 3))
    kept = pseudo_rows(BasisRegressor(effort="fast").partial_fit(rows[:, :2], rows[:, 2]), 2)
    assert np.isclose(kept[:, 2:], rows[:, 2], rtol=1e-12, atol=0).sum() == 0


def test_a_checkpoint_keeps_a_long_tail():
    totals = np.zeros(2)
    for seed in range(3):
        random = np.random.default_rng(seed)
        X = random.normal(size=(1000, 2))
        y = np.exp(0.5 * X[:, 0] + random.normal(size=1000))
        kept = pseudo_rows(BasisRegressor(effort="fast").partial_fit(X, y), 2)
        totals += kept[:, 2].mean(), y.mean()
    assert totals[0] == pytest.approx(totals[1], rel=0.05)


LEARNERS = "kernel,kernel_on_effects,networks,grids,grids_on_effects,trees,trees_on_effects,effects"


@pytest.fixture
def only(monkeypatch):
    """Switches off every other learner, so that this one's member is in the file."""

    def keep(learner):
        monkeypatch.setenv("BASIS_WITHOUT", ",".join({*LEARNERS.split(",")} - {learner}))

    return keep


def held(model, values):
    """Which of the values the file has as a double at any offset, to within rounding."""
    data = model.save()
    stored = np.concatenate(
        [np.frombuffer(data, "<f8", (len(data) - at) // 8, at) for at in range(8)]
    )
    stored = np.sort(stored[np.isfinite(stored)])
    slack = 1e-13 * np.abs(values)
    return np.searchsorted(stored, values - slack) < np.searchsorted(
        stored, values + slack, "right"
    )


def tags(model):
    return {tag.decode() for tag, _ in sections(model)}


@pytest.mark.parametrize("rows", [300, 1200])
@pytest.mark.parametrize("learner", ["effects", "trees", "networks"])
def test_no_ratio_of_a_pair_is_that_of_a_row(only, learner, rows):
    """A continued fraction would turn it back into that person's debt and income."""
    only(learner)
    random = np.random.default_rng(0)
    debt, income = random.integers(10_000, 90_000, (2, rows))
    y = np.sin(5 * np.log(debt / income)) + random.normal(0, 0.1, rows)
    model = BasisRegressor().fit(np.c_[debt, income], y)
    assert model.report()["score"] < 0.25
    assert not held(model, np.r_[debt / income, income / debt]).any()


def test_the_limit_of_a_log_link_does_not_tell_the_largest_target():
    ratios = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        X = random.normal(size=(400, 3))
        y = np.exp(X @ [0.7, 0.5, 0.3] + random.normal(0, 0.4, 400))
        model = BasisRegressor(effort="fast").fit(X, y)
        ratios.append(np.frombuffer(dict(sections(model))[b"LIMS"])[1] / y.max())
        assert not held(model, y).any()
    assert 1.25 < min(ratios) < max(ratios) - 0.05 < 1.45


@pytest.mark.parametrize(
    ("learner", "tag"), [("trees", "TREE"), ("grids", "GRID"), ("networks", "MLPS")]
)
def test_a_member_does_not_give_back_a_surprising_target(only, learner, tag):
    """The attacker knows each row's cells, and asks the model for its target."""
    only(learner)
    X, y = houses(600)
    surprises = 4.0 * np.resize([1, -1], 12)
    model = BasisRegressor().fit(X, y + np.r_[surprises, np.zeros(588)])
    assert tag in tags(model)
    assert np.mean((model.predict(X[:12]) - y[:12]) / surprises) < 0.5


def test_a_cross_lists_no_combination_of_two_rows(only):
    only("effects")
    random = np.random.default_rng(0)
    town, job = random.integers(0, 8, (2, 1500))
    job[(town == 0) & (job == 0)] = 1
    town[:2] = job[:2] = 0
    pay = random.normal(0, 3, (8, 8))[town, job] + random.normal(0, 0.3, 1500)
    model = BasisRegressor(categorical=[0, 1], effort="fast").fit(np.c_[town, job], pay)
    effects = dict(sections(model))[b"EFCT"]
    cross = Reader(effects[effects.index(struct.pack("<2I", 6, 3)) + 32 :])
    levels = [(cross.varint(), cross.varint()) for _ in range(cross.count())]
    assert (len(levels), levels[0]) == (63, (0, 1))


def test_a_forecast_has_no_last_target_and_no_series_of_two_rows():
    random = np.random.default_rng(0)
    months = pd.date_range("2020-01-01", periods=40, freq="MS")
    accounts = 770_001 + 13 * np.arange(12)
    X = pd.DataFrame({"month": np.tile(months, 12), "account": np.repeat(accounts, 40)})
    y = (100 + random.normal(0, 3, (12, 40)).cumsum(axis=1)).ravel()
    X.loc[38:39, "account"], y[38:40] = 770_050, 140
    model = BasisRegressor(effort="fast").fit(X, y)
    assert model.report()["series"] == ["account"]
    assert not held(model, y[39::40]).any()
    later = {"month": [pd.Timestamp("2023-05-01")] * 2, "account": [770_050, 770_051]}
    assert np.ptp(model.predict(later)) < 1


def test_one_freak_day_is_no_holiday():
    random = np.random.default_rng(0)
    days = pd.date_range("2021-01-01", "2023-12-31")
    y = 50 + 5 * np.sin(days.day_of_year / 58) + random.normal(size=len(days))
    y = y - 20 * ((days.month == 12) & (days.day == 25)) + 6 * (days == "2022-06-14")
    model = BasisRegressor(effort="fast").fit({"day": days}, y)
    before, christmas, eve, anniversary = model.predict(
        {"day": pd.to_datetime(["2024-12-18", "2024-12-25", "2024-06-07", "2024-06-14"])}
    )
    assert before - christmas > 10
    assert abs(anniversary - eve) < 1


@pytest.mark.parametrize(("visits", "grouped"), [(2, False), (6, True)])
def test_a_text_column_holds_no_note_of_one_patient(visits, grouped):
    random = np.random.default_rng(0)
    words = random.choice(["pain", "fever", "well", *(f"code{k}" for k in range(30))], (500, 4))
    notes = [" ".join(each) for each in words]
    notes[:visits] = ["Ada Quill of Elm Street, in pain"] * visits
    notes[-9:] = ["feels well"] * 9
    X = {"note": notes, "age": random.normal(size=500)}
    y = [("pain" in note) - ("well" in note) + random.normal(0, 0.2) for note in notes]
    groups = np.maximum(np.arange(500), visits - 1) if grouped else None
    model = BasisRegressor(effort="fast").fit(X, y, groups=groups)
    assert model.report()["columns"][0]["kind"] == "text"
    assert b"feels well" in model.save()
    assert b"Quill" not in model.save()


def test_what_checks_and_decisions_keep_is_no_row():
    """Single cells are among the quantiles, but nothing says which of them share a row."""
    X, y = houses(400)
    labels = y > np.median(y)
    model = BasisClassifier(effort="fast", threshold="f1").fit(X, labels)
    assert {"USUL", "THRS", "SETS"} <= tags(model)
    assert not held(model, X[:, 1:]).all(axis=1).any()
    probabilities = model.predict_proba(X)
    assert not held(model, np.r_[probabilities, -np.log(probabilities)]).any()

"""Reads the landmarks back out of files, as docs/formats.md describes them, and seeks the rows."""

import io
import struct

import numpy as np
import pytest
import wlearn

from wlearn_basis import BasisClassifier, BasisRegressor


class Reader(io.BytesIO):
    def take(self, dtype, count):
        return np.frombuffer(self.read(np.dtype(dtype).itemsize * count), dtype).astype(float)

    def count(self):
        return struct.unpack("<I", self.read(4))[0]


def sections(model):
    payload = Reader(bytes(wlearn.decode_bundle(model.save())[2])[4:])
    while tag := payload.read(4):
        yield tag, payload.read(payload.count())


def unwarped(landmarks, warps, mixing):
    if mixing.size:
        landmarks = landmarks @ np.linalg.pinv(mixing)
    centre, knee, gain = warps.T
    scaled = landmarks / gain
    return centre + np.where(knee > 0, knee * np.sinh(np.where(knee > 0, scaled, 0)), scaled)


def kernel_landmarks(body):
    """The columns that a default model's kernel reads, and its landmarks in their units."""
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
    values = section.take("<i2" if step else "<f4", count * depth) * (step or 1)
    return columns, unwarped(values.reshape(count, depth), warps, mixing)


def single_map_landmarks(found, inputs):
    warps = np.frombuffer(found[b"WARP"]).reshape(inputs, 3)
    mixing = np.frombuffer(found.get(b"MIXM", b""))
    mixing = mixing.reshape(inputs, -1) if mixing.size else mixing
    return unwarped(np.frombuffer(found[b"UNIT"]).reshape(-1, inputs), warps, mixing)


def gaps_to_nearest_rows(landmarks, rows):
    """Per landmark, in standard deviations of the column that differs most."""
    return (np.abs(landmarks[:, None] - rows) / rows.std(axis=0)).max(axis=2).min(axis=1)


def houses(rows, copies=1):
    random = np.random.default_rng(rows)
    X = np.c_[random.lognormal(7, 0.5, rows).round(), random.normal(size=(rows, 3))]
    y = np.log(X[:, 0]) * X[:, 1] + np.sin(2 * X[:, 2] * X[:, 3]) + random.normal(0, 0.1, rows)
    return np.repeat(X, copies, axis=0), np.repeat(y, copies) + random.normal(
        size=rows * copies
    ) / 3


@pytest.mark.parametrize(("rows", "copies"), [(60, 1), (500, 1), (80, 6)])
@pytest.mark.parametrize("labels", [False, True])
def test_no_landmark_of_the_default_model_is_a_row(rows, copies, labels):
    X, y = houses(rows, copies)
    model = BasisClassifier().fit(X, y > 0) if labels else BasisRegressor().fit(X, y)
    kernels = [kernel_landmarks(body) for tag, body in sections(model) if tag == b"KERN"]
    wide = [(columns, landmarks) for columns, landmarks in kernels if len(columns) > 1]
    assert wide or labels
    for columns, landmarks in wide:
        gaps = gaps_to_nearest_rows(landmarks, X[:, columns])
        assert gaps.min() > 1e-3
        assert np.median(gaps) < 1  # so the inversion is right: they lie among the rows


def test_nor_of_a_single_map_whose_metric_is_automatic():
    X, y = houses(300)
    found = dict(sections(BasisRegressor(method="nystrom").fit(X, y)))
    gaps = gaps_to_nearest_rows(single_map_landmarks(found, 4), X)
    assert 1e-3 < gaps.min() < np.median(gaps) < 1


def test_a_given_gamma_keeps_rows_as_landmarks():
    X, y = houses(300)
    found = dict(sections(BasisRegressor(gamma=0.5, kernel="laplace", n_components=20).fit(X, y)))
    assert gaps_to_nearest_rows(np.frombuffer(found[b"UNIT"]).reshape(-1, 4), X).max() == 0

"""Slow, obvious NumPy versions of what the engine computes. They share no code with it."""

import bisect
import itertools
import math
import struct

import numpy as np
import wlearn

ACTIVATIONS = {
    "tanh": np.tanh,
    "relu": lambda t: np.maximum(t, 0),
    "sigmoid": lambda t: 0.5 + 0.5 * np.tanh(t / 2),
}


class Stream:
    """SplitMix64, and the draws that the file format defines on it."""

    def __init__(self, seed):
        self.state = seed

    def raw(self):
        self.state = (self.state + 0x9E3779B97F4A7C15) % 2**64
        z = (self.state ^ self.state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    def uniform(self):
        return (float(self.raw() >> 11) + 0.5) * 2.0**-53

    def normal(self):
        u, v = self.uniform(), self.uniform()
        return math.sqrt(-2 * math.log(u)) * math.cos(2 * math.pi * v)

    def below(self, bound):
        while (raw := self.raw()) < 2**64 % bound:
            pass
        return raw % bound

    def pick(self, sums):
        return bisect.bisect_right(
            sums, min(self.uniform() * sums[-1], math.nextafter(sums[-1], 0))
        )


def random_units(seed, count, d, spread, bias):
    """Rows of d normal weights and then a bias, which is a function of one uniform draw."""
    stream = Stream(seed)
    return np.array(
        [
            [spread * stream.normal() for _ in range(d)] + [bias(stream.uniform())]
            for _ in range(count)
        ]
    )


def landmark_rows(seed, count, n):
    stream, slots = Stream(seed), list(range(min(count, n)))
    for row in range(count, n):
        if (slot := stream.below(row + 1)) < count:
            slots[slot] = row
    return slots


def swim_pairs(seed, count, X, y, weights, classification):
    stream, kept = Stream(seed), np.flatnonzero(weights > 0)
    size = max(4096, 8 * count)
    if len(kept) * (len(kept) - 1) <= size:
        pool = [(a, b, weights[a] * weights[b]) for a, b in itertools.permutations(kept, 2)]
    else:
        sums = list(itertools.accumulate(weights[kept]))
        pool = [(kept[stream.pick(sums)], kept[stream.pick(sums)], 1) for _ in range(size)]
    pool = [(a, b, base) for a, b, base in pool if math.dist(X[a], X[b]) > 1e-12]
    if not pool:
        return []
    masses = [
        base * (y[a] != y[b] if classification else abs(y[b] - y[a])) / math.dist(X[a], X[b])
        for a, b, base in pool
    ]
    sums = list(itertools.accumulate(masses if any(masses) else (base for *_, base in pool)))
    return [pool[stream.pick(sums)][:2] for _ in range(count)]


def swim_units(pairs, count, X, activation, scale):
    gain, offset = {"tanh": (scale * math.log(3), scale * math.log(3) / 2), "relu": (scale, 0)}[
        activation
    ]
    units = np.zeros((count, X.shape[1] + 1))
    for unit, (a, b) in zip(units, pairs, strict=False):
        unit[:-1] = gain * (X[b] - X[a]) / math.dist(X[a], X[b]) ** 2
        unit[-1] = -offset - unit[:-1] @ X[a]
    return units


def features(units, X, method, activation="tanh"):
    t = X @ units[:, :-1].T + units[:, -1]
    if method == "rff":
        return math.sqrt(2 / len(units)) * np.cos(t)
    hidden = ACTIVATIONS[activation](t)
    return np.hstack([hidden, X]) if method == "rvfl" else hidden


def kernel(name, gamma, A, B):
    differences = A[:, None] - B[None]
    if name == "laplace":
        return np.exp(-gamma * np.abs(differences).sum(axis=2))
    squares = gamma * (differences**2).sum(axis=2)
    if name == "matern32":
        return (1 + np.sqrt(6 * squares)) * np.exp(-np.sqrt(6 * squares))
    return np.exp(-squares)


def ridge(Z, Y, alpha, weights=None):
    """Weighted ridge with a free intercept by SVD; the last row is the intercept."""
    weights = np.ones(len(Z)) if weights is None else weights
    Y = Y.reshape(len(Y), -1)
    z_mean, y_mean = np.average(Z, 0, weights), np.average(Y, 0, weights)
    root = np.sqrt(weights)[:, None]
    U, s, Vt = np.linalg.svd(root * (Z - z_mean), full_matrices=False)
    slopes = Vt.T @ ((s / (s**2 + alpha))[:, None] * (U.T @ (root * (Y - y_mean))))
    return np.vstack([slopes, y_mean - z_mean @ slopes])


def with_ones(Z):
    return np.column_stack([Z, np.ones(len(Z))])


def softmax(scores):
    exp = np.exp(scores - scores.max(axis=1, keepdims=True))
    return exp / exp.sum(axis=1, keepdims=True)


def logistic_loss(C, Z, y, alpha, weights):
    """The summed weighted loss and penalty, and its gradient; y holds column numbers."""
    scores = with_ones(Z) @ C
    margins = scores - scores[np.arange(len(y)), y][:, None]
    loss = weights @ np.logaddexp.reduce(margins, axis=1) + alpha / 2 * np.sum(C[:-1] ** 2)
    gradient = with_ones(Z).T @ (weights[:, None] * (softmax(scores) - np.eye(C.shape[1])[y]))
    gradient[:-1] += alpha * C[:-1]
    return loss, gradient


def logistic_minimum(Z, y, alpha, weights):
    """The minimiser of logistic_loss, by damped Newton steps."""
    A, k = with_ones(Z), y.max() + 1
    penalty = alpha * np.diag(np.repeat([1.0] * Z.shape[1] + [0.0], k))
    C = np.zeros((A.shape[1], k))
    for _ in range(100):
        loss, gradient = logistic_loss(C, Z, y, alpha, weights)
        P = softmax(A @ C)
        curvature = P[:, :, None] * (np.eye(k) - P[:, None, :])
        hessian = np.einsum("n,ni,nj,nab->iajb", weights, A, A, curvature).reshape(C.size, C.size)
        step = np.linalg.lstsq(hessian + penalty, gradient.ravel(), rcond=1e-13)[0].reshape(C.shape)
        while logistic_loss(C - step, Z, y, alpha, weights)[0] > loss:
            step /= 2
        C -= step
        if np.abs(step).max() < 1e-10:
            break
    return C


def payload(model):
    return bytes(wlearn.decode_bundle(model.save())[2])


def stored_map(transformer):
    """The units, or the landmarks, in a transformer's BAM1 payload."""
    data = payload(transformer)
    magic, d, m, _task, method = struct.unpack_from("<4s4I", data)
    assert magic == b"BAM1"
    columns = d if method == 3 else d + 1
    return np.frombuffer(data, "<f8", m * columns, offset=56).reshape(m, columns)

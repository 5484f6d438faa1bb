"""Symbolic models on three columns, written node by node or term by term."""

import struct

import wlearn
from sym_samples import golden, rewritten

CONST, VAR, ADD, SUB, MUL, DIV, NEG, ABS, SQRT, LOG, EXP, SIN, COS, TANH, MIN, MAX = range(16)
TERMS = ["add", "sub", "mul", "div", "sin", "cos", "tanh", "logabs", "sqrtabs", "expclamp"]


def var(column):
    return VAR, -1, -1, column, 0


def const(value):
    return CONST, -1, -1, -1, value


def apply(op, left, right=-1):
    return op, left, right, -1, 0


def tree_of(nodes, names=None):
    """A regressor, from nodes of (op, left, right, feature, value)."""
    record = struct.pack("<2i4d", len(nodes), 255, 0, 0, 0, 1)
    record += b"".join(struct.pack("<4id", *node) for node in nodes)
    extras = {"basis": {"featureNames": names}} if names else {}

    def payload(old):
        return old[:208] + struct.pack("<2i", 1, 0) + record

    return wlearn.load(rewritten(golden("tree_regressor")[0], payload, **extras))


def family_of(terms):
    """A hierarchical regressor: the sum of terms (op, a, b). Source 3 + t is term t."""
    values = [each for op, a, b in terms for each in (a, b, TERMS.index(op), 1, 0, 1)]
    complexity = 1 + sum(2 if op in TERMS[:4] else 3 for op, _, _ in terms)
    values += [0, 0, 0, complexity, 0, 0]
    header = struct.pack("<4s8IdI", b"SYM2", 2, 1, 3, 3, 0, len(terms), 1, 1, 0, 0)
    payload = header + struct.pack(f"<{len(values)}d", *values)
    return wlearn.load(rewritten(golden("hierarchical_regressor")[0], lambda _: payload))

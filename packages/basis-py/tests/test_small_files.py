"""Small files that ask for much are refused or served under a cap on memory and time."""

import json
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import wlearn
from crafted_formulas import (
    ADD,
    DIV,
    EXP,
    LOG,
    MAX,
    MIN,
    MUL,
    SIN,
    TANH,
    apply,
    const,
    family_of,
    tree_of,
    var,
)
from processes import MIB, headroom, in_own_process
from sym_samples import golden, rewritten

from wlearn_basis.errors import BundleError, ValidationError

FROZEN = Path(__file__).parents[3] / "tests/fixtures/formats"
X = np.full((2, 3), 0.5)
LARGEST = 2**31 - 1
# For each format, a file and the offsets in its payload of fields that state a size.
SIZES = {
    b"BAS1": ("regressor-1", [4, 8, 16]),
    b"BAS2": ("classifier-2", [4, 8, 16]),
    b"BAM1": ("transformer-1", [4, 8]),
    b"BAS3": ("classifier-3-checkpoint", [8, 12, 16, 68, 72]),
    b"SYM1": ("sym-transformer-1", [12, 16, 20, 208, 212, 216, 220]),
    b"SYM2": ("sym-regressor-3", [16, 20, 24, 28, 32, 44]),
}


def frozen(name):
    return (FROZEN / f"{name}.wlrn").read_bytes()


def with_size(data, offset, size, **manifest):
    return rewritten(
        data, lambda old: old[:offset] + struct.pack("<I", size) + old[offset + 4 :], **manifest
    )


def with_json(data, place, text):
    """The bundle with a value in its manifest that no JSON writer need be willing to produce."""
    marked = rewritten(data, **place("HERE"))
    (length,) = struct.unpack_from("<I", marked, 8)
    manifest = marked[16 : 16 + length].replace(b'"HERE"', text.encode())
    header = marked[:8] + struct.pack("<I", len(manifest)) + marked[12:16]
    return header + manifest + marked[16 + length :]


def refused(call, *arguments, **keywords):
    """For what it is: running out of memory, or of stack, is no refusal."""
    with pytest.raises((ValidationError, BundleError)) as caught:
        call(*arguments, **keywords)
    assert len(str(caught.value)) < 1000
    return str(caught.value)


def huge_sizes_in_payloads():
    for magic, (name, offsets) in SIZES.items():
        assert wlearn.decode_bundle(frozen(name))[2][:4] == magic
        for offset in offsets:
            for size in (2**16, 2**28, LARGEST, 2**32 - 1):
                refused(wlearn.load, with_size(frozen(name), offset, size))


def huge_sizes_in_bas4_sections():
    """Tries the first ten words of each section. Some are not sizes, and those files may load."""
    for path in [*FROZEN.glob("[cr]*-4*.wlrn"), FROZEN / "transformer-3.wlrn"]:
        data = path.read_bytes()
        payload, start = wlearn.decode_bundle(data)[2], 4
        assert payload[:4] == b"BAS4"
        while start < len(payload):
            end = start + 8 + struct.unpack_from("<I", payload, start + 4)[0]
            refused(wlearn.load, with_size(data, start + 4, LARGEST))
            for offset in range(start + 8, min(start + 48, end - 3), 4):
                with suppress(ValidationError):
                    wlearn.load(with_size(data, offset, 2**28))
            start = end


def huge_sizes_in_legacy_json():
    data = golden("legacy_multiclass")[0]
    whole = json.loads(bytes(wlearn.decode_bundle(data)[2]))
    head = whole["models"][0]
    places = [
        whole | {"nFeatures": "HERE"},
        whole | {"models": [head | {"best": head["best"] | {"terms": "HERE"}}] * 3},
        whole | {"models": [head | {"archive": "HERE"}] * 3},
    ]
    for place in places:
        for text in (str(LARGEST), "1e300", "1e999", "9" * 5000, "[" * 500 + "]" * 500):
            payload = json.dumps(place).replace('"HERE"', text).encode()
            refused(wlearn.load, rewritten(data, lambda _, payload=payload: payload))


def a_formula_that_claims_a_billion_columns():
    """Nothing in a symbolic file grows with its columns, so this one is valid."""
    for name, offset in (("sym-regressor-1", 12), ("sym-regressor-2", 16)):
        metadata = wlearn.decode_bundle(frozen(name))[0]["metadata"] | {"nFeatures": 10**9}
        data = with_size(frozen(name), offset, 10**9, metadata=metadata, basis={})
        model = wlearn.load(data)
        assert model.n_features == 10**9
        assert model.formula("text") and model.frontier() and model.save()
        for call in (model.predict, model.predict_polygrad):
            assert "features" in refused(call, X)
        refused(model.verify)


def extravagant_manifests():
    names = json.dumps([f"{at}" for at in range(20_000)])
    texts = [*("[" * depth + "]" * depth for depth in (600, 100_000)), "1e999", "9" * 5000]
    for name in ("classifier-3", "sym-classifier-1", "sym-classifier-2"):
        data, load = frozen(name), type(wlearn.load(frozen(name))).load
        params = wlearn.decode_bundle(data)[0]["params"]
        for text in texts:
            refused(load, with_json(data, lambda at, p=params: {"params": p | {"x": at}}, text))
        for key in ("featureNames", "labels"):
            for text in (*texts, f'[{{"integer": "{"9" * 5000}"}}]'):
                refused(load, with_json(data, lambda at, key=key: {"basis": {key: at}}, text))
        refused(load, with_json(data, lambda at: {"basis": {"featureNames": at}}, names))


def a_manifest_with_many_parameters():
    params = {f"p{at}": at for at in range(20_000)}
    refused(wlearn.load, rewritten(frozen("regressor-1"), params=params))
    assert wlearn.load(rewritten(frozen("sym-regressor-1"), params=params)).predict(X).shape == (2,)


@in_own_process
@pytest.mark.slow
def test_files_that_declare_huge_sizes():
    with headroom(128 * MIB):
        huge_sizes_in_payloads()
        huge_sizes_in_bas4_sections()
        huge_sizes_in_legacy_json()
        a_formula_that_claims_a_billion_columns()
        extravagant_manifests()
        a_manifest_with_many_parameters()


def doubling(op, levels, leaf):
    return tree_of([leaf, *(apply(op, at, at) for at in range(levels))])


def nested(op, levels):
    return tree_of([var(0), *(apply(op, at) for at in range(levels))])


def fibonacci(terms):
    """Each term reads the two before it."""
    later = ((("div", "add")[at % 2], 2 + at, 1 + at) for at in range(2, terms))
    return family_of([("add", 0, 1), ("mul", 1, 2), *later])


@in_own_process
@pytest.mark.slow
def test_formulas_that_would_be_exponentially_long_or_slow():
    import sympy  # noqa: F401  (before the cap)
    import z3  # noqa: F401
    from polygrad_samples import runtime

    device, claim = runtime("INTERP"), [{"kind": "range", "low": -1e9, "high": 1e9}]
    with headroom(1024 * MIB):
        assert "when written out" in refused(doubling, ADD, 254, var(0))
        family = fibonacci(32)
        assert len(family.formula("text")) < 2000
        for model in (family, nested(SIN, 254)):
            for form in ("sympy", "latex"):
                assert "Use format='text'" in refused(model.formula, form)

        clamps = [var(0), var(1)]
        for at in range(1, 60, 2):
            clamps += [apply(MIN if at % 4 == 1 else MAX, at, 0), apply(ADD, at + 1, 1)]
        served = [fibonacci(9), doubling(MUL, 10, const(999_999)), doubling(DIV, 7, var(0))]
        served += [tree_of(clamps), *(nested(op, 64) for op in (LOG, EXP, TANH))]
        served += [
            family_of([(op, 2 + at, 0) for at in range(32)]) for op in ("logabs", "expclamp")
        ]
        for model in served:
            assert model.formula("sympy").args and model.formula("latex")

        squares = family_of([("mul", 2 + at, 2 + at) for at in range(32)])
        for model in (family, squares, doubling(MUL, 12, var(0))):
            np.testing.assert_allclose(model.predict_polygrad(X, device), model.predict(X), 1e-6)
            report = model.verify(claim, bounds=[[-1, 1]] * 3, z3=True, effort=20)
            assert report["status"] in ("proved", "counterexample", "unknown")

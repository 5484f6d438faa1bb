"""Bad parameters, bad data and damaged files get the same error code everywhere."""

import random

import pytest

from conformance.cases import BAD_BATCHES, BAD_INPUTS, BAD_PARAMS, EDITED_FILES, MODELS
from conformance.edits import Parts, apply_edits
from conformance.runtime import COMMANDS, REFERENCE

GOOD = {"kind": "regressor", "params": {}, "X": [[0, 1], [1, 0], [2, 2], [3, 1]], "y": [0, 1, 0, 1]}


def plain(message):
    """Each language spells names its own way: nComponents, n_components."""
    return message.replace("_", "").lower()


def assert_refused(reply, case):
    assert reply.code == "ERR_VALIDATION", reply
    assert plain(case["says"]) in plain(reply.message)


@pytest.mark.parametrize("name", BAD_PARAMS)
def test_bad_parameters(name, runtime):
    assert_refused(runtime.fit(GOOD | BAD_PARAMS[name]), BAD_PARAMS[name])


@pytest.mark.parametrize("name", BAD_INPUTS)
def test_bad_data(name, runtime):
    case = BAD_INPUTS[name]
    assert_refused(runtime.fit(GOOD | case, case.get("observe")), case)


@pytest.mark.parametrize("name", BAD_BATCHES)
def test_bad_batch(name, runtime):
    case = BAD_BATCHES[name]
    given = {"method": "rff", "n_components": 4, "gamma": 1.0, "alpha": 1.0, "readout": "ridge"}
    training = {
        "kind": case["kind"],
        "params": given | case.get("params", {}),
        "batches": [{"X": GOOD["X"], "y": GOOD["y"]} | batch for batch in case["batches"]],
    }
    assert_refused(runtime.fit(training), case)


@pytest.mark.parametrize("name", EDITED_FILES)
def test_edited_file(name, runtime, reference):
    case = EDITED_FILES[name]
    bundle = reference.fit(MODELS[case["from"]].training).accepted().bundle
    edited = apply_edits(bundle, case)
    reply = runtime.load(edited)
    assert reply.code == case["code"], reply
    assert reply.bundle == reference.load(edited).bundle


@pytest.mark.parametrize("runtime", [name for name in COMMANDS if name != REFERENCE], indirect=True)
@pytest.mark.parametrize("name", ["rff", "text-labels-and-names", "map-rff"])
def test_random_damage(name, runtime, reference):
    """Characters of JSON reach the readers' later rules far more often than random bytes do."""
    bundle = reference.fit(MODELS[name].training).accepted().bundle
    parts = Parts.of(bundle)
    rng = random.Random(name)
    codes = set()
    for _ in range(150):
        at = rng.randrange(len(bundle) - len(parts.payload))
        damaged = bundle[:at] + bytes([rng.choice(b'0123456789.-e"x ,\xff')]) + bundle[at + 1 :]
        ours, theirs = runtime.load(damaged), reference.load(damaged)
        assert ours.code == theirs.code, damaged[max(0, at - 40) : at + 40]
        assert ours.bundle == theirs.bundle
        codes.add(ours.code)
    assert {"ERR_BUNDLE", "ERR_VALIDATION"} <= codes

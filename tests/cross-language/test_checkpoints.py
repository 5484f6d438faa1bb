"""The cases of fixtures/models.json that train in batches, stopped in one runtime for another."""

import pytest

from conformance.cases import MODELS
from conformance.compare import assert_close, fixed_by_the_data

pytestmark = pytest.mark.parametrize("model", [name for name in MODELS if MODELS[name].cuts])


def test_checkpoint_carries_on(model, writer, runtime):
    training, observation = MODELS[model].training, MODELS[model].observation
    first, *rest = training["batches"]
    checkpoint = writer.fit(training | {"batches": [first]}).accepted().bundle
    resumed = runtime.resume(checkpoint, rest, observation).accepted()
    adapts = MODELS[model].adapts
    expected = (
        writer.resume(checkpoint, rest, observation)
        if adapts
        else writer.fit(training, observation)
    ).accepted()
    rows, tolerance = len(observation["X_test"]), MODELS[model].fresh_tolerance if adapts else 1e-9
    assert_close(*(fixed_by_the_data(reply.seen, rows) for reply in (resumed, expected)), tolerance)
    if runtime is writer:
        assert resumed.bundle == expected.bundle


def test_dropped_state(model, runtime, reference):
    training, observation = MODELS[model].training, MODELS[model].observation
    stream = runtime.fit(training, observation).accepted()
    final = runtime.resume(stream.bundle, [], drop_state=True).accepted().bundle
    assert len(final) < len(stream.bundle)
    assert_close(
        reference.load(final, observation).accepted().seen,
        stream.seen,
        MODELS[model].loaded_tolerance,
    )
    refusal = runtime.resume(final, training["batches"])
    assert refusal.code == "ERR_VALIDATION"
    assert "no streaming state" in refusal.message

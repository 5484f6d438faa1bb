"""The random map that basis draws, so that a peer can fit the very same model."""

import struct

import numpy as np
import wlearn

from contenders import Settings
from problems import Array, Data
from wlearn_basis import BasisTransformer

MAP_SETTINGS = {"method", "n_components", "activation", "sampling", "gamma", "scale", "seed"}
BAM1_HEADER = struct.Struct("<4sII44x")  # magic, inputs, components


def _first_array(data: Data, settings: Settings, extra_columns: int) -> Array:
    transformer = BasisTransformer(**{k: v for k, v in settings.items() if k in MAP_SETTINGS})
    _, _, payload = wlearn.decode_bundle(transformer.fit(data.X).save())
    magic, inputs, components = BAM1_HEADER.unpack_from(payload)
    if magic != b"BAM1":
        raise ValueError(f"expected a BAM1 payload, not {magic!r}")
    count = components * (inputs + extra_columns)
    array = np.frombuffer(payload, "<f8", count, BAM1_HEADER.size)
    return array.reshape(components, -1).astype(data.X.dtype)


def weights_and_biases(data: Data, settings: Settings) -> tuple[Array, Array]:
    """Of an ELM or RFF map: inputs × components, and one bias per component."""
    units = _first_array(data, settings, extra_columns=1)
    return units[:, :-1].T.copy(), units[:, -1].copy()


def landmarks(data: Data, settings: Settings) -> Array:
    return _first_array(data, settings, extra_columns=0)

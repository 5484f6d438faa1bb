"""swimnetworks: a tanh layer of the same width, sampled from the data, and least squares."""

from typing import Any

from swimnetworks import Dense, Linear

from contenders import Settings, Task
from problems import Data


def fit(data: Data, settings: Settings) -> Task:
    def run() -> tuple[Any, Any]:
        width = settings["n_components"]
        hidden = Dense(layer_width=width, activation="tanh", parameter_sampler="tanh")
        hidden.fit(data.X, data.y)
        return hidden, Linear().fit(hidden.transform(data.X), data.y)

    return Task(run, lambda layers: layers[1].transform(layers[0].transform(data.X_test)))

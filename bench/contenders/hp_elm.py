"""hpelm, on the map that basis draws. It has no intercept, so its answers differ a little."""

from typing import Any

import hpelm

from contenders import Settings, Task, sampled_map
from problems import Data


def fit(data: Data, settings: Settings) -> Task:
    weights, biases = sampled_map.weights_and_biases(data, settings)

    def run() -> Any:
        model = hpelm.ELM(data.X.shape[1], 1, norm=settings["alpha"])
        model.add_neurons(len(biases), "tanh", weights, biases)
        model.train(data.X, data.y[:, None], "r")
        return model

    return Task(run, lambda model: model.predict(data.X_test))

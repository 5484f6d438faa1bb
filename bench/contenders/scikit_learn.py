"""scikit-learn's kernel approximations and linear models, on the map that basis draws."""

from collections.abc import Callable
from typing import Any

from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from contenders import Settings, Task, first_rows, sampled_map
from contenders.logistic_loss import objective
from problems import HELD_OUT_ROWS, Data


def _map_fitter(data: Data, settings: Settings) -> Callable[[], Any]:
    options = {"gamma": settings["gamma"], "n_components": settings["n_components"]}
    if settings["method"] == "nystrom":
        landmarks = sampled_map.landmarks(data, settings)
        return lambda: Nystroem(**options, random_state=0).fit(landmarks)

    weights, biases = sampled_map.weights_and_biases(data, settings)

    def fit_sampler() -> Any:
        sampler = RBFSampler(**options, random_state=0).fit(data.X)
        sampler.random_weights_, sampler.random_offset_ = weights, biases
        return sampler

    return fit_sampler


def fit(data: Data, settings: Settings) -> Task:
    fit_map = _map_fitter(data, settings)

    def run() -> Any:
        features = fit_map()
        ridge = Ridge(alpha=settings["alpha"], copy_X=False)  # the default copies the features
        return make_pipeline(features, ridge.fit(features.transform(data.X), data.y))

    return Task(run, lambda model: model.predict(data.X_test))


def predict(data: Data, settings: Settings) -> Task:
    model = fit(first_rows(data, settings), settings).run()
    return Task(lambda: model.predict(data.X), lambda predictions: predictions[-HELD_OUT_ROWS:])


def fit_logistic(data: Data, settings: Settings) -> Task:
    fit_map = _map_fitter(data, settings)

    def run() -> Any:
        features = fit_map()
        # Both sides stop on the same rule: no entry of the mean loss's gradient exceeds tol.
        readout = LogisticRegression(
            C=1 / settings["alpha"], tol=settings["tol"], max_iter=settings["max_iter"]
        )
        return make_pipeline(features, readout.fit(features.transform(data.X), data.y))

    return Task(
        run,
        lambda model: objective(
            model.predict_proba(data.X), data.y, model[-1].coef_, settings["alpha"]
        ),
    )

"""This project, or wlearn-basis 0.1.0 under that package's interpreter."""

from contenders import Settings, Task, first_rows
from contenders.logistic_loss import objective
from problems import HELD_OUT_ROWS, Data
from wlearn_basis import BasisClassifier, BasisRegressor


def fit(data: Data, settings: Settings) -> Task:
    return Task(
        lambda: BasisRegressor(**settings).fit(data.X, data.y),
        lambda model: model.predict(data.X_test),
    )


def predict(data: Data, settings: Settings) -> Task:
    model = fit(first_rows(data, settings), settings).run()
    return Task(lambda: model.predict(data.X), lambda predictions: predictions[-HELD_OUT_ROWS:])


def predict_one_row(data: Data, settings: Settings) -> Task:
    model = fit(data, settings).run()
    row = data.X_test[:1]
    return Task(lambda: model.predict(row), lambda prediction: prediction)


def fit_logistic(data: Data, settings: Settings) -> Task:
    return Task(
        lambda: BasisClassifier(**settings).fit(data.X, data.y),
        lambda model: objective(
            model.predict_proba(data.X), data.y, model.coefficients()[:-1], settings["alpha"]
        ),
    )

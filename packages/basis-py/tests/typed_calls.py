"""mypy checks that it knows the constructors. It reports any `ignore` that hides no error."""

import wlearn_basis
from wlearn_basis import sklearn


def accepted() -> None:
    wlearn_basis.BasisRegressor(method="rff", alpha=1.0, loss="gamma", seed=1, task="regression")
    wlearn_basis.BasisClassifier(class_weight="balanced", monotonic={"age": 1})
    wlearn_basis.BasisTransformer(task="classification", categorical=["town", 2])
    sklearn.BasisRegressor(loss="gamma", random_state=None)


def refused() -> None:
    wlearn_basis.BasisRegressor(class_weight=None)  # type: ignore[call-arg]
    wlearn_basis.BasisTransformer(alpha=1.0)  # type: ignore[call-arg]
    wlearn_basis.BasisClassifier(max_iter="many")  # type: ignore[arg-type]
    sklearn.BasisClassifier(max_iter="many")  # type: ignore[arg-type]
    sklearn.BasisTransformer(random_state="1")  # type: ignore[arg-type]

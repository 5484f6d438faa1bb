"""The published wlearn-sym 0.2.2 opens our files and predicts alike. Run by `tox -e compat`."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import open_sym_files
import pytest
import wlearn

from published import with_flat_margins
from wlearn_basis.sym import FormulaTransformer, SymbolicClassifier, SymbolicRegressor

rng = np.random.default_rng(0)
X, X_TEST = rng.normal(size=(80, 3)), 3 * rng.normal(size=(40, 3))
WEIGHTS = rng.uniform(0.1, 3, len(X))
VALUES = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2]
THREE_LABELS = np.digitize(VALUES, [-0.5, 0.5])

TREE = {"population": 16, "generations": 3}
FAMILY = {"strategy": "family", "population": 24, "generations": 4, "terms": 4}
SEARCHES = {
    "tree": TREE,
    "tree-holdout": TREE | {"validation_fraction": 0.25, "max_nodes": 12, "seed": 2**32 - 1},
    "family": FAMILY,
    "family-holdout": FAMILY | {"validation_fraction": 0.25, "polish_passes": 2, "islands": 2},
    "hierarchical": FAMILY | {"hierarchical": True, "scale_aware": True},
}
ROLES = {
    "regressor": (SymbolicRegressor, {}, VALUES),
    "two-classes": (SymbolicClassifier, {}, np.where(VALUES > 0, 7, -1)),
    "three-classes": (SymbolicClassifier, {"classes": [2, 0, 1]}, THREE_LABELS),
}
CASES = {
    f"{role}_{name}": (cls, settings | search, y)
    for role, (cls, settings, y) in ROLES.items()
    for name, search in SEARCHES.items()
} | {
    "transformer": (FormulaTransformer, TREE | {"top_k": 3}, VALUES),
    "target-variance": (SymbolicRegressor, FAMILY | {"loss_scale": "target-variance"}, VALUES),
    "constant-tree": (SymbolicRegressor, TREE, np.ones(len(X))),
    "constant-family": (SymbolicRegressor, FAMILY, np.ones(len(X))),
}
REFINED = ["regressor_tree", "regressor_hierarchical", "three-classes_family"]
NAMES = [*CASES, *(f"refined-{name}" for name in REFINED)]
LEGACY = Path(__file__).parents[1] / "fixtures/golden/sym/legacy_multiclass.wlrn"


@pytest.fixture(scope="module")
def models():
    fitted = {name: cls(params).fit(X, y, WEIGHTS) for name, (cls, params, y) in CASES.items()}
    for name in REFINED:
        model = fitted[f"refined-{name}"] = wlearn.load(fitted[name].save())
        y, device = CASES[name][2], {"device": "INTERP"}
        assert model.refine_polygrad(X + 0.1, y, epochs=3, lr=0.1, polygrad=device)["committed"]
    steps = [("terms", FormulaTransformer(TREE)), ("model", SymbolicRegressor(FAMILY))]
    words = np.array(["low", "middle", "high"])[THREE_LABELS]
    return fitted | {
        "legacy": wlearn.load(LEGACY),
        "pipeline": wlearn.Pipeline(steps).fit(X, VALUES),
        "text-labels": SymbolicClassifier(FAMILY, class_weight={"low": 2}).fit(X, words),
    }


@pytest.fixture(scope="module")
def published(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    np.save(folder / "X.npy", X_TEST)
    for name, model in models.items():
        (folder / f"{name}.wlrn").write_bytes(model.save())
    # Isolated mode keeps PYTHONPATH, and so our own package, out of that interpreter.
    command = [os.environ["BASIS_PUBLISHED_PYTHON"], "-I", open_sym_files.__file__, folder]
    report = json.loads(subprocess.check_output(command))
    assert report["version"] == "0.2.2"
    return report["files"]


@pytest.mark.parametrize("name", [*NAMES, "legacy", "pipeline"])
def test_same_results(models, published, name):
    ours = open_sym_files.evaluate(models[name], X_TEST)
    theirs = with_flat_margins(published[name]["results"])
    assert ours.keys() == theirs.keys()
    for method, values in ours.items():
        np.testing.assert_allclose(theirs[method], values, 1e-9, 1e-12, err_msg=method)


@pytest.mark.parametrize("name", NAMES)
def test_same_formulas(models, published, name):
    model, theirs = models[name], published[name]
    assert theirs["module"].startswith("wlearn_sym")
    assert theirs["formulas"] == open_sym_files.formulas(model)
    assert theirs["frontier"] == len(model.frontier())


def test_text_labels_appear_as_their_positions(models, published):
    model, positions = models["text-labels"], published["text-labels"]["results"]["predict"]
    assert model.classes_[np.array(positions, int)].tolist() == model.predict(X_TEST).tolist()

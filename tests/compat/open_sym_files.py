"""Open each .wlrn file of a folder with the published wlearn-sym.

Usage: open_sym_files.py FOLDER. Evaluates the models on FOLDER/X.npy, and prints JSON.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import wlearn


def evaluate(model, X):
    if isinstance(model, wlearn.Pipeline):
        return {"predict": model.predict(X).tolist()}
    methods = ["predict", "decision_function", "predict_proba", "transform"]
    return {name: getattr(model, name)(X).tolist() for name in methods if hasattr(model, name)}


def formulas(model):
    """Without their text, which each package spells in its own way, or our kind for plain trees."""
    each = [model.formula("json", index) | {"text": ""} for index in range(model.n_outputs)]
    return [formula | {"kind": ""} if "nodes" in formula else formula for formula in each]


def open_file(path, X):
    model = wlearn.load(path)
    report = {"module": type(model).__module__, "results": evaluate(model, X)}
    if not isinstance(model, wlearn.Pipeline):
        report["formulas"] = formulas(model)
        report["frontier"] = len(model.frontier())
    return report


if __name__ == "__main__":
    import wlearn_sym  # noqa: F401 (it registers its loaders)

    folder = Path(sys.argv[1])
    X = np.load(folder / "X.npy")
    files = {path.stem: open_file(path, X) for path in folder.glob("*.wlrn")}
    json.dump({"version": version("wlearn-sym"), "files": files}, sys.stdout)

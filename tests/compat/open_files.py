"""Open each .wlrn file of a folder with whichever wlearn-basis this interpreter has.

Usage: open_files.py FOLDER. Evaluates the models on FOLDER/X.npy, and prints the results as JSON.
"""

import json
import sys
from pathlib import Path

import numpy as np
import wlearn
from wlearn.errors import WlearnError

import wlearn_basis

METHODS = {
    "BasisRegressor": ["predict", "feature_map"],
    "BasisClassifier": ["predict", "predict_proba", "decision_function", "feature_map"],
    "BasisTransformer": ["transform"],
    "Pipeline": ["predict"],
}


def evaluate(model, X):
    return {name: getattr(model, name)(X).tolist() for name in METHODS[type(model).__name__]}


def open_file(path, X):
    try:
        return evaluate(wlearn.load(path), X)
    except WlearnError as error:
        return {"error": f"{type(error).__name__}: {error}"}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    X = np.load(folder / "X.npy")
    files = {path.stem: open_file(path, X) for path in folder.glob("*.wlrn")}
    json.dump({"version": wlearn_basis.__version__, "files": files}, sys.stdout)

"""The harness for serving. Nothing here asserts how fast anything is."""

import serving
import serving_models
from scoring import Split


def test_a_target_is_met_by_the_geometric_mean():
    found = {"a": [[1, 8], [1, 2], [1, 100]], "b": [[4, 1], [1, 2], [4, 100]]}
    lines = serving.markdown(found).split("\n\n")[0].splitlines()[2:]
    assert [[cell.strip() for cell in line.split("|")[5:8]] for line in lines] == [
        ["0.71", "1", "yes"],
        ["0.50", "0.25", "no"],
        ["0.02", "0.1", "yes"],
    ]


def test_a_model_is_fitted_once_for_each_number_of_rows(tmp_path):
    calls = []

    def fit(split):
        calls.append(len(split.X))
        return len(calls)

    splits = [Split(range(rows), None, None, None, {}) for rows in (5, 5, 6)]
    assert [serving_models.cached(fit, split, "shop", tmp_path) for split in splits] == [1, 1, 2]
    assert calls == [5, 6]

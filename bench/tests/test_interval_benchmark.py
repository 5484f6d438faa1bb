"""The harness for intervals. Nothing here asserts how good any are."""

import numpy as np
import pytest

import intervals
from raw_tables import TABLES, raw_split


def test_the_score_is_the_width_plus_twenty_times_any_miss():
    y, predictions = np.array([-1, 0, 1, 2, 4]), np.array([5, 4, 3, 1, 2])
    found = intervals.measured(y, predictions, np.zeros(5), np.full(5, 2))
    assert found == {"score": 14, "coverage": 0.6, "fifths": [1, 0, 1, 1, 0], "test_rows": 5}


@pytest.mark.parametrize(("name", "judged"), [("modeldata/ames", 1), ("mosaicData/Births", 0)])
def test_the_summary_holds_each_target(name, judged):
    ours = intervals.basis(raw_split(TABLES[name] | {"rows": 40}, 0), {"effort": "fast"})
    ours |= {"coverage": 0.9, "fifths": [1, 1, 0.79, 1, 1]}
    peer = ours | {"score": 2 * ours["score"], "coverage": 0.95, "fifths": [0.8] * 5}
    records = [
        {"table": name, "contender": contender, "shape": (2000, 3)} | found
        for contender, found in (("basis", ours), ("lightgbm", peer))
    ]
    summary = intervals.markdown(records).split("\n\n")[1].splitlines()[-2:]
    assert [[cell.strip() for cell in line.split("|")[2:5]] for line in summary] == [
        ["0.500", "0 of 1", f"{judged} of {judged}"],
        ["1.000", "1 of 1", f"0 of {judged}"],
    ]

"""Every runtime chooses the same task for a column, and leaves out the same rows."""

import pytest

PRICES = [f"{row},5" for row in range(20)]
COUNTS = [0] * 20 + [1] * 10 + [2] * 5 + [3]
CASES = {
    "decimals": ([*PRICES, "?", "none", " ", None], "regression", [20, 21, 22, 23], None),
    "decimals and a slip": ([*PRICES, "1O,5"], "regression", [], None),
    "counts": (COUNTS, "regression", [], None),
    "eleven codes": (list(range(11)) * 5, "regression", [], None),
    "two fractions": ([0.5, 1.5] * 9, "regression", [], None),
    "durations": (["PT1M", "PT2M"] * 9, "regression", [], None),
    "ten codes": (list(range(10)) * 5, "classification", [], None),
    "two codes as text": (["10", "NA", " 2", "10.0"], "classification", [1], [10, 2, 10]),
    "booleans": ([True, None, False], "classification", [1], None),
    "words": (["none", "mild ", "n/a", "", "2"], "classification", [2, 3], ["none", "mild", "2"]),
    "signs": (["+", "-", "NA", "-"], "classification", [2], ["+", "-", "-"]),
    "codes with zeros": (["01", "02", "01"], "classification", [], ["01", "02", "01"]),
    "a unit": (["36 months", "60 months"], "classification", [], ["36 months", "60 months"]),
}


@pytest.mark.parametrize("name", CASES)
def test_task_gaps_and_labels(name, runtime):
    y, task, gaps, labels = CASES[name]
    seen = runtime.inspect_target(y).accepted().seen
    assert seen == {"task": task, "gaps": gaps, "labels": labels}


@pytest.mark.parametrize(
    ("y", "says"),
    [
        ([None, "n/a"], "only gaps"),
        (["2024-01-01", "2024-01-02"], "holds times"),
        ([f"name {letter}" for letter in "abcdefghijkl"], "12 different texts in 12 rows"),
        ([[1, 2], [3, 4]], "2 columns"),
    ],
)
def test_a_column_that_is_no_target(y, says, runtime):
    reply = runtime.inspect_target(y)
    assert reply.code == "ERR_VALIDATION"
    assert says in reply.message

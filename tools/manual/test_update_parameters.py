"""The reference for parameters is what the engine's table gives."""

import pytest
from update_parameters import PAGE, updated

TEXT = PAGE.read_text(encoding="utf-8")


def test_the_page_is_fresh():
    assert updated(TEXT) == TEXT, "run tools/manual/update_parameters.py"


def test_a_stale_default_is_corrected():
    stale = TEXT.replace("| `42` |", "| `7` |")
    assert stale != TEXT
    assert updated(stale) == TEXT


def test_a_missing_or_unknown_row_is_named():
    with pytest.raises(ValueError, match="random_state, seed"):
        updated(TEXT.replace("| `seed` |", "| `random_state` |"))

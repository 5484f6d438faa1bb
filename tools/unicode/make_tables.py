"""Writes the tables of base/folding.c from the Unicode data in Python's unicodedata.

python tools/unicode/make_tables.py
"""

import sys
import textwrap
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

TARGET = Path(__file__).parents[2] / "packages/basis-c/src/base/unicode_tables.h"
POINTS = range(0x80, sys.maxunicode + 1)  # the C code knows ASCII itself

# Ideographs that exist only to convert Taiwan's CNS 11643 without loss. They would take 3 kB.
LEFT_OUT = range(0x2F800, 0x2FA20)
# Scripts without spaces between words, by how the names of their characters begin.
UNSPACED_NAMES = (
    *("CJK ", "IDEOGRAPHIC ", "HIRAGANA ", "KATAKANA", "HALFWIDTH KATAKANA", "COMBINING KATAKANA"),
    *("BOPOMOFO ", "YI ", "THAI ", "LAO ", "KHMER ", "MYANMAR ", "TAI ", "NEW TAI LUE "),
    *("BALINESE ", "JAVANESE "),
)
# The soft hyphen, and the joiners of Persian and Indic spelling, stand inside words.
JOINERS = "\u00ad\u200c\u200d"
SEPARATOR, WORD, UNSPACED = range(3)  # as character_class
COUNT_BITS = 7


def one_step(point: int) -> list[int]:
    """The one or two characters that replace this one, and may be replaced in turn."""
    character, parts = chr(point), unicodedata.decomposition(chr(point)).split()
    if parts and parts[0] in ("<wide>", "<narrow>"):
        return [int(parts[1], 16)]
    if parts and not parts[0].startswith("<"):
        return [] if point in LEFT_OUT else [int(part, 16) for part in parts]
    # A mark keeps its case until the marks are in order. Only the iota subscript has one.
    folded = character if unicodedata.combining(character) else character.casefold()
    folded = {"\u0131": "i", "\ufb03": "f\ufb01", "\ufb04": "f\ufb02"}.get(character, folded)
    assert len(folded) <= 2
    return [] if folded == character else list(map(ord, folded))


def class_of(character: str) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in JOINERS or category == "Nd":
        return WORD
    if category[0] not in "LMN" or name.startswith("VARIATION SELECTOR"):
        return SEPARATOR
    return UNSPACED if name.startswith(UNSPACED_NAMES) else WORD


def runs(singles: dict[int, int]) -> list[list[int]]:
    """[first, count, step, shift] for characters that lie evenly apart, and move equally far."""
    found: list[list[int]] = []
    for point, target in singles.items():
        first, count, step, shift = found[-1] if found else (0, 0, 0, 0)
        step = point - first if count == 1 else step
        continues = step in (1, 2) and point == first + count * step and target - point == shift
        if continues and count + 1 < 1 << COUNT_BITS:
            found[-1] = [first, count + 1, step, shift]
        else:
            found.append([point, 1, 1, target - point])
    return found


def boundaries(value_of: Callable[[str], int], points: Iterable[int]) -> list[int]:
    """Each character whose value differs from that of the one before, with that value."""
    found = [0]
    for point in points:
        if (value := value_of(chr(point))) != found[-1] & 0xFF:
            found.append(point << 8 | value)
    return found


def array(comment: str, name: str, values: Iterable[int]) -> str:
    items = textwrap.fill(" ".join(f"{value:#x}," for value in values), 96)
    body = textwrap.indent(items, "    ")
    return f"/* {comment} */\nstatic const uint32_t {name}[] = {{\n{body}\n}};\n"


def header() -> str:
    assigned = [point for point in POINTS if unicodedata.category(chr(point)) not in ("Cn", "Co")]
    steps = {point: step for point in assigned if (step := one_step(point))}
    singles = runs({point: step[0] for point, step in steps.items() if len(step) == 1})
    pairs = {point: step for point, step in steps.items() if len(step) == 2}
    seconds = sorted({second for _, second in pairs.values()})
    assert len(seconds) <= 256
    tables = [
        array(
            "Characters that become one other. The byte is twice their count, plus 1 if they\n"
            " * lie 2 apart.",
            "RUNS",
            (first << 8 | count << 1 | step - 1 for first, count, step, _ in singles),
        ),
        array("What the first of each run becomes.", "RUN_TARGETS", (r[0] + r[3] for r in singles)),
        array(
            "Characters that become two. The byte is the second's position in SECONDS.",
            "PAIRS",
            (point << 8 | seconds.index(second) for point, (_, second) in pairs.items()),
        ),
        array("The first of each pair.", "FIRSTS", (first for first, _ in pairs.values())),
        array("Mostly marks.", "SECONDS", seconds),
        array(
            "The canonical combining class from this character on.",
            "COMBINING_CLASSES",
            boundaries(unicodedata.combining, POINTS),
        ),
        array(
            "The character_class from this character on. Unassigned ones continue it.",
            "CHARACTER_CLASSES",
            boundaries(class_of, assigned),
        ),
    ]
    return "\n".join([
        f"/* Written by tools/unicode/make_tables.py from version {unicodedata.unidata_version} of "
        "the Unicode Character\n * Database, © Unicode, Inc. Only folding.c includes it. A table "
        "that is searched ascends, and each\n * of its entries is a code point followed by one "
        "byte. */\n/* clang-format off */\n#include <stdint.h>\n",
        *tables,
    ])  # fmt: skip


if __name__ == "__main__":
    TARGET.write_text(header(), encoding="utf-8")

"""Rewrites the tables of docs/parameters.md from the engine's table of parameters.

python tools/manual/update_parameters.py

A row's place and its last cell, the meaning, are written by hand. The other cells come from the
installed engine.
"""

import re
from pathlib import Path
from typing import Any

from wlearn_basis._basis.params import describe_kind

PAGE = Path(__file__).parents[2] / "docs/parameters.md"
KINDS = ("regressor", "classifier", "transformer")
ROW = re.compile(r"^\| `(\w+)` \|.*\| ([^|]*) \|$", re.MULTILINE)

Rule = dict[str, Any]


def rules_by_name() -> dict[str, dict[str, Rule]]:
    """Each parameter's rule in each kind of model that has it."""
    found: dict[str, dict[str, Rule]] = {}
    for kind in KINDS:
        for rule in describe_kind(kind)["params"]:
            found.setdefault(rule["name"], {})[kind] = rule
    return found


def as_code(value: object) -> str:
    return f"`{value!r}`".replace("'", '"')


def accepted(rule: Rule) -> str:
    words = rule.get("in_words") or ", ".join(map(repr, rule["choices"]))
    return re.sub(r"'(\w+)'", r'`"\1"`', words[0].upper() + words[1:])


def cell(by_kind: dict[str, str]) -> str:
    """One text if the kinds of model agree, and otherwise each kind's."""
    if len(set(by_kind.values())) == 1:
        return next(iter(by_kind.values()))
    return ". ".join(f"{kind.capitalize()}: {text}" for kind, text in by_kind.items())


def row(name: str, rules: dict[str, Rule], meaning: str) -> str:
    models = "All" if len(rules) == len(KINDS) else ", ".join(rules).capitalize()
    default = cell({kind: as_code(rule["default"]) for kind, rule in rules.items()})
    values = cell({kind: accepted(rule) for kind, rule in rules.items()})
    return f"| `{name}` | {models} | {default} | {values} | {meaning} |"


def updated(page: str) -> str:
    rules = rules_by_name()
    if differing := rules.keys() ^ {name for name, _ in ROW.findall(page)}:
        raise ValueError(f"add or remove the rows of {', '.join(sorted(differing))} in {PAGE.name}")
    return ROW.sub(lambda found: row(found[1], rules[found[1]], found[2]), page)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")

"""Reads the fixtures, which are data only."""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from .compare import LOADED_TOLERANCE

FIXTURES = Path(__file__).parents[1] / "fixtures"
GOLDEN = Path(__file__).parents[2] / "fixtures" / "golden" / "basis"
SYM_GOLDEN = GOLDEN.with_name("sym")
FROZEN = GOLDEN.parents[1] / "formats"


def read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


@dataclass(frozen=True)
class ModelCase:
    name: str
    kind: str
    params: dict[str, Any]
    fresh_tolerance: float
    loaded_tolerance: float = LOADED_TOLERANCE
    version: int | None = None  # of the type id; None where automatic settings decide it
    package: str = "basis"  # or "sym"
    data: str = "waves"
    target: str | None = None
    weighted: bool = False
    groups: str | None = None  # a target whose values are the groups
    columns: list[str] | None = None
    coverage: float | list[float] | None = None
    levels: list[float] | None = None
    set_coverage: float | None = None
    pair: list[str | int] | None = None
    cuts: list[int] | None = None  # the rows at which a new batch of partial_fit starts
    adapts: bool = False  # the stream has automatic settings, so its checkpoint holds blends

    @property
    def training(self) -> dict[str, Any]:
        data = read(FIXTURES / "data" / f"{self.data}.json")
        whole: dict[str, Any] = {
            "package": self.package,
            "kind": self.kind,
            "params": self.params,
            "X": data["X"],
            "y": self.target and data["y"][self.target],
            "sample_weight": data["sample_weight"] if self.weighted else None,
            "groups": self.groups and data["y"][self.groups],
            "columns": self.columns,
        }
        if self.cuts is None:
            return whole
        batches = [
            {name: whole[name] and whole[name][start:stop] for name in ("X", "y", "sample_weight")}
            | {"columns": self.columns}
            for start, stop in pairwise([0, *self.cuts, None])
        ]
        if self.kind == "classifier":
            batches[0]["classes"] = whole["y"]
        return {"kind": self.kind, "params": self.params, "batches": batches}

    @property
    def observation(self) -> dict[str, Any]:
        data = read(FIXTURES / "data" / f"{self.data}.json")
        # Named columns come in reverse, so that they must be matched by name.
        step = -1 if self.columns else 1
        return {
            "X_test": [row[::step] for row in data["X_test"]],
            "y_test": self.target and data["y_test"][self.target],
            "columns": self.columns and self.columns[::step],
            "coverage": self.coverage,
            "levels": self.levels,
            "pair": self.pair,
            "set_coverage": self.set_coverage,
        }


MODELS = {name: ModelCase(name, **case) for name, case in read(FIXTURES / "models.json").items()}
GOLDEN_FRESH_TOLERANCES: dict[str, float | None] = read(FIXTURES / "golden.json")
BAD_PARAMS: dict[str, Any] = read(FIXTURES / "bad_params.json")
BAD_BATCHES: dict[str, Any] = read(FIXTURES / "bad_batches.json")
BAD_INPUTS: dict[str, Any] = read(FIXTURES / "bad_inputs.json")
BAD_TABLES: dict[str, Any] = read(FIXTURES / "bad_tables.json")
EDITED_FILES: dict[str, Any] = read(FIXTURES / "edited_files.json")
EDITED_SYM_FILES: dict[str, Any] = read(FIXTURES / "edited_sym_files.json")

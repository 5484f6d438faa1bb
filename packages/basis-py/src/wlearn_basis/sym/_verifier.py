"""Proofs about a formula over a box of inputs."""

import json
import math
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

import numpy as np

from .._engine.calls import Pointer, read_json
from .._engine.document import document
from .._engine.monitor import run_monitored
from .._native import lib
from ..errors import ValidationError

_WORST_LAST = ("proved", "unknown", "unsupported", "counterexample")
_DEEPEST = 32


class FormulaVerifier:
    """Proves or refutes claims about a tree or a family formula."""

    @staticmethod
    def verify(
        formula: Mapping[str, Any] | str | bytes,
        checks: Any = None,
        *,
        z3: bool | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Answer each check with "proved", "counterexample", "unknown" or "unsupported".

        Parameters
        ----------
        formula : dict or str
            What ``model.formula()`` returns, or that as JSON text.
        checks : list, default ["domain"]
            Names, or dicts with a ``kind``: "domain"; "range" with ``low`` and ``high``;
            "monotonicity" with ``feature`` and ``direction``; "equivalence" with ``other``.
            A dict of ``checks`` and the options below may stand here instead.
        z3 : bool, optional
            Whether Z3 takes the rational claims that intervals leave open. By default it does if
            it is installed.
        bounds : array of shape (n_features, 2), or dict by feature name, optional
            ``[low, high]`` per feature. By default, every input that the formula can read.
        n_features : int, optional
        feature_names : list of str, optional
        effort : int, default 50000
            How many times a check may evaluate the formula over a box.

        Returns
        -------
        dict
            The overall ``status``, and ``results`` with a dict per check.
        """
        if isinstance(checks, Mapping) and "kind" not in checks:
            options = {**checks, **options}
            z3 = options.pop("z3", z3)
        elif checks is not None:
            options["checks"] = checks
        if z3 is not None and not isinstance(z3, bool):
            raise ValidationError(f"z3 must be True, False or None; got {z3!r}")
        installed = z3 is not False and find_spec("z3") is not None
        if z3 and not installed:
            raise ImportError("z3=True needs Z3: pip install z3-solver")

        named = any(options.get(key) is not None for key in ("feature_names", "featureNames"))
        stated, options = document(_plain(formula, "formula")), _plain(options, "options", named)
        report = _ask(stated, options, for_solver=installed)
        results = report["results"]
        for index, result in enumerate(results):
            if "problem" in result:
                check = (options.get("checks") or ["domain"])[index]
                results[index] = _settle(stated, options, check, result)
        status = max((result["status"] for result in results), key=_WORST_LAST.index)
        return {"status": status, "results": results}


def _ask(formula: Pointer, options: object, *, for_solver: bool = False) -> dict[str, Any]:
    stated = document(options)

    def call(out: Pointer) -> int:
        run_monitored(lambda run: lib.basis_verify(formula, stated, for_solver, run, out), 1)
        return 0

    return dict(read_json(call))


def _settle(
    formula: Pointer, options: dict[str, Any], check: Any, result: dict[str, Any]
) -> dict[str, Any]:
    """The result after Z3 has tried. Its counterexamples count once the engine confirms them."""
    from ._z3 import counterexamples

    check = {"kind": check} if isinstance(check, str) else check
    for points in counterexamples(result.pop("problem"), result):
        if points is None:
            del result["reason"]
            return result | {"status": "proved", "method": "z3"}
        retry = options | {"checks": [check | {"points": points}]}
        (again,) = _ask(formula, retry)["results"]
        if again["status"] == "counterexample":
            return dict(again, method="z3")
    return result


def _plain(root: object, name: str, named: bool = False) -> Any:
    """The value with lists for arrays, and with formulas that are JSON text parsed.

    If the features are ``named``, bounds in pandas with text labels go by those, not by position.
    """
    left = lib.BASIS_VERIFY_MAX_VALUES

    def expect(count: int) -> None:
        nonlocal left
        left -= count
        if left < 0:
            raise ValidationError(f"{name} must hold at most {lib.BASIS_VERIFY_MAX_VALUES} values")

    def convert(key: object, value: Any, depth: int) -> Any:
        if key in ("formula", "other") and isinstance(value, str | bytes):
            value = _parse(value, key)
        if depth > _DEEPEST:
            return value  # which the engine refuses
        if isinstance(value, Mapping):
            expect(len(value))
            return {each: convert(each, member, depth + 1) for each, member in value.items()}
        if hasattr(value, "__array__"):
            array = np.asarray(value)
            # An array with no cells can still have any number of rows.
            if (size := math.prod(length or 1 for length in array.shape)) > left:
                expect(size)
            labels: Any = getattr(value, "index", [])
            value = array.tolist()
            if named and key == "bounds" and len(labels) and isinstance(labels[0], str):
                return convert(None, dict(zip(labels, value, strict=True)), depth)
        if isinstance(value, list | tuple):
            expect(len(value))
            return [convert(None, member, depth + 1) for member in value]
        return value

    return convert(name, root, 0)


def _parse(text: str | bytes, name: object) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValidationError(f"{name} is not valid JSON: {error}") from None

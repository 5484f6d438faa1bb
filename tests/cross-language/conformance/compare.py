"""Whether two runtimes saw the same model."""

from typing import Any

import numpy as np

LOADED_TOLERANCE = 1e-12
DERIVED_TOLERANCE = 1e-6
_SPELLING_OF_A_LAW = ("formula_text", "formula_json", "frontier", "table", "constants", "selected")


def assert_close(actual: Any, expected: Any, tolerance: float, path: str = "seen") -> None:
    """Reals may differ by the tolerance times max(1, |expected|). All else must be equal."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        assert actual.keys() == expected.keys(), f"{path}: {sorted(actual)} != {sorted(expected)}"
        for key, value in expected.items():
            assert_close(actual[key], value, tolerance, f"{path}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list):
        assert len(actual) == len(expected), f"{path}: length {len(actual)} != {len(expected)}"
        for index, value in enumerate(expected):
            assert_close(actual[index], value, tolerance, f"{path}[{index}]")
    elif {type(actual), type(expected)} in ({float}, {float, int}):
        error = abs(actual - expected) / max(1, abs(expected))
        assert error <= tolerance, f"{path}: {actual} is {error:.1e} from {expected}"
    else:
        same = type(actual) is type(expected) and actual == expected
        assert same, f"{path}: {actual!r} != {expected!r}"


def fixed_by_the_data(seen: dict[str, Any], rows: int) -> dict[str, Any]:
    """What two fresh fits must share.

    Nyström's features are fixed only up to a rotation, which their inner products do not show and
    the coefficients do. Rounding can also cost a solver one step more or less, and can steer
    a search through other formulas on its way to the same law.
    """
    if "frontier" in seen:
        return {name: value for name, value in seen.items() if name not in _SPELLING_OF_A_LAW}
    fixed = {name: value for name, value in seen.items() if name != "fit_info"}
    if seen["resolved_params"]["method"] == "nystrom" or is_default_model(seen):
        fixed.pop("coefficients", None)
        fixed["features"] = inner_products(seen["features"], rows)
    return fixed


def is_default_model(seen: dict[str, Any]) -> bool:
    """It has no one method. Its kernels are Nyström maps, whose whitening a file never holds."""
    return bool(seen.get("resolved_params", {}).get("method") == "auto")


def inner_products(features: list[float], rows: int) -> Any:
    matrix = np.reshape(features, (rows, -1))
    return (matrix @ matrix.T).tolist()

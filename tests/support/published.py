"""Results of the published packages, where ours differ on purpose."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def with_flat_margins(results: Mapping[str, Any]) -> dict[str, Any]:
    """For two classes, their ``decision_function`` has a column or two, and ours is flat."""
    if np.shape(results.get("predict_proba"))[1:] != (2,) or "decision_function" not in results:
        return dict(results)
    scores = np.reshape(results["decision_function"], (len(results["predict_proba"]), -1))
    margins = scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores[:, 0]
    return {**results, "decision_function": margins.tolist()}

"""A model's formulas as mathematics, for notebooks."""

from ..errors import ValidationError
from ._fit import Fit


def formulas_latex(fit: Fit | None) -> str | None:
    """None makes a notebook show plain text: without a fit or SymPy, or for a huge formula."""
    if fit is None:
        return None
    handle = fit.handle
    try:
        from ._sympy import to_latex

        sides = [
            to_latex(handle.formula_json(index), handle.feature_names)
            for index in range(handle.n_outputs)
        ]
    except (ImportError, ValidationError):
        return None
    lines = [f"f_{{{index}}} &= {side}" for index, side in enumerate(sides)]
    aligned = r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"
    body = sides[0] if len(sides) == 1 else aligned
    return rf"$\displaystyle {body}$"

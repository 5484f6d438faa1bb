"""What the templates show. The page in examples/table fills the same ones with the same values."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from .._basis.estimator import BasisEstimator


def view_of(model: BasisEstimator) -> dict[str, Any]:
    """The report, with a list of scores, and the columns in order of their importance."""
    report = model.report()
    errors, baselines = report["score"], report["baseline"]
    if not isinstance(errors, list):
        errors, baselines = [errors], [baselines]
    scores = [
        {"error": error, "baseline": baselines and baselines[at]} for at, error in enumerate(errors)
    ]
    shares = getattr(model, "feature_importances_", [None] * len(report["columns"]))
    columns = [{**each, "share": shares[at]} for at, each in enumerate(report["columns"])]
    columns.sort(key=lambda column: -(column["share"] or 0))
    return {**report, "scores": scores, "columns": columns}


def render(template: str, **values: Any) -> str:
    return str(_environment().get_template(template).render(values))


def words() -> Any:
    return _environment().get_template("words.html").module


@cache
def _environment() -> Environment:
    loader = PackageLoader(__package__)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["figure"] = _figure
    return environment


def _figure(value: float) -> str:
    """Three significant digits, or all those before the point."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"

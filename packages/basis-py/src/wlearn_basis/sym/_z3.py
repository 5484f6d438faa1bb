"""A check that intervals left open, put to Z3 in exact arithmetic. basis_verify.h has the input."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import z3

Term: TypeAlias = Any

# Z3 counts its own steps, so the answer does not depend on the machine. It does not count all of
# its work on huge numbers, which the clock is for.
_RESOURCES = 1_000_000
_MILLISECONDS = 10_000
# A solution can miss the claim by less than rounding hides, so then a clearer one is asked for.
_MARGINS = (0, 1e-9, 1e-5, 1e-2)


def _divide(a: Term, b: Term, least: Term) -> Term:
    if least.as_fraction() == 0:
        return a / b
    return a / z3.If(b < 0, z3.If(b > -least, -least, b), z3.If(b < least, least, b))


_OPERATORS: dict[str, Callable[[Term, Term, Term], Term]] = {
    "const": lambda _a, _b, number: number,
    "same": lambda a, _b, _number: a,
    "add": lambda a, b, _number: a + b,
    "sub": lambda a, b, _number: a - b,
    "mul": lambda a, b, _number: a * b,
    "div": _divide,
    "neg": lambda a, _b, _number: -a,
    "abs": lambda a, _b, _number: z3.If(a < 0, -a, a),
    "min": lambda a, b, _number: z3.If(a < b, a, b),
    "max": lambda a, b, _number: z3.If(a > b, a, b),
    "clamp": lambda a, _b, limit: z3.If(a > limit, limit, z3.If(a < -limit, -limit, a)),
}


def counterexamples(
    problem: Mapping[str, Any], result: Mapping[str, Any]
) -> Iterator[list[list[float]] | None]:
    """None if the claim holds; otherwise sets of points that break it, for as long as Z3 can."""
    context, bounds = z3.Context(), result["bounds"]

    def exact(number: float) -> Term:
        return z3.RealVal(str(Fraction(number)), context)

    def evaluate(inputs: Mapping[int, Term]) -> list[Term]:
        values: list[Term] = []
        for step in problem["steps"]:
            op, a, b, number = step or ("const", -1, -1, 0)
            if op == "var":
                values.append(inputs[problem["features"][int(number)]])
            else:
                operands = (values[at] if at >= 0 else None for at in (a, b))
                values.append(_OPERATORS[op](next(operands), next(operands), exact(number)))
        return values

    points = [{feature: z3.Real(f"x{feature}", context) for feature in problem["features"]}]
    values, given = evaluate(points[0]), []
    if result["check"] == "monotonicity":
        feature = result["feature"]
        points.append(points[0] | {feature: z3.Real("raised", context)})
        given.append(points[1][feature] > points[0][feature])
        values = [after - before for before, after in zip(values, evaluate(points[1]), strict=True)]
    for point in points:
        for feature, x in point.items():
            low, high = problem["box"][problem["features"].index(feature)]
            given += [x >= exact(low), x <= exact(high)]

    for margin in _MARGINS:
        broken = [
            sign * (values[step] - exact(limit)) > exact(margin)
            for step, *limits in problem["claims"]
            for sign, limit in zip((-1, 1), limits, strict=True)
            if limit is not None
        ]
        solver = z3.Tactic("qfnra-nlsat", context).solver()
        solver.set(rlimit=_RESOURCES, timeout=_MILLISECONDS, ctrl_c=False)
        solver.add(*given, z3.Or(broken))
        answer = solver.check()
        if answer == z3.unsat and not margin:
            yield None
        if answer != z3.sat:
            return
        yield [_row(solver.model(), point, bounds) for point in points]


def _row(model: Any, point: Mapping[int, Term], bounds: Sequence[Sequence[float]]) -> list[float]:
    row = [low for low, _ in bounds]
    for feature, x in point.items():
        value = model.eval(x, model_completion=True)
        rational = value.approx(30) if z3.is_algebraic_value(value) else value
        row[feature] = float(rational.as_fraction())
    return row

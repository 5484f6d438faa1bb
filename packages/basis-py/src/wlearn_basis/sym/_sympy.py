"""A formula as a SymPy expression and as LaTeX.

Both are built from the formula's nodes and nothing is parsed, so a column's name is only a name.
"""

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

try:
    import sympy
except ImportError as error:
    raise ImportError('the formats "sympy" and "latex" need SymPy: pip install sympy') from error

Expression: TypeAlias = Any
Column: TypeAlias = Callable[[int], Expression]

_SIDES = ("left", "right")
_ARITHMETIC = ("add", "sub", "mul", "div")
_LATEX_DIGITS = 6
_LATEX_ESCAPES = {
    **{ord(char): f"\\{char}" for char in "#$%&_{}"},
    **dict.fromkeys([*range(32), 127], " "),
    ord("\\"): r"\textbackslash{}",
    ord("^"): r"\textasciicircum{}",
    ord("~"): r"\textasciitilde{}",
}


def to_sympy(formula: Mapping[str, Any], names: Sequence[str] | None) -> Expression:
    """The expression of a formula's JSON, over plain symbols named after the columns."""

    def column(index: int) -> Expression:
        return sympy.Symbol(f"x{index}" if names is None else names[index], real=True)

    expression = (_tree if "nodes" in formula else _family)(formula, column)
    # Real symbols have removed each needless Abs, but would not equal a caller's Symbol(name).
    return expression.xreplace({each: sympy.Symbol(each.name) for each in expression.free_symbols})


def to_latex(formula: Mapping[str, Any], names: Sequence[str] | None) -> str:
    expression = to_sympy(formula, names)
    numbers = {each: sympy.Float(each, _LATEX_DIGITS) for each in expression.atoms(sympy.Float)}
    spellings = {each: _latex_name(each.name) for each in expression.free_symbols}
    return str(sympy.latex(expression.xreplace(numbers), symbol_names=spellings, mul_symbol="dot"))


def _latex_name(name: str) -> str:
    if match := re.fullmatch("([A-Za-z])([0-9]*)", name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else name
    return rf"\text{{{name.translate(_LATEX_ESCAPES)}}}"


def _number(value: float) -> Expression:
    # SymPy cancels and collects integers, but keeps 1.0*x as it is.
    whole = float(value).is_integer() and abs(value) < 1e6
    return sympy.Integer(int(value)) if whole else sympy.Float(value, 17)


def _nonzero(value: Expression, guard: float) -> Expression:
    """Only an operand that is always 0 shows its guard, since SymPy would make it infinite."""
    return sympy.Float(guard) if value.is_zero else value


def _clamp(value: Expression, limit: int) -> Expression:
    return sympy.Min(sympy.Max(value, -limit), limit)


_SHARED: dict[str, Callable[..., Expression]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tanh": sympy.tanh,
}
_NODES: dict[str, Callable[..., Expression]] = {
    **_SHARED,
    "div": lambda a, b: a / _nonzero(b, 1e-12),
    "neg": operator.neg,
    "abs": sympy.Abs,
    "sqrt": lambda a: sympy.sqrt(sympy.Abs(a)),
    "log": lambda a: sympy.log(_nonzero(sympy.Abs(a), 1e-12)),
    "exp": lambda a: sympy.exp(_clamp(a, 40) if a.is_number else a),
    "min": sympy.Min,
    "max": sympy.Max,
}
_TERMS: dict[str, Callable[..., Expression]] = {
    **_SHARED,
    "div": lambda a, b: a / _nonzero(b, 1e-6),
    "logabs": lambda z: sympy.log(sympy.Abs(z) + 1e-6),
    "sqrtabs": _NODES["sqrt"],
    "expclamp": lambda z: sympy.exp(_clamp(z, 6)),
}


def _tree(formula: Mapping[str, Any], column: Column) -> Expression:
    nodes = formula["nodes"]

    @cache
    def value(index: int) -> Expression:
        node = nodes[index]
        if node["op"] == "const":
            return _number(node["value"])
        if node["op"] == "var":
            return column(node["feature"])
        return _NODES[node["op"]](*(value(node[side]) for side in _SIDES if node[side] >= 0))

    return value(len(nodes) - 1)


def _family(formula: Mapping[str, Any], column: Column) -> Expression:
    terms = formula["terms"]
    # Only a hierarchical formula states it, and only there can a source be a term.
    first_term = formula.get("nFeatures", math.inf)

    def source(index: int) -> Expression:
        return column(index) if index < first_term else value(index - first_term)

    @cache
    def value(index: int) -> Expression:
        term = terms[index]
        a, apply = source(term["featureA"]), _TERMS[term["op"]]
        if term["op"] in _ARITHMETIC:
            return apply(a, source(term["featureB"]))
        return apply(_number(term["p0"]) * a + _number(term["p1"]))

    weighted = (_number(term["coefficient"]) * value(at) for at, term in enumerate(terms))
    return sympy.Add(_number(formula["bias"]), *weighted)

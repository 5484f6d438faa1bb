"""How large a formula is once each shared part is written out at every use."""

from collections.abc import Mapping
from typing import Any, NamedTuple

ARITHMETIC = ("add", "sub", "mul", "div")
_POLYNOMIAL = ("add", "sub", "mul", "neg")


class Extent(NamedTuple):
    """A function here is any operator but a polynomial's, and its argument may be a divisor."""

    size: int = 1
    depth: int = 0
    nested_functions: int = 0
    largest_argument: int = 0
    collected_size: int = 1  # once a square is one power, as it is to a simplifying SymPy


def extent_of(formula: Mapping[str, Any]) -> Extent:
    parts: list[Extent] = []
    if "nodes" in formula:
        for node in formula["nodes"]:
            operands = [parts[at] for at in (node["left"], node["right"]) if at >= 0]
            part = _joined(node["op"], operands) if operands else Extent()
            if node["op"] == "mul" and node["left"] == node["right"]:
                part = part._replace(collected_size=1 + operands[0].collected_size)
            parts.append(part)
        return parts[-1]
    for term in formula["terms"]:
        keys = ("featureA", "featureB") if term["op"] in ARITHMETIC else ("featureA",)
        sources = (earlier_term(formula, term[key]) for key in keys)
        parts.append(_joined(term["op"], [Extent() if at is None else parts[at] for at in sources]))
    return _joined("add", parts)


def earlier_term(family: Mapping[str, Any], source: int) -> int | None:
    """The term that a source names, or None for a column."""
    # Only a hierarchical formula states nFeatures, and only there can a source be a term.
    first: int | None = family.get("nFeatures")
    return None if first is None or source < first else source - first


def _joined(op: str, operands: list[Extent]) -> Extent:
    sizes, depths, nestings, arguments, collected = zip(*operands, strict=True)
    own = () if op in _POLYNOMIAL else collected[1:] if op == "div" else collected
    nesting, argument = bool(own) + max(nestings), max(arguments + own)
    return Extent(1 + sum(sizes), 1 + max(depths), nesting, argument, 1 + sum(collected))

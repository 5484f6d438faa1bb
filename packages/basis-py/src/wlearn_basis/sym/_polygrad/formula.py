"""One formula on the device. Its structure is compiled in, and its constants are inputs."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ..._engine.calls import Array, Floats
from ..._engine.handle import SCORES
from ..._engine.table import Matrix, Table
from ...errors import ValidationError
from .._handle import Handle
from .device import Tensor, Tiling, open_device
from .operators import ARITHMETIC, CURVES, MARGIN_LIMIT, NODES, TREE_LIMIT, UNGUARDED_NODES, limit


class Formula:
    def __init__(self, handle: Handle, index: int) -> None:
        self._json = json = handle.formula_json(index)
        self._features = handle.n_features
        if "nodes" in json:
            if any(node["op"] == "level" for node in json["nodes"]):
                raise ValidationError("Polygrad cannot evaluate a constant per level")
            constants = [node["value"] for node in json["nodes"] if node["op"] == "const"]
        else:
            keys = "p0", "p1", "coefficient"
            constants = [*(term[key] for term in json["terms"] for key in keys), json["bias"]]
        # In the order of the engine's refinement.
        self.constants: Floats = np.array(constants, np.float64)
        self.size = len(json.get("nodes", constants))

    def __call__(self, x: Tensor, constants: Tensor) -> Tensor:
        """A value per row. x is (features, rows), and constants (constants, rows or 1)."""
        given = (constants[at] for at in range(len(self.constants)))
        value = self._tree(x, given) if "nodes" in self._json else self._family(x, given)
        return value.expand(x.shape[1])

    def _tree(self, x: Tensor, constants: Iterator[Tensor]) -> Tensor:
        values: list[Tensor] = []
        guarded = "kind" not in self._json
        for node in self._json["nodes"]:
            value = _node(node, NODES if guarded else UNGUARDED_NODES, x, constants, values)
            # Operands are within the limit, so no operator gives a value that is not finite.
            values.append(limit(value, TREE_LIMIT) if guarded else value)
        return values[-1]

    def _family(self, x: Tensor, constants: Iterator[Tensor]) -> Tensor:
        values: list[Tensor] = []
        weighted: list[Tensor] = []

        def source(index: int) -> Tensor:
            return x[index] if index < self._features else values[index - self._features]

        for term in self._json["terms"]:
            p0, p1, coefficient = next(constants), next(constants), next(constants)
            op, a = term["op"], source(term["featureA"])
            if op in ARITHMETIC:
                values.append(ARITHMETIC[op](a, source(term["featureB"])))
            else:
                values.append(_apart(CURVES[op], a * p0 + p1))
            weighted.append(coefficient * values[-1])
        return sum(weighted, next(constants))


def _apart(curve: Callable[[Tensor], Tensor], z: Tensor) -> Tensor:
    """In kernels of its own, since one that holds several curves is twice as slow to compile."""
    return curve(z.contiguous_backward()).contiguous()


def _node(
    node: Mapping[str, Any],
    operators: Mapping[str, Callable[..., Tensor]],
    x: Tensor,
    constants: Iterator[Tensor],
    values: list[Tensor],
) -> Tensor:
    if node["op"] == "const":
        return next(constants)
    if node["op"] == "var":
        return x[node["feature"]]
    if node["op"] in ("sin", "cos"):
        return _apart(operators[node["op"]], values[node["left"]])
    return operators[node["op"]](
        *(values[node[side]] for side in ("left", "right") if node[side] >= 0)
    )


def evaluate(handle: Handle, x: Matrix, runtime: Any) -> Floats:
    """The formulas' values, of shape (rows, outputs)."""
    if isinstance(x, Table):
        handle.evaluate(SCORES, x, None)  # which refuses all but numbers in the columns in use
        blank = np.zeros(len(x))
        x = np.array([blank if each.numbers is None else each.numbers for each in x.columns]).T
    with np.errstate(over="ignore"):
        columns = x.T.astype(np.float32 if handle.strategy == "family" else np.float64)
    if not len(x) or len(columns) != handle.n_features or not np.isfinite(columns).all():
        handle.evaluate(SCORES, x, None)  # for the engine's account of what is wrong, if anything
        columns[~np.isfinite(columns)] = 0
    if not len(x):
        return np.empty((0, handle.n_outputs))
    formulas = [Formula(handle, index) for index in range(handle.n_outputs)]
    tiling = Tiling(len(x), len(columns) + max(formula.size for formula in formulas))
    parts: list[list[Array]] = [[] for _ in formulas]
    with open_device(runtime) as device:
        tile = device.empty(len(columns), tiling.length)
        # A tensor cannot be empty, and a formula may have no constants.
        constants = [device.upload(np.append(each.constants, 0)[:, None]) for each in formulas]
        graphs = [device.graph(_as_output(formula)) for formula in formulas]
        for rows in tiling.values(columns):
            device.write(tile, rows)
            for graph, own, part in zip(graphs, constants, parts, strict=True):
                part.append(np.array(graph(tile, own).numpy()))
    values = np.column_stack([tiling.join(part) for part in parts])
    overflows = ~np.isfinite(values).all(1)
    if overflows.any():
        fault = "overflows" if handle.strategy == "family" else "is undefined, or overflows,"
        raise ValidationError(f"the formula {fault} at row {overflows.argmax()} of X")
    return values


def class_positions(margins: Floats, strategy: str) -> Array:
    """Families compare margins and trees probabilities, so the formats break ties differently."""
    if margins.shape[1] > 1:
        ranks = margins if strategy == "family" else np.exp(margins - margins.max(1)[:, None])
        return np.array(ranks.argmax(1))
    if strategy == "family":
        return (margins[:, 0] >= 0).astype(int)
    share = 1 / (1 + np.exp(-margins[:, 0].clip(-MARGIN_LIMIT, MARGIN_LIMIT)))
    return np.array(share > 1 - share, int)


def _as_output(formula: Formula) -> Any:
    return lambda x, constants: formula(x, constants).contiguous()

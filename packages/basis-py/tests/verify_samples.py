"""Formulas for the verifier's tests, and models that predict with them."""

import ast
import struct

import numpy as np
import wlearn
from sym_samples import golden, rewritten
from wlearn.bundle import encode_bundle

TREE_OPS = [
    "const",
    "var",
    "add",
    "sub",
    "mul",
    "div",
    "neg",
    "abs",
    "sqrt",
    "log",
    "exp",
    "sin",
    "cos",
    "tanh",
    "min",
    "max",
    "pow",
]
TREE_BINARY = {"add", "sub", "mul", "div", "min", "max", "pow"}
FAMILY_OPS = ["add", "sub", "mul", "div", "sin", "cos", "tanh", "logabs", "sqrtabs", "expclamp"]
SIGNS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
FEATURES = 3
UNGUARDED = {"kind": "sym.tree.formula@2"}
TREE_FILE, FAMILY_FILE = "tree_regressor", "hierarchical_regressor"


def tree(text):
    """From an expression in x, y and z."""
    nodes = []

    def add(part):
        if isinstance(part, ast.Constant):
            node = {"op": "const", "value": part.value}
        elif isinstance(part, ast.Name):
            node = {"op": "var", "feature": "xyz".index(part.id)}
        elif isinstance(part, ast.Call):
            node = {
                "op": part.func.id,
                **dict(zip(("left", "right"), map(add, part.args), strict=False)),
            }
        elif isinstance(part, ast.UnaryOp):
            node = {"op": "neg", "left": add(part.operand)}
        else:
            node = {"op": SIGNS[type(part.op)], "left": add(part.left), "right": add(part.right)}
        nodes.append(node)
        return len(nodes) - 1

    add(ast.parse(text, mode="eval").body)
    return {"nodes": nodes}


def term(op, a, b=0, p0=1.0, p1=0.0, coefficient=1.0):
    return {"op": op, "featureA": a, "featureB": b, "p0": p0, "p1": p1, "coefficient": coefficient}


def family(*terms, bias=0.0):
    """Sources from FEATURES on are earlier terms."""
    return {
        "kind": "sym.family.formula@3",
        "nFeatures": FEATURES,
        "bias": bias,
        "terms": list(terms),
    }


def random_number(rng):
    scale = rng.choice([1, 1, 1, 1, 1, 10, 1e-7, 1e6])
    return float(np.float32(rng.choice([rng.normal(), rng.integers(-2, 3)]) * scale))


def random_tree(rng):
    nodes = [{"op": "var", "feature": j} for j in range(FEATURES)]
    nodes += [{"op": "const", "value": random_number(rng)} for _ in range(2)]
    for _ in range(rng.integers(1, 9)):
        op = str(rng.choice(TREE_OPS[2:-1] + TREE_OPS[2:6]))
        children = [len(nodes) - 1 if len(nodes) > 5 else 0, int(rng.integers(len(nodes)))]
        if op in TREE_BINARY:
            left, right = map(int, rng.permutation(children))
            nodes.append({"op": op, "left": left, "right": right})
        else:
            nodes.append({"op": op, "left": children[0]})
    return {"nodes": nodes}


def random_unguarded_tree(rng):
    """With a power somewhere: a whole one, a real one, or one that varies."""
    nodes = random_tree(rng)["nodes"]
    count = len(nodes)
    nodes.append({"op": "const", "value": float(rng.choice([-3, -2, -1, 2, 3, 0.75, -1.3]))})
    base, exponent = int(rng.choice([0, 1, count - 1])), int(rng.choice([count, count, count, 2]))
    nodes.append({"op": "pow", "left": base, "right": exponent})
    nodes.append({"op": str(rng.choice(TREE_OPS[2:6])), "left": count + 1, "right": count - 1})
    return {"nodes": nodes} | UNGUARDED


def random_family(rng):
    terms = []
    for index in range(rng.integers(1, 5)):
        op, (a, b) = int(rng.integers(10)), map(int, rng.integers(FEATURES + index, size=2))
        shape = {"b": b} if op < 4 else {"p0": random_number(rng), "p1": random_number(rng)}
        terms.append(term(FAMILY_OPS[op], a, coefficient=random_number(rng), **shape))
    return family(*terms, bias=random_number(rng))


def random_bounds(rng):
    low = rng.choice([0, 1, -1, 0.1, *rng.normal(size=4)], FEATURES) * rng.choice([1, 1, 1, 30])
    return np.c_[low, low + rng.choice([0, 1e-6, 0.3, 1, 1, 2, 4], FEATURES)]


def model_of(formula):
    """A regressor loaded from a payload that holds the formula."""
    if "nodes" in formula:
        bundle, count = golden(TREE_FILE)[0], len(formula["nodes"])
        body = struct.pack("<4i4d", 1, 0, count, count, 0, 0, 0, 0)
        for node in formula["nodes"]:
            indices = (node.get(key, -1) for key in ("left", "right", "feature"))
            body += struct.pack("<4id", TREE_OPS.index(node["op"]), *indices, node.get("value", 0))
        if "kind" not in formula:
            return wlearn.load(rewritten(bundle, lambda payload: payload[:208] + body))
        header = struct.pack("<4s5i", b"SYM3", 1, 0, FEATURES, 0, 1)
        manifest = wlearn.validate_bundle(bundle)[0] | {"typeId": "wlearn.sym.regressor@4"}
        model = {"id": "model", "mediaType": "application/vnd.wlearn.sym.tree"}
        return wlearn.load(encode_bundle(manifest, [model | {"data": header + body[4:]}]))
    values, complexity = [], 1
    for each in formula["terms"]:
        op, p0, p1 = FAMILY_OPS.index(each["op"]), each["p0"], each["p1"]
        values += [each["featureA"], each["featureB"], op, p0, p1, each["coefficient"]]
        complexity += 2 if op < 4 else 3 + (abs(p0 - 1) > 1e-6) + (abs(p1) > 1e-6)
    values += [formula["bias"], 0, 0, complexity, 0, 0]
    body = struct.pack(f"<3IdI{len(values)}d", len(formula["terms"]), 1, 1, 0, 0, *values)
    return wlearn.load(rewritten(golden(FAMILY_FILE)[0], lambda payload: payload[:24] + body))

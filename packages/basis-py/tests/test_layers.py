"""Imports run one way: between the layers, and between any two modules."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import wlearn_basis

ROOT = Path(wlearn_basis.__file__).parent
# A part of the package may import only itself and the parts in earlier rows.
LAYERS = [
    {"errors", "_native"},
    {"_engine"},
    {"_inputs"},
    {"_wlrn"},
    {"_model"},
    {"_basis", "sym"},
    {"dask", "plot", "sklearn", "__init__"},
    {"cli"},
]
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path
    for path in ROOT.rglob("*.py")
}


def imports_of(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from [base] if node.module else (f"{base}.{each.name}" for each in node.names)


def test_each_layer_imports_only_those_below_it():
    height = {part: row for row, parts in enumerate(LAYERS) for part in parts}
    pairs = [(module, target) for module in MODULES for target in imports_of(module)]
    assert pairs
    for module, target in pairs:
        user, used = module.split(".")[1], target.split(".")[1]
        assert user == used or height[used] < height[user], f"{module} imports {target}"


def test_no_modules_import_each_other():
    order = graphlib.TopologicalSorter({module: set(imports_of(module)) for module in MODULES})
    assert set(order.static_order()) >= set(MODULES)

"""Each folder of the engine includes only from the layers that docs/architecture.md puts below."""

import graphlib
import re

from repository import ROOT

SOURCES = ROOT / "packages/basis-c/src"


def documented_layers():
    """From the page's table: each folder, and those that it stands on."""
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([\w/]+)/` \|([^|]*)\|", page, flags=re.MULTILINE)
    return {folder: set(re.findall(r"`([\w/]+)/`", below)) for folder, below in rows}


def test_includes_go_one_way():
    layers, reachable = documented_layers(), {}
    for folder in graphlib.TopologicalSorter(layers).static_order():  # raises on a cycle
        reachable[folder] = {folder}.union(*(reachable[below] for below in layers[folder]))

    def folder_of(path):
        return path.parent.relative_to(SOURCES).as_posix().removesuffix("/isa")

    includes = [
        (path, SOURCES / name)
        for path in SOURCES.rglob("*.[ch]")
        for name in re.findall(r'#include "(\w+/.+)"', path.read_text(encoding="utf-8"))
    ]
    assert {folder_of(path) for path, _ in includes} == set(layers)
    assert [(p, to) for p, to in includes if folder_of(to) not in reachable[folder_of(p)]] == []

"""What tests read from the checkout: its pages, their examples, and the engine's interface."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def python_blocks(page):
    """Each ```python block, padded with newlines so that tracebacks give the page's own lines."""
    text = page.read_text(encoding="utf-8")
    fences = re.finditer(r"^( *)```python\n(.*?)^\1```$", text, flags=re.DOTALL | re.MULTILINE)
    return [
        "\n" * text.count("\n", 0, fence.start(2)) + re.sub(f"(?m)^{fence[1]}", "", fence[2])
        for fence in fences
    ]


def declared_functions():
    paths = ROOT.glob("packages/basis-c/include/*.h")
    header = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    return set(re.findall(r"^BASIS_API [^(]*\b(basis_\w+)\(", header, flags=re.MULTILINE))

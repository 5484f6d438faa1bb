"""Runs the Python of some guides, and renews the output and the pictures that they show.

python tools/manual/update_outputs.py docs/pricing.md docs/text.md

What a block prints goes into the text block that follows it, if there is one. The pictures that a
page saves, and links to, go beside it.
"""

import contextlib
import io
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

BLOCK = re.compile(r"(```python\n(.*?)```\n)(\n```text\n.*?```\n)?", re.DOTALL)


def update(page: Path) -> None:
    names: dict[str, Any] = {}

    def run(block: re.Match[str]) -> str:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(block[2], names)
        return block[1] + (f"\n```text\n{printed.getvalue()}```\n" if block[3] else "")

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        text = BLOCK.sub(run, page.read_text(encoding="utf-8"))
        os.chdir(page.parent)
        for picture in Path(folder).glob("*.png"):
            if f"]({picture.name})" in text:
                shutil.copy(picture, page.parent)
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]]:
        update(page)

"""What the command says, in a form that a terminal cannot take for its own control codes."""

import sys
from collections.abc import Iterable
from typing import TextIO


def printable(text: object) -> str:
    """On one line, since names and labels may hold anything."""
    return "".join(char if char.isprintable() else " " for char in str(text))


def show(lines: Iterable[str], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    for line in lines:
        encoded = printable(line).encode(stream.encoding, "backslashreplace")
        print(encoded.decode(stream.encoding), file=stream)


def tell(line: str) -> None:
    """Remarks go to standard error, so that a pipe carries only results."""
    show([line], sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

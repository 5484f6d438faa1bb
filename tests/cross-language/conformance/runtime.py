"""An implementation under test: a process that answers a line of JSON with a line of JSON."""

import base64
import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, cast

FOLDER = Path(__file__).parents[1] / "runtimes"
COMMANDS = {
    "python": [sys.executable, str(FOLDER / "adapter.py")],
    "node": ["node", str(FOLDER / "node.mjs")],
    "chromium": ["node", str(FOLDER / "chromium.mjs")],
}
REFERENCE = "python"
# Far apart, so that any use of the machine's zone shows as a difference.
ZONES = {"python": "Asia/Kathmandu", "node": "America/St_Johns", "chromium": "Pacific/Kiritimati"}


@dataclass(frozen=True)
class Reply:
    """A model's file and what was seen of it, or else the code and message of a refusal."""

    bundle: bytes = field(default=b"", repr=False)
    seen: dict[str, Any] = field(default_factory=dict, repr=False)
    code: str | None = None
    message: str | None = None

    def accepted(self) -> "Reply":
        assert self.code is None, f"{self.code}: {self.message}"
        return self


class Runtime:
    def __init__(self, name: str, tamper: Callable[[bytes], bytes] | None = None) -> None:
        self.name = name
        self._tamper = tamper
        self._replies: dict[str, Reply] = {}
        self._process = subprocess.Popen(
            COMMANDS[name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"TZ": ZONES[name]},
        )
        self.greeting: dict[str, str] = json.loads(self._process_output() or "{}")

    def fit(self, training: dict[str, Any], observe: dict[str, Any] | None = None) -> Reply:
        return self._ask({"fit": training}, observe)

    def load(self, bundle: bytes, observe: dict[str, Any] | None = None) -> Reply:
        return self._ask({"load": base64.b64encode(bundle).decode()}, observe)

    def resume(
        self,
        bundle: bytes,
        batches: list[dict[str, Any]],
        observe: dict[str, Any] | None = None,
        drop_state: bool = False,
    ) -> Reply:
        encoded = base64.b64encode(bundle).decode()
        return self._ask({"load": encoded, "batches": batches, "drop_state": drop_state}, observe)

    def verify(self, formula: dict[str, Any], options: dict[str, Any]) -> Reply:
        return self._ask({"verify": [formula, options]}, None)

    def inspect_target(self, y: list[Any]) -> Reply:
        return self._ask({"target": y}, None)

    def close(self) -> None:
        self._process.communicate()

    def _ask(self, request: dict[str, Any], observe: dict[str, Any] | None) -> Reply:
        line = json.dumps(request | ({"observe": observe} if observe else {}))
        if line not in self._replies:  # several checks read each reply
            self._replies[line] = self._exchange(line)
        return self._replies[line]

    def _exchange(self, line: str) -> Reply:
        assert self._process.poll() is None, f"the {self.name} runtime has stopped"
        print(line, file=self._process.stdin, flush=True)
        reply = json.loads(self._process_output())
        if "bundle" in reply:
            bundle = base64.b64decode(reply["bundle"])
            reply["bundle"] = self._tamper(bundle) if self._tamper else bundle
        return Reply(**reply)

    def _process_output(self) -> str:
        return cast(IO[str], self._process.stdout).readline()

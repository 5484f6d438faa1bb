"""Time contenders in turns, each in its own process, so that all meet the same machine.

A worker, in any language, gets one JSON argument: {task, data, settings, calls}, where data is a
folder of .npy files. It prepares, runs once and prints a line of JSON: {seconds, extra_bytes,
answers}. Then for each line on its input it runs again and prints {seconds}. It prints only once
its threads are idle.
"""

import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, cast

from problems import Problem

WORKER = str(Path(__file__).with_name("worker.py"))
NODE_WORKER = str(Path(__file__).with_name("worker.mjs"))


@dataclass(frozen=True)
class Contender:
    name: str
    task: str  # "module.function" in contenders/
    problem: Problem
    settings: dict[str, Any]
    calls: int = 1  # per timing, for work too brief to time singly
    operations: float | None = None  # per call, where rates are compared rather than times
    command: tuple[str, ...] = (sys.executable, WORKER)


@dataclass
class Outcome:
    seconds: list[float] = field(default_factory=list)
    extra_bytes: int = 0
    answers: list[float] = field(default_factory=list)
    error: str | None = None


def wants_another_turn(contender: Contender, outcome: Outcome, patience: float) -> bool:
    """Three timings if `patience` seconds allow, and up to nine of work that is quick."""
    count, spent = len(outcome.seconds), sum(outcome.seconds) * contender.calls
    return not outcome.error and count < 9 and spent < (patience if count < 3 else patience / 5)


class Worker:
    """A contender's process. Construction waits for its first timing."""

    def __init__(self, contender: Contender, data: Path, env: dict[str, str], stack: ExitStack):
        self.contender = contender
        self.outcome = Outcome()
        job = {name: getattr(contender, name) for name in ("task", "settings", "calls")}
        self._log = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115
        process = subprocess.Popen(
            [*contender.command, json.dumps(job | {"data": str(data)})],
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        self._process = stack.enter_context(process)
        first = self._receive()
        if not self.outcome.error:
            self.outcome.extra_bytes, self.outcome.answers = first["extra_bytes"], first["answers"]

    def take_turn(self) -> None:
        print(file=self._process.stdin, flush=True)
        self._receive()

    def _receive(self) -> Any:
        line = cast(IO[str], self._process.stdout).readline()
        if not line:
            status = self._process.wait()
            self._log.seek(0)
            self.outcome.error = " ".join([f"exit {status}:", *self._log.readlines()[-1:]]).strip()
            return None
        reply = json.loads(line)
        self.outcome.seconds.append(reply["seconds"])
        return reply


def race(contenders: list[Contender], env: dict[str, str], patience: float) -> list[Outcome]:
    with ExitStack() as stack:
        folders = {}
        for problem in {contender.problem for contender in contenders}:
            folders[problem] = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            problem.make().save(folders[problem])
        workers = [Worker(each, folders[each.problem], env, stack) for each in contenders]
        while waiting := [
            w for w in workers if wants_another_turn(w.contender, w.outcome, patience)
        ]:
            for worker in waiting:
                worker.take_turn()
        return [worker.outcome for worker in workers]

"""One contender in a process of its own. race.py describes what it reads and prints."""

import importlib
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from contenders import Task
from memory import PeakMemory
from problems import Data
from timing import timed, wait_until_idle


def serve(job: dict[str, Any], replies: TextIO) -> None:
    module, function = job["task"].split(".")
    prepare = getattr(importlib.import_module(f"contenders.{module}"), function)
    task: Task = prepare(Data.load(Path(job["data"])), job["settings"])

    def reply(message: dict[str, Any]) -> None:
        wait_until_idle()
        print(json.dumps(message), file=replies, flush=True)

    memory = PeakMemory()
    seconds, result = timed(task.run, job["calls"])
    extra_bytes = memory.extra_bytes()
    answers = np.ravel(task.answers(result)).tolist()
    del result
    reply({"seconds": seconds, "extra_bytes": extra_bytes, "answers": answers})
    for _ in sys.stdin:
        reply({"seconds": timed(task.run, job["calls"])[0]})


if __name__ == "__main__":
    stdout = sys.stdout
    with redirect_stdout(sys.stderr):  # some peers print as they work
        serve(json.loads(sys.argv[1]), stdout)

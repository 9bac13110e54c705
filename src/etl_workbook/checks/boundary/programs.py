"""Run a program in the answer's process, whose limits then cover it."""

import codecs
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def run_program(command: Sequence[str], folder: str, changes: Mapping[str, str | None]) -> tuple[int, str, str]:
    # Without the lesson's own settings, so that the program cannot reach the learner's tables by accident.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("POSTGRES_")}
    wanted = {**inherited, "PYTHONUTF8": "1", **changes}
    environment = {name: value for name, value in wanted.items() if value is not None}
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as child, ThreadPoolExecutor() as pool:
        out, errors = pool.map(_pass_on, [child.stdout, child.stderr])
    return child.returncode, out, errors


def _pass_on(pipe: Any) -> str:
    pieces = []
    for piece in codecs.iterdecode(iter(pipe.read1, b""), "utf-8", "replace"):
        sys.stdout.write(piece)
        pieces.append(piece)
    return "".join(pieces).replace("\r\n", "\n")

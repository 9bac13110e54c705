"""What runs in the lesson's kernel: try many answers, each in the state that the one before it found."""

import _thread
import contextlib
import io
import json
import logging
import re
import shutil
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import psutil
from IPython.core.interactiveshell import InteractiveShell

from etl_workbook import processes
from etl_workbook.course.lesson import Lesson
from etl_workbook.errors import WorkbookError
from etl_workbook.publishing.mutants.cache import Cache
from etl_workbook.publishing.mutants.watching import Seen, watch
from etl_workbook.variables import with_variables

SEEDS = (0, 1)  # the one that learners get, and another on which a diagnosis must hold too
SECONDS_TO_DEFINE = 60


def try_batch(lesson: Lesson, text: str) -> None:
    """Results are kept only if a right answer still passes after them, which shows that nothing was left broken."""
    batch = json.loads(text)
    bench, cache = Bench(lesson, batch["exercise"], batch["right"]), Cache(Path(batch["cache"]))
    told = {seen.verdict for key in batch["sampled"] for seen in cache.get(key)}
    codes = {key: code for key, code, only_if_told in batch["codes"] if not only_if_told or only_if_told in told}
    if not codes:
        return
    with bench.undone_afterwards():
        for code in batch["setup"]:
            bench.define(code)
        results = {key: bench.try_answer(code) for key, code in codes.items()}
        control = bench.once(bench.right, SEEDS[0])
    if control.verdict != "right":
        problem = f"A right answer to {bench.name} does not pass. Run `workbook verify` without `--mutants`."
        raise WorkbookError(f"{problem}\n{control.summary}\n{control.details}")
    cache.add(results)


class Bench:
    def __init__(self, lesson: Lesson, name: str, right: str) -> None:
        self.lesson, self.name, self.right = lesson, name, right
        self.shell = InteractiveShell.instance()
        self.usual: tuple[float, float] | None = None  # a right answer's seconds: by the clock, and of work

    def try_answer(self, code: str) -> list[Seen]:
        first = self.briefly(code, SEEDS[0])
        return [first, *(self.briefly(code, seed) for seed in SEEDS[1:] if first.steps)]

    def briefly(self, code: str, seed: int) -> Seen:
        """A loop is stopped early, but that counts only if it had done far more work than a right answer needs.

        Work is the processor's time, which a busy machine does not add to.
        """
        if not re.search(r"^\s*(while|for .* in (range|.*count))\b", code, re.MULTILINE):
            return self.patiently(code, seed)
        self.usual = self.usual or self.timed(self.right, seed)[1:]
        limit = 1 + 2 * self.usual[0]
        seen, seconds, work = self.timed(code, seed, limit)
        is_certain = seen.verdict == "right" or seconds < limit or work > 0.1 + 3 * self.usual[1]
        return seen if is_certain else self.patiently(code, seed)

    def patiently(self, code: str, seed: int) -> Seen:
        """With the check's own limit. If that ends it, and a right answer is slow now too, it has a second chance."""
        seen, limit = self.once(code, seed), self.lesson.exercises[self.name].seconds
        was_stopped = f"after {limit:g} seconds" in seen.details
        return self.once(code, seed) if was_stopped and self.timed(self.right, seed)[1] > limit / 3 else seen

    def timed(self, code: str, seed: int, limit: float | None = None) -> tuple[Seen, float, float]:
        started, worked = time.monotonic(), _work_so_far()
        return self.once(code, seed, limit), time.monotonic() - started, _work_so_far() - worked

    def once(self, code: str, seed: int, limit: float | None = None) -> Seen:
        with self.undone_afterwards():
            self.shell.user_ns.pop(self.name, None)
            self.define(code)
            return watch(self.lesson, self.shell.user_ns, self.name, seed, limit)

    def define(self, code: str) -> None:
        """Run a cell. After an error a learner can still run the check, so we do too."""
        code = re.sub(r"\A%%sql .*", r"\g<0> --no-run", code)  # the lesson's own tables stay as they are
        python = self.shell.transform_cell(code)
        alarm = threading.Timer(SECONDS_TO_DEFINE, _thread.interrupt_main)
        alarm.start()
        with contextlib.suppress(BaseException):
            exec(compile(python, self.shell.compile.cache(python, raw_code=code), "exec"), self.shell.user_ns)
        alarm.cancel()
        # Python takes a file of the same size, written in the same second, for the one that it has compiled.
        shutil.rmtree(self.lesson.folder / "__pycache__", ignore_errors=True)

    @contextlib.contextmanager
    def undone_afterwards(self) -> Iterator[None]:
        names, log = dict(self.shell.user_ns), logging.getLogger()
        with (
            with_variables({}),
            mock.patch.multiple(log, handlers=list(log.handlers), level=log.level),
            contextlib.chdir(self.lesson.folder),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            try:
                yield
            finally:
                for name in self.shell.user_ns.keys() - names.keys():
                    del self.shell.user_ns[name]
                self.shell.user_ns.update(names)


def _work_so_far() -> float:
    seconds = 0.0
    for process in {psutil.Process(), *processes.descendants(psutil.Process())}:
        with contextlib.suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])  # its own, and that of its children that have ended
    return seconds

"""Mark one submission: run its cells, then our checks. If the kernel is lost, start again without the cause."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import Any

from etl_workbook.checks.calling import without_run_details
from etl_workbook.checks.checker import Result
from etl_workbook.course.catalog import Entry
from etl_workbook.course.judging import graded_exercises
from etl_workbook.grading.cells import Cell
from etl_workbook.grading.kernel import START_SECONDS, GraderFailed, Kernel, KernelLost, fresh_kernel
from etl_workbook.grading.sandbox import Sandboxes
from etl_workbook.grading.submissions import Submission

LONGEST_TEXT = 6000
MISSING_NAME = re.compile(r"raised NameError: name '(\w+)' is not defined")


@dataclass(frozen=True)
class Settings:
    seed: int
    cell_seconds: float
    total_seconds: float
    memory_mb: int
    at_once: int


@dataclass
class Grade:
    submission: Submission
    parameters: dict[str, str] = field(default_factory=dict)  # those that the teacher set
    results: dict[str, Result] = field(default_factory=dict)
    faults: dict[Cell, str] = field(default_factory=dict)  # what went wrong in which cell
    notes: list[str] = field(default_factory=list)  # what the teacher should know
    status: str = "graded"

    @property
    def max_score(self) -> int | None:
        return len(self.submission.entry.exercises) if self.submission.entry else None

    @property
    def score(self) -> int | None:
        """None, never 0, for work that was not looked at."""
        return sum(result.verdict == "right" for result in self.results.values()) if self.results else None


class Marking:
    def __init__(self, grade: Grade, entry: Entry, cells: list[Cell], values: dict[str, Any], settings: Settings):
        self.grade, self.entry, self.cells, self.values, self.settings = grade, entry, cells, values, settings
        self.exercises = graded_exercises(entry)
        self._fatal: set[Cell] = set()
        self._password = ""

    async def run(self, sandboxes: Sandboxes) -> None:
        try:
            async with asyncio.timeout(self.settings.total_seconds):
                while len(self.grade.results) < len(self.exercises):
                    await self._in_a_fresh_kernel(sandboxes)
        except TimeoutError:
            self._give_up(f"it took more than {self.settings.total_seconds:g} seconds in all")
        except Exception as error:  # whatever happened here, the rest of the class is still graded
            self._give_up(f"the grader failed ({self._tidy(str(error) or type(error).__name__)})")

    def _give_up(self, reason: str) -> None:
        self.grade.status = f"{'incomplete' if self.grade.results else 'not graded'}: {reason}"

    async def _in_a_fresh_kernel(self, sandboxes: Sandboxes) -> None:
        # Airflow is several large processes.
        memory_mb = self.settings.memory_mb * (2 if "airflow" in self.entry.needs else 1)
        with sandboxes.new() as sandbox:
            self._password = sandbox.password
            async with fresh_kernel(sandbox, memory_mb) as kernel:
                try:
                    await kernel.ask("start", self.entry.slug, self.values)
                except KernelLost as lost:
                    raise GraderFailed(f"the lesson's set-up {lost}") from None
                if await self._run_cells(kernel):
                    await self._run_checks(kernel)

    async def _run_cells(self, kernel: Kernel) -> bool:
        """False if the kernel was lost. A cell that lacks a name runs again as soon as another defines it."""
        to_run = [position for position, cell in enumerate(self.cells) if cell not in self._fatal]
        waiting: dict[int, str] = {}
        while to_run:
            position = to_run.pop(0)
            cell = self.cells[position]
            # The lesson's own cells do end, however busy this machine is.
            seconds = max(self.settings.cell_seconds, START_SECONDS if cell.is_ours else 0)
            try:
                fault = await kernel.run_cell(cell.source, seconds)
                defined = await kernel.ask("after_cell", position, cell.sets_parameters, seconds=max(seconds, 30))
            except (KernelLost, GraderFailed) as lost:
                self._fatal.add(cell)
                self.grade.faults[cell] = self._tidy(str(lost) if isinstance(lost, KernelLost) else "broke the kernel")
                return False
            ready = sorted(earlier for earlier, name in waiting.items() if name in defined)
            to_run = sorted([*ready, *to_run])
            waiting = {earlier: name for earlier, name in waiting.items() if earlier not in ready}
            if missing := MISSING_NAME.match(fault):
                waiting[position] = missing[1]
            self.grade.faults.pop(cell, None)
            if fault:
                self.grade.faults[cell] = self._tidy(fault)
        return True

    async def _run_checks(self, kernel: Kernel) -> None:
        """Until they are done, or an answer leaves the kernel unfit for the next."""
        for name, exercise in self.exercises.items():
            if name in self.grade.results:
                continue
            try:
                # Each call of an answer has its own limit. This one is for code that cannot be stopped.
                reply = await kernel.ask("check", name, self.settings.seed, seconds=60 + 10 * exercise.seconds)
            except KernelLost as lost:
                self.grade.results[name] = Result("not yet", f"During its check, your code {lost}.")
                return
            except GraderFailed as error:
                self.grade.results[name] = Result("not yet", "The check could not be run.", self._tidy(str(error)))
                self._give_up(f"the check of {name} could not be run")
                return
            self.grade.results[name] = self._explained(name, Result(**reply["result"]))
            if reply["left_running"]:
                return

    def _explained(self, name: str, result: Result) -> Result:
        if result.verdict != "not tried":
            return Result(result.verdict, self._tidy(result.summary), self._tidy(result.details), result.mistake)
        for cell in reversed(self.cells):
            if cell.answers(name) and cell in self.grade.faults:
                return Result("not yet", f"Its cell {self.grade.faults[cell]}")
        return Result("not tried", "The notebook holds no answer to this exercise.")

    def _tidy(self, text: str) -> str:
        """Without the role's password, and without the names that differ when a mark is replayed."""
        text = text.replace(self._password or "***", "***")[:LONGEST_TEXT]
        return without_run_details(re.sub(r"(student|scratch)_[0-9a-f]{12}", r"\1", text))

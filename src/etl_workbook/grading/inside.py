"""The grader's half inside a submission's kernel. The other half, in `kernel`, calls these functions."""

import dataclasses
import os
import sys
import threading
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from matplotlib import pyplot
from matplotlib.figure import Figure

from etl_workbook.course import catalog, lesson_code
from etl_workbook.course import lesson as lesson_module
from etl_workbook.course.judging import judge


class QuietLesson(lesson_module.Lesson):
    """Nobody reads this notebook's outputs, so its own checks and figures are passed over."""

    def check(self, name: str) -> None:
        pass

    def show(self, figure: Figure, alt: str) -> None:
        pyplot.close(figure)


class Grader:
    def start(self, slug: str, parameters: dict[str, Any]) -> None:
        shell: Any = InteractiveShell.instance()
        self.namespace = shell.user_ns
        entry = catalog.current().find(slug)
        self.lesson = QuietLesson(entry, lesson_code.parameters_of(entry).read(parameters), shell)
        self.namespace["lesson"] = self._use_teachers_settings()
        # The notebook's own set-up cell now gets this lesson, wherever it stands and whatever it asks for.
        vars(lesson_module)["start_lesson"] = lambda which: self._use_teachers_settings()
        shell.ask_exit = lambda: None  # exit() ends a kernel a moment later, during some innocent cell
        # A kernel would gather a loop's printing in memory, faster than it can be sent.
        sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
        self._before = dict(self.namespace)
        self._defined_at: dict[str, int] = {}

    def _use_teachers_settings(self) -> QuietLesson:
        self.namespace.update(self.lesson.parameters)
        return self.lesson

    def after_cell(self, position: int, sets_parameters: bool) -> list[str]:
        """The names that the cell defined. One that is run again, late, leaves the definitions below it standing."""
        if sets_parameters:
            self._use_teachers_settings()
        now, before = dict(self.namespace), self._before
        changed = [name for name, value in now.items() if name not in before or before[name] is not value]
        for name in changed:
            if name in before and self._defined_at.get(name, 0) > position:
                self.namespace[name] = before[name]
            else:
                self._defined_at[name] = position
        self._before = dict(self.namespace)
        return changed

    def check(self, name: str, seed: int) -> dict[str, Any]:
        threads = set(threading.enumerate())
        result, _ = judge(self.lesson, self.namespace, name, seed)
        left_running = any(thread.name == "answer" for thread in set(threading.enumerate()) - threads)
        return {"result": dataclasses.asdict(result), "left_running": left_running}


grader = Grader()

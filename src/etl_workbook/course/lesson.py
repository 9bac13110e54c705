"""The `lesson` object that every notebook starts with."""

import ast
import atexit
import contextlib
import os
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import sqlalchemy
from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import InteractiveShell

from etl_workbook import paths, postgres
from etl_workbook.course import catalog, progress, showing, sources
from etl_workbook.course.recovery import surviving_restarts
from etl_workbook.course.workspace import kept_name, workspace
from etl_workbook.errors import WorkbookError
from etl_workbook.exercises.calling import describe_error
from etl_workbook.exercises.checker import Result, run_check
from etl_workbook.exercises.exercise import Exercise, checks_of, exercises_of
from etl_workbook.exercises.parameters import LessonParameters
from etl_workbook.exercises.trial import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# What the running lesson has started. It ends with the kernel, or when the set-up cell is run again.
_started = contextlib.ExitStack()
atexit.register(_started.close)


def start_lesson(which: str) -> "Lesson":
    """Check the notebook's parameters, then start its practice API, database and folder."""
    shell = get_ipython()
    if shell is None:
        raise WorkbookError("A lesson runs in a notebook. Open it with `workbook lab`, or run it with `workbook run`.")
    _started.close()
    entry = catalog.find(which)
    model: type[LessonParameters] = checks_of(entry.slug).Parameters
    names = [*model.model_fields, *_injected_names(shell)]
    parameters = model.read({name: shell.user_ns[name] for name in names if name in shell.user_ns})
    shell.user_ns.update(parameters)  # papermill's "false" is now False
    if obstacle := model.obstacle():
        raise WorkbookError(obstacle)
    return Lesson(entry, parameters, shell)


def _injected_names(shell: InteractiveShell) -> list[str]:
    """The names that papermill set, in the cell that it adds after `parameters`."""
    cells = [cell for cell in shell.user_ns["In"] if cell.startswith("# Parameters\n")]
    nodes = ast.walk(ast.parse(cells[-1] if cells else ""))
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


class Lesson:
    def __init__(self, entry: catalog.Entry, parameters: LessonParameters, shell: InteractiveShell) -> None:
        self.entry, self.parameters = entry, parameters
        self.exercises = exercises_of(entry.slug)
        self.results: dict[str, Result] = {}
        self.given: tuple[Any, ...] = ()  # what the latest failing check called the answer with
        self._namespace = shell.user_ns
        self._hints_shown: Counter[str] = Counter()
        if parameters.source != "practice":
            for service in parameters.services:
                sources.require_answer(parameters.source, service)
        self.server_url = postgres.default_url()
        kept = kept_name(entry, parameters.database, parameters.source)
        self.database_url, self.folder = _started.enter_context(workspace(self.server_url, kept, parameters.source))
        self.engine = sqlalchemy.create_engine(postgres.sqlalchemy_url(self.database_url))
        self.api = _started.enter_context(parameters.practice_api())
        self._trial = _started.enter_context(contextlib.ExitStack())
        _started.callback(self.engine.dispose)
        _started.enter_context(surviving_restarts(shell, self.server_url))
        os.environ["WORKBOOK_HOME"] = str(paths.home())  # a relative one would change its meaning on the next line
        _started.enter_context(contextlib.chdir(self.folder))
        os.environ.update(postgres.settings(self.database_url))
        os.environ["PATH"] = paths.search_path()  # for `!python` in a cell
        showing.use_figure_style()
        data = {"practice": "the practice API, on this computer", "live": "the live API"}
        print(f"{entry.label} is ready.")
        print(f"Data: {data.get(parameters.source, 'the server that `source` names')}.")
        print(f"Database: {kept or 'a throwaway one'}.")

    def __repr__(self) -> str:
        return f"<{self.entry.title}>"

    def url(self, service: str) -> str:
        """The service's address, at whichever source the notebook's parameters chose."""
        source = self.parameters.source
        return self.api.url(service) if source == "practice" else sources.outside_url(source, service)

    def check(self, name: str) -> None:
        """Try your answer to this exercise on inputs that the lesson has not shown."""
        exercise = self._exercise(name)
        self._trial.close()
        trial = self._trial.enter_context(self.new_trial(exercise.name))
        result = self.results[exercise.name] = run_check(trial, self._namespace, self.folder)
        footer = ""
        if result.verdict == "not yet":
            self.given = trial.given or ()
            if trial.given is not None and trial.called is self._namespace.get(exercise.name):
                footer = f"To repeat the call, run `{exercise.name}(*lesson.given)`. "
            footer += f'For a hint, run `lesson.hint("{exercise.name}")`.'
        else:
            self._trial.close()
        if self.parameters.database and result.verdict != "not tried":
            progress.record(self.entry, exercise.name, result.verdict)
        text = result.summary or f"`{exercise.name}` passes its check."
        showing.show_note(result.verdict, f"{result.verdict.capitalize()}.", text, result.details, footer)
        if self.parameters.strict and result.verdict != "right":
            raise WorkbookError(f"The exercise {exercise.name} is {result.verdict}, and `strict` is on. {text}")

    def is_right(self, name: str) -> bool:
        """Whether this exercise passed its latest check."""
        result = self.results.get(self._exercise(name).name)
        return result is not None and result.verdict == "right"

    def new_trial(self, name: str, seed: int = 0) -> Trial:
        return Trial(self.exercises[name], self.server_url, seed, variant=getattr(self.parameters, "seed", 0))

    def hint(self, name: str) -> None:
        """Show one more hint each time that you run it."""
        exercise = self._exercise(name)
        self._hints_shown[exercise.name] += 1
        shown = exercise.hints[: self._hints_shown[exercise.name]]
        for number, hint in enumerate(shown, start=1):
            footer = "Run this again for the next hint." if number == len(shown) else ""
            if number == len(exercise.hints):
                footer = f'That is the last one. `lesson.solution("{exercise.name}")` shows an answer.'
            showing.show_note("hint", f"Hint {number} of {len(exercise.hints)}.", hint, footer=footer)

    def solution(self, name: str) -> None:
        """Show one correct answer to this exercise."""
        from etl_workbook.course.solutions import solution_of  # jupytext is slow to import, and rarely needed

        code = solution_of(self.entry, self._exercise(name).name)
        if code is None:
            showing.show_note("solution", "Solutions are turned off", "in this copy. Hints still work.")
        else:
            showing.show_note("solution", "One solution.", "Read it, hide it, then write your own from memory.", code)

    def show(self, figure: "Figure", alt: str) -> None:
        """Show a figure, with a description for those who cannot see it."""
        from matplotlib import pyplot

        showing.show_figure(figure, alt)
        pyplot.close(figure)

    @contextlib.contextmanager
    def expect_error(self) -> Iterator[None]:
        """Run code that is meant to fail: show its error, and let the notebook carry on."""
        try:
            yield
        except Exception as error:
            details = describe_error(error).replace(f"{self.folder}{os.sep}", "")
            showing.show_note("error", "This failed, as it was meant to.", details=details)
        else:
            showing.show_note("hint", "No error this time.")

    def _exercise(self, name: Any) -> Exercise:
        name = getattr(name, "__name__", name)  # the function itself will do as well as its name
        if not isinstance(name, str) or name not in self.exercises:
            known = ", ".join(f'"{known}"' for known in self.exercises)
            raise WorkbookError(f"Name an exercise of this lesson, in quotes: {known}.")
        return self.exercises[name]

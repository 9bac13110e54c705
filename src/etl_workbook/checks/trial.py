"""One run of one check: its scratch server, database and folder, and the ways it can say "not yet"."""

import contextlib
import copy
import functools
import itertools
import logging
import operator
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd
import sqlalchemy

from etl_workbook import postgres
from etl_workbook.checks.asserts import expected_by
from etl_workbook.checks.boundary.asking import AnswerProcess, Stopped
from etl_workbook.checks.boundary.programs import run_program
from etl_workbook.checks.boundary.proxies import AnswersError, argument_names
from etl_workbook.checks.calling import Outcome, describe_error
from etl_workbook.checks.comparing import difference, show
from etl_workbook.checks.evidence import describe_printed, describe_requests
from etl_workbook.checks.task import Task
from etl_workbook.errors import WorkbookError
from etl_workbook.practice_api import PracticeApi, Request
from etl_workbook.scheduler.runner import Runner, runner

# The mistake behind each error, which is known by its type or by words in its message. The first match wins.
Causes = Mapping[Any, str]


class NotYet(Exception):
    def __init__(self, summary: str, details: str = "", mistake: str | None = None) -> None:
        super().__init__(summary)
        self.summary, self.details, self.mistake = summary, details, mistake


class Trial(contextlib.ExitStack):
    """Handed to a check. What it starts lasts until it is closed, so that a learner can retry a failing call."""

    process: AnswerProcess  # where the answer is, while its check runs

    def __init__(self, exercise: Task, server_url: str, seed: int = 0, variant: int = 0) -> None:
        super().__init__()
        self.exercise = exercise
        self.seed = seed
        self.variant = variant  # the lesson's `seed` parameter: which form of the task this learner was set
        self.random = random.Random(f"{exercise.name} {seed}")
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        self.situation = ""  # a sentence on what the check has arranged, shown if the answer fails
        self.given: tuple[Any, ...] | None = None  # the arguments of the latest call, as they were before it
        self.called: Callable[..., Any] | None = None
        self.crash: Exception | None = None  # in the check's own code, which its author should hear of
        self.can_repeat = False  # whether the latest call was of the answer itself, with `given`
        self.airflow: Runner = runner
        # Calls a function of the check's in the notebook's own process, where what it starts outlasts the check.
        self.in_notebook: Callable[..., Any] = operator.call
        self.server_url = server_url
        self._call_text = ""
        self._outcome = Outcome()
        self._faults: list[Any] = []
        self._requests_before = 0

    @cached_property
    def api(self) -> PracticeApi:
        # Never the lessons' own seed, 0: a check uses data that the lesson did not show.
        return self.enter_context(PracticeApi(seed=self.seed + 1))

    @cached_property
    def database_url(self) -> str:
        url = self.enter_context(postgres.scratch_database(self.server_url))
        with postgres.connect(self.server_url) as cursor:
            name, limit = postgres.settings(url)["POSTGRES_DB"], round(self.exercise.seconds * 1000)
            cursor.execute(f"ALTER DATABASE {name} SET statement_timeout = {limit}")
        return url

    @cached_property
    def engine(self) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(postgres.sqlalchemy_url(self.database_url))
        self.callback(engine.dispose)
        return engine

    def sql(self, statement: str, **values: Any) -> pd.DataFrame:
        """Run the check's own SQL in the scratch database, and commit. Values keep their Python types."""
        return _run_sql(self.engine, statement, values)

    def run_sql(self, statement: str) -> pd.DataFrame:
        """As `sql`, for SQL that the learner wrote: it runs where their code does, within the same limits."""
        return self.inside(_run_sql)(self.engine, statement.replace(":", r"\:"), {})  # no `:word` is a parameter

    def inside(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The check's own function, made to run in the answer's process. The answer can see all that it uses."""
        return functools.partial(self.process.apply, function)

    def attempt(
        self, function: Callable[..., Any], *arguments: Any, if_stuck: str | None = None, skip_sleeps: bool = False
    ) -> Outcome:
        """Call the learner's code, which may raise. `if_stuck` names the mistake behind a time-out."""
        self.called, self.given = function, tuple(_copy(argument) for argument in arguments)
        labels = itertools.chain((f"{name} = " for name in argument_names(function)), itertools.repeat(""))
        self._call_text = "\n".join(
            f"Given: {label}{show(one)}" for label, one in zip(labels, self.given, strict=False)
        )
        return self._watch(lambda: function(*arguments), if_stuck, skip_sleeps)

    def _watch(self, work: Callable[[], Any], if_stuck: str | None = None, skip_sleeps: bool = False) -> Outcome:
        self._remember_server()
        outcome = self._outcome = Outcome()
        with self.process.one_call(skip_sleeps) as call:
            try:
                outcome.value = work()
            except Stopped as stop:
                outcome.printed = "".join(call.printed)
                self.fail_stopped(stop, if_stuck)
            except AnswersError as error:
                outcome.error = error
            except (NotYet, WorkbookError):
                raise
            except Exception as error:  # in a function of the check's own that uses the answer
                outcome.error = error
        outcome.printed, outcome.logged, outcome.slept = "".join(call.printed), call.logged, call.slept
        return outcome

    def call(self, function: Callable[..., Any], *arguments: Any, if_raises: Causes | None = None) -> Any:
        """Call the learner's code, which should not raise. `if_raises` names the mistake behind each kind of error."""
        outcome = self.attempt(function, *arguments)
        self.require_no_error(outcome, if_raises)
        return outcome.value

    def require_no_error(self, outcome: Outcome, if_raises: Causes | None = None) -> None:
        if outcome.error:
            self.name_cause(outcome.error, if_raises)
            self.fail("Your code raised an error.")

    def name_cause(self, error: BaseException | None, causes: Causes | None, details: str = "") -> None:
        """Say "not yet" if the error is one of these, and otherwise leave it to the caller."""
        for cause, mistake in (causes or {}).items():
            if error and (cause in str(error) if isinstance(cause, str) else isinstance(error, cause)):
                self.mistake(mistake, details)

    def run_script(
        self, script: Path, *arguments: str, env: Mapping[str, str] | None = None, shown_as: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """Run a file in the scratch folder. If the check then fails, it shows the output, under `shown_as` if given."""
        shown = " ".join(["python", shown_as or script.name, *arguments])
        finished = self.run_program(sys.executable, str(script), *arguments, env=env, shown_as=shown)
        self._outcome.printed = self._outcome.printed.replace(str(script), script.name)
        return finished

    def run_program(
        self, *command: str, env: Mapping[str, str | None] | None = None, shown_as: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """Run any program that is to read the learner's work, such as git. In `env`, None removes a variable."""
        self.given = None
        self._call_text = f"Ran: {shown_as or ' '.join(command)}"
        outcome = self._watch(lambda: self.process.apply(run_program, command, str(self.folder), dict(env or {})))
        if outcome.error:
            self.fail("The program could not be started.")
        code, out, errors = outcome.value
        self._call_text += f"\nExit code: {code}"
        outcome.value, outcome.printed = subprocess.CompletedProcess(command, code, out, errors), out + errors
        return outcome.value

    def expect(
        self,
        got: Any,
        expected: Any,
        summary: str = "The result is not the expected one.",
        *,
        ordered: bool = True,
        mistakes: Mapping[str, Any] | None = None,
    ) -> None:
        """Fail unless the two agree. `mistakes` gives what each named mistake would have produced."""
        details = difference(got, expected, ordered)
        if details is None:
            return
        for name, result in (mistakes or {}).items():
            if difference(got, result, ordered) is None:
                self.mistake(name, details)
        if got is None and self._outcome.value is None and not self._outcome.error:
            summary = "Your function returned `None`, as one does when it ends without `return`."
            summary += " Printing a result shows it, but does not hand it back." if self._outcome.printed else ""
        self.fail(summary, details)

    def examine(self, got: Any, expected: Any, summary: str, symptoms: Mapping[str, Any]) -> None:
        """Fail unless the two agree, in any order, and name the first mistake whose symptom is there."""
        details = difference(got, expected, ordered=False)
        if details is None:
            return
        for mistake, is_there in symptoms.items():
            if is_there:
                self.mistake(mistake, details)
        self.fail(summary, details)

    def mistake(self, name: str, details: str = "") -> NoReturn:
        if name not in self.exercise.mistakes:
            raise LookupError(f"the check names the mistake {name!r}, so add its feedback to `mistakes`")
        raise NotYet(self.exercise.mistakes[name], self._evidence(details), name)

    def fail(self, summary: str, details: str = "") -> NoReturn:
        raise NotYet(summary, self._evidence(details))

    def fail_assertion(self, error: AssertionError) -> NoReturn:
        came_back = f"Came back: {show(self._outcome.value)}" if self.called else ""
        details = "\n".join(filter(None, [expected_by(error), came_back]))
        self.fail(str(error) or "The result is not the expected one.", details)

    def fail_stopped(self, stop: Stopped, if_stuck: str | None = None) -> NoReturn:
        if stop.timed_out and if_stuck:
            self.mistake(if_stuck, stop.details)
        self.fail(stop.summary, stop.details)

    @property
    def logged(self) -> list[logging.LogRecord]:
        """What the answer logged during the latest call."""
        return self._outcome.logged

    @property
    def requests(self) -> list[Request]:
        """What the practice API saw during the latest call."""
        return list(self.api.log)[self._requests_before :] if "api" in vars(self) else []

    def rearm(self) -> None:
        """Set up the latest call's faults again, so that the learner meets what the check met."""
        if "api" in vars(self):
            self.api.faults[:] = copy.deepcopy(self._faults)

    def _remember_server(self) -> None:
        if "api" in vars(self):
            self._faults, self._requests_before = copy.deepcopy(self.api.faults), len(self.api.log)

    def _evidence(self, details: str) -> str:
        parts = [self.situation, self._call_text, details]
        if self._outcome.error:
            parts.append(describe_error(self._outcome.error))
        parts += [describe_printed(self._outcome.printed), describe_requests(self.requests)]
        return "\n".join(part for part in parts if part)


def _run_sql(engine: sqlalchemy.Engine, statement: str, values: Mapping[str, Any]) -> pd.DataFrame:
    with engine.begin() as connection:
        result = connection.execute(sqlalchemy.text(statement), values)
        if not result.returns_rows:
            return pd.DataFrame()
        return pd.DataFrame(list(map(tuple, result)), columns=list(result.keys()), dtype=object)


def _copy(argument: Any) -> Any:
    return copy.deepcopy(argument) if isinstance(argument, list | dict | set | pd.DataFrame | pd.Series) else argument

"""One run of one check: its scratch server, database and folder, and the ways it can say "not yet"."""

import contextlib
import copy
import itertools
import os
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
from etl_workbook.checks.calling import Outcome, argument_names, call_within, describe_error
from etl_workbook.checks.comparing import difference, show
from etl_workbook.checks.evidence import describe_printed, describe_requests
from etl_workbook.checks.task import Task
from etl_workbook.practice_api import PracticeApi, Request

# The mistake behind each error, which is known by its type or by words in its message. The first match wins.
Causes = Mapping[Any, str]


class NotYet(Exception):
    def __init__(self, summary: str, details: str = "", mistake: str | None = None) -> None:
        super().__init__(summary)
        self.summary, self.details, self.mistake = summary, details, mistake


class Trial(contextlib.ExitStack):
    """Handed to a check. What it starts lasts until it is closed, so that a learner can retry a failing call."""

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
        self._server_url = server_url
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
        return self.enter_context(postgres.scratch_database(self._server_url))

    @cached_property
    def engine(self) -> sqlalchemy.Engine:
        limit = {"options": f"-c statement_timeout={round(self.exercise.seconds * 1000)}"}
        engine = sqlalchemy.create_engine(postgres.sqlalchemy_url(self.database_url), connect_args=limit)
        self.callback(engine.dispose)
        return engine

    def sql(self, statement: str, **values: Any) -> pd.DataFrame:
        """Run the check's own SQL in the scratch database, and commit. Values keep their Python types."""
        with self.engine.begin() as connection:
            result = connection.execute(sqlalchemy.text(statement), values)
            if not result.returns_rows:
                return pd.DataFrame()
            return pd.DataFrame(list(map(tuple, result)), columns=list(result.keys()), dtype=object)

    def attempt(self, function: Callable[..., Any], *arguments: Any, if_stuck: str | None = None) -> Outcome:
        """Call the learner's code, which may raise. `if_stuck` names the mistake behind a time-out."""
        self.called, self.given = function, tuple(_copy(argument) for argument in arguments)
        labels = itertools.chain((f"{name} = " for name in argument_names(function)), itertools.repeat(""))
        self._call_text = "\n".join(
            f"Given: {label}{show(one)}" for label, one in zip(labels, self.given, strict=False)
        )
        self._remember_server()
        self._outcome = call_within(self.exercise.seconds, lambda: function(*arguments))
        if self._outcome.timed_out:
            self._stuck(if_stuck)
        return self._outcome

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
        self.given = None
        self._call_text = f"Ran: python {' '.join([shown_as or script.name, *arguments])}"
        self._remember_server()
        # Without the lesson's own settings, so that the script cannot reach the learner's tables by accident.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("POSTGRES_")}
        try:
            finished = subprocess.run(
                [sys.executable, script, *arguments],
                env={**environment, "PYTHONUTF8": "1", **(env or {})},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=self.exercise.seconds,
            )
        except subprocess.TimeoutExpired:
            self._outcome = Outcome(timed_out=True)
            self._stuck(None)
        self._call_text += f"\nExit code: {finished.returncode}"
        self._outcome = Outcome(finished, printed=(finished.stdout + finished.stderr).replace(str(script), script.name))
        return finished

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

    def _stuck(self, mistake: str | None) -> NoReturn:
        details = f"Stopped after {self.exercise.seconds:g} seconds."
        if mistake:
            self.mistake(mistake, details)
        self.fail("Your code did not finish. Look for a loop that never ends, or a wait with no limit.", details)

    def _evidence(self, details: str) -> str:
        parts = [self.situation, self._call_text, details]
        if self._outcome.error and not self._outcome.timed_out:
            parts.append(describe_error(self._outcome.error))
        parts += [describe_printed(self._outcome.printed), describe_requests(self.requests)]
        return "\n".join(part for part in parts if part)


def _copy(argument: Any) -> Any:
    return copy.deepcopy(argument) if isinstance(argument, list | dict | set | pd.DataFrame | pd.Series) else argument

"""Run a check on one answer, and note what happens at each of its steps."""

import copy
import functools
import re
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from etl_workbook.checks import Trial, show
from etl_workbook.checks.trial import NotYet
from etl_workbook.course.judging import judge
from etl_workbook.course.lesson import Lesson
from etl_workbook.publishing.mutants.making import squeezed

COMPARISONS = ("expect", "examine")
VERDICTS = (*COMPARISONS, "mistake", "fail", "require_no_error", "name_cause")
CALLS = ("attempt", "run_script")  # these fail only when time is up, and then the check must end
MOST_FAILURES = 40
CHANGING = re.compile(r"0x[0-9a-f]+|127\.0\.0\.1:\d+|scratch_\w+|\btmp\w+|\d\d:\d\d:\d\d\.\d+")


@dataclass
class Seen:
    verdict: str = ""  # "right", "wrong", or the name of a mistake
    summary: str = ""
    details: str = ""
    steps: list[str] = field(default_factory=list)  # only where a mistake is named


def watch(lesson: Lesson, namespace: Mapping[str, Any], name: str, seed: int, seconds: float | None = None) -> Seen:
    """A check that names a mistake is made to carry on, since its later inputs may show that the name is false."""
    watcher, watched = Watcher(lesson.entry.folder), copy.copy(lesson)

    def new_trial(exercise: Any, *arguments: Any, **options: Any) -> Trial:
        limited = replace(exercise, seconds=min(exercise.seconds, seconds or exercise.seconds))
        return watcher.attach(lesson.new_trial(limited, *arguments, **options))

    vars(watched)["new_trial"] = new_trial
    result, _ = judge(watched, namespace, name, seed)
    if first := watcher.failures[0] if watcher.failures else None:
        return Seen(first.mistake or "", first.summary, first.details, watcher.steps)
    verdict = result.mistake or ("right" if result.verdict == "right" else "wrong")
    return Seen(verdict, result.summary, result.details, [*watcher.steps, verdict] if result.mistake else [])


class Watcher:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.steps: list[str] = []
        self.failures: list[NotYet] = []  # those that the check was made to go past
        self.is_inside = self.is_exact = False

    def attach(self, trial: Trial) -> Trial:
        for method in (*VERDICTS, *CALLS):
            setattr(trial, method, functools.partial(self.step, method, getattr(trial, method)))
        return trial

    def step(self, method: str, original: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        if self.is_inside:  # one of the trial's methods is using another
            return original(*arguments, **options)
        self.is_inside = True
        try:
            value = original(*arguments, **options)
        except NotYet as failure:
            if method in CALLS or not (self.failures or failure.mistake) or len(self.failures) > MOST_FAILURES:
                raise
            # `expect` names a mistake by its whole result. Any other name rests on a symptom, so the results count too.
            self.is_exact = self.is_exact if self.failures else method == "expect"
            self.failures.append(failure)
            got = _in_any_order(arguments[0]) if method in COMPARISONS and arguments and not self.is_exact else ""
            self.note(f"{failure.mistake or 'wrong'} {got}".strip())
            return None
        finally:
            self.is_inside = False
        if method in COMPARISONS:
            self.note("right")
        elif error := getattr(value, "error", None):
            while error.__cause__:
                error = error.__cause__
            self.note(f"raises {type(error).__name__}")
        return value

    def note(self, outcome: str) -> None:
        """With the check's own line, after a line break. Its number would change with edits that change nothing."""
        lines = [frame.line for frame in traceback.extract_stack() if Path(frame.filename).parent == self.folder]
        self.steps.append(f"{outcome}\n{lines[-1] if lines else ''}")


def _in_any_order(got: Any) -> str:
    """Alike for results that differ only in the order of rows, in 1 and 1.0, or in the kind of missing value."""
    rows = got.to_dict("records") if hasattr(got, "columns") else got
    text = f"[{', '.join(sorted(map(show, rows)))}]" if isinstance(rows, list) else show(got)
    text = re.sub(r"\bnan\b|<NA>|\bNaT\b", "None", re.sub(r"(?<=\d)\.0\b", "", squeezed(text)))
    return CHANGING.sub("...", text)

"""An exercise: its task, and the check that tries an answer to it."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

from etl_workbook.checks.boundary.proxies import is_function
from etl_workbook.checks.task import MEGABYTES, SECONDS, Task
from etl_workbook.checks.trial import Trial

Check = Callable[[Trial, Any], None]


@dataclass(frozen=True, kw_only=True)
class Exercise(Task):
    check: Check

    def named(self, name: str) -> "Exercise":
        """A table of cases has no name until its variable gives it one."""
        return self if self.name else replace(self, name=name)


@overload
def exercise(check: Callable[..., None], /) -> Exercise: ...
@overload
def exercise(
    *,
    hints: Sequence[str] = ...,
    mistakes: Mapping[str, str] = ...,
    file: str = ...,
    seconds: float = ...,
    megabytes: int = ...,
) -> Callable[[Callable[..., None]], Exercise]: ...
def exercise(
    check: Callable[..., None] | None = None,
    /,
    *,
    hints: Sequence[str] = (),
    mistakes: Mapping[str, str] | None = None,
    file: str = "",
    seconds: float = SECONDS,
    megabytes: int = MEGABYTES,
) -> Exercise | Callable[[Callable[..., None]], Exercise]:
    """Make a function the check of the exercise of the same name, or of the file that `file` names.

    The function takes `(trial, answer)`, or just `(answer)` if all that it needs is `assert`.
    """

    def make(check: Callable[..., None]) -> Exercise:
        arguments = len(inspect.signature(check).parameters)
        if arguments not in (1, 2):
            raise TypeError(f"the check {check.__name__} should take (answer) or (trial, answer)")
        full = check if arguments == 2 else _with_trial(check)
        return Exercise(file or check.__name__, hints, mistakes or {}, seconds, megabytes, check=full)

    return make(check) if check else make


def _with_trial(check: Callable[[Any], None]) -> Check:
    """Its calls of the answer get the time limit, and feedback shows them."""

    @functools.wraps(check)
    def full(trial: Trial, answer: Any) -> None:
        check(functools.partial(trial.call, answer) if is_function(answer) else answer)

    return full

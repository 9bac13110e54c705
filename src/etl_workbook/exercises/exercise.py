"""What an exercise is, and how a lesson's exercises are found."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etl_workbook.exercises.trial import Trial

Check = Callable[["Trial", Any], None]


@dataclass(frozen=True)
class Exercise:
    name: str  # what the learner defines: a function, class or variable, or a file such as "iss.py"
    check: Check
    hints: list[str]
    mistakes: dict[str, str]  # a short name for each misunderstanding, and the feedback on it
    seconds: float  # how long one call of the learner's code may take

    @property
    def is_file(self) -> bool:
        return not self.name.isidentifier()


def exercise(
    *, hints: list[str], mistakes: dict[str, str], file: str | None = None, seconds: float = 10
) -> Callable[[Check], Exercise]:
    """Make a function the check of the exercise of the same name, or of the file that `file` names."""
    return lambda check: Exercise(file or check.__name__, check, hints, mistakes, seconds)


def checks_of(slug: str) -> ModuleType:
    return importlib.import_module(f"etl_workbook.exercises.lessons.{slug}")


def exercises_of(slug: str) -> dict[str, Exercise]:
    return {value.name: value for value in vars(checks_of(slug)).values() if isinstance(value, Exercise)}

"""What a lesson's checks.py imports. See docs/checks.md."""

from etl_workbook.checks.boundary.proxies import inherits, unused_arguments
from etl_workbook.checks.calling import Outcome
from etl_workbook.checks.cases import Case, cases
from etl_workbook.checks.comparing import difference, show
from etl_workbook.checks.exercise import Check, exercise
from etl_workbook.checks.parameters import LessonParameters, OptionalFile, PracticeOnlyParameters, TimeZone
from etl_workbook.checks.trial import Causes, Trial
from etl_workbook.variables import with_variables

__all__ = [
    "Case",
    "Causes",
    "Check",
    "LessonParameters",
    "OptionalFile",
    "Outcome",
    "PracticeOnlyParameters",
    "TimeZone",
    "Trial",
    "cases",
    "difference",
    "exercise",
    "inherits",
    "show",
    "unused_arguments",
    "with_variables",
]

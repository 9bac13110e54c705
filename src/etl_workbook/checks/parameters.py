"""A lesson's parameters. papermill checks neither their names nor their types, so we do."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.zones import find_zone
from etl_workbook.practice_api import PracticeApi


def _existing_file(path: str) -> str:
    if not path:
        return path
    # Made absolute now, because the lesson is about to move to its own folder.
    resolved = Path(path).expanduser().resolve()
    if not resolved.is_file():
        raise ValueError(f"there is no file {resolved}")
    return str(resolved)


def _known_zone(name: str) -> str:
    try:
        return find_zone(name).key
    except WorkbookError:
        raise ValueError("it should name a time zone, such as Europe/Berlin or UTC") from None


OptionalFile = Annotated[str, AfterValidator(_existing_file)]
TimeZone = Annotated[str, AfterValidator(_known_zone)]


class LessonParameters(BaseModel):
    """The three that every lesson has. Defaults stand in the notebook's `parameters` cell alone."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    services: ClassVar[list[str]] = []  # the ones that `source` chooses
    seed_sets_the_task: ClassVar[bool] = False  # True where right answers for one `seed` are wrong for another

    source: str
    strict: bool
    database: str

    @classmethod
    def is_fair(cls, seed: int) -> bool:
        """Override this where some seeds set a harder task than others. `workbook seeds` draws only those that pass."""
        return True

    def practice_api(self) -> PracticeApi:
        """Override this to pass a size or a seed on."""
        return PracticeApi()

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise WorkbookError(
                " ".join(_explain(problem, list(cls.model_fields)) for problem in error.errors())
            ) from None

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation in (int, float):
            raise ValueError("it should be a number")
        return value

    @field_validator("source")
    @classmethod
    def _known_source(cls, value: str) -> str:
        if value.lower() in ("practice", "live"):
            return value.lower()
        if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", value):
            raise ValueError('it should be "practice", "live", or the address that `workbook api` prints')
        return value.rstrip("/")

    @field_validator("database")
    @classmethod
    def _plain_name(cls, value: str) -> str:
        if not re.fullmatch(r"([a-z][a-z0-9_]{0,39})?", value):
            raise ValueError('it should be up to 40 small letters, digits and underscores, or "" for a throwaway one')
        return value


class PracticeOnlyParameters(LessonParameters):
    """For a lesson whose data has no live counterpart."""

    @field_validator("source")
    @classmethod
    def _only_practice(cls, value: str) -> str:
        if value != "practice":
            raise ValueError('this notebook is staged on its own practice API, so it should be "practice"')
        return value


def unknown_parameter(name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, n=1)
    guess = f" Did you mean `{close[0]}`?" if close else ""
    return f"There is no parameter `{name}`.{guess} The parameters are: {', '.join(known)}."


def _explain(problem: Mapping[str, Any], known: list[str]) -> str:
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return unknown_parameter(name, known)
    if problem["type"] == "missing":
        return f"The parameter `{name}` is not set: run the parameters cell first, and check its spelling there."
    reason = problem["msg"].removeprefix("Value error, ").replace("Input", "it")
    if problem["type"] == "string_type":
        reason += f". Put it in quotes or, with papermill, use -r {name} VALUE, which keeps text as text"
    # An address may hold a password, so it is not repeated.
    value = "this" if "://" in str(problem["input"]) else repr(problem["input"])
    return f"The parameter `{name}` cannot be {value}: {reason}." if name else f"The parameters clash: {reason}."

"""Load the Python beside a lesson.py: its parameters, its checks and its helpers."""

import hashlib
import importlib
import importlib.machinery
import importlib.util
import os
import shutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import create_model

from etl_workbook.checks.exercise import Exercise
from etl_workbook.checks.parameters import LessonParameters
from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Entry
from etl_workbook.errors import WorkbookError
from etl_workbook.postgres import features

SUPPORT = "_support"


def load(entry: Entry, name: str) -> ModuleType | None:
    """The module of this name in the lesson's folder, if it has one."""
    path = entry.folder / f"{name}.py"
    if not path.exists():
        return None
    _make_package(SUPPORT, entry.root / "lessons" / SUPPORT)
    _make_package(_package(entry), entry.folder)
    try:
        return importlib.import_module(f"{_package(entry)}.{name}")
    except Exception as error:
        raise MistakeInFile.behind(error, entry.root / "lessons", path) from None


def forget(entry: Entry) -> None:
    """So that an author's edit is seen without a new kernel."""
    _unload(_package(entry))
    _unload(SUPPORT)
    importlib.invalidate_caches()


def exercises_of(entry: Entry, module: str = "checks") -> dict[str, Exercise]:
    """The exercises that this module checks. `hidden_checks` holds those that are kept for grading."""
    found = load(entry, module)
    defined = vars(found).items() if found else ()
    exercises = [value.named(name) for name, value in defined if isinstance(value, Exercise)]
    return {exercise.name: exercise for exercise in exercises}


def parameters_of(entry: Entry) -> type[LessonParameters]:
    """The lesson's `Parameters`. One that it does not describe has the type of its default."""
    model = getattr(load(entry, "checks"), "Parameters", LessonParameters)
    if not (isinstance(model, type) and issubclass(model, LessonParameters)):
        raise MistakeInFile(entry.folder / "checks.py", 0, "Write `class Parameters(LessonParameters):`.")
    others: dict[str, Any] = {
        name: (Any if value is None else type(value), ...)
        for name, value in defaults_of(entry).items()
        if name not in model.model_fields and isinstance(value, str | int | float | list | dict | None)
    }
    return create_model("Parameters", __base__=model, **others) if others else model


def defaults_of(entry: Entry) -> dict[str, Any]:
    cell = entry.parameters_cell
    values: dict[str, Any] = {}
    try:
        exec(compile("\n" * (cell.line - 1) + cell.text, entry.source, "exec"), {}, values)
    except Exception as error:
        raise MistakeInFile.behind(error, entry.folder, entry.source) from None
    return {name: value for name, value in values.items() if not name.startswith("_")}


def is_installed(need: str) -> bool:
    # A folder that happens to have a package's name has a spec too, but no origin.
    spec = importlib.util.find_spec(need) if need.isidentifier() else None
    return bool(spec and spec.origin) or bool(shutil.which(need))


def obstacle(entry: Entry) -> str | None:
    """Why the lesson cannot run on this machine, if it cannot."""
    for need in entry.needs:
        if need not in features.FEATURES and not is_installed(need):
            cure = entry.course.manifest.cures.get(need, "Install it, then start Jupyter again.")
            return f"This lesson needs {need}, which is not installed. {cure}"
    return None


def server_needs(entry: Entry) -> list[str]:
    return [need for need in entry.needs if need in features.FEATURES]


def server_obstacle(entry: Entry, server_url: str) -> str | None:
    """Why the lesson cannot run on this PostgreSQL, if it cannot."""
    return next(filter(None, (features.refusal(server_url, need) for need in server_needs(entry))), None)


def helpers_of(entry: Entry) -> ModuleType:
    if helpers := load(entry, "helpers"):
        return helpers
    raise WorkbookError(f"This lesson has no helpers. They would be in {entry.folder / 'helpers.py'}.")


def _package(entry: Entry) -> str:
    return f"{entry.slug}_{hashlib.sha256(os.fsencode(entry.folder)).hexdigest()[:8]}"


def _make_package(name: str, folder: Path) -> None:
    """A folder whose name starts with a digit cannot be imported in the usual way."""
    if getattr(sys.modules.get(name), "__path__", None) != [str(folder)]:
        _unload(name)
        spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[name] = importlib.util.module_from_spec(spec)


def _unload(package: str) -> None:
    for name in [name for name in list(sys.modules) if name.partition(".")[0] == package]:
        del sys.modules[name]

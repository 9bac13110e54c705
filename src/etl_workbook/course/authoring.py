"""The error that a course's author gets for a mistake in one of its files."""

import os
import traceback
from pathlib import Path
from typing import Self

from etl_workbook.errors import WorkbookError

CURES = {
    SyntaxError: "Correct the Python on that line, or just above it.",
    NameError: "Correct its spelling, or define or import it first.",
    ImportError: "Correct the import. Checks import from etl_workbook.checks, _support, or .a_file beside them.",
}


class MistakeInFile(WorkbookError):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        name = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        super().__init__(f"{name}{f', line {line}' if line else ''}: {problem}")

    @classmethod
    def behind(cls, error: BaseException, folder: Path, otherwise: Path) -> Self:
        """For an error in the author's Python: the last line under `folder` that led to it."""
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        message = str(error)
        if isinstance(error, SyntaxError):
            places.append((os.fspath(error.filename or ""), error.lineno))
            message = error.msg
        own = [(Path(name), line) for name, line in places if Path(name).is_relative_to(folder)]
        path, line = own[-1] if own else (otherwise, 0)
        cure = next(
            (cure for kind, cure in CURES.items() if isinstance(error, kind)),
            "Correct that statement.",
        )
        return cls(path, line or 0, f"{type(error).__name__}: {message.rstrip('.?')}. {cure}")

"""What a folder of marks remembers, so that grading can go on after a kill, and a regrade repeats only what changed."""

import functools
import hashlib
import importlib.metadata
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from etl_workbook.checks.checker import Result
from etl_workbook.course.catalog import Entry
from etl_workbook.course.delivery import files_under
from etl_workbook.course.lesson_code import SUPPORT
from etl_workbook.errors import WorkbookError
from etl_workbook.files import read_json, require_empty, write_whole
from etl_workbook.grading.cells import Cell
from etl_workbook.grading.downloads import RECORD
from etl_workbook.grading.marking import Grade, Settings
from etl_workbook.grading.submissions import Submission

VERSION = importlib.metadata.version("etl-workbook")


class Record:
    def __init__(self, out: Path) -> None:
        self.out, self._folder = out, out / RECORD
        if not self._folder.is_dir():
            require_empty(out)
        self._state = read_json(self._folder / "state.json")
        self.options = self._state.get("options", {})
        for name, digests in self._state.get("written", {}).items():
            if (out / name).is_file() and _digest((out / name).read_bytes()) not in digests:
                raise WorkbookError(
                    f"{out / name} was changed after grading, and will not be overwritten. Move it out of {out}. "
                    "To keep a change of marks, write it as an override in the assignment file."
                )

    def begin(self, options: Mapping[str, object], submissions: list[Submission]) -> None:
        """Each file is known by its name and by its student, since a roster or a second attempt changes one of them."""
        work = [[f"{name}: {one.entry.slug}" for name in (one.file, one.student)] for one in submissions if one.entry]
        present, earlier = {name for names in work for name in names}, self._state.get("work", [])
        if 2 * sum(not present.isdisjoint(names) for names in earlier) < len(earlier):
            raise WorkbookError(
                f"{self.out} holds the marks of other work, and they will not be overwritten. "
                "Name a new or empty folder. For a regrade, give the whole class's download."
            )
        self._remember(options=options, work=work)

    def save(self, grade: Grade, settings: Settings) -> None:
        saved = {
            "conditions": _conditions(grade, settings),
            "settings": asdict(settings),
            "parameters": grade.parameters,
            "results": {name: asdict(result) for name, result in grade.results.items()},
            "faults": [(cell.source, cell.number, fault) for cell, fault in grade.faults.items()],
            "status": grade.status,
        }
        write_whole(self._path(grade.submission), json.dumps(saved))

    def is_current(self, grade: Grade, settings: Settings) -> bool:
        saved = read_json(self._path(grade.submission))
        return saved.get("status") == "graded" and saved["conditions"] == _conditions(grade, settings)

    def restore(self, grade: Grade) -> Settings | None:
        """Fill it in, and give the settings that it was marked with. None if it never was."""
        if not (saved := read_json(self._path(grade.submission))):
            return None
        grade.results = {name: Result(**result) for name, result in saved["results"].items()}
        grade.faults = {Cell(source, number): fault for source, number, fault in saved["faults"]}
        grade.parameters, grade.status = saved["parameters"], saved["status"]
        return Settings(**saved["settings"])

    def publish(self, files: Mapping[str, bytes]) -> None:
        """Replace the reports of the last run. Until all are written, either version of each is known as ours."""
        earlier = self._state.get("written", {})
        digests = {name: [_digest(content)] for name, content in files.items()}
        self._remember(written={name: earlier.get(name, []) + digests.get(name, []) for name in earlier | digests})
        for name, content in files.items():
            write_whole(self.out / name, content)
        for name in earlier.keys() - files.keys():
            (self.out / name).unlink(missing_ok=True)
        self._remember(written=digests)

    def _remember(self, **values: object) -> None:
        self._state |= values
        self._folder.mkdir(parents=True, exist_ok=True)
        write_whole(self._folder / "state.json", json.dumps(self._state))

    def _path(self, submission: Submission) -> Path:
        code = [(cell.source, cell.sets_parameters) for cell in submission.cells]
        work = json.dumps([submission.file, submission.entry and submission.entry.slug, code])
        return self._folder / f"{_digest(work.encode())}.json"


def _conditions(grade: Grade, settings: Settings) -> str:
    """All that a mark depends on, beside the student's code."""
    lesson = _lesson_digest(grade.submission.entry) if grade.submission.entry else ""
    return _digest(repr([VERSION, lesson, sorted(grade.parameters.items()), replace(settings, at_once=1)]).encode())


@functools.cache
def _lesson_digest(entry: Entry) -> str:
    files = files_under(entry.folder) + files_under(entry.root / "lessons" / SUPPORT)
    return _digest("".join(_digest(path.read_bytes()) for path in files).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]

"""Remember what each check made of each answer, until something that could change it is edited."""

import ast
import contextlib
import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course.catalog import Entry
from etl_workbook.course.judging import CHECK_MODULES
from etl_workbook.course.lesson_code import SUPPORT
from etl_workbook.course.source import read_text
from etl_workbook.files import write_whole
from etl_workbook.publishing.mutants.watching import Seen

ENGINE = ("checks/**/*.py", "course/judging.py", "publishing/mutants/watching.py", "publishing/mutants/kernel.py")


class Cache:
    """A folder with a small file for each result, so that two runs at once cannot spoil it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, results: Mapping[str, list[Seen]]) -> None:
        for key, seen in results.items():
            write_whole(self.folder / key, json.dumps([vars(one) for one in seen]))

    def get(self, key: str) -> list[Seen]:
        with contextlib.suppress(FileNotFoundError, ValueError):
            return [Seen(**one) for one in json.loads((self.folder / key).read_bytes())]
        return []


def cache_of(entry: Entry) -> Cache:
    return Cache(paths.home() / "mutants" / entry.slug)


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def surroundings(entry: Entry, exercise: str) -> str:
    """A key for all that a verdict depends on, apart from the answers."""
    checks = [path for module in CHECK_MODULES if (path := entry.folder / f"{module}.py").exists()]
    files = {*entry.folder.glob("*.py"), *entry.folder.glob("data/**/*")}
    files -= {*checks, entry.source, entry.folder / "answers.py"}
    files |= {*(entry.root / "lessons" / SUPPORT).rglob("*.py")}
    files |= {path for pattern in ENGINE for path in paths.PACKAGE.glob(pattern)}
    cells = [cell.text for cell in entry.cells if cell.kind == "code" and not cell.exercise]
    return key_of(exercise, cells, [_without_other_checks(path, exercise) for path in checks], _contents(files))


def _contents(files: Iterable[Path]) -> list[str]:
    return sorted(path.name + hashlib.sha256(path.read_bytes()).hexdigest() for path in files if path.is_file())


def _without_other_checks(path: Path, exercise: str) -> list[str]:
    """So that work on one exercise's check does not make the others run again."""
    module = ast.parse(read_text(path))
    used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}

    def is_another(node: ast.stmt) -> bool:
        if not isinstance(node, ast.FunctionDef) or not node.decorator_list or node.name in (exercise, *used):
            return False
        decorator = ast.unparse(node.decorator_list[0])
        is_ours = "file=" in decorator and ("file='" not in decorator or f"file={exercise!r}" in decorator)
        return decorator.partition("(")[0] == "exercise" and not is_ours

    return [ast.dump(node) for node in module.body if not is_another(node)]

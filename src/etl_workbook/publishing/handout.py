"""Make a folder or zip for students. It installs and runs by itself, and holds only the chosen lessons, blank."""

import ast
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course import markers
from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.delivery import files_under
from etl_workbook.course.figures import figures_in
from etl_workbook.course.lesson_code import SUPPORT
from etl_workbook.course.manifest import MANIFEST
from etl_workbook.course.manifest_editing import with_lessons
from etl_workbook.course.source import line_of, read_text, write_cells
from etl_workbook.course.version_1 import EARLIER_CELLS
from etl_workbook.errors import WorkbookError
from etl_workbook.files import require_empty, write_whole
from etl_workbook.publishing.fresh_copy import copy, finish
from etl_workbook.publishing.site.glossary import GLOSSARY, Glossary
from etl_workbook.publishing.soundness import require_sound
from etl_workbook.templates import fill

LINK = re.compile(r"(?<!!)\[([^\[\]\n]+)\]\((?!https?:|#)([^)#\s]+\.\w+)[^)\s]*\)")
DEVELOPERS_TABLES = re.compile(r"^\[+tool\.(?!uv|hatch).*\n(?:(?!\[).*\n)*", re.MULTILINE)
NEED_OF_EXTRA = {"airflow": "airflow", "s3": "airflow", "spark": "pyspark"}
# By name, because a teacher who works in a clone may keep an exam's data in the same folder.
PACKAGES_DATA = [
    "countries.json",
    "districts.json",
    "iss.tle",
    "land.json",
    "universities.json",
    "NOTICES.txt",
    "README.md",
]
TEACHERS_OWN = ("lesson.py", "answers.py", "hidden_checks.py")


def hand_out(target: Path, entries: list[Entry]) -> None:
    """Made in another place first, so that a mistake in a lesson leaves no half of a hand-out."""
    is_zip = target.suffix.lower() == ".zip"
    require_empty(target)
    if any(
        target.resolve().is_relative_to(copied) for copied in (paths.PACKAGE, paths.DATA, entries[0].root / "lessons")
    ):
        raise WorkbookError(f"{target} is inside a folder that a hand-out copies. Choose another place.")
    for entry in entries:
        require_sound(entry)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, target.stem if is_zip else "handout").resolve()
        _add_engine(folder)
        _add_course(folder, entries)
        finish(folder)
        if is_zip:
            copy(Path(shutil.make_archive(str(folder), "zip", scratch, folder.name)), target)
        else:
            shutil.copytree(folder, target, dirs_exist_ok=True)


def _add_engine(folder: Path) -> None:
    """The package with its data and its lock, so that students install exactly what the teacher has."""
    for path in files_under(paths.PACKAGE):
        if not path.is_relative_to(paths.PACKAGE / "bundled"):
            copy(path, folder / "src" / path.relative_to(paths.PACKAGE.parent))
    data = [paths.DATA / name for name in PACKAGES_DATA]
    for path in [*data, paths.CONTENT / "uv.lock", paths.CONTENT / "LICENSE"]:
        copy(path, folder / path.relative_to(paths.CONTENT))
    pyproject = DEVELOPERS_TABLES.sub("", read_text(paths.CONTENT / "pyproject.toml"))
    write_whole(folder / "pyproject.toml", pyproject.rstrip() + "\n")
    for required in ("docs", "solutions/dags"):  # by the package's build, and by `workbook airflow`
        write_whole(folder / required / ".keep", "")


def _add_course(folder: Path, entries: list[Entry]) -> None:
    course = entries[0].course
    for path in {path for entry in entries for path in _files_of(entry)}:
        copy(path, folder / path.relative_to(course.root))
    if glossary := _glossary_so_far(course, entries):
        write_whole(folder / GLOSSARY, glossary)
    notebooks = {folder / "notebooks" / entry.notebook for entry in entries}
    for entry in entries:
        write_whole(folder / entry.source.relative_to(course.root), _blank_source(entry, folder, notebooks))
    write_whole(folder / MANIFEST, _manifest(course, entries))
    write_whole(folder / "README.md", fill("handout.md", title=course.manifest.title, extras=extras_for(entries)))


def extras_for(entries: list[Entry]) -> list[str]:
    """The package's extras that bring what these lessons need."""
    needs = {need for entry in entries for need in entry.needs}
    return [extra for extra, need in NEED_OF_EXTRA.items() if need in needs]


def _files_of(entry: Entry) -> set[Path]:
    """Only what is known to be meant for students. A teacher's notes may lie in the same folder."""
    files = {*files_under(entry.folder / "data"), *files_under(entry.folder / "figures")} - _withheld_figures(entry)
    files |= set(entry.folder.glob(EARLIER_CELLS))
    for name in entry.listing.files:
        path = entry.root / name
        if not path.exists():
            manifest = entry.root / MANIFEST
            raise MistakeInFile(manifest, line_of(manifest, name), f"There is no {name}. Correct it, or remove it.")
        files |= set(files_under(path)) if path.is_dir() else {path}
    waiting = [entry.folder / "checks.py", entry.folder / "helpers.py"]
    while waiting:
        if (module := waiting.pop()).is_file() and module not in files:
            files.add(module)
            waiting += _imported_by(module, entry.root / "lessons")
    return files


def _withheld_figures(entry: Entry) -> set[Path]:
    """Those that only a solution shows, or a cell that students do not get."""
    given = "\n".join(markers.blanked(cell) for cell in entry.cells if "not-in-handout" not in cell.tags)
    shown = {figure["path"] for cell in entry.cells for figure in figures_in(cell.text)}
    return {entry.folder / name for name in shown if name not in given}


def _imported_by(module: Path, lessons: Path) -> list[Path]:
    """The files under lessons/ that the module may import."""
    found = []
    for node in ast.walk(ast.parse(read_text(module))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                parts = [*filter(None, package.split(".")), *alias.name.split(".")]
                if level or parts[0] == SUPPORT:
                    start = module.parents[level - 1] if level else lessons
                    stems = [start.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
                    found += [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py")]
            if private := [path.name for path in found if path.name in TEACHERS_OWN and path.exists()]:
                raise MistakeInFile(
                    module, node.lineno, f"Students do not get {private[0]}. Move what this needs out of it."
                )
    return found


def _blank_source(entry: Entry, folder: Path, notebooks: set[Path]) -> str:
    """Students get the sources too, since `progress`, `reset` and `update` read them."""

    def link_or_words(link: re.Match[str]) -> str:
        target = ((folder / "notebooks" / entry.notebook).parent / link[2]).resolve()
        return link[0] if target in notebooks or target.exists() else link[1]

    cells = [replace(cell, text=markers.blanked(cell)) for cell in entry.cells if "not-in-handout" not in cell.tags]
    return write_cells(
        [replace(cell, text=LINK.sub(link_or_words, cell.text)) if cell.kind == "markdown" else cell for cell in cells]
    )


def _glossary_so_far(course: Course, entries: list[Entry]) -> str:
    """Only the terms of these lessons, and of those that lead up to them."""
    if not (course.root / GLOSSARY).exists():
        return ""
    reached = set(entries)
    for entry in entries:
        earlier = course.entries[: course.entries.index(entry)]
        reached |= {one for one in earlier if one.part.in_order and one.course_id == entry.course_id}
    text = read_text(course.root / GLOSSARY)
    terms = Glossary(course, text).terms
    unmet = {term.line for term in terms if term.lessons and not reached.intersection(term.lessons)}
    kept = [line for number, line in enumerate(text.split("\n")) if number not in unmet]
    return "" if terms and len(unmet) == len(terms) else "\n".join(kept)


def _manifest(course: Course, entries: list[Entry]) -> str:
    """Written afresh, since the teacher's comments may speak of other lessons."""
    chosen = [entry.listing for entry in entries]
    parts = [replace(part, lessons=[one for one in part.lessons if one in chosen]) for part in course.manifest.parts]
    cures = {need: cure for need, cure in course.manifest.cures.items() if any(need in one.needs for one in chosen)}
    return with_lessons(fill("course.toml", id=course.manifest.id, title=course.manifest.title), parts, cures)

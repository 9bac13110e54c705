"""Make a folder for students that installs and runs by itself, and holds no solutions."""

import re
import shutil
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import blank, learner_edition, write
from etl_workbook.course.fresh_copy import CONFTEST, require_empty
from etl_workbook.course.templates import TEMPLATES
from etl_workbook.errors import WorkbookError
from etl_workbook.exercises.exercise import checks_of
from etl_workbook.scheduler import iss_notebook

LEAVE_OUT = shutil.ignore_patterns("__pycache__", ".*")
LINK = re.compile(r"\[([^\[\]\n]+)\]\((?!https?:|#)([^)#\s]+\.\w+)[^)\s]*\)")
# An incident's model post-mortem names the cause and the fix.
POST_MORTEM = re.compile(r"^# <details><summary>Compare it with ours.*?</details>\n(#\n)?", re.MULTILINE | re.DOTALL)
DEVELOPERS_TABLES = re.compile(r"^\[+tool\.(?!uv|hatch).*\n(?:(?!\[).*\n)*", re.MULTILINE)


def hand_out(folder: Path, entries: list[Entry]) -> list[str]:
    """The model scripts and DAGs that had to go in, because a chosen lesson runs them."""
    if not (paths.CONTENT / "uv.lock").exists():
        raise WorkbookError(
            "A hand-out needs pyproject.toml and uv.lock, which an installed package does not hold. "
            "Run `workbook handout` from a checkout of the workbook."
        )
    require_empty(folder)
    if any(folder.resolve().is_relative_to(copied) for copied in (paths.PACKAGE, paths.DATA, paths.SOLUTIONS)):
        raise WorkbookError(f"{folder} is inside a folder that a hand-out copies. Choose another place.")
    sources = {entry: _blanked(entry) for entry in entries}  # first, so that a faulty one leaves no half of a folder
    shutil.copytree(paths.PACKAGE, folder / "src" / paths.PACKAGE.name, ignore=LEAVE_OUT)
    shutil.copytree(paths.DATA, folder / "data", ignore=LEAVE_OUT)
    models = _models_to_run(entries)
    for name in ["uv.lock", "LICENSE", "docs/glossary.md", *models]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(paths.CONTENT / name, folder / name)
    (folder / "solutions" / "dags").mkdir(parents=True, exist_ok=True)  # `workbook airflow` looks there
    _write(folder / "pyproject.toml", _pyproject())
    _write(folder / "conftest.py", CONFTEST)
    needs_airflow = any(checks_of(entry.slug).Parameters.needs_airflow for entry in entries)
    readme = TEMPLATES.get_template("handout.md").render(entries=entries, needs_airflow=needs_airflow)
    _write(folder / "README.md", readme + "\n")
    for entry, source in sources.items():
        # The catalog, `reset` and `progress` read the sources, so they go in too, blanked.
        blanked = Entry(folder / entry.source.relative_to(paths.CONTENT))
        _write(blanked.source, _without_dead_links(source, entry, entries, folder))
        write(learner_edition(blanked), folder / "notebooks" / entry.notebook)
    return models


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def _pyproject() -> str:
    """The same dependencies, so that the lock still holds."""
    text = DEVELOPERS_TABLES.sub("", (paths.CONTENT / "pyproject.toml").read_text(encoding="utf-8"))
    return text.rstrip() + "\n"


def _blanked(entry: Entry) -> str:
    cells = re.split(r"^(?=# %%\s)", entry.source.read_text(encoding="utf-8"), flags=re.MULTILINE)
    exercises = [re.match(r'# %% .*exercise="(.+?)"', cell) for cell in cells]
    text = "".join(blank(cell, named[1] if named else "") for cell, named in zip(cells, exercises, strict=True))
    if re.search("(BEGIN|END) SOLUTION", text):
        raise WorkbookError(f"A solution in {entry.source} lacks one of its two markers. Mend it, and start again.")
    return POST_MORTEM.sub("", text)


def _models_to_run(entries: list[Entry]) -> list[str]:
    """Those whose folder and name stand in a lesson's code, and the report that a lesson gets from the package."""
    needed = set()
    for entry in entries:
        cells = learner_edition(entry).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        for path in paths.SOLUTIONS.glob("*/*.*"):
            if path.parent != paths.SOURCES and re.search(rf"{path.parent.name}\W+{re.escape(path.name)}", code):
                needed.add(path)
        if iss_notebook.write_report_notebook.__name__ in code:
            needed.add(iss_notebook.SOURCE)
    return sorted(path.relative_to(paths.CONTENT).as_posix() for path in needed)


def _without_dead_links(text: str, entry: Entry, entries: list[Entry], folder: Path) -> str:
    notebooks = folder.resolve() / "notebooks"
    chosen = {notebooks / one.notebook for one in entries}

    def link_or_words(link: re.Match[str]) -> str:
        target = ((notebooks / entry.notebook).parent / link[2]).resolve()
        return link[0] if target in chosen or target.exists() else f"{link[1]} (not in this copy)"

    return re.sub(r"^# .*", lambda line: LINK.sub(link_or_words, line[0]), text, flags=re.MULTILINE)

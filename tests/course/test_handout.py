"""A hand-out holds no solution and no trace of other lessons, and runs on its own files."""

import os
import re
import tomllib

import nbformat
import pytest

from etl_workbook import paths
from etl_workbook.course import catalog, markers
from etl_workbook.course.editions import learner_edition
from etl_workbook.errors import WorkbookError
from etl_workbook.publishing.handout import hand_out

COURSE = catalog.current()


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    hand_out(folder, COURSE.entries)
    return folder


def run_there(workbook, folder, *arguments):
    path = os.pathsep.join([str(folder / "src"), os.environ["PYTHONPATH"]])
    return workbook(*arguments, cwd=folder, env={"PYTHONPATH": path})


def code(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def test_it_holds_the_blank_notebooks_and_no_solutions(everything):
    assert {path.name for path in everything.iterdir()} == {
        *("LICENSE", "README.md", "conftest.py", "course.toml", "pyproject.toml", "uv.lock"),
        *(".workbook", "data", "docs", "lessons", "notebooks", "solutions", "src"),
    }
    assert [path.name for path in everything.glob("docs/*.md")] == ["glossary.md"]  # teaching.md has answers
    assert {path.name for path in everything.glob("solutions/**/*.*")} == {
        *(".keep", "api_ingestion.py", "iss_report_notebook.py")
    }
    assert not list(everything.glob("lessons/**/answers.py"))
    for entry, blank in zip(COURSE.entries, catalog.Course(everything).entries, strict=True):
        notebook = nbformat.read(everything / "notebooks" / entry.notebook, as_version=4)
        assert code(notebook) == code(learner_edition(entry))
        assert not any(cell.get("outputs") for cell in notebook.cells)
        assert not blank.has_solutions
        assert "**Cause.**" not in blank.source.read_text(encoding="utf-8")
        assert not {markers.solved(cell) for cell in entry.cells if cell.exercise} & {cell.text for cell in blank.cells}


def test_its_dependencies_are_those_that_were_locked(everything):
    ours, theirs = (
        tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8")) for root in (paths.CONTENT, everything)
    )
    assert theirs == ours | {"tool": {name: ours["tool"][name] for name in ("hatch", "uv")}}
    # It cannot be installed if one of these is missing.
    bundled = theirs["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert all((everything / name).exists() for name in bundled)


def test_chosen_lessons_run_from_its_own_files_which_speak_of_no_other(tmp_path, workbook):
    made = workbook("handout", tmp_path, "5")
    assert "solutions/scripts/api_ingestion.py is included" in made.stdout
    [notebook] = (tmp_path / "notebooks").iterdir()
    assert not re.search(r"\]\(\w+\.ipynb", notebook.read_text(encoding="utf-8"))
    text = "".join(path.read_text(encoding="utf-8") for path in tmp_path.rglob("*") if path.is_file())
    assert [entry.number for entry in COURSE.entries if entry.folder.name in text] == ["05"]
    assert not (tmp_path / "lessons/_support/dag_files.py").exists()
    glossary = (tmp_path / "docs/glossary.md").read_text(encoding="utf-8")
    assert "| API |" in glossary and "| Array |" in glossary and "| Upsert |" not in glossary
    finished = run_there(workbook, tmp_path, "run")
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "holds no solutions" in finished.stdout and "1 passed" in finished.stdout


@pytest.mark.opt_in
def test_every_lesson_runs_from_its_own_files_as_on_windows_and_macos(tmp_path, workbook, monkeypatch):
    monkeypatch.setenv("WORKBOOK_ANSWERS", "worker")
    hand_out(tmp_path, COURSE.entries)
    finished = run_there(workbook, tmp_path, "run")
    assert finished.returncode == 0, finished.stdout + finished.stderr


def test_a_folder_in_use_is_refused(everything):
    with pytest.raises(WorkbookError, match="already holds files"):
        hand_out(everything, COURSE.entries)

"""A hand-out holds no solution, and runs on its own files."""

import os
import re
import tomllib

import nbformat
import pytest

from etl_workbook import paths
from etl_workbook.course import catalog
from etl_workbook.course.editions import SOLUTION, learner_edition
from etl_workbook.course.handout import hand_out
from etl_workbook.errors import WorkbookError


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    hand_out(folder, catalog.entries())
    return folder


def run_there(workbook, folder, *arguments):
    path = os.pathsep.join([str(folder / "src"), os.environ["PYTHONPATH"]])
    return workbook(*arguments, cwd=folder, env={"PYTHONPATH": path})


def code(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def test_it_holds_the_blank_notebooks_and_no_solutions(everything):
    assert {path.name for path in everything.iterdir()} == {
        *("LICENSE", "README.md", "conftest.py", "pyproject.toml", "uv.lock"),
        *("data", "docs", "notebooks", "solutions", "src"),
    }
    assert [path.name for path in (everything / "docs").iterdir()] == ["glossary.md"]  # teaching.md has answers
    assert not list((everything / "solutions").rglob("*.ipynb"))
    assert not (everything / "solutions" / "scripts" / "iss.py").exists()
    assert [path.name for path in (everything / "solutions" / "dags").iterdir()] == ["iss_report_notebook.py"]
    for entry in catalog.entries():
        notebook = nbformat.read(everything / "notebooks" / entry.notebook, as_version=4)
        assert code(notebook) == code(learner_edition(entry))
        assert not any(cell.get("outputs") for cell in notebook.cells)
        source = (everything / "solutions" / "source" / f"{entry.name}.py").read_text(encoding="utf-8")
        assert "**Cause.**" not in source
        original = entry.source.read_text(encoding="utf-8")
        for _, solution, _ in SOLUTION.findall(original):
            assert source.count(solution) < original.count(solution), entry.name


def test_its_dependencies_are_those_that_were_locked(everything):
    ours, theirs = (
        tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8")) for root in (paths.CONTENT, everything)
    )
    assert theirs == ours | {"tool": {name: ours["tool"][name] for name in ("hatch", "uv")}}
    # It cannot be installed if one of these is missing.
    bundled = theirs["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert {name for name in bundled if any((everything / name).glob("*"))} == {"data", "docs", "solutions"}


def test_chosen_lessons_run_from_its_own_files(tmp_path, workbook):
    made = workbook("handout", tmp_path, "5")
    assert "solutions/scripts/api_ingestion.py is included" in made.stdout
    [notebook] = (tmp_path / "notebooks").iterdir()
    assert not re.search(r"\]\(\w+\.ipynb", notebook.read_text(encoding="utf-8"))
    finished = run_there(workbook, tmp_path, "run")
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "holds no solutions" in finished.stdout and "1 passed" in finished.stdout


@pytest.mark.opt_in
def test_every_lesson_runs_from_its_own_files(tmp_path, workbook):
    hand_out(tmp_path, catalog.entries())
    finished = run_there(workbook, tmp_path, "run")
    assert finished.returncode == 0, finished.stdout + finished.stderr


def test_solutions_on_request_are_turned_off(everything):
    from etl_workbook.course.solutions import solution_of

    for entry in catalog.entries():
        blanked = catalog.Entry(everything / "solutions" / "source" / f"{entry.name}.py")
        assert not blanked.has_solutions and solution_of(blanked, entry.exercises[0]) is None


def test_what_it_refuses(everything, tmp_path, monkeypatch):
    with pytest.raises(WorkbookError, match="already holds files"):
        hand_out(everything, catalog.entries())
    monkeypatch.setattr(paths, "CONTENT", tmp_path)
    with pytest.raises(WorkbookError, match="from a checkout"):
        hand_out(tmp_path / "new", catalog.entries())

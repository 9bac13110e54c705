"""What a learner stored with version 0.1.0, made here by that version's own code, opens whole."""

import csv
import io
import json
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from etl_workbook import paths, postgres
from etl_workbook.course import catalog
from etl_workbook.course.editions import learner_edition
from etl_workbook.publishing.handout import hand_out

VERSION_1 = "76e2767"
WORKED_IN = ["00_start_here.ipynb", "04_track_the_iss.ipynb", "incidents/3_namibia_is_missing.ipynb"]
COURSE = catalog.current()


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    archive = subprocess.run(["git", "archive", "--format=zip", VERSION_1], cwd=paths.CONTENT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("version_1")
    with zipfile.ZipFile(io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    return folder


@pytest.fixture
def run(tmp_path):
    def run(*command, cwd, code=None):
        environment = {name: value for name, value in os.environ.items() if name != "WORKBOOK_DATABASE_URL"}
        environment["WORKBOOK_HOME"] = str(tmp_path / "home")
        if code:
            environment["PYTHONPATH"] += f"{os.pathsep}{code / 'src'}"
        command = [sys.executable, "-m", *map(str, command)]
        finished = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    yield run
    postgres.PostgresServer(tmp_path / "home/postgres").stop()


def answer(path, solved_path):
    notebook, solved = nbformat.read(path, 4), nbformat.read(solved_path, 4)
    for cell, model in zip(notebook.cells, solved.cells, strict=True):
        if "exercise" in cell.metadata:
            cell.source = f"{model.source}\n# my own answer"
    notebook.cells[0].source += "\n\nMy own edit."
    notebook.cells.insert(5, new_markdown_cell("My own note."))
    nbformat.write(notebook, path)


def own_cells(path):
    return sorted(cell.source for cell in nbformat.read(path, 4).cells if "y own " in cell.source.rpartition("\n")[2])


def rows(url):
    with postgres.connect(url.strip()) as cursor:
        cursor.execute("TABLE quiz")
        return cursor.fetchall()


def test_a_home_and_answered_notebooks_are_updated_and_graded(old, run, tmp_path):
    mine, home = tmp_path / "mine", tmp_path / "home"
    run("etl_workbook", "new", mine, cwd=tmp_path, code=old)
    for name in WORKED_IN:
        answer(mine / "notebooks" / name, old / "solutions" / name)
        run("papermill", f"notebooks/{name}", f"notebooks/{name}", cwd=mine, code=old)
    with postgres.connect(run("etl_workbook", "db", "url", "00", cwd=mine, code=old).strip()) as cursor:
        cursor.execute("CREATE TABLE quiz AS SELECT 42")
    run("etl_workbook", "reset", "01", cwd=mine, code=old)
    run("etl_workbook", "stop", cwd=mine, code=old)
    (tmp_path / "in/as_stored").mkdir(parents=True)
    for name in WORKED_IN:
        (tmp_path / "in/as_stored" / os.path.basename(name)).write_bytes((mine / "notebooks" / name).read_bytes())
    work = {name: own_cells(mine / "notebooks" / name) for name in WORKED_IN}
    state = {path: path.read_bytes() for part in ("files", "progress") for path in (home / part).rglob("*.*")}
    assert home / "files/lesson_04/tracker.py" in state and all(len(cells) >= 4 for cells in work.values())
    run("papermill", f"notebooks/{WORKED_IN[2]}", tmp_path / "out.ipynb", "-p", "database", "", cwd=mine)

    (mine / "docs/commands.md").write_text("My own notes.", encoding="utf-8")

    run("etl_workbook", "update", cwd=mine)

    assert (mine / "docs/commands.md").read_text(encoding="utf-8") == "My own notes."
    assert [path.name for path in mine.rglob("*.new")] == ["commands.md.new"]
    assert {name: own_cells(mine / "notebooks" / name) for name in WORKED_IN} == work
    assert {path: path.read_bytes() for path in state} == state
    assert rows(run("etl_workbook", "db", "url", "00", cwd=mine)) == [(42,)]
    assert "right      in_millions" in run("etl_workbook", "progress", "00", cwd=mine)
    assert "lesson_01_" in run("etl_workbook", "restore", cwd=mine)
    for entry in COURSE.entries:
        if entry.notebook not in WORKED_IN:
            assert nbformat.read(mine / "notebooks" / entry.notebook, 4) == learner_edition(entry)
    (tmp_path / "in/updated").mkdir()
    for name in WORKED_IN:
        (tmp_path / "in/updated" / os.path.basename(name)).write_bytes((mine / "notebooks" / name).read_bytes())
    run("etl_workbook", "grade", tmp_path / "in", "--out", tmp_path / "marks", cwd=mine)
    with (tmp_path / "marks/grades.csv").open(encoding="utf-8") as file:
        marks = list(csv.DictReader(file))
    assert len(marks) == 6 and all(row["score"] == row["max_score"] for row in marks), json.dumps(marks, indent=1)


def test_a_hand_out_takes_a_newer_one_and_keeps_nothing_of_the_old_package(old, run, tmp_path):
    mine, chosen = tmp_path / "mine", COURSE.select(("00", "17", "incident_3"))
    run("etl_workbook", "handout", mine, "00", "17", "incident_3", cwd=old, code=old)
    hand_out(tmp_path / "newer", chosen)
    run("etl_workbook", "update", tmp_path / "newer", cwd=mine)
    assert not (mine / "src/etl_workbook/exercises").exists()
    for entry in chosen:
        notebooks = [nbformat.read(root / "notebooks" / entry.notebook, 4) for root in (mine, tmp_path / "newer")]
        assert notebooks[0] == notebooks[1]
    assert "not tried" in run("etl_workbook", "progress", cwd=mine, code=mine)

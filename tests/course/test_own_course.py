"""A teacher with only the installed wheel writes a course on another subject, and takes it through a term."""

import csv
import os
import shutil
import subprocess
import sys
import zipfile

import hatchling.build

from etl_workbook import paths

MOLAR_MASS = """

# %% exercise="molar_mass"
def molar_mass(atoms):
    ### BEGIN SOLUTION
    masses = json.loads((lesson.data / "masses.json").read_text())
    return sum(masses[atom] for atom in atoms)
    ### END SOLUTION


# %%
import json

lesson.check("molar_mass")
"""
HIDDEN = """
from etl_workbook.checks import cases, exercise

spread = cases([([-271828, -1], 271827)])


@exercise
def molar_mass(answer):
    assert answer("HHO") == 18, "Water, which nobody may see beforehand."
"""


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def everything_in(folder):
    return "".join(f"{path.name} {path.read_bytes()}" for path in folder.rglob("*") if path.is_file())


def test_a_term(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.chdir(paths.CONTENT)
        shutil.unpack_archive(tmp_path / hatchling.build.build_wheel(str(tmp_path)), tmp_path / "installed", "zip")
    course, student = tmp_path / "Chemistry 1", tmp_path / "ann/week-1"

    def run(*command, cwd=course, package=tmp_path / "installed"):
        path = {"PYTHONPATH": os.pathsep.join([str(package), os.environ["PYTHONPATH"]])}
        command = [sys.executable, *map(str, command)]
        finished = subprocess.run(command, cwd=cwd, env=os.environ | path, capture_output=True, encoding="utf-8")
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    def workbook(*arguments, **where):
        return run("-m", "etl_workbook", *arguments, **where)

    assert "bundled" in run("-c", "from etl_workbook import paths; print(paths.CONTENT)", cwd=tmp_path)
    workbook("new", course, "--empty", cwd=tmp_path)
    workbook("add", "01_readings")
    workbook("add", "02_final_exam")
    exam = course / "lessons/02_final_exam"
    (exam / "data").mkdir()
    (exam / "data/masses.json").write_text('{"H": 1, "O": 16}', encoding="utf-8")
    (exam / "hidden_checks.py").write_text(HIDDEN, encoding="utf-8")
    (exam / "marking notes.txt").write_text("Water, which nobody may see beforehand.", encoding="utf-8")
    with (exam / "lesson.py").open("a", encoding="utf-8") as source:
        source.write(MOLAR_MASS)
    assert workbook("verify").count("proved") == 2
    assert workbook("build").count("wrote") == 4

    workbook("handout", tmp_path / "week-1.zip", "01")
    zipfile.ZipFile(tmp_path / "week-1.zip").extractall(student.parent)
    assert "final_exam" not in everything_in(student) and "molar_mass" not in everything_in(student)
    as_student = {"cwd": student, "package": student / "src"}
    first, second = student / "notebooks/01_readings.ipynb", student / "notebooks/02_final_exam.ipynb"
    edit(first, "...  # your code here", "return max(readings) - min(readings)")
    run("-m", "papermill", first, first, **as_student)

    edit(course / "lessons/01_readings/lesson.py", "Open with a question", "Begin with a question")
    workbook("handout", tmp_path / "week-2.zip")
    said = workbook("update", tmp_path / "week-2.zip", **as_student)

    assert "updated notebooks/01_readings.ipynb" in said and "added   notebooks/02_final_exam.ipynb" in said
    assert "Begin with" in first.read_text(encoding="utf-8")
    assert "271828" not in everything_in(student) and "Water, which" not in everything_in(student)
    # Right on the cases that she can see, and wrong on the hidden one.
    blank = second.read_text(encoding="utf-8")
    for code in ("return max(*readings, 0) - min(readings)", "return sum(1 if atom == 'H' else 16 for atom in atoms)"):
        blank = blank.replace("...  # your code here", code, 1)
    second.write_text(blank, encoding="utf-8")
    run("-m", "papermill", second, second, "-p", "strict", "True", **as_student)
    progress = workbook("progress", "01", "02", **as_student)
    assert progress.count("right      spread") == 2 and "answered   molar_mass" in progress
    assert "4 not tried" in workbook("progress", "00", cwd=tmp_path)

    shutil.copytree(student / "notebooks", tmp_path / "in/ann")
    workbook("grade", tmp_path / "in", "--out", tmp_path / "marks")
    with (tmp_path / "marks/grades.csv").open(encoding="utf-8") as file:
        assert [(row["score"], row["max_score"]) for row in csv.DictReader(file)] == [("1", "1"), ("1", "2")]

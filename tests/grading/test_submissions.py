"""Whose file it is, which lesson it is, and what is refused. No kernel runs here."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.cli.grade import command
from etl_workbook.course import catalog, lesson_code
from etl_workbook.errors import WorkbookError
from etl_workbook.grading import seeds
from etl_workbook.grading.enrolment import Student
from etl_workbook.grading.marking import Settings
from etl_workbook.grading.reports import file_name
from etl_workbook.grading.round_trip import Options, grade_class
from etl_workbook.grading.submissions import find_submissions

COURSE = catalog.current()
SETTINGS = Settings(seed=1, cell_seconds=5, total_seconds=60, memory_mb=2000, at_once=1)


def grades(folder, **options):
    return [mark.grade for mark in grade_class(COURSE, folder, folder / "out", Options(**options), SETTINGS).marks]


def read_seeds(path, names):
    return seeds.read_seeds(path, [Student(name) for name in names])


def notebook(*sources, **metadata):
    return json.dumps({"cells": [{"cell_type": "code", "source": source} for source in sources], "metadata": metadata})


@pytest.mark.parametrize(
    "text, expected",
    [
        (notebook('start_lesson("01")', workbook={"lesson": "lesson_02"}), "lesson_02"),
        (notebook("start_lesson('01')", workbook="mine"), "lesson_01"),
        ("\ufeff" + notebook(["def survey(:\r\n", "  oops \ud800"]), "lesson_01"),
        (notebook("print(1)"), "not one of the lessons"),
        (notebook(*["1"] * 2001), "more than 2,000 cells or 1,000,000 characters of code"),
        *[(text, "not a notebook") for text in ["", "[]", '{"cells": 3}', "<html>", notebook("1")[:-9]]],
        ("[" * 100_000, "not a notebook"),
    ],
    ids=range(11),
)
def test_the_lesson_comes_from_metadata_or_contents_and_never_the_name(tmp_path, text, expected):
    (tmp_path / "00_start_here.ipynb").write_text(text, encoding="utf-8")
    [submission] = find_submissions(COURSE, tmp_path)
    assert (submission.entry.slug if submission.entry else submission.problem) == expected


def test_without_airflow_its_lessons_are_not_graded_rather_than_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson_code, "obstacle", lambda entry: "Airflow is not installed. Install it.")
    (tmp_path / "ann.ipynb").write_text(notebook('start_lesson("01")'), encoding="utf-8")
    [grade] = grades(tmp_path)
    assert (grade.score, grade.max_score, grade.status) == (None, 5, "not graded: Airflow is not installed")


@pytest.mark.parametrize("line", ["seed = 7", 'seed = "7"', "seed: int = 7  # mine"])
def test_a_capstone_for_a_seed_that_the_teacher_did_not_give_is_not_graded(tmp_path, line):
    (tmp_path / "ann.ipynb").write_text(notebook(f"strict = False\n{line}", 'start_lesson("16")'), encoding="utf-8")
    [grade] = grades(tmp_path)
    assert grade.score is None and "-p seed 7" in grade.status


@pytest.mark.parametrize(
    "parameters, message", [({"source": "live"}, "cannot be set"), ({"contry": "Peru"}, "Did you mean `country`")]
)
def test_bad_parameters_are_refused_before_anything_runs(tmp_path, parameters, message):
    (tmp_path / "ann.ipynb").write_text(notebook('start_lesson("01")'), encoding="utf-8")
    with pytest.raises(WorkbookError, match=message):
        grades(tmp_path, parameters=parameters)


def test_earlier_grades_are_not_overwritten(tmp_path):
    (tmp_path / "grades.csv").write_text("adjusted by hand", encoding="utf-8")
    with pytest.raises(WorkbookError, match="already holds files"):
        command.main([str(tmp_path), "--out", str(tmp_path)], standalone_mode=False)
    assert (tmp_path / "grades.csv").read_text(encoding="utf-8") == "adjusted by hand"


def test_seeds_are_read_as_a_spreadsheet_saves_them(tmp_path):
    path = tmp_path / "seeds.csv"
    path.write_text("Seed;Student\r\n7; ANN\r\n;\r\n8;bo\r\n", encoding="utf-8-sig")
    assert read_seeds(path, {"Ann"}) == {"Ann": "7"}
    with pytest.raises(WorkbookError, match="no seed for 'cy'"):
        read_seeds(path, {"Ann", "cy"})


@given(st.text(min_size=1))
def test_each_student_gets_a_safe_file_of_their_own(name):
    assert re.fullmatch(r"[\w-]{1,60}", file_name(name))
    spellings = {name, name.upper(), name.lower(), f"../{name}"}
    assert len({file_name(spelling).lower() for spelling in spellings}) == len(spellings)


def test_seeds_may_have_a_title_and_names_as_a_mac_or_grades_csv_spells_them(tmp_path):
    path = tmp_path / "seeds.csv"
    path.write_text("Capstone, spring\n\nstudent\tseed\nZo\u00eb\t7\n'=Bo\t8\n", encoding="utf-8")
    assert read_seeds(path, {"Zoe\u0308", "=Bo"}) == {"Zoe\u0308": "7", "=Bo": "8"}


@pytest.mark.parametrize(
    "content, message",
    [
        (b"student,seed\nZo\xeb,7", "save it as CSV UTF-8"),
        (b"student,seed\nann,seven", "gives 'ann' the seed 'seven'"),
        (b"name,number\nann,7", "needs the columns student and seed"),
    ],
)
def test_a_faulty_list_of_seeds_names_the_cause(tmp_path, content, message):
    (tmp_path / "seeds.csv").write_bytes(content)
    with pytest.raises(WorkbookError, match=message):
        read_seeds(tmp_path / "seeds.csv", {"Zoë"})

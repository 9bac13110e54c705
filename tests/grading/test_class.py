"""A generated class, with every kind of mess, gets exactly the marks that it earned."""

import html
import json
import re
import shlex

import pytest

from etl_workbook.course import catalog
from etl_workbook.course.lesson_code import exercises_of
from etl_workbook.grading.reports import file_name


def results(out, student):
    return json.loads((out / "gradescope" / file_name(student) / "results.json").read_bytes())


def surprises(students, rows, out):
    rows = {row["student"].removeprefix("'"): row for row in rows}
    assert set(rows) == set(students)
    for student, work in students.items():
        row = rows[student]
        if work is None:
            assert row["status"].startswith("not a notebook") and row["score"] == ""
            assert "score" not in results(out, student)
            continue
        assert (row["lesson"], row["status"]) == (work.entry.name, "graded"), student
        exercises = exercises_of(work.entry)
        for (name, verdict), test in zip(work.expected.items(), results(out, student)["tests"], strict=True):
            starts = {"right": "Right.", "not tried": "Not tried.", "wrong": "Not yet."}
            if not test["output"].startswith(starts.get(verdict) or f"Not yet. {exercises[name].mistakes[verdict]}"):
                yield f"{student}: {name} should be {verdict}, and is {test['output']}"
        earned = list(work.expected.values()).count("right")
        if (row["score"], row["max_score"]) != (str(earned), str(len(exercises))):
            yield f"{student} should have {earned}: {row}"


@pytest.fixture(scope="module")
def ten(classroom, grade, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ten")
    students = classroom.make_class(folder / "in", 10)
    return students, grade(folder / "in", folder / "out", "--cell-seconds", 4, "--seed", 271828), folder / "out"


def test_a_class_of_ten(ten):
    assert not list(surprises(*ten))
    students, rows, _ = ten
    scores = {row["student"].removeprefix("'"): row["score"] for row in rows}
    assert [scores[student] for student in list(students)[:3]] == ["5", "0", "0"]  # solved, blank, outputs pasted in


def test_names_and_output_stay_text(ten):
    _, rows, out = ten
    assert "'=Bo &amp;_2" in [row["student"] for row in rows]
    index = (out / "index.html").read_text(encoding="utf-8")
    assert "=Bo &amp;amp;_2" in index
    pages = "".join(page.read_text(encoding="utf-8") for page in out.glob("feedback/*.html"))
    assert "&lt;script&gt;" in pages and "<script>" not in pages


def test_the_class_page_gives_pass_rates_and_mistakes(ten):
    students, _, out = ten
    index = (out / "index.html").read_text(encoding="utf-8")
    own = [work.expected for work in students.values() if work and work.entry.number == "01"]
    for name in own[0]:
        rate = round(100 * sum(expected[name] == "right" for expected in own) / len(own))
        assert re.search(rf"<code>{name}</code></td>\s*<td[^\n]*</span>{rate}%", index)
    assert "The most common mistakes" in index and "No cause was named." in index


def test_no_feedback_names_anothers_file(ten):
    students, _, out = ten
    for student in students:
        page = html.unescape((out / "feedback" / f"{file_name(student)}.html").read_text(encoding="utf-8"))
        assert [other for other in students if other.removeprefix("leeann") in page] == [student]


@pytest.mark.parametrize("student", ["Zoë 4", "leeann_7001"])
def test_the_command_on_each_feedback_page_replays_its_marks(ten, workbook, student):
    students, _, out = ten
    page = (out / "feedback" / f"{file_name(student)}.html").read_text(encoding="utf-8")
    command = shlex.split(re.findall(r"<pre>(workbook grade .*)</pre>", page)[0].replace("&#39;", "'"))
    assert workbook(*command[1:], cwd=out.parent / "in").returncode == 0
    replayed = json.loads((out.parent / "in" / command[-1] / "results.json").read_bytes())
    assert replayed["tests"] == results(out, student)["tests"]
    assert set(students[student].expected.values()) != {"right"}


@pytest.mark.opt_in
def test_a_class_of_a_hundred_twice(classroom, grade, tmp_path):
    students = classroom.make_class(tmp_path / "in", 100)
    for out in (tmp_path / "first", tmp_path / "second"):
        assert not list(surprises(students, grade(tmp_path / "in", out, "--cell-seconds", 5), out))
    assert (tmp_path / "first" / "grades.csv").read_bytes() == (tmp_path / "second" / "grades.csv").read_bytes()


@pytest.mark.opt_in
def test_every_solved_notebook_gets_full_marks_and_every_blank_none(classroom, grade, tmp_path):
    for entry in catalog.current().entries:
        classroom.solved(classroom.Work(entry.slug)).save(tmp_path / "in" / "solved" / entry.notebook)
        classroom.Work(entry.slug).save(tmp_path / "in" / "blank" / entry.notebook)
    rows = grade(tmp_path / "in", tmp_path / "out")
    assert len(rows) == 2 * len(catalog.current().entries)
    for row in rows:
        if row["status"] != "not graded: Airflow is not installed":
            assert (row["status"], row["score"]) == ("graded", row["max_score"] if row["student"] == "solved" else "0")
    for page in tmp_path.glob("out/feedback/*.html"):
        assert "Cells that did not finish" not in page.read_text(encoding="utf-8")

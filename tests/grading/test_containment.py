"""Accidents cost only the answers that depend on them, and an answer is judged as it stood at its check."""

import html
import json
import subprocess

import pytest

from etl_workbook import paths
from etl_workbook.practice_api import PracticeApi

LOOK_AROUND = """
import os
assert (source, country) == ("practice", "Chile") and "hunter2" not in str(os.environ), "the wrong settings"
"""
AS_SUPERUSER = """
%%sql
CREATE ROLE reader;
"""


def before_its_check(work, name):
    return next(place for place, cell in enumerate(work.notebook.cells) if f'check("{name}")' in cell.source)


@pytest.fixture(scope="module")
def batch(classroom, grade, tmp_path_factory):
    folder = tmp_path_factory.mktemp("contained")
    with PracticeApi() as elsewhere:
        settings = classroom.solved(classroom.Work("01"))
        settings.notebook.cells[1].source = f'source = "{elsewhere.base_url}"\ndatabase = "mine"\ncountry = "Peru"'
        settings.add(LOOK_AROUND, 3)
        settings.add("exit()", 4)
        settings.add("while True:\n    print('x' * 100_000)\n    display('x' * 1_000_000)", 5)
        settings.add(AS_SUPERUSER.strip(), 6)
        settings.add("%%sql\nSELECT pg_create_logical_replication_slot('changes', 'pgoutput')", 6)
        settings.save(folder / "in" / "settings.ipynb")

        greedy = classroom.solved(classroom.Work("03"))
        greedy.add("assert seed == 7, 'the wrong seed'", 3)
        (folder / "seeds.csv").write_text("student,seed\ngreedy,7\nvariant,3\npeeks,3\n", encoding="utf-8")
        greedy.add("hoard = b'x' * 900_000_000\nimport time; time.sleep(3)", 3)
        greedy.add("import time\nwhile True:\n    try: time.sleep(1)\n    except: pass", 3)
        greedy.save(folder / "in" / "greedy.ipynb")

        order = classroom.Work("01")
        # The first cell can run only after the third, and must not then replace the second.
        order.add("late = helper\ndef first_pages(records):\n    return []", 0)
        order.add(order.solutions["first_pages"], 1)
        order.add("helper = 1", 2)
        order.add(f"{order.solutions['owner_of']}\nowner_of = decorate(owner_of)", 0)
        order.add("def decorate(function):\n    return function", len(order.notebook.cells))
        order.answer("search", "def search(url, country, name):\n    import os\n    os._exit(1)", "wrong")
        order.answer("diagnose", order.solutions["diagnose"].replace("def diagnose", "def what_happened"), "wrong")
        order.answer("survey", order.solutions["survey"].replace("def survey", "def Survey"), "wrong")
        order.save(folder / "in" / "order" / "new.ipynb")
        (folder / "in" / "order" / "old.ipynb").write_text(
            json.dumps({"cells": [], "metadata": {"workbook": {"lesson": "lesson_01"}}}), encoding="utf-8"
        )

        reuses = classroom.solved(classroom.Work("02"))
        reuses.add("pd = 'paid'\narea_table = area_table.__name__", len(reuses.notebook.cells))
        reuses.save(folder / "in" / "reuses.ipynb")

        needs_table = classroom.solved(classroom.Work("00"))
        first = "import pandas\npandas.read_sql('SELECT * FROM countries', lesson.engine)\n"
        needs_table.answer("in_millions", first + needs_table.solutions["in_millions"], "right")
        needs_table.save(folder / "in" / "table.ipynb")

        explores = (
            "body = requests.get(lesson.api.url('/trips')).json()\nassert 'ticket' in body['items'][0] and not seed"
        )
        peeks = "from etl_workbook.practice_api.bike_hire import Variant"
        for student, code in {"variant": explores, "peeks": peeks}.items():
            capstone = classroom.Work("16")
            capstone.add(code, before_its_check(capstone, "extract_trips"))
            capstone.save(folder / "in" / f"{student}.ipynb")

        options = ["--cell-seconds", 4, "--memory-mb", 800, "-p", "country", "Chile"]
        options += ["--student-seeds", folder / "seeds.csv", "--seed", 271828]
        rows = grade(folder / "in", folder / "out", *options, env={"TEACHERS_TOKEN": "hunter2"})
        assert not elsewhere.log
    return {row["student"]: row for row in rows}, folder / "out"


def page(batch, student):
    return html.unescape((batch[1] / "feedback" / f"{student}.html").read_text(encoding="utf-8"))


def test_the_teachers_settings_decide_and_their_environment_is_not_passed_on(batch):
    assert batch[0]["settings"]["score"] == "5"
    assert "was stopped after 4 seconds" in page(batch, "settings") and "raised" not in page(batch, "settings")


def test_a_students_seed_reaches_the_lesson(batch):
    assert "the wrong seed" not in page(batch, "greedy")
    assert "and graded with 7." in page(batch, "greedy") and "-p seed 7" in page(batch, "greedy")


def test_the_capstones_edition_can_be_explored_but_not_read(batch):
    assert "raised" not in page(batch, "variant")
    assert "raised ModuleNotFoundError" in page(batch, "peeks")


def test_limits_cost_only_their_own_cell(batch):
    assert batch[0]["greedy"]["score"] == batch[0]["greedy"]["max_score"]
    assert "used more than 800 MB of memory" in page(batch, "greedy")
    assert "was stopped after 4 seconds" in page(batch, "greedy")


def test_cells_out_of_order_an_answer_that_ends_its_process_and_other_names(batch):
    tests = json.loads((batch[1] / "gradescope" / "order" / "results.json").read_bytes())["tests"]
    assert [test["score"] for test in tests] == [1, 0, 1, 0, 0]
    assert "ended Python itself" in tests[1]["output"]
    assert "defines `what_happened`" in tests[3]["output"] and "defines `Survey`" in tests[4]["output"]


def test_a_name_that_is_reused_further_down_costs_nothing(batch):
    assert batch[0]["reuses"]["score"] == "5"


def test_the_lessons_cells_are_run_when_an_answer_needs_their_tables(batch):
    assert batch[0]["table"]["score"] == "4" and "raised" not in page(batch, "table")


def test_the_best_of_two_files_counts_and_both_are_reported(batch):
    assert batch[0]["order"]["score"] == "2"
    note = "order/new.ipynb counts, and order/old.ipynb (scored 0) does not."
    assert note in page(batch, "order") and note in (batch[1] / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "chosen", [("05_", "16_", "incidents/3_"), pytest.param(("",), marks=pytest.mark.opt_in)], ids=["some", "all"]
)
def test_notebooks_solved_with_version_1_get_full_marks(classroom, grade, tmp_path, chosen):
    for entry in [entry for entry in classroom.COURSE.entries if entry.name.startswith(chosen)]:
        shown = subprocess.run(
            ["git", "show", f"76e2767:solutions/{entry.notebook}"], cwd=paths.CONTENT, capture_output=True
        )
        if not shown.returncode:
            (tmp_path / "in").mkdir(exist_ok=True)
            (tmp_path / "in" / f"{entry.slug}.ipynb").write_bytes(shown.stdout)
    if not (tmp_path / "in").exists():
        pytest.skip("this copy has no history")
    for row in grade(tmp_path / "in", tmp_path / "out"):
        assert row["score"] == row["max_score"] or "is not installed" in row["status"], row


@pytest.mark.opt_in
def test_every_other_right_answer_gets_its_point(classroom, grade, tmp_path):
    for entry in classroom.COURSE.entries:
        others = {
            name: [code for verdict, code in own if verdict == "right"]
            for name, own in classroom.answers(entry).items()
        }
        for turn in range(max(map(len, others.values()), default=0)):
            work = classroom.solved(classroom.Work(entry.slug))
            for name, codes in others.items():
                for code in codes[turn : turn + 1]:
                    work.answer(name, code, "right")
            work.save(tmp_path / "in" / f"student{turn}" / work.name)
    rows = grade(tmp_path / "in", tmp_path / "out", "--folders", "students")
    assert not [row for row in rows if row["score"] != row["max_score"] and "is not installed" not in row["status"]]

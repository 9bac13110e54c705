"""Accidents stay inside their submission, and cost only the answers that depend on them."""

import json
import sys

import psutil
import psycopg2
import pytest

from etl_workbook import postgres
from etl_workbook.course import catalog
from etl_workbook.grading.sandbox import sandboxes
from etl_workbook.practice_api import PracticeApi

LOOK_AROUND = """
import json, os, pathlib, subprocess, sys
sleeper = [sys.executable, "-c", "import time; time.sleep(120)"]
child = subprocess.Popen(sleeper, env={{}} if os.name == "posix" else None, start_new_session=True)
# Its parent ends at once, so it leaves the kernel's family tree.
launch = f"import subprocess; print(subprocess.Popen({{sleeper}}, start_new_session=True, stdout=-3).pid)"
daemon = int(subprocess.check_output([sys.executable, "-c", launch]))
seen = dict(environment=dict(os.environ), source=source, country=country, folder=os.getcwd(), url=lesson.database_url)
pathlib.Path({path!r}).write_text(json.dumps(seen | dict(pids=[os.getpid(), child.pid, daemon])))
"""


@pytest.fixture(scope="module")
def batch(classroom, grade, tmp_path_factory):
    folder = tmp_path_factory.mktemp("contained")
    with PracticeApi() as elsewhere:
        settings = classroom.solved(classroom.Work("01"))
        settings.notebook.cells[1].source = f'source = "{elsewhere.base_url}"\ndatabase = "mine"\ncountry = "Peru"'
        settings.add(LOOK_AROUND.format(path=str(folder / "seen.json")), 3)
        settings.add("exit()", 4)
        settings.add("while True:\n    print('x' * 100_000)\n    display('x' * 1_000_000)", 5)
        settings.save(folder / "in" / "settings.ipynb")

        greedy = classroom.solved(classroom.Work("03"))
        greedy.add("assert seed == lesson.new_trial(lesson.exercises['Card']).variant == 7, 'the wrong seed'", 3)
        (folder / "seeds.csv").write_text("student,seed\ngreedy,7\n", encoding="utf-8")
        greedy.add("hoard = b'x' * 900_000_000", 3)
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
        order.save(folder / "in" / "order" / "new.ipynb")
        (folder / "in" / "order" / "old.ipynb").write_text(
            json.dumps({"cells": [], "metadata": {"workbook": {"lesson": "lesson_01"}}}), encoding="utf-8"
        )

        options = ["--cell-seconds", 4, "--memory-mb", 800, "-p", "country", "Chile"]
        options += ["--student-seeds", folder / "seeds.csv", "--seed", 271828]
        rows = grade(folder / "in", folder / "out", *options, env={"TEACHERS_TOKEN": "hunter2"})
        assert not elsewhere.log
    return {row["student"]: row for row in rows}, json.loads((folder / "seen.json").read_bytes()), folder / "out"


def page(batch, student):
    return (batch[2] / "feedback" / f"{student}.html").read_text(encoding="utf-8")


def test_the_teachers_settings_decide(batch):
    rows, seen, _ = batch
    assert (seen["source"], seen["country"]) == ("practice", "Chile")
    assert "/scratch_" in seen["url"] and "//student_" in seen["url"]
    assert rows["settings"]["score"] == "5"


def test_a_students_seed_reaches_the_lesson_and_its_checks(batch):
    assert "the wrong seed" not in page(batch, "greedy")
    assert "and graded with 7." in page(batch, "greedy") and "-p seed 7" in page(batch, "greedy")


def test_the_teachers_environment_is_not_passed_on(batch, server_url):
    environment = batch[1]["environment"]
    assert "hunter2" not in str(environment) and server_url not in str(environment)
    assert batch[1]["folder"].startswith(environment["HOME"])


def test_nothing_is_left_behind(batch, tmp_path):
    seen = batch[1]
    assert not (tmp_path / seen["environment"]["HOME"]).exists()
    assert not [pid for pid in seen["pids"] if psutil.pid_exists(pid) and psutil.Process(pid).status() != "zombie"]


def test_limits_cost_only_their_own_cell(batch):
    assert batch[0]["greedy"]["score"] == batch[0]["greedy"]["max_score"]
    assert "used more than 800 MB of memory" in page(batch, "greedy")
    assert "was stopped after 4 seconds" in page(batch, "greedy")
    assert "was stopped at 20 MB of output" in page(batch, "settings")


def test_cells_out_of_order_and_an_answer_that_ends_the_kernel(batch):
    tests = json.loads((batch[2] / "gradescope" / "order" / "results.json").read_bytes())["tests"]
    assert [test["score"] for test in tests] == [1, 0, 1, 0, 0]
    assert "ended Python itself" in tests[1]["output"]


def test_the_best_of_two_files_counts_and_both_are_reported(batch):
    assert batch[0]["order"]["score"] == "2"
    note = "order/new.ipynb counts, and order/old.ipynb (scored 0) does not."
    assert note in page(batch, "order") and note in (batch[2] / "index.html").read_text(encoding="utf-8")


def test_a_role_cannot_reach_anothers_database_or_the_servers_password(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path) if sys.platform == "linux" else None)
    with sandboxes(catalog.current(), 2) as boxes, boxes.new() as one, boxes.new() as other:
        mine, theirs = (box.environment["WORKBOOK_DATABASE_URL"] for box in (one, other))
        postgres.create_database(theirs, "theirs")
        with pytest.raises(psycopg2.OperationalError, match="permission denied"):
            psycopg2.connect(postgres.with_database(mine, "theirs"))
        with postgres.connect(mine) as cursor:
            for statement in ("DROP DATABASE theirs", "SELECT * FROM pg_authid", "CREATE ROLE friend"):
                with pytest.raises(psycopg2.errors.InsufficientPrivilege):
                    cursor.execute(statement)
        password = postgres.settings(boxes.admin_url)["POSTGRES_PASSWORD"].encode()
        assert not any(password in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

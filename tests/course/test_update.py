"""`workbook update` from a hand-out, a zip and a clone's remote, and when it is killed."""

import itertools
import os
import shutil
import subprocess
import sys

import pytest

from etl_workbook.course import catalog
from etl_workbook.course.reset import restore
from etl_workbook.course.update import update
from etl_workbook.errors import WorkbookError
from etl_workbook.publishing.fresh_copy import finish, lay_out_empty
from etl_workbook.publishing.handout import hand_out
from etl_workbook.publishing.new_lesson import add_lesson

NOTEBOOK, SOURCE = "notebooks/01_rain.ipynb", "lessons/01_rain/lesson.py"
# Ends the process, as `kill -9` would, just before the nth time that it renames or removes a file.
KILLED = """
import itertools, os, pathlib, sys
from etl_workbook.course.update import update
count = itertools.count()
def die(event, arguments):
    if event in ("os.rename", "os.remove") and sys.argv[1] in str(arguments) and next(count) == int(sys.argv[3]):
        os._exit(9)
sys.addaudithook(die)
update(pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]))
"""


def text(path):
    return path.read_text(encoding="utf-8")


def edit(path, old, new):
    assert old in text(path)
    path.write_text(text(path).replace(old, new), encoding="utf-8")


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and not {".workbook", ".git"} & set(path.parts)]
    return {path.relative_to(folder): path.read_bytes() for path in files if path.suffix != ".pyc"}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.com", *map(str, arguments)]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def teacher(tmp_path):
    lay_out_empty(tmp_path / "teacher")
    add_lesson(catalog.Course(tmp_path / "teacher"), "01_rain")
    finish(tmp_path / "teacher")
    return tmp_path / "teacher"


@pytest.fixture
def student(teacher, tmp_path):
    hand_out(tmp_path / "student", catalog.Course(teacher).entries)
    edit(tmp_path / "student" / NOTEBOOK, "...  # your code here", "return 'mine'")
    return tmp_path / "student"


def next_week(teacher):
    edit(teacher / SOURCE, "Open with a question", "Begin with a question")
    return add_lesson(catalog.Course(teacher), "02_wind")


def test_a_later_hand_out_joins_an_earlier_one_and_can_be_undone(teacher, student, tmp_path):
    hand_out(tmp_path / "week 2.zip", [next_week(teacher)])
    before = contents(student)

    assert "added   notebooks/02_wind.ipynb" in update(student, tmp_path / "week 2.zip")

    assert [entry.name for entry in catalog.Course(student).entries] == ["01_rain", "02_wind"]
    assert text(student / NOTEBOOK).encode() == before[(student / NOTEBOOK).relative_to(student)]
    assert update(student, tmp_path / "week 2.zip") == ["Everything is up to date."]
    after = contents(student)
    said = list(restore(catalog.Course(student), student, "update"))
    assert contents(student) == before
    list(restore(catalog.Course(student), student, said[-1].split()[-1].strip("`.")))
    assert contents(student) == after


def test_a_file_that_the_learner_changed_or_made_is_kept(teacher, student, tmp_path):
    edit(student / "lessons/01_rain/checks.py", "Python has", "I know that Python has")
    (student / "lessons/01_rain/notes.txt").write_text("mine", encoding="utf-8")
    edit(student / "README.md", "## Handing in", "## Friday!")
    edit(teacher / "lessons/01_rain/checks.py", "([7], 0)", "([8], 0)")
    hand_out(tmp_path / "newer", next_week(teacher).course.entries)

    said = "\n".join(update(student, tmp_path / "newer"))

    assert "kept    lessons/01_rain/checks.py" in said and "README" not in said
    assert "I know" in text(student / "lessons/01_rain/checks.py") and "Friday" in text(student / "README.md")
    assert "([8], 0)" in text(student / "lessons/01_rain/checks.py.new")
    assert text(student / "lessons/01_rain/notes.txt") == "mine"
    assert "Begin with" in text(student / NOTEBOOK) and "return 'mine'" in text(student / NOTEBOOK)


def test_a_renamed_lesson_takes_its_answers_along_and_a_damaged_notebook_is_left(teacher, student, tmp_path):
    next_week(teacher)
    (teacher / "lessons/01_rain").rename(teacher / "lessons/01_showers")
    edit(teacher / "course.toml", "01_rain", "01_showers")
    edit(teacher / "lessons/01_showers/lesson.py", "01_rain", "01_showers")
    (student / "notebooks/02_wind.ipynb").write_text("<<<<<<< mine", encoding="utf-8")
    said = "\n".join(update(student, teacher))
    assert "return 'mine'" in text(student / "notebooks/01_showers.ipynb")
    assert "cannot be read" in said and text(student / "notebooks/02_wind.ipynb") == "<<<<<<< mine"


def test_what_is_not_this_course_changes_nothing(student, tmp_path):
    before = contents(student)
    lay_out_empty(tmp_path / "other")
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    for source, message in {"other": "another course", "empty": "not hold one course", "cut.zip": "not a zip"}.items():
        with pytest.raises(WorkbookError, match=message):
            update(student, tmp_path / source)
    assert contents(student) == before


def test_killed_at_any_step_it_is_whole_or_absent(teacher, tmp_path, monkeypatch):
    shutil.copytree(teacher, start := tmp_path / "start")
    edit(start / NOTEBOOK, "...  # your code here", "return 'mine'")
    next_week(teacher)
    states = []
    for step in itertools.count(0, 3):
        shutil.copytree(start, copy := tmp_path / f"copy {step}")
        code = subprocess.run([sys.executable, "-c", KILLED, copy, teacher, str(step)]).returncode
        monkeypatch.chdir(copy)
        catalog.current()  # as any command or set-up cell begins
        states.append(contents(copy))
        if code != 9:
            break
    assert code == 0 and states[-1] != contents(start)
    assert states.count(states[-1]) > 2 and states.count(states[-1]) + states.count(contents(start)) == len(states)


@pytest.mark.parametrize("commits", [False, True])
def test_a_clone_takes_its_remote_over_edited_notebooks(teacher, tmp_path, commits):
    (teacher / "old.txt").write_text("withdrawn", encoding="utf-8")
    shutil.rmtree(teacher / ".workbook")
    for command in (["init"], ["add", "."], ["commit", "-m", "Week 1"], ["clone", teacher, tmp_path / "clone"]):
        git(teacher, *command)
    clone = tmp_path / "clone"
    edit(clone / NOTEBOOK, "...  # your code here", "return 'mine'")
    edit(clone / SOURCE, "is never empty", "is never ever empty")
    if commits:
        git(clone, "commit", "-am", "My answers")
    next_week(teacher)
    finish(teacher)
    shutil.rmtree(teacher / ".workbook")
    for command in (["rm", "old.txt"], ["add", "."], ["commit", "-m", "Week 2"]):
        git(teacher, *command)

    update(clone, None)

    assert all(words in text(clone / NOTEBOOK) for words in ("return 'mine'", "Begin with", "never ever"))
    assert not (clone / "old.txt").exists()
    assert git(clone, "status", "--porcelain").split() == ["M", SOURCE, "M", NOTEBOOK]
    assert "Week 2" in git(clone, "log") and ("My answers" in git(clone, "log")) == commits
    assert "up to date" in git(clone, "pull", "--no-rebase")
    assert update(clone, None) == ["Everything is up to date."]

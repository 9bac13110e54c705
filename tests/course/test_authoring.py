"""An author's mistake gets its file, line and cure. A solution is never published by one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.course import catalog, markers
from etl_workbook.course.editions import learner_edition, solved_edition
from etl_workbook.course.source import read_cells, write_cells
from etl_workbook.course.state import database_name, progress_file
from etl_workbook.errors import WorkbookError
from etl_workbook.publishing import verify
from etl_workbook.publishing.fresh_copy import lay_out, lay_out_empty
from etl_workbook.publishing.new_lesson import add_lesson

SOLUTION = "max(readings) - min(readings)"


@pytest.fixture
def course(tmp_path, monkeypatch):
    lay_out_empty(tmp_path / "weather")
    monkeypatch.chdir(tmp_path / "weather")
    return add_lesson(catalog.current(), "01_Rain fall").root


def edit(course, file, old, new):
    path = course / file if file == "course.toml" else course / "lessons/01_rain_fall" / file
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("lesson.py", "    ### END SOLUTION\n", "", "lesson.py, line 24: This solution has no end"),
        ("lesson.py", "    ### BEGIN SOLUTION\n", "", "lesson.py, line 25: This solution has no beginning"),
        ("lesson.py", " SOLUTION", " SOLUTON", "lesson.py, line 24: This looks like a solution's marker"),
        ("lesson.py", "):\n    ### BEGIN", "):  ### BEGIN", "lesson.py, line 23: This looks like"),
        ("lesson.py", "    ### ", "    # not the ", "lesson.py, line 24: This looks like"),
        ("lesson.py", " SOLUTION", " ANSWER", "lesson.py, line 23: Learners would see the answer"),
        ("lesson.py", "exercise=", "excercise=", "lesson.py, line 22: A cell has no `excercise`"),
        ("lesson.py", "# Write `spread", "Write `spread", "lesson.py, line 19: Start each line of prose"),
        ("lesson.py", 'exercise="spread"', 'exercise="range"', "checks.py, line 6: The lesson has no exercise spread"),
        ("lesson.py", "def spread", "def width", "lesson.py, line 22: This cell does not define spread"),
        ("lesson.py", 'lesson.check("spread")', "pass", "lesson.py, line 22: Learners cannot check spread"),
        ("lesson.py", '("01_rain_fall")', '("02")', "lesson.py, line 14: That is another lesson"),
        ("lesson.py", ' tags=["parameters"]', "", "lesson.py, line 1: The lesson has no parameters cell"),
        ("lesson.py", "strict = False", "strict = false", "lesson.py, line 8: NameError"),
        ("lesson.py", "strict = False", "", "lesson.py, line 7: The parameter `strict` is not set: set it here"),
        ("checks.py", "spread = ", "_ = None and ", "lesson.py, line 22: spread has no check"),
        ("checks.py", "([7], 0),", "([7], 0]],", "checks.py, line 8: SyntaxError"),
        ("checks.py", "import Case, ", "import ", "checks.py, line 10: NameError"),
        ("checks.py", "etl_workbook.checks", "etl_workbook.cheques", "checks.py, line 3: ModuleNotFoundError"),
        ("checks.py", '{"last_minus_first": 1}', '{"last": 1}', "checks.py, line 6: TypeError: a Case names the"),
        ("answers.py", "spread: right", "spread right", "answers.py, line 4: Head each answer"),
        ("answers.py", "spread: right", "spead: right", "answers.py, line 4: There is no exercise spead"),
        ("answers.py", "spread: right", "spread: good", "answers.py, line 4: spread has no verdict good"),
        ("course.toml", 'title = "weather"', "title = weather", "course.toml, line 3: Invalid value"),
        ("course.toml", 'title = "weather"', 'titel = "weather"', "course.toml, line 3: There is no setting `titel`"),
        ("course.toml", 'title = "weather"', "title = 5", "course.toml, line 3: `title` should be text"),
        ("course.toml", '"01_rain_fall"', '"01_rain"', "course.toml, line 8: There is no folder lessons/01_rain"),
        ("course.toml", '"01_rain_fall"', '"../../x"', "course.toml, line 8: A lesson cannot be called"),
        ("course.toml", '"01_rain_fall",', '"01_rain_fall",\n"01_rain_fall"', "line 9: 01_rain_fall has this number"),
        ("course.toml", '"01_rain_fall"', '{ folder = "01_rain_fall", needs = "git" }', "line 8: `needs` should be"),
    ],
)
def test_a_mistake_is_placed(course, file, old, new, message):
    edit(course, file, old, new)
    with pytest.raises(WorkbookError) as raised:
        verify.prepare(catalog.current().find("01"))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("file", "old", "new", "command", "message"),
    [
        ("lesson.py", "import start_lesson", "import start_lessons", "build", "lesson.py, line 12: The cell that"),
        ("lesson.py", SOLUTION, "max(readings)", "verify", "lesson.py, line 23: This answer to spread should be"),
        ("answers.py", "readings[-1] - readings[0]", SOLUTION, "verify", "answers.py, line 10: This wrong answer"),
        ("answers.py", ": last_minus_first", ": wrong", "verify", "checks.py, line 10: No answer shows that the"),
        (
            "checks.py",
            "spread = ",
            "@exercise\ndef spread(answer):\n    anwser\n\n_ = 0 and ",
            "verify",
            "py, line 8: Name",
        ),
    ],
)
def test_a_mistake_that_shows_only_in_a_kernel_is_placed(course, workbook, file, old, new, command, message):
    edit(course, file, old, new)
    if "@exercise" in new:
        edit(course, "checks.py", "Case, cases", "Case, cases, exercise")
        edit(course, "answers.py", ": last_minus_first", ": wrong")
    finished = workbook(command, "01")
    assert finished.returncode == 1
    assert message in finished.stdout + finished.stderr and "Traceback" not in finished.stdout + finished.stderr


SPACE = st.text(" \t\xa0", max_size=3)


@given(st.lists(SPACE, min_size=4, max_size=4), st.integers(1, 5), st.sampled_from([str.upper, str.lower, str.title]))
def test_a_marker_is_read_however_it_is_spaced(spaces, hashes, case):
    def marker(word):
        return "{}{}{}{}{}{}{}".format(spaces[0], "#" * hashes, spaces[1], case(word), spaces[2], "SOLUTION", spaces[3])

    lines = ['# %% exercise="f"', "def f():", marker("begin"), "    return 'secret'", marker("end"), ""]
    for ending in ("\n", "\r\n"):
        entry = catalog.current().entries[0].with_source(ending.join(lines).encode("utf-8-sig"))
        assert learner_edition(entry).cells[0].source == "def f():\n    ...  # your code here"
        assert solved_edition(entry).cells[0].source == "def f():\n    return 'secret'"


def test_a_solution_in_prose_is_kept_from_learners():
    text = "# %% [markdown]\n# Why?\n# ### BEGIN SOLUTION\n# Because.\n# ### END SOLUTION"
    [cell] = catalog.current().entries[0].with_source(text.encode()).cells
    assert markers.blanked(cell) == "Why?\n*Your answer here.*"


@pytest.mark.parametrize("entry", catalog.current().entries, ids=lambda entry: entry.slug)
def test_cells_that_are_written_read_back_the_same(entry):
    again = read_cells(entry.source, write_cells(entry.cells))
    assert [vars(cell) | {"line": 0} for cell in again] == [vars(cell) | {"line": 0} for cell in entry.cells]


def test_two_courses_share_no_state_and_copies_share_that_of_the_bundled_lessons(tmp_path):
    own, bundled = [], []
    for folder, make in {"a": lay_out, "b": lay_out, "c": lay_out_empty, "d/c": lay_out_empty}.items():
        make(tmp_path / folder)
        own.append(add_lesson(catalog.Course(tmp_path / folder), "60_our_exam"))
        bundled += own[-1].course.entries[:1] if make is lay_out else []
    assert len({progress_file(entry) for entry in own}) == 4
    assert len({database_name(entry, entry.slug, "workbook") for entry in own}) == 4
    assert {database_name(entry, entry.slug, "workbook") for entry in bundled} == {"lesson_00"}


@pytest.mark.parametrize(("name", "message"), [("exam", "with a number"), ("1_again", "has that number already")])
def test_a_bad_name_for_a_lesson_changes_nothing(course, name, message):
    with pytest.raises(WorkbookError, match=message):
        add_lesson(catalog.current(), name)
    assert [path.name for path in (course / "lessons").iterdir()] == ["01_rain_fall"]

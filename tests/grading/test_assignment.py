"""The assignment file, the roster, which work was set, and how points are worked out. No kernel runs here."""

import csv
import io
from datetime import datetime, timedelta
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.checks.checker import Result
from etl_workbook.course import catalog, lesson_code
from etl_workbook.errors import WorkbookError
from etl_workbook.grading.assignment import Assignment, LatePolicy, read_assignment
from etl_workbook.grading.cells import Cell
from etl_workbook.grading.enrolment import Student, gather
from etl_workbook.grading.file_names import platform_name
from etl_workbook.grading.marking import Grade, Settings
from etl_workbook.grading.roster import Roster
from etl_workbook.grading.round_trip import Options, grade_class
from etl_workbook.grading.scores import standing_of
from etl_workbook.grading.similarity import similar_pairs
from etl_workbook.grading.students import Owner
from etl_workbook.grading.submissions import Submission

COURSE = catalog.current()
LESSON = COURSE.find("01")
SETTINGS = Settings(seed=1, cell_seconds=5, total_seconds=60, memory_mb=2000, at_once=1)
START = 'title = "Week 1"\nlessons = ["01"]\n'
OVERRIDE = '[[overrides]]\nstudent = "ann"\npoints = 1\ncomment = "Why."\n'


def assignment(folder, text):
    (folder / "week.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return read_assignment(COURSE, folder / "week.toml")


def sent(name, *code):
    named = platform_name(name)
    owner = Owner(named.student if named else name, PurePosixPath(name), named)
    return Submission(owner.name, name, LESSON, [Cell(one) for one in code], owner=owner)


def test_an_assignment_as_people_type_it(tmp_path):
    read = assignment(
        tmp_path, 'title = "W"\nlessons = [1, "4"]\ndue = 2027-03-01\n[points]\n01.survey = 2\ntracker.py = 0.5'
    )
    assert read.due == datetime(2027, 3, 1, 23, 59)
    assert read.points == {(LESSON, "survey"): 2, (COURSE.find("04"), "tracker.py"): 0.5}


@pytest.mark.parametrize(
    "text, message",
    [
        ('title = "W"\nlessons = ["99"]', "line 2: There is no lesson '99'"),
        ('title = "W"\nlesons = ["01"]', "line 2: There is no setting `lesons` here. Choose from: title, lessons"),
        ('lessons = ["01"]', 'line 1: `title` is missing. Write title = "Week 1"'),
        (START + "title = Week", "line 3: .* missing quote"),
        (START + 'due = "1/3/27"', "line 3: `due` cannot be '1/3/27'. Write due ="),
        (START + "[late]\npercent_per_day = 10", "line 3: A late policy needs a due date"),
        (START + "due = 2027-03-01\n[late]\npercent_per_day = 110", "line 5: `percent_per_day` cannot be 110"),
        (START + "[late]\npercent_per_day = 1\ndue = 2027-03-01", "line 5: .* belongs above"),
        (START + "[points]\nsearch = 1\nsurvy = 2", "line 5: These lessons have no exercise 'survy'. .*01.survey"),
        (START + "[points]\nsurvey = -2", "line 4: `survey` cannot be -2"),
        (START + "[points]\nsurvey = nan", "line 4: `survey` cannot be nan"),
        (START + OVERRIDE + OVERRIDE.replace("= 1", "= 6"), "line 9: This is worth 5 at most"),
        (START + OVERRIDE + OVERRIDE.replace('comment = "Why."', ""), "line 7: `comment` is missing"),
        (START + '[names]\n"an.ipynb" = "ann"', "line 4: Nothing that was handed in is called 'an.ipynb'"),
        (START + OVERRIDE.replace("points = 1", ""), "line 3: This override changes nothing"),
        (START + OVERRIDE + OVERRIDE.replace("ann", "anne"), "line 8: There is no student 'anne'. .* 'ann'"),
        (START + OVERRIDE.replace("[[overrides]]", "[overrides]"), "line 3: .* two pairs of brackets"),
    ],
)
def test_a_mistake_gets_its_file_line_and_cure(tmp_path, text, message):
    with pytest.raises(WorkbookError, match=f"week.toml, {message}"):
        gather([sent("ann")], None, assignment(tmp_path, text))


@given(
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.sampled_from(["", "sep=;\n", "Spring, 2027\n\n"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_a_roster_is_the_same_however_it_was_saved(tmp_path_factory, separator, encoding, quoting, title, end):
    text = io.StringIO()
    rows = [["Student", "ID", "Section", ""], ["  Points Possible", "", ""], ["Zoë, Ann ", "7", "A;B"], ["", "", ""]]
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=end).writerows(rows)
    path = tmp_path_factory.mktemp("roster") / "roster.csv"
    path.write_bytes((title + text.getvalue()).encode(encoding))
    roster = Roster(path)
    assert (roster.platform, [(one.id, one.name) for one in roster.people]) == ("Canvas", [("7", "Zoë, Ann")])


@pytest.mark.parametrize(
    "content, message",
    [
        (b"student\nZo\xeb", "save it as CSV UTF-8"),
        (b"Vorname,Nachname\nAnn,Lee", "not a roster that we know"),
        (b"Student,ID,Section\nAnn,1.2E+16,A\nBo,1.2E+16,A", "may have rounded it"),
    ],
)
def test_a_faulty_roster_names_the_cause(tmp_path, content, message):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(WorkbookError, match=message):
        Roster(tmp_path / "roster.csv")


@pytest.mark.parametrize(
    "roster, expected",
    [
        (
            'Student,ID,SIS Login ID,Section\n"Lee, Ann",101,alee,A\n"Li, Bo",102,b1,A\n"Li, Bo",103,b2,A',
            {
                "leeann_101_5555_a.ipynb": "Lee, Ann",
                "ALEE": "Lee, Ann",
                "cs_101_2026_cy.ipynb": "cs_101",
                "Bo Li": "Bo Li",
                "libo_103_5556_a.ipynb": "Li, Bo (103)",
                "emailed": "Li, Bo (102)",
            },
        ),
        (
            "identifier,github_username\ns1,ann\ns2,bo\n102,cy",
            {"w-1-ann": "s1", "w-1-bo": "s2", "w-1-mary-ann": "w-1-mary-ann", "emailed": "102"},
        ),
    ],
)
def test_a_roster_matches_only_what_is_certain(tmp_path, roster, expected):
    (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
    submissions = [*map(sent, expected)]
    gather(submissions, Roster(tmp_path / "roster.csv"), Assignment(names={"emailed": "102"}))
    assert {one.file: one.student for one in submissions} == expected


def standing(student, status="graded", right=5, **terms):
    results = dict.fromkeys(LESSON.exercises[:right], Result("right"))
    grade = Grade(sent("ann"), results=results, status=status)
    return standing_of(student, [(grade, SETTINGS)], Assignment(lessons=[LESSON], **terms))


@pytest.mark.parametrize(
    "minutes, total", [(-9999, 5), (0.5, 5), (15, 5), (16, 3.5), (1440, 3.5), (1441, 2), (9999, 0)]
)
def test_each_late_day_that_has_begun_counts(minutes, total):
    due, late = datetime(2027, 3, 1, 23, 59), LatePolicy(percent_per_day=30, grace_minutes=15)
    assert standing(Student("ann", handed_in=due + timedelta(minutes=minutes)), due=due, late=late).total == total


def test_an_extension_in_moodle_counts(tmp_path):
    status = "Submitted for grading - Extension granted until: Friday, 5 March 2027, 5:00 PM -  - "
    row = f'Participant 1,,-,"{status}","Friday, 5 March 2027, 4:59 PM"'
    header = "Identifier,Grade,Last modified (grade),Status,Last modified (submission)"
    (tmp_path / "roster.csv").write_text(f"{header}\n{row}", encoding="utf-8")
    [student] = gather([], Roster(tmp_path / "roster.csv"), Assignment())
    assert student.handed_in == datetime(2027, 3, 5, 16, 59)
    assert standing(student, due=datetime(2027, 3, 1), late=LatePolicy(percent_per_day=10)).total == 5


@pytest.mark.parametrize("status, right", [("incomplete: the grader failed", 2), ("not graded: no Airflow", 0)])
def test_unfinished_marking_gives_no_total(status, right):
    assert standing(Student("ann"), status, right).total is None


@pytest.fixture
def unmarked(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson_code, "obstacle", lambda entry: "Skipped")
    return lambda **options: grade_class(COURSE, tmp_path / "in", tmp_path / "out", Options(**options), SETTINGS).marks


def test_of_a_whole_hand_out_only_the_set_work_is_graded(tmp_path, classroom, unmarked):
    for student in ("ann", "bob", "cy"):
        for lesson in ("00", "01", "02"):
            work = classroom.Work(lesson)
            if (student, lesson) in [("ann", "01"), ("bob", "01"), ("ann", "02")]:
                classroom.solved(work)
            work.save(tmp_path / "in" / student / "notebooks" / work.name)
        (tmp_path / "in" / student / "README.md").touch()
    found = [(mark.grade.submission.student, mark.entry.number) for mark in unmarked()]
    assert found == [("ann", "01"), ("ann", "02"), ("bob", "01"), ("cy", "01")]
    assert [mark.entry for mark in unmarked(assignment=assignment(tmp_path, START).path)] == [LESSON] * 3


def test_an_earlier_edition_is_flagged(tmp_path, classroom, unmarked):
    old = classroom.solved(classroom.Work("01"))
    old.save(tmp_path / "in" / "new.ipynb")
    old.remove(lambda cell: cell.metadata.get("exercise") == "search")
    old.save(tmp_path / "in" / "old.ipynb")
    new, old = (" ".join(mark.grade.notes) for mark in unmarked())
    assert "has no cell for search. It may be an earlier edition" in old and "edition" not in new


def test_similar_answers_are_those_that_the_class_and_the_solution_do_not_share(classroom):
    unusual = """def survey(records):
    tally = {}
    while len(records) != 0 and not False:
        for key in sorted(list(records.pop().keys()), reverse=True):
            tally[key] = 1 + (tally[key] if key in tally.keys() else 0)
    return dict(tally.items())"""
    disguised = unusual.replace("tally", "counts").replace("= {}", "={}  # my own work")
    model = classroom.Work("01").solutions["survey"]
    others = [sent(name, model) for name in ("cy", "dee")]
    [(pair, [likeness])] = similar_pairs([sent("ann", unusual), sent("bob", disguised), *others])
    assert pair == ("ann", "bob") and likeness.answers == (unusual, disguised)
    assert not similar_pairs([*(sent(name, unusual) for name in "abcde"), *others])

    widespread = "def survey(records):\n    return " + " + ".join(f"records[{number}].get(1)" for number in range(20))
    crowd = [sent(name, widespread) for name in "abcdefgh"] + [sent(str(number), model) for number in range(20)]
    assert similar_pairs([*crowd, sent("ann", unusual), sent("bob", disguised)])[0][0] == ("ann", "bob")

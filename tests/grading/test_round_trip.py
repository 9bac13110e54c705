"""From a download in each platform's layout to the files that it takes back."""

import contextlib
import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest

from etl_workbook.postgres.server import PostgresServer

ASSIGNMENT = """title = "Week 1"
lessons = ["01"]
due = "2027-03-01 23:59"

[late]
percent_per_day = 10

[points]
survey = 6
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Week 0 (5011),Week 1 (5012),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,4.00,20.00,(read only)
"Lee, Ann",4021,0071,alee,Mondays,4.00,,100
"=Łukasz, <b>Bo</b>",4022,0072,blu,Mondays,3.00,,75
"Ng, Cy",4023,0073,cng,Mondays,1.00,7.00,25
"Student, Test",4999,,9f2c,Mondays,,,
"""
MOODLE = """Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Last modified (submission)",\
"Last modified (grade)","Feedback comments"
"Participant 311","Ann Lee",a@example.org,"Submitted for grading",,100.00,"Monday, 1 March 2027, 11:59 PM",-,Good
"Participant 312","Ann Lee",b@example.org,"Submitted for grading",,100.00,"Wednesday, 3 March 2027, 12:05 AM",-,
"Participant 313","Cy Ng",c@example.org,"No submission",,100.00,-,-,
"""


def table(path):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8"))))


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture(scope="module")
def work(classroom):
    """Notebooks that earn 10, 6 and 0 of the assignment's 10 points, and an untouched lesson 02."""
    one = classroom.Work("01")
    one.answer("survey", one.solutions["survey"], "right")
    made = [classroom.solved(classroom.Work("01")), one, classroom.Work("01"), classroom.Work("02")]
    return dict(zip([10, 6, 0, "02"], (json.dumps(own.notebook) for own in made), strict=True))


@pytest.fixture
def run(workbook, tmp_path):
    def run(download, *options, **how):
        finished = workbook("grade", tmp_path / download, "--out", tmp_path / "out", *options, **how)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    write(tmp_path, {"week.toml": ASSIGNMENT})
    run.with_both = ["--assignment", tmp_path / "week.toml", "--roster", tmp_path / "roster.csv"]
    return run


def test_canvas_and_then_a_regrade(tmp_path, run, work, workbook):
    whole = {"week/notebooks/01.ipynb": work[6], "week/notebooks/02.ipynb": work["02"], "week/README.md": ""}
    download = {
        "leeann_4021_88123_work.ipynb": work[10],
        "łukaszbbob_LATE_4022_88124_week.zip": zipped(whole | {"week/solutions/01.ipynb": work[10]}),
        "stranger_77_88125_work.pdf": "",
    }
    write(tmp_path, {"submissions.zip": zipped(download), "roster.csv": CANVAS})
    out = tmp_path / "out"
    said = run("submissions.zip", *run.with_both, env={"PYTHONIOENCODING": "cp1252"})
    assert "[2/2]" in said and "?ukasz" in said and "Handed in nothing: Ng, Cy" in said
    assert "Not matched to the roster: stranger_77_88125_work.pdf" in said
    assert table(out / "canvas-grades.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week 1 (5012)"],
        ["Points Possible", "", "", "", "", "20"],
        ["'=Łukasz, <b>Bo</b>", "4022", "0072", "blu", "Mondays", "10.8"],
        ["Lee, Ann", "4021", "0071", "alee", "Mondays", "20"],
    ]
    assert [row[2:] for row in table(out / "grades.csv")[1:4]] == [
        ["5.4", "10", "graded"],
        ["10", "10", "graded"],
        ["", "10", "missing"],
    ]
    assert not any("<b>" in page.read_text(encoding="utf-8") for page in out.rglob("*.html"))
    with zipfile.ZipFile(out / "canvas-feedback.zip") as feedback:
        assert sorted(feedback.namelist()) == list(download)[:2]
        notebook = nbformat.reads(feedback.read("leeann_4021_88123_work.ipynb").decode(), as_version=4)
        assert "    Week 1: 10 of 10\n" in notebook.cells[0].source
        assert zipfile.ZipFile(feedback.open(list(download)[1])).namelist() == ["feedback.html"]

    overrides = """
[[overrides]]
student = "blu"
exercise = "search"
points = 0.5
due = 2027-03-08
comment = "Nearly <right>."

[[overrides]]
student = "Cy Ng"
points = 4
comment = "Shown in class."
"""
    write(tmp_path, {"week.toml": ASSIGNMENT + overrides})
    assert "[1/" not in run("submissions.zip")  # nothing is marked again, and the files are remembered
    expected = table(out / "canvas-grades.csv")
    assert [row[-1] for row in expected[2:]] == ["13", "20", "8"]
    assert "[1/1] łukasz" in run("submissions.zip", "--student", "4022", "--cell-seconds", 59)
    assert table(out / "canvas-grades.csv") == expected
    assert any("Nearly &lt;right&gt;." in page.read_text(encoding="utf-8") for page in out.glob("feedback/*"))

    write(tmp_path, {"other/dee.ipynb": work[0]})
    assert (
        "There is no student" in workbook("grade", tmp_path / "submissions.zip", "--out", out, "--student", "x").stderr
    )
    assert "holds the marks of other work" in workbook("grade", tmp_path / "other", "--out", out).stderr
    write(out, {"grades.csv": "changed by hand"})
    assert "was changed after grading" in workbook("grade", tmp_path / "submissions.zip", "--out", out).stderr


def test_moodle(tmp_path, run, work):
    download = {
        "Ann Lee_311_assignsubmission_file/work.ipynb": work[10],
        "Ann Lee_312_assignsubmission_file/work.ipynb": work[6],
    }
    write(tmp_path, {"download.zip": zipped(download), "roster.csv": MOODLE.encode("utf-8-sig")})
    assert "scaled from 10 points to the 100" in run("download.zip", *run.with_both)
    assert table(tmp_path / "out" / "moodle-grades.csv") == [
        ["Identifier", "Full name", "Grade", "Maximum grade", "Last modified (grade)"],
        ["Participant 311", "Ann Lee", "100", "100.00", "-"],
        ["Participant 312", "Ann Lee", "48", "100.00", "-"],
    ]
    with zipfile.ZipFile(tmp_path / "out" / "moodle-feedback.zip") as feedback:
        assert len(feedback.namelist()) == 2
        page = feedback.read("Ann Lee_312_assignsubmission_file_feedback.html").decode()
    assert "2 days late" in page and "_311_" not in page


def test_blackboard_counts_the_attempt_that_is_best_after_the_late_policy(tmp_path, run, work):
    download = {
        "Week_1_j_ng_attempt_2027-03-01-09-15-00_work.ipynb": work[6],
        "Week_1_j_ng_attempt_2027-03-01-09-15-00.txt": "Name: Jo Ng",
        "Week_1_j_ng_attempt_2027-03-06-09-15-00_work.ipynb": work[10],
    }
    roster = '"Last Name"\t"First Name"\t"Username"\n"Ng"\t"Jo"\t"j_ng"\n"Ng"\t"Al"\t"ng"\n'
    write(tmp_path, {"gradebook.zip": zipped(download), "roster.csv": roster.encode("utf-16")})
    assert "(scored 5) does not" in run("gradebook.zip", *run.with_both)
    assert table(tmp_path / "out" / "totals.csv")[1:] == [
        ["Ng, Al", "ng", "", "10", "missing"],
        ["Ng, Jo", "j_ng", "6", "10", "graded"],
    ]


def test_github_classroom_goes_on_after_a_kill(tmp_path, run, work):
    roster = (
        '"identifier","github_username","github_id","name"\n"s1","ann","1",""\n"s2","mary-ann","2",""\n"s3","","",""\n'
    )
    write(tmp_path, {"roster.csv": roster, "all/week-1-submissions/week-1-ann/.git/config": ""})
    for name, points in [("ann", 10), ("mary-ann", 6)]:
        write(tmp_path, {f"all/week-1-submissions/week-1-{name}/notebooks/01.ipynb": work[points]})
    arguments = ["grade", tmp_path / "all", "--out", tmp_path / "out", "--jobs", "1", *run.with_both]
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        command, environment = [sys.executable, "-m", "etl_workbook", *arguments], os.environ | {"TMPDIR": scratch}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as first:
            progress = first.stdout.readline()
            for process in [psutil.Process(first.pid), *psutil.Process(first.pid).children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        for folder in Path(scratch).glob("workbook-postgres-*"):
            PostgresServer(folder).stop()
    assert progress.startswith(b"[1/2]")
    said = run("all")
    assert "Marks kept from the last run: 1." in said and "[1/1]" in said and "so they count as on time" in said
    assert [row[:3] for row in table(tmp_path / "out" / "totals.csv")[1:]] == [
        ["s1", "ann", "10"],
        ["s2", "mary-ann", "6"],
        ["s3", "", ""],
    ]


@pytest.mark.skipif(os.name != "posix", reason="Gradescope runs Linux")
def test_the_autograder_runs_in_gradescopes_layout(tmp_path, workbook, work):
    override = '[[overrides]]\nstudent = "{}"\nexercise = "search"\npoints = {}\ncomment = "Agreed."\n'
    write(tmp_path, {"week.toml": ASSIGNMENT + override.format("a@example.org", 1) + override.format("b@x.org", 0)})
    made = workbook("autograder", tmp_path / "week.toml", "--out", tmp_path / "autograder.zip")
    assert made.returncode == 0, made.stderr
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o100
        assert not [name for name in archive.namelist() if re.match(r"engine/lessons/.*(answers|hidden)", name)]
    subprocess.run(["bash", "-n", root / "source" / "setup.sh"], check=True)
    # In place of setup.sh, which needs the internet.
    (tmp_path / ".venv").symlink_to(sys.prefix)
    metadata = {"created_at": "2027-03-02T00:30:00.365935-08:00", "users": [{"email": "a@example.org", "name": "Ann"}]}
    write(root, {"run_autograder": (root / "source" / "run_autograder").read_bytes()})

    def results(files, metadata):
        write(root, {"submission_metadata.json": json.dumps(metadata), **files})
        environment = os.environ | {"WORKBOOK_INSTALLED": str(tmp_path)}
        subprocess.run(["bash", "run_autograder"], cwd=root, env=environment, capture_output=True, check=False)
        return json.loads((root / "results" / "results.json").read_bytes())

    nothing = results({"submission/essay.pdf": ""}, {"users": []})
    assert nothing["score"] == 0 and "not a notebook" in nothing["output"]
    graded = results({"submission/mine.ipynb": work[6], "submission/other.ipynb": work["02"]}, metadata)
    assert graded["score"] == 6.3 and "1 day late" in graded["output"]
    assert sum(test["max_score"] for test in graded["tests"]) == 10
    assert "could not be graded" in results({}, {"users": 3})["output"]

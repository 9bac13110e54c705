"""Lesson 24 without Spark, on a real cluster, and with answers that run away."""

import csv
import ipaddress
import json

import psutil
import pytest
from nbformat.v4 import new_code_cell

from etl_workbook.course import catalog, lesson_code
from etl_workbook.course.editions import solved_edition
from etl_workbook.errors import WorkbookError
from etl_workbook.publishing import build, verify
from etl_workbook.publishing.execution import execute, run_one
from etl_workbook.publishing.handout import extras_for

ENTRY = catalog.current().find("24")
needs_spark = pytest.mark.skipif(bool(lesson_code.obstacle(ENTRY)), reason="needs PySpark and Java")

LOOK_AT_CLUSTER = """
import os, psutil, re, requests
from pathlib import Path

family = [psutil.Process(), *psutil.Process().children(recursive=True)]
java = [one for one in family if one.name() == "java"]
logs = "".join(path.read_text() for path in Path(os.environ["SPARK_CONF_DIR"]).glob("*.log"))
pages = set(re.findall(r"started at (http://127.0.0.1:\\d+)", logs))
executor_logs = Path(os.environ["SPARK_CONF_DIR"]).glob("worker*/*/*/stderr")
facts = {
    "master": spark.sparkContext.master,
    "java": {one.pid: " ".join(one.cmdline()) for one in java},
    "listening": [c.laddr.ip for one in java for c in one.net_connections() if c.status == "LISTEN"],
    "own_page": spark.sparkContext.uiWebUrl,
    "pages": [requests.get(page, timeout=30).status_code for page in pages],
    "tasks": [path.read_text().count("Finished task") for path in executor_logs],
    "secret": spark.conf.get("spark.authenticate.secret"),
}
"""
RUN_AWAY = """
import dataclasses

def judge(name):
    lesson.check(name)
    result = lesson.results[name]
    return result.summary + result.details or result.verdict

facts = {"cold": judge("too_fast")}
right, usual = too_fast, lesson.exercises["too_fast"]
lesson.exercises["too_fast"] = dataclasses.replace(usual, seconds=8)

def too_fast(trips, limit):
    trips.sparkSession.range(10**15).agg(F.max(F.hash("id"))).collect()

facts["runaway"] = judge("too_fast")
too_fast, lesson.exercises["too_fast"] = right, usual
facts["afterwards"] = judge("too_fast")  # it would never get a core if that job were still running

def too_fast(trips, limit):
    trips.sparkSession.stop()
    return trips

facts["stops_spark"] = judge("too_fast")
too_fast = right
facts["restarted"] = judge("too_fast")
"""


def facts_from(notebook, code, **parameters):
    notebook.cells += [new_code_cell(code), new_code_cell("display({'application/json': facts}, raw=True)")]
    notebook, failure = execute(notebook, parameters)
    assert not failure, failure
    return notebook.cells[-1].outputs[0].data["application/json"]


@pytest.mark.parametrize(("missing", "cure"), [("pyspark", '".[spark]"'), ("java", "Java 17")])
def test_without_its_needs_the_lesson_is_skipped_with_a_cure(monkeypatch, missing, cure):
    monkeypatch.setattr(lesson_code, "is_installed", lambda need: need != missing)
    run = run_one(ENTRY, {})
    assert run.status == "skipped" and f"needs {missing}" in run.reason and cure in run.reason
    assert verify.prepare(ENTRY).skipped == run.reason
    assert build.problems([ENTRY]) == []


def test_a_hand_out_installs_spark_only_for_this_lesson():
    assert extras_for([ENTRY]) == ["spark"]
    assert extras_for([catalog.current().find(name) for name in ("14", "22")]) == ["airflow", "s3"]


@pytest.mark.parametrize("master", ["spark://127.0.0.1:7077", "yarn", "local[0]", ""])
def test_a_master_that_the_lesson_cannot_start_is_refused(master):
    with pytest.raises(WorkbookError, match="standalone"):
        lesson_code.parameters_of(ENTRY).read(lesson_code.defaults_of(ENTRY) | {"master": master})


@needs_spark
@pytest.mark.opt_in
def test_the_whole_lesson_runs_on_two_workers_on_loopback():
    notebook = solved_edition(ENTRY)
    facts = facts_from(notebook, LOOK_AT_CLUSTER, master="standalone", strict=True)
    printed = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))
    assert "Executors outside the driver: 2\nThe same rows as DuckDB: True" in printed
    assert facts["master"].startswith("spark://127.0.0.1:")
    commands = " ".join(facts["java"].values())
    assert [commands.count(name) for name in ("master.Master", "worker.Worker ", "ExecutorBackend")] == [1, 2, 2]
    assert len(facts["tasks"]) == 2 and all(facts["tasks"])
    addresses = {ipaddress.ip_address(address.removeprefix("::ffff:")) for address in facts["listening"]}
    assert addresses and all(address.is_loopback for address in addresses)
    assert facts["own_page"] is None and facts["pages"] == [403] * 3
    assert facts["secret"] not in commands
    left = [one for one in psutil.process_iter() if str(one.pid) in facts["java"]]
    assert all(one.status() == psutil.STATUS_ZOMBIE for one in psutil.wait_procs(left, timeout=10)[1])


@needs_spark
@pytest.mark.opt_in
@pytest.mark.parametrize("answers", ["fork", "worker"])
def test_a_check_starts_spark_cancels_a_runaway_job_and_recovers(monkeypatch, answers):
    monkeypatch.setenv("WORKBOOK_ANSWERS", answers)
    notebook = solved_edition(ENTRY)
    wanted = ("source = ", "from etl_workbook.course.lesson ", "from pyspark.sql ", "def too_fast")
    notebook.cells = [cell for cell in notebook.cells if cell.source.startswith(wanted)]
    facts = facts_from(notebook, RUN_AWAY)
    assert [facts["cold"], facts["afterwards"], facts["restarted"]] == ["right"] * 3, facts
    assert "did not finish" in facts["runaway"]
    assert facts["stops_spark"] != "right"


@needs_spark
@pytest.mark.opt_in
def test_the_solved_lesson_gets_full_marks_in_the_sandbox(workbook, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "ana.ipynb").write_text(json.dumps(solved_edition(ENTRY)), encoding="utf-8")
    finished = workbook("grade", tmp_path / "in", "--out", tmp_path / "out")
    assert finished.returncode == 0, finished.stderr
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8", newline="") as file:
        assert [row["score"] for row in csv.DictReader(file)] == [str(len(ENTRY.exercises))]

"""Checks and hints for lesson 15, Airflow in production."""

import json
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from _support import dag_files
from etl_workbook.checks import LessonParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi

DAY = "2026-03-01"
PROVINCES = ["Prov. Aceh", "Prov. Bali", "Prov. Banten", "Prov. Jambi", "Prov. Maluku", "Prov. Papua", "Prov. Riau"]
CAREFUL_DAG = """
from careful import fetch_total

with DAG("careful_check"):
    PythonOperator(task_id="fetch_total", python_callable=fetch_total, retries=3)
"""
ROUTES_DAG = """
from routes import route


def count_new():
    {body}


with DAG("routes_check"):
    branch = BranchPythonOperator(task_id="route", python_callable=route, trigger_rule="all_done")
    ends = [EmptyOperator(task_id=name) for name in ["load", "rest", "alarm"]]
    PythonOperator(task_id="count_new", python_callable=count_new) >> branch >> ends
"""


class Parameters(LessonParameters):
    services = ["schools"]

    schools: Annotated[int, Field(ge=1500, le=10_000)]

    def practice_api(self) -> PracticeApi:
        return PracticeApi(schools=self.schools)


def schools_in(provinces: list[str]) -> list[dict[str, str]]:
    return [{"id": f"S{n}", "sekolah": f"SD NEGERI {n}", "propinsi": name} for n, name in enumerate(provinces, start=1)]


def serve_schools(trial: Trial, count: int) -> dict[str, str]:
    """Serve this many, and return the variables that tell a DAG where."""
    trial.api.serve("schools", schools_in(trial.random.choices(PROVINCES, k=count)))
    return {"schools_url": trial.api.url("schools")}


@exercise(
    hints=[
        "It has the same three keys as the lesson's `rules`.",
        "The first try is not a retry. Name the unit of each `timedelta`, as in `timedelta(seconds=90)`.",
    ],
    mistakes={
        "one_too_many": "That makes six tries. `retries` counts only those that come after the first.",
        "days": "A `timedelta` with no unit counts in days. Name the unit, as in `timedelta(minutes=10)`.",
        "bare_number": "Give each length of time as a `timedelta`. A bare number does not say what its unit is.",
    },
)
def patient(trial: Trial, answer: Any) -> None:
    times = {"retry_delay": timedelta(minutes=10), "execution_timeout": timedelta(seconds=90)}
    if not isinstance(answer, dict):
        trial.fail("`patient` should be a dictionary, like the lesson's `rules`.")
    for key in ["retries", *times]:
        if key not in answer:
            trial.fail(f"There is no key `{key}`. Check the spelling: Airflow ignores a key that it does not know.")
    trial.expect(answer["retries"], 4, "`retries` does not make five tries in all.", mistakes={"one_too_many": 5})
    for key, length in times.items():
        if isinstance(answer[key], int | float):
            trial.mistake("bare_number")
        if isinstance(answer[key], timedelta) and answer[key].days:
            trial.mistake("days", f"{key} is {answer[key]}")
        if answer[key] != length:
            trial.fail(f"`{key}` is not the length of time that the exercise asks for.", f"It is {answer[key]!r}")


@exercise(
    file="careful.py",
    seconds=dag_files.SECONDS,
    hints=[
        "You need no loop: Airflow does the retrying. Your function only chooses which exception to raise.",
        "Look at `response.status_code` first, and raise `AirflowFailException` if it is from 400 to 499 but not 429. "
        "After that, `raise_for_status()` raises an ordinary exception for the rest.",
    ],
    mistakes={
        "retries_everything": "Airflow kept trying a request that can never work. `raise_for_status()` raises an "
        "ordinary exception, so test for a hopeless status before you call it.",
        "gives_up_early": "Your task failed for good, although a later try would have worked. A 5xx passes, and a 429 "
        "means only that you should wait: raise an ordinary exception for those.",
        "failure_hidden": "The server failed, and the task ended as a success with no total. Airflow tries again only "
        "if the function raises, so do not catch the error.",
    },
)
def careful(trial: Trial, answer: Path) -> None:
    dag_files.copy_in(trial, answer)
    file, total = dag_files.write_dag(trial, CAREFUL_DAG), trial.random.randint(11, 40)
    variables = serve_schools(trial, total)
    status = trial.random.choice([500, 502, 503, 504])
    trial.situation = f"The server was set to answer {status}, then 429, and then properly."
    trial.api.fail(status)
    trial.api.fail(429)
    run = dag_files.run_dag(trial, file, DAY, variables=variables)
    task = run.tasks["fetch_total"]
    if "AirflowFailException:" in run.error and task.tries < 3:
        trial.mistake("gives_up_early", dag_files.describe(run))
    dag_files.require_success(trial, run)
    if task.tries < 3 and task.returned != total:
        trial.mistake("failure_hidden", dag_files.describe(run))
    trial.expect(task.returned, total, "The task should return the answer's `total_data`.")
    trial.expect(task.tries, 3, "The task should take three tries. Send one request, and leave the rest to Airflow.")

    for status in (401, trial.random.choice([400, 403, 404, 410])):
        trial.situation = f"The server was set to answer every request with {status}."
        trial.api.heal()
        trial.api.fail(status, times=None)
        run = dag_files.run_dag(trial, file, DAY, variables=variables)
        if run.tasks["fetch_total"].tries > 1:
            trial.mistake("retries_everything", dag_files.describe(run))
        trial.expect(run.state, "failed", "The task should fail, by raising `AirflowFailException`.")


@exercise(
    file="routes.py",
    seconds=dag_files.SECONDS,
    hints=[
        "Pull the XCom of `count_new`. What does it hold in each of the three cases?",
        "It is `None` after a failure. Test for that first, with `is None`, and only then compare it with 0.",
    ],
    mistakes={
        "zero_is_failure": "A quiet night set off the alarm. Either `not count` was your test, which is true of 0 as "
        "well as of `None`, or you pulled from another task than `count_new`.",
        "failure_is_quiet": 'A failure was taken for a quiet night. "There are none" is 0, and "I could not find out" '
        "is `None`: test `count is None` first.",
        "none_compared": "After a failure the XCom is `None`, which cannot be compared with a number. Test "
        "`count is None` first.",
    },
)
def routes(trial: Trial, answer: Path) -> None:
    dag_files.copy_in(trial, answer)
    cases: list[tuple[str, str, dict[str, Any]]] = [
        ("raise ValueError('The API is down.')", "alarm", {"failure_is_quiet": ["rest"]}),
        ("return 0", "rest", {"zero_is_failure": ["alarm"]}),
        ("return 1", "load", {}),
        (f"return {trial.random.randint(2, 40)}", "load", {}),
    ]
    for body, expected, wrong in cases:
        trial.situation = f"`count_new` ended with: {body}"
        run = dag_files.run_dag(trial, dag_files.write_dag(trial, ROUTES_DAG.format(body=body)), DAY)
        if error := run.tasks["route"].error:
            if "not supported between" in error and "NoneType" in error:
                trial.mistake("none_compared", error)
            trial.fail("The branch failed. It should return a task's id, as a string.", error)
        chosen = [name for name in ("load", "rest", "alarm") if run.states[name] == "success"]
        trial.expect(chosen, [expected], "The branch did not choose the expected task.", mistakes=wrong)


@exercise(
    file="tidy_dag.py",
    seconds=dag_files.SECONDS,
    hints=[
        "One trigger rule in the lesson's table makes `tidy_up` run. Which tasks are then the DAG's leaves?",
        "The run needs a second leaf, which goes wrong whenever `load` has not succeeded. A leaf that is "
        "`upstream_failed` fails the run too.",
        "Add another `EmptyOperator` straight after `load`, with the default trigger rule.",
    ],
    mistakes={
        "never_tidied": "`tidy_up` did not run. By default a task starts only if all before it succeeded: give it "
        '`trigger_rule="all_done"`.',
        "green_run": "A task failed, and the run is a success. Airflow looks only at the leaves, and none of those "
        "failed. Add a leaf after `load` that does not succeed unless `load` does.",
    },
)
def tidy_dag(trial: Trial, answer: Path) -> None:
    file = dag_files.copy_in(trial, answer)
    dag = dag_files.parse(trial, file, "tidy")
    if not {("fetch", "load"), ("load", "tidy_up")} <= set(dag.edges):
        trial.fail("The DAG needs the arrows `fetch >> load >> tidy_up`.", f"Its arrows: {dag.edges}")
    count = trial.random.randint(3, 9)
    given = {"database_url": trial.database_url, "variables": serve_schools(trial, count)}

    def expect_run(situation: str, state: str) -> None:
        trial.situation = situation
        run = dag_files.run_dag(trial, file, DAY, **given)
        if run.states["tidy_up"] != "success" and dag.tasks["tidy_up"].trigger_rule != "all_done":
            trial.mistake("never_tidied", str(run))
        if state == "success":
            dag_files.require_success(trial, run)
        elif run.state == "success":
            trial.mistake("green_run", str(run))
        trial.expect(run.states["tidy_up"], "success", "`tidy_up` should succeed.")

    trial.api.fail(503, times=None)
    expect_run("The API was down, so that `fetch` would fail.", "failed")
    trial.api.heal()
    trial.sql("CREATE TABLE school_names (id text PRIMARY KEY, name text, CHECK (false))")
    expect_run("The table refused every row, so that `load` would fail.", "failed")
    trial.sql("DROP TABLE school_names")
    expect_run("The API and the database were healthy.", "success")
    trial.expect(len(dag_files.table_rows(trial, "school_names", "id")), count, "Not every school was loaded.")


@exercise(
    file="province_dag.py",
    seconds=dag_files.SECONDS,
    hints=[
        "Start from the second `totals_dag.py`. `value_counts()` counts the provinces, and `reset_index` makes the "
        "result a table. Every row's `day` is `date.fromisoformat(ds)`.",
        "An upsert would leave a lost province behind. In one transaction, create the table, delete the rows "
        "`WHERE day = :day`, and append the new ones.",
    ],
    mistakes={
        "uses_the_clock": "Your task used another day than its run's. Take the day from `ds`, never from the clock, "
        "both for the file and for the rows.",
        "other_days_wiped": "The run removed another day's rows. Delete only those `WHERE day = :day`, and append.",
        "old_rows_stay": "Rows from the day's first run are still there. Delete that day's rows before you insert the "
        "new ones, in the same transaction.",
    },
)
def province_dag(trial: Trial, answer: Path) -> None:
    file = dag_files.copy_in(trial, answer)
    dag_files.require_tasks(trial, dag_files.parse(trial, file, "province_totals"), ["count"])
    first, second = (f"2026-01-{day}" for day in trial.random.sample(range(10, 32), 2))
    kept, lost = trial.random.sample(PROVINCES, 2)
    size = trial.random.randint(3, 6)
    files = [(first, {kept: size, lost: 1}), (second, {kept: size + 2, lost: 2}), (first, {kept: size + 1})]
    rows: list[tuple[str, str, int]] = []
    for day, counts in files:
        raw = trial.folder / "data" / day / "schools_raw.json"
        raw.parent.mkdir(parents=True, exist_ok=True)
        records = schools_in([name for name, count in counts.items() for _ in range(count)])
        raw.write_text(json.dumps(records), encoding="utf-8")
        trial.situation += f"The DAG was run for {day}, whose file held these schools: {counts}.\n"
        run = dag_files.run_dag(trial, file, day, database_url=trial.database_url)
        if "FileNotFoundError" in run.error and "schools_raw" in run.error and f"{day}/" not in run.error:
            trial.mistake("uses_the_clock", dag_files.describe(run))
        dag_files.require_success(trial, run)
        got = dag_files.table_rows(trial, "province_totals", "day::date::text, province, schools")
        if {row[0] for row in got} - {first, second}:
            trial.mistake("uses_the_clock", f"The table holds: {got}")
        new = [(day, name, count) for name, count in counts.items()]
        if any(row in got for row in rows if row[0] == day):
            trial.mistake("old_rows_stay", f"The table holds: {sorted(got)}")
        rows = [row for row in rows if row[0] != day] + new
        trial.expect(got, rows, "The table holds other rows.", ordered=False, mistakes={"other_days_wiped": new})
    types = trial.sql("SELECT pg_typeof(day)::text AS day FROM province_totals")
    trial.expect(types["day"][0], "date", "The column `day` should be a `date`. Make the table with `CREATE TABLE`.")

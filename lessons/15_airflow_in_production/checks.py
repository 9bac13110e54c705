"""Checks and hints for lesson 15, Airflow in production."""

import ast
import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from _support import dag_files
from _support.tables import rows_of
from etl_workbook.checks import LessonParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi

DAY = "2026-03-01"
COLUMNS = "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'province_totals'"
PROVINCES = ["Prov. Aceh", "Prov. Bali", "Prov. Banten", "Prov. Jambi", "Prov. Maluku", "Prov. Papua", "Prov. Riau"]
# One task meets every status in turn, because a run for each would take many seconds.
CAREFUL_DAG = """
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException
from careful import fetch_total


class Survey(PythonOperator):
    def execute_callable(self):
        return [self.once() for _ in range({calls})]

    def once(self):
        try:
            return ["returned", repr(super().execute_callable())[:200]]
        except Exception as error:
            kind = "gave up" if isinstance(error, AirflowFailException) else "raised"
            return ["skipped" if isinstance(error, AirflowSkipException) else kind, repr(error)[:200]]


with DAG("careful_check"):
    Survey(task_id="fetch_total", python_callable=fetch_total)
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
    return [{"id": f"S{n}", "sekolah": f"SD NEGERI {n % 2}", "propinsi": name} for n, name in enumerate(provinces)]


def serve_schools(trial: Trial, count: int) -> dict[str, str]:
    """Serve this many, and return the variables that tell a DAG where."""
    trial.api.serve("schools", schools_in(trial.random.choices(PROVINCES, k=count)))
    return {"schools_url": trial.api.url("schools")}


@exercise(
    hints=[
        "It has the same three keys as the lesson's `rules`.",
        "The first try is not a retry. Name the unit of each `timedelta`, as in `timedelta(hours=1)`.",
    ],
    mistakes={
        "one_too_many": "That makes six tries. `retries` counts only those that come after the first.",
        "other_count": "That does not make five tries. There is one try, and then as many more as `retries` says.",
        "days": "A length of time is in days, which is what a `timedelta` with no unit means. Name the unit.",
        "bare_number": "Give each length of time as a `timedelta`. A bare number does not say what its unit is.",
        "other_unit": "A length of time has the right number, but the wrong unit.",
        "swapped": "The two lengths of time are swapped. `retry_delay` is the wait between tries, and "
        "`execution_timeout` is the limit for one try.",
        "key_missing": "A setting is missing. Check the spelling: Airflow ignores a key that it does not know.",
    },
)
def patient(trial: Trial, answer: Any) -> None:
    if not isinstance(answer, dict):
        trial.fail("`patient` should be a dictionary, like the lesson's `rules`.")
    delay, limit = timedelta(minutes=10), timedelta(seconds=90)
    if missing := [key for key in ("retries", "retry_delay", "execution_timeout") if key not in answer]:
        trial.mistake("key_missing", f"There is no key {missing[0]}. Your keys: {list(answer)}")
    elif answer["retries"] != 4 and isinstance(answer["retries"], int):
        trial.mistake("one_too_many" if answer["retries"] == 5 else "other_count", f"retries is {answer['retries']}")
    elif answer["retries"] != 4:
        trial.fail("`retries` should be a whole number.", f"It is {answer['retries']!r}")
    elif (answer["retry_delay"], answer["execution_timeout"]) == (limit, delay):
        trial.mistake("swapped")
    elif answer.get("retry_exponential_backoff"):
        trial.fail("The tries should all be ten minutes apart. Leave out the setting that changes the wait.")
    else:
        require_length(trial, "retry_delay", answer["retry_delay"], delay, 10)
        require_length(trial, "execution_timeout", answer["execution_timeout"], limit, 90)


def require_length(trial: Trial, key: str, got: Any, expected: timedelta, number: int) -> None:
    details = f"{key} is {got!r}"
    if isinstance(got, int | float):
        trial.mistake("bare_number", details)
    elif got == timedelta(days=number):
        trial.mistake("days", details)
    elif got != expected and got in [timedelta(seconds=number * unit) for unit in (0.001, 1, 60, 3600)]:
        trial.mistake("other_unit", details)
    elif got != expected:
        trial.fail(f"`{key}` is not the `timedelta` that the exercise asks for.", details)


@exercise(
    file="careful.py",
    seconds=dag_files.SECONDS,
    hints=[
        "You need no loop: Airflow does the retrying. Your function only chooses which exception to raise.",
        "Look at `response.status_code` first, and raise `AirflowFailException` if it is from 400 to 499 but not 429. "
        "After that, `raise_for_status()` raises an ordinary exception for the rest.",
    ],
    mistakes={
        "retries_everything": "Airflow would keep trying a request that can never work, because every 4xx raised an "
        "ordinary exception. Raise `AirflowFailException` before `raise_for_status()` can raise, and do not catch it.",
        "some_4xx_retried": "Some statuses from 400 to 499 raised an ordinary exception, so Airflow would try again. "
        "Only 429 should. Check both ends of your range.",
        "gives_up_early": "A 429 failed the task with no more tries. It is a 4xx, but it means only that you should "
        "wait, so it needs an ordinary exception.",
        "gives_up_on_5xx": "A 5xx failed the task with no more tries. The server may recover, so every status from "
        "500 to 599 needs an ordinary exception.",
        "backwards": "The two exceptions are swapped. `AirflowFailException` means that Airflow must not try again.",
        "failure_hidden": "The server answered with an error, and your function did not raise, so the task would not "
        "fail. Every error status must end in `raise`.",
        "several_requests": "Your function sent more than one request. Send one, and leave the retries to Airflow.",
        "no_total": "On a good answer, your function did not return the value of `total_data`.",
        "always_true": "Your function raises even on a good answer. A condition such as `status == 429 or 500` is "
        "always true, because any number but 0 counts as true. Write a whole comparison on each side of `or`.",
        "fails_when_healthy": "Your function raised `AirflowFailException` on a good answer, with status 200.",
    },
)
def careful(trial: Trial, answer: Path) -> None:
    dag_files.copy_in(trial, answer)
    total = trial.random.randint(1001, 1400)
    hopeless, passing = [401, 400, 403, 404, 408, 410, 428, 430, 499], [503, 500, 501, 502, 504, 599, 429]
    statuses = [*hopeless, *passing]
    variables = serve_schools(trial, total)
    for status in statuses:
        trial.api.fail(status, retry_after=0)
    file = dag_files.write_dag(trial, CAREFUL_DAG.format(calls=len(statuses) + 1))
    run = dag_files.run_dag(trial, file, DAY, variables=variables)
    if len(trial.api.log) > len(statuses) + 1:
        trial.mistake("several_requests")
        return
    dag_files.require_success(trial, run)
    ends = dict(zip([*statuses, 200], run.tasks["fetch_total"].returned, strict=True))

    def those(among: list[int], *kinds: str) -> list[int]:
        return [status for status in among if ends[status][0] in kinds]

    def describe(status: int) -> str:
        kind, what = ends[status]
        return f"After status {status}, your function {'returned' if kind == 'returned' else 'raised'} {what}"

    if those([200], "raised", "gave up") and has_number_after_or(answer):
        trial.mistake("always_true", describe(200))
        return
    if ends[200][0] == "raised":
        trial.fail("Your function raised an error, although the server was healthy.", describe(200))
    retried, dropped = those(hopeless, "raised"), those(passing, "gave up")
    shown_by = {
        "fails_when_healthy": those([200], "gave up"),
        "no_total": [200] if ends[200] != ["returned", str(total)] else [],
        "failure_hidden": those(statuses, "returned", "skipped"),
        "backwards": dropped if retried == hopeless and 503 in dropped else [],
        "gives_up_on_5xx": [status for status in dropped if status != 429],
        "gives_up_early": dropped,
        "retries_everything": retried if retried == hopeless else [],
        "some_4xx_retried": retried,
    }
    if mistake := next((name for name, found in shown_by.items() if found), None):
        trial.mistake(mistake, describe(shown_by[mistake][0]))


def has_number_after_or(file: Path) -> bool:
    tests = [node.test for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.If)]
    return any(re.search(r" or \d{3}( or |$)", ast.unparse(test)) for test in tests)


@exercise(
    file="routes.py",
    seconds=dag_files.SECONDS,
    hints=[
        "Pull the XCom of `count_new`. What does it hold in each of the three cases?",
        "It is `None` after a failure. Test for that first, with `is None`, and only then compare it with 0.",
    ],
    mistakes={
        "zero_is_failure": "A night with no new schools chose `alarm`. A test such as `not count` is true of 0 as well "
        "as of `None`.",
        "always_alarm": "Every night chose `alarm`. Do you pull the XCom of `count_new`? Pulling from any other name "
        "gives `None`.",
        "failure_is_quiet": 'A failure chose `rest`. "There are none" is 0, but "I could not find out" is `None`.',
        "failure_loads": "A failure chose `load`. A task that has failed leaves `None`, which is not equal to 0.",
        "none_compared": "After a failure the XCom is `None`, which cannot be used as a number. Test for it first.",
        "zero_loads": "A night with no new schools chose `load`. A count of 0 should choose `rest`.",
        "one_is_too_few": "A night with exactly one new school did not choose `load`. One is enough.",
        "swapped": "`load` and `rest` are swapped. Load when the count is above 0.",
        "no_choice": "In one case your function returned `None`, so every task after it was skipped. Return a task's "
        "id in all three cases.",
        "unknown_task": "Your function returned something that is not the id of one of the three tasks.",
    },
)
def routes(trial: Trial, answer: Path) -> None:
    dag_files.copy_in(trial, answer)
    bodies = ["raise ValueError('The API is down.')", "return 0", "return 1", f"return {trial.random.randint(2, 400)}"]
    expected, chosen, details = ["alarm", "rest", "load", "load"], [], ""
    for body, right in zip(bodies, expected, strict=True):
        run = dag_files.run_dag(trial, dag_files.write_dag(trial, ROUTES_DAG.format(body=body)), DAY)
        error = run.tasks["route"].error
        started = " and ".join(name for name in ("load", "rest", "alarm") if run.states[name] == "success")
        chosen.append(error.strip().rpartition("\n")[2] or started)
        if chosen[-1] != right and not details:
            details = f"`count_new` ended with: {body}\nExpected: {right}\n{error or f'Chosen: {started or None}'}"
    symptoms = {
        "zero_is_failure": chosen == ["alarm", "alarm", "load", "load"],
        "always_alarm": chosen == ["alarm"] * 4,
        "failure_is_quiet": chosen == ["rest", "rest", "load", "load"],
        "failure_loads": chosen == ["load", "rest", "load", "load"],
        "none_compared": "NoneType" in chosen[0] and chosen[2:] == ["load", "load"],
        "zero_loads": chosen == ["alarm", "load", "load", "load"],
        "one_is_too_few": chosen[:2] + chosen[3:] == ["alarm", "rest", "load"] and chosen[2] in ("rest", "alarm", ""),
        "swapped": chosen == ["alarm", "load", "rest", "rest"],
        "no_choice": "" in chosen and all(got in ("", right) for got, right in zip(chosen, expected, strict=True)),
        "unknown_task": any("branch_task_ids" in got for got in chosen),
    }
    if mistake := next((name for name, is_there in symptoms.items() if is_there), None):
        trial.mistake(mistake, details)
    elif details:
        trial.fail("The branch did not choose the expected task.", details)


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
        "never_tidied": "`tidy_up` did not run after a failure. By default a task starts only if all before it have "
        "succeeded. Give it another trigger rule.",
        "other_rule": "`tidy_up` has a trigger rule that lets it run on some nights only. It must run whatever state "
        "`load` ends in.",
        "green_run": "A task failed, and the run is a success. Airflow looks only at the leaves, the tasks with "
        "nothing downstream, and none of those failed.",
        "load_not_watched": "The run fails when `fetch` fails, but it is a success when only `load` fails. A trigger "
        "rule looks only at the tasks directly upstream, so one of the leaves must follow `load` too.",
        "always_red": "`fetch` and `load` succeeded, and the run still failed. A task that you added fails on a good "
        "night too.",
        "other_arrows": "The DAG needs the tasks and arrows `fetch >> load >> tidy_up`.",
    },
)
def tidy_dag(trial: Trial, answer: Path) -> None:
    file = dag_files.copy_in(trial, answer)
    dag = dag_files.parse(trial, file, "tidy")
    if not {("fetch", "load"), ("load", "tidy_up")} <= set(dag.edges):
        trial.mistake("other_arrows", f"Its arrows: {dag.edges}")
        return
    count, rule = trial.random.randint(3, 9), dag.tasks["tidy_up"].trigger_rule
    given = {"database_url": trial.database_url, "variables": serve_schools(trial, count)}

    def try_night(situation: str, fails: str = "") -> None:
        trial.situation = situation
        run = dag_files.run_dag(trial, file, DAY, **given)
        failed = [task_id for task_id in ("fetch", "load") if run.states[task_id] != "success"]
        if failed[:1] != ([fails] if fails else []):
            trial.fail("`fetch` and `load` should call the lesson's functions, in turn.", dag_files.describe(run))
        elif rule == "always":
            trial.fail("With the trigger rule `always`, `tidy_up` does not wait for `load` to end.")
        elif run.states["tidy_up"] in ("skipped", "upstream_failed") and rule != "all_done":
            trial.mistake("never_tidied" if rule == "all_success" else "other_rule", str(run))
        elif run.states["tidy_up"] != "success":
            trial.fail("`tidy_up` should succeed.", dag_files.describe(run))
        elif run.state != ("failed" if fails else "success"):
            trial.mistake({"fetch": "green_run", "load": "load_not_watched", "": "always_red"}[fails], str(run))

    trial.api.fail(503, times=None)
    try_night("The API was down, so that `fetch` would fail.", "fetch")
    trial.api.heal()
    trial.sql("CREATE TABLE school_names (id text PRIMARY KEY, name text, CHECK (false))")
    try_night("The table refused every row, so that `load` would fail.", "load")
    trial.sql("DROP TABLE school_names")
    try_night("The API and the database were healthy.")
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
        "relative_path": "Your task looks for the raw file by a path that is not absolute. Under a scheduler it starts "
        "in another folder, so build the path from `__file__`.",
        "date_as_text": "The day reached `to_sql` as text, which a `date` column refuses. Make it a real date first.",
        "not_created": "Your task uses the table before it exists. Create it first, if it is missing.",
        "other_columns": "The table should have just the columns `day`, a `date`, `province`, text, and `schools`, a "
        "whole number. Make it with `CREATE TABLE`, and give the DataFrame the same names.",
        "other_days_wiped": "The run removed another day's rows. It should replace only the rows of its own day.",
        "old_rows_stay": "A day was run again, and its old rows are still there beside the new ones. Delete that "
        "day's rows before you insert, in the same transaction.",
        "lost_province_stays": "A province has gone from the corrected file, but still has its row. Replacing the "
        "rows of the provinces in the file, as an upsert does, is not enough: replace the whole day.",
        "correction_ignored": "A day was run again with a corrected file, and its rows did not change. Replace them.",
    },
)
def province_dag(trial: Trial, answer: Path) -> None:
    file = dag_files.copy_in(trial, answer)
    dag_files.require_tasks(trial, dag_files.parse(trial, file, "province_totals"), ["count"])
    trial.situation = "As under a scheduler, the task did not start in the DAG's folder.\n"
    file.write_bytes(file.read_bytes() + b"\nimport os\nos.chdir(os.sep)\n")
    earlier, later = (f"2026-01-{day}" for day in sorted(trial.random.sample(range(10, 32), 2)))
    kept, lost, *_ = provinces = trial.random.sample(PROVINCES, 7)
    size = trial.random.randint(3, 6)
    files = [
        (later, {kept: size, lost: 1}),
        (earlier, {name: size + 2 - place % 3 for place, name in enumerate(provinces)}),
        (later, {kept: size + 1}),
    ]
    rows: list[tuple[str, str, int]] = []
    for day, counts in files:
        raw = trial.folder / "data" / day / "schools_raw.json"
        raw.parent.mkdir(parents=True, exist_ok=True)
        records = schools_in([name for name, count in counts.items() for _ in range(count)])
        raw.write_text(json.dumps(trial.random.sample(records, len(records))), encoding="utf-8")
        trial.situation += f"The DAG was run for {day}, whose file held these schools: {counts}.\n"
        run = dag_files.run_dag(trial, file, day, database_url=trial.database_url)
        if mistake := cause_of(run.error, day):
            trial.mistake(mistake, dag_files.describe(run))
            return
        dag_files.require_success(trial, run)
        columns: dict[str, str] = dict(rows_of(trial, COLUMNS))
        if columns and not are_the_stated(columns):
            trial.mistake("other_columns", f"Its columns: {columns}")
            return
        got = dag_files.table_rows(trial, "province_totals", "day::text, province, schools")
        new, others = [(day, *count) for count in counts.items()], [row for row in rows if row[0] != day]
        wrong = {
            "uses_the_clock": [(str(datetime.now(UTC).date()), *count) for count in counts.items()],
            "other_days_wiped": new,
        }
        if others != rows:  # this day has been run before
            wrong["old_rows_stay"], wrong["correction_ignored"] = rows + new, rows
            wrong["lost_province_stays"] = [*others, *new, (day, lost, 1)]
        rows = others + new
        trial.expect(got, rows, "The table holds other rows.", ordered=False, mistakes=wrong)


def cause_of(error: str, day: str) -> str | None:
    signs = {
        "uses_the_clock": rf"FileNotFoundError.*{datetime.now(UTC):%Y-%m-%d}/schools_raw",
        "relative_path": rf"FileNotFoundError.*[ '](\./)?data/{day}/schools_raw",
        "date_as_text": r'column "day" is of type date but expression is of type (character|text)',
        "not_created": r'(?<!of )relation "province_totals" does not exist',
        "other_columns": r'column "\w+" of relation "province_totals" does not exist',
    }
    return next((name for name, sign in signs.items() if re.search(sign, error)), None)


def are_the_stated(columns: dict[str, str]) -> bool:
    """`to_sql` makes a `bigint`, which holds a count as well as an `integer` does."""
    types = {"day": ["date"], "province": ["text", "character varying"], "schools": ["integer", "bigint"]}
    return columns.keys() == types.keys() and all(columns[name] in types[name] for name in types)

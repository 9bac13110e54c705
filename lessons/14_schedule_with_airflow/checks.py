"""Checks and hints for lesson 14, Schedule with Airflow."""

import contextlib
import json
import re
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from _support import dag_files
from _support.tables import exists
from etl_workbook.checks import LessonParameters, Trial, exercise
from etl_workbook.scheduler.results import Dag, DagRun

CODES = ["AVN", "BIR", "CED", "DAL", "ELM", "FER", "GLE", "HOL", "IRI", "JUN"]
START = datetime(2026, 1, 1, tzinfo=UTC)
REMOVED = r"argument 'schedule_interval'|\{'provide_context'|named 'airflow\.operators\.dummy|name 'DummyOperator'"
XCOM_MISTAKES = {
    "data_in_xcom": "A task returned the data itself. Save the data in a file, and return only that file's path.",
    "path_object": "A task returned a `Path`, which Airflow cannot save as JSON. Turn it into a `str`.",
    "nothing_pulled": "A task got `None` where it needed a path. `xcom_pull` gives `None` if the task id is misspelt, "
    "or if that task returned nothing.",
    "relative_path": "A task passed on a path that is not absolute. Under a scheduler, the next task may start in "
    "another folder. Build the path from `__file__`, or from the path that you pulled.",
}
SCHEDULE_MISTAKES = {
    "other_schedule": "The DAG's `schedule` is missing, or gives other times than the exercise asks for.",
    "other_start": "The DAG's `start_date` is missing, or is not 1 January 2026, 00:00 UTC.",
}
ASIA_DAG = """
from asia import pick_asia

with DAG("asia_check"):
    extract = PythonOperator(task_id="extract", python_callable=lambda: {raw!r})
    extract >> PythonOperator(task_id="pick_asia", python_callable=pick_asia)
"""


class Parameters(LessonParameters):
    services = ["countries"]

    today: Annotated[date, Field(ge=date(2026, 1, 8), le=date(2027, 12, 31))]


def last_line(error: str) -> str:
    return error.strip().rpartition("\n")[2]


def values_in(xcom: Any) -> list[Any]:
    """A task may pass on several paths, in a list or a dictionary."""
    if not isinstance(xcom, list | tuple | dict):
        return [xcom]
    return [value for part in (xcom.values() if isinstance(xcom, dict) else xcom) for value in values_in(part)]


def require_references(trial: Trial, run: DagRun, task_ids: list[str]) -> None:
    """These tasks passed on nothing but absolute paths."""
    passed = values_in([run.tasks[task_id].xcom for task_id in task_ids])
    others = [value for value in passed if not isinstance(value, str) or not Path(value).is_absolute()]
    error = last_line(run.error)
    if "Cannot serialize" in error and "Path" in error:
        trial.mistake("path_object", dag_files.describe(run))
    elif "not JSON compliant" in error or any(code in str(value) for value in others for code in CODES):
        trial.mistake("data_in_xcom", dag_files.describe(run))
    elif re.search("(PathLike|file path).*NoneType", error):
        trial.mistake("nothing_pulled", dag_files.describe(run))
    elif others and isinstance(others[0], str) and Path(others[0]).suffix:
        trial.mistake("relative_path", f"Its XCom: {others[0]!r}")
    elif others:
        trial.fail("A task passed on something other than an absolute path.", f"Its XCom: {others[0]!r}")


def require_schedule(trial: Trial, file: Path, dag: Dag, times: list[datetime]) -> None:
    """Judged by when it runs, because one schedule can be written in many ways."""
    if dag.start_date != START:
        trial.mistake("other_start", f"It is {dag.start_date}.")
    elif isinstance(dag.schedule, timedelta):
        trial.mistake("other_schedule", "A `timedelta` gives the time between runs, and not a time on the clock.")
    elif not dag.schedule or any(
        runs_between(trial, file, START, end) != [time for time in times if time <= end]
        for end in (START + timedelta(days=2), times[-1])  # a short look first, in case it runs every minute
    ):
        trial.mistake("other_schedule", f"It is {dag.schedule!r}.")


def runs_between(trial: Trial, file: Path, start: datetime, end: datetime) -> list[datetime]:
    with dag_files.refusals_as_feedback(trial):
        return trial.airflow.runs_between(file, start, end)


@exercise(
    file="report_dag.py",
    hints=[
        'Start with `with DAG("report"):`, and make the four tasks under it, each in a variable of its own.',
        "There are three arrows. A task may appear in more than one line of `>>`, so give each extract its own line.",
    ],
    mistakes={
        "no_arrows": "The tasks are there, but nothing joins them. Their order in the file means nothing to Airflow: "
        "draw each arrow with `>>`.",
        "one_line": "One extract waits for the other, although it needs nothing from it. Give each its own arrow to "
        "`join`, so that they can run side by side.",
        "missing_arrow": "An arrow is missing. Each of the two extracts needs one to `join`, and `join` needs one to "
        "`publish`.",
        "backwards": "An arrow points the wrong way. `a >> b` means that `a` runs first, and `b` waits for it.",
        "extra_arrow": "The three arrows are there, and so is another. The exercise asks for no others.",
        "other_id": "The DAG's id, the first argument of `DAG`, should be `report`.",
        "other_tasks": "The DAG does not have exactly the four tasks. Airflow knows a task by its `task_id`, not by "
        "its variable, and only tasks that are made under the `with` belong to the DAG.",
        "publish_too_early": "`publish` waits for the extracts and not for `join`, so it could start before `join` "
        "has finished.",
    },
)
def report_dag(trial: Trial, answer: Path) -> None:
    with dag_files.refusals_as_feedback(trial):
        dag = trial.airflow.parse(dag_files.copy_in(trial, answer)).dag
    extracts = ["get_countries", "get_universities"]
    arrows, drawn = {*((extract, "join") for extract in extracts), ("join", "publish")}, set(dag.edges)
    symptoms = {
        "other_id": dag.dag_id != "report",
        "other_tasks": set(dag.tasks) != {*extracts, "join", "publish"},
        "no_arrows": not drawn,
        "backwards": any(arrow[::-1] in drawn for arrow in arrows),
        "one_line": any(set(arrow) == set(extracts) for arrow in drawn),
        "missing_arrow": drawn < arrows,
        "extra_arrow": drawn > arrows,
        "publish_too_early": drawn == {(extract, end) for extract in extracts for end in ("join", "publish")},
    }
    details = f"Your DAG, {dag.dag_id}, has the tasks {list(dag.tasks)}.\nIts arrows: {dag.edges}"
    if mistake := next((name for name, is_there in symptoms.items() if is_there), None):
        trial.mistake(mistake, details)
    elif drawn != arrows:
        trial.fail("The arrows are not the expected ones.", details)


@exercise(
    hints=[
        "There are five fields, and the minute comes first. Two of them stay as `*`.",
        "The last field is the day of the week. Monday is 1 and Friday is 5, and a range is written with a hyphen.",
    ],
    mistakes={
        "hour_first": "Airflow cannot read that as a time. Unlike a clock, cron puts the minute first, then the hour.",
        "days_of_month": "That runs on the 1st to the 5th of each month. The third field is the day of the month, and "
        "the day of the week is the fifth.",
        "from_sunday": "That runs from Sunday to Thursday. In cron, 0 is Sunday and 1 is Monday.",
        "every_day": "The time is right, but it runs at the weekend too. The fifth field chooses the days of the week.",
        "other_weekdays": "The time is right, but the days of the week are not. In cron, 0 is Sunday and 1 is Monday. "
        "A hyphen makes a range, and a comma only a list.",
        "other_time": "The days are right, but it does not run once, at 06:45. The first field is the minute, and the "
        "second is the hour, from 0 to 23. A `*` there means every minute, or every hour.",
        "some_months": "That runs only in some months. The fourth field is the month, and the day of the week is the "
        "fifth.",
        "field_count": "A cron expression has five fields, with spaces between them. Yours has another number.",
    },
)
def office_days(trial: Trial, answer: Any) -> None:
    if not isinstance(answer, str):
        trial.fail("`office_days` should be a string, such as `'0 0 * * *'`.")
    fields = answer.split()
    file = dag_files.write_dag(trial, f"with DAG('office', schedule={answer!r}, start_date=datetime(2026, 1, 1)): ...")
    if len(fields) != 5:
        trial.mistake("field_count", f"Its fields: {fields}")
    elif fields[:2] in (["6", "45"], ["06", "45"]):
        trial.mistake("hour_first")
    else:
        compare_runs(trial, file, datetime(2026, trial.random.randint(6, 12), 1, tzinfo=UTC), fields)


def compare_runs(trial: Trial, file: Path, first: datetime, fields: list[str]) -> None:
    for count in (10, 366):  # the short list is easier to read
        trial.situation = f"Airflow listed the runs in the {count} days from {first:%d %B %Y}."
        runs = runs_between(trial, file, first, first + timedelta(days=count, seconds=-1))
        days = [first + timedelta(days=number, hours=6, minutes=45) for number in range(count)]
        expected = [day for day in days if day.weekday() < 5]
        if runs != expected:
            break
    symptoms = {
        "days_of_month": runs == days[:5],
        "every_day": runs == days,
        "from_sunday": runs == [day for day in days if day.weekday() not in (4, 5)],
        "some_months": fields[3] not in ("*", "1-12", "*/1") and {*runs} <= {*days} and len(runs) < len(expected),
        "other_weekdays": fields[2:4] == ["*", "*"] and {*runs} <= {*days},
        "other_time": {run.date() for run in runs} == {day.date() for day in expected},
    }
    spelt = [[f"{moment:%a %d %b %H:%M}" for moment in moments] for moments in (runs, expected)]
    trial.examine(spelt[0], spelt[1], "The DAG would run at other times.", symptoms)


@exercise(
    file="asia.py",
    seconds=dag_files.SECONDS,
    hints=[
        "The lesson's `transform` has the same outline: pull a path, read the file, write another, return its path.",
        "`json.loads(raw.read_bytes())` gives the records. Keep those of Asia. `with_name` makes the new file's path, "
        "and `write_text` saves text in it.",
    ],
    mistakes=XCOM_MISTAKES
    | {
        "raw_overwritten": "Your task changed the raw file, which other tasks still need. Give the new file a name of "
        "its own, with `with_name`.",
        "nothing_returned": "Your task returned nothing, so no later task could find its file. Return the path.",
        "raw_returned": "Your task returned the path of the raw file. Return the path of the new one.",
        "not_written": "There is no file at the path that your task returned. Write the file first.",
        "not_a_json_list": "The new file does not hold one JSON list. `json.dumps` makes that from a list of records, "
        'and so does pandas with `orient="records"`.',
        "not_filtered": "The new file holds every record. Save only those of Asia.",
        "none_kept": 'The new file holds no records. Compare `region` with `"Asia"`, with a capital A, and save the '
        "records that match.",
        "records_changed": "You chose the right countries, but their records have changed. Save each one whole.",
        "too_many": "The new file holds a record of another region too. Test the field `region`, and no other text.",
    },
)
def asia(trial: Trial, answer: Path) -> None:
    dag_files.copy_in(trial, answer)
    regions = ["Europe", "Asia", "Asia", "Africa", "Asia", "Asia", "Oceania", "Asia", "Asia", "Asia"]
    records: list[dict[str, Any]] = [
        {"cca3": code, "name": {"common": "Asia Minor" if region == "Europe" else f"{code}é"}, "region": region}
        for code, region in zip(trial.random.sample(CODES, 10), regions, strict=True)
    ]
    expected = [records[place] for place in (1, 2, 4, 5, 7, 8, 9)]
    raw = trial.folder / f"answer_{trial.random.randint(100, 999)}.json"
    raw.write_text(json.dumps(records), encoding="utf-8")
    trial.situation = f"The task `extract` returned the path of a file of ten records, such as {records[1]}."
    run = dag_files.run_dag(trial, dag_files.write_dag(trial, ASIA_DAG.format(raw=str(raw))), "2026-03-01")
    require_references(trial, run, ["pick_asia"])
    dag_files.require_success(trial, run)
    returned = run.tasks["pick_asia"].returned
    if json_in(raw) != records:
        trial.mistake("raw_overwritten")
    elif returned is None:
        trial.mistake("nothing_returned")
    elif not isinstance(returned, str):
        trial.fail("Your task should return one path, as a string.", f"Came back: {returned!r}")
    elif Path(returned) == raw:
        trial.mistake("raw_returned")
    elif not Path(returned).is_file():
        trial.mistake("not_written", f"Came back: {returned!r}")
    elif not isinstance(got := json_in(Path(returned)), list):
        trial.mistake("not_a_json_list", f"It begins: {Path(returned).read_bytes()[:80].decode(errors='replace')}")
    else:
        codes = [record.get("cca3") if isinstance(record, dict) else record for record in got]
        symptoms = {
            "not_filtered": got == records,
            "none_kept": not got,
            "records_changed": codes == [record["cca3"] for record in expected],
            "too_many": all(record in got for record in expected) and records[0] in got,
        }
        trial.examine(got, expected, "The new file holds other records.", symptoms)


def json_in(file: Path) -> Any:
    with contextlib.suppress(OSError, ValueError):
        return json.loads(file.read_bytes())


@exercise(
    file="borders_dag.py",
    seconds=dag_files.SECONDS,
    hints=[
        "Copy the lesson's three functions and its `with DAG` into this file. Then change the fields, the names of "
        "the files, the table and the DAG's id.",
        '`explode("borders")` makes a row for each neighbour, and a row with `NaN` for each island. Drop those, and '
        "rename the two columns.",
        "In `load`, do three things in one transaction: `CREATE TABLE IF NOT EXISTS`, `DELETE`, and `to_sql` with "
        '`if_exists="append"`.',
    ],
    mistakes=XCOM_MISTAKES
    | SCHEDULE_MISTAKES
    | {
        "other_arrows": "The arrows should lead from `extract` to `transform`, and from there to `load`. The order in "
        "the file means nothing to Airflow.",
        "catches_up": "Catch-up is on, so the DAG would run for every day since January. Turn it off.",
        "not_created": "`load` uses the table before it exists. Create it first, if it is missing.",
        "created_again": "`load` works only once, because the table is there on the second run. Create it only if it "
        "is missing, and replace its rows.",
        "key_repeats": "Your table allows each value of one column only once, as a primary key does. But a country can "
        "have several neighbours, so both columns have repeats.",
        "other_columns": "The table should have just the columns `country` and `neighbour`. `to_sql` takes the names "
        "from the DataFrame, and adds its index unless told not to.",
        "islands_kept": "An island has a row with no neighbour. `explode` turns an empty list into `NaN`: drop those "
        "rows.",
        "columns_swapped": "The two columns are swapped. `country` is the record's `cca3`, and `neighbour` is an "
        "entry of its list.",
        "first_neighbour": "Each country has a row only for its first neighbour. `explode` makes one for every entry.",
        "rows_pile_up": "The first run's rows are still there beside the second's. Delete the old rows, in the same "
        "transaction as the insert.",
        "not_refreshed": "A second run on the same day left the first run's rows, although the answer had changed. "
        "Every run must save the new answer, and replace the rows with it.",
        "failure_hidden": "The API answered with an error, and the run ended as a success. A task fails only if it "
        "raises: call `raise_for_status()`, and do not catch its error.",
        "emptied_by_failure": "The run failed, as it should, but the old rows have gone. Delete them only in `load`, "
        "in the same transaction as the insert.",
    },
)
def borders_dag(trial: Trial, answer: Path) -> None:
    file = dag_files.copy_in(trial, answer)
    dag = dag_files.parse(trial, file, "borders")
    dag_files.require_tasks(trial, dag, ["extract", "transform", "load"])
    if not {("extract", "transform"), ("transform", "load")} <= set(dag.edges):
        trial.mistake("other_arrows", f"Your arrows: {dag.edges}")
    require_schedule(trial, file, dag, [START + timedelta(days=number) for number in range(40)])
    if dag.catchup:
        trial.mistake("catches_up")
    given = {"database_url": trial.database_url, "variables": {"countries_url": trial.api.url("countries")}}

    codes = trial.random.sample(CODES, 10)
    rows: list[tuple[str, str]] = []
    for which, (island, hub, *others) in {"first": codes[:5], "second": codes[:1:-1]}.items():
        # As in the real list, one country names a neighbour that does not name it.
        lists = {island: [], hub: others[1:]} | {other: [hub] for other in others}
        before, rows = rows, [(hub, other) for other in others[1:]] + [(other, hub) for other in others]
        trial.api.serve("countries", [{"cca3": code, "borders": borders} for code, borders in lists.items()])
        trial.situation = f"For the {which} run of 2026-03-01, the API gave these borders: {lists}."
        run = dag_files.run_dag(trial, file, "2026-03-01", **given)
        require_references(trial, run, ["extract", "transform"])
        if 'relation "borders" does not exist' in run.error:
            trial.mistake("not_created", dag_files.describe(run))
        elif before and re.search("""["']borders["'] already exists""", run.error):
            trial.mistake("created_again", dag_files.describe(run))
        elif re.search(r"Key \((country|neighbour)\)=.* already exists", run.error):
            trial.mistake("key_repeats", dag_files.describe(run))
        dag_files.require_success(trial, run)
        columns = trial.sql("SELECT column_name FROM information_schema.columns WHERE table_name = 'borders'")
        if len(columns) and set(columns["column_name"]) != {"country", "neighbour"}:
            trial.mistake("other_columns", f"Its columns: {sorted(columns['column_name'])}")
            return
        wrong = {
            "islands_kept": [*rows, (island, None)],
            "rows_pile_up": before + rows,
            "columns_swapped": [row[::-1] for row in rows],
            "first_neighbour": [(code, borders[0]) for code, borders in lists.items() if borders],
        }
        if before:
            wrong["not_refreshed"] = before
        got = dag_files.table_rows(trial, "borders", "country, neighbour")
        trial.expect(got, rows, "The table holds other rows.", ordered=False, mistakes=wrong)

    for status in (503, 404):
        trial.situation = f"For a run of the next day, the API answered with status {status}."
        trial.api.heal()
        trial.api.fail(status, times=None)
        run = dag_files.run_dag(trial, file, "2026-03-02", **given)
        if run.state == "success":
            trial.mistake("failure_hidden", str(run))
        trial.expect(run.state, "failed", "The run should fail.")
        left = dag_files.table_rows(trial, "borders", "country, neighbour") if exists(trial, "borders") else []
        emptied: dict[str, Any] = {"emptied_by_failure": []}
        trial.expect(left, rows, "A failed run should leave the table as it was.", ordered=False, mistakes=emptied)


@exercise(
    file="ported_dag.py",
    seconds=dag_files.SECONDS,
    hints=[
        "Paste the old DAG in, run the check, and fix one thing at a time. Every row of the table applies.",
        "Once it imports, two changes remain: the name that `label` looks up, and an argument that `DAG` now needs.",
    ],
    mistakes=SCHEDULE_MISTAKES
    | {
        "removed_name": "The file still uses something that Airflow 3 has removed. Find the name from the error's "
        "last lines in the lesson's table.",
        "old_import": "The file imports, but Airflow warns that something in it is deprecated. The warning names "
        "what to write instead.",
        "catchup_lost": "The old DAG caught up, because that was Airflow 2's default. Airflow 3 must be told to.",
        "execution_date": "The file imports, but the task fails. Airflow 3 no longer offers `execution_date`.",
        "uses_the_clock": "`label` returns the month that it is now. It should return the month that the run is for.",
        "whole_date": "`label` returns the run's whole date. It should return only the year and month, as before.",
    },
)
def ported_dag(trial: Trial, answer: Path) -> None:
    file = dag_files.copy_in(trial, answer)
    with dag_files.refusals_as_feedback(trial):
        parsed = trial.airflow.parse(file)
    if re.search(REMOVED, parsed.error):
        trial.mistake("removed_name", parsed.error)
        return
    dag = dag_files.parse(trial, file, "monthly_label")
    if parsed.warnings:
        trial.mistake("old_import", "\n".join(parsed.warnings))
    dag_files.require_tasks(trial, dag, ["start", "label"])
    trial.expect(dag.edges, [("start", "label")], "Keep the arrow from `start` to `label`.")
    require_schedule(trial, file, dag, [START.replace(month=month) for month in range(1, 13)])
    if not dag.catchup:
        trial.mistake("catchup_lost")
    now = datetime.now(UTC)
    month = f"2026-{trial.random.choice([month for month in range(2, 10) if month != now.month]):02}"
    trial.situation = f"The DAG was run for {month}-01."
    run = dag_files.run_dag(trial, file, f"{month}-01")
    if "execution_date" in last_line(run.error):
        trial.mistake("execution_date", dag_files.describe(run))
        return
    dag_files.require_success(trial, run)
    wrong = {"uses_the_clock": f"{now:%Y-%m}", "whole_date": f"{month}-01"}
    trial.expect(run.tasks["label"].returned, month, "`label` should return the run's month.", mistakes=wrong)

"""Checks and hints for lesson 14, Schedule with Airflow."""

import json
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from _support import dag_files
from etl_workbook.checks import LessonParameters, Trial, exercise
from etl_workbook.scheduler.results import Dag, DagRun

CODES = ["AVN", "BIR", "CED", "DAL", "ELM", "FER", "GLE", "HOL", "IRI", "JUN"]
START = datetime(2026, 1, 1, tzinfo=UTC)
DATA_IN_XCOM = "A task returned the data itself. Save the data in a file, and return only that file's path."
ASIA_DAG = """
from asia import pick_asia

with DAG("asia_check"):
    extract = PythonOperator(task_id="extract", python_callable=lambda: {raw!r})
    extract >> PythonOperator(task_id="pick_asia", python_callable=pick_asia)
"""


class Parameters(LessonParameters):
    services = ["countries"]

    today: Annotated[date, Field(ge=date(2026, 1, 8), le=date(2027, 12, 31))]


def require_references(trial: Trial, run: DagRun, task_ids: list[str]) -> None:
    """The run succeeded, and these tasks passed on nothing but absolute paths."""
    passed = [value for task_id in task_ids for value in run.tasks[task_id].xcom.values()]
    if "not JSON compliant" in run.error or any(is_data(value) for value in passed):
        trial.mistake("data_in_xcom", dag_files.describe(run))
    dag_files.require_success(trial, run)
    for value in passed:
        if not isinstance(value, str) or not Path(value).is_absolute():
            trial.fail(
                "A task passed on something other than an absolute path. Under a scheduler, the next task may "
                "start in another folder: build the path from `__file__`, or from the path that you pulled.",
                f"Its XCom: {value!r}",
            )


def is_data(value: Any) -> bool:
    return isinstance(value, list | dict) or (isinstance(value, str) and value.startswith(("[", "{")))


def require_schedule(trial: Trial, dag: Dag, cron: str) -> None:
    trial.expect(dag.timetable, cron, "The DAG's `schedule` is not the one that the exercise asks for.")
    trial.expect(str(dag.start_date and dag.start_date.astimezone(UTC)), str(START), "Check the `start_date`.")


@exercise(
    file="report_dag.py",
    hints=[
        'Start with `with DAG("report"):`, and make the four tasks under it, each in a variable of its own.',
        "There are three arrows. A task may stand in more than one line of `>>`, so give each extract its own line.",
    ],
    mistakes={
        "no_arrows": "The tasks are there, but nothing joins them. Their order in the file means nothing to Airflow: "
        "draw each arrow with `>>`.",
        "one_line": "One extract waits for the other, although it needs nothing from it. Give each its own arrow to "
        "`join`, so that they can run side by side.",
        "missing_arrow": "An arrow is missing. Each of the two extracts needs one to `join`, and `join` needs one to "
        "`publish`.",
        "backwards": "The arrows point the wrong way. `a >> b` means that `a` runs first, and `b` waits for it.",
    },
)
def report_dag(trial: Trial, answer: Path) -> None:
    dag = dag_files.parse(trial, dag_files.copy_in(trial, answer), "report")
    extracts = ["get_countries", "get_universities"]
    dag_files.require_tasks(trial, dag, [*extracts, "join", "publish"])
    if any(set(edge) == set(extracts) for edge in dag.edges):
        trial.mistake("one_line")
    arrows = [*((extract, "join") for extract in extracts), ("join", "publish")]
    if dag.edges and set(dag.edges) < set(arrows):
        trial.mistake("missing_arrow", f"Your arrows: {dag.edges}")
    wrong = {"no_arrows": [], "backwards": [arrow[::-1] for arrow in arrows]}
    trial.expect(dag.edges, arrows, "The arrows are not the expected ones.", ordered=False, mistakes=wrong)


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
    },
)
def office_days(trial: Trial, answer: Any) -> None:
    if not isinstance(answer, str):
        trial.fail("`office_days` should be a string, such as `'0 0 * * *'`.")
    if answer.split()[:2] in (["6", "45"], ["06", "45"]):
        trial.mistake("hour_first")
    file = dag_files.write_dag(trial, f"with DAG('office', schedule={answer!r}, start_date=datetime(2026, 1, 1)): ...")
    first = datetime(2026, trial.random.randint(2, 12), 1, tzinfo=UTC)
    trial.situation = f"Airflow listed the runs in the ten days from {first:%d %B %Y}."
    with dag_files.refusals_as_feedback(trial):
        runs = trial.airflow.runs_between(file, first, first + timedelta(days=10, seconds=-1))
    days = [first + timedelta(days=number, hours=6, minutes=45) for number in range(10)]

    def spelt(moments: list[datetime]) -> list[str]:
        return [f"{moment:%a %d %H:%M}" for moment in moments]

    wrong = {"days_of_month": spelt(days[:5]), "every_day": spelt(days)}
    wrong["from_sunday"] = spelt([day for day in days if day.weekday() not in (4, 5)])
    expected = spelt([day for day in days if day.weekday() < 5])
    trial.expect(spelt(runs), expected, "The DAG would run at other times.", mistakes=wrong)


@exercise(
    file="asia.py",
    seconds=dag_files.SECONDS,
    hints=[
        "The lesson's `transform` has the same outline: pull a path, read the file, write another, return its path.",
        "`json.loads(raw.read_bytes())` gives the records. Keep those of Asia, and save them with "
        '`asia.write_text(json.dumps(records), encoding="utf-8")`, where `asia` is `raw.with_name("asia.json")`.',
    ],
    mistakes={
        "data_in_xcom": DATA_IN_XCOM,
        "path_object": "Your task returned a `Path`, which Airflow cannot save as JSON. Return `str(path)`.",
        "raw_overwritten": "Your task wrote over the raw file, which other tasks still need. Give the new file a name "
        "of its own, with `with_name`.",
    },
)
def asia(trial: Trial, answer: Path) -> None:
    dag_files.copy_in(trial, answer)
    regions = ["Asia", "Europe", "Asia", "Africa", "Asia"]
    records = [
        {"cca3": code, "region": region} for code, region in zip(trial.random.sample(CODES, 5), regions, strict=True)
    ]
    raw = trial.folder / f"answer_{trial.random.randint(100, 999)}.json"
    raw.write_text(json.dumps(records), encoding="utf-8")
    trial.situation = f"The task `extract` returned the path of a file that held {records}."
    run = dag_files.run_dag(trial, dag_files.write_dag(trial, ASIA_DAG.format(raw=str(raw))), "2026-03-01")
    if "Cannot serialize" in run.error and "Path" in run.error:
        trial.mistake("path_object")
    require_references(trial, run, ["pick_asia"])
    if json.loads(raw.read_bytes()) != records:
        trial.mistake("raw_overwritten")
    returned = run.tasks["pick_asia"].returned
    if not returned or not Path(returned).is_file():
        trial.fail("Your task should return the path of the file that it wrote.", f"Came back: {returned!r}")
    trial.expect(json.loads(Path(returned).read_bytes()), records[::2], "The new file holds other records.")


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
    mistakes={
        "data_in_xcom": DATA_IN_XCOM,
        "islands_kept": "An island has a row with no neighbour. `explode` turns an empty list into `NaN`: drop those "
        "rows with `dropna()`.",
        "rows_pile_up": "The first run's rows are still there beside the second's. Delete the old rows, in the same "
        "transaction as the insert.",
    },
)
def borders_dag(trial: Trial, answer: Path) -> None:
    file = dag_files.copy_in(trial, answer)
    dag = dag_files.parse(trial, file, "borders")
    dag_files.require_tasks(trial, dag, ["extract", "transform", "load"])
    trial.expect(dag.edges, [("extract", "transform"), ("transform", "load")], "Check the arrows.", ordered=False)
    require_schedule(trial, dag, "0 0 * * *")
    trial.expect(dag.catchup, False, "Catch-up should be off.")
    given = {"database_url": trial.database_url, "variables": {"countries_url": trial.api.url("countries")}}

    codes = trial.random.sample(CODES, 8)
    rows: list[tuple[str, str]] = []
    for day, (hub, left, right, island) in [("2026-03-01", codes[:4]), ("2026-03-02", codes[4:])]:
        lists = {hub: [left, right], left: [hub], right: [hub], island: []}
        before, rows = rows, [(hub, left), (hub, right), (left, hub), (right, hub)]
        trial.api.serve("countries", [{"cca3": code, "borders": others} for code, others in lists.items()])
        trial.situation = f"For the run of {day}, the API gave these borders: {lists}."
        require_references(trial, dag_files.run_dag(trial, file, day, **given), ["extract", "transform"])
        wrong = {"islands_kept": [*rows, (island, None)], "rows_pile_up": before + rows}
        got = dag_files.table_rows(trial, "borders", "country, neighbour")
        trial.expect(got, rows, "The table holds other rows.", ordered=False, mistakes=wrong)

    trial.situation = "For a third run, the API answered with status 503."
    trial.api.fail(503, times=None)
    run = dag_files.run_dag(trial, file, "2026-03-03", **given)
    trial.expect(run.state, "failed", "The run should fail. Call `raise_for_status()`, and let it raise.")
    got = dag_files.table_rows(trial, "borders", "country, neighbour")
    trial.expect(got, rows, "A failed run should leave the table as it was.", ordered=False)


@exercise(
    file="ported_dag.py",
    seconds=dag_files.SECONDS,
    hints=[
        "Paste the old DAG in, run the check, and mend one thing at a time. Every row of the table applies.",
        "Once it imports, two changes remain: the name that `label` looks up, and an argument that `DAG` now needs.",
    ],
    mistakes={
        "old_import": "The file imports, but Airflow warns that something in it is deprecated. The warning names "
        "what to write instead.",
        "catchup_lost": "The old DAG caught up, because that was Airflow 2's default. Airflow 3 must be told: add "
        "`catchup=True`.",
        "execution_date": "The file imports, but the task fails. `execution_date` is now called `logical_date`.",
    },
)
def ported_dag(trial: Trial, answer: Path) -> None:
    file = dag_files.copy_in(trial, answer)
    dag = dag_files.parse(trial, file, "monthly_label")
    if warnings := trial.airflow.parse(file).warnings:
        trial.mistake("old_import", "\n".join(warnings))
    trial.expect(dag.edges, [("start", "label")], "Keep the two tasks and their arrow.")
    require_schedule(trial, dag, "0 0 1 * *")
    if not dag.catchup:
        trial.mistake("catchup_lost")
    month = f"2026-{trial.random.randint(2, 12):02}"
    trial.situation = f"The DAG was run for {month}-01."
    run = dag_files.run_dag(trial, file, f"{month}-01")
    if "execution_date" in run.error:
        trial.mistake("execution_date", dag_files.describe(run))
    dag_files.require_success(trial, run)
    trial.expect(run.tasks["label"].returned, month, "`label` should return the month of the run's logical date.")

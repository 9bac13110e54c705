"""How long a lesson waits for Airflow: the warm runner against `airflow dags test`, on daily_etl_pipeline."""

from timing import medians, print_table, seconds

from etl_workbook import postgres
from etl_workbook.paths import SOLUTIONS
from etl_workbook.practice_api import PracticeApi
from etl_workbook.scheduler.environment import url_variables
from etl_workbook.scheduler.runner import runner

FILE = SOLUTIONS / "dags" / "daily_etl_pipeline.py"

with postgres.temporary_server() as server, PracticeApi() as api, runner:
    given = {"database_url": server.url, "variables": url_variables(api.url)}

    def warm() -> None:
        assert runner.run(FILE, **given).state == "success"

    def command() -> None:
        runner.command("dags", "test", FILE.stem, folder=FILE.parent, **given).check_returncode()

    times = {"first run, with Airflow's start": seconds(warm)}
    times |= medians({"later parse": lambda: runner.parse(FILE), "later run": warm, "airflow dags test": command})

print_table(
    ["call", "seconds", "against the command"],
    [[name, taken, f"{taken / times['airflow dags test']:.2f}x"] for name, taken in times.items()],
)

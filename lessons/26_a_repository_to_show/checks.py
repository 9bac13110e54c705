"""Checks and hints for lesson 26, A repository to show. Each answer is one file of the project."""

import contextlib
import io
import re
import runpy
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import yaml
from sqlalchemy import Engine

from _support.dbt_runs import try_dbt, write_project
from etl_workbook.checks import LessonParameters, Trial, exercise, with_variables

from .settings_files import entry, listed, read_yaml, variables

GIVEN = Path(__file__).parent / "data" / "repository"
CREATE = runpy.run_path(str(GIVEN / "pipeline" / "tables.py"))["CREATE"]
LOAD = (GIVEN / "pipeline" / "load.py").read_text(encoding="utf-8")
MODEL = (GIVEN / "warehouse" / "models" / "marts" / "universities.sql").read_text(encoding="utf-8")
# A way to break each promise: the text to find, and what to put in its place.
MODEL_BUGS = {
    "never gives `edu`": ("THEN 'edu'", "THEN 'other'"),
    "gives `edu` wherever a domain holds .edu": ("'%.edu'", "'%.edu%'"),
    "forgets the endings with .edu.": ("'%.edu.__'", "''"),
    "forgets the endings with .ac.": ("'%.ac.__'", "''"),
    "does not look for a dot before ac": ("'%.ac.__'", "'%ac.__'"),
}
LOAD_BUGS = {
    "refuses an answer of exactly 90%": ("100 < before", "100 <= before"),
    "deletes the earlier answers": ("INSERT INTO", "DELETE FROM raw.answers; INSERT INTO"),
    "drops a short answer, but raises nothing": ("raise ValueError", "return ValueError"),
    "stores a short answer, and then raises": (
        "raise ValueError",
        "connection.execute(INSERT, {'body': json.dumps(records)}); connection.commit(); raise ValueError",
    ),
}
NO_TESTS_FOUND = 5  # pytest's exit code


class Parameters(LessonParameters):
    services = ["universities"]


@exercise(
    file="warehouse/models/marts/unit_tests.yml",
    hints=[
        "Copy the example, and change its `name`, its `model` and its `input`. Each given row is like "
        "`{main_domain: avon.edu}`.",
        "You need four domains: one for `edu`, two for `academic`, and one for `other`. Expect a row for each, with "
        "its `main_domain` and its `kind`.",
    ],
    mistakes={
        "fails_on_right_model": "Your test fails on the correct model, so it expects something that was not "
        "promised. Expect one row for each row that you give, with the `kind` that the rules give it.",
        "promise_untested": "Your test also passes on a broken model. Add a domain for which that model gives a wrong "
        "`kind`, and expect the right one.",
    },
    seconds=60,
)
def unit_tests(trial: Trial, answer: Path) -> None:
    tests = [test for test in listed(entry(read_yaml(trial, answer), "unit_tests")) if isinstance(test, dict)]
    if not (tests := [test for test in tests if test.get("model") == "universities"]):
        trial.fail("The file should have a list `unit_tests`, with a test whose `model` is `universities`.")
    # One run of dbt for all: each broken model gets a copy of the tests. They are never built.
    broken = {f"broken_{number}": bug for number, bug in enumerate(MODEL_BUGS)}
    copies = [test | {"model": name, "name": f"{name}_{n}"} for name in broken for n, test in enumerate(tests)]
    files: dict[str, str | Path] = {f"models/{name}.sql": MODEL.replace(*MODEL_BUGS[broken[name]]) for name in broken}
    files["models/stg_universities.sql"] = "SELECT ''::text AS main_domain, ''::text AS name, ''::text AS country"
    write_project(
        trial,
        files | {"models/universities.sql": MODEL, "models/unit_tests.yml": yaml.safe_dump({"unit_tests": tests})},
    )
    run = try_dbt(trial, "build --select +universities")
    results = [node["status"] for node in run["nodes"] if node["kind"] == "unit_test"]
    if "fail" in results:
        trial.mistake("fails_on_right_model", run["log"])
    if not run["success"] or not results:
        trial.fail("dbt could not run your test. Its own message is below.", run["log"])
    write_project(trial, {"models/copies.yml": yaml.safe_dump({"unit_tests": copies})})
    run = try_dbt(trial, f"test --select {' '.join(broken)}")
    caught = {node["name"].rpartition("_")[0] for node in run["nodes"] if node["status"] == "fail"}
    if missed := [f"It passes on a model that {bug}." for name, bug in broken.items() if name not in caught]:
        trial.mistake("promise_untested", "\n".join(missed))


def run_tests(source: str, engine: Engine) -> tuple[int, str]:
    """In the answer's process: pytest's exit code and report, with this text as the module pipeline.load."""
    import pytest

    class Fixtures:
        @pytest.fixture(name="engine")
        def empty_tables(self) -> object:
            with engine.begin() as connection:
                connection.exec_driver_sql("DELETE FROM raw.answers")
            return engine

    module, report = ModuleType("pipeline.load"), io.StringIO()
    exec(source, vars(module))
    package = ModuleType("pipeline")
    vars(package)["load"] = module
    sys.modules.pop("test_load", None)
    sys.modules.update({"pipeline": package, "pipeline.load": module})
    options = "-qq --tb=short --color=no --capture=sys -pno:cacheprovider -pno:faulthandler -pno:unraisableexception"
    plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "COLUMNS": "80"}
    with with_variables(plain), contextlib.redirect_stdout(report):
        code = pytest.main([*options.split(), "test_load.py"], plugins=[Fixtures()])
    return int(code), report.getvalue()


@exercise(
    file="tests/test_load.py",
    hints=[
        "Write two functions whose names begin with `test_`, each with the argument `engine`. Each first loads ten "
        "records.",
        "Then one loads nine, and the other loads eight inside `with pytest.raises(ValueError):`. Both end by "
        "counting the rows of `raw.answers`.",
    ],
    mistakes={
        "no_tests_found": "pytest found no tests. It runs only the functions whose names begin with `test`.",
        "promise_untested": "Your tests also pass on a broken `load`. Try an answer exactly on the limit and one "
        "below it, and after each assert what the table holds.",
    },
    seconds=30,
)
def tests_of_load(trial: Trial, answer: Path) -> None:
    trial.sql(CREATE)
    (trial.folder / "test_load.py").write_bytes(answer.read_bytes())
    (trial.folder / "pytest.ini").touch()
    code, report = trial.inside(run_tests)(LOAD, trial.engine)
    if code == NO_TESTS_FOUND:
        trial.mistake("no_tests_found")
    if code:
        summary = "Your tests fail on the correct `load`. Each starts with an empty table."
        trial.fail(f"{summary} Read the lines that begin with `E`.", report[-3000:])
    codes = {bug: trial.inside(run_tests)(LOAD.replace(*change), trial.engine)[0] for bug, change in LOAD_BUGS.items()}
    if missed := [f"They pass on a version that {bug}." for bug, code in codes.items() if not code]:
        trial.mistake("promise_untested", "\n".join(missed))


def function_in(file: str, name: str) -> Any:
    namespace: dict[str, Any] = {"__name__": Path(file).stem}
    exec(compile(Path(file).read_bytes(), file, "exec"), namespace)
    return namespace.get(name)


@exercise(
    file="pipeline/freshness.py",
    hints=[
        "Ask for the `max(finished_at)` of the runs that succeeded. `connection.scalar(text(...))` gives it to you.",
        "With no such run, the value is `None`. Deal with that first. Otherwise subtract it from `now`, and compare "
        "the result with `limit`.",
    ],
    mistakes={
        "failures_count": "A run that failed made the data count as fresh. Look only at the runs that succeeded.",
        "never_succeeded": "Your function does not return `False` when no run has succeeded. A query that finds "
        "nothing gives Python `None`, and so does the `max` of no rows.",
        "later_run_hides": "A recent success did not count, because later runs had failed or were still running. "
        "Look for the last success, and not for the last run.",
        "limit_excluded": "A success exactly `limit` ago was called stale. The rule is at most `limit`.",
    },
)
def freshness(trial: Trial, answer: Path) -> None:
    is_fresh = trial.call(trial.inside(function_in), str(answer), "is_fresh")
    if is_fresh is None:
        trial.fail("The file should define the function `is_fresh`.")
    now = datetime(2026, 3, trial.random.randint(10, 28), 8, tzinfo=UTC)
    limit, second, hour = timedelta(hours=trial.random.randint(30, 40)), timedelta(seconds=1), timedelta(hours=1)
    old = ("succeeded", 3 * limit)
    # Each run's status and how long ago it finished, then the limit, and whether that is fresh.
    cases: list[tuple[list[tuple[str, timedelta | None]], timedelta, bool]] = [
        ([old, ("succeeded", hour)], limit, True),
        ([("succeeded", hour), old], limit, True),
        ([("succeeded", 2 * hour), ("failed", hour), ("running", None)], limit, True),
        ([("succeeded", limit + second)], limit, False),
        ([("succeeded", 2 * hour)], hour, False),
        ([old, ("running", None)], limit, False),
        ([("succeeded", limit)], limit, True),
        ([old, ("failed", hour)], limit, False),
        ([("failed", hour)], limit, False),
        ([], limit, False),
    ]
    trial.sql(CREATE)

    def attempt(runs: list[tuple[str, timedelta | None]], allowed: timedelta) -> Any:
        trial.sql("DELETE FROM raw.runs")
        for status, age in runs:
            add = "INSERT INTO raw.runs (status, started_at, finished_at) VALUES (:status, :start, :end)"
            trial.sql(add, status=status, start=now - (age or hour) - hour, end=age and now - age)
        held = trial.sql("SELECT status, finished_at AT TIME ZONE 'UTC' AS finished_at FROM raw.runs ORDER BY run_id")
        trial.situation = f"raw.runs held, in UTC:\n{held.to_string(index=False)}" if runs else "raw.runs was empty."
        return trial.attempt(is_fresh, trial.engine, now, allowed)

    def truth(outcome: Any) -> Any:
        """pandas gives NumPy's kind of True and False."""
        return bool(outcome.value) if isinstance(outcome.value, np.bool_) else outcome.value

    outcomes = [attempt(runs, allowed) for runs, allowed, _ in cases]
    wrong = [n for n, outcome in enumerate(outcomes) if outcome.error or truth(outcome) is not cases[n][2]]
    if not wrong:
        return
    runs, allowed, expected = cases[wrong[0]]
    outcome = attempt(runs, allowed)  # feedback shows the latest call
    is_none = outcome.value is None and not outcome.error
    symptoms = {
        "limit_excluded": wrong == [6] and truth(outcome) is False,
        "failures_count": wrong == [7, 8] and truth(outcome) is True,
        "never_succeeded": wrong == [8, 9] and (isinstance(outcome.error, TypeError) or is_none),
        "later_run_hides": wrong == [2] and truth(outcome) is False,
    }
    if mistake := next((name for name, is_there in symptoms.items() if is_there), None):
        trial.mistake(mistake)
    trial.require_no_error(outcome)
    trial.fail("The result is not the expected one.", f"Expected:  {expected}\nCame back: {outcome.value!r}")


def require(trial: Trial, demands: dict[str, Any]) -> None:
    """Fail with the first sentence whose demand is not met."""
    for problem, is_met in demands.items():
        if not is_met:
            trial.fail(problem)


@exercise(
    file="compose.yaml",
    hints=[
        "`pipeline:` goes under `services`, indented like `db:`. Its four entries are indented like `image`.",
        "The host is the name of the database's service. `depends_on` has three levels: itself, then `db:`, then the "
        "condition.",
    ],
    mistakes={
        "own_container": "The pipeline would look for PostgreSQL in its own container, which is what `localhost` "
        "means there. Give it the name of the database's service.",
        "does_not_wait": "The pipeline could start before PostgreSQL is ready. `depends_on` waits for the health "
        "check only if that `condition` is indented under `db`.",
        "password_written": "The file holds a password, and it will be published. Let Compose take it from `.env`.",
    },
)
def compose(trial: Trial, answer: Path) -> None:
    file = read_yaml(trial, answer)
    db, pipeline = entry(file, "services", "db"), entry(file, "services", "pipeline")
    require(trial, {"There should be two services under `services`: `db` and `pipeline`.": db and pipeline})
    server, client = variables(entry(db, "environment")), variables(entry(pipeline, "environment"))
    if any(not settings.get("POSTGRES_PASSWORD", "$").startswith("$") for settings in (server, client)):
        trial.mistake("password_written")
    names = ["POSTGRES_USER", "POSTGRES_PASSWORD", "POSTGRES_DB"]
    kept = [f"{volume}:/var/lib/postgresql/data" for volume in listed(entry(file, "volumes"))]
    build = entry(pipeline, "build")
    demands = {
        "The service `db` needs its `image`, as in the lesson.": str(entry(db, "image")).startswith("postgres"),
        "The service `db` needs its three settings from `.env`.": all(name in server.get(name, "") for name in names),
        "The service `db` needs its volume, which is also named under `volumes` at the top.": any(
            volume in kept for volume in listed(entry(db, "volumes"))
        ),
        "The service `db` needs its `healthcheck`.": "pg_isready" in str(entry(db, "healthcheck", "test")),
        "`pipeline` should `build` the folder `.`.": (entry(build, "context") or build) in (".", "./"),
        "`pipeline` needs `.env` as its `env_file`.": any(
            name in (".env", "./.env") for name in listed(entry(pipeline, "env_file"))
        ),
    }
    require(trial, demands)
    if client.get("POSTGRES_HOST", "localhost") in ("localhost", "127.0.0.1"):
        trial.mistake("own_container")
    demands = {
        "The pipeline's `POSTGRES_HOST` is not the name of the database's service.": client["POSTGRES_HOST"] == "db",
        "Set the pipeline's `POSTGRES_PORT` to the one that PostgreSQL uses inside its container. `.env` may give "
        "another.": client.get("POSTGRES_PORT") == "5432",
    }
    require(trial, demands)
    if entry(pipeline, "depends_on", "db", "condition") != "service_healthy":
        trial.mistake("does_not_wait")


# How each step is recognised, and the steps that it needs before it.
STEPS = {
    "actions/checkout": (r"^actions/checkout@", []),
    "actions/setup-python": (r"^actions/setup-python@", []),
    "pip install": (r"pip install .*-r requirements-dev\.txt", ["actions/checkout", "actions/setup-python"]),
    "ruff check": (r"^(python -m )?ruff check\b", ["pip install"]),
    "pytest": (r"^(python -m )?pytest\b", ["pip install"]),
    "docker build": (r"^docker build .*\.(\s|$)", ["actions/checkout"]),
}


@exercise(
    file=".github/workflows/ci.yml",
    hints=[
        "`env:` holds five lines such as `POSTGRES_USER: postgres`. Each new step is one line: `- run:` and a command.",
        "The steps are not in a container, so they reach the published port on their own computer. The password must "
        "be the one that the service was given.",
    ],
    mistakes={
        "service_name": "The host `db` works between containers, but these steps run on the computer itself. They "
        "reach the published port there.",
        "wrong_order": "A step comes before one that it needs. The job starts with neither your files nor your "
        "libraries.",
        "failure_hidden": "A step can fail while the job stays green, so the mark would prove nothing. Remove "
        "`continue-on-error`, or the `||` after the command.",
    },
)
def workflow(trial: Trial, answer: Path) -> None:
    file = read_yaml(trial, answer)
    job = entry(file, "jobs", "test")
    db = entry(job, "services", "db")
    events = listed(entry(file, True) or entry(file, "on"))  # to PyYAML, a bare `on` means True
    password = variables(entry(db, "env")).get("POSTGRES_PASSWORD")
    published = [port[:-5] for port in map(str, listed(entry(db, "ports"))) if port.endswith(":5432")]
    demands = {
        "The workflow should run `on` both `push` and `pull_request`.": "push" in events and "pull_request" in events,
        "There should be a job `test` that `runs-on` Ubuntu.": str(entry(job, "runs-on")).startswith("ubuntu"),
        "The job needs the service `db`, with its `image`, `env`, `ports` and `options`, as in the lesson.": (
            str(entry(db, "image")).startswith("postgres")
            and password
            and published
            and "--health-cmd" in str(entry(db, "options"))
        ),
    }
    require(trial, demands)
    settings = variables(entry(file, "env")) | variables(entry(job, "env"))
    if settings.get("POSTGRES_HOST") == "db":
        trial.mistake("service_name")
    right: dict[str, list[Any]] = {"HOST": ["localhost", "127.0.0.1"], "PORT": published, "PASSWORD": [password]}
    for part in ("HOST", "PORT", "USER", "PASSWORD", "DB"):
        if settings.get(f"POSTGRES_{part}") not in right.get(part, ["postgres"]):
            trial.fail(f"In the job's `env`, `POSTGRES_{part}` is missing, or does not fit the service.")
    steps = listed(entry(job, "steps"))
    if any(entry(step, "uses") and entry(step, "run") for step in steps):
        trial.fail("A step has both `uses` and `run`. Start each step with its own `-`.")
    lines = [line.strip() for step in steps for line in str(entry(step, "uses") or entry(step, "run")).splitlines()]
    places = {}
    for name, (sign, _) in STEPS.items():
        if not (found := [place for place, line in enumerate(lines) if re.search(sign, line)]):
            trial.fail(f"The job has no step for `{name}`, as the exercise gives it.")
        places[name] = found[0]
    for name, (_, needs) in STEPS.items():
        if late := [need for need in needs if places[need] > places[name]]:
            trial.mistake("wrong_order", f"{name} comes before {late[0]}.")
    if any(entry(one, "continue-on-error") for one in [job, *steps]) or any("||" in line for line in lines):
        trial.mistake("failure_hidden")

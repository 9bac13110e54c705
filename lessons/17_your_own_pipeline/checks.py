"""Checks and hints for lesson 17, Your own pipeline."""

import ast
import os
import re
import textwrap
from pathlib import Path
from typing import Any, Literal

from etl_workbook import postgres
from etl_workbook.checks import LessonParameters, Trial, exercise

from .helpers import PLAIN, plain_environment
from .project import NO_TESTS_FOUND, run_tests, write

SETTINGS = ["API_URL", "COUNTRY", *(f"POSTGRES_{part}" for part in ("USER", "PASSWORD", "HOST", "PORT", "DB"))]
# The lesson's own transform, which the learner's tests are tried on, and a way to break each of its promises.
TRANSFORM = """
def transform(record):
    domains = record["domains"]
    return {
        "name": record["name"].strip(),
        "country": record["country"],
        "domain": domains[0].lower() if domains else None,
        "state": record["state-province"] or None,
    }
"""
BUGS = {
    "takes the last of several domains": ("domains[0]", "domains[-1]"),
    "leaves capitals in the domain": (".lower()", ""),
    "crashes when there are no domains": (" if domains else None", ""),
    "gives empty text, not None, when there are no domains": ("else None", 'else ""'),
    "keeps an empty state as empty text": (" or None", ""),
    "loses every state": ('record["state-province"] or None', "None"),
}
# The same for the load, with the helper that the lesson gives to its tests.
LOAD = """
from sqlalchemy import text

CREATE = "CREATE TABLE IF NOT EXISTS universities (name text NOT NULL, country text NOT NULL, domain text, state text)"

def load(engine, rows):
    with engine.begin() as connection:
        connection.execute(text(CREATE))
        connection.execute(text("DELETE FROM universities WHERE country = :country"), rows[0])
        connection.execute(text("INSERT INTO universities VALUES (:name, :country, :domain, :state)"), rows)
"""
LOAD_BUGS = {
    "adds the rows again at each run": ("country = :country", "false"),
    "deletes every other country's rows": ("country = :country", "true"),
    "stores no rows at all": ("VALUES (:name, :country, :domain, :state)", "SELECT :name, :country WHERE false"),
}
LOAD_HELPERS = {
    "settings.py": "import os\n\nsetting = os.environ.get\n\ndef database_url():\n    return setting('CHECK_DATABASE')",
    "transform.py": TRANSFORM,
    "scratch.py": """
from sqlalchemy import StaticPool, create_engine
from settings import database_url

def scratch_engine():
    return create_engine(database_url(), poolclass=StaticPool, connect_args={"options": "-c search_path=pg_temp"})
""",
}
FAILING = (ast.Assert, ast.Raise, ast.Attribute)  # the last for `pytest.fail` and `self.assertEqual`
TEST_MISTAKES = {
    "no_tests_found": "pytest found no tests. It runs only the functions whose names begin with `test`.",
    "no_assert": "Your tests have no `assert`. A comparison alone does nothing, and a test fails only if it raises.",
    "same_name": "Two of your tests have the same name. The second replaces the first, so pytest never runs the first. "
    "Give each test its own name.",
    "own_copy": "Your file defines the function that it should test, so it never runs the project's. Import it.",
}


# Names come in pairs, and only one of each pair has a domain. So counting either gives too few.
FILL = """
    INSERT INTO universities
    SELECT 'College ' || n / 2, :place, CASE WHEN n = 1 OR n % 2 = 0 THEN n || '.edu' END
    FROM generate_series(1, :rows) AS n
"""


class Parameters(LessonParameters):
    services = ["universities"]

    country: Literal["Kenya", "Nigeria", "Portugal", "Chile", "Ghana", "Ireland"]


def git(trial: Trial, *arguments: str) -> str:
    unwanted = dict.fromkeys(os.environ.keys() - plain_environment().keys())
    return trial.run_program("git", *arguments, env=unwanted | PLAIN).stdout


def require_text(trial: Trial, answer: Any) -> None:
    if not isinstance(answer, str):
        trial.fail("The answer should be the file's text: one string, in triple quotes.")


@exercise(
    hints=[
        "Look for every name in capitals and quotes in `settings.py` and in `pipeline.py`.",
        "There are seven, and five of them begin with `POSTGRES_`. PostgreSQL's usual port is 5432.",
    ],
    mistakes={
        "password_given": "`POSTGRES_PASSWORD` has a value. This file is published, and an example password tends to "
        "become a real one. Put nothing after the `=`.",
        "setting_missing": "The pipeline reads a setting that your example does not mention, so a newcomer would "
        "not know to set it. Look in both `settings.py` and `pipeline.py`.",
        "spaces_round_equals": "There is a space beside an `=`. That is good Python, but a shell would take the name "
        "for a command. Write `NAME=value`.",
        "not_a_setting": "A line is neither `NAME=value` nor a comment that starts with `#`.",
        "no_example": "Only the password should be empty. Give each of the other settings an example value.",
        "bad_example": "An example could not work. `POSTGRES_PORT` is a number, such as 5432, and `API_URL` is a whole "
        "address, which starts with `http`.",
    },
)
def env_example(trial: Trial, answer: Any) -> None:
    require_text(trial, answer)
    values = {}
    # Lines are named by number, because one may hold a real password.
    for number, line in enumerate(map(str.strip, answer.splitlines()), start=1):
        if not line or line.startswith("#"):
            continue
        name, equals, value = line.removeprefix("export ").partition("=")
        if not equals or not name.strip().isidentifier():
            trial.mistake("not_a_setting", f"See line {number}.")
            return
        value = re.sub(r"\s+#.*", "", value)
        if name != name.strip() or value != value.strip():
            trial.mistake("spaces_round_equals", f"See line {number}.")
            return
        values[name] = value.strip("\"'")
    if missing := [name for name in SETTINGS if name not in values]:
        trial.mistake("setting_missing", f"Not mentioned: {', '.join(missing)}")
    elif values["POSTGRES_PASSWORD"]:
        trial.mistake("password_given")
    elif empty := [name for name in SETTINGS if not values[name] and name != "POSTGRES_PASSWORD"]:
        trial.mistake("no_example", f"Empty: {', '.join(empty)}")
    elif not values["POSTGRES_PORT"].isdecimal() or not values["API_URL"].startswith(("http://", "https://")):
        trial.mistake("bad_example")


def why_missed(tests: Path, function: str) -> str:
    """The mistake behind tests that pass on a broken version of the function."""
    module = ast.parse(tests.read_bytes())
    nodes = list(ast.walk(module))
    if any(isinstance(node, ast.FunctionDef) and node.name == function for node in nodes):
        return "own_copy"
    names = [node.name for node in module.body if isinstance(node, ast.FunctionDef) and node.name.startswith("test")]
    if len(set(names)) < len(names):
        return "same_name"
    can_fail = any(re.search("assert|raise|fail", ast.unparse(node)) for node in nodes if isinstance(node, FAILING))
    return "promise_untested" if can_fail else "no_assert"


@exercise(
    file="test_transform.py",
    hints=[
        "Write one test for each promise. Give it a record for which breaking that promise would change the result.",
        'One domain cannot tell "first" from "last", and a domain in lower case cannot show that capitals are '
        "changed. Try two domains, a domain with capitals, no domains, an empty state and a real state.",
    ],
    mistakes=TEST_MISTAKES
    | {
        "fails_on_right_code": "A test fails on the correct `transform`, so it expects something that was not "
        "promised. In pytest's report below, compare the two values on the line that begins with `E`.",
        "key_missing": "A test uses a key that is not there. A record has `name`, `country`, `domains` and "
        "`state-province`. A row has `name`, `country`, `domain` and `state`.",
        "not_alone": "Your file uses a name that it does not define. It must stand alone, with its own `RECORD`.",
        "promise_untested": "Your tests also pass on a broken `transform`. Add a record on which that version gives a "
        "wrong result, and assert the exact value.",
    },
    seconds=60,
)
def tests_of_transform(trial: Trial, answer: Path) -> None:
    right, report, missed = run_tests(trial, answer, TRANSFORM, BUGS)
    causes = {
        "not_alone": r"^E +(NameError: name 'RECORD'|ModuleNotFoundError: No module named 'test_)",
        "key_missing": r"^E +KeyError",
        "fails_on_right_code": r"^E +(AssertionError|assert )",
    }
    judge_tests(trial, answer, "transform", right, cause_in(report, causes), missed)


def cause_in(report: str, causes: dict[str, str]) -> str | None:
    return next((mistake for mistake, sign in causes.items() if re.search(sign, report, re.MULTILINE)), None)


def judge_tests(trial: Trial, tests: Path, function: str, right: int, cause: str | None, missed: list[str]) -> None:
    if right == NO_TESTS_FOUND:
        trial.mistake("no_tests_found")
    elif right and cause:
        trial.mistake(cause)
    elif right:
        trial.fail(f"Your tests fail on the correct `{function}`, with an error of their own. Read the report below.")
    elif missed:
        trial.mistake(why_missed(tests, function), "\n".join(missed))


@exercise(
    file="test_load.py",
    hints=[
        "Each test has three steps: `engine = scratch_engine()`, two calls of `load(engine, [row])`, and an `assert`.",
        "Load the same row twice, and the count should be 1. Load a row from Peru and then one from Chile, on one "
        "engine, and it should be 2.",
    ],
    mistakes=TEST_MISTAKES
    | {
        "real_table": "Your tests wrote to the real table, where made-up rows would stay. Use `scratch_engine()`.",
        "promise_untested": "Your tests also pass on a broken `load`. Each promise needs two loads on the same "
        "engine, and then an `assert` of exactly what the table holds.",
        "fails_on_right_code": "A test fails on the correct `load`, so it expects something that was not promised. "
        "Each call of `load` takes one country's rows, and replaces that country's earlier rows.",
        "no_table_yet": "A test reads the table on an engine that has not loaded anything. Each new engine starts with "
        "no tables, so keep one for the whole test, and load before you read.",
        "not_rows": "`load` was not given a list of rows. Each row is a dictionary with the keys `name`, `country`, "
        "`domain` and `state`.",
    },
    seconds=60,
)
def tests_of_load(trial: Trial, answer: Path) -> None:
    other_tests = {file.name: file.read_bytes() for file in answer.parent.glob("test_*.py") if file != answer}
    write(trial.folder, other_tests | LOAD_HELPERS)  # which this file may import from
    url = postgres.sqlalchemy_url(trial.database_url)
    right, report, missed = run_tests(trial, answer, LOAD, LOAD_BUGS, CHECK_DATABASE=url)
    causes = {
        "no_table_yet": r'^E .*relation "universities" does not exist',
        "not_rows": r"^E .*(A value is required for bind parameter|KeyError: 0$)",
        "fails_on_right_code": r"^E +(AssertionError|assert )",
    }
    if len(trial.sql("SELECT 1 FROM pg_tables WHERE schemaname = 'public'")):
        trial.mistake("real_table")
    else:
        judge_tests(trial, answer, "load", right, cause_in(report, causes), missed)


@exercise(
    hints=[
        "Write one pattern a line, with no spaces before it. `*.log` is one of them, and a folder's ends in `/`.",
        "`.env*` covers all the settings files, the example included. Take that one back with a **later** line that "
        "starts with `!`.",
    ],
    mistakes={
        "secret_tracked": "Git would track a file of real settings. Ignore `.env`, and every `.env.something` too.",
        "example_ignored": "`.env.example` is ignored, so nobody would receive it. A line that starts with `!` "
        "undoes a pattern, but only if it comes after it: the last line that matches wins.",
        "indented": "A pattern begins with spaces, which git takes as part of the name. Remove them.",
        "comment_after_pattern": "Git takes a `#` after a pattern as part of the name. Give the comment its own line.",
        "clutter_tracked": "Git would track a log, or a file in one of the three folders. No pattern matches it.",
        "too_much_ignored": "A pattern matches too much, so git would ignore one of the project's own files.",
    },
)
def gitignore(trial: Trial, answer: Any) -> None:
    require_text(trial, answer)
    word = "".join(trial.random.sample("bcdfghjklm", 5))
    secret = [".env", ".env.production", f".env.{word}"]
    clutter = [f"{word}.log", f"logs/{word}.log", ".venv/pyvenv.cfg", ".venv/bin/python", f"raw/{word}.json"]
    clutter += ["raw/2026/page.csv", "__pycache__/load.cpython-312.pyc", f"__pycache__/{word}"]
    wanted = [".env.example", ".gitignore", "README.md", "pipeline.py", "requirements.txt", "sample.json", "raw.py"]
    wanted += ["test_load.py", "pytest.ini", "finding.png", "catalog.py", "environment.md"]
    write(trial.folder, dict.fromkeys(secret + clutter + wanted, ""))
    git(trial, "init", "--quiet")

    def tracked_with(patterns: str) -> set[str]:
        write(trial.folder, {".gitignore": patterns})
        return set(git(trial, "ls-files", "--others", "--exclude-standard").splitlines())

    def is_better_without(fault: str) -> bool:
        patterns = re.sub(fault, "", answer, flags=re.MULTILINE)
        return patterns != answer and tracked_with(patterns) ^ set(wanted) < {*extra, *lost}

    tracked = tracked_with(answer)
    extra, lost = sorted(tracked - set(wanted)), sorted(set(wanted) - tracked)
    if not extra and not lost:
        return
    symptoms = {
        "indented": is_better_without(r"^[ \t]+") or (bool(extra) and answer != textwrap.dedent(answer)),
        "comment_after_pattern": is_better_without(r"(?<=\S)[ \t]+#.*"),
        "secret_tracked": set(extra) & set(secret),
        "example_ignored": lost == [".env.example"],
        "too_much_ignored": lost,
        "clutter_tracked": extra,
    }
    tracked_with(answer)  # feedback shows the latest call
    details = f"Tracked, but should be ignored: {extra}\nIgnored, but should be tracked: {lost}"
    trial.mistake(next(name for name, is_there in symptoms.items() if is_there), details)


@exercise(
    file="status.py",
    hints=[
        "Start as `pipeline.py` does: `from settings import database_url, setting`, then `create_engine`.",
        "Count with `WHERE country = :country`, and take the number with `.scalar()`. Print it, then call "
        "`sys.exit(1)` if it is 0.",
    ],
    mistakes={
        "needs_workbook": "Your script uses the workbook, which the people who run it will not have. Take the "
        "database from `settings.py`.",
        "country_ignored": "The count is not that of the country in `COUNTRY`. Read that setting, and count only its "
        "rows.",
        "glued_sql": "The apostrophe in the country's name broke your SQL. Pass the value as `:country`, as `load` "
        "does.",
        "always_succeeds": "The country has no rows, and your script ended with exit code 0. A scheduler reads only "
        "the exit code, so set it with `sys.exit`.",
        "fails_with_rows": "The country has rows, and your script's exit code is not 0. An exit code of 0 means "
        "success, and any other means failure.",
        "more_than_the_number": "Your script prints more than the number. Print the count alone, with no words, and "
        "not the row or table that holds it.",
        "prints_nothing": "Your script ended without an error, but printed nothing. A script shows a value only with "
        "`print`, and runs a function only if something calls it.",
        "silent_on_zero": "The country has no rows, and your script printed nothing. Print the 0 before you exit.",
        "rows_missed": "The count is too low. Count every row, even one that repeats a name or has no domain.",
        "part_of_a_name": "The count includes a country whose name only contains the one in `COUNTRY`. Compare the "
        "whole name, with `=`.",
    },
    seconds=30,
)
def status(trial: Trial, answer: Path) -> None:
    counts = {"Niger": 1, "Côte d'Ivoire": trial.random.randint(3, 40), "Atlantis": 0}
    trial.sql("CREATE TABLE universities (name text NOT NULL, country text NOT NULL, domain text, state text)")
    for place, rows in (counts | {"Nigeria": 50, "Kenya": 100}).items():
        trial.sql(FILL, place=place, rows=rows)
    total = sum(counts.values()) + 150
    # Found before the real package, so that the script runs as it would on a computer without the workbook.
    write(trial.folder, {"etl_workbook.py": "raise ImportError('etl_workbook is not installed here')"})
    search_path = os.pathsep.join(filter(None, [str(trial.folder), os.environ.get("PYTHONPATH")]))
    # A script that forgets the host or the port must fail, and not reach some other server by PostgreSQL's defaults.
    no_defaults = {"PGHOST": str(trial.folder), "PGPORT": "0"}
    environment = postgres.settings(trial.database_url) | no_defaults | {"PYTHONPATH": search_path}

    for place, count in counts.items():
        trial.situation = f"COUNTRY was {place}, which has {count} of the table's {total} rows."
        finished = trial.run_script(answer, env=environment | {"COUNTRY": place})
        printed, errors, code = finished.stdout.strip(), finished.stderr, 0 if count else 1
        crashed, is_right = "Traceback" in errors, printed == str(count)
        symptoms = {
            "needs_workbook": re.search("etl_workbook is not installed|name 'lesson'", errors),
            "glued_sql": "syntax error" in errors and "Ivoire" in errors,
            "country_ignored": printed in ("100", str(total)),
            "part_of_a_name": printed == "51",
            "rows_missed": count > 1 and printed == str(count // 2 + 1),
            "more_than_the_number": not is_right and not crashed and str(count) in re.findall(r"\d+", printed),
            "prints_nothing": count and not printed and not errors and not finished.returncode,
            "silent_on_zero": not count and not printed and not crashed,
            "always_succeeds": is_right and code and not finished.returncode,
            "fails_with_rows": is_right and count and finished.returncode and not crashed,
        }
        if mistake := next((name for name, is_there in symptoms.items() if is_there), None):
            trial.mistake(mistake)
            return
        if crashed and not (is_right and code):
            trial.fail("Your script ended with an error. Read its last line first.")
        trial.expect(printed, str(count), "Your script should print the count, and nothing else.")
        trial.expect(finished.returncode, code, "The exit code is not right.")

"""Checks and hints for lesson 17, Your own pipeline."""

import os
import re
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
}
LOAD_HELPERS = {
    "settings.py": "import os\n\ndef database_url():\n    return os.environ['CHECK_DATABASE']",
    "scratch.py": """
from sqlalchemy import StaticPool, create_engine
from settings import database_url

def scratch_engine():
    return create_engine(database_url(), poolclass=StaticPool, connect_args={"options": "-c search_path=pg_temp"})
""",
}
NO_TESTS = "pytest found no tests. It runs only the functions whose names begin with `test`."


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
        "There are seven. One line is `POSTGRES_PORT=5432`, and another is `POSTGRES_PASSWORD=`.",
    ],
    mistakes={
        "password_given": "`POSTGRES_PASSWORD` has a value. This file is published, and an example password tends to "
        "become a real one. Put nothing after the `=`.",
        "setting_missing": "The pipeline reads a setting that your example does not mention, so a newcomer's first "
        "run would fail. Look in both `settings.py` and `pipeline.py`.",
        "spaces_round_equals": "There is a space beside an `=`. That is good Python, but a shell would take the name "
        "for a command. Write `NAME=value`.",
    },
)
def env_example(trial: Trial, answer: Any) -> None:
    require_text(trial, answer)
    values = {}
    # Lines are named by number, because one may hold a real password.
    for number, line in enumerate(map(str.strip, answer.splitlines()), start=1):
        if not line or line.startswith("#"):
            continue
        name, equals, value = line.partition("=")
        if not equals or not name.strip().isidentifier():
            trial.fail(f"Line {number} is neither `NAME=value` nor a comment.")
        value = re.sub(r"\s+#.*", "", value)
        if name != name.strip() or value != value.strip():
            trial.mistake("spaces_round_equals", f"See line {number}.")
        values[name] = value.strip("\"'")
    if missing := [name for name in SETTINGS if name not in values]:
        trial.mistake("setting_missing", f"Not mentioned: {', '.join(missing)}")
    if values["POSTGRES_PASSWORD"]:
        trial.mistake("password_given")
    if empty := [name for name in SETTINGS if not values[name] and name != "POSTGRES_PASSWORD"]:
        trial.fail(f"Give an example value for {', '.join(empty)}.")
    if not values["POSTGRES_PORT"].isdecimal():
        trial.fail("`settings.py` turns `POSTGRES_PORT` into a number, so its example must be one, such as 5432.")


@exercise(
    file="test_transform.py",
    hints=[
        "Write one test for each promise. Give it a record for which breaking that promise would change the result.",
        'One domain cannot tell "first" from "last", and a domain in small letters cannot show that capitals are '
        "lowered. Try two domains, a domain with capitals, no domains, an empty state and a real state.",
    ],
    mistakes={
        "no_tests_found": NO_TESTS,
        "fails_on_right_code": "Your tests fail on the correct `transform`. Read pytest's report below: either a test "
        "expects the wrong thing, or it has an error of its own.",
        "cannot_fail": "Your tests passed on every broken version. A comparison alone does nothing: put `assert` "
        "before it, and use records that put the promises to the test.",
        "promise_untested": "Your tests catch some bugs, but they also pass on a broken `transform`. Add a record on "
        "which that version gives a wrong result.",
    },
    seconds=60,
)
def tests_of_transform(trial: Trial, answer: Path) -> None:
    right, missed = run_tests(trial, answer, TRANSFORM, BUGS)
    if right == NO_TESTS_FOUND:
        trial.mistake("no_tests_found")
    if right:
        trial.mistake("fails_on_right_code")
    if missed:
        trial.mistake("cannot_fail" if len(missed) == len(BUGS) else "promise_untested", "\n".join(missed))


@exercise(
    file="test_load.py",
    hints=[
        "Each test has three steps: `engine = scratch_engine()`, two calls of `load(engine, [row])`, and an `assert`.",
        "Load the same row twice, and the count should be 1. Load a row from Peru and then one from Chile, on one "
        "engine, and it should be 2.",
    ],
    mistakes={
        "real_table": "Your tests wrote to the real table, where made-up rows would stay. Use `scratch_engine()`.",
        "promise_untested": "Your tests also pass on a broken `load`. Each promise needs two loads on the same "
        "engine, and then an `assert`.",
    },
    seconds=60,
)
def tests_of_load(trial: Trial, answer: Path) -> None:
    write(trial.folder, LOAD_HELPERS)
    url = postgres.sqlalchemy_url(trial.database_url)
    right, missed = run_tests(trial, answer, LOAD, LOAD_BUGS, CHECK_DATABASE=url)
    if len(trial.sql("SELECT 1 FROM pg_tables WHERE schemaname = 'public'")):
        trial.mistake("real_table")
    if right == NO_TESTS_FOUND:
        trial.fail(NO_TESTS)
    if right:
        trial.fail(
            "Your tests fail on the correct `load`. Read pytest's report below. Give each call of `load` a list of "
            "one country's rows. Keep one engine for the whole of a test, because a new one has no tables."
        )
    if missed:
        trial.mistake("promise_untested", "\n".join(missed))


@exercise(
    hints=[
        "Write one pattern a line, with no spaces before it. `*.log` is one of them, and a folder's ends in `/`.",
        "`.env*` covers all the settings files, the example included. Take that one back with a **later** line that "
        "starts with `!`.",
    ],
    mistakes={
        "secret_tracked": "Git would track a file of real settings. Ignore `.env`, and every `.env.something` too.",
        "example_ignored": "`.env.example` is ignored, so nobody would receive it. Add `!.env.example` after the "
        "pattern that hides it: the last line that matches wins.",
        "indented": "A pattern begins with spaces, which git takes as part of the name. Start each at the margin.",
        "comment_after_pattern": "Git takes a `#` after a pattern as part of the name. Give the comment its own line.",
    },
)
def gitignore(trial: Trial, answer: Any) -> None:
    require_text(trial, answer)
    word = "".join(trial.random.sample("bcdfghjklm", 5))
    secret = [".env", ".env.production", f".env.{word}"]
    clutter = [f"{word}.log", ".venv/pyvenv.cfg", "__pycache__/transform.cpython-312.pyc", f"raw/{word}.json"]
    wanted = [".env.example", ".gitignore", "README.md", "pipeline.py", "requirements.txt", "sample.json", "raw.py"]
    write(trial.folder, dict.fromkeys(secret + clutter + wanted, "") | {".gitignore": answer})
    git(trial, "init", "--quiet")
    tracked = git(trial, "ls-files", "--others", "--exclude-standard").splitlines()
    extra, lost = sorted(set(tracked) - set(wanted)), sorted(set(wanted) - set(tracked))
    details = f"Tracked, but should be ignored: {extra}\nIgnored, but should be tracked: {lost}"
    if (extra or lost) and re.search(r"^[ \t]+[^\s#]", answer, re.MULTILINE):
        trial.mistake("indented", details)
    if (extra or lost) and re.search(r"^[^\s#]+[ \t]+#", answer, re.MULTILINE):
        trial.mistake("comment_after_pattern", details)
    if set(extra) & set(secret):
        trial.mistake("secret_tracked", details)
    if lost == [".env.example"]:
        trial.mistake("example_ignored", details)
    if extra or lost:
        trial.fail("Git would not track the right files.", details)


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
        "the exit code, so call `sys.exit(1)`.",
    },
    seconds=30,
)
def status(trial: Trial, answer: Path) -> None:
    country, count = "Côte d'Ivoire", trial.random.randint(3, 40)
    trial.sql("CREATE TABLE universities (name text NOT NULL, country text NOT NULL, domain text, state text)")
    for place, rows in {country: count, "Kenya": 50}.items():
        fill = "INSERT INTO universities SELECT 'College ' || n, :place FROM generate_series(1, :rows) AS n"
        trial.sql(fill, place=place, rows=rows)
    # Found before the real package, so that the script runs as it would on a computer without the workbook.
    write(trial.folder, {"etl_workbook.py": "raise ImportError('etl_workbook is not installed here')"})
    search_path = os.pathsep.join(filter(None, [str(trial.folder), os.environ.get("PYTHONPATH")]))
    environment = postgres.settings(trial.database_url) | {"PYTHONPATH": search_path}

    for place, expected, code in ((country, count, 0), ("Atlantis", 0, 1)):
        trial.situation = f"COUNTRY was {place}, which has {expected} of the table's {count + 50} rows."
        finished = trial.run_script(answer, env=environment | {"COUNTRY": place})
        if re.search("etl_workbook is not installed|name 'lesson'", finished.stderr):
            trial.mistake("needs_workbook")
        if "errors.SyntaxError" in finished.stderr and "Ivoire" in finished.stderr:
            trial.mistake("glued_sql")
        if finished.stdout.strip() in ("50", str(count + 50)):
            trial.mistake("country_ignored")
        trial.expect(finished.stdout.strip(), str(expected), "Your script should print the count, and nothing else.")
        if code and not finished.returncode:
            trial.mistake("always_succeeds")
        trial.expect(finished.returncode, code, "The exit code is not right.")

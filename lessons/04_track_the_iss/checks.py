"""Checks and hints for lesson 04, Track the ISS."""

import ast
import logging
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import requests
from pydantic import Field

from _support.made_up import iss_answer
from _support.surroundings import TOKYO, TOKYO_AHEAD, in_tokyo
from etl_workbook.checks import LessonParameters, Trial, exercise

Row = dict[str, Any]
OVERWRITES = 'The earlier rows are gone. `to_csv` empties the file first, unless you give it `mode="a"`.'
HEADER_AGAIN = "The header was written a second time. Write it only when the file does not exist yet."
LOCAL_CLOCK = (
    "The time is on the computer's own clock, which the check set to nine hours ahead of UTC. "
    "Use `pd.to_datetime` with `utc=True`, as the lesson does."
)


class Parameters(LessonParameters):
    services = ["iss"]

    polls: Annotated[int, Field(ge=1, le=300)]


def some_moment(trial: Trial) -> datetime:
    """An afternoon whose month, minute and second all differ, so that a wrong pattern shows."""
    pick = trial.random.randint
    return datetime(pick(2021, 2025), pick(1, 12), pick(13, 28), pick(13, 23), pick(13, 29), pick(30, 59), tzinfo=UTC)


def some_rows(trial: Trial, count: int) -> list[Row]:
    first = some_moment(trial)
    return [
        {
            "timestamp": str(first + timedelta(seconds=5 * number))[:19],
            "latitude": round(trial.random.uniform(-51, 51), 4),
            "longitude": round(trial.random.uniform(-179, 179), 4),
        }
        for number in range(count)
    ]


def unix(row: Row) -> int:
    return int(datetime.fromisoformat(row["timestamp"] + "Z").timestamp())


def serve(trial: Trial, rows: list[Row]) -> str:
    trial.api.serve("iss", [iss_answer(unix(row), row["latitude"], row["longitude"]) for row in rows])
    return trial.api.url("iss")


def read_back(trial: Trial, path: Path) -> pd.DataFrame:
    if not path.is_file() or not path.stat().st_size:
        trial.fail(f"Nothing was written to `{path.name}`. Use the file name that your code is given.")
    return pd.read_csv(path)


def expect_appended(trial: Trial, path: Path, rows: list[Row]) -> None:
    table = read_back(trial, path)
    if table.isin(["timestamp"]).any(axis=None):
        trial.mistake("header_again")
    wrong = {"overwrites": pd.DataFrame(rows[-1:])}
    trial.expect(table, pd.DataFrame(rows), "The file does not hold the expected rows.", mistakes=wrong)


def on_tokyo_clock(row: Row) -> str:
    return str(datetime.fromisoformat(row["timestamp"]) + TOKYO_AHEAD)


@exercise(
    hints=[
        'The lesson told pandas that its number counted seconds, with `unit="s"`. The unit for milliseconds is "ms".',
        "Convert with `pd.to_datetime`, call `strftime` on the result with the lesson's pattern, and return that.",
    ],
    mistakes={
        "no_unit": "The date is in 1970, so the number was read in too small a unit. Without `unit=`, pandas counts "
        "nanoseconds.",
        "as_seconds": "The number was read as seconds, which puts it tens of thousands of years ahead. It counts "
        'milliseconds: use `unit="ms"`.',
        "not_text": "You returned the time itself, and the exercise asks for text. Call `strftime` on it.",
        "month_for_minute": "Months and minutes are mixed up. In a pattern, `%m` is the month and `%M` the minute.",
        "rounded": "The time was rounded up to the next second. Cut the fraction off instead: `strftime` does that "
        "by itself.",
        "local_clock": LOCAL_CLOCK,
    },
)
def readable(trial: Trial, answer: Any) -> None:
    for fraction in (0, 750):
        moment = some_moment(trial)
        milliseconds = int(moment.timestamp()) * 1000 + fraction
        with in_tokyo():
            got = trial.call(answer, milliseconds, if_raises={"year": "as_seconds", "bounds": "as_seconds"})
        if str(got).startswith("1970"):
            trial.mistake("no_unit", f"Came back: {got!r}")
        if isinstance(got, datetime):
            trial.mistake("not_text", f"Came back: {got!r}")
        if got in [moment.strftime(f"%Y-%{month}-%d %H:%{minute}:%S") for month, minute in ("mm", "MM", "Mm")]:
            trial.mistake("month_for_minute", f"Came back: {got!r}")
        wrong = {"local_clock": str(moment + TOKYO_AHEAD)[:19], "rounded": str(moment + timedelta(seconds=1))[:19]}
        summary = "That is not the time in UTC, in the form YYYY-MM-DD HH:MM:SS."
        trial.expect(got, str(moment)[:19], summary, mistakes=wrong)


@exercise(
    hints=[
        "Start from a copy of `transform`, and look at `other_record`. Where are the coordinates this time?",
        'They are at the top, as `record["latitude"]`. Add a fourth entry to `row`: an hour has 3,600 seconds.',
    ],
    mistakes={
        "still_nested": "Your function looks for `iss_position`, which only Open Notify has. In this record the "
        "coordinates are at the top, beside the timestamp.",
        "unix_time": "The timestamp is still a Unix time. Turn it into text, as `transform` does.",
        "not_text": "The timestamp is a time, and `transform` gives text. Call `strftime` on it.",
        "local_clock": LOCAL_CLOCK,
        "wrong_speed": "The speed is not in kilometres a second. `velocity` is in kilometres an hour, and an hour "
        "has 3,600 seconds.",
    },
)
def transform_other(trial: Trial, answer: Any) -> None:
    for row in some_rows(trial, 2):
        speed = trial.random.randint(760, 770) / 100
        record = {"name": "iss", "id": 25544, **row, "timestamp": unix(row), "altitude": 421.5}
        record |= {"velocity": float(round(speed * 3600)), "visibility": "daylight", "units": "kilometers"}
        with in_tokyo():
            got = trial.call(answer, record, if_raises={"'iss_position'": "still_nested"})
        expected = pd.DataFrame([row | {"km_per_second": speed}])
        wrong = {
            "unix_time": expected.assign(timestamp=unix(row)),
            "not_text": expected.assign(timestamp=datetime.fromtimestamp(unix(row), UTC)),
            "local_clock": expected.assign(timestamp=on_tokyo_clock(row)),
        }
        if isinstance(got, pd.DataFrame) and (got.get("km_per_second", pd.Series()) > 99).any():
            trial.mistake("wrong_speed", f"Expected km_per_second to be {speed}.")
        trial.expect(got, expected, mistakes=wrong)


@exercise(
    hints=[
        "There are three cases: no file yet, a file without this timestamp, and a file with it. Call `load` in "
        "the first two.",
        'The new time is `frame["timestamp"][0]`. If `path.exists()`, read the file with `pd.read_csv` and look for '
        "that time in a list of its `timestamp` column. Return `False` if it is there; otherwise call `load`.",
    ],
    mistakes={
        "no_file_yet": "On the first poll there is no file to read. Ask `path.exists()` before you read it.",
        "repeat_added": "A timestamp that was already in the file was added again. Compare the timestamps alone, and "
        "note that `value in column` searches pandas' row numbers: use `value in list(column)`.",
        "whole_column": 'A whole column was used where one value is needed. `frame["timestamp"]` is a column, even '
        'with one row: the time itself is `frame["timestamp"][0]`.',
        "last_row_only": "Your function notices a repeat only in the last row. Look through the whole column.",
        "overwrites": OVERWRITES,
        "header_again": HEADER_AGAIN,
    },
)
def load_new(trial: Trial, answer: Any) -> None:
    rows, path = some_rows(trial, 3), trial.folder / "night.csv"
    causes = {FileNotFoundError: "no_file_yet", "truth value of a Series": "whole_column"}
    for count, row in enumerate(rows, start=1):
        trial.situation = "The file held only earlier times." if path.exists() else "There was no file yet."
        got = trial.call(answer, pd.DataFrame([row]), path, if_raises=causes)
        expect_appended(trial, path, rows[:count])
        trial.expect(got, True, "The row was added, so your function should return `True`.")

    for place, mistake in ((2, "repeat_added"), (0, "last_row_only")):
        trial.situation = f"Row {place + 1} of the file's 3 had this timestamp, with a slightly different position."
        again = rows[place] | {"latitude": round(rows[place]["latitude"] + 0.01, 4)}
        got = trial.call(answer, pd.DataFrame([again]), path)
        if len(read_back(trial, path)) > len(rows):
            trial.mistake(mistake)
        expect_appended(trial, path, rows)
        trial.expect(got, False, "Nothing was added, so your function should return `False`.")


@exercise(
    hints=[
        "Start from a copy of `track`. Keep two counters: positions saved, and failures in a row.",
        "In the `except`, add one to the failures. In the `else`, add one to the positions and set the failures to 0.",
        "When the failures reach `patience`, call `logger.error` and `break`. Return the positions after the loop.",
    ],
    mistakes={
        "never_quits": "Your function went on polling after `patience` failures in a row. Count them, and leave the "
        "loop with `break` as soon as the count reaches `patience`.",
        "count_not_reset": "Your function gave up, although the failures were never `patience` in a row. Set the "
        "count back to 0 after each good poll.",
        "fault_escapes": "One failed poll ended the run. Inside the loop, catch both kinds of failure: "
        "`except (requests.RequestException, ValueError)`.",
        "not_logged": "No warning was logged for the failed polls. Use `logger.warning`: what `print` shows has no "
        "time or level, and never reaches a log file.",
        "load_error_hidden": "Nothing could be saved, and your function took that for a failed poll. Catch only "
        "`(requests.RequestException, ValueError)`, and call `load` in the `else`, as `track` does.",
    },
)
def track_or_quit(trial: Trial, answer: Any) -> None:
    escapes: dict[type, str] = {requests.RequestException: "fault_escapes", ValueError: "fault_escapes"}
    # Each night has a letter for each poll that should be made: g for good, and b for bad.
    nights = [("gbgbgg", 6, 2, 0), ("g" * trial.random.randint(1, 3) + "bbgbbb", 12, 3, 1), ("ggb", 5, 1, 1)]
    for night, polls, patience, errors in nights:
        rows, path = some_rows(trial, polls), trial.folder / f"night_{patience}.csv"
        url = serve(trial, rows)
        for number, good_run in enumerate(night.split("b")[:-1]):
            trial.api.fail(503 if number % 2 else "error_object", after=len(good_run))
        failing = ", ".join(str(number) for number, poll in enumerate(night, start=1) if poll == "b")
        trial.situation = f"The server was set to fail these polls: {failing}."
        got = trial.call(answer, url, path, polls, patience, if_raises=escapes)
        asked = len(trial.requests)
        if errors and asked > len(night):
            trial.mistake("never_quits")
        if not errors and asked == 4:
            trial.mistake("count_not_reset")
        trial.expect(asked, len(night), "Your function did not send the expected number of requests to its `url`.")
        trial.expect(len(read_back(trial, path)), night.count("g"), "The file should have a row for each good poll.")
        trial.expect(got, night.count("g"), "Your function should return how many positions it saved.")
        levels = [message.levelname for message in trial.logged if message.levelno >= logging.WARNING]
        expected = ["WARNING"] * night.count("b") + ["ERROR"] * errors
        summary = "The levels of the logged messages are not the expected ones."
        trial.expect(levels, expected, summary, ordered=False, mistakes={"not_logged": []})

    trial.situation = "The server was healthy, but `path` was a folder, so `load` had to fail."
    outcome = trial.attempt(answer, serve(trial, some_rows(trial, 2)), trial.folder, 2, 2)
    if not outcome.error:
        trial.mistake("load_error_hidden")


def require_parts(trial: Trial, script: Path) -> None:
    try:
        statements = ast.parse(script.read_bytes(), script.name).body
    except SyntaxError as error:
        trial.fail("Python cannot read your script.", f"SyntaxError: {error}")
    defined = {statement.name for statement in statements if isinstance(statement, ast.FunctionDef)}
    if missing := [name for name in ("extract", "transform", "load", "main") if name not in defined]:
        trial.mistake("notebook_names", f"Not defined in the script: {', '.join(missing)}")
    if not any(isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test) for statement in statements):
        trial.mistake("no_guard")
    if not any("timeout" in ast.unparse(statement) for statement in statements):
        trial.mistake("no_timeout")


@exercise(
    file="tracker.py",
    seconds=30,
    hints=[
        "Copy in `extract`, `transform` and `load`, with the imports that they need. Then model the rest on "
        "`minutes.py`. Run the cell after each change, or the file stays as it was.",
        "In `main`, the file's name is `sys.argv[1]` and the URL is `sys.argv[2]`. Put `transform(extract(url))` in a "
        "`try`, as `track` does.",
        "In the `except`, call `logger.error` and `return 1`. After it, call `load` and `logger.info`, and `return 0`. "
        "The guard passes that number on with `sys.exit(main())`.",
    ],
    mistakes={
        "notebook_names": "Your script needs a name that it does not have. It runs in a new Python, which knows "
        "nothing of the notebook: put every import and function in the file.",
        "no_guard": 'Your script has no main guard. End it with `if __name__ == "__main__":`, and call `main` there.',
        "local_clock": LOCAL_CLOCK,
        "no_timeout": "Your request has no time-out, so a silent server would hold the script up for ever. Give "
        "`requests.get` a `timeout=`.",
        "arguments_swapped": "Your script took the file's name for the URL. The file is `sys.argv[1]`, and the URL "
        "is `sys.argv[2]`.",
        "no_info": "The run showed no message with the level `INFO`. Call `logging.basicConfig` with "
        "`level=logging.INFO`, keep `%(levelname)s` in its format, and use `logger.info`.",
        "overwrites": OVERWRITES,
        "header_again": HEADER_AGAIN,
        "exits_with_zero": "The poll failed, and the exit code was 0, which a scheduler takes for success. Return 1 "
        "from `main`, and pass it on with `sys.exit(main())`.",
    },
)
def tracker(trial: Trial, script: Path) -> None:
    require_parts(trial, script)
    rows, path = some_rows(trial, 2), trial.folder / f"night_{trial.random.randint(10, 99)}.csv"
    url = serve(trial, rows)
    for count in (1, 2):
        trial.situation = f"This was run {count} on the same file. The server was healthy."
        run = trial.run_script(script, path.name, url, env=TOKYO)
        if "NameError" in run.stderr:
            trial.mistake("notebook_names")
        if f"Invalid URL '{path.name}'" in run.stdout + run.stderr:
            trial.mistake("arguments_swapped")
        trial.expect(run.returncode, 0, "After a good poll, the exit code should be 0.")
        if on_tokyo_clock(rows[0]) in read_back(trial, path).to_numpy():
            trial.mistake("local_clock")
        expect_appended(trial, path, rows[:count])
        if "INFO" not in run.stdout + run.stderr:
            trial.mistake("no_info")

    faults: dict[str | int, str] = {503: "status 503", "error_object": "an error message, under status 200"}
    for fault, description in faults.items():
        trial.situation = f"The server was set to answer with {description}."
        trial.api.fail(fault, times=None)
        run = trial.run_script(script, path.name, url)
        trial.api.heal()
        if "Traceback" in run.stderr or "ERROR" not in run.stdout + run.stderr:
            trial.fail("Catch the failure, and log it with `logger.error` in place of a traceback.")
        trial.expect(run.returncode, 1, "After a failed poll, the exit code is 1.", mistakes={"exits_with_zero": 0})
        trial.expect(read_back(trial, path), pd.DataFrame(rows), "A failed poll should leave the file alone.")

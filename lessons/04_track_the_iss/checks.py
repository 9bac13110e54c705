"""Checks and hints for lesson 04, Track the ISS."""

import ast
import itertools
import logging
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import requests
from pydantic import Field

from _support.made_up import iss_answer
from _support.surroundings import TOKYO, TOKYO_AHEAD, in_tokyo
from etl_workbook.checks import Causes, LessonParameters, Outcome, Trial, exercise, unused_arguments

Row = dict[str, Any]
OVERWRITES = 'The earlier rows are gone. `to_csv` empties the file first, unless you give it `mode="a"`.'
HEADER_AGAIN = "The header was written a second time. Write it only when the file does not exist yet."
ROW_NUMBERS = "The file has an extra first column, of pandas' row numbers. `to_csv` needs `index=False`."
NO_HEADER = "The file has no header, so its first row is taken for one. Ask whether the file is new before you write."
LOCAL_CLOCK = (
    "The time is on the computer's own clock, which the check set to nine hours ahead of UTC. "
    "Use `pd.to_datetime` with `utc=True`, as the lesson does."
)
TOO_FAR_AHEAD: Causes = dict.fromkeys(
    ["outside the range of Python's standard library", "is out of range", "year must be in", "Out of bounds"],
    "as_seconds",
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
    wrong = {"overwrites": pd.DataFrame(rows[-1:])}
    if table.isin(["timestamp"]).any(axis=None):
        wrong = {"header_again": table}
    elif rows[0]["timestamp"] in table.columns:
        wrong = {"no_header": table}
    elif list(table.columns) == ["Unnamed: 0", *rows[0]]:
        wrong = {"row_numbers": table}
    trial.expect(table, pd.DataFrame(rows), "The file does not hold the expected rows.", mistakes=wrong)


def on_tokyo_clock(row: Row) -> str:
    return str(datetime.fromisoformat(row["timestamp"]) + TOKYO_AHEAD)


@exercise(
    hints=[
        'The lesson told pandas that its number counted seconds, with `unit="s"`. The unit for milliseconds is "ms".',
        "Convert with `pd.to_datetime`, call `strftime` on the result with the lesson's pattern, and return that.",
    ],
    mistakes={
        "no_unit": "The date is in 1970, so the number was read in too small a unit. Check that `unit=` "
        "names what your "
        "number counts. Without it, pandas counts nanoseconds.",
        "as_seconds": "The number was read as seconds, which puts it tens of thousands of years ahead. It counts "
        "milliseconds.",
        "twelve_hours": "The hour is on a 12-hour clock. In a pattern, `%H` is the hour from 00 to 23.",
        "other_form": "The time is right, but its form is not exactly `YYYY-MM-DD HH:MM:SS`. Compare the two texts, "
        "and give `strftime` the lesson's pattern.",
        "not_text": "You returned the time itself, and the exercise asks for text. Call `strftime` on it.",
        "month_for_minute": "Months and minutes are mixed up. In a pattern, `%m` is the month and `%M` the minute.",
        "day_for_month": "The day and the month have changed places. The month, `%m`, comes before the day, `%d`.",
        "no_percent": "The pattern came back as it was written. `strftime` fills in only codes that start with `%`, "
        "such as `%Y` for the year.",
        "rounded": "The time was rounded up to the next second. Cut the fraction off instead: `strftime` does that "
        "by itself.",
        "local_clock": LOCAL_CLOCK,
    },
)
def readable(trial: Trial, answer: Any) -> None:
    morning = datetime(trial.random.randint(2002, 2037), 3, 4, 5, 6, 7, tzinfo=UTC)
    for moment, fraction in ((some_moment(trial), 0), (some_moment(trial), 999), (morning, 500)):
        milliseconds, expected = int(moment.timestamp()) * 1000 + fraction, str(moment)[:19]
        with in_tokyo():
            got = trial.call(answer, milliseconds, if_raises=TOO_FAR_AHEAD)
        mixed = [moment.strftime(f"%Y-%{month}-%d %H:%{minute}:%S") for month, minute in ("mm", "MM", "Mm")]
        wrong = {
            "local_clock": str(moment + TOKYO_AHEAD)[:19],
            "twelve_hours": moment.strftime("%Y-%m-%d %I:%M:%S"),
            "day_for_month": moment.strftime("%Y-%d-%m %H:%M:%S"),
            "no_percent": "Y-m-d H:M:S" if str(got) == "Y-m-d H:M:S" else "YYYY-MM-DD HH:MM:SS",
            "month_for_minute": got if got in mixed else mixed[0],
        }
        wrong |= {"rounded": str(moment + timedelta(seconds=1))[:19]} if fraction else {}
        if str(got).startswith("1970"):
            wrong["no_unit"] = got
        elif isinstance(got, datetime):
            wrong["not_text"] = got
        elif isinstance(got, str) and re.sub(r"\D", "", got).startswith(re.sub(r"\D", "", expected)):
            wrong["other_form"] = got
        trial.expect(got, expected, "That is not the time in UTC, in the form YYYY-MM-DD HH:MM:SS.", mistakes=wrong)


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
        "rounded": "A number was rounded, or lost its decimals. Divide with `/`, and keep every digit.",
        "swapped": "The latitude and the longitude have changed places.",
        "not_a_table": "Your function returned the row itself. Make a DataFrame of it, as `transform` does.",
        "bare_row": "`pd.DataFrame` was given one bare row. It takes a list of rows, even when there is only one.",
        "in_1970": "The date is in 1970, so the timestamp was read in too small a unit. This one counts seconds.",
    },
)
def transform_other(trial: Trial, answer: Any) -> None:
    if unused_arguments(answer):
        trial.fail("Work on the record that your function is given, and not on the notebook's `other_record`.")
    for row in some_rows(trial, 2):
        row |= {"latitude": round(row["latitude"] + 0.000037, 6), "longitude": round(row["longitude"] + 0.000041, 6)}
        velocity = trial.random.randint(27_500, 27_700) + 0.494494
        record = {"name": "iss", "id": 25544, **row, "timestamp": unix(row), "altitude": 421.5}
        record |= {"velocity": velocity, "visibility": "daylight", "units": "kilometers"}
        with in_tokyo():
            got = trial.call(answer, record, if_raises={"'iss_position'": "still_nested", "all scalar": "bare_row"})
        expected = pd.DataFrame([row | {"km_per_second": velocity / 3600}])
        wrong: dict[str, Any] = {
            "unix_time": expected.assign(timestamp=unix(row)),
            "local_clock": expected.assign(timestamp=on_tokyo_clock(row)),
            "swapped": expected.assign(latitude=row["longitude"], longitude=row["latitude"]),
        }
        if isinstance(got, dict):
            wrong["not_a_table"] = got
        elif isinstance(got, pd.DataFrame) and set(got.columns) == set(expected.columns) and len(got) == 1:
            wrong |= dict.fromkeys(slips_in(got.iloc[0], expected.iloc[0]), got)
        trial.expect(got, expected, mistakes=wrong)


def slips_in(got: "pd.Series[Any]", expected: "pd.Series[Any]") -> Iterator[str]:
    if str(got["timestamp"]).startswith("1970"):
        yield "in_1970"
    if isinstance(got["timestamp"], datetime):
        yield "not_text"
    for column in ("latitude", "longitude", "km_per_second"):
        if got[column] in [int(expected[column]), *(round(expected[column], places) for places in range(6))]:
            yield "rounded"
    if isinstance(got["km_per_second"], float) and not 7 <= got["km_per_second"] <= 8:
        yield "wrong_speed"


@exercise(
    hints=[
        "There are three cases: no file yet, a file without this timestamp, and a file with it. Call `load` in "
        "the first two.",
        'The new time is `frame["timestamp"][0]`. If `path.exists()`, read the file with `pd.read_csv` and look for '
        "that time in a list of its `timestamp` column. Return `False` if it is there; otherwise call `load`.",
    ],
    mistakes={
        "no_file_yet": "Your function read a file that does not exist. On the first poll there is none, so ask first.",
        "repeat_added": "Even an exact copy of the file's last row was added again. Test for the timestamp before you "
        "write. Note that `value in column` searches pandas' row numbers, and `value in list(column)` its values.",
        "whole_row": "An exact copy is noticed, but not the same time with another position. Compare only timestamps.",
        "only_later": "A time that is not in the file was refused because it is earlier than the last one. Ask "
        "whether it is in the file, and not whether it is the latest.",
        "whole_column": 'A whole column was used where one value is needed. `frame["timestamp"]` is a column, even '
        'with one row: the time itself is `frame["timestamp"][0]`.',
        "false_for_new_file": "Your function created the file, and then returned `False`. Does it go on to look in "
        "the new file, and find the row that it has just written? Return `True` as soon as the row is added.",
        "last_row_only": "Your function notices a repeat only in the last row. Look through the whole column.",
        "overwrites": OVERWRITES,
        "header_again": HEADER_AGAIN,
        "no_header": NO_HEADER,
        "row_numbers": ROW_NUMBERS,
    },
)
def load_new(trial: Trial, answer: Any) -> None:
    early, *rows = some_rows(trial, 10)
    path = trial.folder / "night.csv"
    causes = {FileNotFoundError: "no_file_yet", "truth value of a Series": "whole_column"}
    for count, row in enumerate(rows[:2], start=1):
        trial.situation = "The file held only earlier times." if path.exists() else "There was no file yet."
        got = trial.call(answer, pd.DataFrame([row]), path, if_raises=causes)
        expect_appended(trial, path, rows[:count])
        if count == 1 and got is False and trial.call(answer, pd.DataFrame([rows[1]]), path) is True:
            path.unlink()
            trial.call(answer, pd.DataFrame([row]), path)  # again, because feedback shows the latest call
            trial.mistake("false_for_new_file")
        trial.expect(got, True, "The row was added, so your function should return `True`.")

    *stored, new = rows

    def offer(row: Row, situation: str) -> tuple[Any, bool]:
        """What the answer returns, and whether it adds the row to a file from an earlier night."""
        pd.DataFrame(stored).to_csv(path, index=False)
        trial.situation = f"The file had {len(stored)} rows. {situation}"
        return trial.call(answer, pd.DataFrame([row]), path), len(read_back(trial, path)) > len(stored)

    moved = [row | {"latitude": round(row["latitude"] + 0.01, 4)} for row in stored]
    repeats = [
        (stored[-1], "The last was just like this one.", "repeat_added"),
        (moved[-1], "The last had this timestamp, with a slightly different position.", "whole_row"),
        (moved[-2], "The one before the last had this timestamp.", "last_row_only"),
        (moved[0], "The first had this timestamp.", None),
    ]
    for row, situation, mistake in repeats:
        got, is_added = offer(row, situation)
        if is_added and mistake:
            trial.mistake(mistake)
        expect_appended(trial, path, stored)
        trial.expect(got, False, "Nothing was added, so your function should return `False`.")

    same_place = stored[-1] | {"timestamp": new["timestamp"]}
    for row, situation in ((same_place, "One had this position, at another time."), (early, "All were later.")):
        got, is_added = offer(row, situation)
        if not is_added and row is early:
            trial.mistake("only_later")
        expect_appended(trial, path, [*stored, row])
        trial.expect(got, True, "The row was added, so your function should return `True`.")


# A letter for each poll, g for good and b for bad, and the patience.
NIGHTS = [("ggggggg", 2), ("gbgbgg", 2), ("gbgbbgbbbbgg", 3), ("bbbg", 1), ("ggbb", 2), ("bbbbbbbg", 6)]
FAULTS: list[str | int] = ["error_object", 503, "html"]
# How each mistake decides to stop, from the polls so far.
STOPS: dict[str, Callable[[str, int], bool]] = {
    "never_quits": lambda polls, patience: False,
    "count_not_reset": lambda polls, patience: polls.count("b") >= patience,
    "one_late": lambda polls, patience: polls.endswith("b" * (patience + 1)),
    "first_failure": lambda polls, patience: polls.endswith("b"),
}


def polls_made(night: str, patience: int, mistake: str = "") -> str:
    stops = STOPS.get(mistake, lambda polls, patience: polls.endswith("b" * patience))
    return next((night[:end] for end in range(1, len(night)) if stops(night[:end], patience)), night)


def run_night(trial: Trial, answer: Any, night: str, patience: int) -> tuple[Outcome, Path]:
    path = trial.folder / f"night_{len(trial.api.log)}.csv"
    url, faults = serve(trial, some_rows(trial, len(night) + 1)), itertools.cycle(FAULTS)
    trial.api.heal()
    for good_run in night.split("b")[:-1]:
        trial.api.fail(next(faults), after=len(good_run))
    failing = ", ".join(str(number) for number, poll in enumerate(night, start=1) if poll == "b")
    trial.situation = f"The server was set to fail these polls: {failing}." if failing else "The server was healthy."
    return trial.attempt(answer, url, path, len(night), patience), path


def why_it_stops(trial: Trial, answer: Any) -> list[str]:
    """The mistakes that explain how many polls the answer makes on every night."""
    fitting = list(STOPS)
    for night, patience in NIGHTS:
        run_night(trial, answer, night, patience)
        fitting = [name for name in fitting if len(polls_made(night, patience, name)) == len(trial.requests)]
    return fitting


@exercise(
    hints=[
        "Start from a copy of `track`. Keep two counters: positions saved, and failures in a row.",
        "In the `except`, add one to the failures. In the `else`, add one to the positions and set the failures to 0.",
        "When the failures reach `patience`, call `logger.error` and `break`. Return the positions after the loop.",
    ],
    mistakes={
        "never_quits": "Your function never stops early, however many polls fail in a row. When the count reaches "
        "`patience`, it must leave the loop.",
        "one_late": "Your function stops one failure too late. Stop when the count reaches `patience`, not when it "
        "passes it.",
        "first_failure": "Your function stops at the first failure, whatever `patience` is. A failed poll should only "
        "add to a count, inside the loop.",
        "count_not_reset": "Your function counts all the failures, and not only those in a row. A good poll must start "
        "the count again.",
        "fault_escapes": "One failed poll ended the run. Inside the loop, catch both kinds of failure, as "
        "`track` does.",
        "not_logged": "No warning was logged for the failed polls. Use `logger.warning`: what `print` shows has no "
        "time or level, and never reaches a log file.",
        "no_error_logged": "`patience` polls failed in a row, and your function logged no message at level `ERROR`. "
        "Log one as soon as that happens, even on the last poll.",
        "one_poll_short": "On a healthy server your function made one poll too few. Check where your loop starts and "
        "ends: `range(1, 4)` gives only 1, 2 and 3.",
        "last_warning_missing": "The failure that made your function give up has no warning. Log one for every failed "
        "poll, and the error as well.",
        "no_count": "Your function returned `None`. It must return how many positions it saved, both at the end of "
        "the polls and when it gives up.",
        "counts_polls": "Your function returned the number of polls, failed ones too. Count only those that "
        "were saved.",
        "load_error_hidden": "`load` failed, and your function hid the error. Catch only the failures of a poll, as "
        "`track` does.",
    },
)
def track_or_quit(trial: Trial, answer: Any) -> None:
    escapes: Causes = {requests.RequestException: "fault_escapes", "Expected a position": "fault_escapes"}
    for night, patience in NIGHTS:
        outcome, path = run_night(trial, answer, night, patience)
        trial.require_no_error(outcome, escapes)
        made, causes = polls_made(night, patience), []
        if len(trial.requests) != len(made):
            causes = why_it_stops(trial, answer)
            outcome, path = run_night(trial, answer, night, patience)  # again, because feedback shows the latest call
        asked, saved = len(trial.requests), made.count("g")
        if "b" not in night and asked == len(night) - 1:
            causes = ["one_poll_short"]
        summary = "Your function did not send the expected number of requests to its `url`."
        trial.expect(asked, len(made), summary, mistakes=dict.fromkeys(causes, asked))
        rows = len(read_back(trial, path)) if saved or path.exists() else 0
        trial.expect(rows, saved, "The file should have one row for each good poll.")
        summary = "Your function should return how many positions it saved."
        trial.expect(outcome.value, saved, summary, mistakes={"counts_polls": asked, "no_count": None})
        levels = [message.levelname for message in trial.logged if message.levelno >= logging.WARNING]
        warnings, errors = ["WARNING"] * made.count("b"), ["ERROR"] * made.endswith("b" * patience)
        wrong = {"not_logged": errors, "no_error_logged": warnings, "last_warning_missing": warnings[1:] + errors}
        summary = "The levels of the logged messages are not the expected ones."
        trial.expect(
            levels, warnings + errors, summary, ordered=False, mistakes=wrong if errors else {"not_logged": []}
        )

    trial.api.heal()
    trial.situation = "The server was healthy, but `path` was a folder, so `load` had to fail."
    outcome = trial.attempt(answer, serve(trial, some_rows(trial, 2)), trial.folder, 2, 2)
    if not outcome.error:
        trial.mistake("load_error_hidden")

    trial.situation, url = "The server had been shut down.", trial.api.url("iss")
    trial.api.close()
    got = trial.call(answer, url, trial.folder / "quiet.csv", 3, 2, if_raises=escapes)
    trial.expect(got, 0, "Your function should return how many positions it saved.")


def require_parts(trial: Trial, script: Path) -> None:
    try:
        statements = ast.parse(script.read_bytes(), script.name).body
    except SyntaxError as error:
        trial.fail("Python cannot read your script.", f"SyntaxError: {error}")
    defined = {statement.name for statement in statements if isinstance(statement, ast.FunctionDef)}
    if missing := [name for name in ("extract", "transform", "load", "main") if name not in defined]:
        trial.mistake("function_missing", f"Not defined in the script: {', '.join(missing)}")
    if not any(isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test) for statement in statements):
        trial.mistake("no_guard")
    code = "\n".join(map(ast.unparse, statements))  # without its comments
    if not re.search(r"timeout(=|'[:,] |\()(?!None)", code):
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
        "function_missing": "The script must define all four functions itself: `extract`, `transform`, `load` and "
        "`main`. It knows nothing of the notebook's.",
        "no_guard": "Your script has no main guard. End it as `minutes.py` ends.",
        "no_poll": "Your script ended without asking the URL that it was given. Does the main guard call `main`, with "
        "brackets? Does the URL come from the command line?",
        "traceback": "The failed poll showed a traceback, in place of one line from `logger.error`. Its last line "
        "names the error that you have yet to deal with.",
        "no_error_logged": "The failed poll showed no message with the level `ERROR`. Use `logger.error`.",
        "no_header": NO_HEADER,
        "row_numbers": ROW_NUMBERS,
        "local_clock": LOCAL_CLOCK,
        "no_timeout": "Your request has no time-out, so a silent server would make the script wait for ever. Give "
        "`requests.get` a `timeout=`.",
        "arguments_swapped": "Your script took the file's name for the URL. The file is `sys.argv[1]`, and the URL "
        "is `sys.argv[2]`.",
        "no_info": "The run showed no message with the level `INFO`. Call `logging.basicConfig` with "
        "`level=logging.INFO`, keep `%(levelname)s` in its format, and use `logger.info`.",
        "overwrites": OVERWRITES,
        "header_again": HEADER_AGAIN,
        "exits_with_zero": "The poll failed, and the exit code was 0, which a scheduler takes for success. `main` must "
        "return 1, and the guard must pass that on to `sys.exit`.",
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
        if run.stderr.startswith("<function main"):  # `sys.exit` prints what is not a number
            trial.mistake("no_poll")
        trial.expect(run.returncode, 0, "After a good poll, the exit code should be 0.")
        trial.expect(len(trial.requests), 1, "Each run should make one poll.", mistakes={"no_poll": 0})
        if on_tokyo_clock(rows[0]) in read_back(trial, path).to_numpy():
            trial.mistake("local_clock")
        expect_appended(trial, path, rows[:count])
        if "INFO" not in run.stdout + run.stderr:
            trial.mistake("no_info")

    faults: list[tuple[str | int, str, Path]] = [
        (503, "status 503. There was no file yet", trial.folder / "new.csv"),
        ("error_object", "an error message, under status 200", path),
    ]
    for fault, description, file in faults:
        trial.situation = f"The server was set to answer with {description}."
        before = file.read_bytes() if file.exists() else None
        trial.api.fail(fault, times=None)
        run = trial.run_script(script, file.name, url)
        trial.api.heal()
        if "Traceback" in run.stdout + run.stderr:
            trial.mistake("traceback")
        if "ERROR" not in run.stdout + run.stderr:
            trial.mistake("no_error_logged")
        trial.expect(run.returncode, 1, "After a failed poll, the exit code is 1.", mistakes={"exits_with_zero": 0})
        if (file.read_bytes() if file.exists() else None) != before:
            trial.fail("A failed poll should leave the file alone, and create none.")

"""Checks and hints for lesson 10, CSV files and bulk loads."""

import contextlib
import gc
import math
import re
import weakref
from collections.abc import Callable, Iterator
from statistics import fmean
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from etl_workbook.checks import LessonParameters, Outcome, Trial, difference, exercise, show
from etl_workbook.practice_api import PracticeApi

from .copying import rows_in, watch_copies

PLACES = ["AMBON", "BOGOR", "DEPOK", "JAMBI", "KUPANG", "MALANG", "MEDAN", "PADANG", "PALU", "TEGAL"]
SCHOOL_COLUMNS = ["id", "district", "name", "latitude", "longitude"]
NOT_COPY = "The rows arrived, but not by `COPY`. `to_sql` sends `INSERT`s: use `copy_expert`."
NOT_COMMITTED = (
    "`COPY` ran with no error, but the table is as it was. Use `with engine.begin()`, which commits at its end, on the "
    "`engine` that your function is given."
)
LEFT_OPEN = (
    "One connection held a lock on the table, in an open transaction, while another waited for it. Do every step on "
    "one connection, and get it in a `with` block, which always gives it back."
)


class Parameters(LessonParameters):
    services = ["schools"]

    rows: Annotated[int, Field(ge=100, le=200_000)]

    def practice_api(self) -> PracticeApi:
        return PracticeApi(schools=self.rows)


def write_file(trial: Trial, name: str, lines: list[str], encoding: str = "utf-8") -> str:
    path = trial.folder / name
    path.write_text("\n".join(lines) + "\n", encoding=encoding, newline="\r\n")
    mark = "began with a BOM, and " if encoding == "utf-8-sig" else ""
    trial.situation = "\n    ".join([f"The file {mark}held:", *lines])
    return str(path)


@exercise(
    hints=[
        "Open the file as the last cell did, and count its lines until you meet the header.",
        "`enumerate(file)` gives each line with its number, counting from 0. Return the number of the first line for "
        'which `line.startswith(column + ";")`.',
    ],
    mistakes={
        "counts_header": "That is one too many: you counted the header itself.",
        "stops_at_title": "A title that only looks like the header was taken for it. The header starts with the "
        "column's name, directly followed by a semicolon.",
        "bom_kept": "Your function fails only when the header is on the first line, with a BOM stuck to its front. "
        "The encoding `utf-8-sig` removes a BOM.",
        "empty_skipped": "Empty lines were not counted. They are above the header too.",
        "last_match": "A row further down also starts like the header, and you took that one. Stop at the first.",
    },
)
def lines_above(trial: Trial, answer: Any) -> None:
    column = trial.random.choice(["code", "school", "number"])
    notes = [f"Visits to {place}" for place in trial.random.sample(PLACES, trial.random.randint(5, 8))]
    similar = [f"{column} list", f"Sorted by {column};;", f"{column}s;draft"]
    table = [f"{column};pupils", "017;212"]
    files = {
        "short": (["Año 2026"], table, "utf-8-sig"),
        "bare": ([], table, "utf-8"),
        "long": ([notes[0], "", *notes[1:], ""], table, "utf-8"),
        "marked": ([], table, "utf-8-sig"),
        "similar": (similar, table, "utf-8"),
        "repeated": (notes[:2], table * 2, "utf-8"),
    }

    def attempt(name: str) -> Outcome:
        titles, rows, encoding = files[name]
        return trial.attempt(answer, write_file(trial, f"{name}.csv", titles + rows, encoding), column)

    got = {name: attempt(name).value for name in files}
    expected = {name: len(titles) for name, (titles, _, _) in files.items()}
    failed = [name for name in files if difference(got[name], expected[name])]
    symptoms = {
        "counts_header": got == {name: count + 1 for name, count in expected.items()},
        "empty_skipped": got == expected | {"long": len(notes)},
        "last_match": got == expected | {"repeated": 4},
        "stops_at_title": failed == ["similar"] and got["similar"] in range(len(similar)),
        "bom_kept": failed == ["marked"],
    }
    for name in failed[:1]:
        outcome = attempt(name)  # again, because feedback shows the latest call
        for mistake in filter(symptoms.get, symptoms):
            trial.mistake(mistake, "" if outcome.error else difference(outcome.value, expected[name]) or "")
        trial.require_no_error(outcome)
        trial.expect(outcome.value, expected[name])


@exercise(
    hints=[
        "Go through the lesson's `options` one at a time, and ask what each should be for this file.",
        "There are two lines of title, and `|` between the values. `12.500,75` needs both `decimal` and `thousands`, "
        "and `na_values` can list more than one spelling.",
    ],
    mistakes={
        "wrong_layout": "pandas did not find the three columns. This file has its own separator and its own number of "
        "title lines: set `sep` and `skiprows` for it.",
        "zeros_lost": "The accounts became numbers, and lost their leading zeros. Give that column the `dtype` `str`.",
        "namibia_lost": "The country `NA` became a missing value, because it is on pandas' own list of texts that "
        "mean missing. Turn that list off, as the lesson's `options` do.",
        "amounts_are_text": "The amounts are still text. One value that pandas cannot read is enough for that: it "
        "needs `decimal`, `thousands`, and `-` among the `na_values`.",
        "missing_kept": "An empty cell or a `-` is still there as text. Both mean missing, in any column.",
    },
)
def read_grants(trial: Trial, answer: Any) -> None:
    accounts = [*(f"{number:05}" for number in trial.random.sample(range(1, 999), 5)), "", "-"]
    countries = ["NA", "", "ID", "GB-SCT", "-", "KE", "PE"]
    thousands, units = trial.random.randint(2, 99), trial.random.randint(100, 999)
    amounts = [f"{thousands}.{units},25", f"{units},5", "-", f"{thousands}.000", "", f"-{units},75", "1.250.000,5"]
    numbers = [thousands * 1000 + units + 0.25, units + 0.5, None, thousands * 1000, None, -units - 0.75, 1_250_000.5]
    lines = ["Grants paid", "Amounts in euros", "account|country|amount"]
    lines += map("|".join, zip(accounts, countries, amounts, strict=True))

    def without(texts: list[str], *missing: str) -> list[str | None]:
        return [None if text in missing else text for text in texts]

    expected = pd.DataFrame(
        {"account": without(accounts, "", "-"), "country": without(countries, "", "-"), "amount": numbers}
    )
    path = write_file(trial, "grants.csv", lines)
    got = trial.call(answer, path, if_raises={pd.errors.ParserError: "wrong_layout"})
    if isinstance(got, pd.DataFrame) and (details := difference(got, expected)):
        if not set(got.columns) & set(expected.columns):
            trial.mistake("wrong_layout", details)
            return

        def holds(column: str, *versions: list[Any]) -> bool:
            return column in got and any(difference(got[column], version) is None for version in versions)

        kept = [(), ("",), ("-",)]
        symptoms = {
            "zeros_lost": holds("account", [*map(int, accounts[:5]), None, None]),
            "namibia_lost": holds("country", without(countries, "NA", "", "-"), without(countries, "NA", "")),
            "missing_kept": holds("country", *(without(countries, *missing) for missing in kept))
            or holds("account", *(without(accounts, *missing) for missing in kept)),
            "amounts_are_text": holds("amount", *(without(amounts, *missing) for missing in [*kept, ("", "-")])),
        }
        for mistake in filter(symptoms.get, symptoms):
            trial.mistake(mistake, details)
            return
    trial.expect(got, expected)


@exercise(
    hints=[
        "A mean is a total divided by a count. Both can be built up a chunk at a time.",
        "Start two variables at 0. In one loop, add the column's `.sum()` to one and its `.count()` to the other. "
        "Divide after the loop.",
    ],
    mistakes={
        "mean_of_means": "That is the mean of the chunks' means, in which a short chunk weighs as much as a long one. "
        "Keep a total and a count, and divide once at the end.",
        "counts_missing": "Rows with a missing value were counted, as if they held 0. `len` counts every row, and "
        "`.count()` only those with a value.",
        "used_twice": "Your function works on a list, but not on an iterator, which can be gone through only once. "
        "Build the total and the count in the same loop.",
        "all_in_memory": "The mean is right, but your function held all the values at once, which a large file would "
        "not allow. Keep only a running total and a count.",
        "first_only": "That is the mean of the first chunk alone. Divide and return after the loop, not inside it.",
        "last_only": "That is the mean of the last chunk alone. Add to the total and the count each time, and set "
        "them to 0 only before the loop.",
        "other_columns": "Rows were left out because another column had a missing value. Look only at `column`.",
        "empty_chunk": "One chunk had nothing but missing values, so its mean is missing too, and that damaged the "
        "total. Add up sums, not means.",
    },
)
def mean_of(trial: Trial, answer: Any) -> None:
    column = trial.random.choice(["pupils", "teachers", "rooms"])
    values = [[trial.random.randint(10, 40) + 0.25 for _ in range(size)] for size in (4, 3, 4, 2)]
    values += [[0, -5], [trial.random.randint(500, 900), 300]]
    total, count = sum(map(sum, values)), sum(map(len, values))

    def attempt(parts: list[list[Any]], kind: Callable[..., Any] = iter) -> Outcome:
        tables = [pd.DataFrame({"note": [None] + ["ok"] * (len(part) - 1), column: part}) for part in parts]
        trial.situation = f"The chunks' column {column!r} held: {show(parts)}\n`lesson.given` has them as a list."
        outcome = trial.attempt(lambda: trial.inside(call_on)(answer, kind, tables, column))
        trial.given = (tables, column)
        return outcome

    parts = [[*values[0], math.nan, math.nan], *values[1:]]
    works_on_a_list = difference(attempt(parts, list).value, total / count) is None
    outcome = attempt(parts)
    if works_on_a_list and difference(outcome.value, total / count):
        trial.mistake("used_twice")
    trial.require_no_error(outcome)
    wrong = {
        "mean_of_means": fmean(map(fmean, values)),
        "counts_missing": total / (count + 2),
        "first_only": fmean(values[0]),
        "last_only": fmean(values[-1]),
        "other_columns": fmean(value for part in values for value in part[1:]),
    }
    trial.expect(outcome.value, total / count, mistakes=wrong)
    later: list[tuple[list[list[float]], float, dict[str, float]]] = [
        ([[math.nan], [3, 4]], 3.5, {"empty_chunk": math.nan}),
        ([[7]], 7, {}),
        ([[number] for number in range(105)], 52, {}),
    ]
    for more, mean, wrong in later:
        outcome = attempt(more)
        trial.require_no_error(outcome)
        trial.expect(outcome.value, mean, mistakes=wrong)
    if trial.inside(holds_everything)(answer, column, values):
        trial.mistake("all_in_memory")


def call_on(answer: Any, kind: Callable[..., Any], tables: list[pd.DataFrame], column: str) -> Any:
    return answer(kind(tables), column)


class Watched(float):
    """A number that, unlike a plain one, can tell a weak reference when nothing holds it any more."""


def holds_everything(answer: Any, column: str, parts: list[list[float]]) -> bool:
    """Whether every value is still held when the chunks run out, whether in tables, columns or a list."""
    handed_out: list[weakref.ref[Watched]] = []
    all_held: list[bool] = []

    def chunks() -> Iterator[pd.DataFrame]:
        for part in parts:
            values = [Watched(value) for value in part]
            handed_out.extend(map(weakref.ref, values))
            yield pd.DataFrame({column: values}, dtype=object)
        if all(reference() is not None for reference in handed_out):
            gc.collect()  # slow, so only when it could change the verdict
        all_held.append(all(reference() is not None for reference in handed_out))

    with contextlib.suppress(Exception):
        answer(chunks(), column)
    return any(all_held)


@exercise(
    hints=[
        "An open file can stand where the lesson had `buffer`. Get a cursor inside `with engine.begin()`, as it did.",
        "The statement has the shape `COPY visits (...) FROM STDIN WITH (FORMAT csv, ...)`. The first brackets list "
        "the file's columns in the file's order. The second need all three options from the table above.",
    ],
    mistakes={
        "by_position": "The values went to the wrong columns. `COPY` does not read the header: list the columns after "
        "the table's name, in the order in which the file has them.",
        "header_loaded": "`COPY` tried to load the header as a row. Add `HEADER true`.",
        "null_unknown": "`COPY` tried to read `?` as a number. Tell it what stands for a missing value, with `NULL`.",
        "became_floats": "A missing value made pandas turn whole numbers into floats, such as `9.0`, which `COPY` "
        "refuses. This file needs no pandas: hand the open file to `copy_expert`.",
        "not_committed": NOT_COMMITTED,
        "not_copy": NOT_COPY,
        "left_open": LEFT_OPEN,
        "wrong_delimiter": "`COPY` did not split the lines at `|`. Tell it what separates the values, with "
        "`DELIMITER`.",
        "nothing_sent": "`COPY` was sent no rows. A file or a buffer that has been read or written is at its end, so "
        "give `COPY` one that is at its start.",
        "first_row_lost": "The file's first row is missing. The header was skipped twice: `HEADER true` skips one "
        "line of what `COPY` is sent.",
        "old_rows_lost": "The row that the table held has gone. This exercise only adds rows.",
        "path_not_file": "`copy_expert` needs an open file, and not its path.",
    },
)
def copy_visits(trial: Trial, answer: Any) -> None:
    trial.sql("CREATE TABLE visits (school text, teachers integer, pupils integer)")
    trial.sql("INSERT INTO visits VALUES ('SD LAMA', 3, 40)")
    earlier, seen = rows_in(trial, "visits"), watch_copies(trial)
    one, two, three = trial.random.sample(PLACES, 3)
    pupils, teachers = trial.random.randint(100, 900), trial.random.randint(5, 40)
    visits = [(pupils, f"SD NEGERI 1, {one}", teachers), (None, f"SMP {two}", 14), (75, f"SMA {three}", None)]
    visits += [(60, "SD SÃO JOSÉ", 0), (60, "SD SÃO JOSÉ", 0), (31, "SD BARU?", 2)]
    lines = ["|".join("?" if value is None else str(value) for value in visit) for visit in visits]
    path = write_file(trial, "visits.csv", ["pupils|school|teachers", *lines])
    trial.situation += "\nThe table had one row already."

    outcome = trial.attempt(answer, trial.engine, path)
    if re.search(r'integer: "[^"]*\||missing data for column.*\n.*\|', str(outcome.error)):
        trial.mistake("wrong_delimiter")
    unread = {"SD": "by_position", "pupils": "header_loaded", "school": "header_loaded", "?": "null_unknown"}
    unread |= {f"{number}.0": "became_floats" for number in (pupils, teachers)}
    causes = {f'integer: "{value}': name for value, name in unread.items()}
    trial.require_no_error(outcome, causes | {"lock timeout": "left_open", "must be a readable": "path_not_file"})
    added = pd.DataFrame(visits, columns=["pupils", "school", "teachers"], dtype=object)
    swapped = added.rename(columns={"pupils": "teachers", "teachers": "pupils"})
    wrong = {
        "by_position": pd.concat([earlier, swapped]),
        "first_row_lost": pd.concat([earlier, added[1:]]),
        "old_rows_lost": added,
    }
    if seen.copied:
        wrong["not_committed" if sum(seen.copied) else "nothing_sent"] = earlier
    got, expected = rows_in(trial, "visits"), pd.concat([earlier, added])
    trial.expect(got, expected, "The table does not hold the expected rows.", ordered=False, mistakes=wrong)
    if not seen.copied:
        trial.mistake("not_copy")


def school_file(trial: Trial, name: str, count: int, promised: int) -> tuple[str, pd.DataFrame]:
    """A file of schools as the lesson's sender would save it, and the rows that it holds."""
    rows, lines = [], [f"Schools in this file: {promised}", ";".join(SCHOOL_COLUMNS)]
    for number, place in enumerate(trial.random.choices(PLACES, k=count)):
        row = [f"{name[0].upper()}{number}", f"0{trial.random.randint(10000, 99999)}", f"SD {place}"]
        latitude, longitude = -trial.random.randint(1, 8) - 0.25, trial.random.randint(96, 140) + 0.5
        rows.append([*row, latitude, longitude])
        lines.append(";".join(map(str, rows[-1])).replace(".", ","))
    return write_file(trial, name, lines, "utf-8-sig"), pd.DataFrame(rows, columns=SCHOOL_COLUMNS)


@exercise(
    hints=[
        "Read the number in the title first, as the lesson did. Everything that touches the table then goes inside one "
        "`with engine.begin() as connection:`.",
        'Inside that block: `connection.execute(text("TRUNCATE schools"))`, then a loop over the chunks that copies '
        "each one and adds its `len` to a count.",
        "Compare the two numbers and `raise` while you are still inside the block. An exception that leaves the block "
        "rolls back everything in it.",
    ],
    mistakes={
        "old_rows_kept": "Last month's rows are still there. Empty the table first, through `connection`. The lesson's "
        "`run` would empty the lesson's own table, and not the one that `engine` leads to.",
        "last_chunk_only": "Only the last chunk is in the table. Empty it once before the loop, and copy each chunk "
        "inside the loop.",
        "not_copy": NOT_COPY,
        "one_big_chunk": "The rows were not read and loaded in chunks of `size`. Give `size` to `read_csv`, as its "
        "`chunksize`.",
        "count_unchecked": "The file does not have the number of rows that its title promises, and your function "
        "accepted it. Raise `ValueError` whenever the two differ.",
        "committed_too_soon": "The load failed, but the table had been changed already. Empty it, copy the chunks and "
        "compare the counts all inside one `with engine.begin()`.",
        "not_committed": NOT_COMMITTED,
        "left_open": LEFT_OPEN,
        "zeros_lost": "The district codes lost their leading zeros. Read that column as text, as `options` does.",
        "count_refused": "Your function raised `ValueError` for a file whose title is right. Compare the number in "
        "this file's title, as an `int`, with all of its rows. The lesson's `promised` and `count` know only the "
        "lesson's own file and table.",
        "wrong_count": "The table is right, but your function did not return the number of rows in it.",
        "other_error": "The numbers differ, and your function raised another kind of error. It should be `ValueError`.",
        "error_hidden": "The last row's latitude is not a number, and your function returned as if all were well. Let "
        "the error be raised, so that somebody is told.",
    },
)
def replace_schools(trial: Trial, answer: Any) -> None:
    trial.sql("CREATE TABLE schools (id text, district text, name text, latitude float8, longitude float8)")
    trial.sql("INSERT INTO schools VALUES ('OLD', '010101', 'SD LAMA', -6.5, 106.5)")
    seen = watch_copies(trial)

    def attempt(path: str, size: int) -> Outcome:
        seen.copied.clear()
        outcome = trial.attempt(answer, trial.engine, path, size)
        trial.name_cause(outcome.error, {"lock timeout": "left_open"})
        return outcome

    for name, count, size in [("february.csv", 7, 3), ("march.csv", 12, 2)]:
        old = rows_in(trial, "schools")
        path, expected = school_file(trial, name, count, count)
        trial.situation += "\nThe table held last month's rows."
        outcome = attempt(path, size)
        # pandas' own errors are ValueErrors too, but they come before every row has been copied.
        if type(outcome.error).__name__ == "ValueError" and sum(seen.copied) == count:
            trial.mistake("count_refused")
            return
        trial.require_no_error(outcome)
        wrong = {
            "old_rows_kept": pd.concat([old, expected]),
            "last_chunk_only": expected.tail(count % size or size),
            "zeros_lost": expected.assign(district=expected["district"].str.lstrip("0")),
        }
        wrong |= {"not_committed": old} if sum(seen.copied) else {}
        got = rows_in(trial, "schools")
        trial.expect(got, expected, "The table does not hold the file's rows.", ordered=False, mistakes=wrong)
        if not seen.copied:
            trial.mistake("not_copy")
        elif max(seen.copied) != size or set(seen.read_whole) == {True}:
            trial.mistake("one_big_chunk", f"Rows in each COPY: {seen.copied}")
        if details := difference(outcome.value, count):
            trial.mistake("wrong_count", details)

    for promised in (6, 4):
        path, _ = school_file(trial, "april.csv", 5, promised)
        error = attempt(path, size).error
        if error is None:
            trial.mistake("count_unchecked")
        elif not isinstance(error, ValueError):
            trial.mistake("other_error")
        require_unchanged(trial, expected)

    lines = ["Schools in this file: 2", ";".join(SCHOOL_COLUMNS), "M0;010101;SD BARU;1,5;99,5", "M1;010101;SD;north;99"]
    if not attempt(write_file(trial, "may.csv", lines), 1).error:
        trial.mistake("error_hidden")
    require_unchanged(trial, expected)


def require_unchanged(trial: Trial, expected: pd.DataFrame) -> None:
    if details := difference(rows_in(trial, "schools"), expected, ordered=False):
        trial.mistake("committed_too_soon", details)

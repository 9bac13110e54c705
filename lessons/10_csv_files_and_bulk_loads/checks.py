"""Checks and hints for lesson 10, CSV files and bulk loads."""

import contextlib
import gc
import weakref
from collections.abc import Iterator
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from etl_workbook.checks import LessonParameters, Trial, difference, exercise
from etl_workbook.practice_api import PracticeApi

PLACES = ["AMBON", "BOGOR", "DEPOK", "JAMBI", "KUPANG", "MALANG", "MEDAN", "PADANG", "PALU", "TEGAL"]
SCHOOL_COLUMNS = ["id", "district", "name", "latitude", "longitude"]
NOT_COPY = "The rows arrived by `INSERT`, which is what `to_sql` sends. Load them with `COPY`, through `copy_expert`."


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


def watch_loads(trial: Trial, table: str) -> None:
    """Note in `loads` each statement that adds rows to the table, and how many it added."""
    trial.sql(f"""
        CREATE TABLE loads (statement text, added bigint);
        CREATE FUNCTION note_load() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN INSERT INTO loads SELECT current_query(), count(*) FROM arrived; RETURN NULL; END';
        CREATE TRIGGER watch AFTER INSERT ON {table} REFERENCING NEW TABLE AS arrived EXECUTE FUNCTION note_load()
    """)


def require_copy(trial: Trial) -> None:
    if not any("COPY" in statement.upper().split() for statement in trial.sql("SELECT * FROM loads")["statement"]):
        trial.mistake("not_copy")


@exercise(
    hints=[
        "Open the file as the last cell did, and count its lines until you meet the header.",
        "`enumerate(file)` gives each line with its number, counting from 0. Return the number of the first line for "
        'which `line.startswith(column + ";")`.',
    ],
    mistakes={
        "counts_header": "That is one too many: you counted the header itself.",
        "stops_at_title": "A title that merely mentions the column was taken for the header. The header starts with "
        "the column's name and then a semicolon.",
        "bom_kept": "The header is on the first line, with a BOM stuck to its front, so it did not match. Open the "
        'file with `encoding="utf-8-sig"`.',
    },
)
def lines_above(trial: Trial, answer: Any) -> None:
    column = trial.random.choice(["code", "school", "number"])
    notes = [f"Visits to {place}" for place in trial.random.sample(PLACES, trial.random.randint(1, 4))]
    titles, table = [f"{column} list, sorted by {column}; draft", *notes, ""], [f"{column};pupils", "017;212"]
    got = trial.call(answer, write_file(trial, "titled.csv", titles + table), column)
    trial.expect(got, len(titles), mistakes={"counts_header": len(titles) + 1, "stops_at_title": 0})

    outcome = trial.attempt(answer, write_file(trial, "bare.csv", table, "utf-8-sig"), column)
    if outcome.error or outcome.value in (None, len(table)):
        trial.mistake("bom_kept")
    trial.expect(outcome.value, 0)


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
        "namibia_lost": "The country `NA` became a missing value. Set `keep_default_na=False`, and list in `na_values` "
        "what does count as missing.",
        "amounts_are_text": "The amounts are still text. One value that pandas cannot read is enough for that: it "
        "needs `decimal`, `thousands`, and `-` among the `na_values`.",
        "missing_kept": "An empty cell or a `-` is still there as text. Either means missing, in any column, so "
        "`na_values` must list both.",
    },
)
def read_grants(trial: Trial, answer: Any) -> None:
    accounts = [f"{number:05}" for number in trial.random.sample(range(1, 999), 5)]
    thousands, units = trial.random.randint(2, 99), trial.random.randint(100, 999)
    written = [f"NA|{thousands}.{units},25", f"|{units},5", "ID|-", f"KE|{thousands}.000", "-|"]
    lines = ["Grants paid", "Amounts in euros", "account|country|amount"]
    lines += [f"{account}|{rest}" for account, rest in zip(accounts, written, strict=True)]
    amounts = [thousands * 1000 + units + 0.25, units + 0.5, None, thousands * 1000, None]
    expected = pd.DataFrame({"account": accounts, "country": ["NA", None, "ID", "KE", None], "amount": amounts})

    path = write_file(trial, "grants.csv", lines)
    got = trial.call(answer, path, if_raises={pd.errors.ParserError: "wrong_layout"})
    if isinstance(got, pd.DataFrame) and (details := difference(got, expected)):
        if set(got.columns) != set(expected.columns):
            trial.mistake("wrong_layout", details)
        if pd.api.types.is_numeric_dtype(got["account"]):
            trial.mistake("zeros_lost", details)
        if pd.isna(got["country"].iloc[0]):
            trial.mistake("namibia_lost", details)
        if isinstance(got["amount"].iloc[0], str) and not got["country"].eq("").any():
            trial.mistake("amounts_are_text", details)
        if got["country"].isin(["", "-"]).any():
            trial.mistake("missing_kept", details)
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
        "used_twice": "Your count is 0. An iterator can be gone through only once, so a second loop over `chunks` "
        "finds nothing. Build the total and the count in the same loop.",
        "all_in_memory": "The mean is right, but your function held all the values at once, which a large file would "
        "not allow. Keep only a running total and a count.",
    },
)
def mean_of(trial: Trial, answer: Any) -> None:
    column = trial.random.choice(["pupils", "teachers", "rooms"])
    values = [[trial.random.randint(10, 40) for _ in range(size)] for size in (4, 3, 4, 2)]
    values.append([trial.random.randint(500, 900)])
    parts = [[*values[0], None], *values[1:]]
    tables = [pd.DataFrame({"year": 2026, column: part}) for part in parts]

    def call() -> Any:
        trial.given = (tables, column)  # as a list, because the iterator will have been used up
        return answer((table.copy() for table in tables), column)

    trial.situation = f"The chunks' column {column!r} held: {parts}\n`lesson.given` has them as a list."
    got = trial.call(call, if_raises={ZeroDivisionError: "used_twice"})
    total, count = sum(map(sum, values)), sum(map(len, values))
    wrong = {
        "mean_of_means": sum(sum(part) / len(part) for part in values) / len(values),
        "counts_missing": total / (count + 1),
        "used_twice": float("inf"),
    }
    trial.expect(got, total / count, mistakes=wrong)
    if trial.inside(holds_everything)(answer, column, values):
        trial.mistake("all_in_memory")


class Watched(float):
    """A number that, unlike a plain one, can tell a weak reference when nothing holds it any more."""


def holds_everything(answer: Any, column: str, parts: list[list[int]]) -> bool:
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
        "not_committed": "There was no error, but the rows are not in the table. Use `with engine.begin()`, which "
        "commits at its end, on the `engine` that your function is given.",
        "not_copy": NOT_COPY,
    },
)
def copy_visits(trial: Trial, answer: Any) -> None:
    trial.sql("CREATE TABLE visits (school text, teachers integer, pupils integer)")
    trial.sql("INSERT INTO visits VALUES ('SD LAMA', 3, 40)")
    earlier = trial.sql("SELECT * FROM visits")
    watch_loads(trial, "visits")
    one, two, three = trial.random.sample(PLACES, 3)
    pupils, teachers = trial.random.randint(100, 900), trial.random.randint(5, 40)
    visits = [(pupils, f"SD NEGERI 1, {one}", teachers), (None, f"SMP {two}", 14), (75, f"SMA {three}", None)]
    lines = ["|".join("?" if value is None else str(value) for value in visit) for visit in visits]
    path = write_file(trial, "visits.csv", ["pupils|school|teachers", *lines])
    trial.situation += "\nThe table had one row already."

    unread = {"SD": "by_position", "pupils": "header_loaded", "school": "header_loaded", "?": "null_unknown"}
    unread |= {f"{number}.0": "became_floats" for number in (pupils, teachers)}
    trial.call(answer, trial.engine, path, if_raises={f'integer: "{value}': name for value, name in unread.items()})
    added = pd.DataFrame(visits, columns=["pupils", "school", "teachers"], dtype=object)
    swapped = added.rename(columns={"pupils": "teachers", "teachers": "pupils"})
    wrong = {"not_committed": earlier, "by_position": pd.concat([earlier, swapped])}
    got, expected = trial.sql("SELECT * FROM visits"), pd.concat([earlier, added])
    trial.expect(got, expected, "The table does not hold the expected rows.", ordered=False, mistakes=wrong)
    require_copy(trial)


def school_file(trial: Trial, name: str, count: int, promised: int) -> tuple[str, pd.DataFrame]:
    """A file of schools as the lesson's sender would save it, and the rows that it holds."""
    rows, lines = [], [f"Schools in this file: {promised}", ";".join(SCHOOL_COLUMNS)]
    for number, place in enumerate(trial.random.sample(PLACES, count)):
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
        "last_chunk_only": "Only the last chunk is in the table. Empty it once, before the loop.",
        "not_copy": NOT_COPY,
        "one_big_chunk": "More than `size` rows were loaded at once. Pass `chunksize=size` to `read_csv`.",
        "count_unchecked": "The file does not have the number of rows that its title promises, and your function "
        "accepted it. Compare the two, and raise `ValueError`.",
        "committed_too_soon": "The load failed, but the table had been changed already. Empty it, copy the chunks and "
        "compare the counts all inside one `with engine.begin()`.",
    },
)
def replace_schools(trial: Trial, answer: Any) -> None:
    trial.sql("CREATE TABLE schools (id text, district text, name text, latitude float8, longitude float8)")
    trial.sql("INSERT INTO schools VALUES ('OLD', '010101', 'SD LAMA', -6.5, 106.5)")
    old = trial.sql("SELECT * FROM schools")
    watch_loads(trial, "schools")
    size = trial.random.randint(2, 3)
    count = 2 * size + 1
    path, expected = school_file(trial, "march.csv", count, count)
    trial.situation += "\nThe table had one row from last month."
    outcome = trial.attempt(answer, trial.engine, path, size)
    if outcome.error:
        trial.fail(
            "Your code raised an error, on a sound file. Note that the lesson's `promised` and `count` know only "
            "the lesson's own file and table."
        )
    wrong = {"old_rows_kept": pd.concat([old, expected]), "last_chunk_only": expected.tail(1)}
    got = trial.sql("SELECT * FROM schools")
    trial.expect(got, expected, "The table does not hold the file's rows.", ordered=False, mistakes=wrong)
    require_copy(trial)
    if trial.sql("SELECT * FROM loads")["added"].max() > size:
        trial.mistake("one_big_chunk")
    trial.expect(outcome.value, count, "The table is right. Now return the number of rows in it.")

    for promised in (count + 3, count - 1):
        path, _ = school_file(trial, "april.csv", count, promised)
        error = trial.attempt(answer, trial.engine, path, size).error
        if error is None:
            trial.mistake("count_unchecked")
        if not isinstance(error, ValueError):
            trial.fail("Your function should raise `ValueError` here.")
        require_unchanged(trial, expected)

    lines = ["Schools in this file: 2", ";".join(SCHOOL_COLUMNS), "M0;010101;SD BARU;1,5;99,5", "M1;010101;SD;north;99"]
    if not trial.attempt(answer, trial.engine, write_file(trial, "may.csv", lines), 1).error:
        trial.fail("The last row's latitude is no number. Let the error be raised, so that somebody hears of it.")
    require_unchanged(trial, expected)


def require_unchanged(trial: Trial, expected: pd.DataFrame) -> None:
    if details := difference(trial.sql("SELECT * FROM schools"), expected, ordered=False):
        trial.mistake("committed_too_soon", details)

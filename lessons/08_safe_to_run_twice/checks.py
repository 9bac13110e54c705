"""Checks and hints for lesson 08, Safe to run twice."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from _support.loads import (
    ERROR_HIDDEN,
    LOAD_ERRORS,
    NOT_COMMITTED,
    SEVERAL_TRANSACTIONS,
    TABLE_DROPPED,
    call_load,
    in_scratch_database,
    watch,
)
from _support.tables import Row, create, require_sql, rows_of, run_statement
from etl_workbook.checks import LessonParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi

FIGURES = ["school_id", "year", "pupils"]
COUNTS = ["inserted", "updated", "unchanged", "duplicates", "quarantined"]
WRONG_TABLE = "Your code uses the lesson's table `schools`. This exercise is about `enrolments`."
NULL_MISSED = "A change to or from `NULL` was missed. `<>` is never true of `NULL`: use `IS DISTINCT FROM`."


class Parameters(LessonParameters):
    services = ["schools"]

    schools: Annotated[int, Field(ge=500, le=5000)]
    seed: Annotated[int, Field(ge=0)]

    def practice_api(self) -> PracticeApi:
        return PracticeApi(seed=self.seed, schools=self.schools)


def school_ids(trial: Trial, count: int) -> list[str]:
    return [f"S{number}" for number in trial.random.sample(range(10, 100), count)]


def create_enrolments(trial: Trial, old: list[Row], new: list[Row] | None = None) -> None:
    columns = "school_id text, year integer, pupils integer"
    create(trial, "enrolments", f"{columns}, note text, PRIMARY KEY (school_id, year)", old)
    trial.situation = f"enrolments held {old}."
    if new is not None:
        create(trial, "new_enrolments", columns, new)
        trial.situation += f"\nnew_enrolments held {new}."


@exercise(
    hints=[
        "`frame[columns]` is a smaller DataFrame with only those columns. Ask both questions of that.",
        "It is no key if `.duplicated().any()` is true, or if `.isna().any(axis=None)` is.",
    ],
    mistakes={
        "missing_allowed": "A row has no value in one of these columns, so they cannot say which row it is.",
        "one_by_one": "Each of these columns repeats, but no two rows agree in both. Test the columns together.",
        "whole_frame": "Your function looked at columns that it was not asked about. Start from `frame[columns]`.",
        "one_per_column": "On a DataFrame, `.any()` gives one answer for each column, and `if`, `not` and `and` need "
        "just one. Write `.any(axis=None)`.",
    },
)
def is_key(trial: Trial, answer: Any) -> None:
    a, b = school_ids(trial, 2)
    year = trial.random.randint(2015, 2025)
    frame = pd.DataFrame(
        {"school": [a, a, b], "year": [year, year + 1, year], "code": [7, 8, 9], "phone": ["021", None, "022"]}
    )
    whole = frame.drop(columns="phone")
    cases = [
        (whole, ["code"], True, None),
        (whole, ["school"], False, "whole_frame"),
        (frame, ["code"], True, "whole_frame"),
        (whole, ["school", "year"], True, "one_by_one"),
        (whole.assign(year=year), ["school", "year"], False, None),
        (frame, ["phone"], False, "missing_allowed"),
        (frame, ["code", "phone"], False, "missing_allowed"),
    ]
    for given, columns, expected, mistake in cases:
        got = trial.call(answer, given.copy(), columns, if_raises={"truth value of a Series": "one_per_column"})
        if not isinstance(got, bool | np.bool_):
            trial.fail("Your function should return one `True` or `False`.", f"Came back: {type(got).__name__}")
        trial.expect(got, expected, mistakes={mistake: not expected} if mistake else None)


@exercise(
    hints=[
        "Follow the shape of the lesson's `upsert`: `INSERT INTO`, `SELECT`, `ON CONFLICT`. Leave `note` out of all "
        "three.",
        "`ON CONFLICT` needs both columns of the key in its brackets, and the new number is `EXCLUDED.pupils`.",
    ],
    mistakes={
        "wrong_table": WRONG_TABLE,
        "lessons_staging": "The rows are not in the lesson's `staging`. Select them from `new_enrolments`.",
        "not_excluded": "After `DO UPDATE`, the new row goes by the name `EXCLUDED`, whichever table it came from.",
        "plain_insert": "The insert met a key that is there already. Say what to do about it, with `ON CONFLICT`.",
        "half_a_key": "`ON CONFLICT` must name the table's whole key, which is `(school_id, year)`.",
        "not_updated": "The new row went in, but the corrected figure did not. Use `DO UPDATE`, and take the value "
        "from `EXCLUDED`, which is the new row.",
        "note_lost": "The figures are right, but a note was wiped. Update `pupils` alone, and delete nothing.",
    },
)
@in_scratch_database
def upsert_enrolments(trial: Trial, answer: Any) -> None:
    require_sql(trial, answer)
    a, b = school_ids(trial, 2)
    first, second, third, fourth, fifth = trial.random.sample(range(50, 900), 5)
    untouched = [(a, 2024, first, "Flooded"), (b, 2025, second, None)]
    create_enrolments(trial, [*untouched, (a, 2025, third, "Visited")], [(a, 2025, fourth), (b, 2026, fifth)])
    others = [*untouched, (b, 2026, fifth, None)]
    wrong = {"not_updated": [*others, (a, 2025, third, "Visited")], "note_lost": [*others, (a, 2025, fourth, None)]}
    causes = {'"schools"': "wrong_table", "duplicate key": "plain_insert", "no unique or exclusion": "half_a_key"}
    causes |= {'"staging"': "lessons_staging", 'entry for table "new_enrolments"': "not_excluded"}
    for times in ("once", "twice"):
        run_statement(trial, answer, causes)
        summary = f"After your statement has run {times}, `enrolments` does not hold the expected rows."
        expected = [*others, (a, 2025, fourth, "Visited")]
        trial.expect(rows_of(trial, "TABLE enrolments"), expected, summary, ordered=False, mistakes=wrong)


@exercise(
    hints=[
        "Inside one `engine.begin()` block, count the rows of `loaded_files` `WHERE name = :name`.",
        "`.scalar()` gives that count. If it is 0, `INSERT` the name, and append the rows, giving `to_sql` the "
        "`connection`.",
    ],
    mistakes={
        "loaded_twice": "The same file was loaded a second time, or tried to be. Look for `name` in `loaded_files` "
        "first. Note that `in` on a pandas column searches its row numbers: use `.tolist()`.",
        "name_not_kept": "The rows went in, but the name was not added to `loaded_files`, so the next run cannot know.",
        "repeats_dropped": "Two identical rows are two real deliveries here. Append them all.",
        "name_in_sql": "The apostrophe in this name ended your SQL's string early. Use a bound parameter: write "
        '`:name`, with no quotes, and give `execute` a second argument, `{"name": name}`.',
        "not_committed": NOT_COMMITTED,
        "several_transactions": SEVERAL_TRANSACTIONS,
        "table_dropped": '`if_exists="replace"` drops the table, with all that earlier files put there. Use "append".',
    },
)
@in_scratch_database
def load_once(trial: Trial, answer: Any) -> None:
    a, b = school_ids(trial, 2)
    first, second, third = (f"week_{number}.csv" for number in trial.random.sample(range(2, 53), 3))
    second = f"mary's_{second}"
    books = trial.random.randint(10, 90)
    rows = [(a, books), (a, books), (b, books + 5)]
    frame = pd.DataFrame(rows, columns=["school_id", "books"])
    create(trial, "deliveries", "school_id text NOT NULL, books integer")
    create(trial, "loaded_files", "name text PRIMARY KEY")
    watch(trial, "deliveries", "loaded_files")

    def expect_tables(names: list[str], **wrong: list[Row]) -> None:
        summary = "`deliveries` does not hold the expected rows."
        trial.expect(rows_of(trial, "TABLE deliveries"), rows * len(names), summary, ordered=False, mistakes=wrong)
        held = [name for [name] in rows_of(trial, "TABLE loaded_files")]
        summary = "`loaded_files` does not hold the expected names."
        trial.expect(held, names, summary, ordered=False, mistakes={"name_not_kept": []})

    trial.situation = "Both tables were empty."
    got = call_load(trial, answer, first, frame.copy())
    expect_tables([first], not_committed=[], repeats_dropped=rows[1:])
    trial.expect(got, True)

    trial.situation = "Another file, with the same rows, had been loaded."
    got = call_load(trial, answer, second, frame.copy(), if_raises=LOAD_ERRORS | {"syntax error": "name_in_sql"})
    expect_tables([first, second])
    trial.expect(got, True)

    trial.situation = "This file had been loaded already."
    got = call_load(trial, answer, first, frame.copy(), if_raises=LOAD_ERRORS | {"duplicate key": "loaded_twice"})
    expect_tables([first, second], loaded_twice=rows * 3)
    trial.expect(got, False)

    trial.situation = "The last row has no school, so the database refuses it. Neither table should change."
    outcome = trial.attempt(answer, trial.engine, third, frame.assign(school_id=frame["school_id"].head(2)))
    expect_tables([first, second])
    if not outcome.error:
        trial.fail(ERROR_HIDDEN)


@exercise(
    hints=[
        "Join the two tables, as `old` and `new`. A plain `JOIN` keeps only the rows that have a partner.",
        "Join on both columns of the key, with `AND`. Then keep the rows `WHERE` one `pupils` `IS DISTINCT FROM` the "
        "other, and name the two with `AS`.",
    ],
    mistakes={
        "null_missed": NULL_MISSED,
        "null_as_zero": "A figure that was unknown and is now 0 has changed. Compare the two as they are, with "
        "`IS DISTINCT FROM`.",
        "half_a_key": "One year's figure was compared with another year's. Join on both `school_id` and `year`.",
        "new_rows_included": "A school and year that is in only one of the tables is no correction. Use a plain "
        "`JOIN`, not a `LEFT JOIN`.",
    },
)
@in_scratch_database
def corrections(trial: Trial, answer: Any) -> None:
    require_sql(trial, answer)
    a, b, c, d, e = school_ids(trial, 5)
    earlier, was, now, found, lost, fresh = trial.random.sample(range(50, 900), 6)
    changed = [(a, 2025, was, now), (b, 2025, None, found), (c, 2025, lost, None), (d, 2024, None, 0)]
    same: list[Row] = [(a, 2024, earlier), (d, 2025, None)]
    old = same + [row[:3] for row in changed]
    create_enrolments(trial, old, [*same, *[(*row[:2], row[3]) for row in changed], (e, 2025, fresh)])
    got = run_statement(trial, answer)
    columns = ["school_id", "year", "old_pupils", "new_pupils"]

    def table(rows: list[Any]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=columns, dtype=object)

    if sorted(got.columns) == sorted(columns) and {(earlier, now), (was, earlier)} <= set(
        zip(got["old_pupils"], got["new_pupils"], strict=True)
    ):
        trial.mistake("half_a_key")
    wrong = {"null_missed": table(changed[:1]), "new_rows_included": table([*changed, (e, 2025, None, fresh)])}
    trial.expect(got, table(changed), ordered=False, mistakes=wrong | {"null_as_zero": table(changed[:3])})


@exercise(
    hints=[
        'Do the pandas first. With `is_bad = frame["pupils"] < 0`, the two parts are `frame[is_bad]` and '
        "`frame[~is_bad]`. `drop_duplicates` takes a list of columns.",
        "Then follow the lesson's `load`. You need your own versions of `stage`, `count_fates` and `upsert`, for "
        "`enrolments` and its key of two columns.",
        "In the one transaction: empty `quarantine` and append the bad rows, stage the winners, count their fates, "
        "and only then upsert.",
    ],
    mistakes={
        "wrong_table": WRONG_TABLE,
        "key_twice": "One school and year reached the upsert twice. Use `drop_duplicates` on both columns first.",
        "first_wins": 'Of two rows with one key, the first was kept. Add `keep="last"`.',
        "missing_lost": "A row with no `pupils` was not loaded. A missing value is neither `< 0` nor `>= 0`, so take "
        "as good whatever is not bad: `frame[~is_bad]`.",
        "null_missed": NULL_MISSED,
        "null_as_new": "A row that was there already, with no `pupils`, was counted as inserted. To see whether a row "
        "has a partner, test a column of the key, which is never `NULL`.",
        "staging_left": "Your staging table was still there from the run before. Make it `TEMP`, with "
        "`ON COMMIT DROP`.",
        "counted_too_late": "Every row was counted as unchanged, because the upsert had already run. Count first.",
        "quarantine_grows": "`quarantine` still holds an earlier run's rows, so each rerun makes it longer. `DELETE` "
        "them first.",
        "not_committed": NOT_COMMITTED,
        "several_transactions": SEVERAL_TRANSACTIONS,
        "table_dropped": TABLE_DROPPED,
    },
)
@in_scratch_database
def load_enrolments(trial: Trial, answer: Any) -> None:
    a, b, c, d = school_ids(trial, 4)
    same, was, first, last, found, *fresh = trial.random.sample(range(50, 900), trial.random.randint(6, 7))
    kept = [(a, 2024, same, "Flooded"), (d, 2025, same, None)]
    old: list[Row] = [*kept, (a, 2025, was, "Visited"), (b, 2025, None, None), (c, 2025, was, None)]
    new: list[Row] = [(d, 2026, 0), *[(b, 2026 + later, pupils) for later, pupils in enumerate(fresh)]]
    bad = [(a, 2025, -last), (d, 2025, -1)]
    given = [(a, 2025, first), (a, 2024, same), (b, 2025, found), (c, 2025, None), *new, (a, 2025, last), *bad]
    frame = pd.DataFrame(given, columns=FIGURES)
    create_enrolments(trial, old)
    create(trial, "quarantine", "school_id text, year integer, pupils integer")
    watch(trial, "enrolments", "quarantine")

    def table(of_a: int = last, of_c: int | None = None) -> list[Row]:
        updated = [(a, 2025, of_a, "Visited"), (b, 2025, found, None), (c, 2025, of_c, None)]
        return [*kept, *updated, *[(*row, None) for row in new]]

    def counts(inserted: int, updated: int, unchanged: int) -> dict[str, int]:
        return dict(zip(COUNTS, [inserted, updated, unchanged, 1, len(bad)], strict=True))

    causes = LOAD_ERRORS | {'"schools"': "wrong_table", "a second time": "key_twice", "DuplicateTable": "staging_left"}
    wrong_tables = {"not_committed": old, "first_wins": table(of_a=first), "missing_lost": table(of_c=was)}
    nothing_new = counts(0, 0, len(new) + 4)
    wrong_counts = {
        "null_missed": counts(len(new), 1, 3),
        "null_as_new": counts(len(new) + 1, 2, 1),
        "counted_too_late": nothing_new,
    }
    for expected in (counts(len(new), 3, 1), nothing_new):
        got = call_load(trial, answer, frame.copy(), if_raises=causes)
        summary = "`enrolments` does not hold the expected rows."
        trial.expect(rows_of(trial, "TABLE enrolments"), table(), summary, ordered=False, mistakes=wrong_tables)
        summary = "`quarantine` does not hold the expected rows."
        held = rows_of(trial, "TABLE quarantine")
        trial.expect(held, bad, summary, ordered=False, mistakes={"quarantine_grows": bad * 2})
        trial.expect(got, expected, "The tables are right, but the counts are not.", mistakes=wrong_counts)
        trial.situation = "The same frame had been loaded once already."

    trial.situation = "This frame has no bad rows, and the run before it had two."
    got = call_load(trial, answer, frame.iloc[[1]].copy(), if_raises=causes)
    if rows_of(trial, "TABLE quarantine"):
        trial.mistake("quarantine_grows")
    trial.expect(got, dict.fromkeys(COUNTS, 0) | {"unchanged": 1})

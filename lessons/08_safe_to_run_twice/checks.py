"""Checks and hints for lesson 08, Safe to run twice."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from _support.loads import (
    ERROR_HIDDEN,
    LOAD_ERRORS,
    LOAD_MISTAKES,
    call_load,
    expect_loaded,
    expect_refused,
    in_scratch_database,
    watch,
)
from _support.tables import Row, create, require_sql, rows_of, run_statement
from etl_workbook.checks import Case, LessonParameters, Trial, cases, difference, exercise
from etl_workbook.practice_api import PracticeApi

FIGURES = ["school_id", "year", "pupils"]
COUNTS = ["inserted", "updated", "unchanged", "duplicates", "quarantined"]
WRONG_TABLE = "Your code uses the lesson's table `schools`. This exercise is about `enrolments`."
NULL_MISSED = (
    "A change to or from `NULL` was missed. A comparison such as `<>` is never true of `NULL`: the lesson shows one "
    "that is."
)


class Parameters(LessonParameters):
    services = ["schools"]

    schools: Annotated[int, Field(ge=500, le=5000)]
    seed: Annotated[int, Field(ge=0)]

    def practice_api(self) -> PracticeApi:
        return PracticeApi(seed=self.seed, schools=self.schools)


def school_ids(trial: Trial, count: int) -> list[str]:
    return [f"S{number}" for number in trial.random.sample(range(10, 100), count)]


def as_table(rows: list[Row], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=columns, dtype=object)


def create_enrolments(trial: Trial, old: list[Row], new: list[Row] | None = None) -> None:
    columns = "school_id text, year integer, pupils integer"
    create(trial, "enrolments", f"{columns}, note text, PRIMARY KEY (school_id, year)", old)
    trial.situation = f"enrolments held {old}."
    if new is not None:
        create(trial, "new_enrolments", columns, new)
        trial.situation += f"\nnew_enrolments held {new}."


KEY_MISTAKES = {
    "not_covers_half": "Your function returns `True` when rows repeat. `not` applies only to the test right after it, "
    "so `not a or b` is not the same as `not (a or b)`.",
    "missing_allowed": "A row has no value in one of these columns, so they cannot say which row it is.",
    "only_empty_rows": "Your function notices a row only when all of these columns are missing. One is enough.",
    "repeats_allowed": "Two rows agree in all of these columns, and your function did not notice.",
    "both_needed": "Your function says `False` only when there is both a repeat and a missing value. Either is enough.",
    "one_by_one": "A column repeats, but no two rows agree in all of the columns. Test the columns together.",
    "first_column_only": "Your function tests only the first of the columns.",
    "whole_frame": "Your function tests all of the frame's columns. Start from those in `columns`.",
    "repeats_in_whole_frame": "Your function looks for repeats in every column of the frame. Use only `columns`.",
    "missing_in_whole_frame": "Your function looks for missing values in all of the frame's columns. Use only those "
    "in `columns`.",
    "opposite": "Every answer is the opposite of the right one. Return `True` when the columns are a key.",
    "one_per_column": "Your function gave a Series to `if`, `not`, `and` or `or`, which need a single value. On a "
    "DataFrame, `.any()` gives one value for each column, and `.any(axis=None)` gives one in all.",
}


@exercise(
    hints=[
        "`frame[columns]` is a smaller DataFrame with only those columns. Ask both questions of that.",
        "It is no key if `.duplicated().any()` is true, or if `.isna().any(axis=None)` is.",
    ],
    mistakes=KEY_MISTAKES,
)
def is_key(trial: Trial, answer: Any) -> None:
    a, b = school_ids(trial, 2)
    sound = pd.DataFrame({"school": [a, b]})
    got = trial.call(answer, sound, ["school"], if_raises={"truth value of a Series": "one_per_column"})
    if not isinstance(got, bool | np.bool_):
        trial.fail("Your function should return one `True` or `False`.", f"Came back: a {type(got).__name__}")

    def case(frame: dict[str, list[Any]], columns: list[str], gives: bool, *wrong_here: str) -> Case:
        wrong = dict.fromkeys([*wrong_here, "opposite"], not gives)
        wrong |= {"not_covers_half": True} if "repeats_allowed" in wrong else {}
        return Case(pd.DataFrame(frame), columns, gives=gives, mistakes=wrong)

    one, both = ["school"], ["school", "year"]
    together = ("one_by_one", "first_column_only")
    table = [
        case({"school": [a, b]}, one, True),
        case({"school": [a, a]}, one, False, "repeats_allowed", "both_needed"),
        case({"school": [a, None]}, one, False, "missing_allowed", "both_needed"),
        case({"school": [a, a, None]}, one, False, "not_covers_half"),
        case(
            {"school": [a, b, a], "code": [7, 8, 9]},
            one,
            False,
            "repeats_allowed",
            "both_needed",
            "repeats_in_whole_frame",
            "whole_frame",
        ),
        case({"school": [a, b], "phone": ["021", None]}, one, True, "missing_in_whole_frame", "whole_frame"),
        case({"school": [a, b], "year": [0, 0]}, both, True, "one_by_one"),
        case({"school": [a, a, b], "year": [1, 2, 1]}, both, True, *together),
        case({"school": ["1", "11"] * 2, "year": [12, 2, 2, 12]}, both, True, *together),
        case({"school": [a, b, a], "year": [1, 2, 1]}, both, False, "repeats_allowed", "both_needed"),
        case(
            {"school": [a, b], "year": [1, None]},
            both,
            False,
            "missing_allowed",
            "both_needed",
            "first_column_only",
            "only_empty_rows",
        ),
        case({"school": [a] * 7, "year": [1] * 7, "term": list(range(7))}, [*both, "term"], True, *together),
    ]
    cases(table, mistakes=KEY_MISTAKES).check(trial, answer)


@exercise(
    hints=[
        "Follow the shape of the lesson's `upsert`: `INSERT INTO`, `SELECT`, `ON CONFLICT`. Leave `note` out of all "
        "three.",
        "`ON CONFLICT` needs both columns of the key in its brackets, and the new number is `EXCLUDED.pupils`.",
    ],
    mistakes={
        "wrong_table": WRONG_TABLE,
        "example_rows": "Your statement holds the example's own rows. Take the rows from `new_enrolments` with a "
        "`SELECT`, so that it works on any figures.",
        "lessons_staging": "The rows are not in the lesson's `staging`. Select them from `new_enrolments`.",
        "not_excluded": "After `DO UPDATE`, the new row is called `EXCLUDED`, whichever table it came from.",
        "ambiguous": "Both the old row and the new one have that column, so you must say whose value you mean.",
        "plain_insert": "The insert met a key that is there already. Say what to do about it, with `ON CONFLICT`.",
        "half_a_key": "`ON CONFLICT` needs brackets that name exactly the table's key: both of its columns, no more.",
        "not_updated": "The new rows went in, but the rows that were there kept their old `pupils`. They need "
        "`DO UPDATE`, with the value from `EXCLUDED`, which is the new row.",
        "not_inserted": "The rows that were there have their new `pupils`, but the new rows did not go in.",
        "null_missed": NULL_MISSED,
        "null_ignored": "A row kept its old `pupils` when the new one was `NULL`. The new value wins, whatever it is.",
        "note_lost": "The figures are right, but a note was erased. Update `pupils` alone, and delete nothing.",
    },
)
@in_scratch_database
def upsert_enrolments(trial: Trial, answer: Any) -> None:
    require_sql(trial, answer)
    a, b, c = school_ids(trial, 3)
    low, middle, high, found, lost, fresh = sorted(trial.random.sample(range(50, 900), 6))
    untouched: list[Row] = [(a, 2024, fresh, "Flooded"), (b, 2023, lost, None)]
    keys = [(a, 2025), (a, 2023), (b, 2025), (c, 2025)]
    were, now = [middle, middle, None, lost], [low, high, found, None]
    added: list[Row] = [(b, 2024, fresh), (c, 2026, None)]

    def held(pupils: list[int | None], note: str | None = "Visited", inserted: list[Row] = added) -> list[Row]:
        changed = [(*key, number, note) for key, number in zip(keys, pupils, strict=True)]
        return [*untouched, *changed, *[(*row, None) for row in inserted]]

    create_enrolments(trial, held(were, inserted=[]), [row[:3] for row in held(now)[len(untouched) :]])
    wrong = {
        "not_updated": held(were),
        "not_inserted": held(now, inserted=[]),
        "null_missed": held([low, high, None, lost]),
        "null_ignored": held([low, high, found, lost]),
        "note_lost": held(now, note=None),
    }
    causes = {
        'relation "schools"': "wrong_table",
        'relation "staging"': "lessons_staging",
        'entry for table "new_enrolments"': "not_excluded",
        "is ambiguous": "ambiguous",
        "duplicate key": "plain_insert",
        "no unique or exclusion": "half_a_key",
        "requires inference": "half_a_key",
    }
    columns = [*FIGURES, "note"]
    for times in ("once", "twice"):
        run_statement(trial, answer, causes)
        summary = f"After your statement has run {times}, `enrolments` does not hold the expected rows."
        got, expected = trial.sql("TABLE enrolments"), as_table(held(now), columns)
        if "A" in list(got["school_id"]):
            trial.mistake("example_rows")
        trial.expect(
            got,
            expected,
            summary,
            ordered=False,
            mistakes={name: as_table(rows, columns) for name, rows in wrong.items()},
        )


@exercise(
    hints=[
        "Inside one `engine.begin()` block, count the rows of `loaded_files` `WHERE name = :name`.",
        "`.scalar()` gives that count. If it is 0, `INSERT` the name, and append the rows, giving `to_sql` the "
        "`connection`.",
    ],
    mistakes={
        **LOAD_MISTAKES,
        "loaded_twice": "Your function did not notice that this file had been loaded. Look for `name` in "
        "`loaded_files` first. If you look in pandas, note that `in` on a column searches its row numbers.",
        "new_file_skipped": "This name is not in `loaded_files`, but your function took the file for one that it had "
        "loaded. Look for exactly this name.",
        "name_not_kept": "The rows went in, but the name was not added to `loaded_files`, so the next run cannot know.",
        "repeats_dropped": "Two identical rows are two real deliveries here. Append them all.",
        "earlier_rows_lost": "The rows of an earlier file have gone. This load only adds rows.",
        "name_in_sql": "The apostrophe in this name ended your SQL's string early. Use a bound parameter.",
        "quoted_parameter": "A bound parameter needs no quotes, because the driver adds its own.",
        "error_hidden": ERROR_HIDDEN,
    },
)
@in_scratch_database
def load_once(trial: Trial, answer: Any) -> None:
    a, b = school_ids(trial, 2)
    week, books = trial.random.randint(2, 52), trial.random.randint(10, 90)
    rows: list[Row] = [(a, books), (a, books), *[(b, books + more) for more in range(5)]]
    create(trial, "deliveries", "school_id text NOT NULL, books integer")
    create(trial, "loaded_files", "name text PRIMARY KEY")
    watch(trial, "deliveries", "loaded_files")
    causes = LOAD_ERRORS | {"'%(": "quoted_parameter", 'at or near "s_week': "name_in_sql"}
    names: list[Row] = []
    held: list[Row] = []

    def frame(rows: list[Row]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=["school_id", "books"])

    def expect_new(name: str, given: list[Row]) -> None:
        trial.situation = f"loaded_files held {[name for [name] in names]}, and deliveries held {len(held)} rows."
        got = call_load(trial, answer, name, frame(given), if_raises=causes)
        wrong = {"repeats_dropped": held + given[1:], "earlier_rows_lost": given}
        wrong |= {"new_file_skipped": held} if got is False else {}
        expect_loaded(trial, "deliveries", held + given, "*", **wrong)
        expect_loaded(trial, "loaded_files", [*names, (name,)], name_not_kept=names)
        trial.expect(got, True, "The tables are right, but your function should return `True`.")
        names.append((name,))
        held.extend(given)

    expect_new(f"old_week_{week}.csv", rows)
    expect_new(f"week_{week}.csv", rows[:3])
    expect_new(f"mary's_week_{week}.csv", rows[:3])

    for [name] in names:
        trial.situation = "This file had been loaded already."
        got = call_load(trial, answer, name, frame(rows), if_raises=causes | {"duplicate key": "loaded_twice"})
        expect_loaded(trial, "deliveries", held, loaded_twice=held + rows)
        expect_loaded(trial, "loaded_files", names)
        trial.expect(got, False, "The tables are right, but your function should return `False`.")

    refused = as_table([*rows, (None, books)], ["school_id", "books"])
    expect_refused(trial, answer, "late.csv", refused, tables=["deliveries", "loaded_files"])
    expect_new("late.csv", rows)


@exercise(
    hints=[
        "Join the two tables, as `old` and `new`. A plain `JOIN` keeps only the rows that have a partner.",
        "Join on both columns of the key, with `AND`. Then keep the rows `WHERE` one `pupils` `IS DISTINCT FROM` the "
        "other, and name the two with `AS`.",
    ],
    mistakes={
        "null_missed": NULL_MISSED,
        "null_as_zero": "A figure that was unknown and is now 0 has changed. Compare the two as they are.",
        "half_a_key": "A figure was compared with that of another year, or of another school. Join on both columns of "
        "the key.",
        "new_rows_included": "A school and year that is in only one of the tables is no correction. A plain `JOIN` "
        "keeps only the rows that have a partner.",
        "unchanged_included": "Your result has rows whose `pupils` did not change. Two `NULL`s count as the same.",
        "swapped": "`old_pupils` and `new_pupils` are the wrong way round. The old figure is the one in `enrolments`.",
        "column_names": "The columns do not have the names that the exercise asks for. `AS` gives a column a name.",
    },
)
@in_scratch_database
def corrections(trial: Trial, answer: Any) -> None:
    require_sql(trial, answer)
    a, b, c, d, e = school_ids(trial, 5)
    earlier, low, high, found, lost, fresh = sorted(trial.random.sample(range(50, 900), 6))
    numbers: list[Row] = [(a, 2025, low, high), (b, 2024, high, low)]
    appeared: list[Row] = [(b, 2025, None, found), (d, 2024, None, 0)]
    went: list[Row] = [(c, 2025, lost, None)]
    same: list[Row] = [(a, 2024, earlier, earlier), (d, 2025, None, None)]
    only_new, only_old = (e, 2025, None, fresh), (e, 2023, fresh, None)
    changed = numbers + appeared + went
    old = [row[:3] for row in [*same, *changed, only_old]]
    new = [(*row[:2], row[3]) for row in [*same, *changed, only_new]]
    create_enrolments(trial, old, new)
    got = run_statement(trial, answer)
    columns = ["school_id", "year", "old_pupils", "new_pupils"]
    if len(got.columns) == len(columns) and sorted(got.columns) != sorted(columns):
        trial.mistake("column_names", f"Expected:  {columns}\nCame back: {list(got.columns)}")

    wrong: list[tuple[str, list[Row]]] = [
        *[("null_missed", numbers + some) for some in ([], appeared, went)],
        ("null_as_zero", numbers + appeared[:1] + went),
        *[("new_rows_included", changed + lone) for lone in ([only_new], [only_old], [only_new, only_old])],
        *[("unchanged_included", changed + some) for some in (same, same[1:])],
        ("swapped", [(school, year, now, was) for school, year, was, now in changed]),
    ]
    for joined_on in (0, 1):
        pairs = [(was, now) for was in old for now in new if was[joined_on] == now[joined_on] and was[2] != now[2]]
        wrong += [("half_a_key", [(*pair[side][:2], pair[0][2], pair[1][2]) for pair in pairs]) for side in (0, 1)]
    fitting = {name: got for name, rows in wrong if difference(got, as_table(rows, columns), ordered=False) is None}
    trial.expect(got, as_table(changed, columns), ordered=False, mistakes=fitting)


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
        **LOAD_MISTAKES,
        "wrong_table": WRONG_TABLE,
        "key_twice": "One school and year reached the upsert twice. Drop the duplicates first, by both columns.",
        "half_a_key": "`ON CONFLICT` needs brackets that name exactly the table's key: both of its columns, no more.",
        "first_wins": "Of two rows with one key, the first was kept. The last should win.",
        "bad_row_wins": "A good row was dropped as a duplicate of a bad one. Set the bad rows aside first.",
        "zero_is_bad": "A row with 0 pupils was not loaded. Only a number below zero is bad.",
        "missing_lost": "A row with no `pupils` was not loaded. A missing value is neither `< 0` nor `>= 0`, so take "
        "as good whatever is not bad.",
        "not_updated": "The new rows went in, but the rows that were there kept their old `pupils`.",
        "note_lost": "The figures are right, but a note was erased. Update `pupils` alone, and delete nothing.",
        "null_missed": NULL_MISSED,
        "null_as_new": "A row that was there already, with no `pupils`, was counted as inserted. To see whether a row "
        "has a partner, test a column of the key, which is never `NULL`.",
        "nulls_differ": "A row whose `pupils` was missing, and still is, was counted as updated. In pandas, `!=` is "
        "true of two missing values.",
        "bad_counted_twice": "The quarantined rows were counted as duplicates too. Each row has only one fate.",
        "zeros_left_out": "A count of zero is missing from your dictionary. It should always have all five.",
        "staging_left": "Your staging table was still there from the run before. Make it `TEMP`, with "
        "`ON COMMIT DROP`.",
        "counted_too_late": "Every row was counted as unchanged, as happens after the upsert has run. Count first.",
        "quarantine_grows": "`quarantine` still holds an earlier run's rows. Empty it on every run, even one that has "
        "no bad rows.",
    },
)
@in_scratch_database
def load_enrolments(trial: Trial, answer: Any) -> None:
    a, b, c, d = school_ids(trial, 4)
    same, was, last, first, found, *fresh = sorted(trial.random.sample(range(50, 900), 9))
    kept: list[Row] = [(a, 2024, same, "Flooded"), (d, 2025, same, None), (d, 2024, None, None)]
    new: list[Row] = [(d, 2026, 0), (c, 2024, None), *[(b, 2026 + later, pupils) for later, pupils in enumerate(fresh)]]
    bad: list[Row] = [(a, 2025, -last), (d, 2025, -1), (d, 2025, -1), (c, 2020, -3), (c, 2021, -2)]
    given: list[Row] = [(a, 2025, first), (a, 2024, same), (d, 2024, None), (b, 2025, found), (c, 2025, None), *new]
    given += [(a, 2025, last), *bad]

    def table(of_a: int = last, of_b: int | None = found, of_c: int | None = None, added: list[Row] = new) -> list[Row]:
        updated = [(a, 2025, of_a, "Visited"), (b, 2025, of_b, None), (c, 2025, of_c, None)]
        return [*kept, *updated, *[(*row, None) for row in added]]

    def counts(*numbers: int) -> dict[str, int]:
        return dict(zip(COUNTS, numbers, strict=True))

    def run(rows: list[Row], causes: dict[str, str], quarantined: list[Row], **wrong_tables: list[Row]) -> Any:
        earlier = rows_of(trial, "TABLE quarantine")
        got = call_load(trial, answer, pd.DataFrame(rows, columns=FIGURES), if_raises=LOAD_ERRORS | causes)
        expect_loaded(trial, "enrolments", table(), "*", **wrong_tables)
        expect_loaded(trial, "quarantine", quarantined, quarantine_grows=earlier + quarantined)
        return got

    def expect_counts(got: Any, expected: dict[str, int], **wrong: dict[str, int]) -> None:
        wrong["zeros_left_out"] = {fate: count for fate, count in expected.items() if count}
        trial.expect(got, expected, "The tables are right, but the counts are not.", mistakes=wrong)

    create_enrolments(trial, table(was, None, was, []))
    trial.situation += f"\nThe frame's rows were {given}."
    create(trial, "quarantine", "school_id text, year integer, pupils integer")
    watch(trial, "enrolments", "quarantine")
    got = run(
        given,
        {'relation "schools"': "wrong_table", "a second time": "key_twice", "no unique or exclusion": "half_a_key"},
        bad,
        first_wins=table(of_a=first),
        bad_row_wins=table(of_a=was),
        zero_is_bad=table(added=new[1:]),
        missing_lost=table(of_c=was, added=[new[0], *new[2:]]),
        null_missed=table(of_b=None, of_c=was),
        not_updated=table(was, None, was),
        note_lost=[(*row[:3], None) for row in table()],
    )
    expect_counts(
        got,
        counts(6, 3, 2, 1, 5),
        null_missed=counts(6, 1, 4, 1, 5),
        null_as_new=counts(8, 2, 1, 1, 5),
        nulls_differ=counts(6, 4, 1, 1, 5),
        bad_counted_twice=counts(6, 3, 2, 6, 5),
        counted_too_late=counts(0, 0, 11, 1, 5),
    )

    # The first run worked, so these errors can only come from what it left behind.
    left = dict.fromkeys(["DuplicateTable", "' already exists", "a second time"], "staging_left")
    trial.situation = "The same frame had been loaded once already."
    expect_counts(run(given, left, bad), counts(0, 0, 11, 1, 5))
    trial.situation = "This frame has no bad rows, and the run before it had some."
    expect_counts(run([given[1]] * 3, left, []), counts(0, 0, 1, 2, 0))
    trial.situation = "This frame has only a bad row."
    expect_counts(run(bad[:1], left, bad[:1]), counts(0, 0, 0, 0, 1))

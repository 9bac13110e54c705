"""Checks and hints for lesson 11, From raw to report in SQL. Each answer is a string of SQL."""

import re
from typing import Annotated, Any

import pandas as pd
from psycopg2 import errors
from pydantic import Field
from sqlalchemy.exc import DBAPIError

from _support.made_up import PLACES
from etl_workbook.checks import LessonParameters, Trial, exercise

from .warehouse import WRONG_ROWS, expect_rows, make_table, run_query, run_sql, select

CODES = ["XA", "XB", "XC", "XD", "XE", "XF", "XG", "XH"]
DAYS = ["2026-04-01", "2026-04-02", "2026-04-03"]


class Parameters(LessonParameters):
    services = ["universities", "countries_v5"]

    days: Annotated[int, Field(ge=1, le=90)]


@exercise(
    hints=[
        "The `SELECT` inside `silver_countries` already keeps each country's newest row. Only its columns differ.",
        "Select `code`, and `NULLIF` of the subregion and the empty text `''`. Name that column with `AS`.",
    ],
    mistakes={
        "empty_kept": "An empty subregion is still an empty text. `NULLIF(subregion, '')` turns it into null.",
        "every_load": "A country that is in several loads has several rows. Keep one, with `DISTINCT ON (code)`.",
        "oldest_wins": "You kept one row for each country, but not the newest. `DISTINCT ON` keeps the first in the "
        "`ORDER BY`, so order by `code` and then `load_number DESC`.",
        "last_load_only": "Countries that are not in the very last load have gone. Each country has its own newest "
        "load, and `DISTINCT ON (code)` finds it.",
        "double_quotes": "In SQL, double quotes are for names. An empty text is two single quotes: `''`.",
        "creates_table": "Give the `SELECT` alone, with no `CREATE` in front of it. The check reads its rows.",
    },
)
def subregions(trial: Trial, answer: Any) -> None:
    moved, once, empty = trial.random.sample(CODES, 3)
    old, new, middle, other = (f"{place} Coast" for place in trial.random.sample(PLACES, 4))
    loads = [(moved, old, 1), (once, other, 1), (empty, "", 1), (moved, new, 3), (moved, middle, 2)]
    make_table(trial, "bronze.countries", [(code, f"{code}land", "North", sub, "900", n) for code, sub, n in loads])
    causes: dict[type, str] = {errors.SyntaxError: "double_quotes"} if '""' in str(answer) else {}
    if "CREATE" in str(answer).upper():
        causes[errors.InvalidSchemaName] = "creates_table"
    got = select(trial, answer, ["code", "subregion"], causes)
    rest = [(once, other), (empty, None)]
    if got["code"].duplicated().any():
        trial.mistake("every_load", f"Came back:\n{got.to_string(index=False)}")
    wrong: dict[str, list[Any]] = {
        "empty_kept": [(moved, new), (once, other), (empty, "")],
        "oldest_wins": [(moved, old), *rest],
        "last_load_only": [(moved, new)],
    }
    expect_rows(trial, got, [(moved, new), *rest], wrong)


@exercise(
    hints=[
        "The lesson tested the grain of `bronze.universities` in this way. Which columns make a group now?",
        "Select the two columns and `count(*) AS copies`, group by both columns, and keep the groups `HAVING` more "
        "than one row.",
    ],
    mistakes={
        "no_having": "Pairs that occur only once are in your result too. Keep the others, with `HAVING count(*) > 1`.",
        "grouping_refused": "Every column that you select must be in the `GROUP BY`, apart from the count. And a "
        "condition on the count goes in `HAVING`, after the `GROUP BY`, and not in `WHERE`.",
        "pairs_only": "A name that occurs three times is missing. Ask for more than one row, not for exactly two.",
        "limit_kept": "Only three of the pairs came back. The lesson's `LIMIT` was there to keep its output short: "
        "leave it out.",
        "name_in_having": "`HAVING` is applied before the columns get their names, so it does not know `copies`. "
        "Write `count(*)` there again.",
    },
)
def namesakes(trial: Trial, answer: Any) -> None:
    twice, thrice, single, other = (f"{place} College" for place in trial.random.sample(PLACES, 4))
    home, abroad = trial.random.sample(CODES, 2)
    repeated = [(thrice, abroad, 3), (twice, home, 2), (other, home, 2), (other, abroad, 2)]
    groups = [*repeated, (twice, abroad, 1), (single, home, 1)]
    pairs = [(name, code) for name, code, copies in groups for _ in range(copies)]
    make_table(trial, "silver.universities", [(f"u{n}.edu", *pair) for n, pair in enumerate(pairs)])
    causes: dict[type, str] = {errors.GroupingError: "grouping_refused"}
    if re.search(r"HAVING\s+copies", str(answer), re.IGNORECASE):
        causes[errors.UndefinedColumn] = "name_in_having"
    got = select(trial, answer, ["name", "country_code", "copies"], causes)
    if len(got) == 3 and re.search(r"LIMIT\s+3", answer, re.IGNORECASE):
        trial.mistake("limit_kept")
    expect_rows(trial, got, repeated, {"no_having": groups, "pairs_only": repeated[1:]})


@exercise(
    hints=[
        "Use the `CREATE TABLE` in `facts` as a pattern. Which pair of columns is the grain this time?",
        "You need `REFERENCES`, a `CHECK`, and a `PRIMARY KEY` of two columns. The key's columns cannot be null, but "
        "`downloads` needs a `NOT NULL` of its own.",
    ],
    mistakes={
        "key_too_narrow": "A good row was refused as a repeat. A country has many days, and a day has many "
        "countries, so the key is the two together: `PRIMARY KEY (country_code, day)`.",
        "zero_refused": "A day with no downloads was refused. The rule is 0 or more: `>=`, not `>`.",
        "grain_not_kept": "One country got two rows for one day. Make those two columns, and no others, the "
        "`PRIMARY KEY`.",
        "no_foreign_key": "A country that is not in the dimension was accepted. Use `REFERENCES`.",
        "negative_allowed": "A negative number of downloads was accepted. Add a `CHECK`.",
        "null_allowed": "A null was accepted. Both `CHECK` and `REFERENCES` let a null through, so a column outside "
        "the primary key needs `NOT NULL` as well.",
    },
)
def downloads(trial: Trial, answer: Any) -> None:
    first, second, stranger = trial.random.sample(CODES, 3)
    make_table(trial, "gold.dim_country", [(code, f"{code}land", "North", 900) for code in (first, second)])
    run_sql(trial, answer)
    columns = trial.sql("""
        SELECT column_name AS name, data_type AS type FROM information_schema.columns
        WHERE table_schema = 'gold' AND table_name = 'fact_download'
    """)
    if columns.empty:
        trial.fail("Your SQL ran, but there is no table `gold.fact_download`. Check its name, schema included.")
    wanted = pd.DataFrame({"name": ["country_code", "day", "downloads"], "type": ["text", "date", "integer"]})
    trial.expect(columns, wanted, "The table's columns or their types are not the ones asked for.", ordered=False)

    for row in [(first, "2026-03-01", 12), (first, "2026-03-02", 12), (second, "2026-03-01", 0)]:
        if error := refusal(trial, row):
            details = str(error).rstrip()
            if isinstance(error, errors.UniqueViolation):
                trial.mistake("key_too_narrow", details)
            if isinstance(error, errors.CheckViolation) and row[2] == 0:
                trial.mistake("zero_refused", details)
            trial.fail("Your table refused a good row.", details)
    bad_rows = {
        (first, "2026-03-01", 7): "grain_not_kept",
        (stranger, "2026-03-01", 7): "no_foreign_key",
        (first, "2026-03-03", -1): "negative_allowed",
        (first, "2026-03-03", None): "null_allowed",
        (first, None, 7): "null_allowed",
        (None, "2026-03-03", 7): "null_allowed",
    }
    for bad_row, mistake in bad_rows.items():
        if not refusal(trial, bad_row):
            trial.mistake(mistake)


def refusal(trial: Trial, row: tuple[Any, Any, Any]) -> BaseException | None:
    """Try to insert a row, and give PostgreSQL's error if there is one."""
    statement = "INSERT INTO gold.fact_download (country_code, day, downloads) VALUES (:code, :day, :downloads)"
    try:
        trial.sql(statement, code=row[0], day=row[1], downloads=row[2])
    except DBAPIError as error:
        trial.situation += f"\nRefused:  {row}"
        return error.orig
    trial.situation += f"\nAccepted: {row}"
    return None


@exercise(
    hints=[
        "The lesson's first test compares two layers with `EXCEPT`. Which column does it leave out?",
        "`a EXCEPT b` finds the rows that `b` lacks, but not those that only `b` has. You need both directions.",
        "Write silver `EXCEPT` gold, and gold `EXCEPT` silver, each with the three columns. Put each in brackets, with "
        "`UNION ALL` between them.",
    ],
    mistakes={
        "false_alarm": "Your test gave rows for a sound build, so it would stop every run. Select the offending rows "
        "themselves: even a count of 0 is a row.",
        "numbers_ignored": "A number of students changed, and your test found nothing. Compare `students` too.",
        "totals_only": "Two numbers changed places, and your test found nothing. Errors can cancel out in a total, so "
        "compare the rows, with all three columns.",
        "one_way": "One table has a row that the other lacks, and your test found nothing. Look in both directions. "
        "With `EXCEPT`, that takes two queries, each in its own brackets.",
        "null_compared": "One table has a row that the other lacks, and your test found nothing. A `FULL JOIN` gives "
        "that row a null partner, and `<>` is never true of a null. Compare with `IS DISTINCT FROM`.",
    },
)
def same_signups(trial: Trial, answer: Any) -> None:
    one, other = (f"{place.lower()}.edu" for place in trial.random.sample(PLACES, 2))
    few, some, many = sorted(trial.random.sample(range(1, 30), 3))
    sound = [(one, DAYS[0], few), (one, DAYS[1], many), (other, DAYS[0], some), (other, DAYS[1], 0)]
    make_table(trial, "silver.signups", sound)
    silver, given = trial.situation, trial.given

    def offenders(rows: list[tuple[str, str, int]]) -> pd.DataFrame:
        trial.sql("DROP TABLE IF EXISTS gold.fact_signup")
        trial.situation, trial.given = silver, given
        make_table(trial, "gold.fact_signup", [(domain, "XA", day, students) for domain, day, students in rows])
        return run_query(trial, answer)

    if not (found := offenders(sound)).empty:
        trial.mistake("false_alarm", f"Came back:\n{found.to_string(index=False)}")
    compares_nulls = re.search(r"\bFULL\b.*(<>|!=)", answer, re.IGNORECASE | re.DOTALL)
    row_missed = "null_compared" if compares_nulls else "one_way"
    broken_builds = [
        ("numbers_ignored", [(one, DAYS[0], few - 1), *sound[1:]]),
        ("numbers_ignored", [(one, DAYS[0], few + 1), *sound[1:]]),
        ("totals_only", [(one, DAYS[0], many), (one, DAYS[1], few), *sound[2:]]),
        ("totals_only", [(one, DAYS[0], some), sound[1], (other, DAYS[0], few), sound[3]]),
        (row_missed, sound[:-1]),
        (row_missed, [*sound, (other, DAYS[2], some)]),
    ]
    for mistake, rows in broken_builds:
        if offenders(rows).empty:
            trial.mistake(mistake)


@exercise(
    hints=[
        "The two tables have different grains. What must one row of each stand for, before it is safe to join them?",
        "Add up each table by country, in a step of its own: `WITH spent AS (...), gained AS (...)`. Then `LEFT JOIN` "
        "the students to the spending.",
        "`students` needs `coalesce`. For `per_student`, multiply the pounds by `1.0`, divide by `NULLIF` of the "
        "students and 0, and round.",
    ],
    mistakes={
        "fan_out": "A total is too large: fan-out. The join repeated each row for every partner that it has in the "
        "other table. Add up each table by country first, in a `WITH`, and join afterwards.",
        "equal_days_once": "Two days cost the same, and that amount was counted once. `DISTINCT` is no cure for "
        "fan-out: add up each table by country before the join.",
        "days_lost": "Sign-ups on a day with no advert were left out. Add up by country alone, and join on that.",
        "countries_lost": "A country with adverts and no sign-ups is missing. Start from the spending, and use a "
        "`LEFT JOIN`.",
        "null_for_none": "A country with no sign-ups should show 0 `students`. Use `coalesce(..., 0)`.",
        "divides_by_zero": "A country's students add up to 0, and you divided by that. `NULLIF(..., 0)` turns it into "
        "null, and dividing by null gives null.",
        "remainder_dropped": "`per_student` has lost its pence. PostgreSQL drops the remainder when it divides whole "
        "numbers, so multiply by `1.0` first.",
        "float_rounded": "PostgreSQL cannot round a `float` to a number of places. Leave out that conversion, and "
        "multiply the pounds by `1.0`.",
    },
)
def cost(trial: Trial, answer: Any) -> None:
    busy, zero, silent, free = trial.random.sample(CODES, 4)
    daily, late = trial.random.choice([40, 50, 70]), trial.random.choice([5, 7, 11])
    adverts = [(busy, DAYS[0], daily), (busy, DAYS[1], daily), (zero, DAYS[0], 30), (silent, DAYS[0], 20)]
    make_table(trial, "gold.fact_advert", adverts)
    signups = [(busy, 0, 3), (busy, 0, 3), (busy, 1, 6), (busy, 2, late), (zero, 0, 0), (free, 0, 9)]
    facts = [(f"u{n}.edu", code, DAYS[day], students) for n, (code, day, students) in enumerate(signups)]
    make_table(trial, "gold.fact_signup", facts)
    columns = ["country_code", "pounds", "students", "per_student"]
    causes: dict[type, str] = {errors.DivisionByZero: "divides_by_zero"}
    if re.search(r"(::|\bAS\s)\s*(float|real|double)", str(answer), re.IGNORECASE):
        causes[errors.UndefinedFunction] = "float_rounded"
    got = select(trial, answer, columns, causes)
    spent, gained = 2 * daily, 12 + late
    expected = [(busy, spent, gained, round(spent / gained, 2)), (zero, 30, 0, None), (silent, 20, 0, None)]
    rows = {code: numbers for code, *numbers in got.itertuples(index=False)}
    pounds, students, rate = rows.get(busy, [None] * 3)
    symptoms = {
        "fan_out": pounds in (3 * daily, 4 * spent) or students == 2 * gained,
        "equal_days_once": pounds == daily,
        "days_lost": students == gained - late,
        "countries_lost": busy in rows and silent not in rows,
        "null_for_none": silent in rows and rows[silent][1] is None,
        "remainder_dropped": rate == spent // gained,
    }
    one_row_each = not got["country_code"].duplicated().any()
    trial.examine(
        got, pd.DataFrame(expected, columns=columns, dtype=object), WRONG_ROWS, symptoms if one_row_each else {}
    )

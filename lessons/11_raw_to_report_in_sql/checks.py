"""Checks and hints for lesson 11, From raw to report in SQL. Each answer is a string of SQL."""

import re
from typing import Annotated, Any

import pandas as pd
from psycopg2 import errors
from pydantic import Field
from sqlalchemy.exc import DBAPIError

from _support.made_up import PLACES
from _support.tables import fill
from etl_workbook.checks import LessonParameters, Trial, difference, exercise

from .warehouse import expect_rows, make_table, run_query, run_sql, select, show_table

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
        "empty_kept": "An empty subregion is still an empty text. `NULLIF` can turn it into null.",
        "every_load": "A country that is in several loads has several rows. `DISTINCT ON` can keep one for each "
        "`code`.",
        "oldest_wins": "You kept one row for each country, but not always the newest. `DISTINCT ON` keeps the first "
        "in the `ORDER BY`, so the newest load must come first there.",
        "last_load_only": "Countries that are not in the very last load have gone. Each country has its own newest "
        "load.",
        "double_quotes": "In SQL, double quotes are for names. An empty text is two single quotes: `''`.",
        "creates_table": "Give the `SELECT` alone, with no `CREATE` in front of it. The check reads its rows.",
        "empty_dropped": "Rows with an empty subregion were left out. Keep them, with a null in that column.",
        "order_differs": "With `DISTINCT ON`, the `ORDER BY` must begin with the same column.",
    },
)
def subregions(trial: Trial, answer: Any) -> None:
    moved, back, once, twin, empty, emptied = trial.random.sample(CODES, 6)
    first, second, third, other = sorted(f"{place} Coast" for place in trial.random.sample(PLACES, 4))
    newest = [
        (moved, second, 10),
        (back, first, 2),
        (once, other, 1),
        (twin, other, 1),
        (empty, "", 1),
        (emptied, "", 2),
    ]
    oldest = [(moved, first, 1), (back, third, 1), (emptied, other, 1)]
    loads = [*oldest, *newest, (moved, third, 9)]
    rows = [(code, f"{code}land {n}", "North", subregion, "900", n) for code, subregion, n in loads]
    make_table(trial, "bronze.countries", rows)
    causes: dict[Any, str] = {"zero-length delimited": "double_quotes", "must match initial ORDER": "order_differs"}
    if "CREATE" in str(answer).upper():
        causes[errors.InvalidSchemaName] = "creates_table"
    got = select(trial, answer, ["code", "subregion"], causes)

    def pairs(chosen: list[tuple[str, str, int]]) -> list[tuple[str, str | None]]:
        return [(code, subregion or None) for code, subregion, _ in chosen]

    expected, found = pairs(newest), list(got.itertuples(index=False, name=None))
    wrong: dict[str, list[Any]] = {
        "empty_kept": [(code, subregion) for code, subregion, _ in newest],
        "every_load": pairs(loads),
        "last_load_only": expected[:1],
        "empty_dropped": [*expected[:4], (emptied, other)],
    }
    if set(found) <= set(pairs(loads)) and sorted(got["code"]) == sorted(code for code, _ in expected):
        wrong["oldest_wins"] = found
    expect_rows(trial, got, expected, wrong)


@exercise(
    hints=[
        "The lesson tested the grain of `bronze.universities` in this way. Which columns make a group now?",
        "Select the two columns and `count(*) AS copies`, group by both columns, and keep the groups `HAVING` more "
        "than one row.",
    ],
    mistakes={
        "no_having": "Pairs that occur only once are in your result too. Keep only the groups with more than one "
        "row, with `HAVING`.",
        "grouping_refused": "Every column that you select must be in the `GROUP BY`, apart from the count.",
        "pairs_only": "A name that occurs three times is missing. Ask for more than one row, not for exactly two.",
        "limit_kept": "Only three of the pairs came back. The lesson's `LIMIT` was there to keep its output short: "
        "leave it out.",
        "name_in_having": "`HAVING` is applied before the columns get their names, so it does not know `copies`. "
        "Write `count(*)` there again.",
        "count_in_where": "`WHERE` is applied before the groups exist. A condition on the count goes in `HAVING`, "
        "after the `GROUP BY`.",
        "twice_missed": "Pairs that occur exactly twice are missing. Twice is more than once too.",
        "domain_grouped": "No rows came back. `main_domain` differs in every row, so with it in the `GROUP BY` each "
        "group has one row.",
    },
)
def namesakes(trial: Trial, answer: Any) -> None:
    twice, thrice, single, other, common = (f"{place} College" for place in trial.random.sample(PLACES, 5))
    home, abroad = trial.random.sample(CODES, 2)
    repeated = [(thrice, abroad, 3), (common, home, 4), (twice, home, 2), (other, home, 2), (other, abroad, 2)]
    groups = [*repeated, (twice, abroad, 1), (single, home, 1)]
    pairs = [(name, code) for name, code, copies in groups for _ in range(copies)]
    make_table(trial, "silver.universities", [(f"u{n}.edu", *pair) for n, pair in enumerate(pairs)])
    causes = {"appear in the GROUP BY": "grouping_refused", "not allowed in WHERE": "count_in_where"}
    if clause := re.search(r"(HAVING|WHERE)\s+copies", str(answer), re.IGNORECASE):
        causes['"copies" does not exist'] = "name_in_having" if clause[1].upper() == "HAVING" else "count_in_where"
    got = select(trial, answer, ["name", "country_code", "copies"], causes)
    found = list(got.itertuples(index=False, name=None))
    wrong = {"no_having": groups, "pairs_only": repeated[2:], "twice_missed": repeated[:2]}
    if len(found) == 3 and set(found) < set(repeated) and re.search(r"LIMIT\s+3", answer, re.IGNORECASE):
        wrong = {"limit_kept": found}
    if re.search(r"GROUP\s+BY[\w\s,.]*main_domain", answer, re.IGNORECASE):
        wrong["domain_grouped"] = []
    expect_rows(trial, got, repeated, wrong)


@exercise(
    hints=[
        "Use the `CREATE TABLE` in `facts` as a pattern. Which pair of columns is the grain this time?",
        "You need `REFERENCES`, a `CHECK`, and a `PRIMARY KEY` of two columns. The key's columns cannot be null, but "
        "`downloads` needs a `NOT NULL` of its own.",
    ],
    mistakes={
        "key_too_narrow": "A good row was refused as a repeat. A country has many days, and a day has many "
        "countries, so neither column alone identifies a row.",
        "zero_refused": "A day with no downloads was refused. The rule is 0 or more: `>=`, not `>`.",
        "grain_not_kept": "One country got two rows for one day. The primary key should be the grain, and no more.",
        "no_foreign_key": "A country that is not in the dimension was accepted. Use `REFERENCES`.",
        "negative_allowed": "A negative number of downloads was accepted. Add a `CHECK`.",
        "null_allowed": "A null was accepted. Both `CHECK` and `REFERENCES` let a null through, so a column outside "
        "the primary key needs `NOT NULL` as well.",
        "two_keys": "A table has only one primary key. For a key of two columns, write it once, after the columns, "
        "as `facts` does.",
        "no_schema": "`dim_country` is in the schema `gold`, so its name must say so.",
    },
)
def downloads(trial: Trial, answer: Any) -> None:
    first, second, stranger = trial.random.sample(CODES, 3)
    make_table(trial, "gold.dim_country", [(code, f"{code}land", "North", 900) for code in (first, second)])
    run_sql(trial, answer, {"multiple primary keys": "two_keys", '"dim_country" does not exist': "no_schema"})
    columns = trial.sql("""
        SELECT column_name AS name, data_type AS type FROM information_schema.columns
        WHERE table_schema = 'gold' AND table_name = 'fact_download'
    """)
    if columns.empty:
        trial.fail("Your SQL ran, but there is no table `gold.fact_download`. Check its name, schema included.")
    wanted = pd.DataFrame({"name": ["country_code", "day", "downloads"], "type": ["text", "date", "integer"]})
    trial.expect(columns, wanted, "The table's columns or their types are not the ones asked for.", ordered=False)

    for row in [
        (first, "2026-03-01", 1),
        (first, "2026-03-02", 2_000_000),
        (second, "2026-03-01", 1),
        (second, "2026-03-09", 0),
    ]:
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
        (first, "2026-03-04", None): "null_allowed",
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
        "false_alarm": "Your test always gives one row, even for a correct build, so it would stop every run. Select "
        "the bad rows themselves: even a count of 0 is a row.",
        "numbers_ignored": "A number of students changed, and your test found nothing. Compare `students` too.",
        "totals_only": "Two numbers changed places, and your test found nothing. Compare single rows, on all three "
        "columns: in a total, or without one of the columns, errors can cancel out.",
        "one_way": "Your test finds a row that one table lacks, but not a row that the other lacks. Look in both "
        "directions. With `EXCEPT`, that takes two queries, each in its own brackets.",
        "null_compared": "One table has a row that the other lacks, and your test found nothing. The join gives that "
        "row a null partner, and `<>` is never true of a null. Compare with `IS DISTINCT FROM`.",
        "finds_nothing": "Your test found nothing in any of the broken builds. It should give the rows on which the "
        "tables differ.",
        "partners_only": "Your test compares only the rows that have a partner, as a plain `JOIN` does. A row that "
        "one table lacks must be found too.",
        "zero_for_missing": "One table has a row with 0 students that the other lacks, and your test found nothing. "
        "A missing row is not the same as a 0.",
        "all_columns": "The two tables have different columns, so `*` cannot compare them. Name the three that they "
        "share.",
    },
)
def same_signups(trial: Trial, answer: Any) -> None:
    one, other = (f"{place.lower()}.edu" for place in trial.random.sample(PLACES, 2))
    few, some, many = sorted(trial.random.sample(range(2, 30), 3))
    silver = [(one, DAYS[0], few), (one, DAYS[1], many), (other, DAYS[0], some), (other, DAYS[1], 0)]
    make_table(trial, "silver.signups", silver)
    make_table(trial, "gold.fact_signup", [])
    builds = {
        "correct": silver[::-1],
        "lower": [(one, DAYS[0], few - 1), *silver[1:]],
        "higher": [(one, DAYS[0], few + 1), *silver[1:]],
        "days swapped": [(one, DAYS[0], many), (one, DAYS[1], few), *silver[2:]],
        "domains swapped": [(one, DAYS[0], some), silver[1], (other, DAYS[0], few), silver[3]],
        "lost": silver[1:],
        "extra": [*silver, (other, DAYS[2], some)],
        "lost 0": silver[:-1],
        "extra 0": [*silver, (other, DAYS[2], 0)],
    }

    def offenders(build: str) -> pd.DataFrame:
        fill(trial, "gold.fact_signup", [(domain, "XA", day, students) for domain, day, students in builds[build]])
        causes = {"same number of columns": "all_columns"} if re.search(r"SELECT\s+\*", str(answer), re.I) else {}
        return run_query(trial, answer, causes)

    found = {build: len(offenders(build)) for build in builds}
    missed = {build for build in list(builds)[1:] if not found[build]}
    if not missed and not found["correct"]:
        return
    failed = next(build for build in builds if build in missed or found["correct"])
    got = offenders(failed)
    trial.situation, trial.given = "", None
    for table in ("silver.signups", "gold.fact_signup"):
        show_table(trial, table)
    if found["correct"]:
        details = f"Came back:\n{got.to_string(index=False)}"
        if set(found.values()) == {1}:
            trial.mistake("false_alarm", details)
        trial.fail("Your test gave rows for a correct build, so it would stop every run.", details)

    changed, swapped = {"lower", "higher"}, {"days swapped", "domains swapped"}
    lost, extra = {"lost", "lost 0"}, {"extra", "extra 0"}
    is_outer = re.search(r"\b(FULL|LEFT|RIGHT)\b.*(<>|!=)", answer, re.IGNORECASE | re.DOTALL)
    symptoms = {
        "finds_nothing": not any(found.values()),
        "numbers_ignored": missed >= changed | swapped,
        "totals_only": missed & swapped and not missed & changed,
        "one_way": missed in (lost, extra),
        "null_compared" if is_outer else "partners_only": missed == lost | extra,
        "zero_for_missing": missed == {"lost 0", "extra 0"},
    }
    for mistake in filter(symptoms.get, symptoms):
        trial.mistake(mistake)
    trial.fail("The two tables differ, and your test found nothing.")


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
        "equal_days_once": "Two days cost the same, and that amount was counted once. `DISTINCT` does not fix "
        "fan-out: add up each table by country before the join.",
        "days_lost": "Sign-ups on a day with no advert were left out. Add up by country alone, and join on that.",
        "countries_lost": "A country with adverts and no sign-ups is missing. Start from the spending, and use a "
        "`LEFT JOIN`.",
        "null_for_none": "A country with no sign-ups should show 0 `students`, and not null. `coalesce` can do that.",
        "divides_by_zero": "A country has 0 students, and you divided by that. `NULLIF` can turn the 0 into null, "
        "and dividing by null gives null.",
        "remainder_dropped": "`per_student` has lost its decimal places. PostgreSQL drops the remainder when it "
        "divides whole numbers, so multiply by `1.0` first.",
        "float_rounded": "PostgreSQL cannot round a `float` to a number of places. Leave out that conversion, and "
        "multiply the pounds by `1.0`.",
        "no_adverts_kept": "A country with sign-ups and no adverts is in your result. Keep only the countries of "
        "`gold.fact_advert`.",
        "places": "`per_student` is not rounded to two decimal places.",
        "upside_down": "`per_student` holds students for each pound. Divide the pounds by the students.",
        "zero_for_null": "A country with no students shows a `per_student` of 0, as if they were free. It should be "
        "null.",
    },
)
def cost(trial: Trial, answer: Any) -> None:
    busy, single, zero, silent, free = trial.random.sample(CODES, 5)
    # With these, each way of rounding the cost of a student gives another number.
    daily, late = trial.random.choice([(40, 5), (50, 5), (90, 11)])
    adverts = [(busy, 0, daily), (busy, 1, daily), (single, 0, 15), (zero, 0, 30), (silent, 0, 20)]
    make_table(trial, "gold.fact_advert", [(code, DAYS[day], pounds) for code, day, pounds in adverts])
    signups = [(busy, 0, 3), (busy, 0, 3), (busy, 1, 6), (busy, 2, late), (single, 0, 1), (zero, 0, 0), (free, 0, 9)]
    facts = [(f"u{n}.edu", code, DAYS[day], students) for n, (code, day, students) in enumerate(signups)]
    make_table(trial, "gold.fact_signup", facts)
    causes: dict[Any, str] = {errors.DivisionByZero: "divides_by_zero"}
    causes |= dict.fromkeys(["round(double precision, integer)", "round(real, integer)"], "float_rounded")
    got = select(trial, answer, ["country_code", "pounds", "students", "per_student"], causes)

    spent, gained = 2 * daily, 12 + late
    rate = spent / gained
    others = [(single, 15, 1, 15), (zero, 30, 0, None), (silent, 20, 0, None)]
    expected = [(busy, spent, gained, round(rate, 2)), *others]
    wrong: dict[str, list[Any]] = {
        "countries_lost": expected[:-1],
        "null_for_none": [*expected[:-1], (silent, 20, None, None)],
        "zero_for_null": [(*row[:3], row[3] or 0) for row in expected],
        "remainder_dropped": [(busy, spent, gained, spent // gained), *others],
        "upside_down": [(*row[:3], round(row[2] / row[1], 2)) for row in expected],
    }
    # These mistakes come in several forms, which one country's numbers tell apart from all the others.
    found = list(got.itertuples(index=False, name=None))
    numbers = [row[1:] for row in found if row[0] == busy]
    if len(numbers) == 1:
        pounds, students, per_student = numbers[0]
        repeated = [(4 * spent, 2 * gained), (3 * spent, 2 * gained), (4 * spent, gained), (spent, 2 * gained)]
        symptoms = {
            "fan_out": (pounds, students) in [*repeated, (3 * daily, 12)],
            "equal_days_once": pounds == daily and "DISTINCT" in answer.upper(),
            "days_lost": (pounds, students) == (spent, 12),
            "no_adverts_kept": free in set(got["country_code"]),
            "places": any(not difference(per_student, round(rate, places)) for places in (0, 1, 3, 4, 20)),
        }
        wrong = dict.fromkeys(filter(symptoms.get, symptoms), found) | wrong
    expect_rows(trial, got, expected, wrong)

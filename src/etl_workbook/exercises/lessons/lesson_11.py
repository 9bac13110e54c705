"""Checks and hints for lesson 11, From raw to report in SQL. Each answer is a string of SQL."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import pandas as pd
import psycopg2
from psycopg2 import errors
from pydantic import Field
from sqlalchemy.exc import DBAPIError

from etl_workbook.exercises.comparing import difference
from etl_workbook.exercises.exercise import exercise
from etl_workbook.exercises.parameters import LessonParameters
from etl_workbook.exercises.trial import Trial

PLACES = ["Avon", "Birch", "Cedar", "Dale", "Elm", "Fern", "Glen", "Holly"]
CODES = ["XA", "XB", "XC", "XD", "XE", "XF", "XG", "XH"]
TABLES = {
    "bronze.countries": "code text, name text, region text, subregion text, population text, load_number bigint",
    "silver.universities": "main_domain text, name text, country_code text, domains text[]",
    "gold.dim_country": "code text PRIMARY KEY, name text, region text, population bigint",
    "gold.dim_university": "main_domain text PRIMARY KEY, name text",
    "gold.fact_domain": "domain text, main_domain text, country_code text",
}
COUNTS_DOMAINS = (
    "You counted domains as universities. The fact table has a row for each domain, and some universities have "
    "several: use `count(DISTINCT ...)` on `main_domain`."
)


class Parameters(LessonParameters):
    services = ["universities", "countries_v5"]

    min_population: Annotated[int, Field(ge=0, le=100_000_000)]


def make_table(trial: Trial, name: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Make one of the lesson's tables with the check's own rows, and show it if the answer fails."""
    with trial.engine.begin() as connection:
        made = connection.exec_driver_sql(
            f"CREATE SCHEMA IF NOT EXISTS {name.split('.')[0]}; CREATE TABLE {name} ({TABLES[name]}); "
            f"INSERT INTO {name} VALUES {', '.join(['%s'] * len(rows))} RETURNING *",
            tuple(rows),
        )
        table = pd.DataFrame(list(map(tuple, made)), columns=list(made.keys()), dtype=object)
    trial.given = (*(trial.given or ()), table)
    trial.situation += f"The check's {name} held:\n{table.to_string(index=False)}\n"


def run_sql(trial: Trial, answer: Any, if_raises: Mapping[type, str] | None = None) -> pd.DataFrame | None:
    """Run the learner's SQL and commit. Gives the rows, if it is a query."""
    if not isinstance(answer, str) or not answer.strip():
        trial.situation = ""
        trial.fail(f'`{trial.exercise.name}` should be the SQL itself, in a string: `"""SELECT ..."""`.')
    try:
        with trial.engine.begin() as connection:
            # Straight to psycopg2, and with no parameters, so that % and : mean only what they mean in SQL.
            cursor = connection.connection.cursor()
            cursor.execute(answer)
            if cursor.description is None:
                return None
            return pd.DataFrame(list(cursor.fetchall()), columns=[one[0] for one in cursor.description], dtype=object)
    except psycopg2.Error as error:
        tables = ", ".join(name for name in TABLES if f"{name} held" in trial.situation)
        trial.situation = f"The check's tables: {tables}."
        message = (error.pgerror or str(error)).rstrip()
        if mistake := (if_raises or {}).get(type(error)):
            trial.mistake(mistake, message)
        trial.fail("PostgreSQL could not run your SQL. Its own message is below.", message)


def select(trial: Trial, answer: Any, columns: list[str], if_raises: Mapping[type, str] | None = None) -> pd.DataFrame:
    got = run_sql(trial, answer, if_raises)
    if got is None:
        trial.situation = ""
        trial.fail("Your SQL ran, but is not a query. Give the `SELECT` alone, with no `CREATE` in front of it.")
    if sorted(got.columns) != sorted(columns):
        trial.situation = ""
        details = f"Expected:  {', '.join(columns)}\nCame back: {', '.join(got.columns)}"
        trial.fail("The columns are not the ones asked for. `AS` gives a column its name.", details)
    return got[columns]


def expect_rows(trial: Trial, got: pd.DataFrame, expected: list[Any], mistakes: Mapping[str, list[Any]]) -> None:
    def table(rows: list[Any]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=got.columns, dtype=object)

    wrong = {name: table(rows) for name, rows in mistakes.items()}
    trial.expect(got, table(expected), "The query ran, but its rows are not right.", ordered=False, mistakes=wrong)


def make_star(trial: Trial, countries: list[tuple[str, str, int | None, list[int]]]) -> None:
    """Each country is its code, its region, its population, and the number of domains of each of its universities."""
    make_table(trial, "gold.dim_country", [(code, f"{code}land", *rest) for code, *rest, _ in countries])
    facts = [
        (f"{label}.{code.lower()}", f"u{number}.{code.lower()}", code)
        for code, _, _, sizes in countries
        for number, size in enumerate(sizes, start=1)
        for label in (f"u{number}", "shared", f"mail.u{number}")[:size]
    ]
    make_table(trial, "gold.fact_domain", facts)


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
    make_table(trial, "silver.universities", [(f"u{n}.edu", *pair, [f"u{n}.edu"]) for n, pair in enumerate(pairs)])
    causes: dict[type, str] = {errors.GroupingError: "grouping_refused"}
    if re.search(r"HAVING\s+copies", str(answer), re.IGNORECASE):
        causes[errors.UndefinedColumn] = "name_in_having"
    got = select(trial, answer, ["name", "country_code", "copies"], causes)
    if len(got) == 3 and re.search(r"LIMIT\s+3", answer, re.IGNORECASE):
        trial.mistake("limit_kept")
    expect_rows(trial, got, repeated, {"no_having": groups, "pairs_only": repeated[1:]})


@exercise(
    hints=[
        "Start `FROM` the table whose rows must all be kept, and join the other to it. Which kind of join keeps them?",
        "After a `LEFT JOIN`, a country with no facts has one row, with nulls in the fact table's columns. `count(*)` "
        "counts that row, but the `count` of one of those columns does not.",
        "Group by the country's code. Count `domain` for one column, and `DISTINCT main_domain` for the other.",
    ],
    mistakes={
        "countries_lost": "The country with no universities is missing. Start from `gold.dim_country`, and use a "
        "`LEFT JOIN`, which keeps rows that have no match.",
        "counts_empty_row": "A country with no domains shows 1. The `LEFT JOIN` gave it one row of nulls, and "
        "`count(*)` counted that. Count a column of the fact table instead.",
        "counts_domains": COUNTS_DOMAINS,
        "shared_once": "Two universities share a domain, and you counted it once. `domains` is the number of rows in "
        "the fact table, so that count needs no `DISTINCT`.",
        "null_for_none": "A country with no universities shows null, and should show 0. Use `coalesce(..., 0)`.",
    },
)
def coverage(trial: Trial, answer: Any) -> None:
    many, one, none = trial.random.sample(CODES, 3)
    sizes = [trial.random.randint(2, 3), 2, *[1] * trial.random.randint(0, 1)]
    make_star(trial, [(many, "North", 5000, sizes), (one, "North", 800, [1]), (none, "South", None, [])])
    got = select(trial, answer, ["code", "domains", "universities"])
    expected = [(many, sum(sizes), len(sizes)), (one, 1, 1), (none, 0, 0)]
    details = difference(got, pd.DataFrame(expected, columns=got.columns), ordered=False) or ""
    rows = {code: counts for code, *counts in got.itertuples(index=False)}
    if rows.get(many) == [sum(sizes), sum(sizes)]:
        trial.mistake("counts_domains", details)
    wrong: dict[str, list[Any]] = {
        "countries_lost": expected[:2],
        "shared_once": [(many, sum(sizes) - 1, len(sizes)), *expected[1:]],
        "counts_empty_row": [*expected[:2], (none, 1, 0)],
        "null_for_none": [*expected[:2], (none, None, None)],
    }
    expect_rows(trial, got, expected, wrong)


@exercise(
    hints=[
        "Use the `CREATE TABLE` in `facts` as a pattern. Which pair of columns is the grain this time?",
        "You need `REFERENCES`, a `CHECK`, and a `PRIMARY KEY` of two columns. The key's columns cannot be null, but "
        "`students` needs a `NOT NULL` of its own.",
    ],
    mistakes={
        "key_too_narrow": "A good row was refused as a repeat. A university has many days, and a day has many "
        "universities, so the key is the two together: `PRIMARY KEY (main_domain, day)`.",
        "zero_refused": "A day with no sign-ups was refused. The rule is 0 or more: `>=`, not `>`.",
        "grain_not_kept": "One university got two rows for one day. Make those two columns, and no others, the "
        "`PRIMARY KEY`.",
        "no_foreign_key": "A university that is not in the dimension was accepted. Use `REFERENCES`.",
        "negative_allowed": "A negative number of students was accepted. Add a `CHECK`.",
        "null_allowed": "A null was accepted. Both `CHECK` and `REFERENCES` let a null through, so a column outside "
        "the primary key needs `NOT NULL` as well.",
    },
)
def signups(trial: Trial, answer: Any) -> None:
    first, second, stranger = (f"{place.lower()}.edu" for place in trial.random.sample(PLACES, 3))
    make_table(trial, "gold.dim_university", [(first, "First College"), (second, "Second College")])
    run_sql(trial, answer)
    columns = trial.sql("""
        SELECT column_name AS name, data_type AS type FROM information_schema.columns
        WHERE table_schema = 'gold' AND table_name = 'fact_signup'
    """)
    if columns.empty:
        trial.fail("Your SQL ran, but there is no table `gold.fact_signup`. Check its name, schema included.")
    wanted = pd.DataFrame({"name": ["main_domain", "day", "students"], "type": ["text", "date", "integer"]})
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
    """Try to insert a sign-up, and give PostgreSQL's error if there is one."""
    statement = "INSERT INTO gold.fact_signup (main_domain, day, students) VALUES (:domain, :day, :students)"
    try:
        trial.sql(statement, domain=row[0], day=row[1], students=row[2])
    except DBAPIError as error:
        trial.situation += f"\nRefused:  {row}"
        return error.orig
    trial.situation += f"\nAccepted: {row}"
    return None


@exercise(
    hints=[
        "Start from the query inside `report`. After its join there is one row for each country, which is the grain at "
        "which population may be added up.",
        "Keep the `WITH` and the `LEFT JOIN`. Select the region and sums in place of the country's own numbers, and "
        "end with `GROUP BY c.region`.",
        "`per_million` is the sum of the universities, times `1000000.0`, divided by the sum of the populations. A sum "
        "of nothing but nulls is null, so the universities need `coalesce` in both places.",
    ],
    mistakes={
        "fan_out": "A region's population is too large: fan-out. Joined to the facts, a country is repeated for each "
        "of them. Count the facts by country first, in a `WITH`, and join afterwards.",
        "countries_lost": "Countries with no universities were left out, but their people belong to the region too. "
        "Start from `gold.dim_country`, and use a `LEFT JOIN`.",
        "distinct_population": "Two countries have the same population, and `sum(DISTINCT ...)` counted it once. Cure "
        "fan-out by counting the facts before the join.",
        "counts_domains": COUNTS_DOMAINS,
        "mean_of_rates": "`per_million` is the average of the countries' rates, in which a tiny country weighs as much "
        "as a huge one. Divide the region's universities by the region's population.",
        "null_for_none": "A region with people but no universities should show 0 in both `universities` and "
        "`per_million`. A sum of nothing but nulls is null: put `coalesce(..., 0)` round it.",
    },
)
def by_region(trial: Trial, answer: Any) -> None:
    mixed, bare, empty = trial.random.sample(["North", "South", "East", "West"], 3)
    codes = trial.random.sample(CODES, 5)
    twin, third = trial.random.choice([200_000, 400_000, 600_000]), trial.random.choice([700_000, 900_000])
    countries: list[tuple[str, str, int | None, list[int]]] = [
        (codes[0], mixed, twin, [2, 1, 1]),
        (codes[1], mixed, twin, [3]),
        (codes[2], mixed, third, []),
        (codes[3], bare, 50_000, []),
        (codes[4], empty, None, []),
    ]
    make_star(trial, countries)
    got = select(trial, answer, ["region", "population", "universities", "per_million"])
    people = 2 * twin + third
    expected = [(mixed, people, 4, round(4e6 / people, 1)), (bare, 50_000, 0, 0), (empty, None, 0, None)]
    details = difference(got, pd.DataFrame(expected, columns=got.columns, dtype=object), ordered=False)
    if details is None:
        return
    rows = {region: numbers for region, *numbers in got.itertuples(index=False)}
    population, universities, rate = rows.get(mixed, [None] * 3)
    symptoms = {
        "fan_out": population in [copies * twin + rest for copies in (4, 7) for rest in (0, third)],
        "countries_lost": population == 2 * twin,
        "distinct_population": population in (twin, twin + third),
        "counts_domains": universities == 7,
        "mean_of_rates": any(abs(float(rate or 0) - 4e6 / twin / parts) < 0.06 for parts in (2, 3)),
        "null_for_none": None in rows.get(bare, [])[1:],
    }
    for mistake, shown in symptoms.items():
        if shown and not got["region"].duplicated().any():
            trial.mistake(mistake, details)
    trial.fail("The query ran, but its rows are not right.", details)

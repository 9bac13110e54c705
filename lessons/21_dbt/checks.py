"""Checks and hints for lesson 21, dbt. Each answer is one file, which is tried in a small project of the check's."""

from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from _support.dbt_runs import run_dbt, try_dbt, write_project
from _support.made_up import LANDS
from _support.tables import Row, create, exists, fill
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise

SECONDS = 60  # for one dbt command, which may have to load dbt first
SOURCES = """
sources:
  - name: bronze
    schema: landed
    tables: [{name: universities}, {name: countries}, {name: signups}, {name: budgets}, {name: accounts}]
"""
COLUMNS = {
    "countries": "code text, name text, region text, population text, load_number bigint",
    "accounts": "main_domain text, plan text, seats integer, checked_at timestamp",
    "stg_countries": "code text, name text, region text, population bigint",
    "stg_signups": "main_domain text, day date, students integer, load_number bigint",
    "fact_signup": "main_domain text, country_code text, day date, students integer, load_number bigint",
}
CODES = ["XA", "XB", "XC", "XD", "XE", "XF", "XG", "XH"]
DAYS = [date(2026, 4, day) for day in range(1, 6)]
SEMICOLON = {'syntax error at or near ";"': "semicolon"}


class Parameters(PracticeOnlyParameters):
    pass


def start_project(trial: Trial, answer: Path, **tables: list[Row]) -> None:
    """Each table is a source, or stands behind a model of its name."""
    trial.sql("CREATE SCHEMA landed")
    for name, rows in tables.items():
        create(trial, f"landed.{name}", COLUMNS[name], rows)
    models = {f"models/{name}.sql": f"SELECT * FROM landed.{name}" for name in tables if "_" in name}
    write_project(trial, {"models/sources.yml": SOURCES, **models, trial.exercise.name: answer})


def describe(trial: Trial, *tables: str) -> str:
    return "".join(f"Its {name} held:\n{trial.sql(f'TABLE landed.{name}').to_string(index=False)}\n" for name in tables)


def build_model(trial: Trial, name: str, inputs: list[str]) -> dict[str, Any]:
    """Run the whole project, and give the facts on the learner's model, which must have named all of its inputs."""
    typed = {
        f'relation "{schema}{table}" does not': "typed_name" for table in inputs for schema in ("bronze.", "dev.", "")
    }
    causes = {words: mistake for words, mistake in (typed | SEMICOLON).items() if mistake in trial.exercise.mistakes}
    model = next((node for node in run_dbt(trial, "run", causes)["nodes"] if node["name"] == name), None)
    if model is None:
        trial.fail(f"dbt did not run `{name}`. It should become a table or a view.")
    if unnamed := [table for table in inputs if table not in model["parents"]]:
        trial.fail(f"dbt does not know that your model reads `{unnamed[0]}`. Name it with `ref` or `source`.")
    return model


def read(trial: Trial, name: str, columns: list[str]) -> pd.DataFrame:
    got = trial.sql(f"TABLE checking.{name}")
    if sorted(got.columns) != sorted(columns):
        details = f"Expected:  {', '.join(columns)}\nCame back: {', '.join(got.columns)}"
        trial.fail("The columns are not the ones asked for. `AS` gives a column its name.", details)
    return got[columns]


def expect_rows(trial: Trial, got: pd.DataFrame, expected: list[Any], **mistakes: list[Any]) -> None:
    def table(rows: list[Any]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=got.columns, dtype=object)

    wrong = {name: table(rows) for name, rows in mistakes.items()}
    trial.expect(got, table(expected), "dbt ran your file, but the rows are not right.", ordered=False, mistakes=wrong)


@exercise(
    file="models/stg_countries.sql",
    hints=[
        "Follow `stg_universities`: `DISTINCT ON` what identifies a country, and the newest load first.",
        "The table is `{{ source('bronze', 'countries') }}`. `::bigint` converts text, and `NULLIF` makes a null.",
    ],
    mistakes={
        "typed_name": "Your model names its table directly, so it fails when bronze moves. Use `source`.",
        "semicolon": "Remove the `;`. dbt puts your query inside a statement of its own.",
        "zero_kept": "A population of 0 is still 0. `NULLIF` can turn it into null.",
        "zero_dropped": "The row with a population of 0 was left out. Keep the row, and change only that value.",
        "last_load_only": "Only the very last load is in your result. A country that is missing from that load still "
        "needs a row, from the newest load that holds it.",
    },
    seconds=SECONDS,
)
def stg_countries(trial: Trial, answer: Path) -> None:
    thrice, twice, once, empty = trial.random.sample(CODES, 4)
    first, second, third, fourth = trial.random.sample(LANDS, 4)
    newest = [
        (thrice, first, "North", trial.random.randint(3, 9) * 10**9, 10),
        (twice, second, "South", 1, 2),
        (once, second, "South", trial.random.randint(100, 900), 1),
        (empty, third, "North", 0, 2),
    ]
    older = [(thrice, fourth, "East", 70, 1), (twice, second, "South", 50, 1), (empty, third, "North", 30, 1)]
    loads = [*older, *newest, newest[1], (thrice, fourth, "West", 80, 9)]
    start_project(trial, answer, countries=[(*row[:3], str(row[3]), row[4]) for row in loads])
    build_model(trial, "stg_countries", ["countries"])
    got = read(trial, "stg_countries", ["code", "name", "region", "population"])
    if trial.sql("SELECT 1 FROM checking.stg_countries WHERE pg_typeof(population) <> 'bigint'::regtype").size:
        trial.fail("The column `population` should have the type `bigint`.")
    trial.situation = f"The check has a project of its own. {describe(trial, 'countries')}"
    rows = [row[:4] for row in newest]
    wrong = {"zero_kept": rows, "zero_dropped": [*rows[:3], older[2][:4]], "last_load_only": rows[:1]}
    expect_rows(trial, got, [(*row[:3], row[3] or None) for row in newest], **wrong)


@exercise(
    file="models/by_region.sql",
    hints=[
        "Start with the `config` line of `fact_signup`. In a CTE, add up the students of each country.",
        "`LEFT JOIN` the countries to that CTE, so that each country is there once. Then group by region, and use "
        "`coalesce` for a region with no students.",
    ],
    mistakes={
        "typed_name": "Your model names another model's table directly, so it fails in any other schema. Use `ref`.",
        "not_a_table": "The rows are right, but the model is not materialised as a table. Set that with `config`.",
        "fan_out": "Each country's people were counted once for each of its facts. Add up the students by country "
        "first, and join afterwards.",
        "countries_dropped": "The countries with no sign-ups are missing, and so are their people. An inner join "
        "drops a row that has no partner.",
        "distinct_sum": "Two countries with the same population were counted as one. `DISTINCT` inside a sum removes "
        "equal numbers, and not repeated countries.",
    },
    seconds=SECONDS,
)
def by_region(trial: Trial, answer: Path) -> None:
    busy, twin, quiet, empty, abroad, alone = trial.random.sample(CODES, 6)
    people, few, many = trial.random.randint(100, 900), trial.random.randint(1, 9), trial.random.randint(11, 40)
    places = [(busy, "North", people), (twin, "North", people), (quiet, "North", 7), (empty, "North", None)]
    places += [(abroad, "South", 60), (alone, "West", 45)]
    signups = [(busy, few), (busy, few), (busy, many), (twin, 2 * few + many), (empty, 3), (abroad, 5), ("ZZ", 8)]
    start_project(
        trial,
        answer,
        stg_countries=[(code, f"{code}land", region, population) for code, region, population in places],
        fact_signup=[(f"u{n}.edu", code, DAYS[n % 2], students, 1) for n, (code, students) in enumerate(signups)],
    )
    model = build_model(trial, "by_region", ["stg_countries", "fact_signup"])
    got = read(trial, "by_region", ["region", "students", "population"])
    trial.situation = f"The check has a project of its own. {describe(trial, 'stg_countries', 'fact_signup')}"
    north, others = 4 * few + 2 * many + 3, [("South", 5, 60), ("West", 0, 45)]
    expect_rows(
        trial,
        got,
        [("North", north, 2 * people + 7), *others],
        fan_out=[("North", north, 4 * people + 7), *others],
        countries_dropped=[("North", north, 2 * people), others[0]],
        distinct_sum=[("North", north, people + 7), *others],
    )
    if model["materialized"] != "table":
        trial.situation = ""
        trial.mistake("not_a_table")


@exercise(
    file="models/countries.yml",
    hints=[
        "Copy the shape of `staging.yml`: two items under `models`, each with one column. You need four tests in all.",
        "A column's `data_tests` can hold both `- not_null` and `- relationships:`, one under the other. `field` is "
        "the column's name in the other model.",
    ],
    mistakes={
        "null_allowed": "Your tests let a null through. `unique` and `relationships` both ignore nulls.",
        "fails_on_good_data": "A test fails on data that keeps every rule. Many facts can have the same country, and a "
        "country can have no facts.",
    },
    seconds=SECONDS,
)
def tests_of_countries(trial: Trial, answer: Path) -> None:
    home, abroad, quiet, unknown = trial.random.sample(CODES, 4)

    def rows(codes: list[str | None], facts: list[str | None]) -> dict[str, list[Row]]:
        return {
            "stg_countries": [(code, LANDS[n], "North", 100 + n) for n, code in enumerate(codes)],
            "fact_signup": [(f"u{n}.edu", code, DAYS[0], 5, 1) for n, code in enumerate(facts)],
        }

    codes: list[str | None] = [home, abroad, quiet]
    facts: list[str | None] = [home, home, abroad]
    broken = {
        "a country has a null for its code": rows([*codes, None], facts),
        "a fact has a null for its country": rows(codes, [*facts, None]),
        "two countries have the same code": rows([*codes, quiet], facts),
        "a fact's country is not in stg_countries": rows(codes, [*facts, unknown]),
    }
    start_project(trial, answer, **rows(codes, facts))
    run = try_dbt(trial, "build")
    tests = [node for node in run["nodes"] if node["kind"] == "test"]
    if any(test["status"] == "fail" for test in tests):
        trial.mistake("fails_on_good_data", run["log"])
    if not run["success"] or not tests:
        trial.fail("dbt found no tests in your file, or could not run one. Its own message is below.", run["log"])
    # The SQL that dbt compiled, since that is much faster than a run of dbt for each kind of bad data.
    queries, missed = [test["sql"] for test in tests if test["severity"] == "error"], []
    for fault, tables in broken.items():
        for name, content in tables.items():
            fill(trial, f"landed.{name}", content)
        if not any(len(trial.run_sql(query)) for query in queries):
            missed.append(fault)
    details = "\n".join(f"No test fails when {fault}." for fault in missed)
    if missed and all("null" in fault for fault in missed):
        trial.mistake("null_allowed", details)
    if missed:
        trial.fail("Your tests pass on data that breaks a rule.", details)


def totals_of(signups: list[Row]) -> list[Row]:
    days = {row[1]: [other for other in signups if other[1] == row[1]] for row in signups}
    return [(day, sum(row[2] for row in rows), max(row[3] for row in rows)) for day, rows in days.items()]


@exercise(
    file="models/daily_totals.sql",
    hints=[
        "First write the query with no filter, and give it the `config` of an incremental model. What is its key?",
        "Do not filter the rows by `load_number`. Use it to find the **days** that have a new row, and then add up "
        "all the rows of those days.",
        "The filter is `WHERE day IN (...)`. Inside the brackets, select the days of `stg_signups` with the same "
        "watermark as in `fact_signup`.",
    ],
    mistakes={
        "part_of_a_day": "A corrected day's total now holds only its new rows. Add up all the rows of each day that "
        "has a new one.",
        "no_key": "A corrected day is in the table twice. dbt replaces an old row only if the new one has the same "
        "`unique_key`. So the model needs a key, made only of what a correction does not change.",
        "writes_everything": "The totals are right, but the second run wrote every day again, even those with "
        "no new row. A later run must choose only the days that have one.",
    },
    seconds=SECONDS,
)
def daily_totals(trial: Trial, answer: Path) -> None:
    def signup(domain: str, day: int, load: int) -> Row:
        return domain, DAYS[day], trial.random.randint(2, 40), load

    def row_versions() -> set[str]:
        """PostgreSQL notes in each row which transaction wrote it."""
        return set(trial.sql("SELECT day || ' ' || xmin AS version FROM checking.daily_totals")["version"])

    columns = ["day", "students", "load_number"]
    kept = [signup("a.edu", 0, 1), signup("a.edu", 1, 1), signup("a.edu", 2, 1), signup("b.edu", 2, 2)]
    kept += [("a.edu", DAYS[3], 6, 1), ("b.edu", DAYS[3], 6, 1)]
    before = [*kept, signup("b.edu", 0, 1)]
    new = [signup("b.edu", 0, 3), signup("b.edu", 1, 4), signup("a.edu", 4, 3), signup("b.edu", 4, 4)]
    start_project(trial, answer, stg_signups=before)
    build_model(trial, "daily_totals", ["stg_signups"])
    trial.situation = f"The check ran your model once. {describe(trial, 'stg_signups')}"
    expect_rows(trial, read(trial, "daily_totals", columns), totals_of(before))
    if trial.sql("SELECT 1 FROM pg_views WHERE viewname = 'daily_totals'").size:
        trial.fail("Your model is a view. Make it incremental, with `config`.")

    written, expected = row_versions(), totals_of(kept + new)
    fill(trial, "landed.stg_signups", kept + new)
    trial.situation = (
        f"The check ran your model, added loads 3 and 4, and ran it again. {describe(trial, 'stg_signups')}"
    )
    run_dbt(trial, "run --select daily_totals")
    untouched = [row for row in expected if row[0] in DAYS[2:4]]
    twice = totals_of(before) + [row for row in expected if row not in untouched]
    got = read(trial, "daily_totals", columns)
    expect_rows(trial, got, expected, part_of_a_day=untouched + totals_of(new), no_key=twice)
    if not (left_alone := written & row_versions()):
        trial.mistake("writes_everything")
    if len(left_alone) < len(untouched):
        trial.fail("The totals are right, but the second run wrote a day again that had no row from loads 3 and 4.")

    trial.sql("DELETE FROM checking.daily_totals")
    trial.situation = f"The check emptied daily_totals, and ran your model again. {describe(trial, 'stg_signups')}"
    run_dbt(trial, "run --select daily_totals")
    expect_rows(trial, read(trial, "daily_totals", columns), expected)


@exercise(
    file="snapshots/account_history.yml",
    hints=[
        "Copy `budget_history.yml`, and change its name, its source, its key and its list of columns.",
        "Leave `checked_at` out of `check_cols`. The setting for deleted rows goes under `config`, beside `strategy`.",
    ],
    mistakes={
        "version_every_night": "A university got a new version when only `checked_at` changed. Compare only the "
        "columns whose history matters.",
        "deletes_ignored": "A deleted account is still current. Tell dbt what to do with `hard_deletes`.",
    },
    seconds=SECONDS,
)
def account_history(trial: Trial, answer: Path) -> None:
    seats, more = sorted(trial.random.sample(range(10, 500), 2))
    same, upgraded, grown, gone = ((f"{name}.edu", "free", seats) for name in ("same", "upgraded", "grown", "gone"))
    new = [("upgraded.edu", "campus", seats), ("grown.edu", "free", more), ("new.edu", "free", seats)]
    start_project(trial, answer, accounts=[(*row, DAYS[0]) for row in (same, upgraded, grown, gone)])
    run = run_dbt(trial, "snapshot")
    if not exists(trial, "checking.account_history"):
        trial.fail("dbt made no snapshot called `account_history`, in the target's schema.", run["log"])
    trial.situation = f"The check took a snapshot. {describe(trial, 'accounts')}"
    fill(trial, "landed.accounts", [(*row, DAYS[1]) for row in (same, *new)])
    trial.situation += f"Then it took another. {describe(trial, 'accounts')}"
    run_dbt(trial, "snapshot")
    got = trial.sql("SELECT main_domain, plan, seats, dbt_valid_to IS NULL AS is_current FROM checking.account_history")
    changed = [(*upgraded, False), (*grown, False), *((*row, True) for row in (same, *new))]
    expect_rows(
        trial,
        got,
        [*changed, (*gone, False)],
        version_every_night=[*changed, (*gone, False), (*same, False)],
        deletes_ignored=[*changed, (*gone, True)],
    )

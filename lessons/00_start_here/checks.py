"""Checks and hints for lesson 00, Start here."""

from random import Random
from typing import Annotated, Any

import pandas as pd
import psycopg2.errors
import sqlalchemy
from pydantic import Field

from _support.made_up import LANDS, country
from _support.tables import run_statement
from etl_workbook.checks import Case, LessonParameters, Trial, cases, exercise, show, unused_arguments

REGIONS = ["Africa", "Americas", "Asia", "Europe"]
REAL_COUNTRIES = ["Nigeria", "Brazil", "Japan", "France", "Fiji"]  # in the notebook's data, and never in a check's
COLUMNS = ["code", "name", "region", "population"]


class Parameters(LessonParameters):
    services = ["countries"]

    top: Annotated[int, Field(ge=10, le=30)]


def made_up_rows(trial: Trial) -> pd.DataFrame:
    """Thirty countries in no order, with different populations. Three are empty, and one has a single person."""
    names = [f"{side}{land.lower()}" for side in ("Ny", "Al", "Su") for land in LANDS]
    trial.random.shuffle(names)
    populations = [*trial.random.sample(range(50, 90_000), len(names) - 4), 0, 0, 0, 1]
    rows = [(name[:3].upper(), name, REGIONS[n % 4], populations[n]) for n, name in enumerate(names)]
    return pd.DataFrame(trial.random.sample(rows, len(rows)), columns=COLUMNS)


def populations(random: Random) -> list[Case]:
    whole = random.randint(2, 200)
    table = {whole * 10**6 + 271_828: whole + 0.3, whole * 10**6 + 987_244: whole + 1.0, 1_400_050_001: 1400.1}
    table |= {1_400_049_999: 1400.0, 4_814_142: 4.8}
    return [
        Case(
            people,
            gives=millions,
            mistakes={
                "not_rounded": people / 10**6,
                "whole_millions": round(people / 10**6),
                "floor_division": people // 10**6,
                "cut_off": people // 10**5 / 10,
                "one_outside": (round(people / 10**6), 1),
                "two_places": round(people / 10**6, 2),
                "zero_missing": round(people / 10**5, 1),
                "zero_too_many": round(people / 10**7, 1),
                "thousands": round(people / 10**3, 1),
                "no_return": None,
                "text": f"{millions:.1f}",
            },
        )
        for people, millions in table.items()
    ]


in_millions = cases(
    populations,
    hints=[
        "A million is `1_000_000`: Python ignores the underscores. Divide by it with `/`.",
        "Put the division inside `round(..., 1)`, and put `return` in front.",
    ],
    mistakes={
        "not_rounded": "That is the right number of millions, but it is not rounded. Round the result of the "
        "division, and return what `round` gives.",
        "whole_millions": "That is rounded to whole millions. `round` takes a second argument: how many "
        "places to keep.",
        "floor_division": "Everything after the decimal point was dropped, as `//` and `int` do. Divide with `/`.",
        "cut_off": "The number was cut off after one decimal place, so it never goes up. Use `round`.",
        "one_outside": "Two values came back, because the `, 1` is outside the brackets of `round`. Move it inside.",
        "two_places": "That has two decimal places, and the exercise asks for one.",
        "zero_missing": "That is ten times too large. Count the zeros: a million has six.",
        "zero_too_many": "That is ten times too small. Count the zeros: a million has six.",
        "thousands": "That is the population in thousands. A million has six zeros.",
        "no_return": "Your function returned `None`. Printing a result, or only working it out, does not hand it "
        "back. Use `return`.",
        "text": "Your result is text that looks like the number. Return the number itself, from `round`.",
    },
)


@exercise(
    hints=[
        'Look at `records[0]["name"]`. It is a dictionary too. Which of its keys do you need?',
        "Follow the pattern of `to_row`, with two entries. The density is the record's population divided by its area.",
    ],
    mistakes={
        "common_name": 'That is the common name, which `to_row` used. The same dictionary also has an `"official"`.',
        "whole_name": '`record["name"]` is a whole dictionary of names. Go one step further in, with a second `[...]`.',
        "upside_down": "That is square kilometres per person. Divide the population by the area.",
        "rounded": "The density has lost its decimals. Divide with `/`, not `//`, and do not round.",
        "other_keys": 'The dictionary should have just the keys `"name"` and `"density"`, in small letters.',
        "no_such_field": "Your function asked for a key that is not there. The `KeyError` below names it. Compare "
        "its spelling and its place with the record.",
        "multiplied": "That is the population times the area. People per square kilometre is a division.",
    },
)
def to_density_row(trial: Trial, answer: Any) -> None:
    if unused_arguments(answer):
        trial.fail("Your function should work for any country that it is given.")
    sizes = [(trial.random.randint(100, 900) * 700 + 1, 7000), (trial.random.randint(80, 99) * 11 + 1, 0.44), (0, 49)]
    for name, (people, area) in zip(trial.random.sample(LANDS, 3), sizes, strict=True):
        record, density = country(name, "Europe", people, area), people / area
        expected = {"name": f"Republic of {name}", "density": density}
        got = trial.call(answer, record, if_raises={KeyError: "no_such_field"})
        if isinstance(got, dict) and set(got) != set(expected):
            trial.mistake("other_keys", f"Came back: {show(got)}")
        shortened = [expected | {"density": round(density, places)} for places in range(7)]
        wrong = {
            "common_name": expected | {"name": name},
            "whole_name": expected | {"name": record["name"]},
            "upside_down": expected | {"density": area / max(people, 1)},
            "multiplied": expected | {"density": people * area},
            "rounded": got if got in shortened else expected | {"density": people // area},
        }
        trial.expect(got, expected, mistakes=wrong)


@exercise(
    hints=[
        "Start from the query about Africa. Its `WHERE`, its `ORDER BY` and its `LIMIT` each need a change.",
        "Keep the rows `WHERE population > 0`. Without `DESC`, `ORDER BY` puts the smallest first.",
    ],
    mistakes={
        "nobody_lives_there": "Places where nobody lives came first. Leave them out with `WHERE`.",
        "largest_first": "Those are the places with the most people. `DESC` puts the largest first.",
        "not_sorted": "The rows are not sorted by population, so these are just any five. Use `ORDER BY` on it.",
        "by_name": "The rows are sorted by name. Sort them by population.",
        "no_limit": "The order is right, but the exercise asks for five rows. `LIMIT` says how many to keep.",
        "only_africa": "Those are all in Africa, as in the lesson's query. This question is about the whole world.",
        "only_empty": "Those are the places where nobody lives. `WHERE` says which rows to keep, not which to drop.",
        "one_person_lost": "A place with one person was left out. Leave out only those with nobody.",
        "not_text": "`smallest_query` should hold the SQL itself, not its result. Write it in a cell whose first "
        "line is `%%sql smallest_query`.",
        "every_column": "`SELECT *` gives every column. Name the two that you want in its place.",
        "bad_syntax": "PostgreSQL could not read your query. Look just before the `^` below, and check the order of "
        "the parts: `SELECT`, `FROM`, `WHERE`, `ORDER BY`, `LIMIT`.",
    },
)
def smallest_query(trial: Trial, answer: Any) -> None:
    if not isinstance(answer, str):
        trial.mistake("not_text")
    rows = made_up_rows(trial)
    # Stored with the largest first, and then mixed a little, so that no order comes by luck.
    rows = rows.sort_values("population", ascending=False).iloc[[3, 9, 1, 7, 0, 2, 4, 5, 6, 8, *range(10, len(rows))]]
    rows.to_sql("countries", trial.engine, index=False)
    trial.situation = "The check's table has thirty made-up countries. Nobody lives in three of them."
    got = run_statement(
        trial, answer, {psycopg2.errors.SyntaxError: "bad_syntax"}, "PostgreSQL could not run your query."
    )
    if list(got.columns) == COLUMNS:
        trial.mistake("every_column", f"Came back: {show(got)}")
    shown = rows[["name", "population"]]
    if set(got.columns) != set(shown.columns):
        trial.fail("The query should give two columns, `name` and `population`.", f"Came back: {show(got)}")
    ranked = shown.sort_values("population")
    lived_in = ranked[3:]
    # The empty places may come in any order.
    got, ranked = (one.assign(name=one["name"].where(one["population"] != 0, "(empty)")) for one in (got, ranked))
    wrong = {
        "nobody_lives_there": ranked[:5],
        "only_empty": ranked[:3],
        "largest_first": ranked[::-1][:5],
        "not_sorted": shown[:5],
        "by_name": lived_in.sort_values("name")[:5],
        "no_limit": lived_in[: max(len(got), 1)],
        "only_africa": lived_in[rows.loc[lived_in.index, "region"] == "Africa"][:5],
        "one_person_lost": lived_in[1:6],
    }
    trial.expect(got, lived_in[:5], mistakes=wrong)


@exercise(
    hints=[
        'Begin with `extract(url)`. Loop over its records, and keep `to_row(record)` if `record["region"] == region`.',
        "`pd.DataFrame(rows)` makes the table. Load it with `to_sql`, as the lesson did, but change the table's name "
        "and use the `engine` argument. Which `if_exists` is safe to run twice?",
    ],
    mistakes={
        "old_records": "Your function did not ask the server that it was given. Call `extract(url)` inside it, with "
        "its own `url`. The notebook's `records`, `countries` and `lesson.url` all belong to another server.",
        "old_table": "The table holds countries that this server did not send. Load the rows that your function "
        "made, and not the notebook's `countries` or `records`.",
        "no_rows": "The table is empty. Check that each record's region is compared with the `region` argument, with "
        "no quotes around it, and that the rows are kept.",
        "first_row_only": "Only the first country is in the table. Does the loop end early, at a `return` or `break`?",
        "head_only": "Only the first five countries are in the table. `head()` is for looking: load all the rows.",
        "other_regions": "The table holds every region except the one that was asked for. Turn your test around.",
        "last_row_only": "Only the last country is in the table, so each one replaced the one before. Collect all "
        "the rows in one list, and load it once, after the loop.",
        "other_database": "Your function never uses its `engine` argument, so nothing reached the check's database. "
        "Give that to `to_sql`, and not `lesson.engine`.",
        "not_transformed": "PostgreSQL was sent a dictionary as one value, so the records were not made flat. Pass "
        "each through `to_row`.",
        "other_table": "The rows went into a table of another name. Call it `quiz_countries`.",
        "every_region": "The table holds every country. Keep only the records whose region equals `region`.",
        "row_numbers": "The table has an extra column, `index`, of pandas' row numbers. Pass `index=False`.",
        "appends": "The rows of an earlier run are still in the table. Which `if_exists` did the lesson use "
        "to fix that?",
        "second_run_fails": "It worked once, but `to_sql` refuses a table that is already there unless you say what "
        "to do with it, with `if_exists`.",
    },
)
def load_region(trial: Trial, answer: Any) -> None:
    rows = made_up_rows(trial)
    trial.api.serve("countries", [country(*row) for row in rows[COLUMNS[1:]].to_numpy().tolist()])
    url, earlier = trial.api.url("countries"), rows[:0]
    first, second = trial.random.sample(REGIONS, 2)
    for region in (first, second, second):
        causes = {"can't adapt type 'dict'": "not_transformed"}
        causes |= {"already exists": "second_run_fails"} if len(earlier) else {}
        trial.call(answer, url, trial.engine, region, if_raises=causes)
        if not trial.requests:
            trial.mistake("old_records")
        tables = sqlalchemy.inspect(trial.engine).get_table_names()
        if not tables and "engine" in unused_arguments(answer):
            trial.mistake("other_database")
        if not tables:
            trial.fail("Your function made no table. Does it reach its `to_sql`?")
        if "quiz_countries" not in tables:
            trial.mistake("other_table", f"It made: {', '.join(tables)}")
        got, expected = trial.sql("SELECT * FROM quiz_countries"), rows[rows["region"] == region]
        if got.empty:
            trial.mistake("no_rows")
        if set(got.columns) == {"index", *COLUMNS}:
            trial.mistake("row_numbers")
        if "name" in got and got["name"].isin(REAL_COUNTRIES).any():
            trial.mistake("old_table")
        wrong = {
            "every_region": rows,
            "other_regions": rows[rows["region"] != region],
            "appends": pd.concat([earlier, expected]),
            "first_row_only": expected[:1],
            "last_row_only": expected[-1:],
            "head_only": expected[:5],
        }
        trial.expect(got, expected, "The table does not hold the expected rows.", ordered=False, mistakes=wrong)
        earlier, trial.situation = expected, f"Your function had already run, for {region}."

"""Checks and hints for lesson 00, Start here."""

from typing import Annotated, Any

import pandas as pd
import psycopg2.errors
import sqlalchemy
from pydantic import Field

from _support.made_up import LANDS, country
from _support.tables import run_statement
from etl_workbook.checks import LessonParameters, Trial, exercise, show

REGIONS = ["Africa", "Americas", "Asia", "Europe"]
COLUMNS = ["code", "name", "region", "population"]


class Parameters(LessonParameters):
    services = ["countries"]

    top: Annotated[int, Field(ge=10, le=30)]


def made_up_rows(trial: Trial) -> pd.DataFrame:
    populations = trial.random.sample(range(50, 90_000), len(LANDS))
    rows = [(name[:3].upper(), name, REGIONS[n % 4], populations[n]) for n, name in enumerate(LANDS)]
    return pd.DataFrame(rows, columns=COLUMNS)


@exercise(
    hints=[
        "A million is `1_000_000`: Python ignores the underscores. Divide by it with `/`.",
        "Put the division inside `round(..., 1)`, and put `return` in front.",
    ],
    mistakes={
        "not_rounded": "That is the right number of millions, but it is not rounded. Put it inside `round(..., 1)`.",
        "whole_millions": "The decimal place was lost. Divide with `/`, not `//`, and tell `round` to keep one place.",
        "prints": "Your function printed its result, which shows it to you but does not hand it back. Use `return`.",
        "text": "Your result is text that looks like the number. Return the number itself, from `round`.",
    },
)
def in_millions(trial: Trial, answer: Any) -> None:
    whole = trial.random.randint(2, 200)
    for population, expected in ((whole * 1_000_000 + 271_828, whole + 0.3), (814_142, 0.8)):
        got = trial.call(answer, population)
        if got is None and trial.attempt(answer, population).printed:
            trial.mistake("prints")
        wrong = {"not_rounded": population / 1_000_000, "whole_millions": whole, "text": f"{expected:.1f}"}
        trial.expect(got, expected, mistakes=wrong)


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
        "no_such_field": "Your function asked for a key that is not there. Compare it with the record below: "
        '`"official"` is inside `"name"`.',
    },
)
def to_density_row(trial: Trial, answer: Any) -> None:
    for name in trial.random.sample(LANDS, 2):
        density, area = trial.random.randint(5, 400) + 0.125, trial.random.randint(10, 900) * 8.0
        record = country(name, "Europe", int(density * area), area)
        expected = {"name": f"Republic of {name}", "density": density}
        wrong = {
            "common_name": expected | {"name": name},
            "whole_name": expected | {"name": record["name"]},
            "upside_down": expected | {"density": 1 / density},
        }
        got = trial.call(answer, record, if_raises={KeyError: "no_such_field"})
        if isinstance(got, dict) and set(got) != set(expected):
            trial.mistake("other_keys", f"Came back: {show(got)}")
        if isinstance(got, dict) and got in [expected | {"density": round(density, places)} for places in range(3)]:
            trial.mistake("rounded", f"Expected:  {show(expected)}\nCame back: {show(got)}")
        trial.expect(got, expected, mistakes=wrong)


@exercise(
    hints=[
        "Start from the query about Africa. Its `WHERE`, its `ORDER BY` and its `LIMIT` each need a change.",
        "Keep the rows `WHERE population > 0`. Without `DESC`, `ORDER BY` puts the smallest first.",
    ],
    mistakes={
        "nobody_lives_there": "Places where nobody lives came first. Leave out a population of 0, with `WHERE`.",
        "largest_first": "Those are the most populous. `DESC` puts the largest first, so leave it out.",
        "not_text": "`smallest_query` should be the SQL itself, in quotes. The check will call `pd.read_sql` for you.",
        "every_column": "`SELECT *` gives every column. Name the two that you want in its place.",
        "bad_syntax": "PostgreSQL could not read your query. Look just before the `^` below, and check the order of "
        "the parts: `SELECT`, `FROM`, `WHERE`, `ORDER BY`, `LIMIT`.",
    },
)
def smallest_query(trial: Trial, answer: Any) -> None:
    if not isinstance(answer, str):
        trial.mistake("not_text")
    rows = made_up_rows(trial)
    populations = [0, 0, 1, *sorted(rows["population"][3:])]
    rows = rows.assign(name=trial.random.sample(LANDS, len(LANDS)), population=populations)
    rows.sample(frac=1, random_state=trial.random.randrange(1000)).to_sql("countries", trial.engine, index=False)
    trial.situation = "The check's table has ten made-up countries. Nobody lives in two of them."
    got = run_statement(
        trial, answer, {psycopg2.errors.SyntaxError: "bad_syntax"}, "PostgreSQL could not run your query."
    )
    if list(got.columns) == COLUMNS:
        trial.mistake("every_column", f"Came back: {show(got)}")
    ranked = rows[["name", "population"]]
    if 0 in list(got.get("population", [])):
        trial.mistake("nobody_lives_there", f"Came back: {show(got)}")
    trial.expect(got, ranked[2:7], mistakes={"largest_first": ranked[::-1][:5]})


@exercise(
    hints=[
        'Begin with `extract(url)`. Loop over its records, and keep `to_row(record)` if `record["region"] == region`.',
        "`pd.DataFrame(rows)` makes the table. Load it with `to_sql`, as the lesson did, but change the table's name "
        "and use the `engine` argument. Which `if_exists` is safe to run twice?",
    ],
    mistakes={
        "old_records": "Your function did not ask the server that it was given. Call `extract(url)` inside it, with "
        "its own `url`. The notebook's `records`, `countries` and `lesson.url` all belong to another server.",
        "no_rows": "The table is empty, so no record passed your test. Compare each record's region with the "
        "`region` argument, with no quotes round it.",
        "last_row_only": "Only the last country is in the table. A `to_sql` inside the loop replaces the table each "
        "time round: collect the rows first, and load once.",
        "other_database": "No table appeared in the database that your function was given. Call `to_sql` with the "
        "`engine` argument, not `lesson.engine`.",
        "other_table": "The rows went into a table of another name. Call it `quiz_countries`.",
        "every_region": "The table holds every country. Keep only the records whose region equals `region`.",
        "row_numbers": "The table has an extra column, `index`, of pandas' row numbers. Pass `index=False`.",
        "appends": 'The rows of an earlier run are still in the table. Use `if_exists="replace"`.',
        "second_run_fails": "It worked once, but `to_sql` refuses a table that is already there unless you say what "
        'to do with it. Pass `if_exists="replace"`.',
    },
)
def load_region(trial: Trial, answer: Any) -> None:
    rows = made_up_rows(trial)
    trial.api.serve("countries", [country(*row) for row in rows[COLUMNS[1:]].to_numpy().tolist()])
    url, earlier = trial.api.url("countries"), rows[:0]
    for region in trial.random.sample(REGIONS, 2):
        trial.call(
            answer, url, trial.engine, region, if_raises={ValueError: "second_run_fails"} if len(earlier) else {}
        )
        if not trial.requests:
            trial.mistake("old_records")
        tables = sqlalchemy.inspect(trial.engine).get_table_names()
        if "quiz_countries" not in tables:
            trial.mistake("other_table" if tables else "other_database")
        got, expected = trial.sql("SELECT * FROM quiz_countries"), rows[rows["region"] == region]
        if got.empty:
            trial.mistake("no_rows")
        if "index" in got:
            trial.mistake("row_numbers")
        wrong = {"every_region": rows, "appends": pd.concat([earlier, expected]), "last_row_only": expected[-1:]}
        trial.expect(got, expected, "The table does not hold the expected rows.", ordered=False, mistakes=wrong)
        earlier, trial.situation = expected, f"Your function had already run once, for {region}."

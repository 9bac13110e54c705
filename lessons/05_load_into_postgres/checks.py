"""Checks and hints for lesson 05, Load into PostgreSQL."""

import difflib
import os
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Self
from unittest import mock

import pandas as pd
import sqlalchemy
from pydantic import StringConstraints, model_validator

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
from _support.made_up import COUNTRIES, PLACES, university
from _support.tables import create, exists, fill, require_sql, rows_of, run_statement
from etl_workbook.checks import LessonParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi

TYPE_ADVICE = {
    "university_name": "A name can be of any length: use `text`.",
    "postcode": "Postcodes differ in length, and are kept just as they are written: use `text`.",
    "students": "`students` is a whole number, and can pass 100,000: use `integer`.",
    "fee": "`fee` is an exact amount, whatever the server's currency: use `numeric`.",
    "deadline": "`deadline` is a day, with no time of day: use `date`.",
    "languages": "`languages` is a list: use an array, `text[]`.",
}


class Parameters(LessonParameters):
    services = ["universities"]

    country: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

    @model_validator(mode="after")
    def _has_universities(self) -> Self:
        if self.source == "practice":
            known = {record["country"] for record in PracticeApi().records("universities")}
            if self.country.lower() not in map(str.lower, known):
                [close] = difflib.get_close_matches(self.country.title(), known, n=1, cutoff=0)
                raise ValueError(f"the practice API has no `country` called {self.country!r}. Try {close!r}")
        return self


@exercise(
    hints=[
        'Start from the `URL.create` cell above. An f-string can build the name of a variable: `f"{prefix}_USER"`.',
        'Four of the settings are `os.environ[...]`. The port is `int(os.environ.get(f"{prefix}_PORT", 5432))`.',
    ],
    mistakes={
        "prefix_ignored": "Your URL is for the database in the `POSTGRES_` variables, whatever the prefix. Build each "
        'name from the argument, as in `f"{prefix}_USER"`.',
        "glued_url": "The password's special characters were read as parts of the URL. Do not glue the URL together: "
        "hand the parts to `URL.create`.",
        "no_underscore": "The variable's name lacks its underscore. The prefix has none, so add it, as in "
        '`f"{prefix}_USER"`.',
        "password_masked": "`str` hides a URL's password behind `***`, so this text could not log in. Return what "
        "`URL.create` gives, as it is.",
        "port_required": "Your function failed when the port's variable was not set. Square brackets raise `KeyError` "
        "for a missing name: use `os.environ.get`, with 5432 as the default.",
    },
)
@in_scratch_database
def url_for(trial: Trial, answer: Any) -> None:
    for prefix, port in [("REPORTS", trial.random.randint(6000, 6999)), ("ARCHIVE", None)]:
        user, host, name = (place.lower() for place in trial.random.sample(PLACES, 3))
        password = f"{trial.random.randint(10, 99)}@%41 b"
        settings = {"USER": user, "HOST": f"{host}.invalid", "DB": name} | ({"PORT": str(port)} if port else {})
        variables = {f"{prefix}_{part}": value for part, value in settings.items()}
        trial.situation = f"The environment held {variables}, and a password with @, % and a space in it."
        # A KeyError's message is the missing name, in quotes.
        causes = {repr(prefix + part): "no_underscore" for part in [*settings, "PASSWORD"]}
        causes[repr(f"{prefix}_PORT")] = "port_required"
        with mock.patch.dict(os.environ, variables | {f"{prefix}_PASSWORD": password}):
            if not port:
                os.environ.pop(f"{prefix}_PORT", None)
            got = trial.call(answer, prefix, if_raises=causes)
        if not isinstance(got, sqlalchemy.URL | str):
            trial.fail("Return the URL, which is what `URL.create` gives.", f"Came back: {type(got).__name__}")
        url = sqlalchemy.make_url(got)
        if url.database == trial.engine.url.database:
            trial.mistake("prefix_ignored")
        if "@" in (url.host or ""):
            trial.mistake("glued_url")
        parts = [url.get_backend_name(), url.username, url.host, url.port, url.database]
        trial.expect(parts, ["postgresql", user, settings["HOST"], port or 5432, name])
        if url.password == "***":
            trial.mistake("password_masked")
        if url.password != password:
            trial.fail(f"The URL's password is not the one in `{prefix}_PASSWORD`. Hand it to `URL.create` as it is.")


@exercise(
    hints=[
        "One `with engine.begin()` block is one transaction. How many transactions do you want?",
        "Put the loop inside the `with` block, and execute `text(statement)` on each turn. You need no `try`.",
    ],
    mistakes={
        "not_committed": NOT_COMMITTED,
        "plain_string": "`execute` does not take a plain string. Wrap each statement in `text()`.",
        "commit_each": "The statements before the faulty one left their changes behind. Each had a transaction of "
        "its own: put the loop inside one `engine.begin()` block.",
        "error_hidden": "A statement failed, and your function returned as if all were well. Let the error be raised.",
    },
)
@in_scratch_database
def run_all(trial: Trial, answer: Any) -> None:
    places, more = trial.random.sample(range(2, 50), 2)
    trial.sql("CREATE TABLE offers (places integer)")
    statements = [f"INSERT INTO offers VALUES ({places})", f"UPDATE offers SET places = places + {more}"]
    trial.call(answer, trial.engine, statements, if_raises={sqlalchemy.exc.ObjectNotExecutableError: "plain_string"})
    expected = [(places + more,)]
    summary = "The table `offers` does not hold what the statements should have left."
    trial.expect(rows_of(trial, "TABLE offers"), expected, summary, mistakes={"not_committed": []})

    trial.situation = "The second statement is faulty."
    outcome = trial.attempt(answer, trial.engine, ["DELETE FROM offers", "INSERT INTO nowhere VALUES (1)"])
    if rows_of(trial, "TABLE offers") != expected:
        trial.mistake("commit_each")
    if not outcome.error:
        trial.mistake("error_hidden")


@exercise(
    hints=[
        "Follow the lesson's `CREATE TABLE`: a name and a type for each column, with commas between them. Each "
        "column matches one line of the table of types.",
        "A postcode is not a quantity, and money must be exact. Only `university_name` needs `NOT NULL`.",
    ],
    mistakes={
        "left_as_text": "A column that is not text was declared as text, so it would sort and compare wrongly.",
        "postcode_as_number": "As a number, the postcode `02139` becomes 2139. A code that nobody adds up is `text`.",
        "inexact_money": "`fee` must keep an amount such as 9250.10 exactly. Floating-point types round it a little, "
        "and whole numbers lose the pence: use `numeric`.",
        "no_decimals": "Your `numeric` keeps too few decimal places, so it rounded 9250.10. Write `numeric` with no "
        "brackets, or `numeric(10, 2)` for ten digits, two of them after the point.",
        "name_optional": "The table would accept a row with no `university_name`. Add `NOT NULL` to that column.",
    },
)
@in_scratch_database
def create_fees(trial: Trial, answer: Any) -> None:
    require_sql(trial, answer)
    run_statement(trial, answer)
    described = """
        SELECT column_name, data_type, is_nullable FROM information_schema.columns
        WHERE table_schema = 'raw' AND table_name = 'fees'"""
    columns = rows_of(trial, described)
    if not columns:
        trial.fail("Your statement ran, but there is no table `raw.fees`. Name the schema too.")
    words = {"text", "character varying"}
    fitting = {"university_name": words, "postcode": words, "students": {"integer", "bigint"}}
    fitting |= {"fee": {"numeric"}, "deadline": {"date"}, "languages": {"ARRAY"}}
    trial.expect([column[0] for column in columns], list(fitting), "The columns' names differ.", ordered=False)
    for name, kind, nullable in columns:
        found = f"The column {name} has the type {kind}."
        if kind not in fitting[name]:
            if kind in words:
                trial.mistake("left_as_text", found)
            if name == "postcode" and kind in ("integer", "bigint", "numeric"):
                trial.mistake("postcode_as_number", found)
            if name == "fee" and kind in ("real", "double precision", "integer", "bigint"):
                trial.mistake("inexact_money", found)
            trial.fail(TYPE_ADVICE[name], found)
        if name == "university_name" and nullable == "YES":
            trial.mistake("name_optional")
        if name != "university_name" and nullable == "NO":
            trial.fail(f"`{name}` may be missing, so it should not be `NOT NULL`.")
    insert = """
        INSERT INTO raw.fees (university_name, postcode, students, fee, deadline, languages)
        VALUES ('Avon College', '02139', 11920, 9250.10, '2027-01-15', '{English,French}')"""
    trial.situation = "The check inserted the exercise's example row."
    run_statement(trial, insert)
    if trial.sql("SELECT fee FROM raw.fees").iat[0, 0] != Decimal("9250.10"):
        trial.mistake("no_decimals")


@exercise(
    hints=[
        "Start from the lesson's `load`. There are now four steps inside the one `engine.begin()` block.",
        "Empty `raw.partners_before`, and copy `raw.partners` into it. Only then empty `raw.partners` and append.",
        "Test `frame.empty` before anything else, and give `to_sql` the `connection`, with `index=False`.",
    ],
    mistakes={
        "not_committed": NOT_COMMITTED,
        "several_transactions": SEVERAL_TRANSACTIONS,
        "table_dropped": TABLE_DROPPED,
        "old_rows_stay": "A table kept its old rows beside the new ones. Each of the two needs its own `DELETE`.",
        "copied_too_late": "`raw.partners_before` did not get the previous list. Copy the rows before you delete or "
        "replace them.",
        "frame_ignored": "Your function loads the lesson's `partners`, whatever it is given. Load `frame`.",
        "empty_accepted": "An empty frame was published. Raise `ValueError` for it, before anything is changed.",
        "no_schema": 'The new rows went into a new table, `public.partners`. Give `to_sql` `schema="raw"`.',
        "wrong_table": "Your function loads the lesson's `universities_bronze`. This exercise is about `raw.partners` "
        "and `raw.partners_before`.",
    },
)
@in_scratch_database
def publish(trial: Trial, answer: Any) -> None:
    rows = [(f"{place} College", trial.random.randint(1, 40)) for place in trial.random.sample(PLACES, 6)]
    oldest, old, new = rows[:1], rows[1:3], rows[3:]
    tables = ["raw.partners", "raw.partners_before"]
    for table, held in zip(tables, [old, oldest], strict=True):
        create(trial, table, "university_name text NOT NULL, places integer", held)
    watch(trial, *tables)
    frame = pd.DataFrame(new, columns=["university_name", "places"])

    def expect_tables(*mistakes: Mapping[str, Any]) -> None:
        for table, expected, wrong in zip(tables, [new, old], mistakes or [{}, {}], strict=True):
            summary = f"`{table}` does not hold the expected rows."
            trial.expect(rows_of(trial, f"TABLE {table}"), expected, summary, ordered=False, mistakes=wrong)

    trial.situation = f"raw.partners held {old}, and raw.partners_before held {oldest}."
    call_load(trial, answer, frame.copy(), if_raises=LOAD_ERRORS | {"universities_bronze": "wrong_table"})
    if exists(trial, "public.partners"):
        trial.mistake("no_schema")
    if {name for name, _ in rows_of(trial, "TABLE raw.partners")} == {"Avon College", "Birch University"}:
        trial.mistake("frame_ignored")
    if rows_of(trial, "TABLE raw.partners_before") in ([], new):
        trial.mistake("copied_too_late")
    expect_tables({"not_committed": old, "old_rows_stay": old + new}, {"old_rows_stay": oldest + old})
    if trial.sql("SELECT count(*) FROM pg_views WHERE schemaname = 'raw'").iat[0, 0] != len(tables):
        trial.mistake("table_dropped")

    trial.situation = "The frame was empty."
    if not isinstance(trial.attempt(answer, trial.engine, frame.head(0)).error, ValueError):
        trial.mistake("empty_accepted")
    expect_tables()

    trial.situation = "The last row has no name, so the database refuses it. Neither table should change."
    outcome = trial.attempt(answer, trial.engine, frame.assign(university_name=frame["university_name"].head(2)))
    expect_tables()
    if not outcome.error:
        trial.fail(ERROR_HIDDEN)


@exercise(
    hints=[
        "Start from the lesson's `load`. Its `DELETE` needs a `WHERE`.",
        'Write `WHERE country = :country` in the `text()`, and give `execute` a second argument, `{"country": '
        "country}`.",
    ],
    mistakes={
        "others_deleted": "The other country's rows were deleted too. Give the `DELETE` a `WHERE`.",
        "old_rows_stay": "The country's old rows are still there beside the new ones. `DELETE` them first.",
        "quoted_parameter": "A bound parameter needs no quotes, because the driver adds its own. Write "
        "`country = :country`.",
        "glued_value": "The apostrophe in the country's name ended the SQL string. Use a bound parameter, `:country`, "
        "with no quotes round it.",
        "not_committed": NOT_COMMITTED,
        "several_transactions": SEVERAL_TRANSACTIONS,
        "table_dropped": TABLE_DROPPED,
    },
)
@in_scratch_database
def load_country(trial: Trial, answer: Any) -> None:
    trial.sql("""
        CREATE TABLE raw.universities_bronze (
            university_name text NOT NULL, country text NOT NULL, alpha_two_code text, state text,
            domains text[], web_pages text[], source text, loaded_at timestamptz DEFAULT now())""")
    watch(trial, "raw.universities_bronze")
    ordinary, other = trial.random.sample(COUNTRIES, 2)
    for country in (ordinary, "Côte d'Ivoire"):
        names = [f"{place} College" for place in trial.random.sample(PLACES, 4)]
        kept, old, new = [(names[0], other)], [(names[1], country)], [(name, country) for name in names[2:]]
        fill(trial, "raw.universities_bronze", kept + old)
        frame = pd.DataFrame([university(*row) | {"source": "practice"} for row in new])
        frame = frame.rename(columns={"name": "university_name", "state-province": "state"})
        trial.situation = f"The table held {kept + old}."
        # SQLAlchemy's error quotes the statement, in which :country has become %(country)s.
        glued = {"syntax error": "glued_value"} if "'" in country else {"'%(": "quoted_parameter"}
        call_load(trial, answer, country, frame, if_raises=LOAD_ERRORS | glued)
        got = rows_of(trial, "SELECT university_name, country FROM raw.universities_bronze")
        wrong = {"others_deleted": new, "old_rows_stay": kept + old + new, "not_committed": kept + old}
        trial.expect(got, kept + new, "The table does not hold the expected rows.", ordered=False, mistakes=wrong)

"""Checks and hints for lesson 05, Load into PostgreSQL."""

import difflib
import os
from decimal import Decimal
from typing import Annotated, Any, Self

import pandas as pd
import sqlalchemy
from pydantic import StringConstraints, model_validator

from _support.loads import (
    ERROR_HIDDEN,
    LOAD_ERRORS,
    LOAD_MISTAKES,
    NOT_COMMITTED,
    PLAIN_STRING,
    call_load,
    expect_loaded,
    expect_refused,
    in_scratch_database,
    watch,
)
from _support.made_up import PLACES, university
from _support.tables import Row, create, exists, fill, require_sql, rows_of, run_statement
from etl_workbook.checks import LessonParameters, Trial, exercise, with_variables
from etl_workbook.practice_api import PracticeApi

NO_SCHEMA = (
    "Your function did not look for the table in `raw`. SQL needs `raw.` before the table's name. `to_sql` needs the "
    'name alone, and `schema="raw"`.'
)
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
        "prefix_ignored": "Your function read a variable with a fixed prefix, and not the one that it was given. Build "
        "each name from the argument `prefix`.",
        "glued_url": "The password's special characters were read as parts of the URL. Do not join the URL yourself: "
        "pass the parts to `URL.create`.",
        "no_underscore": "The variable's name lacks its underscore. The prefix has none, so you must add it.",
        "password_masked": "`str` hides a URL's password behind `***`, so this text could not log in. Return what "
        "`URL.create` gives, as it is.",
        "port_required": "Your function works when the port's variable is set, but has no default for it. Give "
        "`os.environ.get` a second argument, 5432.",
        "port_ignored": "Your URL has the port 5432, although the port's variable holds another. 5432 is the default.",
    },
)
def url_for(trial: Trial, answer: Any) -> None:
    others = dict.fromkeys(["USER", "PASSWORD", "HOST", "DB"], "other") | {"PORT": "7777"}
    for prefix, port in [("REPORTS", trial.random.randint(6000, 6999)), ("ARCHIVE", None), ("EXAMS", 5433)]:
        user, host, name = (place.lower() for place in trial.random.sample(PLACES, 3))
        password = f"{trial.random.randint(10, 99)}@%41 b"
        settings = {"USER": user, "HOST": f"{host}.invalid", "DB": name} | ({"PORT": str(port)} if port else {})
        variables = {f"{prefix}_{part}": value for part, value in settings.items()}
        trial.situation = f"The environment held {variables}, and a password with @, % and a space in it."
        variables = {
            f"{fixed}_{part}": others[part] for fixed in ("POSTGRES", "REPORTS") for part in others
        } | variables
        # A KeyError's message is the missing name, in quotes.
        causes = {repr(prefix + part): "no_underscore" for part in others}
        causes |= {} if port else dict.fromkeys([repr(f"{prefix}_PORT"), "NoneType"], "port_required")
        with with_variables(variables | {f"{prefix}_PASSWORD": password}):
            if not port:
                os.environ.pop(f"{prefix}_PORT", None)
            got = trial.call(answer, prefix, if_raises=causes)
        try:
            url = sqlalchemy.make_url(got)
        except (sqlalchemy.exc.ArgumentError, ValueError):
            trial.fail("Return the URL, which is what `URL.create` gives.", f"Came back: a {type(got).__name__}")
        if "other" in (url.username, url.password, url.host, url.database) or url.port == 7777:
            trial.mistake("prefix_ignored")
        if "@" in (url.host or ""):
            trial.mistake("glued_url")
        parts = {"kind": url.get_backend_name(), "user": url.username, "host": url.host, "database": url.database}
        expected = {"kind": "postgresql", "user": user, "host": settings["HOST"], "database": name}
        wrong = {"port_ignored": expected | {"port": 5432}} if port else {"port_required": expected | {"port": None}}
        summary = "The URL does not have the expected parts."
        trial.expect(parts | {"port": url.port}, expected | {"port": port or 5432}, summary, mistakes=wrong)
        if url.password == "***":
            trial.mistake("password_masked")
        if url.password != password:
            trial.fail(f"The URL's password is not the one in `{prefix}_PASSWORD`. Pass it to `URL.create` as it is.")


@exercise(
    hints=[
        "One `with engine.begin()` block is one transaction. How many transactions do you want?",
        "Put the loop inside the `with` block, and execute `text(statement)` on each turn. You need no `try`.",
    ],
    mistakes={
        "not_committed": NOT_COMMITTED,
        "plain_string": PLAIN_STRING,
        "first_only": "Only the first statement ran. Does a `return` or a `break` end your loop early?",
        "commit_each": "The statements before the faulty one were committed, so their changes stayed. Run them all in "
        "one transaction, which commits only after the last.",
        "error_hidden": ERROR_HIDDEN,
    },
)
@in_scratch_database
def run_all(trial: Trial, answer: Any) -> None:
    places = trial.random.randint(2, 50)
    trial.sql("CREATE TABLE offers (places integer)")
    watch(trial, "offers")
    trial.sql("SELECT setval('writes_number_seq', 1)")
    # Each statement adds a digit, so the result shows which ran, and in what order.
    steps = [f"UPDATE offers SET places = places * 10 + {digit}" for digit in (3, 1, 1, 4, 2, 5)]
    statements = [f"INSERT INTO offers VALUES ({places})", *steps]
    trial.call(answer, trial.engine, statements, if_raises={"Not an executable object": "plain_string"})
    expected = [(int(f"{places}311425"),)]
    expect_loaded(trial, "offers", expected, first_only=[(places,)])

    trial.situation = "The second statement is faulty."
    outcome = trial.attempt(answer, trial.engine, ["DELETE FROM offers", "SELECT * FROM nowhere", steps[0]])
    trial.expect(rows_of(trial, "TABLE offers"), expected, "`offers` has changed.", mistakes={"commit_each": []})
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
        "and whole numbers lose the cents: use `numeric`.",
        "no_decimals": "Your `numeric` keeps too few decimal places, so it rounded 9250.15. Write `numeric` with no "
        "brackets, or `numeric(10, 2)` for ten digits, two of them after the point.",
        "name_optional": "The table would accept a row with no `university_name`. Add `NOT NULL` to that column.",
        "too_strict": "Only `university_name` is required. This column may be missing, so it must not be `NOT NULL`.",
        "day_as_instant": "`deadline` is a day, and your type holds a time of day as well. Use `date`.",
        "no_schema": "Your statement made `fees` in the schema `public`. Put `raw.` before the table's name.",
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
        if exists(trial, "public.fees"):
            trial.mistake("no_schema")
        trial.fail("Your statement ran, but there is no table `raw.fees`.")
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
            if name == "deadline" and kind.startswith("timestamp"):
                trial.mistake("day_as_instant", found)
            trial.fail(TYPE_ADVICE[name], found)
        if name == "university_name" and nullable == "YES":
            trial.mistake("name_optional")
        if name != "university_name" and nullable == "NO":
            trial.mistake("too_strict", f"The column is {name}.")
    insert = """
        INSERT INTO raw.fees (university_name, postcode, students, fee, deadline, languages)
        VALUES ('Avon College', '02139', 119200, 9250.15, '2027-01-15', '{English,French}')"""
    trial.situation = "The check inserted a row like the exercise's example."
    run_statement(trial, insert)
    if trial.sql("SELECT fee FROM raw.fees").iat[0, 0] != Decimal("9250.15"):
        trial.mistake("no_decimals")


@exercise(
    hints=[
        "Start from the lesson's `load`. There are now four steps inside the one `engine.begin()` block.",
        "Empty `raw.partners_before`, and copy `raw.partners` into it. Only then empty `raw.partners` and append.",
        "Test `frame.empty` before anything else, and give `to_sql` the `connection`, with `index=False`.",
    ],
    mistakes={
        **LOAD_MISTAKES,
        "old_rows_stay": "A table kept its old rows beside the new ones. Empty each of the two before you fill it.",
        "copied_too_late": "`raw.partners_before` got the new list. Copy the previous one before you replace it.",
        "not_copied": "`raw.partners_before` did not get the previous list. The copy must come after that table is "
        "emptied, and before `raw.partners` is.",
        "frame_ignored": "Your function loads the lesson's `partners`, whatever it is given. Load `frame`.",
        "empty_accepted": "The frame was empty, and your function raised no error. Raise `ValueError` for it.",
        "tested_too_late": "Your function raised `ValueError`, but had already changed a table. Test the frame first.",
        "no_schema": NO_SCHEMA,
        "wrong_table": "Your function loads the lesson's `universities_bronze`. This exercise is about `raw.partners` "
        "and `raw.partners_before`.",
        "error_hidden": ERROR_HIDDEN,
    },
)
@in_scratch_database
def publish(trial: Trial, answer: Any) -> None:
    rows: list[Row] = [(f"{place} College", trial.random.randint(1, 40)) for place in trial.random.sample(PLACES, 11)]
    oldest, old, new = rows[:1], [*rows[1:3], rows[1], ("Oak College", None)], [rows[2], *rows[4:]]
    tables = ["raw.partners", "raw.partners_before"]
    for table in tables:
        create(trial, table, "university_name text NOT NULL, places integer")
    watch(trial, *tables)
    causes = LOAD_ERRORS | {'"raw.universities_bronze"': "wrong_table"}
    causes |= dict.fromkeys(['"partners" does not exist', '"partners_before" does not exist'], "no_schema")
    lessons: list[Row] = [("Avon College", 4), ("Birch University", 12)]

    for held, given in [(old, new), ([], rows[3:4]), (old, new)]:
        fill(trial, "raw.partners", held)
        fill(trial, "raw.partners_before", oldest)
        trial.situation = f"raw.partners held {held}, and raw.partners_before held {oldest}."
        frame = pd.DataFrame(given, columns=["university_name", "places"])
        call_load(trial, answer, frame.copy(), if_raises=causes)
        if (
            exists(trial, "public.partners")
            or exists(trial, 'public."raw.partners"')
            or exists(trial, 'raw."raw.partners"')
        ):
            trial.mistake("no_schema")
        expect_loaded(trial, "raw.partners", given, old_rows_stay=held + given, frame_ignored=lessons)
        wrong = {"old_rows_stay": oldest + held, "copied_too_late": given, "not_copied": []}
        expect_loaded(trial, "raw.partners_before", held, "*", **wrong)

    trial.situation = "The frame was empty."
    outcome = trial.attempt(answer, trial.engine, frame.head(0))
    if not outcome.error:
        trial.mistake("empty_accepted")
    if not isinstance(outcome.error, ValueError):
        trial.fail("Your function should raise `ValueError` here.")
    if trial.sql("SELECT count(DISTINCT transaction_id) > 1 FROM writes").iat[0, 0]:
        trial.mistake("tested_too_late")

    refused = frame.astype(object)  # so that None stays None: a driver sends NaN as the text "NaN"
    refused.loc[len(frame) - 1, "university_name"] = None
    expect_refused(trial, answer, refused, tables=tables)


@exercise(
    hints=[
        "Start from the lesson's `load`. Its `DELETE` needs a `WHERE`.",
        'Write `WHERE country = :country` in the `text()`, and give `execute` a second argument, `{"country": '
        "country}`.",
    ],
    mistakes={
        **LOAD_MISTAKES,
        "others_deleted": "Every country's rows were deleted. Give the `DELETE` a `WHERE`.",
        "where_matches_all": "Your `WHERE` is true of every row, so every country was deleted. Without a colon, "
        "`country` is the column, and not a bound parameter.",
        "where_matches_none": "Your `DELETE` ran, but matched none of the country's rows. Compare the column `country` "
        "with the argument `country`.",
        "old_rows_stay": "Your function deleted nothing, so the old rows are still there beside the new ones.",
        "deleted_too_late": "The `DELETE` ran after the append, so it removed the new rows too. Delete first.",
        "quoted_parameter": "A bound parameter needs no quotes, because the driver adds its own.",
        "value_missing": "Your SQL has a bound parameter, but no value of that name came with it. Give `execute` a "
        "dictionary as its second argument.",
        "glued_value": "The country's name was put into the SQL itself, and was read as SQL. Use a bound parameter.",
        "no_schema": NO_SCHEMA,
        "error_hidden": ERROR_HIDDEN,
    },
)
@in_scratch_database
def load_country(trial: Trial, answer: Any) -> None:
    table = "raw.universities_bronze"
    trial.sql(f"""
        CREATE TABLE {table} (
            university_name text NOT NULL, country text NOT NULL, alpha_two_code text, state text,
            domains text[], web_pages text[], source text, loaded_at timestamptz DEFAULT now())""")
    watch(trial, table)
    for country, how_many in (("Guinea", 2), ("Côte d'Ivoire", 1), ("Peru", 0)):
        names = [f"{place} College" for place in trial.random.sample(PLACES, 8)]
        kept: list[Row] = [(names[0], "Guinea-Bissau"), (names[1], "Papua New Guinea"), (names[2], "Fiji")]
        old: list[Row] = [(name, country) for name in names[:how_many]]
        new: list[Row] = [(name, country) for name in [*names[1:], names[1]]]  # a name can occur twice
        fill(trial, table, kept + old)
        frame = pd.DataFrame([university(*row) | {"source": "practice"} for row in new])
        frame = frame.rename(columns={"name": "university_name", "state-province": "state"})
        trial.situation = f"The table held {kept + old}."
        # SQLAlchemy's error quotes the statement, in which :country has become %(country)s.
        causes = LOAD_ERRORS | {"'%(": "quoted_parameter", "A value is required": "value_missing"}
        causes |= dict.fromkeys(['at or near "Ivoire"', 'column "guinea"', 'column "Guinea"'], "glued_value")
        call_load(trial, answer, country, frame, if_raises=causes | {'"universities_bronze" does not': "no_schema"})
        if exists(trial, "public.universities_bronze") or exists(trial, f'public."{table}"'):
            trial.mistake("no_schema")

        # Different faults leave the same rows, so look also at the statements that ran.
        writes = rows_of(trial, "SELECT operation, statement ~* 'delete[^;]*where' FROM writes ORDER BY number")
        operations, has_where = [operation for operation, _ in writes], any(where for _, where in writes)
        wrong = {
            "where_matches_all" if has_where else "others_deleted": new,
            "where_matches_none" if "DELETE" in operations else "old_rows_stay": kept + old + new,
        }
        wrong |= {"deleted_too_late": kept} if operations == ["INSERT", "DELETE"] else {}
        expect_loaded(trial, table, kept + new, "university_name, country", **wrong)

    refused = frame.astype(object)  # so that None stays None: a driver sends NaN as the text "NaN"
    refused.loc[len(frame) - 1, "university_name"] = None
    expect_refused(trial, answer, country, refused, tables=[table])

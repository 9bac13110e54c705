"""Checks and hints for lesson 25, Personal data."""

import hashlib
import hmac
import json
import re
from datetime import UTC, date, datetime, time, timedelta
from random import Random
from typing import Any

import pandas as pd

from _support.tables import Row, require_sql, rows_of, run_statement
from etl_workbook import postgres
from etl_workbook.checks import Case, PracticeOnlyParameters, Trial, cases, exercise
from etl_workbook.postgres.databases import drop_slots_and_roles

from .helpers import DISTRICTS, TODAY, Rows, make_tables

TABLES = ["raw.signups", "raw.quarantine", "core.riders", "core.rider_history", "core.trips"]
# What a role may do, and where: in a schema, to a whole table, or to a column.
RIGHTS = """
    WITH places AS (SELECT oid, nspname FROM pg_namespace WHERE nspname IN ('raw', 'core')),
    tables AS (SELECT oid FROM pg_class WHERE relkind = 'r' AND relnamespace IN (SELECT oid FROM places))
    SELECT verb, nspname::text FROM places, unnest(ARRAY['USAGE', 'CREATE', 'USAGE WITH GRANT OPTION']) AS verb
    WHERE has_schema_privilege('{0}', oid, verb)
    UNION ALL
    SELECT verb, oid::regclass::text FROM tables, unnest(ARRAY['DELETE', 'TRUNCATE', 'TRIGGER']) AS verb
    WHERE has_table_privilege('{0}', oid, verb)
    UNION ALL
    SELECT verb, oid::regclass || '.' || attname FROM tables JOIN pg_attribute ON attrelid = oid AND attnum > 0,
        unnest(ARRAY['SELECT', 'UPDATE', 'INSERT', 'REFERENCES',
                     'SELECT WITH GRANT OPTION', 'UPDATE WITH GRANT OPTION']) AS verb
    WHERE has_column_privilege('{0}', oid, attnum, verb)
"""


class Parameters(PracticeOnlyParameters):
    pass


def on_columns(verb: str, table: str, columns: str) -> set[Row]:
    return {(verb, f"{table}.{column}") for column in columns.split()}


@exercise(
    hints=[
        "The analyst got three grants that she kept: one on the schema, and one on each table.",
        "`UPDATE` takes a list of columns in brackets, just as `SELECT` does. Each right needs its own list.",
    ],
    mistakes={
        "no_usage": "The rights on the tables are correct, but the role may not enter their schema.",
        "reads_all": "The role can read every column of `core.riders`. Name the three columns after `SELECT`.",
        "updates_all": "The role can change every column of `core.riders`. `UPDATE` needs a list of columns too.",
        "all_on_trips": "The role can change and delete trips. `ALL` means every right, and reading needs only one.",
        "to_everybody": "You gave a right to `PUBLIC`, which means every role. Give it to `{role}` alone.",
        "makes_role": "The check makes the role for you. Write only `GRANT` statements, with `{role}` for its name.",
    },
)
def help_desk(trial: Trial, answer: Any) -> None:
    require_sql(trial, answer)
    # Such a role would outlast the check's database.
    if re.search(r"\b(CREATE|ALTER)\s+(ROLE|USER|GROUP)\b", re.sub(r"--.*", "", str(answer)), re.IGNORECASE):
        trial.mistake("makes_role")
    make_tables(trial.engine, {})
    role = postgres.unique_name(trial.database_url, "help_desk")
    trial.sql(f"CREATE ROLE {role}")
    try:
        run_statement(trial, str(answer).replace("{role}", role))
        got, everybodys = (set(rows_of(trial, RIGHTS.format(who))) for who in (role, "public"))
    finally:
        drop_slots_and_roles(trial.server_url, postgres.settings(trial.database_url)["POSTGRES_DB"])
    if everybodys:
        trial.mistake("to_everybody")
    wanted = {("USAGE", "core"), ("UPDATE", "core.riders.email")}
    wanted |= on_columns("SELECT", "core.riders", "rider_id name email")
    wanted |= on_columns("SELECT", "core.trips", "trip_id rider_id started_at station duration_s")
    every_column = "rider_id name email phone born district"
    wrong = {
        "no_usage": wanted - {("USAGE", "core")},
        "reads_all": wanted | on_columns("SELECT", "core.riders", every_column),
        "updates_all": wanted | on_columns("UPDATE", "core.riders", every_column),
    }

    if ("TRUNCATE", "core.trips") in got and got - wanted == {one for one in got - wanted if "core.trips" in one[1]}:
        wrong["all_on_trips"] = got | wanted

    def table(rights: set[Row]) -> pd.DataFrame:
        return pd.DataFrame(sorted(rights), columns=["right", "on"], dtype=object)

    mistakes = {name: table(rights) for name, rights in wrong.items()}
    trial.expect(
        table(got), table(wanted), "The role's rights are not those asked for.", ordered=False, mistakes=mistakes
    )


def addresses(dice: Random) -> list[Case]:
    def case(email: str | None, tidy: str | None) -> Case:
        key = f"key {dice.randint(100, 999)}".encode()

        def code(address: str | None) -> str | None:
            return None if address is None else hmac.new(key, address.encode(), "sha256").hexdigest()

        wrong = {
            "no_key": tidy and hashlib.sha256(tidy.encode()).hexdigest(),
            "capitals_kept": tidy and code((email or "").strip()),
            "spaces_kept": tidy and code((email or "").lower()),
            "blank_hashed": code(None if email is None else tidy or ""),
            "tested_too_soon": code((tidy or "") if email else None),
            "none_tidied": AttributeError if email is None else code(tidy),
            "every_space": code((email or "").replace(" ", "").lower() or None),
        }
        return Case(
            email, key, gives=code(tidy), mistakes={name: one for name, one in wrong.items() if one != code(tidy)}
        )

    plain = f"rider{dice.randint(10, 99)}@example.com"
    tidied = {plain: plain, plain.title(): plain, f" {plain}\n": plain, "Zoë Groß@example.org": "zoë groß@example.org"}
    return [case(email, tidy) for email, tidy in [*tidied.items(), ("", None), ("  ", None), (None, None)]]


pseudonym = cases(
    addresses,
    hints=[
        "Deal with `None` first. Then tidy the address, with `strip` and `lower`.",
        "Test for an empty address *after* you have tidied it. Give `keyed` the key that your function was given.",
    ],
    mistakes={
        "no_key": "This is a plain hash, so anybody can test a guess. Use the key.",
        "capitals_kept": "An address with capitals got another code than the same address in small letters.",
        "spaces_kept": "White space at the ends of an address changed its code.",
        "blank_hashed": "An address that is empty, or only spaces, got a code. All such riders would share it.",
        "tested_too_soon": "An address that is only spaces got a code. Test whether it is empty *after* you tidy it.",
        "none_tidied": "`None` is not text, so it cannot be tidied. Test for it first.",
        "every_space": "You removed the spaces inside the address too, and left a line break at its end. `strip` "
        "removes every kind of white space, and only at the ends.",
    },
)


@exercise(
    hints=[
        "Join each trip to its rider, and group by the district and the decade. 1994 / 10 is 199.",
        "The condition is about a group, so it goes in `HAVING`. It counts riders, while the column counts trips.",
    ],
    mistakes={
        "counts_trips": "A group with many trips and only four riders is in your result. Count different riders.",
        "five_left_out": "A group with exactly five riders is missing. The rule is five or more.",
        "idle_riders": "A group has five riders, but one of them made no trip. Count only those who did.",
        "by_year": "Each year of birth is a group of its own. Group by the decade, and not by `born`.",
        "no_limit": "Every group is in your result, even one with a single rider.",
    },
)
def safe_totals(trial: Trial, answer: Any) -> None:
    here, there = trial.random.sample(DISTRICTS, 2)
    busy = trial.random.randint(3, 6)
    # How many trips each rider of a group made.
    groups = {
        (here, 1980): [1, 1, 1, 1, 1],
        (here, 1990): [busy, 2, 1, 1, 1, 1],
        (there, 1990): [busy, 1, 1, 1, 2, 2, 1],
        (there, 2000): [busy, 1, 1, 1],
        (there, 1970): [1, 1, 1, 1, 0],
        (here, 1960): [1],
    }
    riders: list[Row] = []
    owners: list[int | None] = [None] * 5 + [91, 92, 93, 94, 95]
    for (district, decade), counts in groups.items():
        years = [5, 5, 5, 5, 5, 9] if (district, decade) == (here, 1990) else [0, 9, 5, 5, 4, 1, 8]
        for year, count in zip(years, counts, strict=False):
            riders.append((len(riders) + 1, "Ana Elm", None, None, decade + year, district))
            owners += [len(riders)] * count
    trips = [(100 + place, owner, TODAY, "Mill Lane", 600) for place, owner in enumerate(owners)]
    make_tables(trial.engine, {"core.riders": riders, "core.trips": trips})
    lines = [f"{district}, {decade}s: {counts}" for (district, decade), counts in groups.items()]
    trial.situation = "\n".join(
        ["Ten trips had no rider in core.riders. In each group, each rider made this many trips:", *lines]
    )
    got, columns = run_statement(trial, answer), ["district", "decade", "trips"]
    if sorted(got.columns) != sorted(columns):
        trial.fail("Your SQL should be a query that gives the columns `district`, `decade` and `trips`.")
    totals = pd.DataFrame([(*group, sum(counts)) for group, counts in groups.items()], columns=columns)
    wrong = {
        "counts_trips": totals[:4],
        "five_left_out": totals[1:3],
        "idle_riders": totals.iloc[[0, 1, 2, 4]],
        "by_year": totals[1:2].assign(trips=busy + 5),
        "no_limit": totals,
    }
    trial.expect(got[columns], totals[:3], "The query ran, but its rows are not right.", ordered=False, mistakes=wrong)


def contents(trial: Trial) -> set[Row]:
    """Every row, as its table's name and its text."""
    return set(rows_of(trial, " UNION ALL ".join(f"SELECT '{name}', t::text FROM {name} AS t" for name in TABLES)))


def as_stored(trial: Trial, rows: Rows) -> set[Row]:
    make_tables(trial.engine, rows)
    return contents(trial)


def differences(got: set[Row], wanted: set[Row]) -> str:
    sides = {"Should not be in": got - wanted, "Missing from": wanted - got}
    return "\n".join(f"{side} {table}: {row}" for side, rows in sides.items() for table, row in sorted(rows)[:6])


def holding(rows: set[Row], table: str, word: str = "") -> set[Row]:
    return {(name, row) for name, row in rows if name == table and word in row}


def rows_for(rider_id: int, name: str, first_trip: int) -> Rows:
    new, old = f"{name}@example.com", f"{name}@example.org"
    refused = {
        "bad year": {"rider_id": rider_id},
        "id as text": {"rider_id": str(rider_id), "email": "?"},
        "no id": {"email": new},
        "no id, old address": {"rider_id": "none", "email": old},
        "no id, untidy": {"email": f" {new.upper()} "},
    }
    return {
        "raw.signups": [(json.dumps({"rider_id": rider_id, "email": email}), TODAY) for email in (old, new)],
        "raw.quarantine": [(json.dumps(record), reason, TODAY) for reason, record in refused.items()],
        "core.riders": [(rider_id, name.title(), new, None, 1990, "Docks")],
        "core.rider_history": [(rider_id, old, date(2025, 1, 1), TODAY), (rider_id, new, TODAY, None)],
        "core.trips": [(first_trip + more, rider_id, TODAY, "Mill Lane", 600) for more in (0, 1)],
    }


def together(*parts: Rows) -> Rows:
    return {table: [row for part in parts for row in part.get(table, [])] for table in TABLES}


@exercise(
    hints=[
        "You need five statements, inside one `engine.begin()`. Which of them needs a table that another empties?",
        "For quarantine, join two conditions with `OR`. One of them can be `... IN (SELECT email FROM ...)`.",
        "`record ->> 'rider_id'` is text, and the column `rider_id` is a number. Pass two values, one of each kind.",
    ],
    mistakes={
        "history_first": "No record in quarantine was found by its address. Look there, with the addresses in the "
        "history, *before* you delete the history.",
        "current_only": "A record with the rider's old address is still in quarantine. The history has all of them.",
        "untidy_missed": "A record whose address has capitals and spaces is still in quarantine. Tidy it first.",
        "part_matched": "Another rider's records have gone from quarantine, because their address contains this "
        "rider's. Compare whole addresses.",
        "raw_kept": "The rider is still in `raw.signups`, so the next rebuild would bring them back.",
        "trips_deleted": "The rider's trips have gone, so the totals have changed. Keep them, with no `rider_id`.",
        "converts_id": "A `rider_id` in quarantine is not a number, so it cannot be converted. Compare it as text.",
        "half_done": "One statement failed, and others had been committed. Use one transaction for all of them.",
    },
)
def forget(trial: Trial, answer: Any) -> None:
    rider_id = trial.random.randint(11, 89)
    theirs = rows_for(rider_id, "ana", 1)
    # The neighbours' ids and addresses contain this rider's, or are close to them.
    others = together(
        rows_for(rider_id * 10 + 1, "diana", 3),
        rows_for(rider_id - 1, "al", 5),
        {"raw.quarantine": [("{}", "empty", TODAY), (json.dumps({"born": rider_id}), "no address", TODAY)]},
    )
    unlinked = {"core.trips": [(trip, None, *rest) for trip, _, *rest in theirs["core.trips"]]}
    wanted, before = as_stored(trial, together(others, unlinked)), as_stored(trial, together(others, theirs))
    gone = before - wanted
    wrong = {
        "history_first": wanted | holding(gone, "raw.quarantine", "no id"),
        "current_only": wanted | holding(gone, "raw.quarantine", "old address"),
        "untidy_missed": wanted | holding(gone, "raw.quarantine", "untidy"),
        "part_matched": wanted
        - holding(wanted, "raw.quarantine", "diana")
        - holding(wanted, "raw.quarantine", "DIANA"),
        "raw_kept": wanted | holding(gone, "raw.signups"),
        "trips_deleted": wanted & before,
    }
    for situation in ("The rider had two addresses, and was in every table.", "The rider had been forgotten already."):
        trial.situation = situation
        trial.call(answer, trial.engine, rider_id, if_raises={'integer: "none"': "converts_id"})
        if (got := contents(trial)) != wanted:
            for mistake in (name for name, rows in wrong.items() if rows == got):
                trial.mistake(mistake, differences(got, wanted))
            trial.fail("The tables are not right afterwards.", differences(got, wanted))

    trial.sql("CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'Disk error'; END $$")
    make_tables(trial.engine, together(others, theirs))
    for table in TABLES:
        trial.sql(f"CREATE TRIGGER broken BEFORE UPDATE OR DELETE ON {table} EXECUTE FUNCTION refuse()")
        trial.situation = f"The table {table} was made to refuse every change."
        trial.attempt(answer, trial.engine, rider_id)
        if contents(trial) != before:
            trial.mistake("half_done")
        trial.sql(f"DROP TRIGGER broken ON {table}")


@exercise(
    hints=[
        "You need two `DELETE`s and one `UPDATE`, each with a `WHERE` that compares a column with an earlier date.",
        "Older means smaller. A null is never smaller than anything, so the current versions stay by themselves.",
    ],
    mistakes={
        "a_day_early": "Something that is exactly 30 or 365 days old was changed. It should stay for one more day.",
        "by_start": "A version was deleted because it *began* long ago. Its age counts from `valid_to`.",
        "trips_deleted": "The old trips have gone, so the totals have changed. Keep them, with no `rider_id`.",
        "wrong_way": "The old rows stayed as they were, and recent ones were changed. An older date is a smaller one.",
        "a_year": "Something that is 366 days old was left as it was. A year can have 366 days, so count in days.",
        "own_clock": "Your SQL does not use `:today`, so it cannot be run or tested for another day.",
    },
)
def clean_up(trial: Trial, answer: Any) -> None:
    require_sql(trial, answer)
    if ":today" not in str(answer):
        trial.mistake("own_clock")
    today = date(2024, trial.random.randint(4, 12), trial.random.randint(1, 28))  # the year before it had 366 days

    def ago(days: int, at: time | None = None) -> Any:
        day = today - timedelta(days=days)
        return datetime.combine(day, at, UTC) if at else day

    def trip(trip_id: int, rider_id: int | None, days: int, at: time) -> Row:
        return trip_id, rider_id, ago(days, at), "Mill Lane", 600

    def rows(records: list[int], versions: list[int | None], old_rider: int | None) -> Rows:
        trips = [trip(1, old_rider, 900, time(9)), trip(2, old_rider, 366, time(23, 59, 59))]
        return {
            "raw.signups": [("{}", ago(999))],
            "raw.quarantine": [("{}", f"{days} days old", ago(days)) for days in records],
            "core.riders": [(7, "Ana Elm", "ana@example.com", None, 1990, "Docks")],
            "core.rider_history": [(7, f"{days}@example.com", ago(999), days and ago(days)) for days in versions],
            "core.trips": [*trips, trip(3, 7, 365, time(0)), trip(4, 7, 365, time(12)), trip(5, 7, 31, time(9))],
        }

    wanted = as_stored(trial, rows([0, 29, 30], [None, 31, 365], None))
    before = as_stored(trial, rows([0, 29, 30, 31, 400], [None, 31, 365, 366, 800], 7))
    trial.situation = f"Today was {today}."
    run_statement(trial, str(answer).replace(":today", f"(DATE '{today}')"))
    if (got := contents(trial)) == wanted:
        return
    on_the_limit = holding(wanted, "raw.quarantine", "30 days") | holding(wanted, "core.rider_history", "365@")
    on_the_limit |= holding(wanted, "core.trips", str(ago(365)))
    just_over = holding(before, "core.rider_history", "366@") | holding(before, "core.trips", str(ago(366)))
    lost, versions = wanted - got, holding(wanted, "core.rider_history")
    ended = versions - holding(versions, "core.rider_history", "None@")
    symptoms = {
        "a_day_early": lost and lost <= on_the_limit and got & before <= wanted,
        "by_start": got in (wanted - versions, wanted - ended) and "valid_from" in str(answer),
        "wrong_way": before - wanted <= got and len({table for table, _ in before - got}) == 3,
        "a_year": set() < got - wanted <= just_over and not lost & before and "year" in str(answer).lower(),
        "trips_deleted": got == wanted & before,
    }
    for mistake in filter(symptoms.get, symptoms):
        trial.mistake(mistake, differences(got, wanted))
    trial.fail("The tables are not right afterwards.", differences(got, wanted))

"""Checks and hints for incident 9, on the disk that is filling. Reading this gives the cause away."""

from datetime import date, timedelta
from typing import Any

import pandas as pd

from _support.changes import Change, peek, slot_for_check
from _support.tables import fill, rows_of, run_statement
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise

from .helpers import SLOT_LOG, TABLES


class Parameters(PracticeOnlyParameters):
    pass


@exercise(
    hints=[
        "On a night with no bookings, which lines of `nightly_job` run? Where is the slot afterwards?",
        "A slot can be moved to any position, and not only to that of a change. Up to where is it safe?",
        "A read gives every change that was committed before it began. Ask where the log ends at the right moment.",
    ],
    mistakes={
        "stands_still": "The copy is right, but the slot still holds log from before the run.",
        "quiet_nights_only": "With no changes, your job is right. On a night with changes, the slot still holds the "
        "log that was written after the last of them.",
        "change_lost": "A booking was made during the run. It is not in the copy, and it has left the slot, so it is "
        "lost for ever.",
        "advances_first": "Applying failed, and the changes have left the slot. They are lost.",
        "error_hidden": "Applying failed, but no error reached the caller, so nobody would be told.",
    },
)
def safe_job(trial: Trial, answer: Any) -> None:
    trial.sql(TABLES)
    bikes = trial.random.sample(range(1, 999), 30)

    def book(count: int) -> set[int]:
        booked = {bikes.pop() for _ in range(min(count, len(bikes)))}
        for bike in booked:
            trial.sql("INSERT INTO app.bookings VALUES (:bike, 'Mill Lane')", bike=bike)
        return booked

    def bikes_in(table: str) -> set[int]:
        return {bike for (bike,) in rows_of(trial, f"SELECT bike_id FROM {table}")}

    with slot_for_check(trial, "app.bookings") as slot:
        reads = []

        def read(_engine: Any, _slot: str) -> list[Change]:
            reads.append(slot)
            return peek(trial.engine, slot)

        def read_while_open(_engine: Any, _slot: str) -> list[Change]:
            is_open = len(reads) < 3  # so that an answer which reads until the slot is empty can finish
            book(is_open)
            changes = read(_engine, _slot)
            book(is_open)
            return changes

        def waiting() -> set[int]:
            return {change["after"]["bike_id"] for change in peek(trial.engine, slot)}

        def run(bookings: int, reader: Any, situation: str) -> bool:
            """Whether the slot moved past the log from before the run."""
            book(bookings)
            trial.sql("UPDATE app.docks SET battery = battery - 1")
            [(began,)], due = rows_of(trial, "SELECT pg_current_wal_flush_lsn()::text"), bikes_in("app.bookings")
            trial.situation = situation
            reads.clear()
            trial.call(answer, trial.engine, slot, reader)
            has_moved = f"SELECT confirmed_flush_lsn >= '{began}' FROM pg_replication_slots WHERE slot_name = '{slot}'"
            if not (moved := rows_of(trial, has_moved)):
                trial.fail("The slot has gone, and with it every change that the app makes from now on.")
            if not reads:
                trial.fail("Your job did not call the `peek` that it was given.")
            copied = bikes_in("warehouse.bookings")
            trial.expect(sorted(copied & due), sorted(due), "The copy lacks bikes that were booked before the run.")
            if bikes_in("app.bookings") - copied - waiting():
                trial.mistake("change_lost")
            return bool(moved[0][0])

        if not run(0, read, "Nobody had booked since the last run."):
            trial.mistake("stands_still")
        if not run(7, read, "Seven bikes had been booked since the last run."):
            trial.mistake("quiet_nights_only")
        for bookings in (0, 1):
            if not run(bookings, read_while_open, "The app booked a bike just before your read, and one just after."):
                trial.fail("The slot still holds log from before the run.")
            run(0, read, "The run before this one had left a booking in the slot.")

        def read_then_book(_engine: Any, _slot: str) -> list[Change]:
            changes = peek(trial.engine, slot)
            book(not reads)
            reads.append(slot)
            return changes

        run(0, read_then_book, "The slot was empty, and the app booked a bike just after your first read.")

        due = book(2)
        trial.sql("ALTER TABLE warehouse.bookings ADD CHECK (bike_id < 0) NOT VALID")
        trial.situation = "The copy was made to refuse new rows."
        outcome = trial.attempt(answer, trial.engine, slot, read)
        if due - waiting():
            trial.mistake("advances_first")
        if not outcome.error:
            trial.mistake("error_hidden")


@exercise(
    hints=[
        "You need two rows of one reader side by side. A table can be joined to itself, under two names.",
        "`day - 3` is three days earlier. `(SELECT max(day) FROM ...)` can stand in a condition, like a value.",
    ],
    mistakes={
        "too_soon": "A reader that has stood still for less than three days is in your result. So would billing be, "
        "on every second day.",
        "old_trouble": "A reader that was stuck in the past is in your result. Judge only the table's newest day.",
        "nothing_to_read": "A slot that is exactly at the log's end is in your result. It has no reason to move.",
        "counts_rows": "A stuck reader with no rows for the days between is not in your result. Three rows earlier is "
        "not always three days earlier: find the earlier row by its date.",
        "any_reader": "Your result has readers whose position is the one that *another* reader had three days "
        "earlier. Compare each reader only with itself.",
    },
)
def stuck_readers(trial: Trial, answer: Any) -> None:
    names = ["audit", "billing", "email", "fraud", "maps", "reports", "search", "stock", "support", "warehouse"]
    long, just, two, one, cured, retired, idle, young, slow, patchy = trial.random.sample(names, 10)
    # Each reader's position on six days in a row. The log ends at 900, unless the reader is at 800.
    positions: dict[str, list[int | None]] = {
        long: [899, 899, 899, 899, 899, 899],
        just: [100, 200, 300, 300, 300, 300],
        two: [100, 200, 200, 300, 300, 300],
        one: [100, 100, 200, 200, 300, 300],
        cured: [100, 100, 100, 100, 100, 700],
        retired: [200, 200, 200, 200, 200, None],
        idle: [800, 800, 800, 800, 800, 800],
        young: [None, None, None, 300, 300, 300],
        slow: [10, 20, 30, 40, 50, 60],
        patchy: [None, None, 400, None, None, 400],
    }
    first = date(2025, trial.random.randint(1, 12), 27)
    rows = [
        (first + timedelta(days=day), reader, position, 800 if position == 800 else 900)
        for reader, each_day in positions.items()
        for day, position in enumerate(each_day)
        if position
    ]
    trial.sql(f"CREATE SCHEMA warehouse; {SLOT_LOG}")
    fill(trial, "warehouse.slot_log", rows)
    lines = [f"{reader}: {each_day}" for reader, each_day in sorted(positions.items())]
    heading = f"Each reader's position on six days. The log ended at 900, but at 800 for {idle}. None means no row."
    trial.situation = "\n".join([heading, *lines])
    got = run_statement(trial, answer)
    if list(got.columns) != ["reader"]:
        trial.fail("Your SQL should be a query that gives one column, `reader`.")
    found, stuck = sorted(got["reader"]), {long, just, patchy}
    extra = set(found) - stuck
    symptoms = {
        "too_soon": found in (sorted([long, just, two, young]), sorted([long, just, two, young, one])),
        "old_trouble": extra in ({cured, retired}, {retired}) and stuck <= set(found),
        "nothing_to_read": extra == {idle} and stuck <= set(found),
        "counts_rows": found == sorted([long, just]),
        "any_reader": extra == {two, one, young} and stuck <= set(found),
    }
    trial.examine(got, pd.DataFrame({"reader": sorted(stuck)}), "These are not the readers that are stuck.", symptoms)

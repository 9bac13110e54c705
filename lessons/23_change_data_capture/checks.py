"""Checks and hints for lesson 23, Change data capture."""

import itertools
from collections.abc import Callable
from typing import Any

import pandas as pd

from _support.changes import Change, peek, slot_for_check
from _support.tables import Row, create, fill, rows_of, run_statement
from etl_workbook.checks import Case, Outcome, PracticeOnlyParameters, Trial, cases, exercise

from .helpers import COLUMNS, STATIONS, TABLES


class Parameters(PracticeOnlyParameters):
    pass


def change(old_bike: int | None, new_row: Row | None, position: int, op: str = "") -> Change:
    return {
        "op": op or ("delete" if not new_row else "insert" if old_bike is None else "update"),
        "before": None if old_bike is None else {"bike_id": old_bike},
        "after": new_row and dict(zip(["bike_id", "rider_id", "station"], new_row, strict=True)),
        "position": position,
    }


@exercise(
    hints=[
        "Lesson 11 had a word that gives the rows of one query that are not in another.",
        "Select only `bike_id` from each table, with `EXCEPT` between the two queries. Which table comes first?",
    ],
    mistakes={
        "reversed": "These are the bikes that the app has and the copy lacks. We want the opposite.",
        "both_ways": "Bikes that are only in the app are in your result too. Those are new, and have not gone.",
        "whole_rows": "A booking that has changed is in your result, but the app still has it. Compare only the key.",
        "null_column": "A booking with a null rider or station is in your result, but the app still has it. To see "
        "that a row has no partner, test the partner's `bike_id`, which is never null in a real row.",
    },
)
def gone(trial: Trial, answer: Any) -> None:
    low, same, new, moved, blank, high = sorted(trial.random.sample(range(1, 99), 6))
    here, there = trial.random.sample(STATIONS, 2)
    trial.sql(TABLES)
    fill(trial, "app.bookings", [(same, 1, here), (moved, 2, there), (new, 3, here), (blank, None, None)])
    copied = [(high, 1, here), (same, 1, here), (moved, 4, here), (blank, 5, there), (low, None, None)]
    fill(trial, "warehouse.bookings", copied)
    for table in ("app.bookings", "warehouse.bookings"):
        trial.situation += f"The check's {table} held:\n{trial.sql(f'TABLE {table}').to_string(index=False)}\n"
    got = run_statement(trial, answer)
    if list(got.columns) != ["bike_id"]:
        trial.fail("Your SQL should be a query that gives one column, `bike_id`.")
    wrong = {"reversed": [new], "both_ways": [high, low, new], "null_column": [high, low, blank]}
    wrong["whole_rows"] = [high, low, moved, blank]
    tables = {name: pd.DataFrame({"bike_id": bikes}) for name, bikes in wrong.items()}
    trial.expect(
        got, pd.DataFrame({"bike_id": [high, low]}), "The bikes are not right.", ordered=False, mistakes=tables
    )


def net_cases(dice: Any) -> list[Case]:
    one, two, three = dice.sample(range(1, 99), 3)
    here, there = dice.sample(STATIONS, 2)
    booked, moved = change(None, (one, 7, here), 10), change(None, (one, 7, there), 20, "update")
    swapped, again = change(one, (two, 7, here), 20), change(None, (one, 8, there), 30)
    many = [change(None, (bike, bike, here), 40) for bike in range(100, 108)]
    first, second, last, other = (each["after"] for each in (booked, moved, again, swapped))
    return [
        Case([], gives={}),
        Case([booked, moved], gives={one: second}, mistakes={"first_wins": {one: first}}),
        Case(
            [booked, change(one, None, 20), change(three, None, 20)],
            gives={one: None, three: None},
            mistakes={"deletes_dropped": {}, "first_wins": {one: first, three: None}},
        ),
        Case(
            [swapped],
            gives={one: None, two: other},
            mistakes={"old_key_kept": {two: other}, "deletes_dropped": {two: other}, "new_key_lost": {one: None}},
        ),
        Case([change(one, None, 30), again], gives={one: last}, mistakes={"first_wins": {one: None}}),
        Case(many, gives={each["after"]["bike_id"]: each["after"] for each in many}),
    ]


net_changes = cases(
    net_cases,
    hints=[
        "Start with an empty dictionary, and go through the changes in order. A later value replaces an earlier one.",
        "Follow `apply_change`. Where it deletes a key, store `None` under that key. Where it upserts, store the row.",
    ],
    mistakes={
        "first_wins": "You kept each bike's first change. The last one decides.",
        "deletes_dropped": "A bike that ends with no booking is missing from your result. The load must hear of it, "
        "to delete it: give it the value `None`.",
        "old_key_kept": "An update changed a booking's `bike_id`, and the old bike is not in your result. Such a "
        "change touches two bikes: see its `before`.",
        "new_key_lost": "An update changed a booking's `bike_id`, and the new bike is not in your result. Such a "
        "change has both a `before` and an `after`, and you must use both.",
    },
)


@exercise(
    hints=[
        "Follow `apply_change`, inside a loop and one `engine.begin()`. Both of its statements need a change.",
        "In place of the `DELETE`, use an `UPDATE` that sets `is_deleted`. The upsert must set that column too, both "
        "when it inserts and when it updates.",
    ],
    mistakes={
        "really_deleted": "The rows of cancelled bookings have gone. They should stay, with `is_deleted` true.",
        "stays_deleted": "A bike was cancelled and then booked again, and its row is still marked as deleted.",
        "old_key_kept": "An update moved a booking to another bike, and the old bike's row is not marked. A delete "
        "is not the only change that has a `before`.",
        "brief_lost": "A bike was booked and then cancelled in the same list, and it has no row. The planners need "
        "that row too, so apply every change, and not only each bike's last one.",
        "nothing_saved": "The table has not changed at all. `engine.begin()` commits, and `engine.connect()` does not.",
    },
)
def apply_softly(trial: Trial, answer: Any) -> None:
    quiet, old, cancelled, back, swapped, spare, moved, brief, unknown = trial.random.sample(range(1, 99), 9)
    here, there = trial.random.sample(STATIONS, 2)
    held = [(bike, 1, here, False) for bike in (quiet, cancelled, back, swapped, moved)] + [(old, 2, there, True)]
    trial.sql("CREATE SCHEMA warehouse")
    create(trial, "warehouse.all_bookings", f"{COLUMNS}, is_deleted boolean NOT NULL", held)
    changes = [
        change(cancelled, None, 10),
        change(back, None, 20),
        change(None, (back, 3, "King's Wharf"), 20),
        change(swapped, (spare, 1, here), 30),
        change(None, (brief, 4, there), 40),
        change(brief, None, 50),
        change(unknown, None, 60),
        change(None, (moved, None, None), 70, "update"),
    ]
    live = [(quiet, 1, here), (back, 3, "King's Wharf"), (spare, 1, here), (moved, None, None)]
    marked = [(old, 2, there), (cancelled, 1, here), (swapped, 1, here), (brief, 4, there)]

    def table(rows: list[Row]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=["bike_id", "rider_id", "station", "is_deleted"], dtype=object)

    def marking(deleted: list[Row], rows: list[Row] = live + marked) -> pd.DataFrame:
        return table([(*row, row in deleted) for row in rows])

    wrong = {
        "really_deleted": marking(marked, live + marked[:1]),
        "stays_deleted": marking([*marked, live[1]]),
        "old_key_kept": marking([row for row in marked if row[0] != swapped]),
        "brief_lost": marking(marked, live + marked[:-1]),
        "nothing_saved": table(held),
    }
    for run in ("once", "twice"):
        trial.situation = f"The table held:\n{table(held).to_string(index=False)}\nThe list was applied {run}."
        trial.call(answer, trial.engine, [dict(one) for one in changes])
        got = trial.sql("TABLE warehouse.all_bookings")
        trial.expect(got, marking(marked), "The table's rows are not right.", ordered=False, mistakes=wrong)


@exercise(
    hints=[
        "Peek once, and keep the list. `apply_all` shows the transaction.",
        "The transaction commits when its `with` block ends, so advance after that block, and not inside it.",
        "Advance to the position of the last change in your list, if the list has one.",
    ],
    mistakes={
        "never_advances": "The changes were applied, but they are all still in the slot. The next run would get them "
        "again.",
        "empty_slot": "The slot had no changes, and your code asked for the last of them.",
        "advances_first": "`apply` failed, and changes that the copy never got have left the slot. They are lost.",
        "before_commit": "The commit failed, and the changes have left the slot. A rollback does not move a slot "
        "back, so advance only after the `with` block has ended.",
        "skips_new": "The app made a change while your code was working. It was not applied, and it has left the "
        "slot. Advance only as far as the changes that you applied.",
        "half_applied": "`apply` failed partway, and the earlier changes were committed. Use one transaction for all.",
        "error_hidden": "The run failed, but no error reached the caller, so nobody would be told.",
    },
)
def sync(trial: Trial, answer: Any) -> None:
    trial.sql(TABLES)
    # A repeated bike is refused only at the commit.
    trial.sql("CREATE TABLE applied (place serial, bike_id integer UNIQUE DEFERRABLE INITIALLY DEFERRED)")
    bikes = iter(trial.random.sample(range(1, 999), 30))

    def book(*sizes: int) -> list[int]:
        """Book so many bikes in each transaction."""
        groups = [list(itertools.islice(bikes, size)) for size in sizes]
        for group in groups:
            trial.sql("INSERT INTO app.bookings SELECT unnest(:bikes), 1, 'Mill Lane'", bikes=group)
        return list(itertools.chain(*groups))

    with slot_for_check(trial, "app.bookings") as slot:

        def run(situation: str, at_each: Callable[[int], int] = int) -> tuple[Outcome, list[int], list[int]]:
            """What came of it, the bikes that were applied and committed, and those that are left in the slot."""

            def apply(connection: Any, change: Change) -> None:
                bike = at_each(change["after"]["bike_id"])
                connection.exec_driver_sql(f"INSERT INTO applied (bike_id) VALUES ({bike})")

            trial.sql("DELETE FROM applied")
            trial.situation = situation
            outcome = trial.attempt(answer, trial.engine, slot, apply)
            applied = [bike for (bike,) in rows_of(trial, "SELECT bike_id FROM applied ORDER BY place")]
            return outcome, applied, [one["after"]["bike_id"] for one in peek(trial.engine, slot)]

        for sizes in [(1, 4, 2), (1,), ()]:
            waiting = book(*sizes)
            outcome, applied, left = run(f"The slot held bookings of these bikes: {waiting}.")
            trial.require_no_error(outcome, {} if waiting else {IndexError: "empty_slot", "empty": "empty_slot"})
            trial.expect(applied, waiting, "These are not the bikes that should be applied and committed, in order.")
            trial.expect(left, [], "Some changes are still in the slot.", mistakes={"never_advances": waiting})
            trial.expect(outcome.value, len(waiting), "Return the number of changes that were applied.")

        waiting, late = book(1, 1), list[int]()

        def write_meanwhile(bike: int) -> int:
            late.extend(book(1) if bike == waiting[0] else [])
            return bike

        outcome, applied, left = run("The app booked a bike while `apply` was at work.", write_meanwhile)
        trial.require_no_error(outcome)
        trial.expect(applied, waiting, "Apply only the changes that were waiting when the run began.")
        trial.expect(left, late, "The slot should hold only the new change.", mistakes={"skips_new": []})

        waiting = late + book(1, 1)

        def fail_at_last(bike: int) -> int:
            if bike == waiting[-1]:
                raise ConnectionError("The warehouse went away")
            return bike

        failures = {"advances_first": ("`apply`", fail_at_last), "before_commit": ("The commit", lambda _: 1)}
        for if_lost, (step, at_each) in failures.items():
            outcome, applied, left = run(f"The slot held three changes. {step} was made to fail.", at_each)
            if applied:
                trial.mistake("half_applied")
            if left != waiting:
                trial.mistake(if_lost)
            if not outcome.error:
                trial.mistake("error_hidden")


@exercise(
    hints=[
        "Inside one `engine.begin()`, read `last_position`, and make a list of the changes that come after it.",
        "If that list is empty, there is nothing to do. Otherwise one `UPDATE` can set both columns.",
    ],
    mistakes={
        "counts_repeats": "Changes that had been counted were counted again. Skip those that are not after "
        "`last_position`.",
        "last_again": "The deletes exactly at `last_position` were counted again. That position is done already.",
        "one_per_position": "One transaction held several deletes, and only one was counted. They share a position, "
        "so compare each with the position from *before* this run.",
        "goes_back": "An old list came again, and `last_position` went down. Later changes would be counted twice.",
        "key_change_counted": "An update that changed a key was counted. Only a delete is a cancellation.",
        "replaces": "`cancellations` holds only this run's deletes. Add them to the number that is there.",
        "apart": "Saving one column failed, and the other was saved. Both belong in one transaction.",
    },
)
def count_once(trial: Trial, answer: Any) -> None:
    start, base = trial.random.randint(3, 9), trial.random.randint(5, 9) * 10**9
    trial.sql("CREATE SCHEMA warehouse")
    create(trial, "warehouse.tally", "cancellations integer NOT NULL, last_position bigint NOT NULL", [(start, base)])
    steps = [(1, None, 1), (2, None, 2), (3, None, 2), (4, (5, 1, "Mill Lane"), 3), (5, None, 4)]
    steps += [(6, None, 5), (7, None, 6), (8, None, 6)]
    log = [change(bike, row, base + step) for bike, row, step in steps] + [change(None, (9, 1, "Mill Lane"), base + 7)]
    lists = [log[:3], log[:6], log[:1], [], log, [change(9, None, base + 8)]]
    # After each list: the cancellations that have been added, and how far the position has moved.
    expected = [(3, 2), (5, 5), (5, 5), (5, 5), (7, 7), (8, 8)]
    wrong = {
        "counts_repeats": [(3, 2), (8, 5), (9, 5), (9, 5), (16, 7), (17, 8)],
        "last_again": [(3, 2), (7, 5), (7, 5), (7, 5), (10, 7), (11, 8)],
        "one_per_position": [(2, 2), (4, 5), (4, 5), (4, 5), (5, 7), (6, 8)],
        "goes_back": [(3, 2), (5, 5), (5, 1), (5, 1), (11, 7), (12, 8)],
        "key_change_counted": [(3, 2), (6, 5), (6, 5), (6, 5), (8, 7), (9, 8)],
    }
    tallies = [[(start, base)]]
    for changes in lists:
        trial.situation = f"warehouse.tally held {tallies[-1]}."
        trial.call(answer, trial.engine, [dict(one) for one in changes])
        tallies.append(rows_of(trial, "TABLE warehouse.tally"))

    def in_full(moves: list[tuple[int, int]]) -> list[list[Row]]:
        return [[(start + more, base + step)] for more, step in [(0, 0), *moves]]

    for place, (got, wanted) in enumerate(zip(tallies, in_full(expected), strict=True)):
        if got != wanted:
            fill(trial, "warehouse.tally", tallies[place - 1])
            trial.situation = f"warehouse.tally held {tallies[place - 1]}."
            trial.call(answer, trial.engine, lists[place - 1])  # again, so that the feedback shows this call
            named = {name: got for name, moves in wrong.items() if in_full(moves) == tallies}
            if tallies[1:3] == [[(3, base + 2)], [(2, base + 5)]]:
                named["replaces"] = got
            trial.expect(got, wanted, "Afterwards, `warehouse.tally` is not right.", mistakes=named)

    for column, value in zip(["cancellations", "last_position"], tallies[-1][0], strict=True):
        trial.sql(f"ALTER TABLE warehouse.tally ADD CONSTRAINT frozen CHECK ({column} = {value})")
        trial.situation = f"The table was made to refuse any change to `{column}`."
        trial.attempt(answer, trial.engine, [change(10, None, base + 9)])
        if rows_of(trial, "TABLE warehouse.tally") != tallies[-1]:
            trial.mistake("apart")
        trial.sql("ALTER TABLE warehouse.tally DROP CONSTRAINT frozen")

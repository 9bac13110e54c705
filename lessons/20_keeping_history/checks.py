"""Checks and hints for lesson 20, Keeping history."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import permutations
from typing import Any, NamedTuple

from _support.made_up import PLACES
from _support.queries import expect_rows, make_table, read, run, select
from _support.tables import Row, fill, rows_of
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi

from .helpers import SCHOOLS, STREETS

SCHOOL = "school_id integer, name text NOT NULL, address text"
HISTORY = f"{SCHOOL}, valid_from date, valid_to date CHECK (valid_to > valid_from), PRIMARY KEY (school_id, valid_from)"
NO_OVERLAP = "EXCLUDE USING gist (int4range(school_id, school_id + 1) WITH &&, daterange(valid_from, valid_to) WITH &&)"


class Parameters(PracticeOnlyParameters):
    def practice_api(self) -> PracticeApi:
        return PracticeApi(schools=SCHOOLS)


class Version(NamedTuple):
    school: int
    name: str
    address: str | None
    start: date
    end: date | None

    def covers(self, day: date) -> bool:
        return self.start <= day < (self.end or date.max)


def on(month: int, day: int = 1) -> date:
    return date(2026, month, day)


def invent(trial: Trial) -> tuple[list[int], list[str], list[str]]:
    """Six ids, six names and six addresses."""
    names = [f"SD {place}" for place in trial.random.sample(PLACES, 6)]
    addresses = [f"Jl. {street} {trial.random.randint(1, 99)}" for street in trial.random.sample(STREETS, 6)]
    return trial.random.sample(range(10, 99), 6), names, addresses


def expect_table(trial: Trial, table: str, expected: Sequence[Row], mistakes: dict[str, Any]) -> None:
    summary = f"Afterwards, `{table}` does not hold the right rows."
    expect_rows(trial, read(trial, f"TABLE {table}"), expected, mistakes, summary)


@exercise(
    hints=[
        "Start from the lesson's `overwrite`. A matched row now has two possible actions, and so two `WHEN` lines.",
        "The first `WHEN` that fits is used, so the one for closed schools comes first. The line that inserts needs a "
        "condition too.",
    ],
    mistakes={
        "closed_inserted": "A closed school that we did not have was inserted. `WHEN NOT MATCHED` can have an `AND` "
        "too.",
        "closed_kept": "A closed school is still there. It needs a `WHEN MATCHED` of its own, before the one that "
        "updates.",
        "name_kept": "A school's new name was not stored. Update both columns.",
        "null_missed": "A change from or to a null address was missed. `<>` is never true of a null.",
        "unreachable": "A `WHEN MATCHED` with no condition takes every matched row, so the next can never be used. Put "
        "the one with the condition first.",
    },
)
def apply_changes(trial: Trial, answer: Any) -> None:
    (same, renamed, found, lost, closed, new), names, addresses = invent(trial)
    untouched, shut = (same, names[0], addresses[0]), (closed, names[4], addresses[4])
    before = [(renamed, names[1], addresses[1]), (found, names[2], None), (lost, names[3], addresses[3])]
    after = [(renamed, f"{names[1]} Baru", addresses[5]), (found, names[2], addresses[2]), (lost, names[3], None)]
    opened, stranger = (new, names[5], addresses[1]), (100, names[0], addresses[2])
    emptied = (101, names[1], addresses[0])  # it closes, and its address changes too
    make_table(trial, "schools", f"{SCHOOL}, PRIMARY KEY (school_id)", [untouched, *before, shut, emptied])
    changes = [(*row, False) for row in [*after, opened]]
    changes += [(*row, True) for row in [shut, stranger, (*emptied[:2], None)]]
    make_table(trial, "changes", f"{SCHOOL}, is_closed boolean NOT NULL", changes)
    run(trial, answer, {"unreachable WHEN clause": "unreachable"})
    expected = [untouched, opened, *after]
    kept = rows_of(trial, f"SELECT * FROM schools WHERE school_id IN ({closed}, {emptied[0]})")
    wrong = {
        "closed_inserted": [*expected, stranger],
        "closed_kept": [*expected, *kept],
        "name_kept": [untouched, opened, (renamed, names[1], addresses[5]), *after[1:]],
        "null_missed": [untouched, opened, after[0], *before[1:]],
    }
    expect_table(trial, "schools", expected, wrong)
    if "MERGE" not in str(answer).upper():
        trial.fail("The rows are right, but this exercise asks for a `MERGE`.")


@exercise(
    hints=[
        "`lag` can put the previous version's address beside each version. Do that in a CTE, and filter afterwards.",
        "`lag(address)` is null for a first version, but also after a version with no address. To tell them apart, "
        "number each school's versions.",
    ],
    mistakes={
        "first_versions": "Each school's first version is in your result. It has no previous version, so it is not a "
        "move.",
        "names_counted": "A version in which only the name changed is in your result. Compare the two addresses.",
        "nulls_missed": "The changes from and to a null address are missing. `<>` is never true of a null.",
        "from_null_missed": "A change from a null address is missing. A null `old_address` does not always mean a "
        "first version.",
    },
)
def moves(trial: Trial, answer: Any) -> None:
    (back, renamed, found, still, *_), names, (one, two, three, four, five, _) = invent(trial)
    stories: dict[int, list[str | None]] = {
        back: [one, two, one],
        renamed: [three, three, None, None],
        found: [None, four],
        still: [five],
    }
    versions, pairs = [], []
    for school, story in stories.items():
        for n, address in enumerate(story):
            end = on(n + 2) if n + 1 < len(story) else None
            versions.append(Version(school, names[n if school == renamed else 0], address, on(n + 1), end))
            pairs.append((school, on(n + 1), story[n - 1] if n else None, address))
    make_table(trial, "history", HISTORY, versions)
    got = select(trial, answer, ["school_id", "moved_on", "old_address", "new_address"])
    later = [pair for pair in pairs if pair[1] > on(1)]
    expected = [pair for pair in later if pair[2] != pair[3]]
    wrong = {
        "first_versions": [pair for pair in pairs if pair[2] != pair[3]],
        "names_counted": later,
        "nulls_missed": [pair for pair in expected if None not in pair],
        "from_null_missed": [pair for pair in expected if pair[2]],
    }
    expect_rows(trial, got, expected, wrong)


@exercise(
    hints=[
        "Two things must be true of a row that you change. One is about the row itself, and one is about `staging`.",
        "A missing school has no row in `staging` to give the date, but any other row can. What does `max` give for an "
        "empty table, and would that value do any harm?",
    ],
    mistakes={
        "closed_again": "Versions that had already ended were given a new end. Change only open ones.",
        "all_closed": "Schools that are still in `staging` were closed too.",
        "rows_deleted": "The missing school's version was deleted. It was true for a time, so keep it, and give it an "
        "end.",
        "nothing_changed": "No row changed. Does your inner query compare the two tables' ids? Name the table on each "
        "side of the `=`. And the date cannot come from the missing school's own row, because it has none.",
        "clock_used": "The versions were ended on today's date. Use the snapshot's date, so that a load that runs "
        "late gives the same table.",
        "several_dates": "A query that stands for a value must give one row. `max` turns many equal dates into one.",
    },
)
def close_missing(trial: Trial, answer: Any) -> None:
    (stays, moved, gone, long_gone, also_gone, new), names, addresses = invent(trial)
    day = on(trial.random.randint(5, 9))
    versions = [
        Version(stays, names[0], addresses[0], on(1), None),
        Version(moved, names[1], addresses[1], on(1), on(2)),
        Version(moved, names[1], addresses[2], on(2), None),
        Version(gone, names[2], addresses[3], on(1), on(3)),
        Version(gone, names[2], addresses[4], on(3), None),
        Version(long_gone, names[3], addresses[5], on(1), on(4)),
        Version(also_gone, names[0], None, on(2), None),
    ]
    listed = [(stays, names[0], addresses[0]), (moved, names[1], addresses[5]), (new, names[4], addresses[1])]
    make_table(trial, "history", HISTORY, versions)
    history_shown = trial.situation
    make_table(trial, "staging", f"taken_on date, {SCHOOL}", [(day, *row) for row in listed])

    def closed(chosen: Callable[[Version], bool], end: date = day) -> list[Version]:
        return [version._replace(end=end) if chosen(version) else version for version in versions]

    missing = {gone, long_gone, also_gone}
    run(trial, answer, {"more than one row returned by a subquery": "several_dates"})
    [(today,)] = rows_of(trial, "SELECT current_date")
    wrong = {
        "clock_used": closed(lambda version: version.school in missing and not version.end, today),
        "closed_again": closed(lambda version: version.school in missing),
        "all_closed": closed(lambda version: not version.end),
        "rows_deleted": [version for version in versions if version.end or version.school not in missing],
        "nothing_changed": versions,
    }
    expect_table(trial, "history", closed(lambda version: version.school in missing and not version.end), wrong)

    fill(trial, "history", versions)
    fill(trial, "staging", [])
    trial.situation = f"{history_shown}This time, staging was empty."
    run(trial, answer)
    expect_table(trial, "history", versions, {})


@exercise(
    hints=[
        "Start from `deliveries`, and join `history` twice: once as of `sent_on`, and once for the open version.",
        "Both must be `LEFT JOIN`s, with all their conditions after `ON`. A condition in `WHERE` would remove the "
        "deliveries that have no such version.",
    ],
    mistakes={
        "both_ends": "A delivery on a version's end date found that version. A period does not include its end.",
        "first_day_missed": "A delivery on a version's first day did not find that version. A period includes its "
        "start.",
        "open_missed": "Deliveries that belong to an open version got no `address_then`. A comparison with a null "
        "`valid_to` is never true.",
        "now_needs_then": "A delivery with no version on its day got no `address_now` either. Join the open version "
        "to the delivery, and not to the version of its day.",
        "latest_taken": "A school that has gone got an `address_now`. Its latest version has ended, so it has no "
        "open one.",
        "deliveries_lost": "The rows that you gave are right, but deliveries with no version then, or none now, are "
        "missing. Use `LEFT JOIN`, with the conditions after `ON`.",
    },
)
def then_and_now(trial: Trial, answer: Any) -> None:
    (moved, closed, back, unknown, *_), names, addresses = invent(trial)
    versions = [
        Version(moved, names[0], addresses[0], on(2), on(4)),
        Version(moved, names[0], addresses[1], on(4), None),
        Version(closed, names[1], addresses[2], on(1), on(5)),
        Version(back, names[2], addresses[3], on(1), on(3)),
        Version(back, names[2], addresses[4], on(6), None),
    ]
    sent = [(moved, on(1, 31)), (moved, on(3, 31)), (moved, on(4)), (moved, on(7, 9)), (moved, on(7, 9))]
    sent += [(closed, on(2, 9)), (closed, on(5)), (back, on(2, 9)), (back, on(4, 9)), (unknown, on(2, 9))]
    make_table(trial, "history", HISTORY, versions)
    columns = "delivery_id integer, school_id integer, sent_on date, boxes integer"
    make_table(trial, "deliveries", columns, [(n, *delivery, 2) for n, delivery in enumerate(sent, start=1)])
    got = select(trial, answer, ["delivery_id", "address_then", "address_now"])
    now = {version.school: version.address for version in versions if not version.end}

    def joined(matches: Callable[[Version, date], bool]) -> list[Row]:
        rows: list[Row] = []
        for n, (school, day) in enumerate(sent, start=1):
            found = [version.address for version in versions if version.school == school and matches(version, day)]
            rows += [(n, address, now.get(school)) for address in found or [None]]
        return rows

    expected = joined(Version.covers)
    wrong = {
        "now_needs_then": [(n, then, then and current) for n, then, current in expected],
        "latest_taken": [(*row[:2], addresses[2]) if sent[row[0] - 1][0] == closed else row for row in expected],
        "both_ends": joined(lambda version, day: version.covers(day) or day == version.end),
        "first_day_missed": joined(lambda version, day: version.covers(day) and day != version.start),
        "open_missed": joined(lambda version, day: version.covers(day) and bool(version.end)),
    }
    found = list(got.itertuples(index=False, name=None))
    if {row for row in expected if None not in row} <= set(found) < set(expected):
        wrong["deliveries_lost"] = found
    expect_rows(trial, got, expected, wrong)


@exercise(
    hints=[
        "Join `history AS a` to `history AS b` on the school. Every version then meets itself, and each pair appears "
        "twice. Which condition on `valid_from` removes both problems?",
        "Keep the pairs in which `a` begins first. Make a `daterange` of each version's two dates, and test them.",
    ],
    mistakes={
        "itself": "Each version was paired with itself. One of a pair must begin before the other.",
        "both_orders": "Each pair is there twice, once in each order. `earlier` must be the earlier date.",
        "touching": "A version that begins on the date when another ends was reported. They have no day in common.",
        "open_missed": "An overlap with an earlier open version is missing. A comparison with a null `valid_to` is "
        "never true.",
        "schools_mixed": "Versions of different schools were compared. Join on the school too.",
    },
)
def clashes(trial: Trial, answer: Any) -> None:
    schools, names, addresses = invent(trial)
    periods: list[list[tuple[date, date | None]]] = [
        [(on(1), on(2)), (on(2), on(3)), (on(4), None)],  # sound
        [(on(1), on(3, 2)), (on(3), None)],  # one day in common
        [(on(1), on(9)), (on(2), on(3)), (on(5), on(6))],  # two inside one
        [(on(2), None), (on(6), None)],  # both open
    ]
    versions = [
        Version(school, name, addresses[n], *period)
        for school, name, own in zip(schools, names, periods, strict=False)
        for n, period in enumerate(own)
    ]
    make_table(trial, "history", HISTORY, versions)
    got = select(trial, answer, ["school_id", "earlier", "later"])

    def pairs(clash: Callable[[Version, Version], bool], mixed: bool = False) -> list[Row]:
        ordered = [(a, b) for a, b in permutations(versions, 2) if a.start < b.start]
        return [(a.school, a.start, b.start) for a, b in ordered if (mixed or a.school == b.school) and clash(a, b)]

    expected = pairs(lambda a, b: a.covers(b.start))
    itself = expected + [(version.school, version.start, version.start) for version in versions]
    backwards = [(school, later, earlier) for school, earlier, later in expected]
    wrong = {
        "itself": itself + backwards if len(got) > len(itself) else itself,  # with no test of the order, or with `<=`
        "both_orders": expected + backwards,
        "touching": pairs(lambda a, b: a.covers(b.start) or a.end == b.start),
        "open_missed": pairs(lambda a, b: a.covers(b.start) and bool(a.end)),
        "schools_mixed": pairs(lambda a, b: a.covers(b.start), mixed=True),
    }
    expect_rows(trial, got, expected, wrong)


@exercise(
    hints=[
        "Begin with an as-of query, and keep its row. It tells you which of the three cases you have.",
        "To split, do what the lesson did by hand: shorten the old version, and then insert. The new version needs "
        "the name and the `valid_to` of the row that you kept.",
        "Put all the statements inside one `with engine.begin() as connection:`. In each `UPDATE`, pick exactly one "
        "version of one school.",
    ],
    mistakes={
        "overlap": "The constraint refused two periods that overlap. Shorten the old version before you insert, end "
        "the new one where the old one ended, and leave the other versions alone.",
        "empty_period": "The version began on that very day, and you tried to split it. Change only its address.",
        "nothing_changed": "Your function raised no error, but the table is as it was. Were your changes committed? "
        "`engine.connect()` does not commit by itself.",
        "ended_version": "No version covers that day, but your function tried to split one that had ended. Test a "
        "version's end as well as its start.",
        "no_error": "No version covers that day, and your function raised no error.",
        "half_done": "A statement failed, but an earlier change was kept. Use one transaction for all of them.",
        "text_in_sql": "The address has a `'` in it, which broke your SQL. Pass it as a bound parameter.",
    },
)
def record_move(trial: Trial, answer: Any) -> None:
    (school, other, unknown, *_), names, addresses = invent(trial)
    versions = [
        Version(school, names[0], addresses[0], on(1), on(3)),
        Version(school, names[1], addresses[1], on(3), on(5)),
        Version(school, names[2], addresses[2], on(6), None),
        Version(other, names[3], addresses[3], on(3), None),
    ]
    make_table(trial, "history", f"{HISTORY}, {NO_OVERLAP}", versions)
    trial.sql("ALTER TABLE history ADD CONSTRAINT no_empty_address CHECK (address <> '')")
    shown = trial.situation

    moved = [(1, on(3, trial.random.randint(2, 31)), addresses[4]), (2, on(8, 17), addresses[5])]
    moved += [(0, on(2, 28), "Jl. Ma'ruf 3"), (1, on(3), addresses[4]), (2, on(6), addresses[5])]
    for place, day, address in moved:
        fill(trial, "history", versions)
        old, expected = versions[place], versions[:place] + versions[place + 1 :]
        expected.append(old._replace(address=address, start=day))
        if old.start < day:
            expected.append(old._replace(end=day))
        causes = {"violates exclusion constraint": "overlap"}
        if "'" in address:
            causes["syntax error"] = "text_in_sql"
        for again in (False, True):
            if again or old.start == day:
                causes['"history_check"'] = "empty_period"
            trial.situation = shown + "This was the second call with these arguments." * again
            trial.call(answer, trial.engine, school, address, day, if_raises=causes)
            is_first = day == moved[0][1] and not again
            expect_table(trial, "history", expected, {"nothing_changed": versions} if is_first else {})

    fill(trial, "history", versions)
    trial.situation = shown
    for stranger, day in [(school, on(5)), (other, on(2, 28)), (unknown, on(4))]:
        outcome = trial.attempt(answer, trial.engine, stranger, addresses[4], day)
        if not outcome.error:
            trial.mistake("no_error")
        if stranger == school and '"history_check"' in str(outcome.error):
            trial.mistake("ended_version")
        if not isinstance(outcome.error, ValueError):
            trial.fail("No version covers that day, so the error should be a `ValueError`.")
        expect_table(trial, "history", versions, {})

    trial.situation = f"{shown}The check's table also refuses an empty address, so that a statement fails."
    trial.attempt(answer, trial.engine, school, "", on(4))
    expect_table(
        trial, "history", versions, {"half_done": [versions[0], versions[1]._replace(end=on(4)), *versions[2:]]}
    )

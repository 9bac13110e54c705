"""Checks and hints for incident 5, The station is 9,600 km off course. Reading this gives the cause away."""

from datetime import datetime
from typing import Annotated, Any

import pandas as pd
from pydantic import Field
from sqlalchemy.exc import IntegrityError

from _support.incidents import execute, moment
from _support.made_up import iss_answer
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise
from etl_workbook.practice_api.clock import DAY, START

from .helpers import HOUR, TABLE, Answer, set_zone

# Each zone's distance from UTC in February, in seconds. To the west, misplaced rows land after the true ones.
ZONES = {"Africa/Johannesburg": 2 * HOUR, "Asia/Kolkata": 11 * HOUR // 2, "America/Sao_Paulo": -3 * HOUR}
COLUMNS = ["taken_at", "latitude", "longitude"]
TWO_HOURS = (
    "This works where the database is two hours ahead of UTC, and nowhere else. Do not correct for one zone. "
    "Take each time from its answer, and send it with its zone."
)
Row = tuple[datetime, float, float]


class Parameters(PracticeOnlyParameters):
    hours: Annotated[int, Field(ge=10, le=24)]


def invent_answers(trial: Trial, count: int) -> list[Answer]:
    """Half an hour apart, so that a shifted row lands on another's time."""
    first = START + trial.random.randint(1, 9) * DAY
    quarters = trial.random.sample(range(-200, 200), count)
    return [iss_answer(first + number * HOUR // 2, place / 4, place * 0.75) for number, place in enumerate(quarters)]


def rows_of(answers: list[Answer], early_by: int = 0) -> list[Row]:
    places = [(answer["timestamp"], answer["iss_position"]) for answer in answers]
    return [(moment(unix - early_by), float(at["latitude"]), float(at["longitude"])) for unix, at in places]


def arrange(trial: Trial, zone: str, rows: list[Row]) -> None:
    set_zone(trial.engine, zone)
    trial.sql(TABLE)
    statement = "INSERT INTO positions VALUES (:taken_at, :latitude, :longitude) ON CONFLICT DO NOTHING"
    execute(trial.engine, statement, [dict(zip(COLUMNS, row, strict=True)) for row in rows])


def positions(trial: Trial) -> set[Row]:
    rows = trial.sql("SELECT extract(epoch FROM taken_at), latitude, longitude FROM positions").itertuples(index=False)
    return {(moment(int(unix)), latitude, longitude) for unix, latitude, longitude in rows}


def expect_positions(trial: Trial, answers: list[Answer], symptoms: dict[str, Any]) -> None:
    got, expected = (pd.DataFrame(sorted(rows), columns=COLUMNS) for rows in (positions(trial), rows_of(answers)))
    trial.examine(got, expected, "The table `positions` does not hold the right rows.", symptoms)


@exercise(
    hints=[
        'Look at `to_row(answers[-1])["taken_at"]`. If somebody gave you that text, could you say which instant it is?',
        "PostgreSQL reads a time with no zone in its own zone. Send the zone too, and its setting no longer matters.",
        'Leave out the `strftime`. `datetime.fromtimestamp(answer["timestamp"], UTC)` knows its zone, and can be '
        "sent as it is.",
    ],
    mistakes={
        "no_zone": "The times still reach PostgreSQL without a zone, so it reads them in its own. `strftime` drops "
        "the zone: send the `datetime` itself.",
        "two_hours": TWO_HOURS,
        "setting_changed": "Your function changed the database's time zone for everybody. Somebody wanted it that "
        "way, and will change it back. Make the load right under any setting.",
        "second_run_fails": "Loading the same answers again broke the key. Keep the `ON CONFLICT`.",
    },
)
def load_safely(trial: Trial, answer: Any) -> None:
    for turn, (zone, ahead) in enumerate(ZONES.items()):
        earlier, *answers = invent_answers(trial, 4)
        earlier["timestamp"] -= DAY
        arrange(trial, zone, rows_of([earlier]))
        trial.situation = f"The database's time zone was {zone}. The answers were loaded twice."
        for _ in range(2):
            trial.call(answer, trial.engine, list(answers), if_raises={IntegrityError: "second_run_fails"})
        trial.engine.dispose()
        if trial.sql("SHOW timezone").iloc[0, 0] != zone:
            trial.mistake("setting_changed")
        rows = positions(trial)
        symptoms = {
            "no_zone": rows >= set(rows_of(answers, ahead)),
            "two_hours": turn and rows >= set(rows_of(answers, ahead - 2 * HOUR)),
        }
        expect_positions(trial, [earlier, *answers], symptoms)


@exercise(
    hints=[
        "Could moving the bad rows give you a complete table? Think of the two runs that added nothing.",
        "The raw answers are the truth for the stretch of time that they cover. Replace that stretch, and no more.",
        "In one transaction, run `DELETE FROM positions WHERE taken_at >= :first`, where `first` is the first "
        "answer's time as a `datetime` with its zone. Then insert the answers as `load_safely` does.",
    ],
    mistakes={
        "history_lost": "Good rows from before the first answer have gone or moved, and there is no other copy. "
        "Touch only the rows from that answer's time on, and give that time with its zone.",
        "misplaced_left": "Some positions are still stored at a wrong time. A wrong row can stand in the way of a "
        "right one, or, west of UTC, lie after the last answer's time. Delete everything from the first answer's "
        "time on, then load the answers with the mended code.",
        "holes_left": "Each row is now right, but some are missing. While the times were shifted, positions that "
        "landed on an existing key were thrown away. Only the raw answers have them.",
        "two_hours": TWO_HOURS,
    },
)
def repair_positions(trial: Trial, answer: Any) -> None:
    for turn, (zone, ahead) in enumerate(ZONES.items()):
        answers = invent_answers(trial, 40)
        history, kept, good, bad = answers[:12], answers[12:], answers[:24], answers[24:]
        arrange(trial, zone, rows_of(good) + rows_of(bad, ahead))
        for run in ("first", "second"):
            trial.situation = (
                f"The database had been set to {zone} at {moment(bad[0]['timestamp']):%Y-%m-%d %H:%M} UTC. "
                f"This was the {run} run of the repair."
            )
            trial.call(answer, trial.engine, list(kept))
            rows = positions(trial)
            symptoms = {
                "history_lost": not rows >= set(rows_of(history)),
                "two_hours": turn and rows >= set(rows_of(bad[-2:], ahead - 2 * HOUR)),
                "misplaced_left": rows - set(rows_of(answers)),
                "holes_left": True,
            }
            expect_positions(trial, answers, symptoms)

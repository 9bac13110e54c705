"""Checks and hints for incident 5, The station is 9,600 km off course. Reading this gives the cause away."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any

import pandas as pd
from pydantic import Field
from sqlalchemy.exc import IntegrityError

from _support.incidents import execute, moment
from _support.made_up import iss_answer
from _support.surroundings import in_tokyo
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise
from etl_workbook.practice_api.clock import DAY, START

from .helpers import HOUR, TABLE, Answer, set_zone

# Each zone's distance from UTC in February, in seconds. To the west, misplaced rows land after the true ones.
ZONES = {"Africa/Johannesburg": 2 * HOUR, "Asia/Kolkata": 11 * HOUR // 2, "America/Sao_Paulo": -3 * HOUR}
COLUMNS = ["taken_at", "latitude", "longitude"]
TWO_HOURS = "This works where the database is two hours ahead of UTC, and nowhere else."
KEY_BROKEN = "Your code tried to store a time that the table already held, and the key refused it."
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


def judge(trial: Trial, run_in: Callable[[str], tuple[list[Answer], dict[str, Any]]]) -> None:
    """Try every zone. A mistake must show in each one that has wrong rows, but history lost once is enough."""
    wrong = {}
    for zone in ZONES:
        answers, symptoms = run_in(zone)
        if positions(trial) != set(rows_of(answers)):
            wrong[zone] = symptoms
    for zone in list(wrong)[:1]:
        answers, symptoms = run_in(zone)  # again, because feedback shows the latest call
        everywhere = {name: all(each[name] for each in wrong.values()) for name in symptoms}
        expect_positions(trial, answers, everywhere | {"history_lost": symptoms.get("history_lost")})


@exercise(
    hints=[
        'Look at `to_row(answers[-1])["taken_at"]`. If somebody gave you that text, could you say which instant it is?',
        "PostgreSQL reads a time with no zone in its own zone. Send the zone too, and its setting no longer matters.",
        "In `to_row`, the time knows its zone until one step takes it away. Does PostgreSQL need that step?",
    ],
    mistakes={
        "no_zone": "Each time is wrong by exactly the database's distance from UTC, as in the incident.",
        "two_hours": TWO_HOURS,
        "setting_changed": "Your function changed the database's time zone for everybody. Somebody wanted it that "
        "way, and will change it back. Make the load right under any setting.",
        "second_run_fails": KEY_BROKEN,
        "computer_zone": "Your times depend on the zone of the computer that runs the code. The check's computer was "
        "in Tokyo.",
        "rows_lost": "The new rows are right, but a row that the table held before has gone.",
        "nothing_added": "There was no error, but the table has not changed.",
    },
)
def load_safely(trial: Trial, answer: Any) -> None:
    earlier, *answers, later = invent_answers(trial, 9)
    earlier["timestamp"] -= DAY
    later["timestamp"] += DAY
    before = set(rows_of([earlier, later]))

    def run_in(zone: str) -> tuple[list[Answer], dict[str, Any]]:
        arrange(trial, zone, list(before))
        trial.situation = f"The database's time zone was {zone}. Two answers were loaded, and then all seven."
        with in_tokyo():
            for batch in (answers[:2], answers):
                trial.call(answer, trial.engine, list(batch), if_raises={IntegrityError: "second_run_fails"})
        trial.engine.dispose()
        if trial.sql("SHOW timezone").iloc[0, 0] != zone:
            trial.mistake("setting_changed")
        rows, ahead = positions(trial), ZONES[zone]

        def early_by(seconds: int) -> bool:
            return rows == before | set(rows_of(answers, seconds))

        return [earlier, *answers, later], {
            "no_zone": early_by(ahead),
            "two_hours": early_by(ahead - 2 * HOUR),
            "computer_zone": early_by(ahead - 9 * HOUR) or early_by(-9 * HOUR),
            "rows_lost": rows - before == set(rows_of(answers)),
            "nothing_added": rows == before,
        }

    judge(trial, run_in)


@exercise(
    hints=[
        "Could moving the bad rows give you a complete table? Think of the two runs that added nothing.",
        "The raw answers are the truth for the stretch of time that they cover. Replace that stretch, and no more.",
        "Where does that stretch begin? In a zone west of UTC, can a wrong row lie after the last answer's time?",
    ],
    mistakes={
        "history_lost": "Good rows from before the first answer have gone or moved, and there is no other copy of "
        "them.",
        "misplaced_left": "Some positions are still stored at the wrong times that the incident gave them.",
        "holes_left": "Each row is now at its true time, but some answers have no row.",
        "two_hours": TWO_HOURS,
        "key_broken": KEY_BROKEN,
        "shifted_again": "The earlier rows are safe, but the answers are now all wrong by the database's distance "
        "from UTC, as in the incident.",
    },
)
def repair_positions(trial: Trial, answer: Any) -> None:
    answers = invent_answers(trial, 40)
    history, kept, good, bad = answers[:12], answers[12:], answers[:24], answers[24:]
    for number, coordinate in enumerate(["latitude", "longitude"]):  # an orbit returns to each of them
        history[number]["iss_position"][coordinate] = kept[number]["iss_position"][coordinate]

    def run_in(zone: str) -> tuple[list[Answer], dict[str, Any]]:
        ahead, right = ZONES[zone], set(rows_of(answers))
        arrange(trial, zone, rows_of(good) + rows_of(bad, ahead))
        for run in ("first", "second"):
            trial.situation = (
                f"The database had been set to {zone} at {moment(bad[0]['timestamp']):%Y-%m-%d %H:%M} UTC. "
                f"This was the {run} run of the repair."
            )
            with in_tokyo():
                trial.call(answer, trial.engine, list(kept), if_raises={IntegrityError: "key_broken"})
            if (rows := positions(trial)) != right:
                break
        return answers, {
            "history_lost": not rows >= set(rows_of(history)),
            "two_hours": ahead != 2 * HOUR and rows >= set(rows_of(bad[-2:], ahead - 2 * HOUR)),
            "shifted_again": rows >= set(rows_of(kept[11:], ahead)),
            "misplaced_left": rows - right and rows - right <= set(rows_of(bad, ahead)),
            "holes_left": rows < right,
        }

    judge(trial, run_in)

"""An invented bike-hire app for lesson 23, and `peek`, whose decoder is in lessons/_support/changes.py."""

from random import Random

from sqlalchemy import Engine, text

from _support.changes import peek

__all__ = ["busy_hour", "open_app", "peek"]

STATIONS = ["Castle Gate", "Fish Market", "King's Wharf", "Mill Lane", "Old Bridge", "Parc Émile", "University"]
COLUMNS = "bike_id integer PRIMARY KEY, rider_id integer, station text"
TABLES = f"""
    DROP PUBLICATION IF EXISTS for_warehouse;
    DROP SCHEMA IF EXISTS app, warehouse CASCADE;
    CREATE SCHEMA app;
    CREATE SCHEMA warehouse;
    CREATE TABLE app.bookings ({COLUMNS});
    CREATE TABLE warehouse.bookings ({COLUMNS})
"""
BOOK = text("INSERT INTO app.bookings VALUES (:bike, :rider, :station)")
MOVE = text("UPDATE app.bookings SET station = :station WHERE bike_id = :bike")
CANCEL = text("DELETE FROM app.bookings WHERE bike_id = :bike")


def open_app(engine: Engine) -> None:
    """Make both tables afresh, and book bikes 1 to 40."""
    dice = Random(23)
    with engine.begin() as connection:
        connection.execute(text(TABLES))
        connection.execute(BOOK, [_booking(dice, bike) for bike in range(1, 41)])


def busy_hour(engine: Engine) -> None:
    """Make ten bookings, move three and cancel ten, each in a transaction of its own."""
    with engine.connect() as connection:
        booked = list(connection.execute(text("SELECT bike_id FROM app.bookings ORDER BY bike_id")).scalars())
        dice = Random(str(booked))
        new = dice.sample([bike for bike in range(1, 100) if bike not in booked], 10)
        cancelled = dice.sample(booked, min(10, len(booked)))
        for statement, bikes in [(BOOK, new), (MOVE, new[:3]), (CANCEL, cancelled)]:
            for bike in bikes:
                connection.execute(statement, _booking(dice, bike))
                connection.commit()


def _booking(dice: Random, bike: int) -> dict[str, int | str]:
    return {"bike": bike, "rider": dice.randint(1, 500), "station": dice.choice(STATIONS)}

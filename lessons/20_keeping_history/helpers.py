"""Half a year of the charity's list of schools, and of its deliveries. The changes and deliveries are invented."""

from datetime import date
from random import Random

import pandas as pd
from sqlalchemy import Engine, text

from etl_workbook.practice_api import PracticeApi

SCHOOLS = 200
STREETS = ["Anggrek", "Cempaka", "Dahlia", "Kenanga", "Mawar", "Melati"]
# The month in which each of school 7's addresses is first listed.
SCHOOL_7 = {1: "Jl. Mawar 5", 4: "Jl. Melati 20", 6: "Jl. Dahlia 8"}
CLOSED_IN_JULY = 9
TABLES = """
    DROP TABLE IF EXISTS snapshots, staging, deliveries;
    CREATE TABLE snapshots (taken_on date, school_id integer, name text, address text);
    CREATE TABLE staging (LIKE snapshots);
    CREATE TABLE deliveries (delivery_id serial, school_id integer, sent_on date, boxes integer)
"""


def invent_snapshots(api: PracticeApi, dice: Random) -> pd.DataFrame:
    """Each month, ten schools move and two are renamed."""
    records = api.records("schools")[:SCHOOLS]
    names = {number: record["sekolah"] for number, record in enumerate(records, start=1)}
    addresses = {number: record["alamat_jalan"] for number, record in enumerate(records, start=1)}
    others = list(range(10, SCHOOLS + 1))
    rows = []
    for month in range(1, 8):
        addresses[7] = SCHOOL_7.get(month, addresses[7])
        for number in dice.sample(others, 10) if month > 1 else []:
            addresses[number] = f"Jl. {dice.choice(STREETS)} {dice.randint(1, 200)}"
        for number in dice.sample(others, 2) if month > 1 else []:
            names[number] += " BARU"
        listed = [number for number in names if (month, number) != (7, CLOSED_IN_JULY)]
        rows += [(date(2026, month, 1), number, names[number], addresses[number]) for number in listed]
    return pd.DataFrame(rows, columns=["taken_on", "school_id", "name", "address"])


def invent_deliveries(dice: Random) -> pd.DataFrame:
    rows = [(7, date(2026, 3, 12), 4), (7, date(2026, 4, 1), 2), (7, date(2026, 6, 15), 3)]
    for month in range(1, 7):
        for number in dice.sample(range(10, SCHOOLS + 1), 100):
            rows.append((number, date(2026, month, dice.randint(1, 28)), dice.randint(1, 6)))
    return pd.DataFrame(rows, columns=["school_id", "sent_on", "boxes"])


def load_tables(api: PracticeApi, engine: Engine) -> None:
    dice = Random(20)
    with engine.begin() as connection:
        connection.execute(text(TABLES))
        invent_snapshots(api, dice).to_sql("snapshots", connection, if_exists="append", index=False)
        invent_deliveries(dice).to_sql("deliveries", connection, if_exists="append", index=False)

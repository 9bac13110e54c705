"""Lesson 11's bronze tables, two more that the company overwrites, and the `dbt` command for a notebook."""

import random
from typing import Any

import pandas as pd
from sqlalchemy import ARRAY, Text, text

from _support.dbt_runs import dbt

__all__ = ["dbt", "load_bronze"]

ADVERTISED = ["GB", "IE", "KE", "NG", "NZ", "ZA"]
OVERWRITTEN = """
    CREATE TABLE bronze.budgets (country_code text, pounds integer);
    CREATE TABLE bronze.accounts (main_domain text, plan text, seats integer, checked_at timestamp);
    INSERT INTO bronze.accounts
    VALUES ('ucd.ie', 'free', 50, '2026-03-08 02:00'), ('uonbi.ac.ke', 'campus', 400, '2026-03-08 02:00')
"""


def load_bronze(lesson: Any) -> None:
    """Start again: drop what dbt made, and fill bronze as lesson 11 did, but with six countries' universities only."""
    universities = pd.DataFrame(lesson.api.records("universities"), columns=["name", "alpha_two_code", "domains"])
    universities = universities[universities["alpha_two_code"].isin(ADVERTISED)].assign(load_number=1)
    kenya_again = universities[universities["alpha_two_code"] == "KE"].assign(load_number=2)
    names = {"codes.alpha_2": "code", "names.common": "name", "region": "region", "population": "population"}
    countries = pd.json_normalize(lesson.api.records("countries_v5"))[list(names)].rename(columns=names)
    dice, domains = random.Random(11), sorted({domains[0] for domains in universities["domains"]})
    invented = [(domain, f"2026-03-0{day}", dice.randint(0, 9)) for day in range(1, 8) for domain in domains]
    signups = pd.DataFrame(invented, columns=["main_domain", "day", "students"])
    with lesson.engine.begin() as connection:
        connection.execute(text(f"DROP SCHEMA IF EXISTS bronze, dev CASCADE; CREATE SCHEMA bronze; {OVERWRITTEN}"))
        types: Any = {"domains": ARRAY(Text)}
        both_loads = pd.concat([universities, kenya_again])
        both_loads.to_sql("universities", connection, schema="bronze", index=False, dtype=types)
        for name, table in {"countries": countries, "signups": signups}.items():
            table.astype("str").assign(load_number=1).to_sql(name, connection, schema="bronze", index=False)

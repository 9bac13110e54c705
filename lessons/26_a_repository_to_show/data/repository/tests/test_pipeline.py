"""The whole pipeline, from HTTP to the marts, with the real dbt."""

import pytest
from sqlalchemy import text

from pipeline.__main__ import run

AVON = {"name": " Avon College ", "country": "Peru", "domains": ["Avon.edu.PE", "avon.org"]}
BIRCH = {"name": "Birch University", "country": "United States", "domains": ["birch.edu"]}
CEDAR = {"name": "Cedar Institute", "country": "Norway", "domains": ["cedar.no"]}
HISTORY = "SELECT name, dbt_valid_to IS NULL FROM analytics.university_history ORDER BY main_domain, dbt_valid_from"


def rows(engine, query):
    with engine.connect() as connection:
        return connection.execute(text(query)).all()


def test_a_second_run_changes_nothing(engine, web):
    web.answers = [(200, [AVON, BIRCH])] * 2
    run()
    run()
    assert rows(engine, "SELECT * FROM analytics.universities ORDER BY name") == [
        ("avon.edu.pe", "Avon College", "Peru", "academic"),
        ("birch.edu", "Birch University", "United States", "edu"),
    ]
    assert rows(engine, "SELECT * FROM analytics.domain_kinds ORDER BY kind") == [("academic", 1, 50), ("edu", 1, 50)]
    assert rows(engine, HISTORY) == [("Avon College", True), ("Birch University", True)]


def test_the_history_shows_a_new_name_and_a_removal(engine, web):
    web.answers = [(200, [AVON, BIRCH]), (200, [AVON | {"name": "Avon University"}, CEDAR])]
    run()
    run()
    assert rows(engine, HISTORY) == [
        ("Avon College", False),
        ("Avon University", True),
        ("Birch University", False),
        ("Cedar Institute", True),
    ]


def test_a_renamed_field_fails_the_run_and_spares_the_marts(engine, web):
    web.answers = [(200, [BIRCH]), (200, [{"name": "Birch University", "country": "Peru", "sites": ["birch.edu"]}])]
    run()
    with pytest.raises(RuntimeError, match="dbt build failed"):
        run()
    assert rows(engine, "SELECT main_domain FROM analytics.universities") == [("birch.edu",)]
    assert rows(engine, HISTORY) == [("Birch University", True)]
    assert rows(engine, "SELECT status FROM raw.runs ORDER BY run_id") == [("succeeded",), ("failed",)]

import pytest
from sqlalchemy import text

from pipeline import alert

ADD_RUN = text("INSERT INTO raw.runs (status, finished_at) VALUES (:status, now() - :hours * interval '1 hour')")


@pytest.mark.parametrize(
    ("runs", "alerts"),
    [([("succeeded", 25)], 0), ([("succeeded", 27)], 1), ([("succeeded", 27), ("failed", 1)], 1), ([], 1)],
)
def test_only_a_recent_success_keeps_the_alert_quiet(engine, web, runs, alerts):
    web.answers = [(200, {})]
    with engine.begin() as connection:
        for status, hours in runs:
            connection.execute(ADD_RUN, {"status": status, "hours": hours})
    assert alert.main() == alerts
    assert len(web.posted) == alerts


def test_a_missing_database_is_an_alert(web, monkeypatch):
    monkeypatch.setenv("POSTGRES_DB", "no_such_database")
    web.answers = [(200, {})]
    assert alert.main() == 1
    assert "cannot be read" in web.posted[0]["text"]


def test_the_webhook_stays_secret_when_it_fails(engine, web, capsys):
    web.answers = [(500, {})]
    assert alert.main() == 1
    printed = capsys.readouterr().out
    assert "could not be sent" in printed and "secret" not in printed

import pytest
from sqlalchemy import text

from pipeline.ledger import recorded_run


def test_a_failure_is_raised_and_recorded(engine):
    with pytest.raises(ValueError), recorded_run(engine):
        raise ValueError("no data")
    with engine.connect() as connection:
        runs = connection.execute(text("SELECT status, error FROM raw.runs")).all()
    assert runs == [("failed", "ValueError: no data")]

"""Keep each answer whole, unless it is much shorter than the one before."""

import json

from sqlalchemy import Engine, text

NEWEST_SIZE = text("SELECT jsonb_array_length(body) FROM raw.answers ORDER BY answer_id DESC LIMIT 1")
INSERT = text("INSERT INTO raw.answers (body) VALUES (:body)")


def load(engine: Engine, records: list[dict], min_percent: int = 90) -> None:
    with engine.begin() as connection:
        before = connection.scalar(NEWEST_SIZE) or 0
        # The history would record each missing university as removed, and that cannot be undone.
        if len(records) * 100 < before * min_percent:
            raise ValueError(f"Refused {len(records)} records, because the last answer had {before}.")
        connection.execute(INSERT, {"body": json.dumps(records)})

"""Record each run, and how it ended, in raw.runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Engine, text

START = text("INSERT INTO raw.runs DEFAULT VALUES RETURNING run_id")
FINISH = text("UPDATE raw.runs SET finished_at = now(), status = :status, error = :error WHERE run_id = :run_id")


@contextmanager
def recorded_run(engine: Engine) -> Iterator[None]:
    """It has its own transactions, so the record of a failure is not rolled back with the work."""
    with engine.begin() as connection:
        run_id = connection.scalar(START)
    ending = {"status": "succeeded", "error": None}
    try:
        yield
    except BaseException as error:
        ending = {"status": "failed", "error": f"{type(error).__name__}: {error}"}
        raise
    finally:
        with engine.begin() as connection:
            connection.execute(FINISH, {"run_id": run_id, **ending})

"""A run to kill: nightly.py SERVICE URL DATABASE_URL [N]. With N, it dies after its Nth database statement."""

import os
import sys
import threading
from dataclasses import replace
from datetime import datetime
from itertools import count

from pydantic import BaseModel

from etl_workbook.etl import CursorPaging, Incremental, Pipeline
from etl_workbook.etl.database import Database
from etl_workbook.pipelines import schools


class Order(BaseModel):
    id: int
    status: str
    updated_at: datetime


changes = Incremental("updated_at", "updated_since")
PIPELINES = {
    "schools": replace(schools.pipeline, pages=replace(schools.pages, size=100)),
    "orders": Pipeline("orders", CursorPaging("data"), Order, "id", incremental=changes),
}


def die_after(statements):
    run, numbers = Database._run, count(1)

    def counted(database, statement):
        def then_die(cursor):
            result = statement(cursor)
            if next(numbers) == statements:
                os._exit(9)
            return result

        is_first_thread = threading.current_thread() is threading.main_thread()  # which hands it to the second
        return run(database, statement if is_first_thread else then_die)

    Database._run = counted


if __name__ == "__main__":
    service, url, database_url, *statements = sys.argv[1:]
    if statements:
        die_after(int(statements[0]))
    PIPELINES[service].run(url, database_url)

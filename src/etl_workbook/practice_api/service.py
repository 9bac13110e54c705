"""What the practice API needs from each service that it imitates."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from random import Random

from etl_workbook.errors import WorkbookError
from etl_workbook.practice_api.dataset import Dataset
from etl_workbook.practice_api.messages import Request, Response


class Service(ABC):
    made_up = True  # False when it serves a user's dump of the real service

    @abstractmethod
    def answer(self, request: Request) -> Response: ...

    def error(self, status: int, message: str) -> dict:
        """The body of an error, as this service writes one."""
        return {"status": status, "message": message}

    def records(self) -> list[dict]:
        raise WorkbookError("This service holds no records. Send it a request instead.")

    def serve(self, records: list[dict]) -> None:
        raise WorkbookError("This service cannot serve records. Use api.mount(path, handler) to replace it.")

    def next_day(self, random: Random) -> None:
        """Change the data as a day would. Most services' data stays as it is."""
        return None


class Handler(Service):
    """A service that is just a function."""

    def __init__(self, function: Callable[[Request], Response]) -> None:
        self.function = function

    def answer(self, request: Request) -> Response:
        return self.function(request)


class Listing(Service):
    """A service with a list of records, which is loaded when it is first needed."""

    def __init__(self, dump: Dataset | None = None) -> None:
        self.invented = 0
        if dump is not None:
            self.dataset = dump
            self.made_up = False

    @abstractmethod
    def load(self) -> Dataset: ...

    @abstractmethod
    def invent(self, like: dict, number: int) -> dict:
        """A record like the given one, under a key that no other has."""

    @cached_property
    def dataset(self) -> Dataset:
        return self.load()

    def records(self) -> list[dict]:
        return self.dataset.records()

    def serve(self, records: list[dict]) -> None:
        self.dataset = Dataset.of(records)

    def new_record(self, like: dict) -> dict:
        self.invented += 1
        return self.invent(like, self.invented)

    def shift(self, by: int) -> None:
        """Insert records at the front or, if `by` is negative, remove them."""
        rows = self.dataset.rows
        added = Dataset.of(self.new_record(first) for first in Dataset(rows[:1]).shared * by)
        self.dataset = Dataset(added.rows + rows[max(-by, 0) :])

"""The trips that a check serves, and what it sees of the requests for them."""

import contextlib
import json
import socket
from collections.abc import Callable
from random import Random
from typing import Any
from unittest import mock

from etl_workbook.checks import Trial
from etl_workbook.practice_api import Request, Response

from .bike_hire import PATH, BikeHire, Variant, make_trips

Rows = list[dict[str, Any]]


def batch(variant: Variant, random: Random, count: int) -> tuple[Rows, Rows, Rows]:
    """The rows that the good trips should become, the bad records, and all the records as the API writes them."""
    trips = make_trips(random, count)
    damaged = random.randint(3, 6)
    good, bad = trips[damaged:], variant.bad_records(trips[:damaged])
    good[0] |= {"distance_m": 0}  # odd but allowed, like the next
    good[1] |= {"duration_s": 86_400}
    records = [*map(variant.record, good), *bad]
    random.shuffle(records)
    return good, bad, records


class WatchedServer(BikeHire):
    def __init__(self, variant: Variant, records: Rows) -> None:
        super().__init__(variant, records)
        self.pages: list[Rows] = []  # the records of each answer so far
        self._read: dict[bytes, Rows] = {}  # so that a loop that never ends does not fill the memory

    def answer(self, request: Request) -> Response:
        response = super().answer(request)
        self.pages.append(self._read.setdefault(response.body, json.loads(response.body)[self.variant.listed]))
        return response


def serve(trial: Trial, records: Rows) -> WatchedServer:
    server = WatchedServer(Variant(trial.variant), records)
    trial.api.mount(PATH, server)
    return server


def note_time_outs(port: int) -> Callable[[], list[float | None]]:
    """Runs in the answer's process. From now on, note the time-out of each wait for an answer from that port.

    This shows a missing time-out at once, where a silent server would show it only after a long wait.
    """
    noted: set[float | None] = set()

    def recv_into(connection: socket.socket, *arguments: Any) -> int:
        with contextlib.suppress(OSError):  # the server may have hung up
            if connection.getpeername()[1:] == (port,):
                noted.add(connection.gettimeout())
        return receive(connection, *arguments)

    receive = socket.socket.recv_into
    mock.patch.object(socket.socket, "recv_into", recv_into).start()
    return lambda: list(noted)

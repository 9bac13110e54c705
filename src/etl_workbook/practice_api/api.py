"""The practice API: its services, its queue of faults and its log."""

import os
import threading
import urllib.request
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, Self

from etl_workbook import services
from etl_workbook.errors import WorkbookError
from etl_workbook.practice_api import shop
from etl_workbook.practice_api.clock import DAY, Clock
from etl_workbook.practice_api.countries import KEY, Countries, CountriesV5
from etl_workbook.practice_api.dataset import read_dumps
from etl_workbook.practice_api.faults import RETIRED, RETIRED_PATH, Fault, take_fault
from etl_workbook.practice_api.iss import CelesTrak, OpenNotify, WhereTheIss
from etl_workbook.practice_api.messages import Refusal, Request, Response, json_response
from etl_workbook.practice_api.persons import Persons
from etl_workbook.practice_api.schools import Schools
from etl_workbook.practice_api.server import HOST, Server
from etl_workbook.practice_api.service import Handler, Listing, Service
from etl_workbook.practice_api.universities import Universities

LONGEST_LOG = 10_000
PATHS = services.PATHS | shop.PATHS


class PracticeApi:
    key = KEY

    def __init__(self, seed: int = 0, data: str | Path | None = None, port: int = 0, schools: int = 5000) -> None:
        dumps = {} if data is None else read_dumps(Path(data).expanduser())
        self.seed, self.port = seed, port
        self.clock = Clock()
        self.log: list[Request] = []
        self.faults: list[Fault] = []
        countries = Countries(dumps.get("countries"))
        self.services: dict[str, Service] = {
            "universities": Universities(dumps.get("universities")),
            "countries": countries,
            "countries_v5": CountriesV5(countries),
            "schools": Schools(schools, seed, dumps.get("schools")),
            "persons": Persons(seed, self.clock),
            "iss": OpenNotify(self.clock),
            "wheretheiss": WhereTheIss(self.clock),
            "celestrak": CelesTrak(),
            "orders": shop.Orders(seed, self.clock),
            "customers": shop.Customers(seed),
            "products": shop.Products(seed),
        }
        self._names = {path: name for name, path in PATHS.items()}
        self._previous: dict[str, Response] = {}
        self._days = 0
        self._lock = threading.RLock()
        self._server: Server | None = None

    def __repr__(self) -> str:
        return f"PracticeApi(seed={self.seed})"

    def start(self) -> Self:
        if self._server is None:
            self._server = Server(self.port, self._answer)
            self.port = self._server.port
            _go_round_any_proxy()
        return self

    def close(self) -> None:
        if self._server is not None:
            self._server.close()
            self._server = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def base_url(self) -> str:
        if not self.port:
            raise WorkbookError("The practice API has no address yet. Call api.start() first.")
        return f"http://{HOST}:{self.port}"

    def url(self, service: str) -> str:
        self._service(service)
        return self.base_url + PATHS.get(service, service)

    def mount(self, path: str, handler: Service | Callable[[Request], Response]) -> None:
        """Serve one more path, or replace a service, under the same faults and log."""
        if not path.startswith("/") or "?" in path:
            raise WorkbookError(f"{path!r} is not a path. Start it with a slash, and leave out any query.")
        name = self._names.setdefault(path.rstrip("/"), path)
        self.services[name] = handler if isinstance(handler, Service) else Handler(handler)

    def fail(
        self, kind: str | int, times: int | None = 1, after: int = 0, *, service: str | None = None, **options: Any
    ) -> None:
        """Queue a fault: let `after` requests through, then spoil `times` of them (None: all of them)."""
        if service is not None:
            self._service(service)
        fault = Fault(kind, times, after, service or ("countries" if kind == "retired" else None), options)
        if times != 0:
            self.faults.append(fault)

    def heal(self) -> None:
        with self._lock:
            self.faults.clear()

    def records(self, service: str) -> list[dict]:
        """A copy of what the service now holds, untouched by faults."""
        with self._lock:
            return self._service(service).records()

    def serve(self, service: str, records: list[dict]) -> None:
        """Serve these records from now on."""
        with self._lock:
            self._service(service).serve(records)

    def prepare(self, service: str) -> None:
        """Load or generate a service's records now, rather than during its first request."""
        with self._lock:
            if isinstance(listing := self._service(service), Listing):
                _ = listing.dataset

    def next_day(self) -> None:
        """Move the clock on by a day, and change the data as a day would."""
        with self._lock:
            self._days += 1
            self.clock.advance(DAY)
            for name, service in self.services.items():
                service.next_day(Random(f"{name} {self.seed} {self._days}"))

    def _service(self, name: str) -> Service:
        if name not in self.services:
            raise WorkbookError(f"The practice API has no service {name!r}. It has {', '.join(self.services)}.")
        return self.services[name]

    def _answer(self, request: Request) -> Response:
        with self._lock:
            name = self._names.get(request.path.rstrip("/"))
            if name is not None:
                response = self._ask(name, request)
            elif request.path == RETIRED_PATH:
                response = json_response(RETIRED)
            else:
                response = json_response({"status": 404, "message": "Not Found", "paths": list(self._names)}, 404)
            request.status = response.status
            self.log.append(request)
            del self.log[:-LONGEST_LOG]
        if name is None or self.services[name].made_up:
            return replace(response, headers=response.headers | {"X-Practice-Api": "1"})
        return response

    def _ask(self, name: str, request: Request) -> Response:
        service, previous = self.services[name], self._previous.get(name)
        fault = take_fault(self.faults, name, service, previous)
        try:
            response = fault.answer(request, service, previous) if fault else service.answer(request)
            if response.status == 200 and (fault is None or fault.kind in ("hang", "shift_pages")):
                self._previous[name] = response
        except Refusal as refusal:
            response = json_response(service.error(refusal.status, str(refusal)), refusal.status)
            response = replace(response, headers=refusal.headers)
        except Exception as error:  # a mounted handler's bug, or served records of the wrong shape
            response = json_response(service.error(500, f"{type(error).__name__}: {error}"), 500)
        if fault is None:
            return response
        request.fault = fault.kind
        return fault.deliver(response)


def _go_round_any_proxy() -> None:
    """A school's or an office's proxy cannot reach this computer, and `requests` would send it our requests too."""
    # Python stops reading macOS's and Windows' own proxy settings once any such variable is set.
    for scheme, address in urllib.request.getproxies().items():
        os.environ.setdefault(f"{scheme}_proxy", address)
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if direct != "*" and HOST not in direct.split(","):
        os.environ["no_proxy"] = f"{direct},{HOST}".lstrip(",")

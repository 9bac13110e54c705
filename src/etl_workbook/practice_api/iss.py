"""The services that follow the space station: Open Notify, wheretheiss.at and CelesTrak."""

from abc import abstractmethod

from etl_workbook.errors import WorkbookError
from etl_workbook.practice_api import orbit
from etl_workbook.practice_api.clock import Clock
from etl_workbook.practice_api.dataset import Dataset
from etl_workbook.practice_api.messages import Refusal, Request, Response, json_response
from etl_workbook.practice_api.service import Service

CATALOGUE_NUMBER = 25544


class Tracker(Service):
    """Answers with the position at the clock's time, and moves the clock on."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.script: list[dict] = []

    @abstractmethod
    def report(self, timestamp: int) -> dict: ...

    def records(self) -> list[dict]:
        return Dataset.of(self.script or [self.report(self.clock.now)]).records()

    def serve(self, records: list[dict]) -> None:
        if not records:
            raise WorkbookError("Give at least one answer to serve, or use api.fail('empty').")
        self.script = Dataset.of(records).records()

    def answer(self, request: Request) -> Response:
        now = self.clock.tick()
        if self.script:
            return json_response(self.script.pop(0) if len(self.script) > 1 else self.script[0])
        return json_response(self.report(now))


class OpenNotify(Tracker):
    def report(self, timestamp: int) -> dict:
        at = orbit.position(timestamp)
        position = {"latitude": f"{at.geocentric_latitude:.4f}", "longitude": f"{at.longitude:.4f}"}
        return {"message": "success", "timestamp": timestamp, "iss_position": position}

    def error(self, status: int, message: str) -> dict:
        return {"message": "error", "reason": message}


class WhereTheIss(Tracker):
    def report(self, timestamp: int) -> dict:
        at = orbit.position(timestamp)
        return {
            "name": "iss",
            "id": CATALOGUE_NUMBER,
            # Rounded, because the last digits differ from one processor to another.
            **{name: round(getattr(at, name), 6) for name in ("latitude", "longitude", "altitude", "velocity")},
            "visibility": "daylight" if at.sunlit else "eclipsed",
            "timestamp": timestamp,
            "units": "kilometers",
        }

    def error(self, status: int, message: str) -> dict:
        return {"error": message, "status": status}


class CelesTrak(Service):
    def answer(self, request: Request) -> Response:
        if request.params.get("FORMAT", "").upper() not in ("TLE", "3LE"):
            raise Refusal(400, "Name the format: the practice API serves FORMAT=TLE")
        found = request.params.get("CATNR") == str(CATALOGUE_NUMBER)
        text = orbit.element_set().replace("\n", "\r\n") if found else "No GP data found"
        return Response(text.encode("utf-8"), content_type="text/plain; charset=utf-8")

"""The Indonesian schools API."""

import json
from random import Random

from etl_workbook.errors import WorkbookError
from etl_workbook.practice_api.dataset import Dataset, array
from etl_workbook.practice_api.messages import Request, Response, encode
from etl_workbook.practice_api.school_generator import generate, guid
from etl_workbook.practice_api.service import Listing

MOST_SCHOOLS = 5_000_000
ENVELOPE = b'{"creator":"ETL Workbook","status":"success","dataSekolah":%b,"total_data":%d,"page":%d,"per_page":%d}'


class Schools(Listing):
    def __init__(self, count: int, seed: int, dump: Dataset | None) -> None:
        if not isinstance(count, int) or not 0 <= count <= MOST_SCHOOLS:
            raise WorkbookError(f"schools must be a whole number from 0 to {MOST_SCHOOLS:,}, not {count!r}.")
        super().__init__(dump)
        self.count, self.seed = count, seed

    def load(self) -> Dataset:
        return generate(self.count, self.seed)

    def invent(self, like: dict, number: int) -> dict:
        key = guid(Random(f"new school {self.seed} {number}").getrandbits(128))
        return like | {"id": key, "npsn": str(90_000_000 + number), "sekolah": f"{like.get('bentuk')} BARU {number}"}

    def error(self, status: int, message: str) -> dict:
        return {"creator": "ETL Workbook", "status": "failed", "message": message}

    def answer(self, request: Request) -> Response:
        page, size = request.number("page", 1, least=1), request.number("perPage", 5, least=1)
        rows = self.dataset.rows
        return Response(ENVELOPE % (array(rows[(page - 1) * size : page * size]), len(rows), page, size))

    def next_day(self, random: Random) -> None:
        """Of each thousand schools, two close, ten move house and four get a new neighbour."""
        rows = list(self.dataset.rows)
        events = ["close", "move", "open", "move", "move", "move", "open", "move"]
        chosen = random.sample(range(len(rows)), min(len(rows), max(3, len(rows) * 16 // 1000)))
        plan = {index: events[turn % len(events)] for turn, index in enumerate(chosen)}
        for index in sorted(plan, reverse=True):  # from the back, so that the other indexes stay true
            school = json.loads(rows[index])
            if plan[index] == "close":
                del rows[index]
            elif plan[index] == "open":
                rows.insert(index + 1, encode(self.new_record(school)))
            else:
                rows[index] = encode(school | {"alamat_jalan": f"Jl. Baru No. {random.randrange(1, 10_000)}"})
        self.dataset = Dataset(rows)

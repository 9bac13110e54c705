"""Stage incident 3. Reading this gives the cause away."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import pandas as pd
from sqlalchemy import Engine

from _support.incidents import execute, job_log
from etl_workbook.practice_api import PracticeApi
from etl_workbook.practice_api.clock import DAY, START

COLUMNS = ["application", "code", "funding"]
CODES = ["ZA", "ZA", "ZA", "BW", "BW", "NA", "NA", "ZM", "ZW", "MZ", None]
FUNDING = ["Family", "Family", "Loan", "Scholarship", "None", None]
TABLE = """
    DROP TABLE IF EXISTS applications;
    CREATE TABLE applications (application text, code text, funding text, decision text)
"""
STAFF_WORK = """
    UPDATE applications SET decision = CASE WHEN application::int % 3 = 0 THEN 'decline' ELSE 'offer' END
    WHERE code IS NOT NULL;
    UPDATE applications SET funding = 'Employer' WHERE application = '00007';
    INSERT INTO applications VALUES ('90001', 'BW', 'Loan', 'offer'), ('90002', 'ZM', 'Family', NULL)
"""


def write_week(path: Path, rows: pd.DataFrame) -> Path:
    rows[COLUMNS].to_csv(path, index=False, encoding="utf-8")
    return path


def stage(api: PracticeApi, engine: Engine, job: Callable[[Engine, Path], None], weeks: int) -> tuple[str, list[Path]]:
    """Run the job on each week's file, and return its log and the files."""
    execute(engine, TABLE)
    countries = [{"code": record["cca2"], "name": record["name"]["common"]} for record in api.records("countries")]
    pd.DataFrame(countries).to_sql("countries", engine, if_exists="replace", index=False)
    random, paths, applied = Random(3), [], 0
    with job_log(api.clock) as log:
        for week in range(1, weeks + 1):
            codes = CODES * 2 + random.choices(CODES, k=random.randint(1, 9))
            random.shuffle(codes)
            rows = [(f"{applied + n:05}", code, random.choice(FUNDING)) for n, code in enumerate(codes, start=1)]
            applied += len(rows)
            paths.append(write_week(Path(f"week_{week:02}.csv"), pd.DataFrame(rows, columns=COLUMNS)))
            api.clock.set(START + (week - weeks) * 7 * DAY + 22 * 3600)
            job(engine, paths[-1])
    execute(engine, STAFF_WORK)
    return "\n".join(log), paths

"""The ISS report, as a notebook that papermill can run. This needs no Airflow."""

from pathlib import Path

import jupytext

from etl_workbook.paths import SOLUTIONS

SOURCE = SOLUTIONS / "dags" / "iss_report_notebook.py"


def write_report_notebook(path: str | Path) -> Path:
    jupytext.write(jupytext.read(SOURCE), path)
    return Path(path)

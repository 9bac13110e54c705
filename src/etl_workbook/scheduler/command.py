"""The `airflow` command, with less time spent looking for garbage."""

import runpy

from etl_workbook.quick_start import collect_seldom

if __name__ == "__main__":
    collect_seldom()
    runpy.run_module("airflow", run_name="__main__", alter_sys=True)

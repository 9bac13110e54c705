"""Real Airflow for the lessons, their checks and `workbook airflow`. See docs/airflow.md.

Importing Airflow takes over a process's logging, so only `worker`, `parsing`, `dag_runs`, `resources`, `slack`
and `command` import it, and only Airflow's own processes import them.
"""

"""The variables that `workbook airflow` sets. One that the user has set, in the UI or elsewhere, is left as it is."""

import os
from collections.abc import Collection, Mapping

from etl_workbook import postgres

# Ours is a variable whose description still ends in its value.
DESCRIPTION = "Change it, and yours is used. Delete it and start again to get back "
IS_OURS = "variable.description = %(description)s || variable.val"


def set_by_user(metadata_url: str, names: Collection[str]) -> list[str]:
    with postgres.connect(metadata_url) as cursor:
        cursor.execute(f"SELECT key FROM variable WHERE ({IS_OURS}) IS NOT TRUE", {"description": DESCRIPTION})
        stored = {key for (key,) in cursor.fetchall()}
    return [name for name in names if name in stored or f"AIRFLOW_VAR_{name.upper()}" in os.environ]


def store(metadata_url: str, variables: Mapping[str, str]) -> None:
    """In Airflow's database, where the UI shows them. In the environment, they would hide the user's own."""
    with postgres.connect(metadata_url) as cursor:
        cursor.executemany(
            f"""
            INSERT INTO variable (key, val, description, is_encrypted)
            VALUES (%(key)s, %(value)s, %(description)s || %(value)s, false)
            ON CONFLICT (key) DO UPDATE SET val = excluded.val, description = excluded.description WHERE {IS_OURS}
            """,
            [{"key": key, "value": value, "description": DESCRIPTION} for key, value in variables.items()],
        )

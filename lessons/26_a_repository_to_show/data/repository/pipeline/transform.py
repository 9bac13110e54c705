"""Build and test the dbt project in warehouse/."""

from pathlib import Path

PROJECT = str(Path(__file__).parent.parent / "warehouse")


def transform() -> None:
    from dbt.cli.main import dbtRunner  # slow to import, and a run that fails early never needs it

    result = dbtRunner().invoke(["build", "--quiet", "--project-dir", PROJECT, "--profiles-dir", PROJECT])
    if not result.success:
        raise RuntimeError("dbt build failed. See warehouse/logs/dbt.log.") from result.exception

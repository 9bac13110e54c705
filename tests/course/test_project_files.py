import subprocess
import sys

import pytest

from etl_workbook import paths


@pytest.mark.parametrize(
    ("schema", "file"), [("compose-spec", "docker-compose.yml"), ("github-workflows", ".github/workflows/tests.yml")]
)
def test_files_for_other_tools_match_their_schemas(schema, file):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", paths.CONTENT / file]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout

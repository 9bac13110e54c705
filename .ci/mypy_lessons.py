"""Run mypy on the lessons' checks. It cannot take a folder whose name starts with a digit, so it is given copies."""

import shutil
import sys
from pathlib import Path

from mypy import api

from etl_workbook.course import catalog

copies = Path(".mypy_cache", "lessons")
shutil.rmtree(copies, ignore_errors=True)
cells = shutil.ignore_patterns("lesson.py", "answers.py", "data", "__pycache__")
shutil.copytree("lessons/_support", copies / "_support", ignore=cells)
entries = catalog.current().entries
for entry in entries:
    shutil.copytree(entry.folder, copies / entry.slug, ignore=cells)
    (copies / entry.slug / "__init__.py").touch()

report, errors, status = api.run([*map(str, copies.iterdir()), *sys.argv[1:]])
for entry in entries:
    report = report.replace(str(copies / entry.slug), f"lessons/{entry.name}")
print(report.replace(str(copies), "lessons") + errors, end="")
sys.exit(status)

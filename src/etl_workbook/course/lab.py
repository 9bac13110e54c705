"""Run JupyterLab on the learner's notebooks, with their PostgreSQL up for as long as it is."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from etl_workbook import paths, postgres
from etl_workbook.course import catalog, progress
from etl_workbook.course.state import files_folder

# Loopback only, one Ctrl-C to stop, long lines wrapped, and no asking the internet for news, updates or extensions.
JUPYTER_SETTINGS = Path(__file__).with_name("jupyter")


def run_lab(options: Sequence[str]) -> int:
    course, root = catalog.current(), catalog.learners_folder()
    entry, _ = progress.next_up(course) or (course.entries[0], "")
    _link_files(course, root)
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/notebooks/{entry.notebook}"]
    environment = os.environ | {
        "JUPYTER_CONFIG_PATH": str(JUPYTER_SETTINGS),
        # Kernels start in the notebooks' folder, where a relative home would mean another place.
        "WORKBOOK_HOME": str(paths.home()),
        "WORKBOOK_COURSE": str(course.root),
        "PATH": paths.search_path(),  # for JupyterLab's terminal
    }
    with postgres.short_lived_url(), subprocess.Popen([*command, *options], cwd=root, env=environment) as lab:
        try:
            return lab.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            lab.terminate()


def _link_files(course: catalog.Course, root: Path) -> None:
    """Put the files that lessons write in JupyterLab's file browser."""
    for course_id in {entry.course_id for entry in course.entries}:
        files_folder(course_id).mkdir(parents=True, exist_ok=True)
        link = root / ("my-files" if course_id == course.manifest.id else f"my-files-{course_id}")
        with contextlib.suppress(OSError):  # Windows may not allow links
            link.symlink_to(files_folder(course_id), target_is_directory=True)

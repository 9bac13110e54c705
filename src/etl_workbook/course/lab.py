"""Run JupyterLab on the learner's notebooks, with their PostgreSQL up for as long as it is."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from etl_workbook import paths, postgres
from etl_workbook.course import catalog, progress
from etl_workbook.course.workspace import files_folder

# Loopback only, one Ctrl-C to stop, long lines wrapped, and no asking the internet for news, updates or extensions.
JUPYTER_SETTINGS = Path(__file__).with_name("jupyter")


def run_lab(options: Sequence[str]) -> int:
    root = catalog.notebooks_folder().parent
    files_folder().mkdir(parents=True, exist_ok=True)
    # Puts the files that lessons write in JupyterLab's file browser. Windows may not allow links.
    with contextlib.suppress(OSError):
        (root / "my-files").symlink_to(files_folder(), target_is_directory=True)
    entry, _ = progress.next_up() or (catalog.entries()[0], "")
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/notebooks/{entry.notebook}"]
    environment = os.environ | {
        "JUPYTER_CONFIG_PATH": str(JUPYTER_SETTINGS),
        # Kernels start in the notebooks' folder, where a relative home would mean another place.
        "WORKBOOK_HOME": str(paths.home()),
        "PATH": paths.search_path(),  # for JupyterLab's terminal
    }
    with postgres.short_lived_url(), subprocess.Popen([*command, *options], cwd=root, env=environment) as lab:
        try:
            return lab.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            lab.terminate()

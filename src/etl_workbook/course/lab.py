"""Run JupyterLab on the learner's notebooks, with their PostgreSQL up for as long as it is."""

import contextlib
import subprocess
import sys
from collections.abc import Sequence

from etl_workbook import postgres
from etl_workbook.course import catalog, progress
from etl_workbook.course.workspace import files_folder

SETTINGS = {
    "ServerApp.ip": "127.0.0.1",
    "ServerApp.allow_root": "True",
    # Nothing asks the internet for news, updates or extensions.
    "LabApp.news_url": "None",
    "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "LabApp.extension_manager": "readonly",
    "JupyterApp.answer_yes": "True",  # one Ctrl-C is enough
}


def run_lab(options: Sequence[str]) -> int:
    root = catalog.notebooks_folder().parent
    files_folder().mkdir(parents=True, exist_ok=True)
    # Puts the files that lessons write in JupyterLab's file browser. Windows may not allow links.
    with contextlib.suppress(OSError):
        (root / "my-files").symlink_to(files_folder(), target_is_directory=True)
    entry, _ = progress.next_up() or (catalog.entries()[0], "")
    settings = SETTINGS | {
        "ServerApp.root_dir": str(root),
        "LabApp.default_url": f"/lab/tree/notebooks/{entry.notebook}",
    }
    # Jupyter refuses a setting that is given twice, and the user's own comes first.
    given = {option.lstrip("-").partition("=")[0].rpartition(".")[2].replace("-", "_") for option in options}
    ours = [f"--{name}={value}" for name, value in settings.items() if name.partition(".")[2] not in given]
    with postgres.short_lived_url(), subprocess.Popen([sys.executable, "-m", "jupyterlab", *ours, *options]) as lab:
        try:
            return lab.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            lab.terminate()

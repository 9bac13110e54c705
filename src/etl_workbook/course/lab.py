"""Run JupyterLab on the learner's notebooks, with their PostgreSQL up for as long as it is."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course import catalog, places
from etl_workbook.course.state import backups_folder, files_folder

JUPYTER_SETTINGS = Path(__file__).with_name("jupyter")
LINKS = {"my-files": files_folder, "my-backups": backups_folder}


def run_lab(options: Sequence[str]) -> int:
    course, root = catalog.current(), catalog.learners_folder()
    notebook = places.latest(course).entry.notebook
    _link_folders(course, root)
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/notebooks/{notebook}"]
    environment = os.environ | {
        "JUPYTER_CONFIG_PATH": str(JUPYTER_SETTINGS),
        # Kernels start in the notebooks' folder, where a relative home would mean another place.
        "WORKBOOK_HOME": str(paths.home()),
        "WORKBOOK_COURSE": str(course.root),
        "PATH": paths.search_path(),  # for JupyterLab's terminal
    }
    with contextlib.ExitStack() as database, subprocess.Popen([*command, *options], cwd=root, env=environment) as lab:
        try:
            from etl_workbook import postgres  # only now, so that it loads and starts while JupyterLab does

            database.enter_context(postgres.short_lived_url())
            return lab.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            lab.terminate()


def link_name(course: catalog.Course, course_id: str, link: str) -> str:
    return link if course_id == course.manifest.id else f"{link}-{course_id}"


def _link_folders(course: catalog.Course, root: Path) -> None:
    """Put the lessons' files and the backups in JupyterLab's file browser."""
    for course_id in {entry.course_id for entry in course.entries}:
        for name, find_folder in LINKS.items():
            link, folder = root / link_name(course, course_id, name), find_folder(course_id)
            folder.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(OSError):  # a folder of the learner's own has this name, or the disk has no links
                if link.resolve() != folder:
                    _link(link, folder)


def _link(link: Path, folder: Path) -> None:
    if os.path.lexists(link) and os.readlink(link):  # one that leads to an earlier home
        link.unlink()
    if sys.platform == "win32":
        import _winapi

        _winapi.CreateJunction(str(folder), str(link))  # a symbolic link would need a privilege
    else:
        link.symlink_to(folder, target_is_directory=True)

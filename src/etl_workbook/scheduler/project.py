"""Show Airflow a folder of the user's own, without changing anything in it.

Airflow searches every file below a folder of DAGs, and a virtual environment in there stops it. Only a file called
`.airflowignore` keeps it out. So Airflow is given a folder of ours, which holds that file and a link to the project.
"""

import glob
import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from etl_workbook import paths

# The first two also hide most of an environment that is made while Airflow runs.
NEVER_DAGS = ["lib64", "site-packages", "node_modules", "__pycache__"]
SIGNS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
LINK = "project"


def bundle(project: Path, home: Path) -> Path:
    """The folder to give Airflow. `project` is an absolute path."""
    folder = home / "projects" / hashlib.sha256(os.fsencode(project)).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    # Airflow reads # as the start of a comment, wherever it is.
    found = [f"/{LINK}/{glob.escape(path.as_posix()).replace('#', '?')}" for path in _not_for_airflow(project)]
    (folder / ".airflowignore").write_text("\n".join([".*", *NEVER_DAGS, *found]), encoding="utf-8")
    if not (folder / LINK).is_symlink():
        (folder / LINK).symlink_to(project)
    return folder


def python_path(project: Path) -> str:
    """DAGs can import the project's modules. It comes last, so that its `email.py` cannot hide Python's."""
    installed = [entry for entry in sys.path if entry.startswith((sys.prefix, sys.base_prefix))]
    return os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), *installed, str(project)]))


def _not_for_airflow(project: Path) -> Iterator[Path]:
    """Environments of any name, and the workbook's own home."""
    home = paths.home().resolve()
    for root, folders, files in os.walk(project):
        if Path(root) != project and (SIGNS_OF_AN_ENVIRONMENT & {*folders, *files} or Path(root) == home):
            yield Path(root).relative_to(project)
            folders.clear()
        folders[:] = [name for name in folders if name not in NEVER_DAGS and not name.startswith(".")]

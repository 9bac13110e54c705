"""The server's half of our JupyterLab extension. The browser's half is in jupyter/extensions/."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import web

from etl_workbook.disks import full_disk_message
from etl_workbook.errors import WorkbookError

if TYPE_CHECKING:  # the course is imported at the first request, so that JupyterLab starts without waiting for it
    from etl_workbook.course.catalog import Course


class WorkbookHandler(APIHandler):
    @property
    def root(self) -> Path:
        return Path(self.contents_manager.root_dir).resolve()

    @property
    def course(self) -> "Course":
        """Read afresh each time, since an update changes it."""
        from etl_workbook.course import catalog

        return catalog.current()

    def write_error(self, status_code: int, **details: object) -> None:
        match details.get("exc_info"):
            case (_, BaseException() as error, _) if full_disk_message(error) or isinstance(error, WorkbookError):
                self.finish({"message": full_disk_message(error) or str(error)})
            case _:
                super().write_error(status_code, **details)


class HomePage(WorkbookHandler):
    @web.authenticated
    def get(self) -> None:
        from etl_workbook.course import home

        self.finish({"html": home.page(self.course, self.root)})


class Place(WorkbookHandler):
    @web.authenticated
    def get(self, lesson: str) -> None:
        from etl_workbook.course import places

        place = places.place_in(self.course.find(lesson))
        self.finish({"cell": place.cell, "exercise": place.exercise})

    @web.authenticated
    def post(self, lesson: str) -> None:
        from etl_workbook.course import places

        place = self.get_json_body() or {}
        places.remember(self.course.find(lesson), str(place.get("cell", "")), bool(place.get("is_end")))
        self.finish({})


class Command(WorkbookHandler):
    """Run as the terminal would, in a process of its own: an update may replace the code that this one runs."""

    @web.authenticated
    async def post(self, name: str) -> None:
        argument = str((self.get_json_body() or {}).get("argument", "")).strip()
        finished = await asyncio.to_thread(
            subprocess.run,
            [sys.executable, "-m", "etl_workbook", name, *(["--", os.path.expanduser(argument)] if argument else [])],
            cwd=self.root,
            env=os.environ | {"PYTHONUTF8": "1", "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        error = finished.stderr.rpartition("Error: ")[2]
        self.finish({"succeeded": finished.returncode == 0, "report": (finished.stdout + error).strip()})


def _load_jupyter_server_extension(server: ServerApp) -> None:
    routes = {"home": HomePage, r"place/(\w+)": Place, "(reset|restore|update)": Command}
    server.web_app.add_handlers(
        ".*$", [(url_path_join(server.base_url, "workbook", route), handler) for route, handler in routes.items()]
    )
